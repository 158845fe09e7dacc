"""NVIDIA's cuda-compat. With no GPU the real one loads and cannot start, so an imitation shows a success."""

import json
import re
from pathlib import Path

import pytest
from support import trees
from support.installing import give_clients, install_from, mirror, published, statuses
from support.mirror import entry_for, write_tar
from support.needs import material, program
from support.setups import compile_mock_driver, faults

__all__ = ["mirror"]

A100 = "NVIDIA A100-SXM4-40GB"
GEFORCE = "NVIDIA GeForce RTX 3090"


@pytest.fixture(autouse=True)
def toolkit(setup):
    # For root, a real libcuda would make /dev/nvidiactl on this very machine.
    setup.box.prefix += [program("setpriv"), "--bounding-set=-mknod"]
    setup.box.cudaenv("add", setup.toolkit("12.0", on_path=False))


def old_driver(setup, gpu=A100, version="470.82.01"):
    setup.driver(version, supported=11040, gpu=gpu)


def imitation(setup, **answers):
    """Of cuda-compat-12-4, where its deb puts it."""
    folder = setup.home / "cuda-12.4/compat"
    compile_mock_driver(folder, "550.54.15", supported=12040, gpu=A100, **answers)
    (folder / "libnvidia-ml.so.1").unlink()
    setup.box.cudaenv("add", folder)
    return folder


def use(setup, *request, status=0):
    script = 'eval "$(cudaenv init bash)"; cudaenv use "$@"'
    done = setup.box.run("bash", "-c", script, "bash", *request, env=setup.env, status=status)
    return done.stdout + done.stderr


@pytest.mark.parametrize(("name", "cuda"), [("compat", "12.9"), ("compat-13", "13.2")])
def test_the_probe_loads_the_real_library_under_the_selection(setup, name, cuda):
    box = setup.box
    box.add(name)
    report = box.json("verify", "12.0", "compat", "--require", "compat")
    row = report["components"]["compat"]
    assert (row["status"], row["version"], report["driver"]["cuda"]) == ("ok", cuda, cuda)
    assert Path(row["path"]).samefile(material(name) / "cuda-compat/libcuda.so.1")
    switched = box.switched("12.0", "compat")
    assert switched["LD_LIBRARY_PATH"].startswith(f"{material(name)}/cuda-compat:")
    assert switched["CUDA_HOME"] == "/usr/local/cuda-12.0"
    assert Path(box.cudaenv("which", "compat", env=switched).stdout.strip()).samefile(row["path"])
    assert "compat" not in box.switched("12.0")["LD_LIBRARY_PATH"]


@pytest.mark.parametrize(
    ("gpu", "version", "reason"),
    [
        (GEFORCE, "535.104.05", f"only on data-centre GPUs, and not on the {GEFORCE}"),
        (
            A100,
            "550.54.15",
            "works over the driver branches 535, 570, 580, 590, 595, and this machine has 550",
        ),
        (A100, "610.10", "an older driver than this machine's"),
    ],
)
def test_the_real_library_is_refused_where_it_cannot_work(setup, gpu, version, reason):
    setup.box.add("compat-13")
    old_driver(setup, gpu, version)
    assert reason in use(setup, "12.0", "compat", status=1)


def test_nothing_is_fetched_or_offered_for_a_geforce(setup):
    old_driver(setup, GEFORCE)
    refusal = setup.box.cudaenv("install", "12.0", "compat", "--yes", status=1).stderr
    assert "only on data-centre GPUs" in refusal and not published(setup.box)
    assert "forward" not in use(setup, "12.0", status=3)


def test_use_offers_it_and_the_offer_works(setup):
    old_driver(setup)
    assert "`cudaenv install system-12.0 compat`, then `cudaenv use 12.0 compat`" in use(
        setup, "12.0", status=3
    )
    imitation(setup)
    assert "library: `cudaenv use 12.0 compat`" in use(setup, "12.0", status=3)
    assert "can run CUDA 12.0" in use(setup, "12.0", "compat")
    setup.use("12.0 compat")
    assert faults(setup.doctor()) == []


def test_it_is_not_offered_over_a_branch_that_no_package_takes(setup):
    old_driver(setup, version="460.32.03")
    assert "forward" not in use(setup, "12.0", status=3)


def test_one_that_the_gpu_refuses_does_not_verify(setup):
    old_driver(setup)
    imitation(setup, status=804)
    assert "error 804" in use(setup, "12.0", "compat", status=3)
    assert statuses(setup.box.json("verify", "12.0", "compat", status=1))["compat"] == "broken"


def test_one_that_is_older_than_the_toolkit_is_refused(setup):
    imitation(setup)
    setup.box.cudaenv("add", setup.toolkit("12.9", on_path=False))
    assert "is for CUDA 12.4 and older, not for 12.9" in use(setup, "12.9", "compat", status=1)


def test_a_pin_leaves_it_out_on_a_machine_that_needs_none(setup):
    folder = imitation(setup)
    project = setup.box.project("project", "12.0\ncompat")
    old_driver(setup)
    assert str(folder) in setup.box.switched(cwd=project)["LD_LIBRARY_PATH"]
    setup.driver("570.86.10", gpu=GEFORCE)
    assert str(folder) not in setup.box.switched(cwd=project)["LD_LIBRARY_PATH"]


def test_the_copy_inside_a_toolkit_is_found_and_not_taken_unasked(setup):
    trees.place(material("compat") / "cuda-compat", setup.machine.path("/usr/local/cuda-12.0/compat"))
    setup.box.cudaenv("scan")
    assert setup.box.switched("12.0", "compat")["LD_LIBRARY_PATH"].startswith("/usr/local/cuda-12.0/compat:")
    assert "compat" not in setup.box.switched("12.0")["LD_LIBRARY_PATH"]


def test_it_is_installed_from_nvidias_archives_with_no_toolkit_selected(setup, mirror):
    old_driver(setup)
    redist = mirror.folder / "cuda/redist"
    folder = compile_mock_driver(setup.box.folder / "compat", "550.54.15", supported=12040, gpu=A100)
    members = {f"cuda_compat-archive/compat/{file.name}": file for file in folder.glob("libcuda*")}
    entry = entry_for(write_tar(redist / "cuda_compat/cuda_compat-archive.tar", members), redist)
    manifest = {"cuda_compat": {"version": "550.54.15", "linux-x86_64": {"cuda12.4": entry}}}
    for label in (
        "11.8.0",
        "12.4.1",
        "12.9.1",
    ):  # The first is too old for 12.0, and the last for the driver.
        setup.box.write(redist / f"redistrib_{label}.json", json.dumps(manifest))
    assert "cuda-compat 12.4.1 is installed" in install_from(mirror, setup.box, "compat").stdout
    assert "can run CUDA 12.0" in use(setup, "12.0", "compat")


@pytest.mark.frameworks
def test_it_is_installed_from_conda_for_this_driver_and_locked(setup):
    box = setup.box
    give_clients(box)
    old_driver(setup, version="550.54.15")
    box.cudaenv("add", setup.toolkit("12.9", on_path=False))
    project = box.project("project", "12.9\ncompat")
    box.cudaenv("install", "compat", "--from", "conda", "--yes")
    (tree,) = published(box)
    assert box.switched(cwd=project)["LD_LIBRARY_PATH"].startswith(f"{tree}/cuda-compat:")
    assert (tree / "cuda-compat/libcuda.so.575.57.08").is_file()
    box.cudaenv("lock", "--from", "conda", "--profile", "minimal", cwd=project)
    assert 'name = "cuda-compat-impl"' in (project / "cudaenv.lock").read_text()


@pytest.mark.parametrize("gpu", [A100, GEFORCE])
def test_doctor_offers_it_only_for_a_gpu_that_takes_it(setup, gpu):
    old_driver(setup, gpu)
    imitation(setup)
    setup.prepend("PATH", "/usr/local/cuda-12.0/bin")
    first = setup.doctor()[0]
    offers = re.findall(r"`cudaenv use (.* compat)`", str(first["evidence"]))
    assert (first["code"], len(offers)) == ("driver-too-old", gpu == A100)
    for request in offers:
        setup.use(request)
        assert faults(setup.doctor()) == []
