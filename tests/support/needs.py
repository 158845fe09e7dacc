"""What a test needs from the machine, which also decides its tier.

Outside CI a lack is a skip that says why; in CI it is a failure.
"""

import functools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import materials
from support.tiers import beyond_quick_tier

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUDAENV_TEST_BUILD") or REPOSITORY / "build").resolve()
CUDAENV = BUILD / "bin/cudaenv"

# tests/run links there the programs that the system lacks.
SYSTEM_PATH = ":".join([*{str(link.parent) for link in BUILD.glob("test-programs/*")}, "/usr/bin", "/bin"])


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def material(name):
    group = materials.group_of(name)
    if group != "quick":
        beyond_quick_tier(name)
    if not materials.is_ready(name):
        lacking(f"{name}, which `{materials.FETCHED_BY[group]}` fetches")
    return materials.CACHE / name


def site_packages(name):
    return next(material(name).glob("lib/python3*/site-packages")).resolve()


def program(name):
    return shutil.which(name, path=f"{SYSTEM_PATH}:/usr/sbin:/sbin:{os.environ['PATH']}") or lacking(name)


def mpirun():
    beyond_quick_tier("Open MPI")
    return program("mpirun")


def package_registries():
    beyond_quick_tier("conda-forge or PyPI while it runs")


def real_root():
    """Root with other users to become, which a user namespace does not give."""
    beyond_quick_tier("root")
    if os.geteuid() != 0 or Path("/proc/self/uid_map").read_text().split()[2] == "1":
        lacking("real root")


@functools.cache
def can_unshare():
    return subprocess.run("unshare -m true", shell=True, capture_output=True).returncode == 0


def mount_namespace():
    if not can_unshare():
        beyond_quick_tier("a mount namespace")
        lacking("a mount namespace")
