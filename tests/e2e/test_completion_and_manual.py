import re

import pexpect
import pytest
from support.needs import REPOSITORY, program


@pytest.mark.parametrize("name", ["bash", "zsh", "fish"])
def test_tab_offers_registered_versions(box, name):
    box.add("conda-11.8", "conda-12.9")
    box.write(".zshrc", "autoload -U compinit; compinit -u\n")
    (box.home / ".local/share/fish/generated_completions").mkdir(parents=True)
    box.cudaenv("init", name, "--install")
    terminal = pexpect.spawn(program(name), ["-i"], env=box.environment({"TERM": "xterm"}), cwd=box.home)
    terminal.send("cudaenv loca\t11\tcudnn=8\t--for\t\rexit\r")
    terminal.expect(pexpect.EOF, timeout=60)
    assert (box.home / ".cuda-version").read_text() == "11.8\ncudnn=8.9\n"


def test_candidates(box):
    assert box.cudaenv("complete", "use", "--libs", "").stdout.split() == ["auto", "none", "toolkit"]
    assert box.cudaenv("complete", "add", "").stdout == ":folders\n"


def rendered(box, page):
    done = box.run(
        program("man"), "--warnings", "-l", REPOSITORY / "man" / page, env={"MANWIDTH": "300", "LANG": "C"}
    )
    assert done.stderr == ""
    return done.stdout


def test_every_command_and_option_is_in_the_manual(box):
    manual = rendered(box, "cudaenv.1")
    commands = box.cudaenv("complete", "").stdout.split()
    assert {"use", "verify", "link"} <= set(commands)
    for command in commands:
        section = re.search(rf"^   {command}\b.*?(?=^ {{0,3}}\S)", manual, re.M | re.S)
        assert section, f"{command} has no section"
        usage = box.cudaenv(command, "--help").stdout
        for word in re.findall(r"^  (--[a-z-]+)", usage, re.M) + re.findall(
            r"(?:Also: |,) cudaenv (\w+)", usage
        ):
            assert word in section.group(), f"{command} {word} is not in its section"


def test_every_stored_key_is_in_the_file_manual(box):
    manual = rendered(box, "cudaenv.5")
    samples = list((REPOSITORY / "tests/data/formats").glob("*/*.toml"))
    assert samples
    for sample in samples:
        for key in re.findall(r"^(\w+) =", sample.read_text(), re.M):
            assert re.search(rf"\b{key}\b", manual), f"{key} of {sample.name}"
