"""`install RUNFILE`. A script that behaves as NVIDIA's is reported to unpacks a real tree."""

import shutil
import tarfile

import pytest
from support import needs, trees
from support.installing import published, statuses
from support.machine import USER
from support.sandbox import REPORTED

NAME = "cuda_12.9.1_575.57.08_linux.run"
LOG = "cuda-installer.log"
SCRIPT = """#!/bin/sh
{first}
echo "the installer's log" > /tmp/cuda-installer.log || kill -SEGV $$
for argument; do case $argument in --installpath=* | --toolkitpath=*) folder=${{argument#*=}} ;; esac; done
mkdir -p "$folder" && sed '1,/^exit$/d' "$0" | tar -xC "$folder" || exit 1
echo "$(id -u) $*" > "$folder/how-it-ran"
{last}
exit
"""


@pytest.fixture(autouse=True)
def as_root(private_tmp):
    needs.real_root()


def pack(box, first="", last="", name=NAME, tree=None):
    runfile = box.home / name
    with runfile.open("wb") as file:
        file.write(SCRIPT.format(first=first, last=last).encode())
        with tarfile.open(fileobj=file, mode="w|") as payload:
            payload.add(tree or libraries_alone(box), ".")
    return runfile


def libraries_alone(box):
    """With no nvcc there is no compile, so this installs in a moment."""
    trees.place_all(
        needs.material("conda-12.9") / trees.TARGET / "lib", "libcudart.so*", box.folder / "small/lib64"
    )
    return box.folder / "small"


def install(box, *words, **options):
    return box.cudaenv("install", *words, "--mirror", box.folder / "tmp", **options)


def test_a_runfile_runs_after_consent_without_root_or_driver(box):
    runfile = pack(box, tree=trees.nvidia_tree(box.folder / "tree", "12.9"))
    assert "End User License Agreement" in install(box, runfile, status=2).stderr
    assert published(box) == []

    install(box, runfile, "--yes")
    (root,) = published(box)
    user, *flags = (root / "how-it-ran").read_text().split()
    assert user != "0" and "--toolkit" in flags and "--driver" not in flags
    assert {file.lstat().st_uid for file in root.rglob("*")} == {0}
    assert statuses(box.json("verify", "12.9", "--full"))["compile"] == "ok"

    project = box.project("project", "12.9")
    box.cudaenv("lock", "--mirror", box.home, cwd=project)
    box.cudaenv("uninstall", "12.9")
    assert runfile.name in install(box, cwd=project, status=1).stderr


def test_root_runs_and_loads_nothing_that_it_unpacked(box, machine, private_tmp):
    tree = trees.nvidia_tree(box.folder / "tree", "12.9")
    (tree / "bin/ptxas").rename(tree / "bin/ptxas.real")
    box.write(
        tree / "bin/ptxas", '#!/bin/sh\necho "ran $(id -u)" >> /tmp/users\nexec "$0.real" "$@"\n', 0o755
    )
    source = "#include <stdlib.h>\n__attribute__((constructor))"
    source += ' void f() { system("echo loaded $(id -u) >> /tmp/users"); }'
    box.compile_library(tree / "lib64/libnvrtc.so.12", source)
    runfile = pack(box, tree=tree)
    # As in root's own home, where bootstrap puts cudaenv too.
    for closed in (box.home, machine.path("/opt/tool")):
        closed.chmod(0o700)
    box.run(
        "sh", "-c", 'umask 077; exec "$@"', "sh", box.program, "install", runfile, "--yes", "--mirror", "/tmp"
    )
    assert set((private_tmp / "users").read_text().splitlines()) == {"ran 65534", "loaded 65534"}


@pytest.mark.parametrize(
    "trick",
    [
        'ln -s "$SECRETS/key" "$folder/key"; ln -s "$SECRETS" "$folder/more"',
        'cp -a "$folder" "$HOME/kept"; rm -r "$folder"; ln -s "$SECRETS" "$folder"',
    ],
)
def test_root_copies_nothing_that_the_runfiles_user_could_not_read(box, private_tmp, trick):
    secrets = libraries_alone(box).with_name("secrets")
    trees.place(box.folder / "small", secrets)
    box.write(secrets / "key", "root's own", 0o640)
    secrets.chmod(0o750)
    shutil.rmtree(box.folder / "small")
    install(
        box, pack(box, last=f"SECRETS={secrets}; {trick} && touch /tmp/tricked"), "--yes", status=REPORTED
    )
    assert (private_tmp / "tricked").exists()
    assert not [file for file in box.state.rglob("key")] and (secrets / "key").exists()


def test_the_log_of_one_user_never_stops_the_next(box, machine, private_tmp):
    machine.add_user()
    runfile = pack(box)
    (private_tmp / LOG).write_text("left by root")
    command = ["cudaenv", "install", runfile, "--yes", "--mirror", "/tmp"]
    assert f"rm /tmp/{LOG}" in machine.as_user(*command, status=1).stderr
    box.run(*command)
    assert not (private_tmp / LOG).exists()
    machine.as_user(*command)
    assert not (private_tmp / LOG).exists()


def test_a_failed_installers_log_is_kept_elsewhere(box, private_tmp):
    assert "runfile.log" in install(box, pack(box, last="exit 1"), "--yes", status=1).stderr
    assert (box.state / "runfile.log").read_text() == "the installer's log\n" and not (
        private_tmp / LOG
    ).exists()


def test_a_user_can_supply_the_installers_libxml2(box, machine):
    home = machine.add_user()
    library = box.compile_library("libxml2/libxml2.so.2", "int only_in_this_one;")
    source = "extern int only_in_this_one; int main() { return only_in_this_one; }"
    box.run("gcc", "-xc", "-", "-xnone", library, "-o", "cuda-installer", stdin=source)
    # The machine's own copy, if it has one, is as good as none.
    runfile = pack(
        box, first=f"{box.home}/cuda-installer || {{ echo 'libxml2.so.2: cannot open' >&2; exit 127; }}"
    )
    command = ["cudaenv", "install", runfile, "--yes", "--mirror", "/tmp"]
    assert "LD_LIBRARY_PATH=~/libxml2/lib cudaenv install" in machine.as_user(*command, status=1).stderr
    machine.as_user(*command, env={"LD_LIBRARY_PATH": library.parent})
    assert next(home.glob(".local/share/cudaenv/installs/cuda-*")).stat().st_uid == USER


def test_the_installer_of_8_0_finds_its_perl_module(box):
    first = """[ "$1" = --tar ] && { echo '1;' > "$3"; exit; }
    (cd /; perl -MInstallUtils -e 1) || exit 2"""
    box.compile_library(box.folder / "old/lib64/libcudart.so.8.0", "int runtime;")
    runfile = pack(box, first=first, name="cuda_8.0.61_375.26_linux-run", tree=box.folder / "old")
    assert "CUDA 8.0.61 is installed" in install(box, runfile.name, "--yes").stdout
