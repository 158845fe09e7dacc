"""The CUDA of the machine that runs the tests, where tests/isolated could not hide it."""

import functools
import tempfile
from pathlib import Path

from support.sandbox import REPORTED, Sandbox


@functools.cache
def traces():
    """The words by which it shows in cudaenv's output: its libraries, and its names in a registry."""
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(Path(folder))
        components = box.json("verify", status=REPORTED)["components"].values()
        box.cudaenv("scan")
        return [*filter(None, (component["path"] for component in components)), *box.toolkits()]


def was_seen_in(box):
    return any(trace in output for trace in traces() for output in box.transcript)
