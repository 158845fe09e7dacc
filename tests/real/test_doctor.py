"""`doctor` on broken and healthy machines made of NVIDIA's real files, with a mock where a GPU is needed."""

import re
import socket

import pytest
from support import needs, trees
from support.broken import BROKEN, LIB, conda
from support.sandbox import REPORTED
from support.setups import faults


@pytest.mark.parametrize("name", BROKEN)
def test_the_cause_comes_first_and_its_fix_works(setup, name):
    case = BROKEN[name]
    words = case.build(setup)
    first = setup.doctor()[0]
    assert (first["code"], first["severity"]) == (case.code, case.severity), first
    assert words in f"{first['message']}\n{first['evidence']}\n{first['fix']}\n{first['next']}"
    assert first["evidence"] and (first["fix"] or first["next"])
    if case.paste:
        setup.paste(first["fix"])
        assert case.code not in [finding["code"] for finding in faults(setup.doctor())]


def bare_machine(setup):
    pass


def build_machine(setup):
    setup.link(setup.toolkit("12.4", on_path=False, cublas=False))
    setup.env |= {"CUDA_HOME": "/usr/local/cuda", "LIBRARY_PATH": "/usr/local/cuda/lib64/stubs"}
    setup.prepend("PATH", "/usr/local/cuda/bin")
    setup.env["LD_LIBRARY_PATH"] = "/usr/local/nvidia/lib:/usr/local/nvidia/lib64:/usr/local/cuda/lib64"


def workstation(setup):
    setup.driver()
    root = setup.toolkit("12.4")
    setup.link(root)
    trees.cudnn_archive(setup.machine.path(root / trees.TARGET))
    setup.index(root / LIB)
    setup.env |= {"CUDNN_HOME": root, "CUDF_HOME": root, "DYLD_LIBRARY_PATH": root}


def torch_alone(setup):
    setup.driver(capability=89)
    setup.real_python("torch-cu12")


def torch_beside_another_major(setup):
    setup.driver("580.65.06", supported=13000)
    setup.real_python("torch-cu13")
    setup.prepend("LD_LIBRARY_PATH", setup.toolkit("12.4") / "lib64")


def torch_that_shields_its_wheels(setup):
    setup.real_python("torch-cu12")
    setup.prepend("LD_LIBRARY_PATH", setup.toolkit("12.0") / "lib64")


def switched_with_torch(setup):
    setup.real_python("torch-cu12")
    setup.box.add("conda-12.4")
    setup.use("12.4")


def switched_to_wheels(setup):
    setup.real_python("torch-cu13")
    setup.use("auto")


def switched_away_from_the_link(setup):
    build_machine(setup)
    setup.toolkit("12.9", on_path=False)
    setup.use("12.9")


def switched_to_libraries_alone(setup):
    setup.box.add("conda-11.8")
    setup.use("11.8")


def activated_conda(setup):
    setup.link(setup.toolkit("12.9"))
    setup.env["CONDA_PREFIX"] = conda("12.4")
    setup.prepend("PATH", conda("12.4") / "bin")


def wsl(setup):
    setup.wsl()
    setup.toolkit("12.8")


def compat_over_an_older_driver(setup):
    setup.driver("535.104.05", supported=12020)
    setup.prepend("LD_LIBRARY_PATH", setup.mock_driver("/opt/cuda-12.8/compat"))
    setup.toolkit("12.8")


def runtime_image(setup):
    trees.runtime_alone(setup.machine.path("/usr/local/cuda-11.8"))
    setup.link("/usr/local/cuda-11.8")
    framework_image(setup)


def framework_image(setup):
    setup.env["container"] = "docker"
    setup.prepend("PATH", "/usr/local/nvidia/bin:/usr/local/cuda/bin")


def minor_version_compatibility(setup):
    setup.driver("535.104.05", supported=12020)
    setup.toolkit("12.9")


@pytest.mark.parametrize(
    "build",
    [
        bare_machine,
        build_machine,
        workstation,
        torch_alone,
        torch_beside_another_major,
        torch_that_shields_its_wheels,
        switched_with_torch,
        switched_to_wheels,
        switched_away_from_the_link,
        switched_to_libraries_alone,
        activated_conda,
        wsl,
        compat_over_an_older_driver,
        minor_version_compatibility,
        runtime_image,
        framework_image,
    ],
)
def test_a_healthy_machine_has_no_error_and_no_warning(setup, build):
    build(setup)
    assert faults(setup.doctor()) == []
    text = setup.box.cudaenv("doctor", env=setup.env).stdout
    assert ("No problems found" in text) != ("No errors or warnings" in text)
    assert "No problems found" not in text or "will fail" not in text


PRELOADING_TORCH = """
def _preload_wheels(error=None, required=True):
    for pattern in ["libnvJitLink.so.*[0-9]", "libcusparse.so.*[0-9]"]:
        load(pattern)

def _load_global_deps():
    try:
        {call}
    except OSError as error:
        _preload_wheels(error)
"""


@pytest.mark.parametrize("call", ["_preload_wheels()", "_preload_wheels(required=False)", "pass"])
def test_what_torch_preloads_is_read_from_its_source(setup, call):
    BROKEN["old_nvjitlink_ahead"].build(setup)
    setup.package({"torch/__init__.py": PRELOADING_TORCH.format(call=call)})
    assert [finding["code"] for finding in faults(setup.doctor())] == ["ld-path-shadows-wheel"] * (
        call == "pass"
    )


def test_the_stack_is_printed_from_the_bottom_up(setup):
    workstation(setup)
    setup.real_python("torch-cu12")
    table = setup.box.cudaenv("doctor", env=setup.env).stdout.split("\n\n")[0]
    assert [re.split(r"  +", line)[:2] for line in table.splitlines() if "compiler" not in line] == [
        ["GPU", "Mock GPU 0 (8.6)"],
        ["driver", "570.86.10 (up to CUDA 12.8)"],
        ["toolkit", "CUDA 12.4 (system)"],
        ["cuDNN", "9.10.2"],
        ["cuDNN", "9.10.2 (wheel)"],
        ["NCCL", "2.27.3 (wheel)"],
        ["cuSPARSELt", "0.7.1 (wheel)"],
        ["framework", "torch 2.8.0 (CUDA 12.8)"],
    ]


def test_a_consequence_is_folded_under_its_cause_and_only_an_error_fails(setup):
    BROKEN["misspelt_variable"].build(setup)
    cause, effect = faults(setup.doctor())
    assert (effect["code"], effect["caused_by"]) == ("cuda-major-missing", cause["code"])
    assert (
        "\n    and so error: cuda-major-missing"
        in setup.box.cudaenv("doctor", env=setup.env, status=1).stdout
    )
    assert setup.box.json("doctor", env={"LD_LIBRARY_PATH": ":"})["ok"]


def test_a_home_that_is_gone_is_not_replaced_by_a_parent_with_leftover_links(setup):
    leftover = setup.box.write("local/lib/README", "").with_name("libcudart.so.12")
    leftover.symlink_to("../cuda-12.4/lib64/libcudart.so.12")
    setup.box.write(".bashrc", f"export CUDA_HOME={setup.home}/local/cuda\n")
    setup.env["CUDA_HOME"] = setup.home / "local/cuda-12.4"
    (finding,) = [one for one in setup.doctor() if one["code"] == "cuda-home-wrong"]
    assert finding["fix"] == "unset CUDA_HOME"
    assert ".bashrc" not in str(finding["evidence"]), "that line sets another value"


def test_the_report_hides_the_home_folder_the_user_and_the_host(setup):
    host = socket.gethostname()
    setup.env |= {
        "USER": "rmendes",
        "CUDA_HOME": f"{setup.home}/cuda:/scratch/rmendes/```\x1b[2J:/opt/rmendes2:/mnt/{host}/cuda",
    }
    report = setup.box.cudaenv("doctor", "--report", env=setup.env, status=1).stdout
    assert report == setup.box.cudaenv("doctor", "--markdown", env=setup.env, status=1).stdout
    assert "CUDA_HOME=~/cuda:/scratch/USER/```\\x1B[2J:/opt/rmendes2:/mnt/HOST/cuda" in report
    assert str(setup.home) not in report
    assert "**error: cuda-home-wrong**\n\n````text\n" in report


def test_the_three_commands_write_nothing_and_open_no_socket(setup):
    setup.small_torch("12.4")
    setup.toolkit("12.4", cublas=False)
    setup.box.write(".cuda-version", "12.4\n")
    log = setup.box.write("log", "libcudart.so.12: cannot open shared object file")
    for command in (["doctor"], ["why", "torch"], ["explain", log]):
        trace = [
            needs.program("strace"),
            "--seccomp-bpf",
            "-fe",
            "trace=%file,socket",
            "-o",
            setup.home / "trace",
        ]
        setup.box.run(*trace, setup.box.program, *command, env=setup.env, status=REPORTED)
        calls = (setup.home / "trace").read_text()
        (setup.home / "trace").unlink()  # Or a strace that failed would be judged by the last trace.
        assert "libc10.so" in calls
        changes = (
            r".*(?:O_WRONLY|O_RDWR|O_CREAT|\b(?:creat|mkdir|rmdir|rename|symlink|link|unlink|socket)\w*\().*"
        )
        assert [call for call in re.findall(changes, calls) if "/dev/null" not in call] == []


def test_the_manual_has_every_code_that_the_rules_and_messages_give():
    source = needs.REPOSITORY / "cudaenv/doctor"
    codes = re.findall(r'^code = "(.*)"', (source / "findings.toml").read_text(), re.M)
    manual = (needs.REPOSITORY / "docs/findings.md").read_text()
    assert re.findall(r"^## `(.*)`", manual, re.M) == codes

    of_logs = {"log_causes.cpp", "confirmations.cpp", "refutations.cpp"}
    rules = "".join(file.read_text() for file in (source / "rules").iterdir() if file.name not in of_logs)
    by_rules = {code for code in codes if f'"{code}"' in rules}
    cured = re.findall(
        r'cure\(.*, "([a-z]+-[a-z-]+)"', (needs.REPOSITORY / "tests/real/test_fixes.py").read_text()
    )
    only_for_logs = {"program-error", "toolkit-too-new-for-source"}
    assert by_rules == {case.code for case in BROKEN.values()} | set(cured) - only_for_logs
    messages = "".join(file.read_text() for file in (source / "messages").iterdir())
    lists = " ".join(re.findall(r"^(?:causes|also|notes) = (.*)", messages, re.M))
    assert by_rules | set(re.findall(r'"(.*?)"', lists)) | {"not-reproduced"} == set(codes)
    for code, section in zip(codes, manual.split("\n## ")[1:], strict=True):
        assert ("`doctor` never gives" in section) == (code not in by_rules), code
