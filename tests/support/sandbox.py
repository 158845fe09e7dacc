"""A private HOME and a plain environment in which to run cudaenv."""

import json
import socket
import subprocess

from support.needs import CUDAENV, SYSTEM_PATH, material

# The statuses of a report that was made, whatever it found: neither bad usage nor a crash.
REPORTED = (0, 1)


def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{unused.getsockname()[1]}"


class Sandbox:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir()
        (folder / "tmp").mkdir()
        (folder / "tmp").chmod(0o1777)
        self.state = self.home / ".local/share/cudaenv"
        self.prefix = []  # Goes before every command, to enter a namespace.
        self.program = CUDAENV
        self.transcript = []  # All that commands and shells have printed.
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{CUDAENV.parent}:{SYSTEM_PATH}",
            "LANG": "C.UTF-8",
            "TMPDIR": str(folder / "tmp"),
            "CUDAENV_SITE": str(folder / "site"),
            "CUDAENV_MIRROR": closed_port(),  # So that no test asks NVIDIA's host.
        }

    def environment(self, changes=None):
        """The sandbox's variables with changes; None unsets one."""
        return {name: str(value) for name, value in (self.env | (changes or {})).items() if value is not None}

    def run(self, *command, env=None, cwd=None, status=0, stdin="", timeout=600):
        """Runs any command and asserts its exit status, which may be one of a tuple."""
        done = subprocess.run(
            [*self.prefix, *map(str, command)],
            env=self.environment(env),
            cwd=cwd or self.home,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
        )
        self.transcript += [done.stdout, done.stderr]
        assert done.returncode in (status if isinstance(status, tuple) else [status]), (
            f"{command} gave {done.returncode}\n{done.stdout}\n{done.stderr}"
        )
        return done

    def cudaenv(self, *arguments, **options):
        return self.run(self.program, *arguments, **options)

    def json(self, command, *arguments, **options):
        report = json.loads(self.cudaenv(command, "--json", *arguments, **options).stdout)
        assert report["schema"] == 1
        return report

    def add(self, *names):
        """Registers test materials by name."""
        for name in names:
            self.cudaenv("add", material(name))

    def toolkits(self, **options):
        return {toolkit["name"]: toolkit for toolkit in self.json("list", **options)["toolkits"]}

    def switched(self, *request, **options):
        """The environment that `exec` gives."""
        return parse_environment(self.cudaenv("exec", *request, "--", "/usr/bin/env", "-0", **options).stdout)

    def write(self, name, text, mode=None):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        if mode:
            path.chmod(mode)
        return path

    def project(self, name, pin):
        return self.write(f"{name}/.cuda-version", f"{pin}\n").parent

    def compile_library(self, name, source, *flags):
        """Builds a small shared library from C source; its soname is its file name."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        self.run(
            "gcc",
            "-shared",
            "-fPIC",
            "-xc",
            "-",
            "-o",
            path,
            f"-Wl,-soname,{path.name}",
            *flags,
            stdin=source,
        )
        return path


def parse_environment(text):
    return dict(entry.split("=", 1) for entry in text.split("\0") if entry)


def activated(venv):
    """The variables that activating a venv sets."""
    return {"VIRTUAL_ENV": venv, "PATH": f"{venv}/bin:{CUDAENV.parent}:{SYSTEM_PATH}"}
