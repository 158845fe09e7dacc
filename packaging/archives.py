"""Packs one relocatable tree as a tarball, a .deb and a wheel.

Usage: archives.py STAGE OUTPUT
"""

import base64
import hashlib
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

SUMMARY = "Switch between CUDA toolkits, and prove the switch"
PROCESSOR = platform.machine()


def write_tarball(stage: Path, output: Path, version: str) -> Path:
    file = output / f"cudaenv-{version}-linux-{PROCESSOR}.tar.gz"
    owner = ["--owner=0", "--group=0", "--mode=u+w,go=rX"]
    subprocess.run(["tar", "-czf", file, *owner, "--transform=s|^\\.|cudaenv|", "-C", stage, "."], check=True)
    return file


def write_deb(stage: Path, output: Path, version: str) -> Path:
    architecture = {"x86_64": "amd64", "aarch64": "arm64"}[PROCESSOR]
    file = output / f"cudaenv_{version}_{architecture}.deb"
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        shutil.copytree(stage, root / "usr")
        (root / "usr/share/zsh/site-functions").rename(root / "usr/share/zsh/vendor-completions")
        shutil.copy(root / "usr/share/doc/cudaenv/LICENSE", root / "usr/share/doc/cudaenv/copyright")
        (root / "DEBIAN").mkdir()
        (root / "DEBIAN/control").write_text(
            f"Package: cudaenv\nVersion: {version}\nArchitecture: {architecture}\nSection: devel\n"
            f"Priority: optional\nMaintainer: The cudaenv maintainers\nDepends: libc6 (>= 2.17)\n"
            f"Recommends: ca-certificates\nDescription: {SUMMARY}\n"
        )
        subprocess.run(["chmod", "-R", "u+w,go=rX", root], check=True)
        subprocess.run(
            ["dpkg-deb", "--root-owner-group", "-Zgzip", "-b", root, file], check=True, capture_output=True
        )
    return file


def write_wheel(stage: Path, output: Path, version: str) -> Path:
    """The program is a script to the installer, and the rest is data, so both land under one prefix."""
    name, tag = f"cudaenv-{version}", f"py3-none-manylinux2014_{PROCESSOR}"
    members = {}
    for path in sorted(filter(Path.is_file, stage.rglob("*"))):
        place = "scripts/cudaenv" if path.parent == stage / "bin" else f"data/{path.relative_to(stage)}"
        members[f"{name}.data/{place}"] = (path.read_bytes(), path.stat().st_mode)
    metadata = {
        "METADATA": f"Metadata-Version: 2.1\nName: cudaenv\nVersion: {version}\n"
        f"Summary: {SUMMARY}\nLicense: MIT\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: cudaenv\nRoot-Is-Purelib: false\nTag: {tag}\n",
    }
    members |= {f"{name}.dist-info/{key}": (text.encode(), 0o100644) for key, text in metadata.items()}
    record = ""
    for member, (content, _) in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        record += f"{member},sha256={digest},{len(content)}\n"
    members[f"{name}.dist-info/RECORD"] = (f"{record}{name}.dist-info/RECORD,,\n".encode(), 0o100644)

    file = output / f"{name}-{tag}.whl"
    with zipfile.ZipFile(file, "w") as wheel:
        for member, (content, mode) in members.items():
            entry = zipfile.ZipInfo(member)
            entry.external_attr = mode << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return file


def main(stage: Path, output: Path) -> None:
    version = subprocess.check_output([stage / "bin/cudaenv", "--version"], text=True).split()[1]
    output.mkdir(parents=True, exist_ok=True)
    print(write_tarball(stage, output, version))
    print(write_wheel(stage, output, version))
    if shutil.which("dpkg-deb"):
        print(write_deb(stage, output, version))
    else:
        print("There is no dpkg-deb here, so no .deb was built.", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
