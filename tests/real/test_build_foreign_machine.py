"""Projects that have their author's machine written into them: its GPU, its paths and its compilers."""

import pytest
from support import needs
from support.building import PROGRAM, cubins

ASK_GPU = "A := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader | tr -d .)"
SET_NVCC = "set(CMAKE_CUDA_COMPILER /usr/local/cuda-10.1/bin/nvcc)"


@pytest.fixture(autouse=True)
def project(box):
    box.add("conda-12.9")
    box.write("app.cu", PROGRAM)


def make(box, variables, recipe, **options):
    box.write("Makefile", f"{variables}\napp: app.cu\n\t{recipe} -o app\n")
    return box.json("build", "--gpu", "8.6", **options)


def cmake(box, *lines, gpus="8.6"):
    lines = ["cmake_minimum_required(VERSION 3.24)", *lines, "add_executable(app app.cu)"]
    box.write("CMakeLists.txt", "\n".join(lines))
    return box.json("build", "--gpu", gpus)


@pytest.mark.parametrize(
    ("variables", "recipe", "change"),
    [
        (ASK_GPU, "nvcc -arch=sm_$(A) app.cu", "compiled for sm_86"),
        (ASK_GPU, "nvcc -gencode arch=compute_$(A),code=[compute_$(A),sm_$(A)] app.cu", "compiled for sm_86"),
        ("", "nvcc -ccbin g++-4 app.cu", "in place of g++-4"),
        ("", "nvcc --compiler-bindir=/opt/gcc-4/bin app.cu", "in place of /opt/gcc-4/bin"),
        ("CXX = g++-4.9", "nvcc -c app.cu && $(CXX) app.o -lcudart", "CXX at this machine's compiler"),
        ("NVCC = /opt/cuda/bin/nvcc", "$(NVCC) app.cu", "NVCC at the selected toolkit"),
        ("CUDA_DIR = /sw/apps/9.0", "$(CUDA_DIR)/bin/nvcc app.cu", "CUDA_DIR at the selected toolkit"),
        ("", "nvcc app.cu -lcublas_device", "left out -lcublas_device"),
    ],
)
def test_a_makefile_builds_and_the_change_is_told(box, variables, recipe, change):
    report = make(box, variables, recipe)
    assert cubins(report) == [["sm_86"]] and change in "\n".join(report["changes"])


def test_a_host_compiler_that_is_here_is_kept(box):
    box.write("own/g++", '#!/bin/sh\ntouch "$HOME/used"\nexec g++ "$@"\n', 0o755)
    make(box, "", "nvcc -ccbin own/g++ app.cu")
    assert (box.home / "used").exists()


def test_the_removed_nvtx_library_is_replaced_by_the_headers_that_took_its_place(box):
    box.add("torch-cu13")
    assert not list(needs.site_packages("torch-cu13").glob("nvidia/cu13/*/*nvToolsExt*"))
    box.write(
        "app.cu", "#include <nvToolsExt.h>\n" + PROGRAM.replace("main() {}", "main() { nvtxRangePop(); }")
    )
    assert cubins(make(box, "", "nvcc app.cu -lnvToolsExt", env={"CUDAENV_VERSION": "13.0"})) == [["sm_86"]]


@pytest.mark.parametrize("nvcc", ["/opt/gone/bin/nvcc", "/usr/bin/nvcc"])
def test_a_path_in_a_recipe_is_named_as_the_cause(box, nvcc):
    (finding,) = make(box, "", f"{nvcc} app.cu", status=1)["findings"]
    assert (finding["code"], finding["fix"]) == ("cuda-home-wrong", "")
    assert "./Makefile:3:" in box.run("sh", "-c", finding["next"]).stdout


@pytest.mark.parametrize(
    "lines",
    [
        [SET_NVCC, "project(p CUDA)"],
        ["project(p CXX)", SET_NVCC, "enable_language(CUDA)"],
        ["project(p CUDA)", SET_NVCC],
        ["set(CMAKE_CUDA_HOST_COMPILER /usr/bin/g++-4)", "project(p CUDA)"],
    ],
    ids=["nvcc before project", "nvcc before enabling", "nvcc after both", "host compiler"],
)
def test_a_cmake_project_builds_with_the_selected_toolkit(box, lines):
    (file,) = cmake(box, *lines)["files"]
    assert (file["cuda"], file["cubins"]) == ("12.9", ["sm_86"])


@pytest.mark.parametrize(("gpus", "wanted"), [("8.6", ["sm_86"]), ("7.5,9.0", ["sm_75", "sm_90"])])
def test_native_means_the_target_gpus_to_cmake_on_a_machine_with_none(box, gpus, wanted):
    assert cubins(cmake(box, "set(CMAKE_CUDA_ARCHITECTURES native)", "project(p CUDA)", gpus=gpus)) == [
        wanted
    ]


def test_a_failed_build_is_not_told_to_build_again(box):
    box.write("app.cu", "#include <THC/THCBlas.h>\n" + PROGRAM)
    (finding,) = make(box, "", "nvcc app.cu", status=1)["findings"]
    assert ("older torch" in finding["message"], finding["fix"]) == (True, "")
