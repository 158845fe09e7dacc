"""`cudaenv diff` on 1,000 real reports, beside Python merely parsing them. Exits 1 at a second or more."""

import json
import sys
import tempfile
import time
from pathlib import Path

from support.sandbox import Sandbox


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


with tempfile.TemporaryDirectory() as folder:
    box = Sandbox(Path(folder))
    box.add("conda-12.4")
    report = box.json("verify", "12.4", "--full")
    lines = [json.dumps(report | {"host": f"node{rank // 8}", "rank": rank}) for rank in range(1000)]
    lines[617] = lines[617].replace("9.10.2", "9.13.1")
    box.write("reports", "\n".join(lines))
    assert "Different: node77 (rank 617)\n" in box.cudaenv("diff", "reports", status=1).stdout
    parse = "import json; [json.loads(line) for line in open('reports')]"
    ours = min(seconds(lambda: box.cudaenv("diff", "reports", status=1)) for _ in range(5))
    python = min(seconds(lambda: box.run(sys.executable, "-c", parse)) for _ in range(5))
    print(f"1,000 reports: {ours * 1e3:.0f} ms, {ours / python:.1f}x as long as Python takes to parse them")
    sys.exit(ours >= 1)
