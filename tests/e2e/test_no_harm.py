"""What must never be run, deleted or installed."""

import json
import os
import signal
import time
from pathlib import Path

import pexpect
import pytest
from support import needs, trees
from support.installing import fingerprint, install_from, mirror, published
from support.sandbox import REPORTED
from support.shells import SHELLS

__all__ = ["mirror"]


def hostile_repository(box):
    """Each of its programs and libraries leaves a mark when it is run or loaded."""
    repository = box.project("repository", "12.9")
    mark = box.home / "ran"
    for folder in (".", "bin"):
        for name in (
            "gcc",
            "g++",
            "c++",
            "as",
            "ld",
            "nvcc",
            "sh",
            "env",
            "python3",
            "getconf",
            "micromamba",
        ):
            box.write(repository / folder / name, f'#!/bin/sh\necho "$0" >> {mark}\n', 0o755)
        source = f'#include <fcntl.h>\n__attribute__((constructor)) void f() {{ creat("{mark}", 0600); }}'
        for name in ("libcuda.so.1", "libnvidia-ml.so.1", "libcudnn.so.9", "libz.so.1", "libm.so.6"):
            box.compile_library(repository / folder / name, source)
        box.write(repository / folder / "specs", f"*cpp:\n%{{!nothing:-MD {mark}}}\n")
    for victim in (["bin/gcc"], ["env", "LD_PRELOAD=./libcuda.so.1", "true"]):
        box.run(*victim, cwd=repository)
        mark.unlink()  # It raises if the trap is not set.
    return repository, mark


@pytest.mark.parametrize("entry", ["", ".", "bin", "./bin"])
def test_nothing_is_run_or_loaded_through_a_relative_entry(box, entry):
    box.add("conda-12.9")
    repository, mark = hostile_repository(box)
    # A wrapper must be run to tell its version, and it starts programs of its own.
    wrapper = box.write("wrappers/gcc", f'#!/usr/bin/env sh\nexec env {needs.program("gcc")} "$@"\n', 0o755)
    variables = {
        "PATH": f"{entry}:{wrapper.parent}:{box.env['PATH']}",
        "LD_LIBRARY_PATH": f"{entry}:/nowhere",
        "LIBRARY_PATH": f"/nowhere:{entry}",
        "CC": f"{entry or '.'}/gcc",
    }
    for command in (["hook", "bash"], ["env"], ["verify", "12.9", "--full"], ["doctor"]):
        box.cudaenv(*command, env=variables, cwd=repository, status=REPORTED if command == ["doctor"] else 0)
        assert not mark.exists(), command
    elsewhere = {"CUDACXX": "./nvcc", "CUDA_HOME": ".", "CUDAENV_VERSION": "system"}
    for command in (["verify"], ["doctor"], ["install", "12.4", "--from", "conda"]):
        box.cudaenv(*command, env=variables | elsewhere, cwd=repository, status=REPORTED)
        assert not mark.exists(), command


@pytest.mark.parametrize("name", [*SHELLS, "tcsh"])
def test_entering_a_repository_runs_nothing_from_it(box, open_shell, name):
    box.add("conda-12.9")
    repository, mark = hostile_repository(box)
    shell = open_shell(name, env={"PATH": f":./bin:{box.env['PATH']}"})
    shell.cd(repository)
    assert "cuda-12.9" in shell.environment()["CUDA_HOME"] and not mark.exists()


def test_clean_leaves_what_it_cannot_show_to_be_its_own(box, mirror):
    install_from(mirror.offer("12.0"), box, "12.0")
    own = list(box.state.glob("downloads/*"))
    own += [box.write(f"{own[0]}.part", "half"), box.state / "downloads/nvidia-nvvm-13.0.88-x86_64"]
    box.write(own[-1] / "nvidia_nvvm-13.0.88-py3-none-manylinux2010_x86_64.whl", "wheel")
    theirs = [
        box.write(box.state / name, "mine")
        for name in (
            "downloads/cudnn-10.2-linux-x64-v7.6.5.32.tgz",
            "downloads/papers/thesis.tex",
            "downloads/0123456789ab-notes.tar.xz",
            "downloads/film.mkv.part",
            "downloads/nvidia-driver-550.54.14-x86_64/installer.run",
            "installs/.staging/notes.txt",
            "compilers/.prefixes/mine/bin/gcc",
            "views/holiday/photo.jpg",
        )
    ]
    assert sorted(box.json("clean")["removed"]) == sorted(map(str, own))
    assert all(file.exists() for file in theirs) and not any(file.exists() for file in own)


@pytest.mark.parametrize(
    "link", ["downloads", "views", "installs", "installs/.staging", "compilers/.prefixes"]
)
def test_clean_changes_nothing_behind_a_link(box, link):
    for name in ("tax.pdf", "cuda-12.4/bin/nvcc", "install.backup/file", ".building-site/plan"):
        box.write(f"Downloads/{name}", "mine")
    before = fingerprint(box.home / "Downloads")
    (box.state / link).parent.mkdir(parents=True)
    (box.state / link).symlink_to(box.home / "Downloads")
    assert box.json("clean")["removed"] == [] and fingerprint(box.home / "Downloads") == before


def test_clean_keeps_a_view_that_someone_copied_a_file_into(box):
    trees.place(needs.material("conda-12.9"), box.home / "env")
    box.cudaenv("add", box.home / "env")
    header = box.write(Path(box.cudaenv("prefix", "12.9").stdout.strip()) / "include/cudnn.h", "mine")
    (box.home / "env").rename(box.home / "away")
    assert "cudnn.h" in box.cudaenv("clean").stderr and header.exists()


def lock_with_a_client(box, names, solved):
    """A project whose lock names these packages, and a conda client that solves everything to `solved`."""
    sha = "a" * 64
    records = [
        {"name": name, "version": "1.0", "build_string": "0", "sha256": sha, "size": 1, "depends": depends}
        for name, depends in solved.items()
    ]
    answer = json.dumps({"actions": {"LINK": records}})
    script = (
        f"""#!/bin/sh\ncase "$*" in *--dry-run*) echo '{answer}' ;; *) touch {box.home}/installed ;; esac\n"""
    )
    box.env["MAMBA_EXE"] = box.write("micromamba", script, 0o755)
    packages = ", ".join(
        f'{{ name = "{name}", version = "1.0", build = "0", sha256 = "{sha}" }}' for name in names
    )
    keys = (
        'platform = "linux-x86_64"\ncomponent = "cuda"\nsource = "conda"\nversion = "12.4.1"\ncuda = "12.4"'
    )
    box.write("cudaenv.lock", f'format = 1\nrequest = "12.4"\n[[install]]\n{keys}\npackages = [{packages}]\n')
    box.write(".cuda-version", "12.4\n")


@pytest.mark.parametrize(
    "name", ["cuda-anyones-package", "cudatoolkit-dev", "libcublas-extras", "cuda-cudart_linux-6"]
)
def test_a_lock_cannot_name_a_package_that_only_looks_like_nvidias(box, name):
    lock_with_a_client(box, ["cuda-cudart", name], {"cuda-cudart": [], name: ["cuda-cudart"]})
    assert name in box.cudaenv("install", "--yes", status=2).stderr
    assert not (box.home / "installed").exists()


def test_a_lock_may_name_what_a_known_package_needs_and_consent_shows_every_name(box):
    solved = {"cuda-nvcc-impl": ["cuda-new-part 1.0.*"], "cuda-new-part": []}
    lock_with_a_client(box, solved, solved)
    asked = box.cudaenv("install", status=2).stderr
    assert "packages: cuda-nvcc-impl, cuda-new-part" in asked and "--yes accepts" in asked


def is_running(process):
    stat = Path(f"/proc/{process}/stat")
    return stat.exists() and stat.read_text().rsplit(")", 1)[1].split()[0] != "Z"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_ends_all_that_the_client_started(box, ending):
    script = "#!/bin/sh\nsleep 600 & first=$!\nsetsid sleep 600 & echo $first $! > ~/started\nwait\n"
    box.env["MAMBA_EXE"] = box.write("micromamba", script, 0o755)
    started = box.write("started", "")
    terminal = pexpect.spawn(str(box.program), ["install", "12.4", "--from", "conda"], env=box.environment())
    while not started.read_text().endswith("\n"):
        assert terminal.isalive()
        time.sleep(0.01)
    terminal.sendintr() if ending == signal.SIGINT else terminal.kill(ending)
    terminal.wait()
    assert terminal.signalstatus == ending
    for _ in range(1000):  # The kernel takes a moment over a kill.
        if not (left := list(filter(is_running, started.read_text().split()))):
            break
        time.sleep(0.01)
    for process in left:
        os.kill(int(process), signal.SIGKILL)
    assert left == []


@pytest.mark.parametrize("finish", [["uninstall", "managed-12.0"], ["clean"]], ids=lambda words: words[0])
@pytest.mark.parametrize("own_file", [False, True])
def test_an_interrupted_uninstall_can_be_finished(box, mirror, finish, own_file):
    install_from(mirror.offer("12.0"), box, "12.0")
    (root,) = published(box)
    mine = [box.write(root / "include/my-own.h", "mine")] if own_file else []
    inject = ["-e", "trace=unlink,unlinkat", "-e", "inject=unlink,unlinkat:signal=INT:when=200"]
    box.run(needs.program("strace"), "-o", "/dev/null", *inject, box.program, "uninstall", "12.0", status=-2)
    assert len(list(root.rglob("*"))) > 100
    assert "no toolkit matches" in box.cudaenv("verify", "12.0", status=1).stderr
    box.cudaenv(*finish)
    assert [file for file in root.rglob("*") if not file.is_dir()] == mine and box.toolkits() == {}


def test_files_for_everyone_are_readable_under_any_umask(box):
    box.cudaenv("add", "--site", trees.nvidia_tree(box.folder / "cuda", "12.9"))
    box.cudaenv("add", "--site", trees.cudnn_archive(box.folder / "cudnn"))
    script = "umask 077; cudaenv global --site 12.9 && cudaenv modules --site modules/files"
    assert "cannot read" not in box.run("sh", "-c", script).stderr
    written = [path for top in (box.folder / "site", box.home / "modules") for path in [top, *top.rglob("*")]]
    assert any(".cudaenv/views/cuda-12.9" in str(path) for path in written)
    assert [path for path in written if path.name != ".lock" and not path.stat().st_mode & 0o004] == []
    (box.home / "modules").chmod(0o700)
    warning = box.run("sh", "-c", script).stderr
    assert "cannot read" in warning and "modules is closed to them" in warning
