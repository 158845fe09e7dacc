"""Races, kills, full disks and broken surroundings."""

import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import trees
from support.needs import BUILD, REPOSITORY
from support.shells import SHELLS

main_shells = pytest.mark.parametrize("name", [*SHELLS, "tcsh"])


def test_32_writers_at_once_lose_no_entry(box):
    roots = [trees.runtime_alone(box.home / f"t{number}") for number in range(32)]
    writers = [
        subprocess.Popen([box.program, "add", root], env=box.env, stdout=subprocess.DEVNULL) for root in roots
    ]
    assert [writer.wait() for writer in writers] == [0] * 32
    assert {toolkit["root"] for toolkit in box.toolkits().values()} == set(map(str, roots))


class Change:
    """One command, with how to put the old state back and how to read the state."""

    def __init__(self, box, command):
        tree = trees.nvidia_tree(box.home / "tree", "12.9")
        trees.runtime_alone(box.home / "more/one")
        box.cudaenv("add", tree)
        box.add("conda-12.0")
        box.cudaenv("global", "12.0")
        box.cudaenv("local", "12.0")
        box.write(".bashrc", "mine\n")
        (box.home / "link").symlink_to("old")
        view = Path(box.cudaenv("prefix", "12.0").stdout.strip())
        self.arguments, self.path = {
            "add": (["add", box.home / "more/one"], box.state / "registry.toml"),
            "scan": (["scan", box.home / "more"], box.state / "registry.toml"),
            "global": (["global", "12.9"], box.state / "global.toml"),
            "local": (["local", "12.9"], box.home / ".cuda-version"),
            "init": (["init", "bash", "--install"], box.home / ".bashrc"),
            "link": (["link", tree, "--path", box.home / "link"], box.home / "link"),
            "view": (["prefix", "12.0"], view),
        }[command]
        self.saved = self.path.read_bytes() if self.path.is_file() else None

    def reset(self):
        if self.path.is_symlink():
            self.path.unlink()
            self.path.symlink_to("old")
        elif self.path.is_dir():
            (self.path / ".cudaenv-view.toml").write_text('format = 1\nstamp = "old"\n')
        else:
            self.path.write_bytes(self.saved)

    def state(self):
        if self.path.is_symlink():
            return os.readlink(self.path)
        if self.path.is_dir():
            return str([(self.path / ".cudaenv-view.toml").read_text(), sorted(self.path.rglob("*"))])
        return self.path.read_bytes()


CHANGES = ["add", "scan", "global", "local", "init", "link", "view"]


@pytest.mark.parametrize("command", CHANGES)
def test_a_kill_leaves_the_old_state_or_the_new(box, command):
    """75 kills of each of the seven commands, spread over the time that the command takes here."""
    change = Change(box, command)
    change.reset()
    old, started = change.state(), time.monotonic()
    box.cudaenv(*change.arguments)
    duration, new = time.monotonic() - started, change.state()
    assert old != new
    generator, kills = random.Random(command), 0
    while kills < 75:
        change.reset()
        process = subprocess.Popen(
            [box.program, *change.arguments], env=box.env, cwd=box.home, stdout=subprocess.DEVNULL
        )
        time.sleep(generator.uniform(0, duration))
        process.kill()
        kills += process.wait() < 0
        duration *= 1.03 if process.returncode < 0 else 0.9
        assert change.state() in (old, new)
    box.cudaenv(*change.arguments)
    assert change.state() == new


@pytest.mark.parametrize("command", CHANGES)
@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_disk_that_takes_no_writes_leaves_the_old_state(machine, box, command, fault):
    change = Change(box, command)
    change.reset()
    inside = ["sh", "-c", 'readlink "$0" || cat "$0" || ls -R "$0"', change.path]
    if fault == "full":
        # The home's own files move to a small disk, and the toolkits are mounted back into it.
        script = """cp -al "$HOME" "$0"; mount -t tmpfs -o size=1m none "$HOME"; cd "$0"
            for name in .local .bashrc .cuda-version link; do cp -a $name "$HOME"; done
            for name in tree more; do mkdir "$HOME/$name"; mount --bind $name "$HOME/$name"; done
            cat /dev/zero > "$HOME/filler"; true"""
        box.run("sh", "-c", script, box.folder / "copy")
    else:
        box.run("mount", "--bind", "-o", "ro", box.home, box.home)
    old = box.run(*inside).stdout
    if (command, fault) == ("view", "read-only"):
        assert box.cudaenv(*change.arguments).stdout.startswith(box.env["TMPDIR"])
    else:
        read_only = "may not change" if command == "link" else "Read-only"
        assert ("No space" if fault == "full" else read_only) in box.cudaenv(
            *change.arguments, status=1
        ).stderr
    assert box.run(*inside).stdout == old


def assert_usable(shell, message):
    assert len(message.splitlines()) <= 1, message
    assert shell.type("true") == ""
    assert shell.type("/bin/echo fine") == "fine"


@main_shells
def test_a_deleted_working_folder(box, open_shell, name):
    box.add("conda-12.0", "conda-12.9")
    project = box.project("project", "12.0")
    shell = open_shell(name, cwd=project)
    shutil.rmtree(project)
    assert_usable(shell, shell.type("true"))
    assert "CUDA_HOME" not in shell.environment()
    shell.type("cudaenv use 12.9")
    assert "deleted" in shell.type("cudaenv local 12.9", status=1)


@main_shells
def test_a_deleted_build_folder_keeps_its_projects_pin(box, open_shell, name):
    box.add("conda-12.0", "conda-12.9")
    box.cudaenv("global", "12.9")
    build = box.project("project", "12.0") / "build"
    build.mkdir()
    shell = open_shell(name, cwd=build)
    build.rmdir()
    shell.export("PATH", '"$PATH":/nowhere')
    assert "cuda-12.0" in shell.environment()["CUDA_HOME"]
    for stale in ("-u PWD", "PWD=/"):
        assert "cuda-12.0" in shell.type(f"env {stale} cudaenv exec -- printenv CUDA_HOME")


@main_shells
def test_an_unset_home(box, open_shell, name):
    box.add("conda-12.0")
    shell = open_shell(name)
    shell.type({"fish": "set -e HOME", "tcsh": "unsetenv HOME"}.get(name, "unset HOME"))
    assert_usable(shell, shell.cd(box.project("project", "12.0")))
    assert "HOME" in shell.type("cudaenv scan", status=1)


def test_a_closed_pipe_or_a_full_output(box):
    box.add("conda-12.0")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([box.program, "list"], env=box.env, stdout=writer, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")
    assert "No space" in box.run("sh", "-c", "cudaenv list > /dev/full", status=1).stderr


@main_shells
def test_a_symlink_loop(box, open_shell, name):
    (box.home / "loop").mkdir()
    for link in (".cuda-version", "cuda"):
        (box.home / "loop" / link).symlink_to(link)
    (box.home / "loop/up").symlink_to("..")
    box.cudaenv("scan", box.home)
    box.cudaenv("add", box.home / "loop/cuda", status=2)
    shell = open_shell(name)
    assert_usable(shell, shell.cd(box.home / "loop"))


@pytest.mark.parametrize("name", SHELLS)
def test_an_unreadable_parent(machine, box, name):
    machine.install_tree("12.9")
    home = machine.add_user()
    inner = home / "closed/inner"
    inner.mkdir(parents=True)
    inner.parent.chmod(0o700)
    machine.as_user(box.program, "global", "12.9")
    line = "cudaenv init fish | source" if name == "fish" else f'eval "$(cudaenv init {name})"'
    done = machine.as_user(name, "-c", f"{line}; nvcc --version", cwd=inner)
    assert "release 12.9" in done.stdout and "cudaenv" not in done.stderr


@main_shells
def test_a_toolkit_removed_while_active(box, open_shell, name):
    box.cudaenv("add", trees.nvidia_tree(box.home / "tree", "12.9"))
    shell = open_shell(name)
    before = shell.environment()
    shell.type("cudaenv use 12.9")
    shutil.rmtree(box.home / "tree")
    message = shell.type("true")
    assert "missing" in message
    assert_usable(shell, message)
    shell.type("cudaenv use --unset")
    assert shell.environment() == before


@main_shells
def test_a_damaged_undo_record(box, open_shell, name):
    box.add("conda-12.0", "conda-12.9")
    shell = open_shell(name, cwd=box.project("one", "12.0"))
    message = shell.export("CUDAENV_UNDO", "'1:x,value:A;touch ran:y,end'")
    message += shell.cd(box.project("two", "12.9"))
    assert message.count("CUDAENV_UNDO") == 1
    assert_usable(shell, "")
    assert shell.release() == "12.9" and "cuda-12.0" not in shell.environment()["PATH"]


@main_shells
def test_the_binary_upgraded_or_removed_under_a_shell(box, open_shell, name):
    def install():
        for folder in ("bin", "libexec"):
            trees.place(BUILD / folder, box.home / "it's installed" / folder)

    install()
    box.program = box.home / "it's installed/bin/cudaenv"
    box.add("conda-12.0", "conda-12.9")
    shell = open_shell(name)
    shutil.rmtree(box.home / "it's installed")
    message = shell.cd(box.project("one", "12.0"))
    assert "gone" in message
    assert_usable(shell, message + shell.cd(box.home))
    install()
    shell.cd(box.project("two", "12.9"))
    assert shell.release() == "12.9"
    shutil.rmtree(box.home / "it's installed")
    rc_only = subprocess.run(
        [name, "-ic", "true"], env=box.env, capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert rc_only.returncode == 0 and "cudaenv" not in rc_only.stderr


def test_format_1_still_opens(box):
    samples = REPOSITORY / "tests/data/formats/1"
    for file in ("registry.toml", "global.toml", "config.toml"):
        box.write(box.state / file, (samples / file).read_bytes())
    listing = box.json("list")
    assert [(t["name"], t["version"], t["kind"], t["root"]) for t in listing["toolkits"]] == [
        ("old", "10.2", "conda", "/srv/conda/envs/old"),
        ("system-12.4", "12.4", "system", "/srv/cuda-12.4"),
    ]
    assert listing["toolkits"][0]["components"]["cudnn"] == "7.6.5"
    assert [addon["name"] for addon in listing["addons"]] == ["cudnn-8.9-cuda12"]
    assert box.cudaenv("global").stdout == "12.4 cudnn=8.9\n"
    box.add("conda-12.0")
    assert len(box.toolkits()) == 3 and "LD_LIBRARY_PATH" not in box.switched("12.0")
    box.write(".cuda-version", (samples / "cuda-version").read_bytes())
    assert box.cudaenv("local").stdout == "12.4 cudnn=8.9\n"
    switched = {"CUDAENV_UNDO": (samples / "undo-record").read_text().strip(), "CUDA_HOME": "/srv/cuda-12.4"}
    undone = box.switched("system", env=switched | {"PATH": "/srv/cuda-12.4/bin:/usr/bin"})
    assert (undone["PATH"], undone["CUDA_HOME"]) == ("/usr/bin", "/my cuda")


def test_a_link_record_of_format_1_still_undoes(machine, box):
    machine.path("/usr/local/cuda").symlink_to("/usr/local/cuda-12.4")
    record = (REPOSITORY / "tests/data/formats/1/link.toml").read_text()
    machine.write("/var/lib/cudaenv/links/cuda-7beb9b940315.toml", record)
    box.cudaenv("link", "--undo")
    assert os.readlink(machine.path("/usr/local/cuda")) == "cuda-11.8"
