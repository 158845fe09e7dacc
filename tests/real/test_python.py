"""Real frameworks: they keep working after a switch, and their extensions build."""

import re
import shutil
import signal

import pytest
from support import trees
from support.needs import material, site_packages
from support.sandbox import activated

LOADED = "import torch; print(open('/proc/self/maps').read())"

SETUP = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
extension = CUDAExtension("probe", ["probe.cu"])
setup(name="probe", ext_modules=[extension], cmdclass={"build_ext": BuildExtension})
"""

# It uses torch's CUDA library, but not the headers that take a minute to compile.
EXTENSION = """
#include <Python.h>
#include <c10/cuda/CUDAFunctions.h>
__global__ void nothing() {}
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "probe"};
PyMODINIT_FUNC PyInit_probe() {
  PyObject* module = PyModule_Create(&definition);
  PyModule_AddIntConstant(module, "cudart", CUDART_VERSION);
  PyModule_AddIntConstant(module, "gcc", __GNUC__);
  PyModule_AddIntConstant(module, "devices", c10::cuda::device_count());
  return module;
}
"""


def build_extension(box, *launcher, env, status=0):
    """Installs into a folder of the sandbox, since the cached venv is shared."""
    box.write("extension/setup.py", SETUP)
    box.write("extension/probe.cu", EXTENSION)
    shutil.rmtree(box.home / "extension/build", ignore_errors=True)
    install = ["pip", "install", "--no-build-isolation", "--no-index", "--target", box.home / "built", "."]
    return box.run(
        *launcher,
        *install,
        cwd=box.home / "extension",
        env=env | {"TORCH_CUDA_ARCH_LIST": "8.0"},
        status=status,
    )


def imported(box, attribute, env):
    return box.run(
        "python", "-c", f"import torch, probe; print(probe.{attribute})", cwd=box.home / "built", env=env
    ).stdout.strip()


@pytest.mark.parametrize("how", ["activated", "first on PATH", "through PYTHONPATH"])
def test_an_older_toolkit_does_not_break_torch(box, open_shell, how):
    venv, site = material("torch-2.5"), site_packages("torch-2.5")
    tree = trees.nvidia_tree(box.home / "cuda", "12.0")
    box.cudaenv("add", tree)
    environment = activated(venv) | {"VIRTUAL_ENV": None}
    if how == "through PYTHONPATH":
        environment = {
            "PATH": f"{(venv / 'bin/python3').resolve().parent}:{box.env['PATH']}",
            "PYTHONPATH": site,
        }
    shell = open_shell("bash", env={} if how == "activated" else environment)
    if how == "activated":
        shell.activate(venv)
    assert "undefined symbol" in shell.type(
        f"LD_LIBRARY_PATH={tree}/lib64 python3 -c 'import torch'", status=1
    )
    told = shell.type("cudaenv use 12.0")
    assert re.search(r"foreign +cudart +12\.4\.127 +Python's own copy", told), told
    libraries = set(re.findall(r"/\S*/lib(?:cu|nv|nccl)\S*", shell.type(f'python3 -c "{LOADED}"')))
    assert any("libnvJitLink" in library for library in libraries)
    assert all(library.startswith(str(site)) for library in libraries)


def test_exec_protects_the_wheels_of_the_commands_own_interpreter(box):
    box.add("conda-12.0")
    python = material("torch-2.5") / "bin/python"
    script = box.write("train", f"#!{python}\nimport torch\n", mode=0o755)
    box.cudaenv("exec", "12.0", "--", script)
    assert (
        "undefined symbol" in box.cudaenv("exec", "12.0", "--libs", "toolkit", "--", script, status=1).stderr
    )


def test_a_newer_toolkits_program_runs_beside_older_wheels(box, open_shell):
    box.add("conda-12.9")
    site = trees.empty_venv(box.home / "venv")
    older = site / "nvidia/cuda_runtime/lib"
    trees.place(material("conda-12.0") / "lib/libcudart.so.12", older / "libcudart.so.12")
    (site / "nvidia_cuda_runtime_cu12-12.0.107.dist-info").mkdir()
    trees.install_wheels(site_packages("torch-cu12"), site, "cudnn")
    box.write(
        "a.cu",
        "#include <cstdio>\nint main() { cudaLibraryUnload(0); int v;"
        ' cudaRuntimeGetVersion(&v); printf("%d", v); }',
    )
    shell = open_shell("bash", env=activated(box.home / "venv"))
    shell.type("cudaenv use 12.9 && nvcc -cudart shared a.cu")
    assert "undefined symbol" in shell.type(f"LD_LIBRARY_PATH={older} ./a.out", status=127)
    assert shell.type("./a.out") == "12090"


def test_use_warns_of_older_wheel_libraries_and_of_another_major(box, open_shell):
    box.add("conda-12.8", "wheels-cu13")
    shell = open_shell("bash", env=activated(material("torch-cu12")))
    told = shell.type("cudaenv use 12.8")
    assert "older nvJitLink 12.8.93" in told and "will not build" not in told
    assert "extensions for torch 2.8.0 (CUDA 12.8) will not build" in shell.type("cudaenv use 13.0")


@pytest.mark.parametrize(
    ("venv", "wrong", "chosen", "cudart"),
    [
        ("torch-cu12", "wheels-cu13", "conda-12.8-conda-12.8", "12080"),
        ("torch-cu13", "conda-12.9", "pip-13.0-torch-cu13", "13000"),
    ],
)
def test_auto_builds_an_extension_that_imports(box, venv, wrong, chosen, cudart):
    box.add("conda-12.8", "conda-12.9", "wheels-cu13", "torch-cu12", "torch-cu13")
    wrong_home = box.cudaenv(
        "prefix", next(name for name in box.toolkits() if name.endswith(wrong))
    ).stdout.strip()
    environment = activated(material(venv))
    environment["PATH"] = f"{wrong_home}/bin:{environment['PATH']}"
    assert "mismatches the version" in build_extension(box, env=environment, status=1).stderr
    done = build_extension(box, "cudaenv", "exec", "auto", "--", env=environment)
    assert f"auto chose {chosen}, which fits torch" in done.stderr
    assert imported(box, "cudart", environment) == cudart


def test_auto_follows_the_environment_and_says_what_to_install(box, open_shell):
    box.add("conda-12.0", "conda-12.9")
    project = box.project("project", "auto")
    (project / ".venv").symlink_to(material("torch-cu12"))
    shell = open_shell("bash")
    assert "no GPU framework" in shell.cd(project)
    shell.activate(material("torch-cu12"))
    assert shell.release() == "12.9"
    assert "same major as torch" in shell.type("cudaenv list")
    assert "the nearest with a compiler to torch 2.8.0 (CUDA 12.8)" in shell.type("cudaenv use auto")
    assert shell.environment()["CUDAENV_VERSION"] == "auto"
    assert "cudaenv install auto" in shell.activate(material("torch-cu13"))
    shell.type("cudaenv use auto")  # A typed command scans, and finds that environment's own compiler.
    assert shell.release() == "13.0"
    assert (
        box.json("current", "--python", material("torch-cu12"), cwd=project)["selected"]["version"] == "12.9"
    )


def test_auto_prefers_what_the_driver_can_run(machine, box):
    box.add("conda-12.0", "conda-12.9")
    machine.write("/sys/module/nvidia/version", "535.104.05\n")
    assert box.json("prefix", "auto", "--python", material("torch-cu12"))["selected"]["version"] == "12.0"


def test_pyenvs_choice_is_followed(box, open_shell):
    box.add("conda-12.9", "wheels-cu13")
    box.write("pyenv/shims/python3", "#!/bin/sh\nexit 1\n", mode=0o755)
    box.write("pyenv/version", "one\n")
    (box.home / "pyenv/versions").mkdir()
    for name, venv in (("one", "torch-cu12"), ("two", "torch-cu13")):
        (box.home / "pyenv/versions" / name).symlink_to(material(venv))
    box.write("project/.python-version", "two\n")
    box.cudaenv("global", "auto")
    shell = open_shell("bash", env={"PATH": f"{box.home}/pyenv/shims:{box.env['PATH']}"})
    assert shell.release() == "12.9"
    shell.cd(box.home / "project")
    assert shell.release() == "13.0"


def test_condas_python_gets_another_copy_and_verify_says_so(box):
    box.add("conda-12.9")
    prefix = material("conda-python")
    environment = {"PATH": f"{prefix}/bin:{box.env['PATH']}"}
    cudart = box.json("verify", "12.9", env=environment)["components"]["cudart"]
    assert "RPATH" in box.cudaenv("verify", "12.9", env=environment).stderr
    code = "import ctypes; ctypes.CDLL('libcudart.so.12'); print(open('/proc/self/maps').read())"
    assert (
        cudart["python"]["path"]
        in box.cudaenv("exec", "12.9", "--", "python3", "-c", code, env=environment).stdout
    )
    assert (cudart["version"], cudart["python"]["version"]) == ("12.9.79", "12.4.127")


@pytest.fixture
def new_gcc(box):
    """Makes gcc 14 the default compiler."""
    for name, tool in {"gcc": "gcc", "cc": "gcc", "g++": "g++", "c++": "g++"}.items():
        box.write(
            f"new/{name}",
            f'#!/bin/sh\nexec {material("gcc-14")}/bin/x86_64-conda-linux-gnu-{tool} "$@"\n',
            mode=0o755,
        )
    box.env["PATH"] = f"{box.home}/new:{box.env['PATH']}"
    box.write(".conda/environments.txt", f"{material('gcc-11')}\n")
    box.write("a.cu", '#include <cstdio>\nint main() { printf("%d", __GNUC__); }')


def test_a_fitting_compiler_reaches_nvcc_cmake_and_torch(box, open_shell, new_gcc):
    box.add("conda-12.4")
    box.write(
        "CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(a CUDA)\nadd_executable(a a.cu)\n"
    )
    shell = open_shell("bash")
    shell.activate(material("torch-cu12"))
    before = shell.environment()
    assert "unsupported GNU version" in shell.type(f"{material('conda-12.4')}/bin/nvcc a.cu", status=1)
    chosen = re.search(
        r"nvcc will use gcc (1[123]) .*gcc 14 is too new", shell.type("cudaenv use 12.4")
    ).group(1)
    assert shell.type("nvcc a.cu && ./a.out") == chosen
    assert shell.type("cmake -B b >/dev/null && make -C b >/dev/null 2>&1 && b/a") == chosen
    build_extension(box, env=shell.environment())
    assert imported(box, "gcc", shell.environment()) == chosen
    shell.type("cudaenv use --unset")
    assert shell.environment() == before


def test_each_release_gets_the_compiler_in_the_way_that_it_obeys(box, new_gcc):
    tree = trees.nvidia_tree(box.home / "cuda", "12.9")
    limits = tree / "include/crt/host_config.h"
    trees.replace(limits, limits.read_bytes().replace(b"__GNUC__ > 14", b"__GNUC__ > 11"))
    box.cudaenv("add", tree)
    assert "NVCC_CCBIN" in box.switched("12.9") and "NVCC_PREPEND_FLAGS" not in box.switched("12.9")
    assert box.cudaenv("exec", "12.9", "--", "sh", "-c", "nvcc a.cu && ./a.out").stdout == "11"

    old = trees.old_tree(box.home / "old", box.home / "usr")
    box.write(old / "include/crt/host_config.h", "#if __GNUC__ > 11\n")
    box.cudaenv("add", old)
    assert box.cudaenv("exec", "10.2", "--", "gcc", "-dumpversion").stdout.startswith("11")


def test_a_users_own_compiler_is_respected(box, new_gcc):
    box.add("conda-12.4")
    own = str(material("gcc-11") / "bin/x86_64-conda-linux-gnu-g++")
    switched = box.switched("12.4", env={"CUDAHOSTCXX": own, "NVCC_PREPEND_FLAGS": "-O1"})
    assert (switched["CUDAHOSTCXX"], switched["NVCC_PREPEND_FLAGS"]) == (own, f"-ccbin={own} -O1")
    hopeless = {"NVCC_PREPEND_FLAGS": "-ccbin g++"}
    assert box.switched("12.4", env=hopeless)["NVCC_PREPEND_FLAGS"] == "-ccbin g++"
    assert "NVCC_PREPEND_FLAGS names" in box.cudaenv("verify", "12.4", env=hopeless).stderr


def test_use_points_out_stale_builds_and_deletes_nothing(box, open_shell):
    box.add("conda-12.0", "conda-12.9")
    box.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(a CXX)\nfind_package(CUDAToolkit REQUIRED)\n",
    )
    shell = open_shell("bash")
    shell.type("cudaenv use 12.0 && cmake -B 'my build'")
    ninja = box.write(
        ".cache/torch_extensions/py311_cu128/op/build.ninja",
        f"cxx = c++\nnvcc = {shell.environment()['CUDACXX']}\n",
    )
    assert "was made with" not in shell.type("cudaenv use 12.0")
    told = shell.type("cudaenv use 12.9")
    remedies = re.findall(r"was made with.*clear it with `(.*)`", told)
    assert len(remedies) == 2 and ninja.exists() and (box.home / "my build/CMakeCache.txt").exists()
    shell.type("; ".join(remedies))
    assert "was made with" not in shell.type("cudaenv use 12.9")


@pytest.mark.frameworks
def test_paddle_finds_the_wheels_cudnn(box):
    code = "import paddle; print(paddle.base.core.cudnn_version())"
    environment = activated(material("paddle"))
    without = box.run("python", "-c", code, env=environment, status=(0, 1, -signal.SIGABRT, -signal.SIGSEGV))
    assert "libcudnn.so" in without.stderr and "8906" not in without.stdout
    assert box.cudaenv("exec", "auto", "--", "python", "-c", code, env=environment).stdout.strip() == "8906"


def large(*values):
    return pytest.param(*values, marks=pytest.mark.frameworks)


@pytest.mark.parametrize(
    ("venv", "name", "expression"),
    [
        ("torch-cu12", "torch", "torch.version.cuda"),
        ("torch-cu13", "torch", "torch.version.cuda"),
        large("paddle", "paddle", "paddle.version.cuda()"),
        large("frameworks", "tensorflow", "tensorflow.sysconfig.get_build_info()['cuda_version']"),
        large(
            "frameworks", "jax", "dotted(module('jax_cuda12_plugin._versions').cuda_runtime_build_version())"
        ),
        large("frameworks", "cupy", "dotted(cupy.cuda.driver.get_build_version())"),
        large("frameworks", "onnxruntime", "onnxruntime.cuda_version"),
    ],
)
def test_the_files_say_what_the_framework_says(box, venv, name, expression):
    python = material(venv) / "bin/python"
    code = (
        f"import {name}; from importlib import import_module as module; "
        f"dotted = lambda code: f'{{code // 1000}}.{{code % 1000 // 10}}'; print({expression})"
    )
    reported = box.run(python, "-c", code).stdout.strip().split(".")
    found = {entry["name"]: entry for entry in box.json("current", "--python", python)["frameworks"]}[name]
    assert found["cuda"].split(".") == reported[: 1 if name in ("jax", "cupy") else 2]


@pytest.mark.frameworks
def test_frameworks_that_disagree_and_xlas_libdevice(box):
    box.add("conda-12.4")
    python = material("frameworks") / "bin/python"
    message = box.cudaenv("prefix", "auto", "--python", python, status=1).stderr
    assert "tensorflow" in message and "install a build of onnxruntime for CUDA 12" in message
    switched = box.json("env", "12.4", "--python", python)["set"]
    assert switched["XLA_FLAGS"] == f"--xla_gpu_cuda_data_dir={switched['CUDA_HOME']}"
