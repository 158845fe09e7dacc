"""`install` through micromamba, conda, pip and uv, with their real packages."""

import json
import shutil

import pytest
from support import needs, trees
from support.installing import (
    client_settings,
    fingerprint,
    give_clients,
    published,
    second_home,
    statuses,
)
from support.machine import USER
from support.materials import CACHE
from support.sandbox import closed_port

PROGRAM = (
    '#include <cstdio>\n#include <cmath>\n__global__ void k() {}\nint main() { printf("%d", __GNUC__); }\n'
)


@pytest.fixture
def member(box, machine):
    """Runs a command as an unprivileged user who has micromamba and pip, on a machine with no CUDA."""
    machine.add_user()
    shutil.copy(needs.program("micromamba"), machine.path("/usr/local/bin"))
    pip = needs.site_packages("wheels-cu13") / "pip"
    trees.place(pip, machine.path("/opt/pip/pip"))
    cache = CACHE / "clients-of-member"
    cache.mkdir(exist_ok=True)
    shutil.chown(cache, USER, USER)
    machine.path("/opt/cache").mkdir()
    box.run("mount", "--bind", cache, "/opt/cache")
    box.env |= client_settings("/opt/cache") | {"PYTHONPATH": "/opt/pip"}
    return machine.as_user


def verified(member, *arguments):
    report = json.loads(member("cudaenv", "verify", *arguments, "--json").stdout)
    assert report["selected"]["kind"] == "managed"
    return report


DEFAULT_PROFILE = [
    "nvcc",
    "cudart",
    "cublas",
    "cusparse",
    "cusolver",
    "cufft",
    "curand",
    "nvrtc",
    "nvjitlink",
]


def test_conda_gives_12_4_with_cudnn_and_an_nccl_that_loads(member):
    member("cudaenv", "install", "12.4", "cudnn=9", "nccl", "--from", "conda", "--yes")
    report = verified(member, "12.4", "--full")
    assert {statuses(report)[name] for name in [*DEFAULT_PROFILE, "cudnn", "nccl", "compile"]} == {"ok"}
    for pinned in ("nvcc", "cudart", "nvrtc", "nvjitlink"):
        assert report["components"][pinned]["version"].startswith("12.4")


def test_pip_gives_13_0(member):
    member("cudaenv", "install", "13.0", "--from", "pip", "--yes")
    report = verified(member, "13.0", "--full")
    assert {statuses(report)[name] for name in [*DEFAULT_PROFILE, "compile"]} == {"ok"}


def test_conda_gives_the_10_2_runtime_and_names_the_runfile_first(member):
    command = ["cudaenv", "install", "10.2", "cudnn=7.6", "--from", "conda"]
    assert "cuda_10.2.89_440.33.01_linux.run" in member(*command, status=2).stderr
    member(*command, "--yes")
    script = (
        'eval "$(cudaenv init bash)"; cudaenv use 10.2 >&2 && cudaenv verify --json --require cudart,cudnn'
    )
    report = json.loads(member("bash", "-c", script).stdout)
    assert [report["components"][name]["version"] for name in ("cudart", "cudnn")] == ["10.2.89", "7.6.5"]


@pytest.mark.parametrize(("source", "release"), [("conda", "12.9"), ("pip", "13.0")])
def test_a_lock_gives_the_same_files_and_refuses_a_changed_hash(box, source, release):
    give_clients(box)
    project = box.project("project", release)
    box.cudaenv("install", "--from", source, "--profile", "minimal", "--yes", cwd=project)
    box.cudaenv("lock", "--from", source, cwd=project)
    lock, other = project / "cudaenv.lock", second_home(box)
    text = lock.read_text()
    assert "://" not in text

    digit = text.index('sha256 = "') + 10
    lock.write_text(text[:digit] + "01"[text[digit] == "0"] + text[digit + 1 :])
    refusal = other.cudaenv("install", "--from", source, "--yes", cwd=project, status=1).stderr
    assert "but cudaenv.lock says" in refusal and published(other) == []
    lock.write_text(text.replace('{ name = "', '{ name = "other-', 1))
    other.cudaenv("install", "--from", source, "--yes", cwd=project, status=2)

    lock.write_text(text)
    other.cudaenv("install", "--from", source, "--yes", cwd=project)
    assert fingerprint(*published(other)) == fingerprint(*published(box))


def test_conda_offers_a_release_newer_than_the_driver(box):
    """A client takes this variable for the driver that it would detect."""
    give_clients(box)
    command = ["install", "13.0", "--from", "conda", "--profile", "minimal", "--yes"]
    assert "CUDA 13.0" in box.cudaenv(*command, env={"CONDA_OVERRIDE_CUDA": "12.4"}).stdout


def test_a_lock_cannot_name_a_wheel_that_its_release_does_not_list(box):
    give_clients(box)
    project = box.project("project", "13.0")
    box.cudaenv("lock", "--from", "pip", "--profile", "minimal", cwd=project)
    lock = project / "cudaenv.lock"
    lock.write_text(lock.read_text().replace('"nvidia-nvvm"', '"nvidia-nvvm-cu11"'))
    assert "names nvidia-nvvm-cu11" in box.cudaenv("install", "--yes", cwd=project, status=2).stderr


def test_the_first_source_with_a_compiler_is_taken(box):
    give_clients(box)
    dead = ["--mirror", closed_port()]
    asked = box.cudaenv("install", "12.4.1", *dead, status=2).stderr
    assert "passed over nvidia" in asked and "CUDA 12.4.1 (default) from conda" in asked
    box.write(".local/share/cudaenv/config.toml", 'sources = ["pip", "conda"]\n')
    assert "(default) from conda" in box.cudaenv("install", "12.4", *dead, status=2).stderr
    offers = {row["version"]: row["sources"] for row in box.json("list", "--remote", *dead)["releases"]}
    assert [offers["12.4"][name]["compiler"] for name in ("pip", "conda")] == [False, True]
    assert offers["10.2"] == {"conda": {"version": "10.2", "compiler": False}}


def test_classic_conda_locks_the_same_packages_as_micromamba(box):
    give_clients(box)
    project = box.project("project", "12.4")
    command = ["lock", "--from", "conda", "--profile", "minimal"]
    box.cudaenv(*command, cwd=project)
    by_micromamba = (project / "cudaenv.lock").read_text()
    (box.folder / "clients/micromamba").unlink()
    classic = {
        "CONDA_EXE": needs.material("conda-python") / "bin/conda",
        "CONDA_PKGS_DIRS": CACHE / "clients/conda",
    }
    box.cudaenv("install", "--from", "conda", "--yes", cwd=project, env=classic)
    # Its packages are in conda's cache now, and conda tells less of those.
    other = second_home(box)
    other.cudaenv("install", "--from", "conda", "--yes", cwd=project, env=classic)
    other.cudaenv(*command, cwd=project, env=classic)
    assert (project / "cudaenv.lock").read_text() == by_micromamba


def test_install_gcc_lets_an_nvcc_build_that_rejects_the_default_compiler(box):
    box.add("conda-12.0")
    box.cudaenv("global", "12.0")
    box.env["PATH"] = str(box.program.parent)
    give_clients(box)
    for name in ("gcc", "g++"):
        (box.folder / "clients" / name).symlink_to(
            needs.material("gcc-14") / f"bin/x86_64-conda-linux-gnu-{name}"
        )
    box.write("main.cu", PROGRAM)
    build = ["exec", "--", "nvcc", "main.cu", "-o", "main"]
    assert "unsupported GNU version" in box.cudaenv(*build, status=1).stderr

    box.cudaenv("install", "gcc", "--from", "conda", "--yes")
    box.cudaenv(*build)
    assert 9 <= int(box.run(box.home / "main").stdout) <= 12
    assert "already installed" in box.cudaenv("install", "gcc", "--from", "conda").stdout
    box.cudaenv("clean")
    box.cudaenv(*build)

    assert list(box.state.glob("compilers/*/*"))
    box.cudaenv("uninstall", "gcc-12.0")
    assert not list(box.state.glob("compilers/*/*"))
