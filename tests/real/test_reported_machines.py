"""Public reports whose words have several causes, explained on the machine that their thread describes."""

import re
from functools import partial

import pytest
from support import broken, needs, reports, trees
from support.broken import conda, onnxruntime_wheel

REPORTS = {row[3]: row for name in reports.WRITTEN_FROM for row in reports.rows_of(name)}
MACHINES = {}


def machine_of(*threads):
    def register(build):
        MACHINES.update(dict.fromkeys(threads, build))
        return build

    return register


machine_of("cupy/cupy#9920", "NVlabs/nvdiffrast#221", "NVlabs/nvdiffrast#239", "pytorch/pytorch#134331")(
    broken.conda_prefix_as_home
)
machine_of("ar4/deepwave#51")(broken.conda_prefix_as_home)
machine_of("numba/numba#9216")(broken.home_with_a_colon)
machine_of("dbolya/yolact#346", "colmap/colmap#612")(broken.gcc_too_new)
machine_of("pytorch/pytorch#160179")(broken.stub_as_driver)
machine_of("ollama/ollama#1898", "Genesis-Embodied-AI/genesis-world#114")(broken.linux_driver_on_wsl)
machine_of("ultralytics/ultralytics#7716")(broken.no_uvm_module)
machine_of("rapidsai/cusignal#398", "SceneWorks/SceneWorks#1966", "owensgroup/GpuBTree#19")(
    broken.upgraded_without_a_reboot
)
machine_of("nanoporetech/dorado#116")(broken.container_without_gpus)
machine_of("uci-cbcl/UFold#20")(broken.gpu_older_than_real_torch)
machine_of("UCL-ARC/rcps-buildscripts#402", "ggml-org/llama.cpp#6184", "jthlab/phlash#31")(
    broken.toolkit_newer_than_the_driver
)


def hidden_gpu(value, setup):
    setup.driver(status=100)
    setup.env["CUDA_VISIBLE_DEVICES"] = value


machine_of("azadis/MC-GAN#3", "kuku-sichuan/FPN_Faster_RCNN#3", "yongxinw/GSDT#6")(partial(hidden_gpu, "1"))
machine_of("numba/numba#5793")(partial(hidden_gpu, "-1"))
machine_of("endernewton/tf-faster-rcnn#38")(partial(hidden_gpu, "bash"))


@machine_of(
    "deepgram/self-hosted-resources#177",
    "keras-team/kinetic#269",
    "NixOS/nixpkgs#11390",
)
def driver_mounted_where_the_loader_does_not_look(setup):
    setup.kernel_module("570.86.10")
    setup.mock_driver("/usr/local/nvidia/lib64")


@machine_of("cBio/cbio-cluster#90", "pjreddie/darknet#553")
def no_link(setup):
    setup.toolkit("12.4", cublas=False)


@machine_of("anibali/docker-pytorch#17", "ika-rwth-aachen/docker-ros-ml-images#3", "xorbitsai/inference#1979")
def image_with_only_the_runtime(setup):
    trees.runtime_alone(setup.machine.path("/usr/local/cuda-11.8"))
    setup.link("/usr/local/cuda-11.8")
    setup.prepend("PATH", "/usr/local/cuda/bin")


@machine_of("thu-coai/DA-Transformer#17", "NVIDIA/apex#1591")
def conda_nvcc_without_headers(setup):
    prefix = setup.home / "envs/ai"
    trees.place(needs.material("nvcc-12.4"), prefix)
    (prefix / trees.TARGET / "include/cuda_runtime.h").unlink()
    setup.env["CONDA_PREFIX"] = prefix
    setup.prepend("PATH", prefix / "bin")


@machine_of("SYSTRAN/faster-whisper#885", "microsoft/onnxruntime#6379")
def only_cudnn_9(setup):
    setup.driver()
    setup.index(broken.cudnn_of_cu13(setup))


@machine_of("absadiki/subsai#148", "KoljaB/RealtimeSTT#138", "Holasyb918/HeyGem-Linux-Python-Hack#5")
def only_cudnn_8(setup):
    setup.driver()
    setup.index(needs.material("cudnn8-cu12") / "nvidia/cudnn/lib")


@machine_of("cupy/cupy#8317", "NVIDIA/cuvs#2299")
def nvrtc_off_the_path(setup):
    trees.place_all(
        needs.site_packages("torch-cu12") / "nvidia/cuda_nvrtc/lib",
        "lib*",
        setup.machine.path("/opt/site/lib"),
    )


@machine_of("talmolab/sleap-nn#632", "w-m/ffsplat#29")
def torch_without_its_wheels(setup):
    setup.small_torch("12.4", conda("12.4") / "lib/libcudnn.so.9")
    setup.wheel("torch", "2.5.1", {}, requires=["nvidia-cudnn-cu12==9.1.0.70"])


@machine_of("Naozumi520/g2pW-Cantonese#1", "microsoft/onnxruntime#26994")
def only_the_cpu_wheel(setup):
    setup.driver()
    setup.venv()
    onnxruntime_wheel(setup, "onnxruntime", "")


@machine_of("facebookresearch/faiss#2892")
def cpu_wheel_over_the_gpu_one(setup):
    setup.driver()
    setup.venv()
    for name in ("faiss-gpu", "faiss-cpu"):
        setup.wheel(name, "1.7.2", {"faiss/__init__.py": "", "faiss/_swigfaiss.so": name})


@pytest.mark.parametrize("thread", MACHINES)
def test_the_machine_tells_which_cause_it_is(setup, thread):
    MACHINES[thread](setup)
    codes, log, *_ = REPORTS[thread]
    # A folder that is not here would mark the log as another machine's.
    log = re.sub(r"/(home|pyenv|raid|media)/\w+", str(setup.home), log.replace("\\n", "\n"))
    findings = setup.explain(log)
    assert findings and findings[0]["code"] in codes.split(","), (
        codes,
        log,
        findings[:1],
        setup.doctor()[:2],
    )
