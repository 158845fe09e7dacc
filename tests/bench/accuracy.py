"""`explain` on the held-out reports. Exits 1 below 85% right first, or with a false alarm."""

import sys
import tempfile
from pathlib import Path

from support import reports
from support.sandbox import Sandbox

with tempfile.TemporaryDirectory() as folder:
    box = Sandbox(Path(folder))
    scores = [reports.score(box, file.stem) for file in reports.FOLDER.glob("*.held-out.tsv")]
faults, no_faults, false_alarms, listed = (
    sum(getattr(one, name) for one in scores) for name in ("faults", "no_faults", "false_alarms", "listed")
)
right = faults - (sum(len(one.wrong) for one in scores) - false_alarms)
print(
    f"right first: {right} of {faults} faults; listed: {listed}; false alarms: {false_alarms} of {no_faults}"
)
sys.exit(right < 0.85 * faults or false_alarms > 0)
