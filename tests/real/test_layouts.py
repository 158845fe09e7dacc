"""Each on-disk layout, most of them rearranged from real files."""

import json
import os
from pathlib import Path

import pytest
from support import trees
from support.needs import material, site_packages


def only_toolkit(box):
    (toolkit,) = box.toolkits().values()
    return toolkit


def assert_all_ok(box, *request, components):
    report = box.json("verify", *request, "--full")["components"]
    assert {name: report[name]["status"] for name in components.split()} == dict.fromkeys(
        components.split(), "ok"
    )
    return report


def test_a_standard_tree_is_used_in_place(machine, box):
    tree = machine.install_tree("12.4")
    machine.write(tree / "version.json", json.dumps({"cuda": {"version": "12.4.20240403"}}))
    machine.path(tree / "extras/CUPTI/lib64").mkdir(parents=True)
    assert box.switched("12.4.1")["LD_LIBRARY_PATH"] == f"{tree}/lib64:{tree}/extras/CUPTI/lib64"
    assert box.cudaenv("prefix", "12.4.131").stdout == f"{tree}\n"
    box.cudaenv("prefix", "12.4.0", status=1)
    assert_all_ok(box, "12.4", components="nvcc cudart cublas compile")


def test_an_8_0_runfile_tree(box):
    box.compile_library("cuda/lib64/libcudart.so.8.0.61", "")
    box.write("cuda/version.txt", "CUDA Version 8.0.61\r\nCUDA Patch Version 8.0.61.2\r\n")
    box.write("cuda/bin/nvcc", "#!/bin/sh\n", mode=0o755)
    box.cudaenv("scan")
    assert only_toolkit(box)["components"] == {"cudart": "8.0.61", "nvcc": "8.0"}


def test_10_2_finds_its_cublas_outside(box):
    tree = trees.old_tree(box.home / "root/usr/local/cuda-10.2", box.home / "root/usr")
    box.cudaenv("add", tree)
    assert only_toolkit(box)["components"]["cublas"] == "10.2.2.89"
    assert (
        "/root/usr/lib/" in box.json("verify", "10.2", "--require", "cublas")["components"]["cublas"]["path"]
    )


def test_10_1_finds_its_cublas_in_a_folder_that_is_no_toolkit(machine, box):
    local = machine.path("/usr/local")
    box.compile_library(local / "cuda-10.1/lib64/libcudart.so.10.1", "")
    trees.place_all(material("conda-10.2") / "lib", "libcublas*", local / "cuda-10.2" / trees.TARGET / "lib")
    box.cudaenv("scan")
    assert (only_toolkit(box)["version"], only_toolkit(box)["components"]["cublas"]) == ("10.1", "10.2.2.89")


def test_nccl_under_the_root_counts(box):
    tree = trees.nvidia_tree(box.home / "cuda", "12.9")
    trees.place(site_packages("torch-cu12") / "nvidia/nccl", tree / "nccl")
    box.cudaenv("add", tree)
    assert assert_all_ok(box, "12.9", components="nccl")["nccl"]["version"] == "2.27.3"


def test_arch(machine, box):
    trees.nvidia_tree(machine.path("/opt/cuda"), "12.9")
    box.cudaenv("scan")
    assert list(box.toolkits()) == ["distro-12.9"]
    box.cudaenv("verify", "12.9")


def test_jetson(box):
    tree = trees.nvidia_tree(box.home / "cuda-12", "12.9")
    (tree / trees.TARGET).rename(tree / "targets/aarch64-linux")
    for link in ("include", "lib64"):
        (tree / link).unlink()
    box.cudaenv("scan")
    assert only_toolkit(box)["components"] == {"cudart": "12.9.79", "nvcc": "12.9.86"}


def test_the_hpc_sdk(machine, box):
    sdk = machine.path("/opt/nvidia/hpc_sdk/Linux_x86_64/25.7")
    trees.nvidia_tree(sdk / "cuda/12.9", "12.9")
    trees.place_all(material("conda-12.4") / trees.TARGET / "lib", "libcublas*", sdk / "math_libs/12.9/lib64")
    trees.place(site_packages("torch-cu12") / "nvidia/nccl", sdk / "comm_libs/nccl")
    box.cudaenv("scan")
    assert list(box.toolkits()) == ["hpc-sdk-12.9"]
    assert_all_ok(box, "12.9", components="nvcc cudart cublas nccl compile")


def test_debians_layout_with_apts_two_cudnns(box):
    usr, prefix = box.home / "root/usr", material("conda-12.4")
    compiler, libraries = usr / "lib/nvidia-cuda-toolkit", usr / "lib/x86_64-linux-gnu"
    for source in ("bin/nvcc", "bin/crt", "nvvm/bin/cicc"):
        trees.place(prefix / source, compiler / "bin" / Path(source).name)
    trees.place(prefix / "nvvm/libdevice", compiler / "libdevice")
    for tool in ("ptxas", "cudafe++", "fatbinary", "nvlink"):
        trees.place(prefix / "bin" / tool, usr / "bin" / tool)
    trees.place(prefix / trees.TARGET / "include", usr / "include")
    trees.place_all(prefix / trees.TARGET / "lib", "lib*", libraries)
    box.write(libraries / "libssl.so.3", "")
    for cudnn in (prefix, material("cudnn8-cu12") / "nvidia/cudnn"):
        trees.place_all(cudnn / "lib", "libcudnn*.so.*", libraries)
        trees.place_all(cudnn / "include", "cudnn*_v[89].h", usr / "include/x86_64-linux-gnu")
    box.cudaenv("add", usr / "lib/nvidia-cuda-toolkit")
    assert list(box.toolkits()) == ["distro-12.4"]
    assert [addon["version"] for addon in box.json("list")["addons"]] == ["8.9.7", "9.10.2"]
    for request, version in ((["12.4"], "9.10.2"), (["12.4", "cudnn=8"], "8.9.7")):
        assert assert_all_ok(box, *request, components="nvcc cudnn compile")["cudnn"]["version"] == version
        view = Path(box.cudaenv("prefix", *request).stdout.strip())
        assert (view / "include/cudnn.h").exists() and not (view / "lib64/libssl.so.3").exists()


@pytest.mark.frameworks
def test_debians_real_packages(box):
    """This nvcc 11.8 also rejects the machine's own gcc 12."""
    box.cudaenv("add", material("debian") / "usr")
    box.write(".conda/environments.txt", f"{material('gcc-11')}\n")
    assert only_toolkit(box)["components"]["nvcc"] == "11.8.89"
    assert_all_ok(box, "distro-11.8", components="nvcc cudart compile")


def test_both_forms_of_cudnn_archive(box):
    trees.cudnn_archive(box.home / "old/cuda", "conda-10.2", libraries="lib64")
    trees.cudnn_archive(box.home / "cudnn-linux-x86_64-1.0_cuda99-archive", "conda-11.8")
    box.cudaenv("add", box.home / "old")
    box.cudaenv("scan")
    found = {addon["name"]: addon["built_for"] for addon in box.json("list")["addons"]}
    assert found == {"cudnn-7.6-cuda10": {"cudnn": "10.2"}, "cudnn-8.9-cuda11": {"cudnn": "11.8"}}


def test_a_pip_target_folder(box):
    box.add("runtime-cu11")
    assert (only_toolkit(box)["kind"], only_toolkit(box)["version"]) == ("pip", "11.8")
    assert box.json("verify", "11.8")["components"]["cudart"]["version"] == "11.8.89"


def test_wheels_of_three_majors_inside_a_conda_environment(box):
    prefix = box.home / "miniforge3/envs/ai"
    site = prefix / "lib/python3.11/site-packages"
    box.write(prefix / "conda-meta/history", "")
    trees.install_wheels(site_packages("torch-cu12"), site, "cuda_runtime", "cudnn")
    trees.place_all(material("runtime-cu11"), "nvidia_*", site)
    trees.place_all(
        material("runtime-cu11") / "nvidia/cuda_runtime/lib", "libcudart*", site / "nvidia/cuda_runtime/lib"
    )
    trees.place(site_packages("wheels-cu13") / "nvidia/cu13", site / "nvidia/cu13")
    trees.place_all(site_packages("wheels-cu13"), "nvidia_cuda_*", site)
    box.cudaenv("scan")
    found = {name: "cudnn" in toolkit["components"] for name, toolkit in box.toolkits().items()}
    assert found == {"pip-11.8-ai": False, "pip-12.8-ai": True, "pip-13.0-ai": False}
    for version, soname in (("11.8", "11.0"), ("12.8", "12"), ("13.0", "13")):
        assert (
            os.path.basename(box.json("verify", version)["components"]["cudart"]["path"])
            == f"libcudart.so.{soname}"
        )


def test_a_release_newer_than_the_table_works(box):
    box.compile_library(
        "cuda/lib64/libcudart.so.27", "int cudaRuntimeGetVersion(int* v) { *v = 27010; return 0; }"
    )
    box.write("cuda/include/cuda_runtime_api.h", "#define CUDART_VERSION  27010\n")
    assert box.json("verify", "27.1")["components"]["cudart"]["status"] == "ok"
