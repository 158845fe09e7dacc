"""A command fails on a broken machine. The fix that cudaenv prints is pasted, and the command works."""

from pathlib import Path

import pytest
from support import building, installing, needs, trees
from support.broken import LIB, compiles_here, conda, cudnn_of_cu13, onnxruntime_wheel
from support.curing import COMPILE, CUDA_PROJECT, cure, load
from support.installing import give_clients, published
from support.setups import faults

mirror = installing.mirror


def cuda_13():
    return needs.site_packages("wheels-cu13") / "nvidia/cu13"


def test_the_toolkit_offered_for_an_extension_has_the_headers_that_torch_includes(setup):
    setup.small_torch("12.4")
    compiles_here(setup)
    setup.box.add("conda-12.4", "conda-12.8")
    setup.prepend("PATH", cuda_13() / "bin")
    setup.box.write("a.cu", "#include <cusparse.h>\n#if __CUDACC_VER_MAJOR__ != 12\n#error\n#endif\n")
    cure(setup, "nvcc -E a.cu >/dev/null", "toolkit-framework-mismatch")
    assert faults(setup.doctor()) == []


OPTIONAL_CUDA = """
import os, subprocess, sysconfig
c10 = sysconfig.get_path("platlib") + "/torch/lib"
compiler = "nvcc -Xcompiler -fPIC k.cu" if os.environ.get("FORCE_CUDA") else "gcc -xc /dev/null"
link = f"-Xlinker --no-as-needed -L{c10} -lc10 -Xlinker -rpath={c10}"
subprocess.run(f"{compiler} -shared {link} -o libk.so", shell=True, check=True)
"""


def test_an_extension_built_with_no_gpu_in_sight_is_built_again(setup):
    give_clients(setup.box)
    setup.driver()
    setup.small_torch("12.8")
    setup.give_pip()
    setup.box.add("conda-12.8")
    source = building.package(setup.box, OPTIONAL_CUDA)
    setup.paste(f"python3 -m pip install --no-build-isolation {source}")
    cure(setup, load(setup.site / "kernels/libk.so", "._Z4fillPi"), "extension-without-cuda")


def test_an_extension_whose_source_has_gone_is_not_fetched_from_an_index_by_its_name(setup):
    setup.driver()
    setup.small_torch("12.8")
    setup.give_pip()
    source = building.package(setup.box, OPTIONAL_CUDA)
    give_clients(setup.box)
    setup.paste(f"python3 -m pip install --no-build-isolation {source} && rm -r {source}")
    (finding,) = [one for one in setup.doctor() if one["code"] == "extension-without-cuda"]
    assert (finding["fix"], str(source) in finding["message"]) == ("", True)


def test_a_companion_for_another_torch_is_replaced_by_the_one_that_fits(setup):
    setup.small_torch("12.4")
    setup.wheel("torch", "2.5.1", {})
    for version, torch, symbol in [
        ("0.21.0", "2.6.0", "_ZN3c103newE"),
        ("0.20.1", "2.5.1", "c10"),
        ("0.15.2", "2.0.1", "_ZN3c103oldE"),
    ]:
        module = setup.module(setup.home / "_C.so", f"extern int {symbol}; void* use = &{symbol};")
        files = {"torchvision/_C.so": module.read_bytes()}
        setup.wheel("torchvision", version, files, version == "0.15.2", [f"torch=={torch}"])
    cure(setup, load(setup.site / "torchvision/_C.so"), "companion-wheel-mismatch")


def test_a_gcc_without_its_cxx_half_is_named_and_passed_over(setup):
    setup.toolkit("12.4", cublas=False)
    # Away from its prefix, gcc finds no cc1plus.
    setup.prepend("PATH", setup.box.write("bin/gcc", Path(needs.program("gcc")).read_bytes(), 0o755).parent)
    assert "cc1plus" in cure(setup, COMPILE, "host-compiler-or-glibc")["message"]


@pytest.mark.parametrize("by", ["doctor", "explain"])
def test_a_library_behind_a_mistyped_rc_line_is_found(setup, by):
    library = setup.box.compile_library("TensorRT-8.2.1.8/lib/libnvinfer.so.8", "int infer;")
    module = setup.venv() / "tensorrt/tensorrt.so"
    setup.box.compile_library(module, "int module;", "-xnone", "-Wl,--no-as-needed", library)
    setup.box.write(".bashrc", f'export LD_LIBRARY_PATH="$LD_LIBRARY_PATH:<{library.parent}>"\n')
    first = cure(setup, load(module), "library-not-on-path", by)
    assert str(library.parent) in first["evidence"] and ".bashrc:1" in first["evidence"]


@pytest.mark.parametrize("need", ["library", "header", "linker"])
def test_a_registered_tensorrt_is_named_in_the_switch(setup, need):
    setup.box.cudaenv("add", setup.toolkit("12.4"))
    folder = setup.home / "elsewhere/unpacked"
    library = setup.box.compile_library(
        folder / "lib/libnvinfer.so.10", "int getInferLibVersion() { return 100800; }"
    )
    fields = {"MAJOR": 10, "MINOR": 8, "PATCH": 0}
    setup.box.write(
        folder / "include/NvInferVersion.h",
        "".join(f"#define NV_TENSORRT_{k} {v}\n" for k, v in fields.items()),
    )
    setup.box.cudaenv("add", folder)
    commands = {
        "library": load(library.name),
        "header": "echo '#include <NvInferVersion.h>' >a.cu && nvcc -E a.cu >/dev/null",
        "linker": "echo 'int main() {}' >a.cu && nvcc a.cu -lnvinfer",
    }
    cure(setup, commands[need], "library-not-on-path", "explain")


def test_a_build_that_lacks_cusparselts_header_gets_the_addon(setup):
    setup.box.cudaenv("add", setup.toolkit("12.4"))
    setup.box.add("cusparselt")
    command = "echo '#include <cusparseLt.h>' >a.cu && touch cusparse.h && nvcc -I. -E a.cu >/dev/null"
    assert "cusparselt" in cure(setup, command, "toolkit-incomplete", "explain")["fix"]


def test_a_framework_gets_the_wheels_that_it_declares(setup):
    runtime, name = needs.material("nvcc-12.4") / LIB / "libcudart.so.12", "nvidia-cuda-runtime-cu12"
    setup.small_torch("12.4", runtime, "-Wl,-rpath,$ORIGIN/../nvidia/cuda_runtime/lib")
    setup.wheel("torch", "2.5.1", {}, requires=[f'{name}==12.4.127; platform_system == "Linux"'])
    for version, content in [("12.4.127", runtime.read_bytes()), ("12.9.79", "another")]:
        setup.wheel(name, version, {"nvidia/cuda_runtime/lib/libcudart.so.12": content}, install=False)
    cure(setup, load(setup.site / "torch/_C.abi3.so"), "wheels-not-installed")


OPENS_CUBLAS = """
#include <dlfcn.h>
#include <stdlib.h>
extern "C" void translate() { if (!dlopen("libcublas.so.12", RTLD_NOW)) exit(1); }
"""


def test_a_library_that_any_package_opens_by_name_is_supplied(setup):
    setup.driver()
    library = setup.venv() / "translator.libs/libtranslator-1a2b3c4d.so.4"
    setup.box.add("conda-11.8", "conda-12.4")
    source = setup.box.write("a.cu", building.KERNEL + OPENS_CUBLAS)
    built = setup.home / "a.so"
    setup.box.cudaenv("exec", "12.4", "--", "nvcc", "-shared", "-Xcompiler=-fPIC", source, "-o", built)
    setup.wheel("translator", "4.0", {str(library.relative_to(setup.site)): built.read_bytes()})
    setup.prepend("LD_LIBRARY_PATH", conda("11.8") / "lib")
    assert "libcublas.so.12" in setup.box.cudaenv("why", library, env=setup.env, status=1).stdout
    cure(setup, load(library, ".translate()"), "cuda-major-missing")


@pytest.mark.parametrize("is_installed", [True, False])
def test_a_framework_gets_a_cudnn_of_its_own_cuda_and_nothing_more(setup, mirror, is_installed):
    mirror.offer("cudnn")
    setup.driver()
    setup.venv()
    onnxruntime_wheel(setup, "onnxruntime-gpu", "12.4")
    provider = setup.site / "onnxruntime/capi/libonnxruntime_providers_cuda.so"
    setup.box.compile_library(
        provider, "int p;", "-xnone", "-Wl,--no-as-needed", conda("12.4") / "lib/libcudnn.so.9"
    )
    setup.index(cudnn_of_cu13(setup))
    root = setup.toolkit("12.4", on_path=False)
    # onnxruntime also loads these, which a whole toolkit has.
    for soname in ("libcufft.so.11", "libcurand.so.10", "libnvJitLink.so.12"):
        setup.box.compile_library(setup.machine.path(root / "lib64" / soname), "int stub;")
    setup.box.cudaenv("add", root)
    if is_installed:
        setup.box.cudaenv("add", trees.cudnn_archive(setup.home / "cudnn-for-12"))
    check = load("libcudnn.so.9", ".cudnnGetCudartVersion() // 1000 == 12 or exit(1)")
    warned = setup.attempt(f"cudaenv exec auto -- {check}")
    assert (warned is None) if is_installed else "`cudaenv install auto`" in warned
    setup.use("12.4")
    if is_installed:
        assert setup.attempt(check) is None
        return
    setup.paste("cudaenv install auto")
    assert setup.attempt(f"cudaenv exec auto -- {check}") is None
    assert {name for name, _ in mirror.archives_asked_for()} == {"cudnn"}
    assert len(published(setup.box)) == 1
    cure(setup, check, "cudnn-wrong-or-split")


def test_nvrtc_gets_the_builtins_of_its_own_release(setup):
    setup.box.add("conda-11.8", "wheels-cu13")
    setup.paste(setup.explain("nvrtc: error: failed to open libnvrtc-builtins.so.11.8.")[0]["fix"])
    assert setup.attempt(load("libnvrtc-builtins.so.11.8")) is None


def test_the_linker_gets_a_libcuda_with_no_cuda_home_set(setup):
    setup.toolkit("12.9")
    cure(setup, "echo 'int main() {}' | gcc -xc - -lcuda", "unversioned-so-missing", "explain")


def test_a_build_that_does_not_name_the_toolkits_folders_is_given_them(setup):
    setup.env["CUDA_HOME"] = str(setup.toolkit("12.4"))
    cure(setup, "echo '#include <cuda_runtime_api.h>' | gcc -E - >/dev/null", "program-error", "explain")
    del setup.env["LIBRARY_PATH"]
    cure(setup, "echo 'int main() {}' | gcc -xc - -lcudart", "library-not-on-path", "explain")


def test_a_name_that_the_toolkit_in_use_has_is_not_blamed_on_it(setup):
    setup.toolkit("12.4")
    for name, code in [("__nv_fp8_e4m3", "program-error"), ("__nv_fp4_e2m1", "nvcc-shadowed")]:
        setup.box.write("a.cu", f"__global__ void k() {{ {name} x; }}")
        assert setup.explain(setup.attempt("nvcc -c a.cu"))[0]["code"] == code


def test_a_symbol_that_the_framework_or_the_driver_has_is_not_blamed_on_them(setup):
    setup.driver()
    setup.small_torch("12.4")
    setup.box.compile_library(setup.site / "torch/lib/libc10.so", "int c10, _ZN3c105thereE;")
    cases = [
        ("_ZN3c105thereE", "program-error"),
        ("_ZN3c104goneE", "cxx-abi-mismatch"),
        ("cuInit", "program-error"),
        ("cuTensorMapEncodeTiled", "driver-too-old"),
    ]
    for symbol, code in cases:
        module = setup.box.compile_library("module.so", f"extern int {symbol}; int* use = &{symbol};")
        assert setup.explain(setup.attempt(load(module)))[0]["code"] == code


def test_a_library_that_torch_loads_is_not_called_missing(setup):
    setup.real_python("torch-cu12")
    library = needs.site_packages("torch-cu12") / "torch/lib/libc10_cuda.so"
    module = setup.box.compile_library("module.so", "int m;", "-xnone", "-Wl,--no-as-needed", library)
    first = setup.explain(setup.attempt(load(module)))[0]
    assert first["code"] == "program-error" and str(library) in first["evidence"]


def test_a_cmake_cache_that_found_no_nvcc_is_cleared(setup):
    setup.toolkit("12.4", on_path=False, cublas=False)
    setup.box.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\n")
    assert setup.attempt("cmake -B build")
    setup.use("12.4")
    cure(setup, "cmake -B build", "stale-build-cache")


def test_ptx_that_the_driver_cannot_read_leads_to_a_toolkit_that_it_can(setup):
    setup.driver("525.60.13", supported=12000)
    setup.box.add("conda-12.0", "conda-12.9", "wheels-cu13")
    setup.use("12.9")
    setup.box.write("a.cu", building.KERNEL)
    # The assembler of the driver's own CUDA stands in for the one inside it, which names its input so.
    ptx = "'application ptx input'"
    command = f"nvcc -ptx a.cu && mv a.ptx {ptx} && {conda('12.0')}/bin/ptxas {ptx}"
    cure(setup, command, "driver-too-old", "explain")


@pytest.mark.parametrize("by", ["doctor", "explain"])
def test_an_older_ptxas_ahead_on_the_path_is_named(setup, by):
    setup.toolkit("12.9")
    trees.place(conda("12.0") / "bin/ptxas", setup.home / "bin/ptxas")
    setup.prepend("PATH", setup.home / "bin")
    setup.box.write("a.cu", building.KERNEL)
    first = cure(setup, "nvcc -ptx a.cu && ptxas a.ptx", "mixed-toolkit-components", by)
    assert f"{setup.home}/bin/ptxas" in first["message"]


def test_a_link_that_works_is_never_deleted(setup):
    setup.prepend("LD_LIBRARY_PATH", setup.toolkit("12.4") / "lib64")
    setup.machine.path("/usr/local/lib").mkdir()
    setup.machine.path("/usr/local/lib/libcudart.so.13").symlink_to(cuda_13() / "lib/libcudart.so.13")
    assert faults(setup.doctor()) == []


def test_an_old_cudnn_is_offered_only_with_a_cuda_that_it_was_built_for(setup):
    setup.box.add("wheels-cu13")
    setup.use("13.0")
    log = "Could not load library libcudnn_ops_infer.so.8"
    assert setup.explain(log)[0]["fix"].startswith("cudaenv install 12.9 cudnn=8 && ")
    refusal = setup.box.cudaenv("install", "13.0", "cudnn=8", "--yes", status=1).stderr
    assert "cudaenv install 12.9 cudnn=8" in refusal and len(refusal) < 200
    setup.box.add("conda-11.8")
    setup.paste(setup.explain(log)[0]["fix"])
    assert setup.attempt(load("libcudnn_ops_infer.so.8")) is None


def test_a_gcc_is_installed_for_an_nvcc_that_was_never_switched_to(setup):
    give_clients(setup.box)
    setup.prepend("PATH", trees.tree_from_debian(setup.home / "cuda") / "bin")
    assert "gcc" in cure(setup, COMPILE, "host-compiler-or-glibc")["fix"]


def test_an_old_release_without_a_compiler_is_told_where_nvcc_comes_from(setup, private_tmp):
    needs.real_root()
    setup.box.add("conda-10.2")
    compiles_here(setup)
    assert "builds work" not in setup.box.cudaenv("verify", "10.2").stdout
    setup.use("10.2")
    tree = trees.old_tree(setup.home / "unpacked", setup.home / "cublas")
    for part in ("bin/ptxas", "nvvm/bin/cicc", "include/cuda_runtime.h"):
        setup.box.write(tree / part, "", 0o755)
    setup.prepend("PATH", setup.box.write("bin/g++-8", '#!/bin/sh\nexec g++ "$@"\n', 0o755).parent)
    installer = f'for word; do case $word in --*path=*) cp -a {tree}/. "${{word#*=}}" ;; esac; done'
    setup.box.write("cuda_10.2.89_440.33.01_linux.run", f"#!/bin/sh\n{installer}\n")
    assert "cuda-10.2-download-archive" in cure(setup, COMPILE, "toolkit-incomplete")["message"]


def test_a_framework_that_comes_by_a_pth_file_is_found(setup):
    building.new_venv(setup.box, needs.site_packages("torch-cu12"))
    assert "torch 2.8.0 (CUDA 12.8)" in setup.box.cudaenv("doctor").stdout


def test_exec_says_what_to_install_when_auto_has_no_compiler(setup):
    setup.real_python("torch-cu12")
    warning = setup.attempt(f'cudaenv exec auto -- sh -c "{COMPILE}"')
    assert "a build will fail" in warning and "`cudaenv install 12.8`" in warning


@pytest.mark.parametrize("has_makefile", [False, True])
def test_a_build_that_names_a_link_which_is_not_there_gets_a_toolkit(setup, has_makefile):
    setup.toolkit("12.4", cublas=False)
    setup.box.write("a.c", "#include <cuda_runtime_api.h>\n")
    command = "gcc -I/usr/local/cuda/include/ -c a.c"
    if not has_makefile:
        cure(setup, f"(set -x; {command})", "cuda-symlink", "explain")
        return
    setup.box.write("k.cu", building.KERNEL)
    setup.box.write("Makefile", f"all:\n\t{command}\n\tnvcc -c k.cu\n")
    first = setup.explain(setup.attempt("make"))[0]
    assert (first["code"], first["fix"]) == ("cuda-symlink", "cudaenv build")
    setup.paste(first["fix"])
    assert (setup.home / "a.o").exists()


@pytest.mark.parametrize("by", ["doctor", "explain"])
def test_a_path_entry_for_a_toolkit_that_has_gone_is_replaced_and_not_only_dropped(setup, by):
    setup.toolkit("12.4", on_path=False, cublas=False)
    setup.prepend("PATH", "/usr/local/cuda-11.2/bin")
    cure(setup, COMPILE, "env-var-mistake", by)


def test_a_program_that_opens_nvvm_as_numba_does_gets_a_toolkit_that_is_here(setup):
    setup.toolkit("12.4", on_path=False, cublas=False)
    command = load("${CUDA_HOME:+$CUDA_HOME/nvvm/lib64/}libnvvm.so")
    assert "install" not in cure(setup, command, "jit-tool-missing-or-old", "explain")["fix"]


def test_a_host_compiler_is_given_the_folder_to_which_cuda_13_moved_thrust(setup):
    setup.box.add("wheels-cu13")
    setup.use("13.0")
    setup.box.write("a.cpp", "#include <thrust/version.h>\n")
    cure(setup, "g++ -I$CUDA_HOME/include -E a.cpp >/dev/null", "toolkit-too-new-for-source", "explain")


def test_a_toolkit_without_a_header_of_thrusts_is_replaced_by_one_that_has_it(setup):
    root = setup.machine.path(setup.toolkit("12.4"))
    (root / "include/thrust/version.h").unlink()
    setup.box.add("conda-12.8")
    setup.box.write("a.cu", "#include <thrust/version.h>\n")
    cure(setup, "nvcc -E a.cu >/dev/null", "toolkit-incomplete", "explain")


def test_a_cuda_home_that_has_gone_is_replaced_and_not_only_unset(setup):
    setup.box.add("conda-12.4")
    setup.env["CUDA_HOME"] = "/usr/local/cuda"
    cure(setup, "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc --version", "cuda-home-wrong", "explain")


def test_a_link_is_never_offered_to_a_toolkit_of_the_users_own(setup):
    setup.box.add("conda-12.4")
    cure(setup, "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc --version", "cuda-home-wrong", "explain")


def test_a_link_to_libraries_alone_is_moved_for_a_build_that_names_it(setup):
    trees.runtime_alone(setup.machine.path("/usr/local/cuda-11.8"))
    setup.link("/usr/local/cuda-11.8")
    setup.toolkit("12.4", on_path=False, cublas=False)
    cure(setup, "/usr/local/cuda/bin/nvcc --version", "cuda-symlink", "explain")


def test_a_makefile_that_names_its_authors_toolkit_is_built_with_this_machines(setup):
    setup.toolkit("12.4", cublas=False)
    setup.box.write("k.cu", building.KERNEL)
    setup.box.write("Makefile", "NVCC = /usr/local/cuda-10.1/bin/nvcc\nall:\n\t$(NVCC) -c k.cu\n")
    first = setup.explain(setup.attempt("make"))[0]
    assert "/usr/local/cuda-10.1" in first["message"]
    setup.paste(first["fix"])
    assert (setup.home / "k.o").exists()


@pytest.mark.parametrize("option", ["-lcudart_static", "-l:libcudart_static.a", "-l:libcudart.so.12"])
def test_the_linker_is_given_the_toolkits_folder_however_a_library_is_named(setup, option):
    setup.toolkit("12.4", cublas=False)
    cure(setup, f"echo 'int main() {{}}' | gcc -xc - {option}", "library-not-on-path", "explain")


def test_what_cmake_only_remarks_does_not_outrank_its_error(setup):
    setup.toolkit("12.4", cublas=False)
    setup.toolkit("12.9", on_path=False)
    setup.box.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(p CXX)\nfind_package(CUDAToolkit 12.8 REQUIRED)\n",
    )
    cure(setup, "trap 'rm -r build' EXIT; cmake -B build", "nvcc-shadowed", "explain")


def test_a_cudnn_that_is_here_is_not_fetched_again_for_its_header(setup):
    setup.box.add("conda-12.4")
    setup.toolkit("12.9")
    cure(setup, "echo '#include <cudnn.h>' >a.cu && nvcc -E a.cu >/dev/null", "toolkit-incomplete", "explain")


def test_a_switch_clears_what_the_failed_run_of_cmake_cached_and_no_other_build(setup):
    setup.toolkit("12.4", on_path=False, cublas=False)
    setup.box.write("CMakeLists.txt", CUDA_PROJECT)
    setup.box.cudaenv("exec", "12.4", "--", "cmake", "-B", "works")
    first = setup.explain(setup.attempt("cmake -B build"))[0]
    setup.paste(first["fix"])
    assert setup.attempt("cmake -B build") is None
    assert (setup.home / "works/CMakeCache.txt").exists()


def test_cmake_gets_a_toolkit_for_a_newer_gpu_in_the_folder_where_it_failed(setup):
    setup.driver(capability=120)
    setup.toolkit("12.4", cublas=False)
    setup.box.add("conda-12.8")
    setup.box.write("CMakeLists.txt", CUDA_PROJECT)
    cure(setup, "cmake -B build -DCMAKE_CUDA_ARCHITECTURES=120", "build-arch-unsupported", "explain")


@pytest.mark.parametrize("on_path", [True, False])
def test_cmake_gets_an_nvcc_in_place_of_one_that_has_gone(setup, on_path):
    setup.toolkit("12.4", on_path=on_path, cublas=False)
    setup.env["CUDACXX"] = "/usr/local/cuda-11.2/bin/nvcc"
    setup.box.write("CMakeLists.txt", CUDA_PROJECT)
    cure(setup, "cmake -B build", "cuda-home-wrong", "explain")


@pytest.mark.parametrize(
    "command", ["echo 'int main() {}' | gcc -xc - -lnvidia-ml", load("libnvidia-ml.so")], ids=["link", "load"]
)
def test_nvml_gets_its_name_without_a_version(setup, command):
    setup.driver()
    setup.toolkit("12.9")
    cure(setup, command, "unversioned-so-missing", "explain")


@pytest.mark.parametrize("fault", ["unread start-up file", "dead PATH entry", "CUDAARCHS", "no link"])
def test_every_fix_that_changes_what_cmake_finds_clears_the_failed_run(setup, fault):
    root = setup.toolkit("12.4", on_path=fault == "CUDAARCHS", cublas=False)
    setup.box.write("CMakeLists.txt", CUDA_PROJECT)
    command = "cmake -B build"
    if fault == "unread start-up file":
        setup.box.write(".bashrc", f"export PATH={root}/bin:$PATH\n")
    elif fault == "dead PATH entry":
        setup.prepend("PATH", f"{root}/bin/nvcc")
    elif fault == "CUDAARCHS":
        setup.driver()
        setup.env["CUDAARCHS"] = "30"
    else:
        setup.env["CUDACXX"] = "/usr/local/cuda/bin/nvcc"
    setup.paste(setup.explain(setup.attempt(command))[0]["fix"])
    assert setup.attempt(command) is None


def test_a_toolkit_without_cicc_is_replaced_by_a_whole_one(setup):
    (setup.machine.path(setup.toolkit("12.4", cublas=False)) / "nvvm/bin/cicc").unlink()
    setup.box.add("conda-12.4")
    assert "cicc" in cure(setup, COMPILE, "toolkit-incomplete", "explain")["message"]


def test_a_header_that_a_later_cuda_added_is_put_on_the_include_path_like_any_other(setup):
    setup.env["CUDA_HOME"] = str(setup.toolkit("12.9"))
    cure(setup, "echo '#include <cuda_fp4.h>' | g++ -xc++ -E - >/dev/null", "program-error", "explain")


def test_a_link_to_libcuda_with_neither_driver_nor_stub_is_run_under_build(setup):
    setup.toolkit("12.4", cublas=False)
    setup.box.write("a.cu", building.PROGRAM)
    command = "nvcc a.cu -lcuda"
    setup.paste(setup.explain(setup.attempt(command))[0]["fix"].replace("COMMAND", command))
    assert (setup.home / "a.out").exists()


@pytest.mark.parametrize("package", ["CUDA", "CUDAToolkit"])
def test_a_project_that_takes_one_release_alone_is_switched_to_it(setup, package):
    setup.toolkit("12.4", cublas=False)
    setup.toolkit("12.0", on_path=False)
    wanted = f"find_package({package} 12.0 EXACT REQUIRED)\n"
    setup.box.write("CMakeLists.txt", CUDA_PROJECT.replace("CUDA", "CXX") + wanted)
    cure(setup, "cmake -B build", "companion-wheel-mismatch", "explain")


SHUFFLE = "__global__ void shuffle(int* value) { *value = __shfl_down(*value, 1); }\nint main() {}\n"


@pytest.mark.parametrize(
    ("source", "recipe"),
    [
        (SHUFFLE, "nvcc -arch=sm_80"),
        (building.PROGRAM, "nvcc -lcublas_device"),
        (building.PROGRAM, "nvcc -lnvToolsExt"),
        (building.PROGRAM, "nvcc -ccbin g++-4"),
        (building.PROGRAM, "$(CXX) --version && nvcc"),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_what_build_can_cure_is_not_answered_with_a_download(setup, source, recipe):
    setup.driver()
    setup.toolkit("12.9")
    setup.box.write("a.cu", source)
    setup.box.write("Makefile", f"CXX = g++-4\napp:\n\t{recipe} a.cu -o app\n")
    fix = setup.explain(setup.attempt("make"))[0]["fix"]
    assert fix == "cudaenv build"
    setup.paste(fix)
    assert (setup.home / "app").exists()


@pytest.mark.parametrize("root", ["/usr/local/cuda", "/opt/cuda-10.1"])
def test_an_nvcc_that_cmake_lists_set_is_found_though_cmake_does_not_name_it(setup, root):
    setup.driver()
    setup.toolkit("12.4", cublas=False)
    setup.box.write("a.cu", building.PROGRAM)
    lines = CUDA_PROJECT.replace("project", f"set(CMAKE_CUDA_COMPILER {root}/bin/nvcc)\nproject")
    setup.box.write("CMakeLists.txt", lines + "add_executable(app a.cu)\n")
    first = setup.explain(setup.attempt("cmake -B first"))[0]
    assert root in first["message"]
    setup.paste(first["fix"])
    assert (setup.home / "build/app").exists()


@pytest.mark.parametrize("language", ["zh_CN", "ja", "ru", "de", "fr"])
@pytest.mark.parametrize("command", ["nvcc -V", "make"])
def test_the_shell_and_make_are_understood_in_the_users_language(setup, language, command):
    setup.toolkit("12.4", on_path=False)
    setup.box.write("Makefile", "all:\n\tnvcc -V\n")
    setup.env |= {"LC_ALL": "C.UTF-8", "LANGUAGE": language}
    if any(words in setup.attempt(command) for words in ("not found", "No such file")):
        needs.lacking(f"the system's messages in {language}")
    cure(setup, command, "env-not-inherited", "explain")


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
@pytest.mark.parametrize(
    "lines",
    [
        "project(p CUDA)\nadd_executable(app a.cu)",
        "project(p CUDA)\nfind_package(CUDAToolkit)\nadd_executable(app a.cu)\n"
        "target_link_libraries(app CUDA::cudart)",
        "project(p CXX)\nfind_package(CUDA)\ncuda_add_executable(app a.cu)",
    ],
    ids=["language", "FindCUDAToolkit", "FindCUDA"],
)
def test_a_generated_build_follows_the_switch_and_keeps_its_options(setup, lines, generator):
    setup.toolkit("12.4", cublas=False)
    setup.box.add("conda-12.9")
    setup.box.write("a.cu", "#include <cuda_fp4.h>\n" + building.PROGRAM)
    setup.box.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.20)\n{lines}\n")
    setup.paste(f"cmake -B build -G '{generator}' -DOWN_OPTION=kept")
    cure(setup, "cmake --build build", "nvcc-shadowed", "explain")
    cache = (setup.home / "build/CMakeCache.txt").read_text()
    assert "=kept\n" in cache and "/usr/local/cuda-12.4" not in cache


def test_find_cuda_gets_a_toolkit_that_it_can_use_in_place_of_condas(setup):
    setup.box.add("conda-12.9")
    setup.prepend("PATH", conda("12.9") / "bin")
    setup.box.write("a.cu", building.PROGRAM)
    lines = "project(p CXX)\nfind_package(CUDA)\ncuda_add_executable(app a.cu)"
    setup.box.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.20)\n{lines}\n")
    log = setup.attempt("cmake -B build && cmake --build build")
    setup.paste(setup.explain(log)[0]["fix"])
    assert setup.attempt("cmake --build build") is None


@pytest.mark.parametrize(("has_home", "code"), [(True, "program-error"), (False, "cuda-home-wrong")])
def test_plain_gcc_gets_the_headers_and_the_libraries_in_one_step(setup, has_home, code):
    root = setup.toolkit("12.4", cublas=False)
    setup.env |= {"CUDA_HOME": root} if has_home else {}
    setup.box.write("a.c", "#include <cuda_runtime.h>\nint main() { cudaFree(0); }")
    cure(setup, "gcc a.c -lcudart", code, "explain")


@pytest.mark.parametrize(
    "flags", ["-fPIC -Wall", "-march=nocona -mtune=haswell -ftree-vectorize -pipe", "-pthread"]
)
def test_nvcc_is_told_to_pass_on_the_host_compilers_options(setup, flags):
    setup.toolkit("12.4", cublas=False)
    setup.box.write("a.cu", building.PROGRAM)
    setup.box.write("Makefile", "all:\n\tnvcc $(CXXFLAGS) a.cu -o app\n")
    setup.env["CXXFLAGS"] = flags
    assert building.cubins(setup.box.json("build", "--gpu", "8.6", env=setup.env)) == [["sm_86"]]
    cure(setup, "make", "program-error", "explain")


def test_a_plain_nvcc_call_for_too_old_an_architecture_is_run_under_build(setup):
    setup.driver()
    setup.toolkit("12.4", cublas=False)
    setup.box.write("a.cu", "__global__ void add(double* x) { atomicAdd(x, 1.0); }\n" + building.PROGRAM)
    setup.paste(setup.explain(setup.attempt("nvcc a.cu"))[0]["fix"].replace("COMMAND", "nvcc a.cu"))
    assert (setup.home / "a.out").exists()


def test_the_standard_that_a_project_names_is_not_blamed_on_the_compiler(setup):
    headers = setup.real_python("torch-cu12") / "torch/include"
    setup.toolkit("12.8")
    setup.box.write("a.cpp", "#include <c10/util/C++17.h>\n")
    setup.box.write("app.cu", building.PROGRAM)
    setup.box.write("Makefile", f"app:\n\tnvcc -std=c++14 -I{headers} a.cpp app.cu -o app\n")
    first = setup.explain(setup.attempt("make"))[0]
    assert (first["code"], first["fix"]) == ("program-error", "cudaenv build")
    setup.paste(first["fix"] + " --gpu 8.6")


def test_a_package_that_only_pips_isolation_hides_is_built_under_build(setup):
    setup.venv()
    log = "ModuleNotFoundError: No module named 'psutil'"
    assert setup.explain(log)[0]["fix"] == ""
    setup.wheel("psutil", "7.0.0", {"psutil.py": ""})
    assert setup.explain(log)[0]["fix"] == "cudaenv build -- COMMAND"


def test_a_failure_under_build_leaves_the_users_own_cmake_folder_alone(setup):
    setup.toolkit("12.4", cublas=False)
    setup.box.add("conda-12.9")
    setup.box.write("a.cu", "#include <cuda_fp4.h>\n" + building.PROGRAM)
    setup.box.write("CMakeLists.txt", CUDA_PROJECT + "add_executable(app a.cu)\n")
    setup.paste("cmake -B own")
    (finding,) = setup.box.json("build", "12.4", "--gpu", "8.6", env=setup.env, status=1)["findings"]
    assert finding["fix"].startswith("cudaenv build conda-12.9") and "own" not in finding["fix"]
    setup.paste(finding["fix"])
