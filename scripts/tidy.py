"""Runs clang-tidy on every file of a Ninja build, passing over those that passed with the same inputs.

Usage: tidy.py BUILD_FOLDER CACHE_FOLDER
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]


def own_inputs(build: Path) -> dict[Path, list[Path]]:
    """For each compiled source, itself and the project's headers that it includes."""
    listing = subprocess.run(["ninja", "-C", build, "-t", "deps"], capture_output=True, text=True, check=True)
    inputs = {}
    for block in listing.stdout.split("\n\n"):
        files = [Path(os.path.normpath(build / line.strip())) for line in block.splitlines()[1:]]
        if files:
            inputs[files[0]] = [file for file in files if file.is_relative_to(REPOSITORY)]
    return inputs


def check(source: Path, build: Path, passed: Path | None) -> bool:
    if passed and passed.exists():
        return True
    done = subprocess.run(["clang-tidy", "--quiet", "-p", build, source], capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    elif passed:
        passed.touch()
    return done.returncode == 0


def main() -> int:
    build, cache = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    cache.mkdir(parents=True, exist_ok=True)
    version = subprocess.run(["clang-tidy", "--version"], capture_output=True, check=True).stdout
    inputs = own_inputs(build)
    jobs = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        # Of the generated sources, only those that gather a module are the project's own code.
        if source.is_relative_to(build) and source.parent.name != "Unity":
            continue
        settings = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(REPOSITORY)]
        key = hashlib.sha256(version + entry["command"].replace(str(REPOSITORY), "").encode())
        for file in filter(Path.exists, [*inputs.get(source, []), *settings]):
            # A module's generated source names its files by full path, which differs between clones.
            key.update(file.read_bytes().replace(os.fsencode(REPOSITORY), b""))
        jobs[source] = cache / key.hexdigest() if source in inputs else None
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda source: check(source, build, jobs[source]), jobs))
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
