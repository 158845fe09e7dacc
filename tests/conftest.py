import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from support import own_cuda, tiers
from support.machine import Machine
from support.sandbox import Sandbox
from support.setups import Setup
from support.shells import Shell

# A job started with `&` ignores SIGINT, and would hand that on to the programs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A test that failed with the machine's own CUDA in its output has no verdict. `--all` gives one."""
    try:
        return (yield)
    except Exception:
        if tiers.is_quick and "box" in item.funcargs and own_cuda.was_seen_in(item.funcargs["box"]):
            tiers.beyond_quick_tier("this machine's own CUDA hidden, and failed with it in view")
        raise


@pytest.fixture
def box():
    """A private HOME. Unlike pytest's own folders, a second user can enter it."""
    os.umask(0o022)
    folder = Path(tempfile.mkdtemp(prefix="cudaenv-test-")).resolve()
    folder.chmod(0o755)
    yield Sandbox(folder)
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def machine(box):
    """Moves `box` onto a machine with no CUDA, whose system folders a test may change."""
    private = Machine(box)
    yield private
    private.close()


@pytest.fixture
def private_tmp(machine, box):
    """Gives the machine a /tmp of its own, since a runfile's installer writes there."""
    folder = box.folder / "machine/tmp"
    inside = folder / box.folder.relative_to("/tmp") if box.folder.is_relative_to("/tmp") else None
    (inside or folder).mkdir(parents=True)
    folder.chmod(0o1777)
    if inside:
        box.run("mount", "--bind", box.folder, inside)
    box.run("mount", "--rbind", folder, "/tmp")
    return folder


@pytest.fixture
def setup(machine):
    return Setup(machine)


@pytest.fixture
def open_shell(box):
    opened = []

    def start(name, **options):
        opened.append(Shell(box, name, **options))
        return opened[-1]

    yield start
    for shell in opened:
        shell.close()
