"""Python runs this at start-up under `cudaenv build`. It must parse in any Python 3, and cost little."""

import os
import sys
from importlib.machinery import PathFinder

HERE = os.path.dirname(__file__)


def builds_a_package() -> bool:
    """An installer itself must not see what is supplied, or it would take that for installed."""
    if not (os.path.exists("setup.py") or os.path.exists("pyproject.toml")):
        return False
    with open("/proc/self/cmdline", "rb") as file:
        words = file.read().split(b"\0")[1:4]
    return any(
        os.path.basename(word) in (b"setup.py", b"_in_process.py")
        or b"pip-setuptools-caller" in word
        or b"backend.build_" in word
        or b"getattr(backend" in word
        for word in words
    )


def run_the_hidden_one() -> None:
    found = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != HERE])
    if found and found.loader:
        from importlib.util import module_from_spec

        found.loader.exec_module(module_from_spec(found))


run_the_hidden_one()
if sys.hexversion >= 0x03080000 and builds_a_package():
    import cudaenv_build

    cudaenv_build.prepare()
