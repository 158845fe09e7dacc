"""Installs build tools into cudaenv's own folder, one folder each, and never into the user's Python.

As a script, it supplies the programs that its arguments ask for, and prints their folders.
"""

from __future__ import annotations

import hashlib
import json
import os
import sys
import sysconfig
from pathlib import Path

HERE = Path(__file__).parent
SETTINGS = json.loads((HERE / "settings.json").read_text(encoding="utf-8"))


class Unavailable(Exception):
    pass


def tell_cudaenv(change: str) -> None:
    """In the format of journal.cpp."""
    with open(HERE.parent / "journal", "ab") as journal:
        journal.write(b"c" + change.encode() + b"\0")


def installer() -> list[str]:
    from importlib.machinery import PathFinder

    if SETTINGS["uv"] and ("UV" in os.environ or not PathFinder.find_spec("pip")):
        return [SETTINGS["uv"], "pip", "install", "--python", sys.executable]
    return [sys.executable, "-m", "pip", "install", "--no-user", "--retries=1", "--disable-pip-version-check"]


def install(requirement: str, folder: Path) -> None:
    import shutil
    import subprocess
    import tempfile

    folder.parent.mkdir(parents=True, exist_ok=True)
    staged = tempfile.mkdtemp(dir=folder.parent, prefix=".installing-")
    # A tool that comes only as source is built as usual, and the user's constraints are not about it.
    left_out = (
        "PYTHONPATH",
        "_NO_BUILD_ISOLATION",
        "_CONSTRAINT",
        "_REQUIRE_HASHES",
        "_NO_BINARY",
        "PIP_PREFIX",
    )
    environment = {name: value for name, value in os.environ.items() if not name.endswith(left_out)}
    command = [*installer(), "--quiet", "--no-deps", "--target", staged, "--", requirement]
    try:
        done = subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True)
        if done.returncode != 0:
            raise Unavailable(done.stderr.strip().rpartition("\n")[2])
        os.chmod(staged, 0o755)
        os.rename(staged, folder)
    except OSError:
        if not folder.is_dir():  # Else another build was quicker.
            raise
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def folder_of(requirement: str) -> Path:
    """Where that requirement is, without what it depends on. It is installed first if need be."""
    python = f"{sys.implementation.cache_tag}{sys.abiflags}-{sysconfig.get_platform()}"
    folder = Path(SETTINGS["tools"], python, hashlib.sha256(requirement.encode()).hexdigest()[:16])
    if not folder.is_dir():
        install(requirement, folder)
    return folder


def programs_in(folder: Path) -> Path:
    """The scripts in `bin` of the cmake and ninja wheels only find the real programs."""
    return next(folder.glob("*/data/bin"), folder / "bin")


if __name__ == "__main__":
    for wanted in sys.argv[1:]:
        try:
            print(programs_in(folder_of(wanted)))
        except Unavailable as reason:
            sys.exit(str(reason))
        tell_cudaenv(f"supplied {wanted}")
