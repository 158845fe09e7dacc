"""scan, add, remove and list."""

import random
import shutil
from pathlib import Path

import pytest
from support import trees
from support.needs import material


def test_versions_come_from_contents_and_two_paths_are_one_entry(box):
    tree = trees.nvidia_tree(box.home / "opt/cuda-9.0", "12.9")
    (box.home / "opt/cuda-link").symlink_to(tree)
    box.cudaenv("scan", box.home / "opt")
    for path in (box.home / "opt/cuda-link", tree / "bin/nvcc", tree / "lib64", f"{tree}/"):
        box.cudaenv("add", path)
    assert {name: toolkit["root"] for name, toolkit in box.toolkits().items()} == {"system-12.9": str(tree)}


def test_scanning_runs_and_loads_nothing(box):
    tree = trees.nvidia_tree(box.home / "cuda", "12.9")
    trees.replace(tree / "bin/nvcc", f"#!/bin/sh\ntouch {box.home}/ran\n".encode()).chmod(0o755)
    source = f'#include <fcntl.h>\n__attribute__((constructor)) void f() {{ creat("{box.home}/ran", 0); }}'
    box.compile_library("cuda/lib64/libcudnn.so.9", source)
    box.cudaenv("scan", env={"PATH": f"{tree}/bin:/usr/bin"})
    assert set(box.toolkits()["system-12.9"]["components"]) == {"nvcc", "cudart", "cudnn"}
    assert not (box.home / "ran").exists()


def test_names_stay_the_same_across_scans(box):
    trees.nvidia_tree(box.home / "b/cuda", "12.9")
    box.cudaenv("scan", box.home)
    trees.nvidia_tree(box.home / "a/cuda", "12.9")
    box.cudaenv("scan", box.home)
    roots = {name: toolkit["root"] for name, toolkit in box.toolkits().items()}
    assert roots == {"system-12.9": f"{box.home}/b/cuda", "system-12.9-2": f"{box.home}/a/cuda"}


@pytest.mark.parametrize(
    "name", ["12.4", "cu124", "cuda-12.4", "latest", "auto", "system", "a b", "../x", "_x"]
)
def test_a_name_that_reads_as_something_else_is_refused(box, name):
    box.cudaenv("add", material("conda-12.9"), "--name", name, status=2)
    assert box.toolkits() == {}


def test_a_chosen_name_selects_and_survives_a_scan(box):
    box.cudaenv("add", material("conda-12.9"), "--name", "lab")
    box.cudaenv("scan", material("conda-12.9"))
    box.cudaenv("add", material("conda-12.0"), "--name", "lab", status=2)
    assert list(box.toolkits()) == ["lab"]
    assert box.switched("lab")["CUDAENV_VERSION"] == "lab"


def test_a_vanished_install_is_missing_not_dropped(box):
    tree = trees.nvidia_tree(box.home / "toolkit", "12.9")
    box.cudaenv("add", tree)
    tree.rename(box.home / "away")
    box.cudaenv("scan")
    assert box.toolkits()["system-12.9"]["missing"]
    assert "missing" in box.cudaenv("list").stdout
    assert "system-12.9 is missing" in box.cudaenv("prefix", "12.9", status=1).stderr
    (box.home / "away").rename(tree)
    assert box.cudaenv("prefix", "12.9").stdout == f"{tree}\n"


def test_an_upgrade_in_place_is_followed(box):
    box.cudaenv("add", trees.nvidia_tree(box.home / "toolkit", "12.0"))
    shutil.rmtree(box.home / "toolkit")
    trees.nvidia_tree(box.home / "toolkit", "12.9")
    box.cudaenv("prefix", "12.0", status=1)
    assert list(box.toolkits()) == ["system-12.9"]


def test_remove_deletes_no_file(box):
    tree = trees.nvidia_tree(box.home / "toolkit", "12.9")
    files = sorted(tree.rglob("*"))
    box.cudaenv("add", tree)
    box.cudaenv("remove", "system-12.9")
    box.cudaenv("remove", "system-12.9", status=1)
    assert box.toolkits() == {} and sorted(tree.rglob("*")) == files


def test_a_typed_command_scans_once_before_it_gives_up(box):
    box.write(".conda/environments.txt", f"{material('conda-12.9')}\r\n/gone\n")
    assert "cuda-12.9" in box.cudaenv("prefix", "12").stdout
    assert "there is 12.9" in box.cudaenv("prefix", "11", status=1).stderr


def test_what_is_no_toolkit_is_refused_with_a_next_step(box):
    assert "cudaenv scan" in box.cudaenv("add", box.home, status=2).stderr
    box.cudaenv("add", box.home / "nothing", status=2)
    box.cudaenv("scan", box.home / "nothing", status=2)


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (b"format = 1\n[[install\n", "damaged"),
        (b"", "damaged"),
        (b"\0\xff\xfe\x01" * 9, "damaged"),
        (b'format = 1\n[[install]]\nname = "x"\n', "damaged"),
        (b"format = 2\n", "newer"),
    ],
)
def test_a_damaged_or_newer_registry_is_reported_and_kept(box, content, word):
    file = box.write(box.state / "registry.toml", content)
    for command in (["list"], ["scan"], ["add", material("conda-12.9")], ["remove", "x"], ["prefix", "12"]):
        message = box.cudaenv(*command, status=1).stderr
        assert word in message and str(file) in message
    assert file.read_bytes() == content


KINDS = ["system", "managed", "hpc-sdk", "distro", "conda", "pip"]


@pytest.mark.parametrize("site_entries", [0, 8])
def test_the_documented_ranking_chooses_whether_or_not_the_registry_was_edited(box, site_entries):
    generator = random.Random(7)
    sources = {"12.0": "conda-12.0", "12.4": "nvcc-12.4", "12.9": "conda-12.9"}
    for number in range(24):
        root, source = box.home / f"t{number}", material(sources[generator.choice(list(sources))])
        trees.place_all(source / trees.TARGET / "lib", "libcudart.so*", root / "lib")
        for file in generator.sample(["bin/nvcc", "conda-meta/history", "bin/nvcc.profile"], 2):
            box.write(root / file, "", mode=0o755)
        box.cudaenv("add", root, "--name", f"t{number:02}", *["--site"] * (number < site_entries))
    toolkits = box.toolkits()
    assert len(toolkits) == 24

    def best(request, activated):
        def rank(toolkit):
            return (
                "nvcc" not in toolkit["components"],
                -float(toolkit["version"]),
                toolkit["root"] != activated,
                KINDS.index(toolkit["kind"]),
                toolkit["name"],
            )

        def matches(toolkit):
            return request in ("12", "latest", toolkit["name"]) or request.startswith(toolkit["version"])

        return min(filter(matches, toolkits.values()), key=rank)["name"]

    cases = [
        (request, activated)
        for request in ["12", "12.0", "12.4.1", "12.9.79", "latest", *list(toolkits)[::5]]
        for activated in [None, *(f"{box.home}/t{number}" for number in range(0, 24, 3))]
    ]
    expected = [best(*case) for case in cases]
    assert len(set(expected)) > 8
    registry = box.state / "registry.toml"
    for _ in ("as cudaenv wrote it", "edited"):
        reports = [
            box.json("prefix", request, env={"CONDA_PREFIX": activated}) for request, activated in cases
        ]
        assert [report["selected"]["name"] for report in reports] == expected
        registry.write_text("# mine\n" + registry.read_text())


def test_an_addon_on_its_own_is_paired_whether_or_not_the_registry_was_edited(box):
    box.add("conda-12.0", "conda-12.9", "cudnn8-cu12")
    registry = box.state / "registry.toml"
    for _ in ("as cudaenv wrote it", "edited"):
        assert Path(box.cudaenv("prefix", "12").stdout.strip(), "lib64/libcudnn.so.8").exists()
        registry.write_text("# mine\n" + registry.read_text())
