"""`build` with make, CMake and a bare nvcc."""

import os
import shutil
import signal
from pathlib import Path

import pexpect
import pytest
from support import needs
from support.building import KERNEL, PROGRAM, codes, cubins
from support.installing import give_clients, mirror, published

__all__ = ["mirror"]

CMAKE = """cmake_minimum_required(VERSION 3.18)
set(CMAKE_CUDA_ARCHITECTURES 35 70)
project(old NONE)
option(USE_CUDA "Build the kernels" OFF)
if(USE_CUDA)
  enable_language(CUDA)
  add_executable(app app.cu)
endif()
"""


@pytest.fixture(autouse=True)
def toolkit(box):
    box.add("conda-12.9")


def nvcc(box, source, *flags, gpu="8.6", **options):
    box.write("a.cu", source)
    return box.json("build", "--gpu", gpu, "--", "nvcc", "a.cu", *flags, **options)


def test_an_old_makefile_builds_and_builds_again_for_another_gpu(box):
    box.write("p/app.cu", "__global__ void fill(float* value) { *value = FLT_MAX; }\nint main() {}\n")
    makefile = "GPU=0\nNVCC=/usr/local/cuda-8.0/bin/nvcc\napp: app.cu\n"
    makefile += "ifeq ($(GPU),1)\n\t$(NVCC) -gencode arch=compute_20,code=sm_20 $< -o $@\nendif\n"
    project = box.write("p/Makefile", makefile).parent
    done = box.cudaenv("build", "--gpu", "RTX 4090", cwd=project)
    assert done.stdout == "  ok  app  sm_89, loads\n  it will load outside cudaenv too\n"
    assert "CUDA 12.9 (conda), gcc " in done.stderr and "RTX 4090 (8.9)" in done.stderr
    for change in ("compiled for sm_89 in place of sm_20", "included <cfloat>", "GPU=1", "Makefile's NVCC"):
        assert done.stderr.count(change) == 1
    assert "error" not in done.stderr
    assert cubins(box.json("build", "--gpu", "7.5", cwd=project)) == [["sm_75"]]
    assert sorted(file.name for file in project.iterdir()) == ["Makefile", "app", "app.cu"]
    assert (project / "Makefile").read_text() == makefile


def test_cmake_goes_round_a_stale_cache_and_its_paths_keep_working(box):
    source = box.write("p/app.cu", PROGRAM)
    project = box.write("p/CMakeLists.txt", CMAKE).parent
    stale = box.write("p/build/CMakeCache.txt", "CMAKE_CUDA_COMPILER:FILEPATH=/gone/bin/nvcc\n")
    report = box.json("build", "--gpu", "8.6", cwd=project)
    assert (report["gpus"], cubins(report), report["selected"]["version"]) == (["8.6"], [["sm_86"]], "12.9")
    assert "/gone/" in stale.read_text()
    app = Path(report["files"][0]["path"])
    source.touch()
    app.unlink()
    box.run("cmake", "--build", app.parent)
    assert cubins(box.json("inspect", app.parent)) == [["sm_86"]]
    stale.unlink()
    assert "stale-build-cache" not in codes(box.json("doctor", cwd=project, env=box.switched("12.9")))


def test_a_launcher_outlives_cudaenv(box):
    for folder in ("bin", "libexec"):
        shutil.copytree(needs.BUILD / folder, box.home / "copy" / folder)
    box.program = box.home / "copy/bin/cudaenv"
    home = box.json("build", "--dry-run", "--", "make")["environment"]["CUDA_HOME"]
    shutil.rmtree(box.home / "copy")
    assert "release 12.9" in box.run(f"{home}/bin/nvcc", "--version").stdout


def test_a_file_for_a_special_architecture_is_left_alone(box):
    box.write("hopper.cu", KERNEL.replace("fill", "special"))
    box.write("a.cu", PROGRAM)
    script = "nvcc -c -gencode arch=compute_90a,code=sm_90a hopper.cu && nvcc -arch=sm_60 a.cu hopper.o"
    assert cubins(box.json("build", "--gpu", "8.6", "--", "sh", "-c", script)) == [["sm_86", "sm_90a"]]


def test_keep_leaves_the_list_and_still_judges_the_result(box):
    report = nvcc(
        box,
        KERNEL,
        "-c",
        "-gencode=arch=compute_70,code=sm_70",
        gpu="keep",
        env={"CUDAENV_GPU": "9.0"},
        status=3,
    )
    assert (cubins(report), codes(report), report["files"][0]["runs"]) == (
        [["sm_70"]],
        ["wheel-missing-sm"],
        False,
    )


def test_code_that_reaches_the_gpu_only_as_ptx_is_said_to(box):
    report = nvcc(box, KERNEL, "-c", "-arch=sm_70", gpu="keep", env={"CUDAENV_GPU": "9.0"})
    assert "a.o has only PTX for" in report["remarks"][0]


def test_old_warp_functions_are_compiled_for_a_new_gpu(box):
    report = nvcc(box, "__global__ void sum(int* x) { *x = __shfl_down(*x, 1); }", "-c", "-arch=sm_35")
    assert cubins(report) == [["sm_86"]] and any("warp functions" in change for change in report["changes"])


@pytest.mark.parametrize("release", ["12.9", "12.4"], ids=["with-stub", "without"])
def test_the_driver_and_a_library_link_without_a_path_and_no_stub_stays(box, release):
    box.add("nvcc-12.4")
    box.write("a.cu", KERNEL + "#include <cuda.h>\nint main() { return cuInit(0) + cuMemFree(0); }\n")
    script = "nvcc -c a.cu && g++ a.o -lcuda -lcudart -o app"
    report = box.json("build", release, "--gpu", "8.6", "--", "sh", "-c", script)
    assert (
        report["files"][0]["loads"]
        and "outside cudaenv it will not load (libcudart.so.12" in report["remarks"][-1]
    )
    assert "stubs" not in box.run("readelf", "-d", "app").stdout


def test_an_undefined_symbol_is_exit_3(box):
    report = nvcc(
        box,
        KERNEL + 'extern "C" int lost(); int call() { return lost(); }',
        "-shared",
        "-Xcompiler=-fPIC",
        "-o",
        "libk.so",
        status=3,
    )
    assert not report["ok"] and report["findings"][0]["evidence"] == "undefined symbol: lost"


@pytest.mark.parametrize("recipe", ["echo skipping CUDA", "echo 'int main() {}' | cc -xc - -o app"])
def test_a_build_without_cuda_is_exit_3(box, recipe):
    box.write("Makefile", f"all:\n\t{recipe}\n")
    assert codes(box.json("build", status=3)) == ["extension-without-cuda"]


def test_a_failure_ends_with_the_first_error_and_its_cause(box):
    box.write("a.cu", "texture<float, 1> old;\n" + KERNEL)
    done = box.cudaenv("build", "--gpu", "8.6", "--", "nvcc", "-c", "a.cu", status=1)
    ending = done.stdout.splitlines()
    assert ending[1] == "first error: a.cu(1): error: texture is not a template"
    assert ending[2] == "error: toolkit-too-new-for-source"
    assert ending[-1] == "  fix: cudaenv install 11.8 && cudaenv build 11.8 --gpu 8.6 -- nvcc -c a.cu"
    (log,) = (box.state / "logs").iterdir()
    assert log.name in ending[0] and "texture is not a template" in log.read_text()


def test_the_fix_for_a_missing_addon_installs_it_and_builds(box, mirror):
    (finding,) = nvcc(box, KERNEL + "#include <cudnn.h>\n", "-c", status=1)["findings"]
    assert finding["fix"] == "cudaenv build conda-12.9-conda-12.9 cudnn --gpu 8.6 -- nvcc a.cu -c"
    request = finding["fix"].split()[2:]
    assert box.json("build", "--dry-run", *request)["commands"] == [
        "cudaenv install conda-12.9-conda-12.9 cudnn"
    ]
    mirror.offer("cudnn")
    assert cubins(box.json("build", "--yes", "--from", "nvidia", *request)) == [["sm_86"]]


def test_a_project_one_folder_down_is_pointed_to(box):
    box.write("sort/Makefile", "")
    box.write("sort/a.cu", KERNEL)
    assert "go to sort" in box.cudaenv("build", status=2).stderr


@pytest.mark.parametrize(
    "option, variables, setting, wanted",
    [
        (["--gpu", "a100"], {"CUDAENV_GPU": "7.5"}, "", "8.0"),
        ([], {"CUDAENV_GPU": "7.5", "TORCH_CUDA_ARCH_LIST": "9.0"}, "", "7.5"),
        ([], {"TORCH_CUDA_ARCH_LIST": "3.5 8.6 9.0+PTX"}, "v100", "8.6;9.0+PTX"),
        ([], {"CUDAARCHS": "89-real"}, "v100", "8.9"),
        ([], {}, "v100", "7.0"),
        ([], {}, "", "7.0;8.0;9.0;10.0;12.0+PTX"),
    ],
)
def test_where_the_targets_come_from(box, option, variables, setting, wanted):
    box.write(box.state / "config.toml", f"gpus = '{setting}'")
    plan = box.json("build", "--dry-run", *option, "--", "touch", "ran", env=variables)
    assert plan["environment"]["TORCH_CUDA_ARCH_LIST"] == wanted
    assert plan["commands"] == ["touch ran"] and not (box.home / "ran").exists()


def test_a_pin_holds_and_a_toolkit_without_a_compiler_is_replaced_only_with_consent(box):
    box.add("nvcc-12.4", "runtime-cu11")
    project = box.project("p", "12.4")
    assert box.json("build", "--dry-run", "--", "make", cwd=project)["selected"]["origin"] == "file"
    assert box.json("build", "11.8", "--dry-run", "--", "make")["commands"] == [
        "cudaenv install 11.8 --profile minimal"
    ]
    assert "has no compiler" in box.cudaenv("exec", "11.8", "--", "true").stderr
    assert codes(box.json("build", "12.4", "--gpu", "k80", "--", "make", status=1)) == [
        "build-arch-unsupported"
    ]


def test_with_consent_it_installs_the_smallest_toolkit_and_goes_on(box, mirror):
    box.write("a.cu", KERNEL)
    command = ["--from", "nvidia", "--gpu", "8.6", "--", "nvcc", "-c", "a.cu"]
    mirror.offer("13.0")
    refusal = box.cudaenv("build", "13.0", *command, status=2).stderr
    assert "(minimal)" in refusal and "--yes" in refusal and not published(box)
    report = box.json("build", "13.0", "--yes", *command)
    assert (report["selected"]["kind"], cubins(report)) == ("managed", [["sm_86"]])


def test_a_source_without_a_compiler_is_not_installed_from(box):
    give_clients(box)
    done = box.cudaenv("build", "12.6", "--from", "pip", "--yes", "--gpu", "8.6", "--", "make", status=1)
    assert "no source has a compiler for CUDA 12.6" in done.stderr and not published(box)


def test_what_would_fail_later_stops_the_build_at_once(box):
    box.write("p/Makefile", "all:\n\ttouch ran\n")
    project = box.write("p/.gitmodules", '[submodule "glm"]\r\n\tpath = third_party/glm\r\n').parent
    (finding,) = box.json("build", cwd=project, status=1)["findings"]
    assert finding["code"] == "build-prerequisite-missing" and finding["fix"].endswith(
        "submodule update --init --recursive"
    )
    box.write("p/third_party/glm/glm.h", "")
    (finding,) = box.json("build", cwd=project, env={"CXX": "false"}, status=1)["findings"]
    assert finding["fix"] == "env -u CXX cudaenv build" and not (project / "ran").exists()


@pytest.mark.parametrize(
    "words", [[], ["--"], ["make"], ["--jobs", "0", "--", "make"], ["--gpu", "8.5", "--", "make"]]
)
def test_bad_usage(box, words):
    assert len(box.cudaenv("build", *words, status=2).stderr.splitlines()) == 1


def test_ccache_still_works_and_keeps_gpus_apart(box):
    ccache = needs.program("ccache")
    box.write("a.cu", KERNEL)
    for gpu in ("8.6", "7.5", "8.6"):
        (box.home / "a.o").unlink(missing_ok=True)
        report = box.json(
            "build", "--gpu", gpu, "--", ccache, "nvcc", "-arch=sm_60", "-c", "a.cu", "-o", "a.o"
        )
        assert cubins(report) == [["sm_" + gpu.replace(".", "")]]
    assert "direct_cache_hit\t1" in box.run(ccache, "--print-stats").stdout
    # As /usr/lib/ccache does it, where each would find the other on PATH.
    (box.home / "cached").mkdir()
    (box.home / "cached/g++").symlink_to(ccache)
    box.write("b.cpp", "int main() {}")
    path = f"{box.home}/cached:{box.env['PATH']}"
    box.cudaenv("build", "--", "g++", "-c", "b.cpp", env={"PATH": path}, status=3, timeout=60)


def test_a_killed_compiler_runs_again_by_itself(box):
    box.write(
        "bin/g++",
        '#!/bin/sh\ncase "$*" in *big.cpp*) mkdir once 2>/dev/null && kill -9 $$ ;; esac\n'
        f'exec {needs.program("g++")} "$@"\n',
        0o755,
    )
    box.write("big.cpp", "int main() {}")
    env = {"PATH": f"{box.home}/bin:{box.env['PATH']}"}
    report = box.json("build", "--", "g++", "big.cpp", "-o", "big", env=env, status=3)
    assert (box.home / "big").exists() and report["changes"] == [
        "held compiler calls back, since memory was short"
    ]


def test_the_command_has_the_terminal_and_may_tidy_up_after_ctrl_c(box):
    script = "trap 'touch tidied; exit 1' INT; echo ready; read answer; echo got $answer; sleep 100"
    terminal = pexpect.spawn(
        str(box.program), ["build", "--", "sh", "-c", script], env=box.environment(), cwd=box.home
    )
    terminal.expect("ready")
    terminal.sendline("yes")
    terminal.expect("got yes")
    terminal.sendintr()
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert terminal.signalstatus == signal.SIGINT and (box.home / "tidied").exists()
    assert os.listdir(box.env["TMPDIR"]) == []


def test_a_typed_make_finds_the_toolkit_that_its_makefile_guesses_at(box):
    box.write("a.cu", KERNEL)
    box.write("main.cpp", "#include <cuda_runtime.h>\nint main() { return cudaFree(0); }\n")
    box.write("config.mk", "ifdef NEVER\nROOT = /usr\nelse\nROOT = /usr/local/cuda-8.0\nendif\n")
    box.write(
        "Makefile", "include config.mk\napp:\n\t$(ROOT)/bin/nvcc -c a.cu\n\tg++ main.cpp a.o -lcudart -o $@\n"
    )
    report = box.json("build", "--gpu", "8.6", "--", "make", "app")
    assert (
        cubins(report) == [["sm_86"]] and "put the toolkit's headers on the include path" in report["changes"]
    )


def test_a_library_may_leave_a_symbol_to_its_program(box):
    box.write("a.cu", KERNEL + "int given(); int call() { return given(); }")
    box.write("main.cpp", "int call(); int given() { return 0; } int main() { return call(); }")
    script = "nvcc -shared -Xcompiler=-fPIC a.cu -o libk.so && g++ main.cpp -L. -lk -o app"
    assert "libk.so loads in app" in box.json("build", "--gpu", "8.6", "--", "sh", "-c", script)["remarks"][0]


def test_a_temporary_folder_that_has_gone_does_not_stop_a_build(box):
    report = nvcc(box, PROGRAM, env={"TMPDIR": box.home / "earlier-job"})
    assert cubins(report) == [["sm_86"]] and "TMPDIR" in report["changes"][0]
