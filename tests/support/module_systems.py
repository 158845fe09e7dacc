"""Real Lmod and real Environment Modules."""

from pathlib import Path

from support.needs import lacking, material

LMOD = Path("/usr/share/lmod/lmod/init/bash")


def init_line(system):
    script = LMOD if system == "lmod" else material("modules") / "init/bash"
    if not script.exists():
        lacking("Lmod")
    return f"source {script}"


def run(box, system, folder, script, env=None, **options):
    variables = {"MODULEPATH": folder, "LMOD_IGNORE_CACHE": "1"} | (env or {})
    return box.run("bash", "-c", f"{init_line(system)}\n{script}", env=variables, **options)
