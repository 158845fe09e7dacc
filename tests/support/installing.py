"""Fixtures and checks for the tests of `install`."""

import os
from pathlib import Path

import pytest

from support import needs, trees
from support.materials import CACHE
from support.mirror import Mirror, sha256
from support.sandbox import Sandbox


@pytest.fixture
def mirror(box):
    """A mirror with nothing on offer yet. It is the sandbox's default."""
    served = Mirror(box.folder / "mirror")
    box.env["CUDAENV_MIRROR"] = served.url
    yield served
    served.close()


def install_from(mirror, box, *words, **options):
    return box.cudaenv("install", *words, "--from", "nvidia", "--mirror", mirror.url, "--yes", **options)


def client_settings(cache=CACHE / "clients"):
    """What pip and micromamba need to reach their packages from here, with a cache that outlives a test."""
    needs.package_registries()
    passed = ("SSL_", "PIP_", "CONDA_CHANNEL", "MAMBA_CHANNEL", "REQUESTS_CA", "CURL_CA")
    return {
        name: value
        for name, value in os.environ.items()
        if name.startswith(passed) or name.lower().endswith("_proxy")
    } | {"MAMBA_ROOT_PREFIX": f"{cache}/mamba", "PIP_CACHE_DIR": f"{cache}/pip"}


def give_clients(box):
    box.env |= client_settings()
    folder = box.folder / "clients"
    folder.mkdir()
    # Not a link: a private machine has a /usr/local of its own.
    trees.place(Path(needs.program("micromamba")).resolve(), folder / "micromamba")
    (folder / "pip3").symlink_to(needs.material("wheels-cu13") / "bin/pip3")
    box.env["PATH"] = f"{folder}:{box.env['PATH']}"


def second_home(box):
    (box.folder / "second").mkdir()
    other = Sandbox(box.folder / "second")
    other.env = box.env | {"HOME": str(other.home)}
    return other


def published(box):
    return sorted((box.state / "installs").glob("[!.]*"))


def fingerprint(root):
    """Every file's hash and every link's target."""
    return {
        str(path.relative_to(root)): os.readlink(path) if path.is_symlink() else sha256(path)
        for path in Path(root).rglob("*")
        if path.is_symlink() or path.is_file()
    }


def statuses(report):
    return {name: component["status"] for name, component in report["components"].items()}
