"""`verify` against real libraries that have been put wrong."""

import shutil

import pytest
from support import trees
from support.needs import REPOSITORY, material, site_packages
from support.setups import compile_mock_driver


@pytest.fixture
def switched(box, request):
    box.add(getattr(request, "param", "nvcc-12.4"))
    return box.switched("12.4")


with_cudnn = pytest.mark.parametrize("switched", ["conda-12.4"], indirect=True)


@pytest.fixture
def tree(box):
    """A toolkit with a cuDNN, whose files a test may replace."""
    root = trees.cudnn_archive(trees.nvidia_tree(box.home / "cuda", "12.4"), libraries="lib64")
    box.cudaenv("add", root)
    return root


@pytest.fixture
def small_tree(box):
    root = trees.nvidia_tree(box.home / "cuda", "12.4", cublas=False)
    box.cudaenv("add", root)
    return root


def first_on(variable, folder, environment):
    return environment | {variable: f"{folder}:{environment[variable]}"}


def assert_blames(box, component, status, file, *arguments, **options):
    found = box.json("verify", *arguments, status=1, **options)["components"][component]
    assert (found["status"], found["offender"]) == (status, str(file.resolve()))
    assert file.resolve().name in box.cudaenv("verify", *arguments, status=1, **options).stdout


def test_another_nvcc_first_on_path(box, switched):
    other = material("conda-12.9") / "bin"
    assert_blames(box, "nvcc", "mismatch", other / "nvcc", env=first_on("PATH", other, switched))
    assert_blames(box, "nvcc", "mismatch", other / "nvcc", env=switched | {"CUDACXX": other / "nvcc"})


def test_a_wrapper_is_seen_through_and_a_lone_link_is_broken(box, switched):
    wrapper = box.write("bin/nvcc", '#!/bin/sh\nexec "$CUDACXX" "$@"\n', mode=0o755)
    environment = first_on("PATH", wrapper.parent, switched)
    box.cudaenv("verify", env=environment)
    wrapper.unlink()
    wrapper.symlink_to(material("nvcc-12.4") / "bin/nvcc")
    assert box.json("verify", env=environment, status=1)["components"]["nvcc"]["status"] == "broken"


@pytest.mark.parametrize("other", ["conda-12.9", "conda-11.8"])
def test_another_cudart_first_on_the_library_path(box, switched, other):
    folder = material(other) / "lib"
    assert_blames(
        box, "cudart", "mismatch", folder / "libcudart.so", env=first_on("LD_LIBRARY_PATH", folder, switched)
    )


@with_cudnn
@pytest.mark.parametrize("part", ["graph", "ops", "engines_precompiled"])
def test_a_cudnn_part_from_another_release_on_the_path(box, switched, part):
    stray = box.home / f"stray/libcudnn_{part}.so.9"
    trees.place(site_packages("wheels-cu13") / "nvidia/cudnn/lib" / stray.name, stray)
    assert_blames(box, "cudnn", "mismatch", stray, env=first_on("LD_LIBRARY_PATH", stray.parent, switched))


def test_a_cudnn_part_overwritten_by_another_release(box, tree):
    other = site_packages("wheels-cu13") / "nvidia/cudnn/lib/libcudnn_ops.so.9"
    assert_blames(
        box, "cudnn", "mismatch", trees.replace(tree / "lib64" / other.name, other.read_bytes()), "12.4"
    )


@pytest.mark.parametrize("library", ["libcudart.so.12", "libcudnn.so.9", "libcudnn_cnn.so.9"])
@pytest.mark.parametrize("length", [0, 100, 60_000])
def test_a_truncated_library(box, tree, library, length):
    file = trees.replace(tree / "lib64" / library, (tree / "lib64" / library).read_bytes()[:length])
    assert_blames(box, "cudart" if "cudart" in library else "cudnn", "broken", file, "12.4")


def test_a_missing_cudnn_part(box, tree):
    for file in (tree / "lib64").glob("libcudnn_graph*"):
        file.unlink()
    assert "libcudnn_graph.so.9" in box.json("verify", "12.4", status=1)["components"]["cudnn"]["detail"]


@pytest.mark.parametrize(("body", "words"), [("abort();", "Aborted"), ("for (;;) pause();", "time limit")])
def test_a_library_that_aborts_or_hangs(box, tree, body, words):
    source = f"#include <stdlib.h>\n#include <unistd.h>\n__attribute__((constructor)) void f() {{ {body} }}"
    trees.replace(tree / "lib64/libcudart.so", box.compile_library("libcudart.so.12", source).read_bytes())
    report = box.json("verify", "12.4", env={"CUDAENV_TIMEOUT": 2}, status=1)["components"]
    assert report["cudart"]["status"] == "broken" and words in report["cudart"]["detail"]
    assert report["cudnn"]["status"] == "ok"


def test_a_header_of_another_release_fails_only_the_full_check(box, tree):
    other = site_packages("wheels-cu13") / "nvidia/cudnn/include/cudnn_version.h"
    header = trees.replace(tree / "include/cudnn_version.h", other.read_bytes())
    box.cudaenv("verify", "12.4")
    assert_blames(box, "cudnn", "mismatch", header, "12.4", "--full")


def test_cublaslt_from_another_release(box):
    box.add("torch-cu12")
    stray = box.home / "stray/libcublasLt.so.12"
    trees.place((material("conda-12.4") / "lib" / stray.name).resolve(), stray)
    environment = first_on("LD_LIBRARY_PATH", stray.parent, box.switched("12.8"))
    assert_blames(box, "cublas", "mismatch", stray, "--require", "cublas", env=environment)


def test_a_wheels_cudnn_takes_no_part_from_the_same_version_further_down(box):
    box.add("torch-cu12")
    behind = material("conda-12.4") / "lib"
    box.cudaenv("verify", "12.8", "--full", env={"LD_LIBRARY_PATH": behind})
    by_hand = f"{site_packages('torch-cu12')}/nvidia/cudnn/lib:{behind}"
    report = box.json("verify", env={"CUDAENV_VERSION": "12.8", "LD_LIBRARY_PATH": by_hand}, status=1)
    assert report["components"]["cudnn"]["offender"].startswith(str(behind))


def test_a_compiler_that_cannot_compile(box, small_tree):
    shutil.rmtree(small_tree / "nvvm")
    assert "cicc" in box.json("verify", "12.4", "--full", status=1)["components"]["compile"]["detail"]


@with_cudnn
def test_unreachable_absent_and_foreign(box, switched, open_shell):
    box.add("conda-12.9")
    bare = switched | {"LD_LIBRARY_PATH": None}
    assert box.json("verify", env=bare, status=1)["components"]["cudart"]["status"] == "unreachable"
    box.cudaenv("verify", "12.4", "--libs", "none")
    box.cudaenv("verify", "12.9", "--require", "cudnn", status=1)
    for source, compatible in (("conda-12.4", True), ("conda-11.8", False)):
        outside = {"LD_LIBRARY_PATH": trees.cudnn_archive(box.folder / source, source) / "lib"}
        cudnn = box.json("verify", "12.9", env=outside, status=int(not compatible))["components"]["cudnn"]
        assert (cudnn["status"], cudnn["compatible"]) == ("foreign", compatible)
        assert "foreign" in open_shell("bash", env=outside).type("cudaenv use 12.9")


def test_with_no_selection_it_judges_by_the_first_nvcc(box):
    assert {row["status"] for row in box.json("verify")["components"].values()} == {"absent"}
    by_hand = {
        "PATH": f"{material('conda-12.9')}/bin:/usr/bin",
        "LD_LIBRARY_PATH": material("conda-12.9") / "lib",
    }
    report = box.json("verify", env=by_hand)
    assert report["selected"] is None and report["components"]["cudart"]["status"] == "ok"
    other = material("conda-12.0") / "lib"
    assert_blames(box, "cudart", "mismatch", other / "libcudart.so", env=by_hand | {"LD_LIBRARY_PATH": other})


@pytest.mark.parametrize(("error", "status"), [(0, "ok"), (1, "broken")])
def test_the_gpu_exercises_check_their_numbers(box, error, status):
    """The stand-in GPU is compiled against NVIDIA's headers, so the probe's constants are held to them."""
    nvidia = site_packages("wheels-cu13") / "nvidia"
    flags = [f"-I{nvidia}/{package}/include" for package in ("cu13", "cudnn", "nccl")] + [f"-DERROR={error}"]
    source = (REPOSITORY / "tests/data/gpu_on_cpu.c").read_text()
    for soname in ("libcudart.so.12", "libcudnn.so.7", "libnccl.so.2"):
        box.compile_library(f"cuda/lib64/{soname}", source, *flags)
    box.write("cuda/version.txt", "CUDA Version 12.4.0\n")
    driver = {"LD_LIBRARY_PATH": compile_mock_driver(box.home / "driver")}
    report = box.json("verify", "12.4", "--full", env=driver, status=error)["components"]
    assert (report["convolution"]["status"], report["allreduce"]["status"]) == (status, status)


def test_a_kernel_that_cannot_run_is_broken(box, small_tree):
    driver = {"LD_LIBRARY_PATH": compile_mock_driver(box.home / "driver")}
    report = box.json("verify", "12.4", "cudnn=none", "--full", env=driver, status=1)["components"]
    assert (report["compile"]["status"], report["kernel"]["status"]) == ("ok", "broken")
