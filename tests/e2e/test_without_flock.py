"""Many processes at once, on a file system whose flock is missing or worthless."""

import errno
import shutil
import subprocess

import pytest
from support import trees
from support.installing import mirror, published
from support.needs import REPOSITORY, material

__all__ = ["mirror"]


@pytest.fixture
def at_once(box):
    box.run("gcc", REPOSITORY / "tests/support/without_flock.c", "-o", "without-flock")

    def run(answer, commands):
        """Each waits on one pipe, so that all start together. Returns what each printed."""
        gate = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        waiting = [
            "sh",
            "-c",
            'read _; exec "$@"',
            "sh",
            box.home / "without-flock",
            str(answer),
            box.program,
        ]
        options = {"env": box.environment(), "stdin": gate.stdout, "stdout": subprocess.PIPE, "text": True}
        processes = [subprocess.Popen([*waiting, *command], **options) for command in commands]
        gate.stdin.close()
        printed = [process.communicate()[0] for process in processes]
        assert {process.returncode for process in processes} == {0}
        gate.wait()
        return printed

    return run


@pytest.mark.parametrize("answer", [errno.ENOSYS, errno.ENOLCK, 0])
def test_no_entry_is_lost(box, at_once, answer):
    roots = [trees.runtime_alone(box.home / f"t{number}") for number in range(80)]
    at_once(answer, [["add", root] for root in roots])
    assert {toolkit["root"] for toolkit in box.toolkits().values()} == set(map(str, roots))


@pytest.mark.parametrize(
    ("answer", "ranks", "rounds"), [(errno.ENOSYS, 300, 1), (errno.ENOLCK, 8, 20), (0, 8, 20)]
)
def test_every_rank_of_a_first_exec_gets_the_whole_view(box, at_once, answer, ranks, rounds):
    box.write(".conda/environments.txt", f"{material('conda-12.9')}\n")
    count = ["exec", "12.9", "--", "sh", "-c", 'find "$CUDA_HOME/" | wc -l']
    whole = box.cudaenv(*count).stdout
    assert int(whole) > 100
    for _ in range(rounds):
        shutil.rmtree(box.state)
        assert set(at_once(answer, [count] * ranks)) == {whole}
    assert len(box.toolkits()) == 1


def test_two_installs_make_one(box, at_once, mirror):
    at_once(
        errno.ENOLCK,
        [["install", "12.0", "--from", "nvidia", "--mirror", mirror.offer("12.0").url, "--yes"]] * 2,
    )
    assert len(published(box)) == 1
    box.cudaenv("verify", "12.0", "--require", "cudart")
