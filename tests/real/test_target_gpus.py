"""What is installed, and what `doctor` says, suits the GPUs that the work is for."""

import json

import pytest
from support import needs, trees
from support.installing import give_clients, install_from, mirror
from support.sandbox import REPORTED
from support.setups import faults

__all__ = ["mirror"]


def offered(box, mirror, *words, **options):
    return box.cudaenv(
        "install", *words, "--from", "nvidia", "--mirror", mirror.url, status=2, **options
    ).stderr


@pytest.fixture
def releases(mirror):
    """CUDA 12.4 and 13.0, and cuDNN 9.10.2 and 9.14.0."""
    mirror.offer("12.4", "13.0", "cudnn")
    trees.place(
        needs.REPOSITORY / "tests/data/redist/redistrib_9.14.0.json",
        mirror.folder / "cudnn/redist/redistrib_9.14.0.json",
    )
    return mirror


def test_the_gpus_come_from_the_option_the_variable_the_settings_and_the_machine(setup, box, releases):
    def latest(*flags, **variables):
        return offered(box, releases, "latest", *flags, env=variables).split("CUDA ")[1][:4]

    assert latest() == "13.0"
    setup.driver("580.65.06", supported=13000, capability=70)
    assert latest() == "12.4"
    box.write(box.folder / "site/config.toml", 'gpus = "a100"\n')
    assert latest() == "13.0"
    box.write(box.state / "config.toml", 'gpus = [8.6, "GTX 1080 Ti"]\n')
    assert latest() == "12.4"
    assert latest(CUDAENV_GPU="RTX 4090") == "13.0"
    assert latest("--gpu", "sm_90", "--gpu", "p100", CUDAENV_GPU="RTX 4090") == "12.4"


def test_a_named_release_is_installed_with_a_warning(box, releases):
    assert "CUDA 13.0 no longer supports v100 (compute capability 7.0)" in offered(
        box, releases, "13.0", "--gpu", "v100"
    )
    assert "cuDNN 9.14.0 has no code for" in offered(box, releases, "12.4", "cudnn=9.14", "--gpu", "6.1")


@pytest.mark.parametrize("source", ["nvidia", "pip"])
def test_an_old_gpu_gets_the_last_cudnn_with_code_for_it(box, releases, source):
    give_clients(box)
    box.add("conda-12.9")
    for gpu, is_old in (("v100", True), ("t4", False)):
        command = ["install", "conda-12.9-conda-12.9", "cudnn=9", "--from", source, "--gpu", gpu]
        asked = box.cudaenv(*command, status=2).stderr
        assert "cuDNN 9." in asked and "--yes" in asked and ("cuDNN 9.10.2 " in asked) == is_old


def test_condas_solver_is_held_to_a_cudnn_with_code_for_the_gpu(box):
    give_clients(box)
    box.add("conda-11.8")
    box.cudaenv("global", "11.8")
    for gpu, major in (("k80", 8), ("v100", 9)):
        asked = box.cudaenv("install", "cudnn", "--from", "conda", "--gpu", gpu, status=2).stderr
        assert f"cuDNN {major}." in asked


def test_an_installed_cudnn_without_code_for_the_gpu_does_not_answer(box, releases):
    install_from(releases, box, "12.4", "cudnn=9.10")
    (marker,) = box.state.glob("installs/cudnn-*/.cudaenv-install.toml")
    marker.write_text(marker.read_text().replace('version = "9.10.2"', 'version = "9.14.0"'))
    assert "cuDNN 9.14.0 is already installed" in install_from(releases, box, "12.4", "cudnn=9").stdout
    install_from(releases, box, "12.4", "cudnn=9", "--gpu", "7.0")
    assert releases.requests[-1][0] == "/cudnn/redist/redistrib_9.10.2.json"


@pytest.mark.parametrize("command", [["install", "12.4"], ["doctor"], ["explain", "/dev/null"]])
@pytest.mark.parametrize("gpu", ["voodoo2", "8.5", ","])
def test_an_unknown_gpu_is_bad_input(box, mirror, command, gpu):
    refusal = box.cudaenv(*command, "--gpu", gpu, status=2).stderr
    assert "--gpu names" in refusal and "8.6,sm_90,a100" in refusal


def test_a_bad_gpu_setting_stops_no_switch_and_no_diagnosis(box):
    box.add("conda-12.9")
    box.write(box.state / "config.toml", 'gpus = "voodoo2"\n')
    for command in (["verify", "12.9"], ["doctor"]):
        assert "`gpus` in" in box.cudaenv(*command).stderr


def test_a_toolkit_that_dropped_the_gpu_is_not_said_to_run(setup, box):
    setup.driver("580.65.06", supported=13000, capability=70)
    box.add("wheels-cu13")
    done = box.cudaenv("verify", "13.0", "--json")
    driver = json.loads(done.stdout)["driver"]
    assert driver["status"] == "unusable" and "cudaenv install 12.9" in driver["message"]


def test_use_and_doctor_tell_of_a_cudnn_that_dropped_the_gpu(setup, open_shell):
    setup.box.add("wheels-cu13")
    shown = open_shell("bash", env={"CUDAENV_GPU": "v100"}).type("cudaenv use 13.0")
    assert "CUDA 13.0 no longer supports v100" in shown and "ask for `cudnn=9.10`" in shown

    setup.toolkit("12.9")
    setup.prepend("LD_LIBRARY_PATH", needs.site_packages("wheels-cu13") / "nvidia/cudnn/lib")
    (finding,) = [f for f in setup.doctor("--gpu", "v100") if "has no code for" in f["message"]]
    assert finding["fix"].startswith("cudaenv install system-12.9 cudnn=9.10 && ")
    assert not [f for f in setup.doctor("--gpu", "t4") if "has no code for" in f["message"]]


def test_a_frameworks_own_cudnn_wheel_is_judged_too(setup):
    setup.venv()
    setup.package({"jax/__init__.py": "", "jax_plugins/xla_cuda12/xla_cuda_plugin.so": ""})
    trees.place(needs.site_packages("wheels-cu13") / "nvidia/cudnn", setup.site / "nvidia/cudnn")
    (info,) = needs.site_packages("wheels-cu13").glob("nvidia_cudnn*.dist-info")
    trees.place(info, setup.site / info.name.replace("cu13", "cu12"))
    (finding,) = [f for f in setup.doctor("--gpu", "p100") if "has no code for" in f["message"]]
    assert finding["fix"].endswith("pip install 'nvidia-cudnn-cu12==9.10.*'")


@pytest.mark.parametrize(
    "material", ["conda-12.0", "nvcc-12.4", "conda-12.8", "conda-12.9", "wheels-cu13", "debian-11"]
)
def test_the_table_of_architectures_is_what_each_real_nvcc_lists(box, material):
    box.cudaenv("add", needs.material(material) / ("usr" if material == "debian-11" else ""))
    switched = box.switched("latest")
    codes = [int(code[3:]) for code in box.run("nvcc", "--list-gpu-code", env=switched).stdout.split()]
    findings = box.json("doctor", env=switched | {"CUDAARCHS": "290"}, status=1)["findings"]
    (message,) = [f["message"] for f in findings if f["code"] == "build-arch-unsupported"]
    assert message.split("compiles for ")[1].split() == [
        f"{code // 10}.{code % 10}" for code in sorted(codes)
    ]


def test_a_gpu_in_a_gap_of_nvccs_list(setup):
    setup.driver("580.65.06", supported=13000, capability=103)
    setup.toolkit("12.8")
    assert (
        setup.box.json("verify", "12.8", "--full", status=REPORTED)["components"]["compile"]["status"] == "ok"
    )
    (finding,) = faults(setup.doctor())
    assert finding["code"] == "build-arch-unsupported" and "cudaenv install 12.9" in finding["fix"]
    setup.env["TORCH_CUDA_ARCH_LIST"] = "9.0 10.3"
    assert "asks for 10.3" in faults(setup.doctor("--gpu", "h100"))[0]["message"]


def test_tritons_ptxas_is_judged_by_its_own_list(setup):
    setup.real_python("torch-cu12")
    assert "jit-tool-missing-or-old" in [f["code"] for f in setup.doctor("--gpu", "b300")]
    assert faults(setup.doctor("--gpu", "b200")) == []


@pytest.mark.parametrize(
    ("choice", "variable"),
    [
        ("    return second if arch >= 100 else first", "TRITON_PTXAS_PATH"),
        ("    if arch < 90:\n        return first\n    return second", "TRITON_PTXAS_BLACKWELL_PATH"),
    ],
)
def test_triton_says_which_of_its_two_ptxas_a_gpu_gets(setup, choice, variable):
    setup.small_torch("12.8")
    setup.package({"triton/backends/nvidia/compiler.py": f"def get_ptxas(arch):\n{choice}\n\n\n"})
    for name in ("ptxas", "ptxas-blackwell"):
        trees.place(
            needs.material("debian-11") / "usr/bin/ptxas", setup.site / "triton/backends/nvidia/bin" / name
        )
    setup.toolkit("12.8", on_path=False)
    assert f"export {variable}=" in faults(setup.doctor("--gpu", "h100"))[0]["fix"]


def test_orin_does_not_take_the_other_ampere_code_of_a_real_torch(setup):
    setup.real_python("torch-cu12")
    assert faults(setup.doctor("--gpu", "Jetson AGX Orin"))[0]["code"] == "wheel-missing-sm"
    assert faults(setup.doctor("--gpu", "8.9")) == []
