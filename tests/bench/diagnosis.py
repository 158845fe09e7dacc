"""`doctor` beside `import torch`, and `explain` beside grep. Exits 1 if a target is missed."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from support import trees
from support.building import new_venv
from support.needs import site_packages
from support.sandbox import Sandbox

PACKAGES = 300
ERROR = b"\nImportError: libcudart.so.13: cannot open shared object file\n"
BLOCKS = {
    "build log": b"\x1b[32m[12/340]\x1b[0m /usr/local/cuda/bin/nvcc -O3 -c csrc/kernel.cu -o kernel.o\r\n"
    b"  csrc/kernel.cu(41): warning #177-D: variable was declared but never referenced\n"
    b"[rank3]: 2026-03-04 05:06:07 step 1200 loss 0.4312 error rate 0.08\n",
    "near misses": b"ImportError: libfoo.so.1: cannot open shared object file: No such file or directory\n"
    b"ImportError: /srv/foo.so: undefined symbol: foo_create\n"
    b"CUDA error checking is on, and the CUDA driver version is sufficient\n",
}


def medians(rounds, *sides):
    """The sides take turns, after one round that fills the caches."""

    def seconds(action):
        started = time.perf_counter()
        action()
        return time.perf_counter() - started

    times = [[seconds(side) for side in sides] for _ in range(rounds + 1)][1:]
    return map(statistics.median, zip(*times, strict=True))


def fill_with_packages(box):
    """Each has a record of 200 files, and every third has ten of numpy's real modules among them."""
    site = next(box.home.glob("*/lib/python3*/site-packages"))
    modules = sorted(site_packages("torch-cu12").glob("numpy/**/*.so"))[:10]
    for number in range(PACKAGES):
        name = f"package{number}"
        native = {f"{name}/{module.name}": module for module in modules if number % 3 == 0}
        for path, module in native.items():
            trees.place(module, site / path)
        files = [*native, *(f"{name}/part{part}.py" for part in range(200 - len(native)))]
        box.write(site / name / "__init__.py", "")
        box.write(
            site / f"{name}-1.0.dist-info/RECORD", "".join(f"{file},sha256={'0' * 43},1\n" for file in files)
        )


def doctor_beside_torch(box):
    box.add("conda-12.4")
    new_venv(box, site_packages("torch-cu12"))
    fill_with_packages(box)
    # torch gets its compiled bytecode, as it has after an ordinary install.
    env = box.switched(
        "12.4", env={"PYTHONPYCACHEPREFIX": box.folder / "bytecode", "PYTHONDONTWRITEBYTECODE": None}
    )
    ours, torch = medians(
        5, lambda: box.cudaenv("doctor", env=env), lambda: box.run("python3", "-c", "import torch", env=env)
    )
    print(f"doctor: {ours * 1e3:.0f} ms, {ours / torch:.3f} of the {torch:.2f} s of import torch")
    return ours / torch < 0.25


def write_log(path, block, megabytes):
    with path.open("wb") as file:
        for _ in range(megabytes):
            file.write(block * (1_000_000 // len(block) + 1))
        file.write(ERROR)


def peak_of_explain(box, log):
    done = box.run("/usr/bin/time", "-f", "%M", box.program, "explain", "--elsewhere", log)
    assert done.stdout.startswith("error: cuda-major-missing")
    return int(done.stderr) / 1024


def explain_beside_grep(box, name):
    log = box.folder / "log"
    peaks = []
    for megabytes in (10, 1000):
        write_log(log, BLOCKS[name], megabytes)
        peaks.append(peak_of_explain(box, log))
    ours, grep = medians(
        3, lambda: box.cudaenv("explain", log), lambda: box.run("grep", "-c", "-i", "cuda", log)
    )
    print(f"explain, {name}: 1 GB in {ours:.1f} s, {ours / grep:.1f}x grep's {grep:.2f} s;", end=" ")
    print(f"{peaks[0]:.1f} MiB for 10 MB, and {peaks[1]:.1f} MiB for 1 GB")
    return ours / grep <= 5 and peaks[1] < peaks[0] + 1


with tempfile.TemporaryDirectory() as folder:
    sandbox = Sandbox(Path(folder))
    met = [explain_beside_grep(sandbox, name) for name in BLOCKS] + [doctor_beside_torch(sandbox)]
    sys.exit(not all(met))
