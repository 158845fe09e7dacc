"""Compilers that an old nvcc, or a strict torch, accepts; and the way to an nvcc that no source has."""

import re

import pytest
from support import needs, trees
from support.installing import give_clients
from support.sandbox import REPORTED
from support.setups import faults

PROGRAM = """
#include <chrono>
#include <cstdio>
#include <functional>
#include <vector>
__global__ void twice(float* x) { x[threadIdx.x] *= 2; }
int main(int count, char**) {
  if (count > 9) twice<<<1, 1>>>(nullptr);
  printf("%d %d %d", CUDART_VERSION, __GNUC__, (int)std::vector<int>(3).size());
}
"""
CMAKE = "cmake_minimum_required(VERSION 3.18)\nproject(p CXX CUDA)\nadd_executable(main main.cu)\n"


@pytest.mark.parametrize("layout", ["debian", "runfile"])
def test_install_gcc_and_use_make_the_real_nvcc_11_2_build(box, open_shell, layout):
    assert int(box.run("gcc", "-dumpversion").stdout.split(".")[0]) > 10
    give_clients(box)
    root = (
        needs.material("debian-11") / "usr"
        if layout == "debian"
        else trees.tree_from_debian(box.home / "cuda")
    )
    box.cudaenv("add", root)
    box.write("main.cu", PROGRAM)
    box.write("CMakeLists.txt", CMAKE)
    shell = open_shell("bash")
    before = shell.environment()
    assert "`cudaenv install gcc` gets one that fits" in shell.type("cudaenv use 11.2")
    assert "unsupported GNU version" in shell.type("nvcc main.cu", status=1)

    shell.type("cudaenv install gcc --yes")
    assert shell.type("nvcc -arch=sm_86 main.cu && ./a.out") == "11020 10 3"
    assert "nvcc will use gcc 10" in shell.type("cudaenv use 11.2")
    shell.type("cudaenv verify --full && cmake -B build && cmake --build build")
    assert shell.type("build/main") == "11020 10 3"
    found = box.json("doctor", env=shell.environment(), status=REPORTED)["findings"]
    assert "host-compiler-or-glibc" not in {finding["code"] for finding in found}
    shell.type("cudaenv use --unset")
    assert shell.environment() == before


def default_compiler_is_gcc_14(setup):
    (setup.home / "bin").mkdir()
    for name in ("gcc", "g++", "c++", "cc"):
        (setup.home / "bin" / name).symlink_to(
            needs.material("gcc-14") / f"bin/x86_64-conda-linux-gnu-{name}"
        )
    setup.prepend("PATH", setup.home / "bin")


# torch's own check, for whichever CUDA is selected.
TORCHS_CHECK = """
import os, torch.utils.cpp_extension as e, torch.version
torch.version.cuda = os.environ["RELEASE"]
e.CUDA_HOME = os.environ["CUDA_HOME"]
name = e.get_cxx_compiler()
e._check_cuda_version(name, e.get_compiler_abi_compatibility_and_version(name)[1])
"""


@pytest.mark.parametrize("release", ["12.4", "12.8"])
def test_a_real_torch_accepts_the_compiler_that_a_switch_gives(setup, box, release):
    """nvcc 12.8 takes gcc 14, and torch 2.11 does not."""
    default_compiler_is_gcc_14(setup)
    setup.real_python("torch-cu13")
    setup.env |= {"CUDA_HOME": setup.toolkit(release), "RELEASE": release}
    assert (
        "greater than the maximum" in box.run("python3", "-c", TORCHS_CHECK, env=setup.env, status=1).stderr
    )
    (finding,) = [f for f in faults(setup.doctor()) if f["code"] == "host-compiler-or-glibc"]
    setup.paste(finding["fix"])
    box.run("python3", "-c", TORCHS_CHECK, env=setup.env)
    assert faults(setup.doctor()) == []


def test_cxx_is_left_alone_without_torch_and_when_the_user_set_it(setup, box):
    default_compiler_is_gcc_14(setup)
    setup.toolkit("12.4", on_path=False)
    switched = box.switched("12.4", env=setup.env)
    assert "CUDAHOSTCXX" in switched and "CXX" not in switched

    setup.real_python("torch-cu13")
    setup.env["CXX"] = "g++"
    assert box.switched("12.4", env=setup.env)["CXX"] == "g++"
    assert "CXX names" in box.cudaenv("verify", "12.4", "--libs", "toolkit", env=setup.env).stderr


RUNFILE = "cuda_10.2.89_440.33.01_linux.run"
PAGE = "https://developer.nvidia.com/cuda-10.2-download-archive"


def assert_leads_to_the_runfile(text):
    assert PAGE in text and f"cudaenv install ./{RUNFILE}" in text, text
    assert not re.search(r"`cudaenv install 10.2` gets (it|one|nvcc)\b", text)


def test_every_message_about_nvcc_10_2_leads_to_its_runfile(box, open_shell):
    give_clients(box)
    shell = open_shell("bash")
    assert_leads_to_the_runfile(shell.type("cudaenv use 10.2", status=1))
    assert_leads_to_the_runfile(shell.type("cudaenv install 10.2 --from pip", status=1))
    assert_leads_to_the_runfile(shell.type(f"cudaenv install ./{RUNFILE}", status=2))
    for _ in ("new", "there already"):
        assert_leads_to_the_runfile(shell.type("cudaenv install 10.2 --yes").split("installed as")[1])
    assert_leads_to_the_runfile(shell.cd(box.project("project", "10.2")))
    box.write("project/setup.py", "CUDAExtension")
    for line, status in [
        ("cudaenv use 10.2", 0),
        ("cudaenv verify", 0),
        ("nvcc a.cu", 1),
        ("cudaenv install gcc", 1),
        ("cudaenv doctor", 1),
        ("nvcc a.cu 2>&1 | cudaenv explain", 0),
        ("echo 'fatal error: cuda_runtime.h: No such file or directory' | cudaenv explain", 0),
    ]:
        assert_leads_to_the_runfile(shell.type(line, status=status))


@pytest.mark.parametrize(
    ("version", "name", "page"),
    [
        ("9.0", "cuda_9.0.176_384.81_linux.run", "cuda-90-download-archive"),
        ("10.1", "cuda_10.1.243_418.87.00_linux.run", "cuda-10.1-download-archive-update2"),
        ("11.2", "cuda_11.2.2_460.32.03_linux.run", "cuda-11.2.2-download-archive"),
        ("11.2.0", "cuda_11.2.0_460.27.04_linux.run", "cuda-11.2.0-download-archive"),
        ("11.7", "cuda_11.7.1_515.65.01_linux.run", "cuda-11-7-1-download-archive"),
    ],
)
def test_each_release_has_its_own_runfile_and_page(box, version, name, page):
    failure = box.cudaenv("install", version, "--from", "nvidia", "--mirror", box.home, status=1).stderr
    assert f"{name} from https://developer.nvidia.com/{page} and run `cudaenv install ./{name}`" in failure
