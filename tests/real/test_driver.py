"""The driver's row says that CUDA runs only when a GPU has answered."""

import json

import pytest
from support import trees
from support.installing import mirror
from support.needs import material, program
from support.setups import compile_mock_driver, faults

__all__ = ["mirror"]

COMPAT = "cuda-compat"


@pytest.fixture(autouse=True)
def toolkit(setup):
    setup.toolkit("12.0", on_path=False)
    setup.env["CUDAENV_TIMEOUT"] = "2"


def verify(setup, *flags, status=0):
    return setup.box.json("verify", "12.0", *flags, env=setup.env, status=status)


def use(setup, *flags, status=0):
    script = 'eval "$(cudaenv init bash)"; cudaenv use 12.0 "$@"'
    return setup.box.run("bash", "-c", script, "bash", *flags, env=setup.env, status=status).stdout


def real_libcuda(setup):
    # For root, it would make /dev/nvidiactl on this very machine.
    setup.box.prefix += [program("setpriv"), "--bounding-set=-mknod"]
    setup.prepend("LD_LIBRARY_PATH", material("compat") / COMPAT)


def real_libcuda_and_a_card(setup):
    real_libcuda(setup)
    setup.card()


def real_stub(setup):
    trees.place(
        material("conda-12.9") / trees.TARGET / "lib/stubs/libcuda.so", setup.home / "stubs/libcuda.so.1"
    )
    setup.prepend("LD_LIBRARY_PATH", setup.home / "stubs")


def real_stub_over_a_driver(setup):
    setup.driver()
    real_stub(setup)


def build_container_on_an_old_host(setup):
    setup.kernel_module("470.82.01")
    setup.env["container"] = "docker"


def job_without_a_gpu(setup):
    setup.driver(status=100)


def answering(error):
    return lambda setup: setup.driver(status=error)


@pytest.mark.parametrize(
    ("build", "state", "reason"),
    [
        (lambda setup: None, "absent", "no NVIDIA driver"),
        (real_libcuda, "absent", "no kernel module"),
        (real_stub, "absent", "is a stub"),
        (build_container_on_an_old_host, "absent", "container was started without"),
        (job_without_a_gpu, "absent", "gives this process none"),
        (real_libcuda_and_a_card, "unusable", "kernel module is not loaded"),
        (real_stub_over_a_driver, "unusable", "is a stub"),
        (answering(802), "unusable", "fabric manager"),
        (answering(803), "unusable", "error 803"),
        (answering(804), "unusable", "error 804"),
        (answering(999), "unusable", "error 999"),
        (answering(-1), "unusable", "time limit"),
    ],
    ids=lambda value: getattr(value, "__name__", value),
)
def test_a_node_that_cannot_run_cuda_is_never_called_ok_and_diff_names_it(setup, build, state, reason):
    setup.kernel_module("570.86.10")
    healthy = setup.box.json(
        "verify", "12.0", env={"LD_LIBRARY_PATH": compile_mock_driver(setup.home / "good")}
    )
    assert healthy["driver"]["status"] == "ok"
    setup.machine.path("/sys/module/nvidia/version").unlink()

    build(setup)
    assert "can run" not in use(setup)
    assert json.loads(use(setup, "--json"))["driver"]["status"] in (state, "not-tried")
    report = verify(setup)
    assert report["driver"]["status"] == state and reason in report["driver"]["message"]
    assert "can run" not in report["driver"]["message"]

    reports = [healthy | {"host": "one"}, healthy | {"host": "two"}, report | {"host": "odd"}]
    named = setup.box.cudaenv("diff", stdin="\n".join(map(json.dumps, reports)), status=1).stdout
    assert "Different: odd" in named and state in named

    # With no compiler on PATH to wait for, the time limit is the driver's alone.
    setup.box.add("runtime-cu11")
    full = ["verify", "11.8", "cudnn=none", "--full"]
    shown = setup.box.cudaenv(
        *full, env=setup.env | {"CUDAENV_TIMEOUT": 4}, status=int(state == "unusable")
    ).stdout
    assert reason in shown and shown.splitlines()[-1].split("  ")[1] == {"absent": "no GPU"}.get(state, state)


@pytest.mark.parametrize(
    ("supported", "verdict", "status"), [(12090, "ok", 0), (12020, "limited", 0), (11080, "too-old", 1)]
)
def test_a_driver_that_works_is_judged_by_its_age(setup, supported, verdict, status):
    setup.toolkit("12.9", on_path=False)
    setup.driver(supported=supported)
    driver = setup.box.json("verify", "12.9", status=status)["driver"]
    assert (driver["status"], driver["gpus"]) == (verdict, [{"name": "Mock GPU 0", "capability": "8.6"}])
    assert ("needs 525.60.13" if status else "can run CUDA 12.9") in driver["message"]


def test_use_does_not_start_the_driver_and_says_so(setup):
    setup.driver(status=-1)
    setup.env["CUDAENV_TIMEOUT"] = "3600"
    assert "not tried" in use(setup)


def test_an_old_libcuda_fails_only_where_there_is_a_gpu(setup):
    setup.index(setup.mock_driver("/opt/driver", "520.61.05", 11080, status=100))
    assert "no GPU" in use(setup) and verify(setup)["driver"]["fit"] == "too-old"
    setup.mock_driver("/opt/driver", "520.61.05", 11080)
    assert "too old" in use(setup, status=3)


def wsl(setup, **answers):
    setup.index(setup.mock_driver("/opt/wsl/lib", "1.1", **answers), "ld.wsl")


def jetson(setup, **answers):
    setup.machine.write("/etc/nv_tegra_release", "# R36 (release), REVISION: 4.7\n")
    setup.kernel_module("540.4.0")
    setup.index(setup.mock_driver("/opt/tegra", "1.1", capability=87, **answers))


def forward_compatibility(setup, **answers):
    setup.driver("470.82.01", supported=11040)
    setup.prepend("LD_LIBRARY_PATH", setup.mock_driver("/opt/anywhere", "560.35.03", **answers))


@pytest.mark.parametrize("build", [wsl, jetson, forward_compatibility])
def test_every_command_knows_a_driver_that_no_module_version_tells(setup, mirror, build):
    build(setup, supported=12000)
    assert verify(setup)["driver"]["status"] == "ok" and "not tried" in use(setup)
    assert faults(setup.doctor()) == []

    source = ["--from", "nvidia", "--mirror", mirror.offer("12.0", "12.4", "13.0").url]
    listed = setup.box.json("list", "--remote", *source, env=setup.env)["releases"]
    assert [release["driver"] for release in listed] == ["fits", "limited", "too-old"]
    assert "CUDA 12.4.1" in setup.box.cudaenv("install", "latest", *source, env=setup.env, status=2).stderr

    # 12.9 is nearer to torch's 12.8, but this driver could not compile its PTX.
    setup.toolkit("12.9", on_path=False)
    setup.box.cudaenv("scan")
    setup.small_torch("12.8")
    assert setup.box.json("verify", "auto", env=setup.env)["selected"]["version"] == "12.0"


def over_the_hosts_library(setup, **answers):
    """As a container toolkit mounts it: beside the host's own, with the soname led to the newer."""
    setup.driver("535.104.05", supported=12020)
    setup.mock_driver("/opt/driver", "570.124.06", **answers)


def test_a_working_compat_library_is_healthy_in_the_drivers_own_folder(setup):
    over_the_hosts_library(setup)
    assert faults(setup.doctor()) == [] and verify(setup)["driver"]["status"] == "ok"


def test_a_compat_library_that_the_gpu_refuses_is_put_aside_not_rebooted(setup):
    over_the_hosts_library(setup, status=804)
    (finding,) = faults(setup.doctor())
    assert finding["code"] == "wrong-libcuda"
    setup.paste(finding["fix"])
    assert faults(setup.doctor()) == []


def test_the_real_compat_library_is_not_called_a_leftover(setup):
    setup.driver("535.104.05", supported=12020)
    real_libcuda(setup)
    assert verify(setup)["driver"]["cuda"] == "12.9"
    assert not [f for f in setup.doctor() if f["code"] == "wrong-libcuda" or "reboot" in f["fix"]]


@pytest.mark.parametrize(
    ("variables", "fix"),
    [
        ({"container": "docker"}, "docker run --gpus all"),
        ({"container": "podman"}, "podman run --device nvidia.com/gpu=all"),
        ({"APPTAINER_CONTAINER": "/a.sif", "SINGULARITY_CONTAINER": "/a.sif"}, "apptainer run --nv"),
        ({"SINGULARITY_CONTAINER": "/a.sif"}, "singularity run --nv"),
        ({"KUBERNETES_SERVICE_HOST": "127.0.0.1"}, "nvidia.com/gpu=1"),
    ],
)
def test_each_kind_of_container_is_told_its_own_way_to_a_gpu(setup, variables, fix):
    setup.kernel_module("570.86.10")
    setup.env |= variables
    assert fix in setup.doctor()[0]["fix"]
