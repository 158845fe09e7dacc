"""The real torch fails to import. The printed fix is pasted, and it imports."""

import shutil
import zipfile

import pytest
from support import needs, trees
from support.curing import cure

IMPORT = "python3 -c 'import torch'"

by_each = pytest.mark.parametrize("by", ["doctor", "explain"])


@pytest.fixture
def site(setup):
    """A copy of the environment, in which files may be deleted."""
    trees.place_all(needs.site_packages("torch-cu12"), "*", setup.venv())
    return setup.site


def offer_again(setup, name):
    """Packs an installed wheel, so that pip finds it with no index."""
    (info,) = setup.site.glob(f"{name}-*.dist-info")
    path = setup.box.write(f"wheels/{info.stem}-py3-none-any.whl", "")
    with zipfile.ZipFile(path, "w") as wheel:
        for line in (info / "RECORD").read_text().splitlines():
            wheel.write(setup.site / line.split(",")[0], line.split(",")[0])
    setup.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": path.parent, "PIP_CONFIG_FILE": "/dev/null"}


@by_each
def test_a_wheel_whose_files_another_took_along_is_installed_again(setup, site, by):
    offer_again(setup, "nvidia_cuda_cupti_cu12")
    shutil.rmtree(site / "nvidia/cuda_cupti")
    assert "nvidia-cuda-cupti-cu12==12.8" in cure(setup, IMPORT, "wheel-file-collision", by)["fix"]


@by_each
def test_a_wheel_with_a_damaged_library_is_installed_again(setup, site, by):
    offer_again(setup, "nvidia_cuda_cupti_cu12")
    trees.replace(site / "nvidia/cuda_cupti/lib/libcupti.so.12", b"")
    cure(setup, IMPORT, "toolkit-incomplete", by)


def test_a_damaged_library_of_torchs_own_names_torch(setup, site):
    trees.replace(site / "torch/lib/libtorch_cuda.so", b"")
    assert setup.explain(setup.attempt(IMPORT))[0]["fix"].endswith("--force-reinstall --no-deps torch==2.8.0")


@by_each
def test_a_preloaded_nccl_is_the_cause_of_its_missing_symbol_and_other_preloads_stay(setup, by):
    setup.real_python("torch-cu12")
    setup.env["LD_PRELOAD"] = f"libm.so.6:{needs.site_packages('torch-2.5')}/nvidia/nccl/lib/libnccl.so.2"
    cure(setup, IMPORT, "ld-path-shadows-wheel", by)
    assert setup.env["LD_PRELOAD"] == "libm.so.6"


@pytest.mark.parametrize("where", ["PYTHONPATH", "user site"])
def test_older_wheels_in_another_site_are_put_out_of_the_way(setup, site, where):
    other = setup.home / ".local" / site.relative_to(setup.home / "venv")
    trees.place(needs.site_packages("torch-2.5") / "nvidia", other / "nvidia")
    if where == "PYTHONPATH":
        setup.env["PYTHONPATH"] = other
    else:
        # As in a conda environment, the user's site comes ahead of torch's.
        setup.machine.write(f"/usr/local/lib/{site.parent.name}/dist-packages/torch.pth", f"{site}\n")
        setup.env |= {"VIRTUAL_ENV": None, "PATH": setup.box.env["PATH"]}
    cure(setup, IMPORT, "mixed-toolkit-components", "explain")


def test_a_limit_on_the_address_space_is_named(setup):
    setup.real_python("torch-cu12")
    first = setup.explain(setup.attempt(f"ulimit -v 1500000; {IMPORT}"))[0]
    assert first["code"] == "host-out-of-memory" and "ulimit -v" in first["message"]
