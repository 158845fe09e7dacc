"""Whatever the server, the archive or the machine does, an install ends whole or not at all."""

import os
import random
import signal
import subprocess
import tarfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support.installing import fingerprint, install_from, mirror, published, second_home
from support.mirror import conda_files, special

__all__ = ["mirror"]

ARCHIVE = "libnvjitlink-linux"
ALWAYS = 50


def assert_nothing_is_left(box):
    assert (published(box), list(box.state.glob("installs/*/*"))) == ([], [])
    assert box.toolkits() == {}


@pytest.mark.parametrize(
    "faults",
    [
        ["drop"] * 7,
        ["stall"],
        ["redirect"],
        ["drop", "no-range"],
        ["drop", 416],
        [429],
        [500, 503],
        ["wrong-bytes"],
    ],
    ids=str,
)
def test_a_passing_fault_ends_in_a_whole_install(box, mirror, faults):
    mirror.offer("12.0").faults = {ARCHIVE: list(faults), "redistrib_": [500, "drop"]}
    install_from(mirror, box, "12.0", env={"CUDAENV_TIMEOUT": 1})
    assert mirror.faults == {ARCHIVE: [], "redistrib_": []}
    resumed = [span for name, span in mirror.archives_asked_for() if name == "libnvjitlink" and span]
    assert bool(resumed) == (faults[0] in ("drop", "stall"))
    box.cudaenv("verify", "12.0", "--require", "cudart,nvjitlink")


@pytest.mark.parametrize(
    ("part", "fault", "cause"),
    [
        (ARCHIVE, 404, "the server answered 404"),
        (ARCHIVE, 429, "the server answered 429"),
        (ARCHIVE, 500, "the server answered 500"),
        (ARCHIVE, "wrong-bytes", "has the SHA-256"),
        (ARCHIVE, "too-long", "is larger than"),
        (ARCHIVE, "loop", "redirects"),
        (ARCHIVE, "to-file", '"file"'),
        ("redistrib_", 404, "has no CUDA 12.0"),
        ("redistrib_", 403, "the server answered 403"),
        ("/", 403, "the server answered 403"),
        ("/", 401, "the server answered 401"),
        ("redistrib_", 500, "the server answered 500"),
        ("redistrib_", "wrong-bytes", "is not a manifest"),
    ],
)
def test_a_lasting_fault_is_named_and_a_rerun_finishes(box, mirror, part, fault, cause):
    mirror.offer("12.0").faults = {part: [fault] * ALWAYS}
    assert cause in install_from(mirror, box, "12.0", status=1).stderr
    assert_nothing_is_left(box)
    mirror.faults = {}
    install_from(mirror, box, "12.0")


def test_a_server_that_answers_403_for_all_it_lacks_still_serves(box, mirror):
    mirror.offer("12.0").missing = 403
    install_from(mirror, box, "12.0")


def test_a_slow_mirror_is_waited_for_as_long_as_the_user_allows(box, mirror):
    mirror.offer("12.0").faults = {"redistrib_": ["slow", "slow"]}
    assert "CUDAENV_TIMEOUT" in install_from(mirror, box, "12.0", env={"CUDAENV_TIMEOUT": 1}, status=1).stderr
    install_from(mirror, box, "12.0", env={"CUDAENV_TIMEOUT": 60})


def test_a_rerun_goes_on_from_the_bytes_that_it_has(box, mirror):
    mirror.offer("12.0").faults = {ARCHIVE: ["drop", 404]}
    install_from(mirror, box, "12.0", status=1)
    (part,) = box.state.glob("downloads/*libnvjitlink*.part")
    held = part.stat().st_size
    mirror.requests.clear()
    install_from(mirror, box, "12.0")
    assert ("libnvjitlink", f"bytes={held}-") in mirror.archives_asked_for()


def escapes(outside):
    up = "../" * 20 + str(outside).lstrip("/")
    link, hard_link = tarfile.SYMTYPE, tarfile.LNKTYPE
    return {
        "climbing name": {f"top/{up}/file": b"changed"},
        "absolute name": {f"{outside}/file": b"changed"},
        "absolute link": {"top/door": special(link, outside), "top/door/file": b"changed"},
        "climbing link": {"top/door": special(link, up), "top/door/file": b"changed"},
        "chain of links": {"top/a/b": special(link, "../.."), "top/a/c": special(link, "b/..")},
        "link behind a link": {"top/a/b": special(link, "../.."), "top/a/b/c": special(link, "../..")},
        "hard link": {"top/twin": special(hard_link, outside / "file")},
        "pipe": {"top/pipe": special(tarfile.FIFOTYPE)},
    }


@pytest.mark.parametrize("kind", escapes(Path("/")))
def test_no_member_leaves_the_staging_folder(box, mirror, kind):
    outside = box.write("outside/file", "mine").parent
    mirror.offer("12.0").replace_archive("12.0.0", "cuda_cccl", escapes(outside)[kind])
    assert "is refused" in install_from(mirror, box, "12.0", status=1).stderr
    assert (os.listdir(outside), (outside / "file").read_text()) == (["file"], "mine")
    assert_nothing_is_left(box)


def test_unpacked_size_is_bounded(box, mirror):
    zeros = box.write("zeros", "")
    os.truncate(zeros, 300 << 20)
    mirror.offer("12.0").replace_archive("12.0.0", "cuda_cccl", {"top/zeros": zeros}, "w:xz")
    assert "unpacks to more than" in install_from(mirror, box, "12.0", status=1).stderr
    assert_nothing_is_left(box)


@pytest.mark.parametrize("path", ["../../other.tar", "/etc/passwd", "http://127.0.0.1:1/other.tar"])
def test_a_manifest_cannot_point_elsewhere(box, mirror, path):
    mirror.offer("12.0").replace_archive("12.0.0", "cuda_cccl", {}, relative_path=path)
    assert "no plain path" in install_from(mirror, box, "12.0", status=1).stderr


def test_files_that_do_not_work_are_never_published(box, mirror):
    _, files = conda_files("conda-12.4", "cuda_cudart")
    members = {f"top/{name}": file for name, file in files.items()}
    library = next(name for name in members if name.endswith("libcudart.so.12.4.127"))
    mirror.offer("12.4")
    for change, cause in (
        ({library: members[library].read_bytes()[:100_000]}, "cudart check came out broken"),
        ({"top/include/cuda_runtime.h": b"#error damaged"}, "compile check came out broken"),
    ):
        mirror.replace_archive("12.4.1", "cuda_cudart", members | change)
        assert cause in install_from(mirror, box, "12.4", "--profile", "minimal", status=1).stderr
        assert_nothing_is_left(box)


def has_ended(session):
    def is_alive(stat):
        with suppress(OSError):
            state, _, _, its_session = stat.read_text().rsplit(")", 1)[1].split()[:4]
            return state != "Z" and int(its_session) == session

    return not any(map(is_alive, Path("/proc").glob("[0-9]*/stat")))


@pytest.mark.parametrize(("release", "kills"), [("12.0", 50), ("13.0", 4)])
def test_kills_at_random_moments_leave_no_half_install(box, mirror, release, kills):
    reference = second_home(box)
    mirror.offer(release)
    started = time.monotonic()
    install_from(mirror, reference, release)
    duration, whole = time.monotonic() - started, fingerprint(*published(reference))

    chance = random.Random(6)
    command = [box.program, "install", release, "--from", "nvidia", "--mirror", mirror.url, "--yes"]
    while kills > 0:
        run = subprocess.Popen(
            command, env=box.environment(), stderr=subprocess.DEVNULL, start_new_session=True
        )
        moment = chance.uniform(0, duration)
        try:
            assert run.wait(moment) == 0
            duration = moment  # It has become quicker, so later kills must come sooner.
        except subprocess.TimeoutExpired:
            run.send_signal(chance.choice([signal.SIGKILL, signal.SIGTERM]))
            kills -= run.wait() < 0
        while not has_ended(run.pid):
            time.sleep(0.01)
        if published(box):
            assert fingerprint(*published(box)) == whole
            install_from(mirror, box, release)
            box.cudaenv("uninstall", release)
        assert box.toolkits() == {}
        if chance.random() < 0.3:
            box.cudaenv("clean")
    install_from(mirror, box, release)
    assert fingerprint(*published(box)) == whole
    assert not list(box.state.glob("installs/.staging/*"))


@pytest.mark.parametrize("size", ["64k", "20m", "70m"])
def test_a_full_disk_is_named_and_a_rerun_finishes(box, machine, mirror, size):
    state = {"CUDAENV_ROOT": "/opt/state"}
    machine.path("/opt/state").mkdir()
    box.run("mount", "-t", "tmpfs", "-o", f"size={size}", "small", "/opt/state")
    assert "No space left" in install_from(mirror.offer("12.0"), box, "12.0", env=state, status=1).stderr
    assert box.run("find", "/opt/state/installs", "-mindepth", "1", "-not", "-name", ".*").stdout == ""
    box.run("mount", "-o", "remount,size=500m", "small", "/opt/state")
    install_from(mirror, box, "12.0", env=state)
    box.cudaenv("verify", "12.0", "--require", "cudart", env=state)
