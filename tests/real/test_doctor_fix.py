"""`doctor --fix`, and the printed fixes in each shell."""

import json
import re

import pytest
from support.broken import BROKEN
from support.installing import give_clients
from support.setups import faults
from support.shells import SHELLS

FOUR_SHELLS = [*SHELLS, "tcsh"]


def two_faults(setup):
    BROKEN["appended_to_path"].build(setup)
    BROKEN["bad_entries"].build(setup)


@pytest.mark.parametrize("shell", FOUR_SHELLS)
@pytest.mark.parametrize("hook", [True, False])
def test_printed_fixes_run_in_the_calling_shell(setup, open_shell, shell, hook):
    two_faults(setup)
    terminal = open_shell(shell, hook=hook, env=setup.env)
    for fix in re.findall(r"fix: (.*)", terminal.type("cudaenv doctor"))[:2]:
        terminal.type(fix)
    assert terminal.release() == "12.9"
    assert "No problems found" in terminal.type("cudaenv doctor")

    setup.box.write("log", "    arch_list[-1] += '+PTX'\nIndexError: list index out of range")
    assert terminal.type(re.search(r"fix: (.*)", terminal.type("cudaenv explain --gpu 8.6,9.0 log"))[1]) == ""
    assert terminal.environment()["TORCH_CUDA_ARCH_LIST"] == "8.6;9.0"


@pytest.mark.parametrize("shell", FOUR_SHELLS)
def test_fix_mends_the_shell_that_it_is_typed_in(setup, open_shell, shell):
    two_faults(setup)
    terminal = open_shell(shell, env=setup.env)
    assert "No problems found" in terminal.type("cudaenv doctor --fix --yes")
    assert terminal.release() == "12.9"
    assert "No problems found" in terminal.type("cudaenv doctor")
    terminal.type("cudaenv use --unset")
    assert terminal.release() == "12.0"


@pytest.mark.parametrize("answer", ["y", "n"])
def test_an_rc_file_changes_only_after_its_diff_and_consent(setup, open_shell, answer):
    setup.link(setup.toolkit("12.4", cublas=False))
    text = b"# caf\xe9\r\nexport CUDA_HOME=$CUDA_HOME:/usr/local/cuda\nalias l=ls\n"
    rc = setup.box.write(".cuda.sh", text)
    shell = open_shell("bash", before=". ~/.cuda.sh", env=setup.env)
    shell.terminal.sendline("cudaenv doctor --fix")
    shell.terminal.expect_exact("Apply this fix?")
    assert "-export CUDA_HOME=$CUDA_HOME:/usr/local/cuda" in shell.terminal.before
    assert "+export CUDA_HOME=/usr/local/cuda-12.4" in shell.terminal.before
    assert rc.read_bytes() == text
    shell.type(answer, status=int(answer == "n"))
    backups = [file.read_bytes() for file in setup.home.glob(".cuda.sh.cudaenv-backup*")]
    if answer == "n":
        assert (rc.read_bytes(), backups) == (text, [])
    else:
        assert (rc.read_bytes(), backups) == (
            text.replace(b"$CUDA_HOME:/usr/local/cuda", b"/usr/local/cuda-12.4"),
            [text],
        )
        assert shell.environment()["CUDA_HOME"] == "/usr/local/cuda-12.4"


def test_without_a_terminal_it_takes_yes_and_says_what_is_left_to_type(setup):
    BROKEN["misspelt_variable"].build(setup)
    before = (setup.home / ".bashrc").read_text()
    assert "--yes" in setup.box.cudaenv("doctor", "--fix", env=setup.env, status=2).stderr
    assert (setup.home / ".bashrc").read_text() == before

    done = setup.box.cudaenv("doctor", "--fix", "--yes", "--json", env=setup.env)
    assert len(json.loads(done.stdout)["applied"]) == 1
    assert (setup.home / ".bashrc").read_text() == before.replace("LIBRARAY", "LIBRARY")
    setup.paste(done.stderr.splitlines()[-1].split("run: ")[1])
    assert faults(setup.doctor()) == []


def test_it_runs_an_installer_and_checks_again(setup):
    BROKEN["two_nccl_wheels"].build(setup)
    setup.box.cudaenv("doctor", "--fix", "--yes", env=setup.env)
    assert (setup.site / "nvidia/nccl/lib/libnccl.so.2").read_text() == "nvidia-nccl-cu13"
    assert faults(setup.doctor()) == []


def test_what_takes_root_is_left_to_the_user(setup):
    BROKEN["no_uvm_module"].build(setup)
    setup.prepend("PATH", setup.box.write("bin/sudo", '#!/bin/sh\necho "$@" >>~/as-root\n', 0o755).parent)
    report = setup.box.json("doctor", "--fix", "--yes", env=setup.env, status=1)
    assert report["applied"] == [] and not (setup.home / "as-root").exists()
    setup.paste(report["findings"][0]["fix"])
    assert (setup.home / "as-root").read_text() == "nvidia-modprobe -c 0 -u\n"


@pytest.mark.parametrize("hook", [True, False])
def test_a_pin_for_a_missing_toolkit_is_met(setup, open_shell, hook):
    setup.driver()
    give_clients(setup.box)
    setup.box.write(".local/share/cudaenv/config.toml", 'sources = ["conda"]\n')
    terminal = open_shell("bash", hook=hook)
    terminal.cd(setup.box.project("project", "12.4"))
    shown = terminal.type("cudaenv doctor --fix --yes")
    assert "selection-unavailable" in shown and "No problems found" in shown
    assert "activate" not in shown  # As micromamba would advise of the folder that it filled.
    assert terminal.release() == "12.4" if hook else "cudaenv env 12.4" in shown


def test_a_pin_that_the_driver_cannot_run_is_not_installed(setup):
    setup.driver()
    setup.box.write(".cuda-version", "13.0\n")
    first = setup.doctor()[0]
    assert first["code"] == "selection-unavailable" and not first["fix"]
