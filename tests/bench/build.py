"""What `build` costs and saves, and `inspect` beside cuobjdump. Exits 1 if a target is missed."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.building import PROGRAM, new_venv
from support.needs import material, site_packages
from support.sandbox import Sandbox

# Some 300 MB and a few seconds in nvcc.
SORT = """#include <thrust/device_vector.h>
#include <thrust/sort.h>
void sort(thrust::device_vector<int>& all) { thrust::sort(all.begin(), all.end()); }
"""


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def medians(*sides, rounds=5):
    """The sides take turns, after a round that warms the caches."""
    times = [[seconds(side) for side in sides] for _ in range(rounds + 1)][1:]
    return map(statistics.median, zip(*times, strict=True))


def own_time(box):
    """The command does nothing, so this also covers the search for its results."""
    box.write("venv/bin/ninja", "", 0o755)
    ours, torch = medians(
        lambda: box.cudaenv("build", "--gpu", "8.6", "--", "true", cwd=box.folder / "tmp", status=3),
        lambda: box.run("python", "-c", "import torch", env={"PYTHONPYCACHEPREFIX": box.folder / "bytecode"}),
    )
    print(f"build's own time: {ours * 1e3:.0f} ms, {ours / torch:.3f} of the {torch:.2f} s of import torch")
    return ours / torch < 0.2


def launcher(box):
    """nvcc's time varies by more than 1%, so the launcher's is taken from calls that nvcc only prints."""
    box.write("a.cu", PROGRAM)
    real = box.cudaenv("which", "nvcc", env={"CUDAENV_VERSION": "12.9"}).stdout.strip()
    call = "-c -arch=sm_86 a.cu"
    script = f"""for round in $(seq 200); do for nvcc in nvcc {real}; do
      start=$EPOCHREALTIME; $nvcc --dryrun {call} 2>/dev/null || exit; echo $start $EPOCHREALTIME >>times
    done; done"""
    box.json("build", "--gpu", "8.6", "--", "bash", "-c", script, status=(0, 3))
    lines = (box.home / "times").read_text().splitlines()
    times = [float(end) - float(start) for start, end in map(str.split, lines)]
    added = statistics.median(times[::2]) - statistics.median(times[1::2])
    (whole,) = medians(lambda: box.run(real, *call.split()))
    print(f"launcher: {added * 1e3:.1f} ms, {added / whole:.2%} of the {whole:.2f} s of a one-line kernel")
    return added / whole < 0.01


def new_memory_group(limit):
    """Under this process's own, in version 1 of the interface. It takes root."""
    groups = dict(line.split(":")[1:3] for line in Path("/proc/self/cgroup").read_text().splitlines())
    group = Path("/sys/fs/cgroup/memory" + groups["memory"]) / f"cudaenv-bench-{os.getpid()}"
    group.mkdir()
    (group / "memory.limit_in_bytes").write_text(limit)
    (group / "memory.swappiness").write_text("0")
    return group


def memory_limit(box):
    files = [box.write(f"sorts/sort{i}.cu", SORT) for i in range(6)]
    objects = " ".join(f"{file.stem}.o" for file in files)
    project = box.write("sorts/Makefile", f"all: {objects}\n%.o: %.cu\n\tnvcc -arch=sm_86 -c $<\n").parent
    try:
        group = new_memory_group("700M")
    except (KeyError, OSError) as reason:
        print(f"memory limit: not measured, since no control group can be made: {reason!r}")
        return False
    box.prefix = ["sh", "-c", f'echo $$ >{group}/cgroup.procs && exec "$@"', "sh"]
    make = ["--", "make", "--always-make", "-j6"]
    try:
        plain = box.cudaenv("exec", "12.9", *make, cwd=project, status=(0, 2))
        ours = box.cudaenv("build", "--gpu", "8.6", *make, cwd=project, status=(0, 1))
    finally:
        box.prefix = []
        group.rmdir()
    print(f"six jobs in 700 MiB: make exits with {plain.returncode}, and under build with {ours.returncode}")
    return "Killed" in plain.stderr and ours.returncode == 0


def peak_of(box, *command):
    timed = ["/usr/bin/time", "-f", "%M", *command]
    done = subprocess.run(timed, env=box.environment(), capture_output=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def inspect(box):
    large = site_packages("torch-cu12") / "torch/lib/libtorch_cuda.so"
    small = material("conda-11.8") / "lib/libnppig.so.11"
    ours, theirs = medians(
        lambda: box.cudaenv("inspect", large),
        lambda: box.run(material("cuobjdump") / "bin/cuobjdump", "--list-elf", large),
    )
    print(f"inspect: {ours * 1e3:.0f} ms, {theirs / ours:.1f}x faster than cuobjdump's {theirs:.2f} s")
    peaks = {file: peak_of(box, box.program, "inspect", file) for file in (small, large)}
    for file, peak in peaks.items():
        print(f"inspect: {peak:.1f} MiB for {file.stat().st_size / 1e6:.0f} MB")
    return theirs / ours >= 10 and peaks[large] < 1.25 * peaks[small]


with tempfile.TemporaryDirectory() as folder:
    sandbox = Sandbox(Path(folder))
    sandbox.add("conda-12.9")
    new_venv(sandbox, site_packages("torch-cu12"))
    met = [measure(sandbox) for measure in (own_time, launcher, memory_limit, inspect)]
    sys.exit(not all(met))
