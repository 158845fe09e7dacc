"""For tests in which a command fails, the fix that cudaenv prints is pasted, and the command works."""

from support.setups import faults

CUDA_PROJECT = "cmake_minimum_required(VERSION 3.20)\nproject(p CUDA)\n"
COMPILE = "echo 'int main() {}' >a.cu && nvcc -c a.cu"


def load(library, then=""):
    return f"python3 -c \"import ctypes; ctypes.CDLL('{library}'){then}\""


def cure(setup, command, code, by="doctor"):
    """Returns the finding whose fix cured the command."""
    log = setup.attempt(command)
    assert log is not None, "the machine is not broken"
    first = (setup.doctor() if by == "doctor" else setup.explain(log))[0]
    assert (first["code"], bool(first["fix"])) == (code, True), (first, log)
    setup.paste(first["fix"])
    assert setup.attempt(command) is None, first
    assert code not in [finding["code"] for finding in faults(setup.doctor())]
    return first
