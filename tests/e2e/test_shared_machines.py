"""The site's registry, one home on several hosts, and a home that cannot be written."""

import shutil
import subprocess

from support import trees
from support.needs import material


def test_users_see_the_site_beneath_their_own(machine, box):
    machine.install_tree("12.0")
    machine.install_tree("12.9")
    home = machine.add_user()
    cudaenv = box.program
    assert "sudo" in machine.as_user(cudaenv, "scan", "--site", status=1).stderr
    machine.as_user(
        "sh", "-ec", f"umask 077; sudo -E {cudaenv} scan --site; sudo -E {cudaenv} global --site 12.0"
    )
    assert list(home.iterdir()) == []
    assert "release 12.0" in machine.as_user(cudaenv, "exec", "--", "nvcc", "--version").stdout
    machine.as_user(cudaenv, "global", "12.9")
    assert "release 12.9" in machine.as_user(cudaenv, "exec", "--", "nvcc", "--version").stdout
    machine.as_user(cudaenv, "scan")
    assert machine.as_user(cudaenv, "list").stdout.count("(site)") == 2
    assert "--site" in machine.as_user(cudaenv, "remove", "system-12.0", status=1).stderr
    box.cudaenv("remove", "--site", "system-12.0")
    assert "system-12.0" not in machine.as_user(cudaenv, "list").stdout


def test_a_scan_on_one_host_loses_nothing_of_anothers(machine, box):
    place = machine.path("/usr/local/cuda")

    def on(host, *arguments, **options):
        shutil.move(box.folder / host, place)
        done = box.run(
            "unshare",
            "-u",
            "sh",
            "-c",
            f'hostname {host} && exec "$@"',
            "sh",
            box.program,
            *arguments,
            **options,
        )
        shutil.move(place, box.folder / host)
        return done

    for host, release in (("left", "12.0"), ("right", "12.9")):
        trees.nvidia_tree(box.folder / host, release)
        on(host, "scan")
    registry = (box.state / "registry.toml").read_text()
    for host, release, other in (("left", "12.0", "12.9"), ("right", "12.9", "12.0")):
        on(host, "scan")
        on(host, "verify", f"system-{release}")
        assert "missing" in on(host, "verify", other, status=1).stderr
    assert (box.state / "registry.toml").read_text() == registry


def test_a_toolkit_for_another_processor_is_listed_but_not_chosen(box):
    box.add("conda-12.0")
    tree = trees.nvidia_tree(box.home / "arm", "12.9")
    library = bytearray((tree / "lib64/libcudart.so").read_bytes())
    library[18] = 183  # e_machine: AArch64
    trees.replace(tree / "lib64/libcudart.so", library)
    box.cudaenv("add", tree)
    assert "for aarch64" in box.cudaenv("list").stdout
    assert box.json("prefix", "12")["selected"]["version"] == "12.0"
    assert "aarch64" in box.cudaenv("prefix", "12.9", status=1).stderr


def test_exec_works_with_a_read_only_home(machine, box):
    box.add("conda-12.0")
    box.write(".conda/environments.txt", f"{material('conda-12.9')}\n")
    box.run("mount", "--bind", "-o", "ro", box.home, box.home)
    for version in ("12.0", "12.9"):
        assert f"release {version}" in box.cudaenv("exec", version, "--", "nvcc", "--version").stdout
    assert "Read-only" in box.cudaenv("global", "12.0", status=1).stderr


def test_64_first_calls_at_once_all_succeed(box):
    box.add("conda-12.4")
    command = [
        box.program,
        "exec",
        "12.4",
        "--",
        "sh",
        "-c",
        'test -e "$CUDA_HOME/lib64/libcudnn.so" && nvcc -V',
    ]
    calls = [subprocess.Popen(command, env=box.env, cwd=box.home, stdout=subprocess.PIPE) for _ in range(64)]
    assert all(b"release 12.4" in call.communicate()[0] and call.returncode == 0 for call in calls)
    assert len([view for view in (box.state / "views").iterdir() if view.name != ".lock"]) == 1
