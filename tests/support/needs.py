"""What a test needs from the machine. Outside CI a lack is a skip that says why; in CI it is a failure."""

import os
import shutil
from pathlib import Path

import pytest

from support import materials

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUDAENV_TEST_BUILD") or REPOSITORY / "build").resolve()
CUDAENV = BUILD / "bin/cudaenv"


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def material(name):
    if not materials.is_ready(name):
        lacking(f"{name}, which tests/run fetches")
    return materials.CACHE / name


def site_packages(name):
    return next(material(name).glob("lib/python3*/site-packages")).resolve()


def program(name):
    return shutil.which(name, path=f"/usr/bin:/bin:/usr/sbin:/sbin:{os.environ['PATH']}") or lacking(name)


def real_root():
    """Root with other users to become, which a user namespace does not give."""
    if os.geteuid() != 0 or Path("/proc/self/uid_map").read_text().split()[2] == "1":
        lacking("real root, to act as a second user")
