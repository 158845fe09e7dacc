"""Writes cudaenv/doctor/api_names.toml: the names that came to CUDA's headers, or left them, in each release.

    python3 scripts/api_names.py FOLDER

It fetches the headers into FOLDER, from about 1 GB of NVIDIA's wheels for each release.
Add a new release to RELEASES.
"""

import re
import subprocess
import sys
import tempfile
import textwrap
import zipfile
from collections import defaultdict
from pathlib import Path

RELEASES = ["11.8", *(f"12.{n}" for n in (0, 1, 2, 3, 4, 5, 6, 8, 9)), *(f"13.{n}" for n in range(6))]
PARTS = "cudart,nvrtc,nvml,cupti,cublas,cufft,cusparse,cusolver"
TABLE = Path(__file__).resolve().parent.parent / "cudaenv/doctor/api_names.toml"
HEADING = f"""\
# The names that only some releases from {RELEASES[0]} to {RELEASES[-1]} have in their headers.
# `until` is the first without them. A name that is from {RELEASES[0]} may be older.
# Written by scripts/api_names.py, and compiled into the program.
format = 1
"""

NO_CODE = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
NAME = re.compile(
    r"\b(?:PFN_)?(?:cu|cuda|cublas|cufft|cusparse|cusolver|cupti|nvrtc|nvml)[A-Z]\w+"
    r"|\b(?:CU|CUDA|CUBLAS|CUBLASLT|CUFFT|CUSPARSE|CUSOLVER|CUPTI|CUpti|NVRTC|NVML)_\w+|\bCU[a-z]\w+"
)
# Tags, profilers' callbacks and the like, which are most of the names, and which sources do not spell out.
UNSPELT = re.compile(r"_CBID_|_TILE_|_GPM_METRIC_|_v\d{4}|_(params|st|enum|ptsz|ptds|64)$|[Rr]eserved")


def fetch_headers(release: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder.parent) as downloads:
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-cache-dir", "-d", downloads]
        subprocess.run([*pip, f"cuda-toolkit[{PARTS}]=={release}.*"], check=True)
        headers = Path(downloads, "headers")
        for wheel in Path(downloads).glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(headers, [name for name in archive.namelist() if "/include/" in name])
        headers.rename(folder)


def names_in(folder: Path) -> set[str]:
    names: set[str] = set()
    for header in folder.rglob("*.h*"):
        if header.is_file() and not header.name.startswith("generated_"):  # CUPTI's copies of old calls.
            names.update(NAME.findall(NO_CODE.sub(" ", header.read_text(errors="replace"))))
    return {name for name in names if not UNSPELT.search(name)}


def rows_of(names: list[set[str]]) -> list[str]:
    """A row for each run of releases. A name that all have, or that left and came back, is in none."""
    by_run = defaultdict(list)
    for name in sorted(set().union(*names)):
        has = [index for index, own in enumerate(names) if name in own]
        if len(has) == has[-1] - has[0] + 1 < len(names):
            by_run[has[0], has[-1] + 1].append(name)
    rows = []
    for (first, end), members in sorted(by_run.items()):
        bounds = f'from = "{RELEASES[first]}"\n'
        bounds += f'until = "{RELEASES[end]}"\n' if end < len(names) else ""
        text = textwrap.fill(" ".join(members), 160, break_long_words=False)
        rows.append(f'[[span]]\n{bounds}names = """\n{text}"""\n')
    return rows


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    cache = Path(sys.argv[1]).resolve()
    cache.mkdir(parents=True, exist_ok=True)
    names = []
    for release in RELEASES:
        folder = cache / release
        if not folder.is_dir():
            fetch_headers(release, folder)
        names.append(names_in(folder))
    TABLE.write_text("\n".join([HEADING, *rows_of(names)]))


if __name__ == "__main__":
    main()
