"""A private mount namespace with its own /usr/local, /opt, /etc, /var/lib, /var/cache and /sys/module."""

import shutil
import subprocess
from pathlib import Path

from support import needs, trees

USER = 4242

MOUNTS = """set -e
for folder in usr/local opt etc var/lib var/cache sys/module; do mount --bind "$1/$folder" "/$folder"; done
echo ready
exec cat"""


class Machine:
    """Makes every command of a sandbox run in the namespace. `path()` reaches its files from outside."""

    def __init__(self, box):
        needs.mount_namespace()
        self.box = box
        self.root = box.folder / "machine"
        for folder in (
            "usr/local/bin",
            "opt",
            "var/lib/dpkg/alternatives",
            "var/cache/ldconfig",
            "sys/module",
        ):
            (self.root / folder).mkdir(parents=True)
        subprocess.run(["cp", "-a", "/etc", self.root / "etc"], capture_output=True)
        for leftover in [
            *self.path("/etc/ld.so.conf.d").glob("*"),
            *self.path("/etc/alternatives").glob("cuda*"),
        ]:
            if "cuda" in leftover.name or "cuda" in leftover.read_text():
                leftover.unlink()
        # Where any user can run it.
        for folder in ("bin", "libexec"):
            trees.place(needs.BUILD / folder, self.path("/opt/tool") / folder)
        self.holder = subprocess.Popen(
            ["unshare", "-m", "--propagation", "private", "sh", "-c", MOUNTS, "sh", self.root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.holder.stdout.readline() == b"ready\n"
        # nsenter loses the working folder, and a descriptor for it would be outside the namespace.
        enter = f'exec nsenter -m -t {self.holder.pid} /usr/bin/env -C "$(pwd)" "$@"'
        box.prefix = ["/bin/sh", "-c", enter, "sh"]
        box.program = Path("/opt/tool/bin/cudaenv")
        box.env["PATH"] = f"/opt/tool/bin:/usr/local/bin:{needs.SYSTEM_PATH}"
        self.ldconfig()

    def path(self, inside):
        return self.root / str(inside).lstrip("/")

    def write(self, inside, text):
        self.path(inside).parent.mkdir(parents=True, exist_ok=True)
        self.path(inside).write_text(text)

    def ldconfig(self):
        self.box.run(needs.program("ldconfig"), "-X")

    def install_tree(self, release, **options):
        trees.nvidia_tree(self.path(f"/usr/local/cuda-{release}"), release, **options)
        return Path(f"/usr/local/cuda-{release}")

    def add_user(self):
        """A real unprivileged user who may use sudo. Returns that user's home."""
        needs.real_root()
        home = self.box.folder / "member"
        home.mkdir()
        shutil.chown(home, USER, USER)
        for file, line in {
            "passwd": f"member:x:{USER}:{USER}::{home}:/bin/sh",
            "group": f"member:x:{USER}:",
            "shadow": "member:*:19000::::::",
            "sudoers": "Defaults !fqdn, !use_pty\nmember ALL=(ALL) NOPASSWD:SETENV: ALL",
        }.items():
            with self.path(f"/etc/{file}").open("a") as opened:
                opened.write(line + "\n")
        return home

    def as_user(self, *command, env=None, **options):
        home = self.box.folder / "member"
        become = [needs.program("setpriv"), f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
        return self.box.run(*become, *command, env={"HOME": home} | (env or {}), **{"cwd": home} | options)

    def close(self):
        self.holder.communicate()
