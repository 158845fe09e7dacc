"""Real NVIDIA files, rearranged into the layouts that no package here supplies.

Files are hard links into the cache where possible: replace one, and never write into it or chmod it.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from support.needs import material

TARGET = "targets/x86_64-linux"


def place(source, destination):
    """Copies a file, a link that stays in its folder, or a whole tree."""
    source, destination = Path(source), Path(destination)
    destination.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink() and "/" not in os.path.normpath(os.readlink(source)):
        destination.symlink_to(os.readlink(source))
    elif source.is_dir():
        destination.mkdir(exist_ok=True)
        for child in source.iterdir():
            place(child, destination / child.name)
    else:
        try:
            os.link(source.resolve(), destination)
        except OSError:
            shutil.copy2(source, destination)


def place_all(folder, pattern, destination):
    sources = sorted(Path(folder).glob(pattern))
    assert sources, f"nothing matches {pattern} in {folder}"
    for source in sources:
        place(source, Path(destination) / source.name)


def replace(path, content):
    """Gives a file new bytes without touching the cached one that it is linked to."""
    real = Path(path).resolve()
    real.unlink()
    real.write_bytes(content)
    return real


STANDARD_PROFILE = """
TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(CICC_PATH):$(_HERE_):
INCLUDES += "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)"
"""


def add_bare_names(folder):
    for library in sorted(folder.glob("lib*.so.*")):
        bare = folder / (library.name.split(".so")[0] + ".so")
        if not bare.is_symlink():
            bare.symlink_to(library.name)


def nvidia_tree(root, release, cublas=True):
    """A tree as NVIDIA's debs lay it out, from conda's 12.x of that release.

    Without its cuBLAS, 12.4 is small enough for the quick tier, as 12.0 and 12.9 are.
    """
    prefix = material("nvcc-12.4" if release == "12.4" and not cublas else f"conda-{release}")
    for tool in ("nvcc", "ptxas", "cudafe++", "fatbinary", "nvlink", "crt"):
        place(prefix / "bin" / tool, root / "bin" / tool)
    (root / "bin/nvcc.profile").write_text(STANDARD_PROFILE)
    place(prefix / "nvvm", root / "nvvm")
    for folder, link in (("include", "include"), ("lib", "lib64")):
        place(prefix / TARGET / folder, root / TARGET / folder)
        (root / link).symlink_to(f"{TARGET}/{folder}")
    add_bare_names(root / TARGET / "lib")
    return root


def tree_from_debian(root):
    """11.2 as NVIDIA's runfile lays it out, from Debian's packages of the same files."""
    usr = material("debian-11") / "usr"
    compiler = usr / "lib/nvidia-cuda-toolkit"
    for tool in ("nvcc", "crt"):
        place(compiler / "bin" / tool, root / "bin" / tool)
    for tool in ("ptxas", "cudafe++", "fatbinary", "nvlink"):
        place(usr / "bin" / tool, root / "bin" / tool)
    (root / "bin/nvcc.profile").write_text(STANDARD_PROFILE)
    place(compiler / "bin/cicc", root / "nvvm/bin/cicc")
    place(compiler / "libdevice", root / "nvvm/libdevice")
    place(usr / "include", root / TARGET / "include")
    for pattern in ("libcudart*", "libcudadevrt.a"):
        place_all(usr / "lib/x86_64-linux-gnu", pattern, root / TARGET / "lib")
    for folder, link in (("include", "include"), ("lib", "lib64")):
        (root / link).symlink_to(f"{TARGET}/{folder}")
    return root


def old_tree(root, cublas_prefix):
    """10.2 as its debs lay it out, with cuBLAS outside. No package here has that nvcc, so it is a script."""
    libraries = material("conda-10.2") / "lib"
    place_all(libraries, "libcudart.so*", root / TARGET / "lib")
    place_all(libraries, "libcublas*.so*", cublas_prefix / "lib/x86_64-linux-gnu")
    (root / "lib64").symlink_to(f"{TARGET}/lib")
    (root / "version.txt").write_text("CUDA Version 10.2.89\n")
    (root / "bin").mkdir()
    (root / "bin/nvcc").write_text("#!/bin/sh\necho 'Cuda compilation tools, release 10.2, V10.2.89'\n")
    (root / "bin/nvcc").chmod(0o755)
    (root / "bin/nvcc.profile").write_text(STANDARD_PROFILE)
    return root


def runtime_alone(root):
    """The smallest toolkit: a real cudart 11.8, and no compiler."""
    place_all(material("runtime-cu11") / "nvidia/cuda_runtime/lib", "libcudart.so*", root / "lib64")
    return root


def cudnn_archive(root, source="conda-12.4", libraries="lib"):
    """An unpacked cuDNN archive."""
    place_all(material(source) / "lib", "libcudnn*", root / libraries)
    place_all(material(source) / "include", "cudnn*", root / "include")
    return root


def empty_venv(folder):
    """A real venv, and its site-packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return next(folder.glob("lib/python3*/site-packages"))


def install_wheels(source, site, *packages):
    """What pip would leave for these `nvidia/*` folders, taken from another site-packages."""
    for package in packages:
        place(source / "nvidia" / package, site / "nvidia" / package)
        place_all(source, f"nvidia_{package}*.dist-info", site)
