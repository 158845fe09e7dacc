"""causal-conv1d under CUDA 13, by `build` and by the plain command. Exits 1 unless `build` is 3 times faster.

The plain command is stopped once it has lost by a margin, unless CUDAENV_BENCH_WHOLE is set.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from support.building import new_venv
from support.installing import client_settings
from support.needs import material, site_packages
from support.sandbox import Sandbox

TARGET, MARGIN = 3, 3.2
TIMED_OUT = 124


def timed(box, *command, status):
    started = time.perf_counter()
    done = box.run(*command, status=status, timeout=None)
    return time.perf_counter() - started, done


with tempfile.TemporaryDirectory() as folder:
    box = Sandbox(Path(folder))
    new_venv(box, site_packages("torch-cu13"))
    box.add("torch-cu13")
    box.env |= client_settings() | {
        "CAUSAL_CONV1D_FORCE_BUILD": "TRUE",
        "MAX_JOBS": len(os.sched_getaffinity(0)),
        "TORCH_CUDA_ARCH_LIST": "8.6",
    }
    pip = ["python", "-m", "pip", "wheel", "--no-deps", "--no-cache-dir", "causal-conv1d==1.7.0"]
    ours, done = timed(box, box.program, "build", "13.0", "--", *pip, status=0)
    print(done.stdout, end="", flush=True)

    # The plain command gets the tools that `build` supplies by itself.
    pip[0] = material("torch-cu13") / "bin/python"
    box.env["PATH"] += f":{pip[0].parent}"
    limit = 0 if os.environ.get("CUDAENV_BENCH_WHOLE") else round(ours * MARGIN)
    command = ["timeout", limit, box.program, "exec", "13.0", "--", *pip, "--no-build-isolation"]
    plain, done = timed(box, *command, status=(0, TIMED_OUT))
    ending = "unfinished after" if done.returncode else "done in"
    print(f"build: {ours:.0f} s; the plain command: {ending} {plain:.0f} s, {plain / ours:.1f}x as long")
    sys.exit(plain / ours < TARGET)
