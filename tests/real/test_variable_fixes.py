"""A variable stops a real build, and the printed fix mends that variable."""

import pytest
from support import building
from support.curing import COMPILE, CUDA_PROJECT, cure
from support.setups import faults

MISTAKE = "env-var-mistake"
GONE = "/opt/gone/bin/g++"
CONFIGURE = "cmake -B build"
BUILD_EXTENSION = "python setup.py build_ext"
SETUP = """from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="k", ext_modules=[CUDAExtension("k", ["k.cu"])], cmdclass={"build_ext": BuildExtension})
"""

by_each = pytest.mark.parametrize("by", ["doctor", "explain"])


@pytest.fixture(autouse=True)
def project(setup):
    setup.toolkit("12.9")
    setup.box.write("CMakeLists.txt", CUDA_PROJECT.replace("CUDA)", "C CXX CUDA)"))


@by_each
@pytest.mark.parametrize("name", ["gone", "job,1", "job$1a"])
def test_a_temporary_folder_in_which_nvcc_cannot_work_is_named(setup, name, by):
    setup.env["TMPDIR"] = setup.home / name
    if name != "gone":
        setup.env["TMPDIR"].mkdir()
    assert "TMPDIR" in cure(setup, COMPILE, MISTAKE, by)["message"]


@pytest.mark.parametrize(
    ("variables", "command"),
    [
        ({"CC": "gcc-4"}, CONFIGURE),
        ({"CXX": GONE}, CONFIGURE),
        ({"CUDAHOSTCXX": GONE}, CONFIGURE),
        ({"NVCC_CCBIN": GONE}, COMPILE),
        ({"CC": GONE, "CXX": GONE, "NVCC_PREPEND_FLAGS": f" -ccbin={GONE}"}, CONFIGURE),
    ],
    ids=lambda value: "+".join(value) if isinstance(value, dict) else "",
)
def test_a_compiler_that_has_gone_is_taken_out_of_every_variable(setup, variables, command):
    setup.env |= variables
    assert [finding["code"] for finding in faults(setup.doctor())] == [MISTAKE]
    cure(setup, command, MISTAKE, "explain")


@by_each
@pytest.mark.parametrize("option", ["-ccbin ", "--compiler-bindir="])
def test_nvccs_other_flags_outlive_its_compiler(setup, option, by):
    setup.env["NVCC_APPEND_FLAGS"] = f"-DA=1 {option}{GONE} -lineinfo"
    cure(setup, COMPILE, MISTAKE, by)
    assert setup.env["NVCC_APPEND_FLAGS"] == "-DA=1 -lineinfo"


def test_build_blames_the_variable_and_offers_no_compiler_that_would_not_be_used(setup):
    setup.box.write("a.cu", building.PROGRAM)
    setup.env["NVCC_PREPEND_FLAGS"] = f"-ccbin={GONE}"
    report = setup.box.json("build", "--gpu", "8.6", "--", "nvcc", "a.cu", env=setup.env, status=1)
    assert report["findings"][0]["fix"] == "unset NVCC_PREPEND_FLAGS"


@by_each
@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("NVCC_APPEND_FLAGS", "-arch=sm_35"),
        ("NVCC_PREPEND_FLAGS", "-fPIC"),
        ("CUDAFLAGS", "-gencode arch=compute_30,code=sm_30"),
    ],
)
def test_a_flag_that_every_call_of_nvcc_gets_is_not_blamed_on_the_toolkit(setup, name, flag, by):
    setup.env[name] = f"{flag} -lineinfo"
    cure(setup, f"trap 'rm -r build' EXIT; {CONFIGURE}" if by == "doctor" else CONFIGURE, MISTAKE, by)
    assert setup.env[name] == "-lineinfo"


@pytest.mark.parametrize(("written", "meant"), [("8.6", "86"), ("80,86-real", "80;86-real"), ("sm_86", "86")])
def test_cmakes_list_is_spelt_as_cmake_reads_it(setup, written, meant):
    setup.env["CUDAARCHS"] = written
    cure(setup, CONFIGURE, MISTAKE, "explain")
    assert setup.env["CUDAARCHS"] == meant


@pytest.mark.parametrize(
    ("name", "written", "fixed"),
    [("TORCH_CUDA_ARCH_LIST", "86, 9.0+ptx", "8.6;9.0+PTX"), ("CXX", "g++-4", None)],
)
def test_a_torch_extension_builds_once_the_variable_is_mended(setup, name, written, fixed):
    setup.real_python("torch-cu12")
    setup.box.write("setup.py", SETUP)
    setup.box.write("k.cu", building.KERNEL)
    setup.env |= {"TORCH_CUDA_ARCH_LIST": "8.6", name: written}
    cure(setup, BUILD_EXTENSION, MISTAKE, "explain")
    assert setup.env.get(name) == fixed


@by_each
def test_a_preloaded_library_that_has_gone_is_dropped_and_the_others_stay(setup, by):
    setup.env["LD_PRELOAD"] = "/usr/local/cuda-9.0/lib64/libcudart.so libm.so.6"
    cure(setup, "! /bin/true 2>&1 | grep .", MISTAKE, by)
    assert setup.env["LD_PRELOAD"] == "libm.so.6"


@pytest.mark.parametrize(
    "variables",
    [
        {"CC": "gcc -m64", "CXX": "env g++", "NVCC_PREPEND_FLAGS": "-ccbin /usr/bin"},
        {"TORCH_CUDA_ARCH_LIST": "7.5 8.0;9.0a 12.0+PTX", "CUDAARCHS": "75-real;90a;120-virtual;"},
        {"TORCH_CUDA_ARCH_LIST": "Turing;8.6", "CUDAARCHS": "all-major"},
        {"TORCH_CUDA_ARCH_LIST": "", "CC": "", "TMPDIR": "", "LD_PRELOAD": ""},
    ],
)
def test_values_that_work_draw_no_warning(setup, variables):
    setup.env |= variables
    assert faults(setup.doctor()) == []


@by_each
def test_the_c_librarys_headers_are_taken_off_the_cxx_include_path(setup, by):
    setup.env["CPLUS_INCLUDE_PATH"] = "/opt/own:/usr/include"
    cure(setup, COMPILE, MISTAKE, by)
    assert setup.env["CPLUS_INCLUDE_PATH"] == "/opt/own"


@by_each
def test_a_preloaded_stub_is_blamed_and_not_the_driver_that_it_hides(setup, by):
    setup.driver()
    stub = setup.env["LD_PRELOAD"] = "/usr/local/cuda-12.9/lib64/stubs/libcuda.so"
    start = "import ctypes; e = ctypes.CDLL('libcuda.so.1').cuInit(0); assert not e, f'cuInit returned {e}'"
    first = cure(setup, f'python3 -c "{start}"', "wrong-libcuda", by)
    assert first["fix"] == "unset LD_PRELOAD" and stub in first["message"]
