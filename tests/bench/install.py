"""Times `cudaenv install` from a loopback mirror against curl, sha256sum and tar on each archive in turn,
and measures its memory with small and large archives. The time needs an otherwise idle machine.
An argument sets the number of rounds.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.mirror import Mirror
from support.sandbox import Sandbox

BY_HAND = """set -e
curl -sSfo archive "$1"
echo "$2  archive" | sha256sum -c --quiet
tar -xf archive --strip-components=1"""


def by_hand(box, mirror):
    manifest = json.loads((mirror.folder / "cuda/redist/redistrib_12.8.1.json").read_text())
    for component in manifest.values():
        if isinstance(component, dict):
            entry = component["linux-x86_64"]
            url = f"{mirror.url}/cuda/redist/{entry['relative_path']}"
            box.run("sh", "-c", BY_HAND, "sh", url, entry["sha256"])


def install_command(box, mirror, *request):
    return [box.program, "install", *request, "--from", "nvidia", "--mirror", mirror.url, "--yes"]


def empty_home(box):
    shutil.rmtree(box.home)
    box.home.mkdir()


def seconds_of(box, action):
    empty_home(box)
    started = time.monotonic()
    action()
    return time.monotonic() - started


def downloader_peak(box, command):
    """The downloader's peak resident memory in kB. The compiler in the final check has its own."""
    empty_home(box)
    peak = 0
    with subprocess.Popen(
        command, env=box.environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            try:
                for child in Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split():
                    status = Path(f"/proc/{child}/status").read_text()
                    if "cudaenv-downl" in status:
                        peak = max(peak, int(status.split("VmHWM:")[1].split()[0]))
            except (OSError, IndexError):
                pass  # It ended between the two reads.
            time.sleep(0.005)
    assert run.returncode == 0 and peak > 0
    return peak


def main(rounds):
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(Path(folder))
        mirror = Mirror(Path(folder) / "mirror").offer("12.4", "12.8", "cudnn")
        ours, theirs = [], []
        for _ in range(rounds):
            theirs.append(seconds_of(box, lambda: by_hand(box, mirror)))
            ours.append(seconds_of(box, lambda: box.run(*install_command(box, mirror, "12.8"))))
            print(
                f"by hand {theirs[-1]:.1f} s, cudaenv {ours[-1]:.1f} s, load {os.getloadavg()[0]:.1f}",
                flush=True,
            )
        print(f"time: {min(ours) / min(theirs):.2f} of curl, sha256sum and tar (the best round of each)")
        small = downloader_peak(box, install_command(box, mirror, "12.4", "--profile", "minimal"))
        large = downloader_peak(box, install_command(box, mirror, "12.4", "cudnn"))
        print(
            f"memory: {small} kB with archives up to 61 MB, {large} kB up to 1 GB; {large / small:.2f} times"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
