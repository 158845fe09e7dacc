"""`explain` on the public reports of tests/data/reports."""

import pytest
from support import reports
from support.broken import gcc_too_new, no_math_headers


@pytest.mark.parametrize("name", reports.WRITTEN_FROM)
def test_each_report_gets_a_code_that_fits_first(box, name):
    assert reports.score(box, name).wrong == reports.known_misses(name)


def test_each_wording_gets_its_code(box):
    def first(log):
        findings = box.json("explain", "--elsewhere", stdin=log.replace("\\n", "\n"))["findings"]
        return findings[0]["code"] if findings else "none"

    assert [(code, log) for code, log in reports.rows_of("wordings") if first(log) != code] == []


def test_a_log_from_another_machine_is_not_refuted_by_this_one(setup):
    setup.driver()
    log = "UserWarning: CUDA initialization: Error 802: system not yet initialized"
    (here, *_) = setup.explain(log)
    assert not here["fix"] and "here, the driver works" in here["evidence"]
    (there, *_) = setup.explain(f"/home/nobody-here/train.py:7: {log}")
    assert "fabricmanager" in there["fix"] and "not checked" in there["evidence"]


def test_a_guess_that_the_machine_refutes_is_not_the_cause(setup):
    for log in [
        "CUDA error: CUBLAS_STATUS_INVALID_VALUE",
        "libcusparse.so.12: undefined symbol: __nvJitLinkAddData_12_1",
    ]:
        assert "ld-path-shadows-wheel" not in [finding["code"] for finding in setup.explain(log)]


def test_no_toolkit_is_offered_for_an_architecture_that_torch_does_not_know(setup):
    setup.box.write("setup.py", "CUDAExtension")
    assert (
        setup.explain("ValueError: Unknown CUDA arch (8.9) or GPU not supported")[0]["fix"] == "cudaenv build"
    )


def test_a_link_that_leads_nowhere_is_behind_no_error(setup):
    setup.machine.path("/usr/local/lib").mkdir()
    setup.machine.path("/usr/local/lib/libcudart.so.13").symlink_to("gone")
    assert setup.doctor()[0]["fix"] == "rm /usr/local/lib/libcudart.so.13"
    for log in ["libcudart.so.13: cannot open shared object file", "undefined symbol: cublasLtCreate"]:
        assert "stale link" not in setup.explain(log)[0]["message"]


def test_a_finding_that_the_log_does_not_speak_of_never_displaces_the_cause(setup):
    setup.toolkit("12.4", on_path=False, cublas=False)
    setup.box.write(".cuda-version", "12.4\n")
    assert setup.doctor()[0]["code"] == "env-not-inherited"
    assert setup.explain("libcublas.so.11: cannot open shared object file")[0]["code"] == "cuda-major-missing"


@pytest.mark.parametrize(
    "log", ["a.cu(1): error: expected a declaration", "E: cuFFT failure in step 3", "RuntimeError: bad label"]
)
def test_a_message_that_says_only_what_failed_gets_only_a_fault_that_would_stop_that(setup, log):
    setup.driver()
    gcc_too_new(setup)
    assert [one["code"] for one in setup.explain(log)] == ["host-compiler-or-glibc"] * (".cu" in log)
    setup.paste(setup.doctor()[0]["fix"])
    assert setup.explain(log) == []
    setup.driver(status=999)
    assert [one["code"] for one in setup.explain(log)] == ["driver-not-usable"] * ("cuFFT" in log)


def test_headers_that_are_missing_account_only_for_a_message_about_their_library(setup):
    no_math_headers(setup)
    lacking = "Could NOT find CUDA (missing: CUDA_INCLUDE_DIRS) for {}"
    assert "cusparse.h" in setup.explain(lacking.format("cuSPARSE"))[0]["message"]
    assert "cusparse.h" not in setup.explain(lacking.format("the tests"))[0]["message"]
