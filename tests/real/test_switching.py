"""Every kind of real toolkit, switched to and built with."""

import os
import re

import pytest
from support import trees
from support.needs import material, site_packages
from support.shells import SHELLS

# Loads libraries by soname, and asks the kernel which files that mapped.
WITNESS = r"""
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char** names) {
  for (int i = 1; i < count; ++i) {
    void* library = dlopen(names[i], RTLD_NOW);
    if (!library) return puts(dlerror()), 1;
    long (*version)(void) = dlsym(library, "cudnnGetVersion");
    if (version) printf("cudnn %ld\n", version());
  }
  FILE* maps = fopen("/proc/self/maps", "r");
  for (int c; (c = getc(maps)) != EOF;) putchar(c);
}
"""

PROGRAM = r"""
#include <cuda_runtime.h>
#include <cudnn.h>
#include <cstdio>
__global__ void nothing() {}
int main() {
  int runtime = 0;
  cudaRuntimeGetVersion(&runtime);
  std::printf("nvcc %d.%d header %d runtime %d cudnn %d %zu\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__,
              CUDART_VERSION, runtime, CUDNN_VERSION, cudnnGetVersion());
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.18)
project(versions CXX)
set(CMAKE_CUDA_ARCHITECTURES 80)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(versions versions.cu)
set_target_properties(versions PROPERTIES CUDA_RUNTIME_LIBRARY None)
target_link_libraries(versions CUDA::cudart cudnn)
"""


def install_another_toolkit(machine, box):
    """As on a typical server: on PATH, in CUDA_HOME, in the loader's cache, and behind a wrapper."""
    tree = machine.install_tree("12.9")
    machine.path("/usr/local/cuda").symlink_to(tree)
    machine.write("/etc/ld.so.conf.d/cuda.conf", "/usr/local/cuda/lib64\n")
    machine.write("/usr/local/bin/nvcc", f'#!/bin/sh\nexec {tree}/bin/nvcc "$@"\n')
    machine.path("/usr/local/bin/nvcc").chmod(0o755)
    machine.ldconfig()
    box.env |= {"CUDA_HOME": "/usr/local/cuda", "PATH": f"/usr/local/cuda/bin:{box.env['PATH']}"}


@pytest.mark.parametrize("name", SHELLS)
def test_use_of_each_verifies_and_a_witness_agrees(machine, box, open_shell, name):
    install_another_toolkit(machine, box)
    box.add("conda-10.2", "conda-11.8", "conda-12.4", "torch-cu12", "wheels-cu13")
    box.cudaenv("scan")
    box.run("gcc", "-xc", "-", "-o", "witness", "-ldl", stdin=WITNESS)
    shell = open_shell(name)
    for request, root, sonames, cudnn in [
        ("10.2", material("conda-10.2"), "libcudart.so.10.2 libcudnn.so.7", "7605"),
        ("11.8", material("conda-11.8"), "libcudart.so.11.0 libcudnn.so.8", "8907"),
        ("12.4", material("conda-12.4"), "libcudart.so.12 libcudnn.so.9", "91002"),
        ("12.8", site_packages("torch-cu12"), "libcudart.so.12 libcudnn.so.9", "91002"),
        ("13.0", site_packages("wheels-cu13"), "libcudart.so.13 libcudnn.so.9", "91301"),
        ("12.9", "/usr/local/cuda-12.9", "libcudart.so.12", None),
    ]:
        told = shell.type(f"cudaenv use {request}")
        assert re.search(rf"ok +cudart +{request}\.", told), told
        assert shell.release() == request
        seen = shell.type(f"./witness {sonames}")
        mapped = set(re.findall(r"/\S*/libcud(?:art|nn)\S*", seen))
        assert mapped and all(path.startswith(f"{root}/") for path in mapped)
        assert set(re.findall(r"/\S*/libcud(?:art|nn)\.so\S*", told)) == {
            path for path in mapped if "libcudnn_" not in path
        }
        assert not cudnn or f"cudnn {cudnn}\n" in seen


@pytest.mark.parametrize(
    ("source", "request_words", "expected"),
    [
        ("conda-12.4", "12.4", "nvcc 12.4 header 12040 runtime 12040 cudnn 91002 91002"),
        ("wheels-cu13", "13.0", "nvcc 13.0 header 13000 runtime 13000 cudnn 91301 91301"),
        ("conda-12.4", "12.4 cudnn=8.9", "nvcc 12.4 header 12040 runtime 12040 cudnn 8907 8907"),
    ],
)
def test_a_cudnn_program_builds_with_nvcc_and_cmake(machine, box, source, request_words, expected):
    install_another_toolkit(machine, box)
    box.add(source, "cudnn8-cu12")
    box.write("versions.cu", PROGRAM)
    box.write("CMakeLists.txt", PROJECT)
    script = "nvcc versions.cu -lcudnn && ./a.out && cmake -S . -B b >&2 && cmake --build b >&2 && b/versions"
    done = box.cudaenv("exec", *request_words.split(), "--", "sh", "-c", script)
    assert done.stdout.splitlines() == [expected] * 2


@pytest.mark.parametrize("source", ["conda-10.2", "conda-11.8", "conda-12.4", "torch-cu12", "wheels-cu13"])
def test_verify_full_passes(box, source):
    box.add(source)
    toolkit = next(iter(box.toolkits().values()))
    components = box.json("verify", "latest", "--full")["components"]
    assert {"cudart", "cudnn", "cublas", "nvrtc"} <= set(toolkit["components"])
    for name, version in toolkit["components"].items():
        assert (components[name]["status"], components[name]["version"]) == ("ok", version)
    assert components["compile"]["status"] == ("ok" if "nvcc" in toolkit["components"] else "absent")


def test_a_pairing_that_cannot_work_is_refused_with_the_reason(box):
    box.add("conda-10.2", "conda-11.8", "conda-12.4", "wheels-cu13")
    for request, reason in {
        "12.4 cudnn=8.9": "built for CUDA 11",
        "12.4 cudnn=9.13": "built for CUDA 13",
        "11.8 nccl": "built for CUDA 13",
        "11.8 cudnn=7": "built for CUDA 10.2",
        "12.4 cudnn=9.1": "no cuDNN 9.1 is registered",
    }.items():
        assert reason in box.cudaenv("prefix", *request.split(), status=1).stderr


def test_only_an_addon_on_its_own_is_taken_unasked(box):
    box.add("conda-12.9", "conda-12.4")
    assert box.json("verify", "12.9")["components"]["cudnn"]["status"] == "absent"
    box.cudaenv("add", trees.cudnn_archive(box.home / "for-11", "conda-11.8"))
    box.add("cudnn8-cu12")
    assert "since this toolkit has none" in box.cudaenv("verify", "12.9").stderr
    archive = trees.cudnn_archive(box.home / "newer")
    box.cudaenv("add", archive)
    assert os.path.samefile(
        box.json("verify", "12.9")["components"]["cudnn"]["path"], archive / "lib/libcudnn.so"
    )
    assert box.json("verify", "12.9", "cudnn=none")["components"]["cudnn"]["status"] == "absent"
