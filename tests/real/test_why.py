"""`why` against glibc's own loader."""

import os
import random
import re
from pathlib import Path

import pytest
from support import needs
from support.broken import BROKEN, LIB, conda
from support.sandbox import REPORTED, activated
from support.setups import Setup

LOADER = "/lib64/ld-linux-x86-64.so.2"


def loader_says(box, file, env):
    """The real files that it maps, and the names that it cannot find."""
    assignments = [f"{name}={value}" for name, value in env.items() if value]
    started = [LOADER, file] if ".so" in file.name else [file]
    listing = box.run("env", *assignments, "LD_TRACE_LOADED_OBJECTS=1", *started).stdout
    paths = {os.path.realpath(path) for path in re.findall(r"(/.*) \(0x", listing)}
    return paths - {os.path.realpath(LOADER)}, set(re.findall(r"(\S+) => not found", listing))


def why_says(box, file, env):
    libraries = box.json("why", file, env=env, status=REPORTED)["libraries"]
    paths = {library["path"] for library in libraries if library["path"]}
    return paths - {os.path.realpath(LOADER)}, {
        library["soname"] for library in libraries if not library["path"]
    }


@pytest.mark.parametrize("shadowed", [False, True])
@pytest.mark.parametrize(
    "name", ["torch-cu12", "torch-cu13", "conda-10.2", "conda-11.8", "conda-12.4", "conda-12.8"]
)
def test_every_real_library(box, name, shadowed):
    root = needs.site_packages(name) if name.startswith("torch") else needs.material(name)
    folders = ["torch", "nvidia"] if name.startswith("torch") else ["."]
    files = [f for folder in folders for f in (root / folder).rglob("*.so*") if not f.is_symlink()]
    files = [file for file in files if file.open("rb").read(4) == b"\x7fELF" and file.parent.name != "stubs"]
    assert len(files) > 10
    env = {
        "PATH": needs.CUDAENV.parent,
        "LD_LIBRARY_PATH": f"{conda('12.0') / LIB}:{conda('12.4') / LIB}" if shadowed else None,
    }
    for file in files:
        real, missing = loader_says(box, file, env)
        planned, lacking = why_says(box, file, env)
        if any("libcudnn" in path for path in [*real, file.name]):
            # cuDNN opens its parts later, so the loader's listing lacks them.
            assert real <= planned and missing <= lacking, file
        else:
            assert (planned, lacking) == (real, missing), file


@pytest.mark.parametrize(
    "name, ahead",
    [("torch-cu12", []), ("torch-cu12", ["12.0", "12.4"]), ("torch-cu13", ["12.4"])],
)
def test_a_package_matches_what_python_maps(box, name, ahead):
    env = activated(needs.material(name)) | {"PYTHONDONTWRITEBYTECODE": "1"}
    env["LD_LIBRARY_PATH"] = ":".join(str(conda(release) / "lib") for release in ahead) or None
    script = "import torch; torch._C._cudnn.getVersionInt(); print(open('/proc/self/maps').read())"
    maps = box.run("python3", "-c", script, env=env).stdout
    mapped = set(re.findall(r"/\S*/lib(?:cu|nv|nccl)[^/\s]*", maps))
    libraries = box.json("why", "torch", env=env, status=REPORTED)["libraries"]
    assert len(mapped) > 10 and any("libcudnn_graph" in path for path in mapped)
    assert mapped <= {library["path"] for library in libraries}


def random_graph(box, chance):
    """A program and six libraries in several copies, with random needs and search paths."""
    folders = [box.home / name for name in "abcd"]
    names = [f"libcudart{index}.so" for index in range(6)]
    stubs = {name: box.compile_library(f"stubs/{name}", "") for name in names}

    def flags(among):
        spellings = [
            chance.choice([f"{f}", f"$ORIGIN/../{f.name}", f"${{ORIGIN}}/../{f.name}"]) for f in folders
        ]
        path = ":".join(chance.sample([*spellings, "$ORIGIN"], chance.randint(1, 3)))
        tag = chance.choice([None, "--enable-new-dtags", "--disable-new-dtags", "--disable-new-dtags"])
        needed = [stubs[name] for name in chance.sample(among, chance.randint(1, 3))]
        return ["-xnone", "-Wl,--no-as-needed", *needed, *([f"-Wl,{tag},-rpath,{path}"] if tag else [])]

    copies = [
        box.compile_library(
            folder / name, "", "-nostdlib", *flags([other for other in names if other != name])
        )
        for name in names
        for folder in chance.sample(folders, chance.randint(1, 3))
    ]
    program = box.home / "a/program"
    program.parent.mkdir(exist_ok=True)
    box.run("gcc", "-xc", "-", *flags(names), "-o", program, stdin="int main() {}")
    (box.home / "link").symlink_to(program)
    return folders, copies


@pytest.mark.parametrize("seed", range(12))
def test_random_graphs(box, seed):
    chance = random.Random(seed)
    folders, copies = random_graph(box, chance)
    for file in [box.home / "link"] * 6 + copies:
        env = {"LD_LIBRARY_PATH": ":".join(map(str, chance.sample(folders, chance.randint(0, 2)))) or None}
        if chance.random() < 0.25:
            env["LD_PRELOAD"] = chance.choice([copy for copy in copies if copy != file])
            if box.cudaenv("--version", env=env, status=(0, 127)).returncode == 127:
                del env["LD_PRELOAD"]  # It lacks a library, so no dynamic program starts, nor such a cudaenv.
        assert why_says(box, file, env) == loader_says(box, file, env), (file, env)


def test_it_names_the_rule_the_loser_the_symbol_and_who_has_it(box):
    box.add("conda-12.8")
    cusparse = needs.site_packages("torch-cu12") / "nvidia/cusparse/lib/libcusparse.so.12"
    env = {"LD_LIBRARY_PATH": conda("12.0") / LIB}
    report = box.json("why", cusparse, env=env, status=1)
    library = next(library for library in report["libraries"] if library["soname"] == "libnvJitLink.so.12")
    assert (library["via"], [loser["via"] for loser in library["losers"]][0]) == (
        "ld_library_path",
        "runpath",
    )
    undefined = re.findall(r"undefined symbol: (\w+)", box.run("ldd", "-r", cusparse, env=env).stdout)
    assert {symbol["symbol"] for symbol in report["missing_symbols"]} == set(undefined) != set()
    text = box.cudaenv("why", cusparse, env=env, status=1).stdout
    assert re.search(r"missing symbol __nvJitLinkCreate_12_8 in libnvJitLink.so.12, .* conda-12.8", text)
    assert box.json("why", cusparse)["ok"]


def test_a_missing_version_and_a_missing_library(machine):
    setup = Setup(machine)
    BROKEN["old_libstdcxx"].build(setup)
    assert (
        "missing version GLIBCXX_3.4.30 in libstdc++.so.6"
        in setup.box.cudaenv("why", "fast", env=setup.env, status=1).stdout
    )
    setup.box.add("conda-11.8")
    old = setup.module("old.so", "", conda("11.8") / "lib/libcudart.so.11.0")
    report = setup.box.json("why", old, status=1)
    assert [(one["soname"], one["found_in"]) for one in report["libraries"] if not one["path"]] == [
        ("libcudart.so.11.0", list(setup.box.toolkits()))
    ]
    setup.index(conda("11.8") / "lib")
    assert {one["soname"]: one["via"] for one in setup.box.json("why", old)["libraries"]}[
        "libcudart.so.11.0"
    ] == "cache"


def test_nothing_of_the_file_runs(box):
    source = '__attribute__((constructor)) void start(void) { creat("ran", 0666); }'
    library = box.compile_library("libtrap.so", "#include <fcntl.h>\n" + source)
    box.cudaenv("why", library)
    assert not (box.home / "ran").exists()
    box.run("true", env={"LD_PRELOAD": library})
    assert (box.home / "ran").exists()


def test_what_is_not_loadable_is_refused(box):
    os.mkfifo(box.home / "pipe")
    for name, words in {
        box.write("script", "#!/bin/sh\n"): "is a script",
        box.write("cut", Path("/bin/ls").read_bytes()[:9000]): "is truncated",
        box.write("empty", ""): "cannot be read",
        "pipe": "cannot be read",
        "no-such-thing": "there is no file",
        "": "there is no file",
    }.items():
        assert words in box.cudaenv("why", name, status=2).stderr
