"""local, global, current, prefix, which, exec, the settings, and the command line itself."""

import os
import signal
from pathlib import Path

import pexpect
import pytest
from support import trees
from support.needs import SYSTEM_PATH, material


@pytest.fixture(autouse=True)
def toolkits(box, request):
    box.add("runtime-cu11", "conda-12.0", getattr(request, "param", "nvcc-12.4"), "conda-12.9")


with_cudnn_in_12_4 = pytest.mark.parametrize("toolkits", ["conda-12.4"], indirect=True)


def selected(box, **options):
    choice = box.json("current", **options)["selected"]
    return choice and (choice["version"], choice["origin"])


def test_precedence(box):
    assert selected(box) is None
    box.cudaenv("global", "12.0")
    assert selected(box) == ("12.0", "global")
    box.cudaenv("local", "12.4")
    assert selected(box) == ("12.4", "file")
    variables = {"CUDAENV_VERSION": "12.9"}
    assert selected(box, env=variables) == ("12.9", "shell")
    assert box.json("prefix", "11", env=variables)["selected"]["origin"] == "argument"
    box.cudaenv("local", "--unset")
    assert selected(box) == ("12.0", "global")


@with_cudnn_in_12_4
def test_local_writes_one_bare_request(box):
    pin = box.home / ".cuda-version"
    box.cudaenv("local", "cu124")
    assert pin.read_bytes() == b"12.4\n"
    box.cudaenv("pin", "12.9", "cudnn=9")
    assert pin.read_bytes() == b"12.9\ncudnn=9\n"
    assert "--force" in box.cudaenv("local", "11.1", status=1).stderr
    assert box.cudaenv("local").stdout == "12.9 cudnn=9\n"
    box.cudaenv("local", "11.1", "--force")
    assert pin.read_bytes() == b"11.1\n"


def test_a_pin_that_links_elsewhere_is_neither_shown_nor_written_through(box):
    secret = box.write("secret", "hunter2 swordfish\n")
    (box.home / ".cuda-version").symlink_to(secret)
    refusal = box.cudaenv("current", status=2)
    assert ".cuda-version" in refusal.stderr and "hunter2" not in refusal.stdout + refusal.stderr
    box.cudaenv("local", "12.4")
    assert secret.read_text() == "hunter2 swordfish\n"


def test_exec_becomes_the_command(box):
    box.cudaenv("exec", "12.4", "--", "sh", "-c", "exit 42", status=42)
    box.cudaenv("run", "12.4", "--", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
    box.cudaenv("exec", "12.4", "--", "no-such-command", status=127)
    box.cudaenv("exec", "12.4", "--", box.write("plain", ""), status=126)
    box.cudaenv("exec", "12.4", "nvcc", status=2)
    done = box.cudaenv("exec", "--", "printf", "%s|", "--help", "", "--", "[a,b]")
    assert (done.stdout, done.stderr) == ("--help||--|[a,b]|", "")


def test_a_switch_sets_every_variable_and_redirects_rivals(box):
    home = box.cudaenv("prefix", "12.4").stdout.strip()
    rivals = {
        "CUDA_ROOT": "/old",
        "PYTORCH_NVCC": "/old/nvcc",
        "NVCC": "ccache nvcc",
        "LD_LIBRARY_PATH": "/x",
    }
    after = box.switched("12.4", env=rivals)
    assert {after[name] for name in ("CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT", "CUDA_ROOT")} == {home}
    assert after["CUDACXX"] == after["PYTORCH_NVCC"] == f"{home}/bin/nvcc"
    assert after["NVCC"] == "ccache nvcc"
    assert after["LD_LIBRARY_PATH"] == f"{home}/lib64:/x"
    assert "CUDA_ROOT" not in box.switched("12.4")
    assert box.switched("system", env=after) == box.switched("system", env=rivals)


def test_libs_comes_from_the_flag_then_the_settings(box):
    box.write(box.state / "config.toml", "\ufeff# mine\r\nlibs = 'none'\r\n".encode("utf-16-le"))
    assert "LD_LIBRARY_PATH" not in box.switched("12.4")
    assert "LD_LIBRARY_PATH" in box.switched("12.4", "--libs", "toolkit")
    for text in ('libs = "some"', 'lib = "none"'):
        box.write(box.state / "config.toml", text)
        assert "config.toml" in box.cudaenv("env", "12.4", status=2).stderr


def test_without_a_compiler_nvcc_does_not_fall_through(box):
    other = {"PATH": f"{material('conda-12.9')}/bin:{SYSTEM_PATH}"}
    version = box.cudaenv("exec", "11.8", "--", "nvcc", "--version", env=other).stdout
    assert "release 11.8," in version and "stand-in" in version
    assert "no compiler" in box.cudaenv("exec", "11.8", "--", "nvcc", "x.cu", env=other, status=1).stderr
    box.cudaenv("which", "nvcc", env={"CUDAENV_VERSION": "11.8"}, status=1)


@with_cudnn_in_12_4
def test_which(box):
    box.cudaenv("global", "12.4")
    prefix = material("conda-12.4")
    files = {"nvcc": "bin/nvcc", "cudnn": "lib/libcudnn.so", "libcublas.so.12": "lib/libcublas.so.12"}
    for name, file in (files | {"cudnn.h": "include/cudnn.h"}).items():
        assert os.path.samefile(box.cudaenv("which", name).stdout.strip(), prefix / file)
    box.cudaenv("which", "nccl", status=1)


def test_a_view_holds_only_nvidias_files_and_keeps_its_path(box):
    prefix = box.home / "env"
    trees.place(material("conda-12.9"), prefix)
    box.cudaenv("add", prefix, "--name", "mine")
    view = Path(box.cudaenv("prefix", "mine").stdout.strip())
    assert (prefix / "lib/libstdc++.so.6").exists() and not list((view / "lib64").glob("libstdc*"))
    trees.cudnn_archive(prefix)
    assert box.cudaenv("prefix", "mine").stdout.strip() == str(view)
    assert (view / "lib64/libcudnn.so").exists() and (view / "include/cudnn.h").exists()
    (view / "lib64/libcudart.so.12").unlink()
    box.cudaenv("verify", "mine")
    box.cudaenv("clean")
    assert view.exists()
    prefix.rename(box.home / "away")
    box.cudaenv("clean")
    assert not view.exists()


@pytest.mark.parametrize(
    "line",
    [
        "frobnicate",
        "list extra",
        "list --bogus",
        "add",
        "env --format xml",
        "verify --require gpu",
        "init ksh",
    ],
)
def test_bad_usage_exits_2_with_one_line(box, line):
    done = box.cudaenv(*line.split(), status=2)
    assert done.stdout == "" and len(done.stderr.splitlines()) == 1 and "; " in done.stderr


def test_colour_only_on_a_terminal_and_not_under_no_color(box):
    def on_terminal(**variables):
        environment = box.environment({"TERM": "xterm"} | variables)
        shown, status = pexpect.run(
            f"{box.program} verify 12.4", env=environment, cwd=box.home, withexitstatus=True
        )
        assert status == 0
        return shown.decode()

    assert "\x1b" not in box.cudaenv("verify", "12.4", env={"TERM": "xterm"}).stdout
    assert "\x1b[32m" in on_terminal()
    assert "\x1b" not in on_terminal(NO_COLOR="1")
