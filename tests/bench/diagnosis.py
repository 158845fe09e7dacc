"""`doctor` beside `import torch`, and `explain` on long logs. Exits 1 if a target is missed."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.needs import material
from support.sandbox import Sandbox, activated

ROUNDS = 5
ERROR = b"\nImportError: libcudart.so.13: cannot open shared object file\n"
BLOCKS = {
    "build log": b"\x1b[32m[12/340]\x1b[0m /usr/local/cuda/bin/nvcc -O3 -c csrc/kernel.cu -o kernel.o\r\n"
    b"  csrc/kernel.cu(41): warning #177-D: variable was declared but never referenced\n"
    b"[rank3]: 2026-03-04 05:06:07 step 1200 loss 0.4312 error rate 0.08\n",
    "one line of near misses": b"libfoo.so.1: cannot open shared object file, undefined symbol: foo, ",
}


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def doctor_beside_torch(box):
    box.add("conda-12.4")
    # torch gets its compiled bytecode, as it has after an ordinary install.
    env = activated(material("torch-cu12")) | {"PYTHONPYCACHEPREFIX": box.folder / "bytecode"}
    env = box.switched("12.4", env=env)
    sides = (
        lambda: box.cudaenv("doctor", env=env),
        lambda: box.run("python3", "-c", "import torch", env=env),
    )
    rounds = [[seconds(side) for side in sides] for _ in range(ROUNDS + 1)][1:]
    ours, torch = map(statistics.median, zip(*rounds, strict=True))
    print(f"doctor: {ours * 1e3:.0f} ms, {ours / torch:.3f} of the {torch:.2f} s of import torch")
    return ours / torch < 0.2


def stream(box, block, size):
    """The processor seconds and the peak MiB of `explain` on a pipe.

    The peak is an upper bound, since it also covers this process at the fork.
    """
    chunk = block * (1_000_000 // len(block))
    command = [box.program, "explain"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=box.environment()
    ) as child:
        for _ in range(size // len(chunk) + 1):
            child.stdin.write(chunk)
        child.stdin.write(ERROR)
        child.stdin.close()
        assert child.stdout.read().startswith(b"error: cuda-major-missing")
        usage = os.wait4(child.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def explain_is_linear(box, name):
    (quarter, _), (whole, peak) = (stream(box, BLOCKS[name], size) for size in (250_000_000, 1_000_000_000))
    print(f"explain, {name}: 1 GB in {whole:.1f} s and {peak:.0f} MiB, {whole / quarter:.2f}x 250 MB's time")
    return peak < 64 and whole / quarter < 5


with tempfile.TemporaryDirectory() as folder:
    sandbox = Sandbox(Path(folder))
    met = [explain_is_linear(sandbox, name) for name in BLOCKS] + [doctor_beside_torch(sandbox)]
    sys.exit(not all(met))
