"""Gives the process that builds a package what isolation would have, beside the user's own torch."""

from __future__ import annotations

import importlib
import os
import shutil
import sys
from collections.abc import Sequence
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from cudaenv_tools import SETTINGS, Unavailable, folder_of, programs_in, tell_cudaenv

PROJECT = os.getcwd()

# What setup.py files import without declaring it.
UNDECLARED = {
    "Cython": "cython",
    "cffi": "cffi",
    "ninja": "ninja",
    "numpy": "numpy",
    "packaging": "packaging",
    "pkg_resources": "setuptools<80",
    "psutil": "psutil",
    "pybind11": "pybind11",
    "wheel": "wheel",
}


def add_to_path(folder: Path, first: bool = True) -> None:
    if str(folder) in sys.path:
        return
    sys.path.insert(0 if first else len(sys.path), str(folder))
    importlib.invalidate_caches()
    if first:
        os.environ["PYTHONPATH"] = f"{folder}:{os.environ.get('PYTHONPATH', '')}".rstrip(":")
        os.environ["PATH"] = f"{programs_in(folder)}:{os.environ.get('PATH', '')}".rstrip(":")


def helper(module: str) -> Any:
    """A library for this file's own use: pip's copy, which takes no download, or else a supplied one."""
    # Not by `import pip`, at which setuptools would switch its own distutils off.
    if pip := PathFinder.find_spec("pip"):
        if "pip" not in sys.modules and pip.loader:
            sys.modules["pip"] = module_from_spec(pip)
            pip.loader.exec_module(sys.modules["pip"])
        return importlib.import_module(f"pip._vendor.{module}")
    top = module.partition(".")[0]
    if not find_spec(top):
        add_to_path(folder_of(top))
    return importlib.import_module(module)


def installed_version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def supply(text: str, extras: Sequence[str] | None = None, first: bool = True) -> None:
    """Makes a requirement importable, with what it depends on, unless the user's Python meets it.

    `extras` are those of the requirement that depends on this one.
    """
    wanted = helper("packaging.requirements").Requirement(text)
    if wanted.marker and not any(wanted.marker.evaluate({"extra": extra}) for extra in extras or [""]):
        return
    version = installed_version(wanted.name)
    # Whatever is declared, the result must suit the framework and the packages on it that will load it.
    is_frameworks = SETTINGS["framework"] and wanted.name.lower().startswith(SETTINGS["framework"])
    if version and (is_frameworks or wanted.specifier.contains(version, prereleases=True)):
        return
    plain = f"{wanted.name} @ {wanted.url}" if wanted.url else f"{wanted.name}{wanted.specifier}"
    folder = folder_of(plain)
    if str(folder) in sys.path:
        return
    add_to_path(folder, first)
    if extras is None:
        tell_cudaenv(f"supplied {plain}")
    if wanted.name.lower() == "setuptools" and first:
        use_its_distutils()
    for distribution in metadata.distributions(path=[str(folder)]):
        for needed in distribution.requires or []:
            supply(needed, ["", *wanted.extras])


def use_its_distutils() -> None:
    """Python has run the start-up hook of the user's setuptools, if any, and not the supplied one's."""
    if earlier := sys.modules.pop("_distutils_hack", None):
        earlier.remove_shim()
    if find_spec("_distutils_hack"):
        importlib.import_module("_distutils_hack").add_shim()


def declared_requirements() -> tuple[list[str], str]:
    """With the name of the build backend."""
    system: dict[str, Any] = {}
    if os.path.exists("pyproject.toml"):
        toml = importlib.import_module("tomllib") if sys.hexversion >= 0x030B0000 else helper("tomli")
        system = toml.loads(Path("pyproject.toml").read_text(encoding="utf-8-sig")).get("build-system", {})
    return list(system.get("requires", [])), system.get("build-backend", "setuptools")


def supply_or_say(requirement: str, first: bool = True) -> None:
    try:
        supply(requirement, first=first)
    except Unavailable as reason:
        print(f"cudaenv: could not supply {requirement}: {reason}", file=sys.stderr)


def supply_declared() -> None:
    requirements, backend = declared_requirements()
    # Before 65.5 it ignores the setting that makes it rebuild.
    if backend.startswith("setuptools") and version_of_setuptools() < (65, 5):
        supply_or_say("setuptools>=65.5,<80")
    for requirement in requirements:
        supply_or_say(requirement)
    if backend.startswith("setuptools") and version_of_setuptools() < (70, 1):
        supply_or_say("wheel")
    if os.path.exists("CMakeLists.txt") and not shutil.which("cmake"):
        supply_or_say("cmake<4")


def version_of_setuptools() -> tuple[int, ...]:
    return tuple(
        int(field) for field in (installed_version("setuptools") or "0").split(".")[:2] if field.isdigit()
    )


def is_projects(frame: FrameType | None) -> bool:
    while frame and frame.f_code.co_filename.startswith("<frozen"):
        frame = frame.f_back
    if not frame:
        return False
    # setuptools runs the text of setup.py under no file name.
    file = os.path.abspath(frame.f_globals.get("__file__") or frame.f_code.co_filename)
    return file.startswith(PROJECT + os.sep) and "site-packages" not in file[len(PROJECT) :]


def show_a_gpu(cuda: Any) -> None:
    """Many a setup.py skips CUDA, or asks which GPU to compile for, by what torch sees on this machine."""

    def answer_project(name: str, value: object) -> None:
        real = getattr(cuda, name)

        def answer(*arguments: object, **named: object) -> object:
            if not is_projects(sys._getframe(1)):
                return real(*arguments, **named)
            if name == "is_available" and not real():
                tell_cudaenv("told setup.py that there is a GPU, since it asks torch for one")
            return value

        setattr(cuda, name, answer)

    answer_project("is_available", True)
    answer_project("device_count", 1)
    answer_project("current_device", 0)
    answer_project("get_device_capability", tuple(SETTINGS["capability"]))


class GpuForSetup:
    """Changes torch.cuda as soon as it has been imported."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "torch.cuda" else None
        if spec and spec.loader:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_change(module: ModuleType) -> None:
                execute(module)
                show_a_gpu(module)

            loader.exec_module = execute_and_change
        return spec


class UndeclaredTools:
    """The last finder, which is asked only for what is missing."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in UNDECLARED or not is_projects(sys._getframe(1)):
            return None
        supply_or_say(UNDECLARED[name], first=name != "pkg_resources")
        return PathFinder.find_spec(name)


def prepare() -> None:
    try:
        supply_declared()
    except (Unavailable, ValueError) as reason:
        print(f"cudaenv: could not read the build requirements: {reason}", file=sys.stderr)
    sys.meta_path.append(UndeclaredTools())
    if SETTINGS["framework"] == "torch":
        sys.meta_path.insert(0, GpuForSetup())
