"""load_check.py FRAMEWORK FILE...: loads each file after the framework, and prints the failures as JSON."""

import ctypes
import importlib
import json
import os
import sys


def failure_of(file: str) -> str:
    """In a process of its own, since two files may register the same operators, and either may crash."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            ctypes.CDLL(file, os.RTLD_NOW)
        except OSError as error:
            os.write(writer, str(error).replace(file + ": ", "").encode(errors="replace"))
        os._exit(0)
    os.close(writer)
    with open(reader, encoding="utf-8", errors="replace") as answer:
        failure = answer.read()
    return failure if os.waitpid(child, 0)[1] == 0 else "it crashed while it was loaded"


def main() -> None:
    with open(os.dup(1), "w") as results:
        os.dup2(2, 1)  # Libraries print as they load.
        if sys.argv[1]:
            importlib.import_module(sys.argv[1])
        json.dump({file: failure_of(file) for file in sys.argv[2:]}, results)


main()
