"""`build` with pip and uv."""

import pytest
from support import needs
from support.building import (
    COMPILE,
    KERNEL,
    codes,
    cubins,
    imitate_torch,
    new_venv,
    package,
    pure_wheel,
    sdist_of,
)
from support.installing import client_settings

INSTALLERS = {"pip": ["python", "-m", "pip", "install"], "uv": ["uv", "pip", "install"]}


@pytest.mark.parametrize("installer", INSTALLERS)
def test_one_sdist_gets_new_code_for_another_gpu_or_toolkit(box, installer):
    box.add("conda-12.9", "nvcc-12.4")
    new_venv(box)
    links = sdist_of(package(box, COMPILE + f"open('{box.home}/builds', 'a').write('x')"))
    install = ["--", *INSTALLERS[installer], "--no-index", "--find-links", links, "kernels"]

    def built(release, gpu):
        (file,) = box.json("build", release, "--gpu", gpu, *install, "--force-reinstall")["files"]
        return file["cuda"], file["cubins"], len((box.home / "builds").read_text())

    assert built("12.9", "8.6") == ("12.9", ["sm_86"], 1)
    assert built("12.9", "9.0") == ("12.9", ["sm_90"], 2)
    assert built("12.4", "9.0") == ("12.4", ["sm_90"], 3)
    assert built("12.4", "9.0") == ("12.4", ["sm_90"], 3)
    (finding,) = box.json("build", "--gpu", "7.5", *install, status=3)["findings"]
    assert finding["code"] == "wheel-missing-sm" and "--force-reinstall" in finding["fix"]
    assert cubins(box.json("inspect", "kernels")) == [["sm_90"]]


@pytest.mark.parametrize("installer", INSTALLERS)
def test_the_users_torch_is_used_and_tools_come_from_elsewhere(box, installer):
    box.add("conda-12.9")
    site = new_venv(box)
    imitate_torch(box, site, "12.6")
    links = box.home / "links"
    for name, needed in {"declared": "indirect", "indirect": None, "psutil": None}.items():
        pure_wheel(links, name, needed)
    box.write("venv/bin/ninja", "", 0o755)
    box.write(".config/uv/uv.toml", f"no-index = true\nfind-links = ['{links}']\n")
    box.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": links}
    recipe = f"""import os, declared, psutil, torch
assert torch.__file__.startswith('{site}') and os.environ['FORCE_CUDA'] == '1'
assert torch.cuda.is_available() and torch.cuda.get_device_capability() == (8, 6)
{COMPILE}"""
    project = package(box, recipe, ["torch==1.0", "declared", "absent; python_version < '3'"])
    before = {file.name for file in site.iterdir()}
    report = box.json("build", "--gpu", "8.6", "--", *INSTALLERS[installer], project)
    assert cubins(report) == [["sm_86"]] and "supplied declared" in report["changes"]
    assert {file.name for file in site.iterdir()} - before == {"kernels", "kernels-1.dist-info"}


def test_a_package_may_use_the_users_numpy_without_declaring_it(box):
    box.add("conda-12.9")
    box.write(new_venv(box) / "numpy/__init__.py", "")
    links = sdist_of(
        package(box, "import os; assert os.system('python -c \"import numpy\"') == 0\n" + COMPILE)
    )
    install = [*INSTALLERS["pip"], "--no-index", "--find-links", links, "kernels"]
    assert cubins(box.json("build", "--gpu", "8.6", "--", *install)) == [["sm_86"]]


def test_what_is_compiled_at_first_use_is_kept_apart_for_each_gpu(box):
    box.add("conda-12.9")
    imitate_torch(box, new_venv(box), "12.6")
    box.write("venv/bin/ninja", "", 0o755)
    box.write("k.cu", KERNEL)
    box.write(
        "train.py",
        """import torch, os
library = os.environ["TORCH_EXTENSIONS_DIR"] + "/k.so"
os.makedirs(os.path.dirname(library), exist_ok=True)
assert os.path.exists(library) or os.system(f"nvcc -shared -Xcompiler=-fPIC k.cu -o {library}") == 0
""",
    )
    for gpu, code in [("8.6", "sm_86"), ("7.5", "sm_75"), ("8.6", "sm_86")]:
        report = box.json("build", "--gpu", gpu, "--", "python", "train.py")
        assert cubins(report) == [[code]] and "only under `cudaenv build`" in report["remarks"][-1]


def test_a_package_that_skips_cuda_whatever_is_set_is_exit_3(box):
    box.add("conda-12.9")
    new_venv(box)
    project = package(box, "import os; os.system('echo | cc -shared -xc - -o libcpu.so')")
    (finding,) = box.json("build", "--gpu", "8.6", cwd=project, status=3)["findings"]
    assert finding["code"] == "extension-without-cuda" and finding["evidence"].startswith(f"{box.home}/venv")


@pytest.mark.parametrize(
    "cuda, request_words, code",
    [
        (None, [], "framework-without-gpu"),
        ("13.0", ["12.9"], "toolkit-framework-mismatch"),
        ("", [], "build-prerequisite-missing"),
    ],
)
def test_a_torch_that_cannot_do_it_stops_the_build(box, cuda, request_words, code):
    box.add("conda-12.9")
    site = new_venv(box)
    if cuda != "":
        imitate_torch(box, site, cuda)
    box.write("setup.py", "from torch.utils.cpp_extension import CUDAExtension\nopen('ran', 'w')")
    report = box.json("build", *request_words, status=1)
    assert codes(report) == [code] and report["findings"][0]["fix"] and not (box.home / "ran").exists()


def test_a_python_without_its_header_stops_the_build(box, machine):
    new_venv(box)
    include = box.run(
        "python", "-c", "import sysconfig; print(sysconfig.get_config_var('INCLUDEPY'))"
    ).stdout.strip()
    box.run("sh", "-c", 'test ! -d "$0" || mount -t tmpfs empty "$0"', include)
    (finding,) = box.json("build", cwd=package(box), status=1)["findings"]
    assert finding["code"] == "build-prerequisite-missing" and "Python.h" in finding["message"]


def test_a_real_package_builds_with_a_real_torch_and_a_toolkit_without_math_headers(box):
    box.add("nvcc-12.4")
    new_venv(box, needs.site_packages("torch-cu12"))
    unoptimised = {"CFLAGS": "-O0 -g0"}  # torch's headers compile in half the time.
    box.env |= client_settings() | unoptimised | {"PIP_CACHE_DIR": box.home / "pip-cache"}
    report = box.json("build", "--gpu", "8.6", "--", *INSTALLERS["pip"], "--no-deps", "warp-rnnt==0.7.0")
    assert cubins(report) == [["sm_86"]] and report["files"][0]["loads"] and report["findings"] == []


def test_cmake_finds_a_math_library_that_only_the_frameworks_wheels_have(box):
    box.add("conda-12.9")
    new_venv(box, needs.site_packages("torch-cu12"))
    box.write("p/a.cu", KERNEL + "#include <curand.h>\nint main() { return curandGetVersion(nullptr); }")
    box.write(
        "p/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(a CXX)\nfind_package(CUDA REQUIRED)\n"
        "cuda_add_executable(a a.cu)\ntarget_link_libraries(a ${CUDA_curand_LIBRARY})\n",
    )
    report = box.json("build", "--gpu", "8.6", "--", "sh", "-c", "cmake -S p -B b && cmake --build b")
    assert cubins(report) == [["sm_86"]] and report["remarks"] == ["it will load outside cudaenv too"]


def test_what_an_old_pip_installs_by_setup_py_is_proved(box):
    box.add("conda-12.9")
    site = new_venv(box)
    package(box)
    script = f"""cd {site} && mkdir kernels kernels-1-py3.egg-info
      $CUDA_TOOLKIT_ROOT_DIR/bin/nvcc -shared -Xcompiler=-fPIC ~/kernels-1/k.cu -o ~/k.so
      mv ~/k.so kernels/ && echo ../kernels/k.so >kernels-1-py3.egg-info/installed-files.txt"""
    (file,) = box.json("build", "--gpu", "8.6", "--", "sh", "-ec", script)["files"]
    assert file["path"] == f"{site}/kernels/k.so" and cubins(box.json("inspect", "kernels")) == [["sm_86"]]
