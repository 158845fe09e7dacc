"""Real interactive shells on a terminal."""

import re
from dataclasses import dataclass
from pathlib import Path

import pexpect

from support.needs import material, program
from support.sandbox import parse_environment

SHELLS = ["bash", "zsh", "fish"]
ALL_SHELLS = [*SHELLS, "bash-4", "tcsh"]

# The rc file, what makes its prompt show the status, and the shell's flags.
SETUPS = {
    "bash": (".bashrc", "PS1='<<END:$?>>'\nunset HISTFILE\n", ["--noediting", "-i"]),
    "zsh": (".zshrc", "PROMPT='<<END:%?>>'\nunsetopt zle prompt_cr prompt_sp\n", ["-d", "-i"]),
    "tcsh": (".tcshrc", "set prompt = '<<END:%?>>'\nunset edit\nunset filec\n", ["-i"]),
    "fish": (
        ".config/fish/config.fish",
        "set fish_greeting\nset fish_autosuggestion_enabled 0\n"
        'function fish_prompt; echo -n "<<END:$status>>"; end\n'
        "function mark --on-event fish_preexec; echo -n '<<START>>'; end\n",
        ["-i"],
    ),
}
ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07]*\x07|\x1b\(B|[\r⏎¶]")


@dataclass
class Reply:
    status: int
    text: str


class Shell:
    def __init__(self, box, name, before="", hook=True, env=None, cwd=None):
        self.box = box
        self.kind = name.split("-")[0]
        path = material(name) / "bin/bash" if name == "bash-4" else program(name)
        rc_file, prompt, flags = SETUPS[self.kind]
        box.write(rc_file, prompt + before + "\n")
        for folder in (".local/share", ".cache"):  # Or fish 3, or 4, would start a process to fill it.
            (box.home / folder / "fish/generated_completions").mkdir(parents=True, exist_ok=True)
        if hook:
            box.cudaenv("init", self.kind, "--install")
        quiet = {"TERM": "dumb", "VIRTUAL_ENV_DISABLE_PROMPT": "1", "CONDA_CHANGEPS1": "false"}
        command = [*box.prefix, str(path), *flags]
        self.terminal = pexpect.spawn(
            command[0],
            command[1:],
            env=box.environment(quiet | (env or {})),
            cwd=str(cwd or box.home),
            encoding="utf-8",
            codec_errors="replace",
            echo=False,
            timeout=120,
            dimensions=(50, 2000),
        )
        self.terminal.delaybeforesend = None
        self.greeting = self.read_reply().text

    def read_reply(self):
        self.terminal.expect(r"<<END:(\d+)>>")
        self.box.transcript.append(self.terminal.before)
        return Reply(int(self.terminal.match.group(1)), ESCAPES.sub("", self.terminal.before).strip())

    def type(self, line, status=0):
        """Types a line, and returns all that the terminal showed up to the next prompt."""
        self.terminal.sendline(line)
        if self.kind == "fish":
            self.terminal.expect_exact("<<START>>")
        reply = self.read_reply()
        assert status in (None, reply.status), f"{line!r} gave {reply.status}\n{reply.text}"
        return reply.text

    def quote(self, text):
        text = str(text)
        if self.kind == "fish":
            return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
        quoted = "'" + text.replace("'", "'\\''") + "'"
        return quoted.replace("!", "\\!") if self.kind == "tcsh" else quoted

    def cd(self, folder):
        return self.type(f"cd {self.quote(folder)}")

    def export(self, name, code):
        """Sets a variable to shell code, which is not quoted."""
        forms = {"fish": f"set -gx {name} {code}", "tcsh": f"setenv {name} {code}"}
        return self.type(forms.get(self.kind, f"export {name}={code}"))

    def activate(self, venv):
        suffix = {"fish": ".fish", "tcsh": ".csh"}.get(self.kind, "")
        return self.type(f"source {self.quote(venv)}/bin/activate{suffix}")

    def environment(self):
        file = self.box.folder / "tmp/environment"
        self.type(f"/usr/bin/env -0 > {file}")
        variables = parse_environment(file.read_text())
        return {name: value for name, value in variables.items() if name not in ("_", "PWD", "OLDPWD")}

    def release(self):
        """The X.Y that `nvcc` answers in this shell, or None when there is no nvcc."""
        answer = self.type("nvcc --version", status=None)
        found = re.search(r"release (\d+\.\d+)", answer)
        assert found or re.search(r"command not found|unknown command", answer, re.I), answer
        return found and found.group(1)

    def children_work(self):
        """A number that grows whenever the shell has waited for any child."""
        return int(Path(f"/proc/{self.terminal.pid}/stat").read_text().rsplit(")", 1)[1].split()[8])

    def close(self):
        self.terminal.delayafterclose = self.terminal.ptyproc.delayafterclose = 0.01
        self.terminal.close(force=True)
