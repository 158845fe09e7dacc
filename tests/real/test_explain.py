"""`explain` on reported messages, on real tools' output, and on logs as they arrive."""

import random
import subprocess
import sys
from pathlib import Path

import pytest
from support import needs, setups
from support.broken import BROKEN, LIB, conda

TABLE = Path(setups.__file__).with_name("messages.tsv").read_text().splitlines()[1:]
ROWS = [(code, text.replace("\\n", "\n")) for code, text, *_ in (line.split("\t") for line in TABLE)]

# The same words have another cause on another machine, so these need the machine of their report.
MACHINES = {
    "(12.6) mismatches": "inherited_cuda_path",
    "Cuda error(35)": "paddle_newer_than_the_driver",
    "Compiled with WITH_GPU": "paddle_newer_than_the_driver",
    "cuda_runtime_api.h: No such": "conda_prefix_as_home",
    "__nvJitLinkCreate_12_8": "old_nvjitlink_ahead",
    "Unable to load cuSPARSE": "old_nvjitlink_ahead",
    "CUBLAS_STATUS_INVALID_VALUE": "old_nvjitlink_ahead",
    "but linked against (8, 0, 3)": "other_cudnn_under_real_torch",
    "parameter packs not expanded": "appended_to_path",
}


def machine_for(text):
    return next((name for words, name in MACHINES.items() if words in text), None)


@pytest.fixture(scope="module")
def pip_log(tmp_path_factory):
    """What pip prints for a build that fails with the word MESSAGE."""
    project = tmp_path_factory.mktemp("project")
    (project / "setup.py").write_text(
        "from setuptools import Extension, setup\n"
        "setup(name='kernels', ext_modules=[Extension('k', ['k.c'])])\n"
    )
    (project / "k.c").write_text("#error MESSAGE\n")
    pip = [
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-index",
        "--no-build-isolation",
        ".",
    ]
    env = {"PATH": needs.SYSTEM_PATH, "HOME": project, "PYTHONDONTWRITEBYTECODE": "1", "LANG": "C.UTF-8"}
    log = subprocess.run(
        pip, cwd=project, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    assert "#error MESSAGE" in log and "Failed to build" in log
    return log


def first_code(setup, log):
    path = setup.box.write("build.log", log)
    return next(
        (finding["code"] for finding in setup.box.json("explain", path, env=setup.env)["findings"]), None
    )


def wrapped(text, width):
    return "\n".join(line[at : at + width] for line in text.split("\n") for at in range(0, len(line), width))


def prefixed(text, prefix):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


def arrivals(text, pip_log):
    """A message as logs deliver it."""
    buried = pip_log.replace("#error MESSAGE", "\n" + prefixed(text, " " * 6) + "\n", 1)
    yield text
    yield buried
    yield buried.replace("\n", "\r\n").encode("utf-16")
    yield b"\xff\xc3(\x00" + prefixed(buried, "2026-03-04T05:06:07.891Z ").encode("cp1252", "replace")
    yield text.replace(" ", "\x1b[0m \x1b[1;31m\x1b[K")
    yield prefixed(wrapped(text, 72), "[rank3]: ")
    yield prefixed("step\n" + wrapped(text, 50), "#12 34.56 ")


@pytest.mark.parametrize("state", [None, *sorted(set(MACHINES.values()))])
def test_each_reported_message_gives_its_code_first(setup, pip_log, state):
    if state:
        BROKEN[state].build(setup)
    rows = [(code, text) for code, text in ROWS if machine_for(text) == state]
    assert rows
    wrong = [
        (code, found, form, text)
        for code, text in rows
        for form, log in enumerate(arrivals(text, pip_log))
        if (found := first_code(setup, log)) != code
    ]
    assert wrong == []


def test_an_unrelated_failure_gets_no_guess(setup, pip_log):
    assert "nothing recognised" in setup.box.cudaenv("explain", stdin=pip_log).stdout
    for log in [
        "",
        "Traceback (most recent call last):\n    rows[0]\nIndexError: list index out of range",
        "ImportError: libGL.so.1: cannot open shared object file: No such file or directory",
        "libcurl.so.4: cannot open shared object file\nundefined symbol: curl_easy_init",
        "make[2]: *** [Makefile:12: ggml-cuda] Error 2\nmake: *** [cuda] Error 1",
        "fatal error: png.h: No such file or directory\n/usr/bin/ld: cannot find -lcups",
        "-- Found CUDAToolkit: /usr/local/cuda/include\nCollecting nvidia-cudnn-cu12\nHTTP error 803",
        "kernel.cu(3): warning: cudaError_t status = cudaMalloc(&p, 35);",
        random.Random(1).randbytes(1 << 20),
    ]:
        assert first_code(setup, log) is None, log[:200]


def test_real_tools_failures(setup):
    root = setup.toolkit("12.4")
    setup.box.write("a.cu", "int main() {}")
    setup.box.write("b.cu", "#include <cusparse.h>")
    gcc = needs.material("gcc-14") / "bin/x86_64-conda-linux-gnu-g++"
    cusparse = needs.site_packages("torch-cu12") / "nvidia/cusparse/lib/libcusparse.so.12"
    load = "/usr/bin/python3 -c 'import ctypes, sys; ctypes.CDLL(sys.argv[1])'"
    for command, code in {
        "nvcc -arch=compute_120 a.cu": "build-arch-unsupported",
        f"nvcc -ccbin {gcc} a.cu": "host-compiler-or-glibc",
        "nvcc b.cu": "toolkit-incomplete",
        f"echo 'int main() {{}}' | gcc -xc - -L{root}/lib64 -lcudnn": "unversioned-so-missing",
        "env PATH=/bin sh -c nvcc": "env-not-inherited",
        f"{load} libcufft.so.10": "cuda-major-missing",
        f"export LD_LIBRARY_PATH={conda('12.0') / LIB}; {load} {cusparse}": "mixed-toolkit-components",
    }.items():
        text = setup.box.run(
            "bash", "-c", f"{{ {command}; }} &>log; cudaenv explain log", env=setup.env
        ).stdout
        assert text.startswith(f"error: {code}\n"), (command, text)


def test_the_machine_decides_what_error_35_means(setup):
    log = "CUDA error at main.cu:12 code=35(cudaErrorInsufficientDriver)"
    assert first_code(setup, log) == "driver-not-usable"
    setup.driver()
    assert first_code(setup, log) == "driver-too-old"
    setup.prepend("LD_LIBRARY_PATH", setup.mock_driver("/opt/cuda/stubs", "1.1"))
    assert first_code(setup, log) == "wrong-libcuda"


def test_the_fix_for_a_missing_library_loads_it(setup):
    setup.box.add("conda-11.8", "conda-12.4", "conda-10.2")
    for name in ("libcusparse.so.11", "libcudnn.so.7", "libcublas.so.12"):
        load = ["/usr/bin/python3", "-c", f"import ctypes; ctypes.CDLL('{name}')"]
        setup.paste(setup.explain(setup.box.run(*load, env=setup.env, status=1).stderr)[0]["fix"])
        setup.box.run(*load, env=setup.env)


def test_a_log_cannot_reach_the_terminal_or_a_command(setup):
    log = "\x1b]0;title\x07$(touch x) `id` \x9b2J \x08 ;libcudart.so.13$(id) "
    log += "libcudart.so.13: cannot open shared object file\x9b"
    for options in ([], ["--json"]):
        shown = setup.box.cudaenv("explain", *options, stdin=log).stdout
        assert "cuda-major-missing" in shown
        assert not [c for c in shown if c != "\n" and not c.isprintable()]
    assert setup.explain(log)[0]["fix"] == 'cudaenv install 13 && eval "$(cudaenv env 13 --format bash)"'
    assert not (setup.home / "x").exists()


def test_what_cannot_be_read_is_refused(box):
    assert "No such file" in box.cudaenv("explain", "missing.log", status=2).stderr
    assert "Is a directory" in box.cudaenv("explain", ".", status=2).stderr
    assert "zcat" in box.cudaenv("explain", box.write("log.gz", b"\x1f\x8b\x08"), status=2).stderr
