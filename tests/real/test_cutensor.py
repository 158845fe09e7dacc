"""cuTENSOR, which is only a row in the table of libraries, on conda-forge's real package."""

from pathlib import Path

from support import trees
from support.installing import give_clients, second_home, statuses
from support.needs import material


def unpacked_archive(folder):
    trees.place_all(material("cutensor") / "lib", "libcutensor*", folder / "lib")
    trees.place(material("cutensor") / "include", folder / "include")
    return folder


def test_it_is_scanned_on_its_own_and_inside_a_conda_environment(box):
    unpacked_archive(box.home / "libcutensor-linux-x86_64-2.6.0.4_cuda12-archive")
    box.cudaenv("scan")
    box.add("cutensor")
    found = {entry["name"]: entry for entry in box.json("list")["addons"]}
    assert set(found) == {"cutensor-2.6-cuda12", "cutensor-2.6-cuda12-cutensor"}
    for entry in found.values():
        assert (entry["components"], entry["built_for"]) == ({"cutensor": "2.6.0"}, {"cutensor": "12.9"})


def test_it_is_paired_put_in_the_view_and_loaded(box):
    box.add("conda-12.4")
    archive = unpacked_archive(box.home / "archive")
    box.cudaenv("add", archive)
    switched = box.switched("12.4", "cutensor=2", env={"CUTENSOR_PATH": "/elsewhere"})
    home = Path(switched["CUDA_HOME"])
    assert switched["CUTENSOR_PATH"] == str(home)
    for name in ("lib64/libcutensor.so", "lib64/libcutensorMg.so.2", "include/cutensor/types.h"):
        assert (home / name).samefile(archive / name.replace("lib64", "lib"))
    loaded = box.json("verify", "12.4", "cutensor=2", "--require", "cutensor")["components"]["cutensor"]
    assert (loaded["status"], loaded["version"]) == ("ok", "2.6.0")
    assert Path(loaded["path"]).is_relative_to(archive)

    source = '#include <cutensor.h>\n#include <cstdio>\nint main() { printf("%zu", cutensorGetVersion()); }\n'
    box.write("a.cu", source)
    box.cudaenv("exec", "12.4", "cutensor", "--", "nvcc", "a.cu", "-lcutensor")
    assert box.cudaenv("exec", "12.4", "cutensor", "--", "./a.out").stdout == "20600"


def test_another_major_of_cuda_and_a_damaged_copy_are_refused(box):
    box.add("conda-12.4", "wheels-cu13")
    archive = unpacked_archive(box.home / "archive")
    box.cudaenv("add", archive)
    refusal = box.cudaenv("env", "13.0", "cutensor", status=1).stderr
    assert "cuTENSOR 2.6.0 (cutensor-2.6-cuda12) was built for CUDA 12" in refusal
    library = archive / "lib/libcutensor.so.2.6.0"
    with library.open("rb") as whole:
        trees.replace(library, whole.read(1 << 20))
    report = box.json("verify", "12.4", "cutensor", "--require", "cutensor", status=1)
    assert statuses(report)["cutensor"] == "broken"


def test_it_is_installed_from_conda_locked_and_reproduced(box):
    give_clients(box)
    project = box.project("project", "12.4\ncutensor=2")
    box.cudaenv("install", "--from", "conda", "--yes", cwd=project)
    box.cudaenv("lock", cwd=project)
    assert 'component = "cutensor"' in (project / "cudaenv.lock").read_text()
    other = second_home(box)
    other.cudaenv("install", "--yes", cwd=project)
    for home in (box, other):
        loaded = home.json("verify", "12.4", "cutensor", "--full")["components"]["cutensor"]
        assert loaded["status"] == "ok" and Path(loaded["path"]).is_relative_to(home.state / "installs")
