"""The prompt hook, in real interactive shells."""

import os
import time

import pytest
from support import trees
from support.needs import material, site_packages
from support.shells import ALL_SHELLS, SHELLS

every_shell = pytest.mark.parametrize("name", ALL_SHELLS)


@pytest.fixture(autouse=True)
def toolkits(box):
    box.add("conda-12.0", "conda-12.9")


@every_shell
def test_follows_the_pin_in_and_out(box, open_shell, name):
    project = box.project("project", "12.0")
    inner = box.project("project/a/inner", "12.9")
    shell = open_shell(name)
    before = shell.environment()
    assert shell.greeting == ""
    shell.cd(project / "a")
    assert shell.release() == "12.0"
    assert ".cuda-version" in shell.cd(inner)
    assert shell.release() == "12.9"
    shell.cd(box.home)
    assert shell.environment() == before


@every_shell
def test_notices_an_edited_pin_and_a_changed_default(box, open_shell, name):
    project = box.project("project", "12.0")
    shell = open_shell(name, cwd=project)
    assert shell.release() == "12.0"
    (project / ".cuda-version").write_text("12.9\n")
    shell.type("true")
    assert shell.release() == "12.9"
    (project / ".cuda-version").unlink()
    shell.type("true")
    assert shell.release() is None
    for version in ("12.0", "12.9"):
        box.cudaenv("global", version)
        shell.type("true")
        assert shell.release() == version
    box.cudaenv("global", "--unset")
    shell.type("true")
    assert shell.release() is None


@every_shell
def test_starts_no_process_when_nothing_changed(box, open_shell, name):
    project = box.project("project", "12.0")
    (project / "a/b").mkdir(parents=True)
    trees.empty_venv(box.home / "venv")
    shell = open_shell(name, cwd=project)
    shell.activate(box.home / "venv")
    if name in ("tcsh", "bash-4"):
        time.sleep(1.1)  # These see whole seconds, and ask again until the last change is that old.
    shell.type("cd .")
    work = shell.children_work()
    for line in ("cd .", "cd a/b", "cd ..", "cd .."):
        assert shell.type(line) == ""
    assert shell.children_work() == work
    shell.cd(box.home)
    assert shell.children_work() > work


@every_shell
def test_an_unmet_pin_reverts_and_is_told_once(box, open_shell, name):
    box.cudaenv("global", "12.9")
    project = box.project("project", "12.4")
    shell = open_shell(name)
    message = shell.cd(project)
    assert len(message.splitlines()) == 1
    assert "12.4" in message and "project/.cuda-version" in message and "12.0, 12.9" in message
    assert shell.export("PATH", '"$PATH":/nowhere') == ""
    assert shell.release() is None
    box.add("nvcc-12.4")
    shell.type("true")
    assert shell.release() == "12.4"


@every_shell
def test_use_overrides_the_pin_until_unset(box, open_shell, name):
    project = box.project("project", "12.0")
    shell = open_shell(name)
    before = shell.environment()
    shell.type("cudaenv use 12.9")
    assert shell.environment()["CUDAENV_VERSION"] == "conda-12.9-conda-12.9"
    assert "asks for 12.0, but this shell chose 12.9" in shell.cd(project)
    assert shell.release() == "12.9"
    shell.type("cudaenv use")
    assert shell.release() == "12.0"
    shell.type("cudaenv use -")
    assert shell.release() == "12.9"
    shell.type("cudaenv use system")
    assert shell.release() is None
    shell.type("cudaenv use --unset")
    assert shell.release() == "12.0"
    shell.cd(box.home)
    assert shell.environment() == before


@every_shell
def test_a_refused_use_leaves_the_shell_alone(open_shell, name):
    shell = open_shell(name)
    shell.type("cudaenv use 12.9")
    before = shell.environment()
    assert "12.0, 12.9" in shell.type("cudaenv use 9.2", status=1)
    shell.type("cudaenv use ../x", status=2)
    shell.type("cudaenv use 12.0 --bogus", status=2)
    assert "--no-verify" in shell.type("cudaenv use --help")
    assert shell.environment() == before


@every_shell
def test_a_failed_proof_stays_switched_and_stops_a_chain(box, open_shell, name):
    tree = trees.nvidia_tree(box.home / "cuda", "12.4", cublas=False)
    library = trees.replace(tree / "lib64/libcudart.so", (tree / "lib64/libcudart.so").read_bytes()[:50_000])
    box.cudaenv("add", tree)
    shell = open_shell(name)
    output = shell.type("cudaenv use 12.4 && touch built", status=3)
    assert library.name in output and "truncated" in output
    assert not (box.home / "built").exists()
    assert shell.release() == "12.4"
    shell.type("cudaenv use 12.4 --no-verify")


@every_shell
def test_undo_keeps_the_users_own_edits(open_shell, name):
    shell = open_shell(name, env={"CUDA_HOME": "/old", "LD_LIBRARY_PATH": ""})
    before = shell.environment()
    shell.type("cudaenv use 12.0")
    assert "" not in shell.environment()["LD_LIBRARY_PATH"].split(":")
    shell.export("PATH", '/mine:"$PATH"')
    shell.export("CUDACXX", "/my/nvcc")
    shell.type("cudaenv use 12.9 --libs none")
    assert shell.environment()["LD_LIBRARY_PATH"] == ""
    shell.type("cudaenv use --unset")
    assert shell.environment() == before | {"PATH": "/mine:" + before["PATH"], "CUDACXX": "/my/nvcc"}


@pytest.mark.parametrize("name", SHELLS)
def test_a_nested_shell_can_undo_what_it_inherits(box, open_shell, name):
    outer = open_shell(name)
    before = outer.environment()
    outer.cd(box.project("project", "12.0"))
    inherited = outer.environment()
    assert not [variable for variable in inherited if variable.startswith("_cudaenv")]
    inner = open_shell(name, env=inherited).environment()
    assert inner | {"SHLVL": ""} == before | {"SHLVL": ""}


@every_shell
def test_init_is_repeatable_and_keeps_the_status(box, open_shell, name):
    shell = open_shell(name, cwd=box.project("project", "12.0"))
    before = shell.environment()
    again = {"fish": "cudaenv init fish | source", "tcsh": 'eval "`cudaenv init tcsh`"'}
    shell.type(again.get(shell.kind, f'eval "$(cudaenv init {shell.kind})"'))
    assert shell.environment() == before
    shell.type("cd ..; sh -c 'exit 7'", status=7)
    assert shell.release() is None


@pytest.mark.parametrize("name", ["bash", "bash-4"])
@pytest.mark.parametrize(
    "setup",
    [
        "PROMPT_COMMAND='seen=$?; '",
        "PROMPT_COMMAND='seen=$? # a comment'",
        "PROMPT_COMMAND=('seen=$?' ':')",
        "export PROMPT_COMMAND='seen=$?'",
        "set -uo noclobber; IFS=x; shopt -s failglob nocasematch; PROMPT_COMMAND='seen=$?'",
    ],
)
def test_lives_beside_any_prompt_command(box, open_shell, name, setup):
    shell = open_shell(name, before=f"trap 'echo bye' EXIT; {setup}")
    shell.type('eval "$(cudaenv init bash)"')
    shell.type(f"cd '{box.project('project', '12.0')}'; (exit 5)", status=5)
    assert shell.type('echo "$seen"') == "5"
    assert shell.release() == "12.0"
    assert shell.type("declare -p PROMPT_COMMAND").count("_cudaenv_prompt") == 1
    assert shell.type("trap -p | grep -v SIG") == "trap -- 'echo bye' EXIT"
    assert ("PROMPT_COMMAND" in shell.environment()) == setup.startswith("export")
    assert shell.type("bash -c 'eval \"${PROMPT_COMMAND-}\"'") == ""


def test_zsh_options_do_not_matter(box, open_shell):
    tree = trees.nvidia_tree(box.home / "cuda", "12.4", cublas=False)
    box.cudaenv("add", tree)
    options = "setopt no_unset ksh_arrays sh_word_split warn_create_global rc_quotes"
    shell = open_shell("zsh", before=f"typeset -U PATH path; PATH=$PATH:{tree}/bin; {options}")
    before = shell.environment()
    assert shell.greeting == ""
    assert "cudaenv:" not in shell.type("cudaenv use 12.4")
    assert shell.environment()["PATH"].startswith(f"{tree}/bin")
    shell.type("cudaenv use --unset")
    assert shell.environment() == before


@pytest.mark.parametrize("name", ["zsh", "fish", "tcsh"])
def test_a_change_of_folder_switches_within_the_line(box, open_shell, name):
    box.project("project", "12.0")
    assert "release 12.0" in open_shell(name).type("cd project && nvcc --version")


@pytest.mark.parametrize("name", SHELLS)
def test_a_script_gets_the_pin_at_init(box, name):
    line = "cudaenv init fish | source" if name == "fish" else f'eval "$(cudaenv init {name})"'
    done = box.run(name, "-c", f"{line}; nvcc --version", cwd=box.project("project", "12.0"))
    assert "release 12.0" in done.stdout and done.stderr == ""


@every_shell
def test_the_selection_outlives_a_venv(box, open_shell, name):
    trees.empty_venv(box.home / "venv")
    shell = open_shell(name)
    before = shell.environment()
    shell.type("cudaenv use 12.0")
    shell.activate(box.home / "venv")
    shell.type("cudaenv use 12.9; cudaenv use 12.0; cudaenv use 12.9")
    assert "release 12.9" in shell.type("deactivate; nvcc --version")
    path = shell.environment()["PATH"].split(":")
    assert "cuda-12.9" in path[0] and ":".join(path[1:]) == before["PATH"]
    shell.activate(box.home / "venv")
    shell.type("cudaenv use --unset")
    shell.type("deactivate")
    assert shell.environment() == before


@pytest.mark.parametrize("name", SHELLS)
def test_the_selection_outlives_a_conda_environment(box, open_shell, name):
    conda = material("conda-python") / "bin/conda"
    hook = f"{conda} shell.fish hook | source" if name == "fish" else f'eval "$({conda} shell.{name} hook)"'
    prefix = box.home / "env"
    box.write("env/conda-meta/history", "")
    box.write("env/conda-meta/state", '{"env_vars": {"CUDA_HOME": "/from/conda"}}')
    (prefix / "bin").symlink_to(material("conda-12.4") / "bin")
    shell = open_shell(name, before=hook, env={"CONDA_AUTO_ACTIVATE_BASE": "false", "CUDA_HOME": "/mine"})
    before = shell.environment()
    shell.type("cudaenv use 12.0")
    shell.type(f"conda activate {prefix}")
    assert shell.release() == "12.0"
    shell.type("cudaenv use 12.9; cudaenv use 12.0; cudaenv use 12.9")
    shell.type("conda deactivate")
    shell.type("cudaenv verify")
    assert "cuda-12.0" not in str(shell.environment())
    shell.type("cudaenv use --unset")
    after = shell.environment()
    for variable in ("PATH", "LD_LIBRARY_PATH", "CUDA_HOME", "CUDACXX"):
        assert after.get(variable) == before.get(variable)


@every_shell
def test_follows_a_later_pip_install(box, open_shell, name):
    site = trees.empty_venv(box.home / "venv")
    shell = open_shell(name)
    shell.type("cudaenv use 12.9")
    shell.activate(box.home / "venv")
    plain = shell.environment()["LD_LIBRARY_PATH"]
    trees.install_wheels(site_packages("torch-cu12"), site, "cudnn")
    shell.type("true")
    wheels, rest = shell.environment()["LD_LIBRARY_PATH"].split(":", 1)
    assert rest == plain
    assert os.path.samefile(f"{wheels}/libcudnn.so", site / "nvidia/cudnn/lib/libcudnn.so.9")
    shell.type("deactivate")
    assert shell.environment()["LD_LIBRARY_PATH"] == plain


@pytest.mark.parametrize("name", [*SHELLS, "tcsh"])
@pytest.mark.parametrize("folder", ["two  words", "it's", 'a"b', "$HOME`id`", "工具包", "a:b", "b\\c!d*[e]"])
def test_odd_paths_work(box, open_shell, name, folder):
    tree = trees.nvidia_tree(box.home / folder / "cuda", "12.4", cublas=False)
    variables = {"CUDAENV_ROOT": box.home / folder / "state", "CUDA_HOME": folder}
    box.cudaenv("add", tree, env=variables)
    box.cudaenv("add", material("conda-12.9"), env=variables)
    shell = open_shell(name, env=variables)
    before = shell.environment()
    for version in ("12.4", "12.9"):
        shell.type(f"cudaenv use {version}")
        assert shell.release() == version
        if name == "bash":
            shell.type("cudaenv verify --full")
    shell.type("cudaenv use --unset")
    shell.cd(box.project(f"{folder}/project", "12.4"))
    assert shell.release() == "12.4"
    assert os.path.samefile(shell.environment()["CUDACXX"], tree / "bin/nvcc")
    shell.cd(box.home)
    assert shell.environment() == before


@pytest.mark.parametrize("name", [*SHELLS, "tcsh"])
def test_a_hostile_pin_neither_runs_nor_hangs(box, open_shell, name):
    shell = open_shell(name)
    fifo = box.project("fifo", "") / ".cuda-version"
    fifo.unlink()
    os.mkfifo(fifo)
    os.truncate(box.project("huge", "") / ".cuda-version", 50 << 30)
    (box.home / "zero").mkdir()
    (box.home / "zero/.cuda-version").symlink_to("/dev/zero")
    box.project("code", "$(touch ~/ran)`touch ~/ran`;touch ~/ran")
    for folder in ("fifo", "huge", "zero", "code"):
        message = shell.cd(box.home / folder)
        assert len(message.splitlines()) == 1 and f"{folder}/.cuda-version" in message
        assert shell.type("true") == ""
    assert not (box.home / "ran").exists()


def test_use_without_the_hook_does_not_pretend(box):
    done = box.cudaenv("use", "12.9", status=1)
    assert done.stdout == "" and "cudaenv init" in done.stderr and "nothing was switched" in done.stderr
