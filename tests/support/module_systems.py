"""Real Lmod and real Environment Modules."""

from pathlib import Path

from support.materials import CACHE
from support.needs import lacking, material

LMODS = [prefix / "lmod/lmod/init/bash" for prefix in (Path("/usr/share"), CACHE / "programs")]


def init_line(system):
    scripts = LMODS if system == "lmod" else [material("modules") / "init/bash"]
    script = next(filter(Path.exists, scripts), None) or lacking(system)
    return f"source {script}"


def run(box, system, folder, script, env=None, **options):
    variables = {"MODULEPATH": folder, "LMOD_IGNORE_CACHE": "1"} | (env or {})
    return box.run("bash", "-c", f"{init_line(system)}\n{script}", env=variables, **options)
