"""Small projects and packages for the tests of `build` and `inspect`."""

import json
import platform
import sys
import tarfile
import zipfile

from support import needs
from support.sandbox import activated

KERNEL = "__global__ void fill(int* value) { *value = 1; }\n"
PROGRAM = KERNEL + "int main() {}\n"

# A build backend that needs no download. It runs the package's `recipe`, and packs the libraries made.
BACKEND = """
import glob, runpy, zipfile

def build_wheel(folder, config_settings=None, metadata_directory=None):
    runpy.run_path("recipe.py")
    name = "kernels-1-py3-none-linux_x86_64.whl"
    files = {
        "kernels-1.dist-info/METADATA": "Metadata-Version: 2.1\\nName: kernels\\nVersion: 1\\n",
        "kernels-1.dist-info/WHEEL": "Wheel-Version: 1.0\\nTag: py3-none-linux_x86_64\\n",
        **{f"kernels/{library}": open(library, "rb").read() for library in glob.glob("*.so")},
    }
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
        record = "kernels-1.dist-info/RECORD"
        wheel.writestr(record, "".join(f"{path},,\\n" for path in [*files, record]))
    return name
""".replace("linux_x86_64", f"linux_{platform.machine()}")

COMPILE = (
    "import subprocess; subprocess.run('nvcc -shared -Xcompiler -fPIC k.cu -o libk.so'.split(), check=True)\n"
)


def package(box, recipe=COMPILE, requires=(), source=KERNEL):
    box.write(
        "kernels-1/pyproject.toml",
        f"[build-system]\nrequires = {json.dumps(list(requires))}\n"
        "build-backend = 'own'\nbackend-path = ['.']\n",
    )
    box.write("kernels-1/own.py", BACKEND)
    box.write("kernels-1/recipe.py", recipe)
    return box.write("kernels-1/k.cu", source).parent


def sdist_of(folder):
    """Returns a folder for --find-links."""
    links = folder.with_name("links")
    links.mkdir(exist_ok=True)
    with tarfile.open(links / f"{folder.name}.tar.gz", "w:gz") as archive:
        archive.add(folder, folder.name)
    return links


def pure_wheel(folder, name, needs=None):
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"import {needs}\n" if needs else "")
        requirement = f"Requires-Dist: {needs}\n" if needs else ""
        wheel.writestr(
            f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n{requirement}"
        )
        wheel.writestr(
            f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        wheel.writestr(f"{name}-1.dist-info/RECORD", "")


def new_venv(box, borrowing=None):
    """Activates an empty venv with pip and uv, or one that also sees another's packages. Returns its site."""
    venv = box.home / "venv"
    box.run(sys.executable, "-m", "venv", "--without-pip", venv)
    site = next(venv.glob("lib/python3*/site-packages"))
    tools = needs.materials.CACHE / "tools"
    for lent in borrowing.iterdir() if borrowing else tools.glob("lib/python3*/site-packages/pip"):
        if not lent.name.startswith(("ninja", "wheel")):
            (site / lent.name).symlink_to(lent)
    (venv / "bin/uv").symlink_to(tools / "bin/uv")
    box.env |= activated(venv) | {"PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    return site


def imitate_torch(box, site, cuda):
    """Its files, as far as cudaenv and a setup.py read them."""
    box.write(site / "torch/__init__.py", "from . import cuda\n")
    box.write(
        site / "torch/cuda.py",
        "def is_available(): return False\n"
        "device_count = current_device = get_device_capability = is_available\n",
    )
    box.write(site / "torch/version.py", f"__version__ = '2.6.0'\ncuda = {cuda!r}\n")
    box.write(site / "torch-2.6.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: torch\nVersion: 2.6.0\n")


def cubins(report):
    return [file["cubins"] for file in report["files"]]


def codes(report):
    return [finding["code"] for finding in report["findings"]]
