"""`install --from nvidia`, against a loopback mirror packed from real toolkit files."""

import json
import socket
import subprocess
from pathlib import Path

import pexpect
import pytest
from support import trees
from support.installing import (
    fingerprint,
    install_from,
    mirror,
    published,
    second_home,
    statuses,
)
from support.sandbox import REPORTED, activated, closed_port

__all__ = ["mirror"]


def test_an_unprivileged_user_gets_a_toolkit_and_cudnn_that_verify(box, machine, mirror):
    mirror.offer("12.4", "cudnn")
    machine.add_user()
    source = ["--from", "nvidia", "--mirror", mirror.url, "--yes"]
    done = machine.as_user("cudaenv", "install", "12.4", "cudnn=9", *source)
    assert "CUDA 12.4.1 (default) from nvidia: 4 packages" in done.stderr
    assert "licence: CUDA Toolkit" in done.stderr
    report = json.loads(machine.as_user("cudaenv", "verify", "12.4", "--full", "--json").stdout)
    assert {statuses(report)[name] for name in ("nvcc", "cudart", "cublas", "cudnn", "compile")} == {"ok"}
    assert (report["selected"]["kind"], report["components"]["cudnn"]["version"]) == ("managed", "9.10.2")


def test_cuda_13_is_assembled_from_its_split_archives(box, mirror):
    install_from(mirror.offer("12.0", "13.0"), box, "latest")
    report = box.json("verify", "13.0.2", "--full")
    assert statuses(report)["compile"] == "ok"
    assert box.cudaenv("prefix", "13.0").stdout.strip() == report["selected"]["root"]


def test_adding_to_an_install_fetches_only_what_is_new_and_keeps_its_path(box, mirror):
    install_from(mirror.offer("12.0"), box, "12.0", "--profile", "minimal")
    (root,) = published(box)
    assert not list(root.glob("lib/libnvJitLink*"))
    (root / "include/mine.h").write_text("mine")
    box.cudaenv("clean")
    mirror.requests.clear()

    assert "1 more package" in install_from(mirror, box, "12.0").stderr
    assert mirror.archives_asked_for() == [("libnvjitlink", None)]
    assert published(box) == [root] and list(root.glob("lib/libnvJitLink*"))
    assert "nvjitlink" in box.toolkits()["managed-12.0"]["components"]

    mirror.requests.clear()
    assert "already installed" in install_from(mirror, box, "12.0", "--profile", "minimal").stdout
    assert mirror.requests == []

    assert "include/mine.h" in box.cudaenv("uninstall", "managed-12.0").stderr
    assert list(fingerprint(root)) == ["include/mine.h"]


def test_cudnn_goes_with_the_current_toolkit_and_never_into_it(box, mirror):
    tree = trees.nvidia_tree(box.folder / "cuda", "12.8")
    box.cudaenv("add", tree)
    assert "no toolkit is selected" in install_from(mirror.offer("cudnn"), box, "cudnn", status=2).stderr
    box.cudaenv("global", "12.8")
    install_from(mirror, box, "cudnn")
    assert statuses(box.json("verify", "12.8", "--require", "cudnn"))["cudnn"] == "ok"
    assert not list(tree.rglob("*cudnn*"))


def test_auto_takes_the_release_that_python_was_built_for(box, mirror):
    site = trees.empty_venv(box.home / "venv")
    box.write(site / "torch/__init__.py", "")
    (site / "torch/version.py").write_text("__version__ = '2.1.0'\ncuda = '12.0'\n")
    assert "no framework" in install_from(mirror.offer("12.0", "13.0"), box, "auto", status=1).stderr
    install_from(mirror, box, "auto", env=activated(box.home / "venv"))
    assert list(box.toolkits()) == ["managed-12.0"]


@pytest.mark.parametrize("spelled", ["{}", "file://{}", "{}/"])
def test_a_folder_serves_as_a_mirror(box, mirror, spelled):
    box.cudaenv(
        "install",
        "12.0",
        "--from",
        "nvidia",
        "--mirror",
        spelled.format(mirror.offer("12.0").folder),
        "--yes",
    )
    assert (mirror.requests, list(box.toolkits())) == ([], ["managed-12.0"])
    assert not list(box.state.glob("downloads/*"))


def test_a_server_that_lists_no_folder_still_gives_a_named_release(box, mirror):
    mirror.offer("12.0").faults = {"/": [403] * 6}
    assert "name an X.Y" in install_from(mirror, box, "latest", status=1).stderr
    install_from(mirror, box, "12.0")


def test_a_proxy_is_used(box, mirror):
    elsewhere = closed_port()
    arguments = ["install", "12.0", "--from", "nvidia", "--mirror", elsewhere, "--yes"]
    mirror.offer("12.0")
    box.cudaenv(*arguments, env={"http_proxy": mirror.url})
    assert {path[: len(elsewhere)] for path, _ in mirror.requests} == {elsewhere}


def test_a_mirrors_password_is_never_shown(box):
    url = closed_port().replace("//", "//me:secret@")
    failure = box.cudaenv("install", "12.0", "--from", "nvidia", "--mirror", url, status=1).stderr
    assert "http://127.0.0.1" in failure and "secret" not in failure


def test_the_downloader_starts_whatever_is_on_the_library_path(box, mirror):
    for name in ("libcurl.so.4", "libstdc++.so.6", "libarchive.so.13"):
        box.compile_library(f"odd/{name}", "int nothing;")
    listing = box.cudaenv(
        "list",
        "--remote",
        "--from",
        "nvidia",
        "--mirror",
        mirror.offer("12.0").url,
        env={"LD_LIBRARY_PATH": box.home / "odd"},
    )
    assert "12.0.0" in listing.stdout


def test_the_licence_is_asked_for_on_a_terminal_and_never_assumed(box, mirror):
    arguments = ["install", "12.0", "--from", "nvidia", "--mirror", mirror.offer("12.0").url]
    assert "--yes" in box.cudaenv(*arguments, stdin="y\n", status=2).stderr
    for answer, installs in (("", 0), ("y", 1)):
        assert mirror.archives_asked_for() == []
        terminal = pexpect.spawn(str(box.program), arguments, env=box.environment({"TERM": "xterm"}))
        terminal.expect(r"(?s)MB to download.*licence: CUDA Toolkit.*\[y/N\]")
        terminal.sendline(answer)
        shown = terminal.read().decode()
        assert (terminal.wait(), len(published(box))) == (1 - installs, installs)
    assert "libnvjitlink" in shown and "] fetching" in shown and "] unpacking" in shown


def test_the_remote_list_shows_new_releases_and_what_the_driver_runs(box, machine, mirror):
    machine.write("/sys/module/nvidia/version", "535.54.03\n")
    mirror.offer("12.0", "12.4", "13.0")
    (mirror.folder / "cuda/redist/redistrib_19.1.0.json").write_text("{}")
    listed = box.json("list", "--remote", "--from", "nvidia", "--mirror", mirror.url)["releases"]
    fits = {release["version"]: release["driver"] for release in listed}
    assert [fits[release] for release in ("12.0", "12.4", "13.0")] == ["fits", "limited", "too-old"]
    assert listed[-1]["sources"]["nvidia"]["version"] == "19.1.0"
    asked = box.cudaenv("install", "latest", "--from", "nvidia", "--mirror", mirror.url, status=2)
    assert "CUDA 12.4.1" in asked.stderr


def test_a_silent_source_is_passed_over(box):
    box.write(".local/share/cudaenv/config.toml", 'sources = ["nvidia", "conda"]\n')
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        failure = box.cudaenv("install", "10.2", "--mirror", url, env={"CUDAENV_TIMEOUT": 1}, status=1).stderr
    assert "nothing came for 1 s; nor from conda: there is no micromamba" in failure
    assert "cuda_10.2.89_440.33.01_linux.run" in failure


def test_a_site_install_serves_every_user(box, machine, mirror):
    machine.add_user()
    source = ["--from", "nvidia", "--mirror", mirror.offer("12.0").url, "--yes"]
    site = {"CUDAENV_SITE": "/opt/site"}
    assert (
        "sudo" in machine.as_user("cudaenv", "install", "12.0", "--site", *source, env=site, status=1).stderr
    )
    box.run(
        "sh", "-c", 'umask 077; exec "$@"', "sh", "cudaenv", "install", "12.0", "--site", *source, env=site
    )
    machine.as_user("cudaenv", "verify", "12.0", "--require", "cudart", env=site)
    assert "already installed" in machine.as_user("cudaenv", "install", "12.0", *source, env=site).stdout
    assert "--site" in machine.as_user("cudaenv", "uninstall", "managed-12.0", env=site, status=1).stderr
    box.cudaenv("uninstall", "managed-12.0", "--site", env=site)
    assert not list(machine.path("/opt/site/installs").glob("[!.]*"))


def test_uninstall_and_clean_delete_only_what_cudaenv_made(box, mirror):
    tree = trees.nvidia_tree(box.folder / "cuda", "12.9")
    box.cudaenv("add", tree, "--name", "theirs")
    install_from(mirror.offer("12.0"), box, "12.0")
    (root,) = published(box)
    trees.place(root / ".cudaenv-install.toml", tree / ".cudaenv-install.toml")
    assert "not cudaenv's to delete" in box.cudaenv("uninstall", "theirs", status=1).stderr
    assert (tree / "bin/nvcc").exists()

    view = Path(box.cudaenv("prefix", "12.0").stdout.strip())
    (root / "include/cuda.h").unlink()
    assert "has lost" in install_from(mirror, box, "12.0", status=1).stderr
    assert "freed" in box.cudaenv("uninstall", "12.0").stdout
    assert (published(box), list(box.toolkits())) == ([], ["theirs"])

    downloads = list(box.state.glob("downloads/*"))
    size = sum(file.stat().st_size for file in downloads)
    cleaned = box.json("clean")
    assert sorted(cleaned["removed"]) == sorted(map(str, [*downloads, view]))
    assert size <= cleaned["freed"] < size + 2e6
    assert box.cudaenv("clean").stdout == "There is nothing to free\n"


def test_two_installs_at_once_make_one(box, mirror):
    command = [
        box.program,
        "install",
        "12.0",
        "--from",
        "nvidia",
        "--mirror",
        mirror.offer("12.0").url,
        "--yes",
    ]
    runs = [subprocess.Popen(command, env=box.environment(), cwd=box.home) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert (len(published(box)), list(box.toolkits())) == (1, ["managed-12.0"])
    assert len(mirror.archives_asked_for()) == 3


@pytest.fixture
def project(box, mirror):
    """A project whose lock was made without installing anything."""
    folder = box.project("project", "12.0")
    box.cudaenv("lock", "--from", "nvidia", "--mirror", mirror.offer("12.0").url, cwd=folder)
    return folder


def test_a_lock_gives_the_same_files_in_another_home(box, mirror, project):
    assert mirror.archives_asked_for() == []
    assert "127.0.0.1" not in (project / "cudaenv.lock").read_text()
    install_from(mirror, box, "12.0")
    newer = json.loads((mirror.folder / "cuda/redist/redistrib_12.0.0.json").read_text())
    del newer["libnvjitlink"]
    (mirror.folder / "cuda/redist/redistrib_12.0.1.json").write_text(json.dumps(newer))
    other = second_home(box)
    install_from(mirror, other, cwd=project)
    assert fingerprint(*published(other)) == fingerprint(*published(box))


def test_a_changed_hash_is_refused_on_either_side(box, mirror, project):
    lock = project / "cudaenv.lock"
    text = lock.read_text()
    digit = text.index('sha256 = "') + 10
    lock.write_text(text[:digit] + "01"[text[digit] == "0"] + text[digit + 1 :])
    assert "but cudaenv.lock says" in install_from(mirror, box, cwd=project, status=1).stderr
    lock.write_text(text)
    mirror.replace_archive("12.0.0", "cuda_cccl", {"top/include/other.h": b""})
    assert "but cudaenv.lock says" in install_from(mirror, box, cwd=project, status=1).stderr
    assert (mirror.archives_asked_for(), published(box)) == ([], [])


@pytest.mark.parametrize(
    ("old", "new", "status", "cause"),
    [
        ('"cuda_cccl"', '"nvidia_driver"', 2, "not a package that cudaenv installs"),
        ('"cuda_cccl"', '"../cuda_cccl"', 2, "not a plain name"),
        ('request = "12.0"', 'request = "12.4"', 1, "`cudaenv lock` brings it up to date"),
        ("linux-x86_64", "linux-sbsa", 1, "nothing for linux-x86_64"),
        ("format = 1", "format = 2", 2, "upgrade cudaenv"),
        ("[[install]]", "<<<<<<< HEAD", 2, "line 5"),
    ],
)
def test_an_unfit_lock_installs_nothing(box, mirror, project, old, new, status, cause):
    lock = project / "cudaenv.lock"
    lock.write_text(lock.read_text().replace(old, new))
    assert cause in install_from(mirror, box, cwd=project, status=status).stderr
    assert mirror.archives_asked_for() == []


def test_the_hook_names_the_command_and_then_prefers_the_locked_install(box, mirror, project, open_shell):
    shell = open_shell("bash")
    assert "`cudaenv install` gets it" in shell.cd(project)
    assert mirror.archives_asked_for() == []
    box.add("conda-12.0")  # It has a compiler, so it would rank first.
    assert "not what cudaenv.lock records" in box.cudaenv("verify", cwd=project, status=REPORTED).stderr
    shell.type(f"cudaenv install --mirror {mirror.url} --yes")
    assert box.json("current", cwd=project)["selected"]["kind"] == "managed"
    assert "installs" in shell.type("readlink -f $CUDA_HOME/lib64/libcudart.so")
    (project / "cudaenv.lock").write_text("damaged")
    assert box.json("current", cwd=project)["selected"]["kind"] == "conda"


def test_without_a_lock_a_pin_that_is_met_needs_nothing(box, mirror):
    box.add("conda-12.4")
    done = box.cudaenv("install", "--mirror", mirror.url, cwd=box.project("met", "12.4\ncudnn=9"))
    assert "is there already" in done.stdout and mirror.requests == []
    assert ".cuda-version" in box.cudaenv("install", "--mirror", mirror.url, status=2).stderr
