"""`link`, in a private mount namespace with the real update-alternatives, ldconfig and sudo."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import trees
from support.machine import USER
from support.needs import material

LINK = "/usr/local/cuda"

POLLER = """
import os, select, sys
looks = misses = 0
while not select.select([0], [], [], 0)[0]:
    looks += 1
    misses += not os.path.exists("/usr/local/cuda/bin/nvcc")
print(looks, misses)
"""


@pytest.fixture
def debs(machine, box):
    """Two toolkits as NVIDIA's debs leave them."""
    for release in ("12.0", "12.9"):
        tree = machine.install_tree(release)
        box.run(
            "update-alternatives",
            "--log",
            "/dev/null",
            "--install",
            LINK,
            "cuda",
            tree,
            release.replace(".", ""),
        )
    machine.write("/etc/ld.so.conf.d/000_cuda.conf", f"{LINK}/{trees.TARGET}/lib\n")
    machine.ldconfig()


def alternatives(box):
    return box.run("update-alternatives", "--query", "cuda").stdout


def runtime_of_a_plain_build(box):
    source = "#include <cstdio>\nint main() { int v; cudaRuntimeGetVersion(&v);"
    source += ' printf("%d %d", CUDART_VERSION, v); }'
    box.write("plain.cu", source)
    return box.run("sh", "-c", f"{LINK}/bin/nvcc -cudart shared plain.cu && ./a.out").stdout


def test_switches_through_alternatives_and_undoes(box, debs):
    before = alternatives(box)
    assert "update-alternatives (group cuda, auto mode)" in box.cudaenv("link").stdout
    steps = box.cudaenv("link", "12.0", "--dry-run").stdout.splitlines()
    assert steps == ["update-alternatives --set cuda /usr/local/cuda-12.0", "ldconfig -X"]
    assert alternatives(box) == before
    assert box.json("link", "12.0")["components"]["cudart"]["status"] == "ok"
    assert "Status: manual" in alternatives(box)
    assert runtime_of_a_plain_build(box) == "12000 12000"
    box.cudaenv("link", "--undo")
    assert alternatives(box) == before
    assert box.json("link")["version"] == "12.9"
    box.cudaenv("link", "--undo", status=1)


def test_reruns_ldconfig_for_another_major_and_a_view(machine, box, debs):
    before = alternatives(box)
    trees.place(material("wheels-cu13") / "lib", machine.path("/opt/wheels/lib"))
    box.run("sh", "-c", "umask 077; cudaenv link /opt/wheels")
    view = box.json("link")["target"]
    assert view.startswith("/var/lib/cudaenv/views/") and machine.path(view).stat().st_mode & 0o777 == 0o755
    assert runtime_of_a_plain_build(box) == "13000 13000"
    box.cudaenv("link", "--undo")
    assert alternatives(box) == before
    assert "libcudart.so.13" not in box.run("/sbin/ldconfig", "-p").stdout
    assert not box.state.exists()


def test_rolls_back_when_the_loader_still_gives_another(machine, box, debs):
    machine.write("/etc/ld.so.conf", "/usr/local/cuda-12.9/lib64\ninclude /etc/ld.so.conf.d/*.conf\n")
    before = alternatives(box)
    done = box.cudaenv("link", "12.0", status=1)
    assert "libcudart.so.12.9" in done.stdout and "back as it was" in done.stderr
    assert "/etc/ld.so.conf lists another toolkit" in done.stderr
    assert alternatives(box) == before and not list(machine.path("/etc/ld.so.conf.d").glob("*cudaenv*"))


def test_a_broken_toolkit_is_never_linked(machine, box):
    trees.replace(machine.path(machine.install_tree("12.9")) / "lib64/libcudart.so", b"")
    refusal = box.cudaenv("link", "12.9", status=1)
    assert "libcudart" in refusal.stdout + refusal.stderr
    assert box.json("link")["type"] == "absent"


@pytest.mark.parametrize("managed", [False, True])
def test_a_reader_never_finds_the_link_missing(machine, box, request, managed):
    if managed:
        request.getfixturevalue("debs")
    else:
        machine.install_tree("12.0")
        machine.path(LINK).symlink_to(machine.install_tree("12.9"))
    shutil.rmtree(machine.path("/etc/ld.so.conf.d"))  # With no ldconfig, the switches come thick and fast.
    machine.ldconfig()
    poller = subprocess.Popen(
        [*box.prefix, sys.executable, "-c", POLLER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    rounds = 25 if managed else 250
    box.run(
        "sh", "-ec", f"for i in $(seq {rounds}); do cudaenv link 12.0; cudaenv link 12.9; done > /dev/null"
    )
    looks, misses = map(int, poller.communicate()[0].split())
    assert looks > 2 * rounds and misses == 0


@pytest.mark.parametrize("target", ["12.0", "12.9"])
def test_a_real_folder_is_only_ever_moved_aside(machine, box, target):
    folder = trees.nvidia_tree(machine.path(LINK), "12.0")
    inode = folder.stat().st_ino
    machine.install_tree("12.9")
    box.cudaenv("scan")
    assert "--move-aside" in box.cudaenv("link", target, status=1).stderr
    box.cudaenv("link", target, "--move-aside")
    assert os.readlink(folder) == f"{LINK}-{target}"
    assert machine.path(f"{LINK}-12.0").lstat().st_ino == inode
    box.cudaenv("verify", "12.0")
    box.cudaenv("link", "--undo")
    assert folder.lstat().st_ino == inode and not os.path.lexists(machine.path(f"{LINK}-12.0"))


def test_undo_does_not_overwrite_someone_elses_change(machine, box):
    box.cudaenv("link", machine.install_tree("12.9"))
    box.run("ln", "-sfn", "/elsewhere", LINK)
    box.cudaenv("link", "--undo", status=1)
    assert os.readlink(machine.path(LINK)) == "/elsewhere"


def test_without_permission_it_prints_a_sudo_line_that_works(machine, box):
    trees.old_tree(machine.path("/usr/local/cuda-10.2"), machine.path("/opt/elsewhere"))
    home = machine.add_user()
    message = machine.as_user("cudaenv", "link", "10.2", status=1).stderr
    assert "cudaenv use 10.2" in message and not os.path.lexists(machine.path(LINK))
    line = shlex.split(re.search(r"sudo .*", message).group())
    assert line == ["sudo", "/opt/tool/bin/cudaenv", "link", "/usr/local/cuda-10.2"]
    machine.as_user(*line)
    assert os.readlink(machine.path(LINK)) == "/usr/local/cuda-10.2"
    machine.as_user("sudo", box.program, "link", "--undo")
    assert not os.path.lexists(machine.path(LINK)) and list(home.iterdir()) == []


@pytest.mark.parametrize("sudo", [["sudo"], ["sudo", "-E"]])
def test_under_sudo_it_probes_as_the_caller_and_leaves_that_home_alone(machine, box, sudo):
    home = machine.add_user()
    tree = trees.old_tree(machine.path("/usr/local/cuda-10.2"), machine.path("/opt/elsewhere"))
    log = box.folder / "tmp/probed-as"
    (tree / "bin/nvcc").write_text((tree / "bin/nvcc").read_text() + f"id -u >> {log}\n")
    theirs = trees.nvidia_tree(home / "toolkit", "12.9")
    shutil.chown(theirs, USER)
    machine.as_user("cudaenv", "add", theirs, "--name", "mine")
    machine.as_user(*sudo, box.program, "link", "10.2")
    assert set(log.read_text().split()) == {str(USER)}
    assert "--allow-user-owned" in machine.as_user(*sudo, box.program, "link", "mine", status=1).stderr
    machine.as_user(*sudo, box.program, "link", "mine", "--allow-user-owned")
    assert {path.lstat().st_uid for path in (home / ".local").rglob("*")} == {USER}

    registry = home / ".local/share/cudaenv/registry.toml"
    registry.write_text(registry.read_text().replace('"12.9', '"11.8'))
    assert "11.8" in machine.as_user("cudaenv", "list").stdout
    machine.as_user(*sudo, box.program, "link", "11.8", "--allow-user-owned", status=1)


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("chown 4242 /opt/parent", "belongs to user 4242"),
        ("chmod o+w /opt/parent/cuda/bin", "can write"),
        ("chown :4242 /opt/parent && chmod g+w /opt/parent", "can write"),
        ("chmod g+w /opt/parent/cuda/bin", "can write"),
        ("setfacl -m u:4242:rwx /opt/parent", "can write"),
        ("setfacl -m g:4242:rw /opt/parent/cuda/bin/nvcc.profile", "can write"),
        ("chmod g+w /opt/parent/cuda/bin/nvcc.profile; sed -i '/^root:/s/$/member/' /etc/group", "can write"),
        (
            "chmod g+w /opt/parent/cuda/bin/nvcc.profile; echo svc:x:77:0::/:/bin/sh >>/etc/passwd",
            "can write",
        ),
        ("chmod 700 /opt/parent", "cannot read"),
        ("chmod 600 /opt/parent/cuda/bin/nvcc.profile", "cannot read"),
        ("mkdir -m 777 /opt/open && ln -s /opt/open/x /opt/parent/cuda/lib64/libx.so", "can write"),
    ],
)
def test_the_default_link_refuses_what_users_control_or_cannot_read(machine, box, command, reason):
    machine.add_user()
    trees.nvidia_tree(machine.path("/opt/parent/cuda"), "12.9")
    box.run("sh", "-ec", command)
    assert reason in box.cudaenv("link", "/opt/parent/cuda", status=1).stderr
    box.cudaenv("link", "/opt/parent/cuda", "--path", box.home / "mine")
    box.cudaenv("link", "/opt/parent/cuda", "--allow-user-owned")
