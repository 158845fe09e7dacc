"""Each output format of `env`, read back by its real consumer."""

import io
import json

import dotenv
import pytest
from support import module_systems, trees
from support.needs import program
from support.sandbox import parse_environment

ODD_TEXTS = [
    "two  words",
    "it's",
    'say "x"',
    "[exec touch ran]{a}]]",
    "$(touch ran)${HOME}",
    "a\nb",
    "工具!\\n",
]


def read_by_shell(box, name, text, env):
    file = box.write("script", text)
    flags = ["-f"] if name == "tcsh" else []
    return parse_environment(box.run(program(name), *flags, "-c", f"source {file}; env -0", env=env).stdout)


def read_github(text):
    """As the runner's own parser does: whichever of `=` and `<<` comes first decides."""
    values, lines = {}, iter(text.split("\n"))
    for line in filter(None, lines):
        name, _, rest = line.partition("=")
        if "<<" in name:
            name, end = name.split("<<")
            rest = "\n".join(iter(lines.__next__, end))
        values[name] = rest
    return values


def read_back(box, form, text, env):
    if form == "json":
        return json.loads(text)["set"]
    if form == "dotenv":
        return dotenv.dotenv_values(stream=io.StringIO(text))
    if form == "github":
        return read_github(text)
    if form in ("lmod", "tcl"):
        box.write("modules/cuda/x.lua" if form == "lmod" else "modules/cuda/x", text)
        system = "lmod" if form == "lmod" else "modules"
        script = "module load cuda/x && env -0"
        return parse_environment(
            module_systems.run(box, system, box.home / "modules", script, env=env).stdout
        )
    return read_by_shell(box, form, text, env)


@pytest.mark.parametrize("form", ["bash", "zsh", "fish", "tcsh", "json", "dotenv", "github", "lmod", "tcl"])
def test_odd_text_stays_text_or_is_refused(box, form):
    refused = []
    for number, odd in enumerate(ODD_TEXTS):
        tree = trees.nvidia_tree(box.home / odd / "cuda", "12.0")
        box.cudaenv("add", tree, "--name", f"odd{number}")
        env = {"LD_LIBRARY_PATH": f"/{odd}"}
        done = box.cudaenv("env", f"odd{number}", "--format", form, env=env, status=(0, 2))
        if done.returncode != 0:
            assert done.stdout == ""
            refused.append(odd)
            continue
        expected, values = box.switched(f"odd{number}", env=env), read_back(box, form, done.stdout, env)
        for name in ("CUDA_HOME", "CUDACXX", "CUDAENV_VERSION"):
            assert values[name] == expected[name]
        assert values["LD_LIBRARY_PATH"].split(":")[0] == expected["LD_LIBRARY_PATH"].split(":")[0]
        if form not in ("lmod", "tcl"):  # There the module system, not our file, carries the old value.
            assert values["LD_LIBRARY_PATH"] == expected["LD_LIBRARY_PATH"]
    assert not (box.home / "ran").exists()
    assert refused == {"tcsh": ["a\nb"], "dotenv": [ODD_TEXTS[i] for i in (1, 4, 5, 6)]}.get(form, [])


def test_evaluating_env_twice_piles_nothing_up(box):
    box.add("conda-12.0", "conda-12.9")
    script = 'for v in 12.0 12.9 12.9 system; do eval "$(cudaenv env $v)"; echo "$PATH"; done'
    paths = box.run("bash", "-c", script).stdout.splitlines()
    assert paths[1] == paths[2] and "cuda-12.0" not in paths[1] and paths[3] == box.env["PATH"]
