"""A source uses a name that its toolkit lacks. `explain` knows which releases have it."""

import random

import pytest
import tomllib
from support import needs
from support.curing import cure

TABLE = tomllib.loads((needs.REPOSITORY / "cudaenv/doctor/api_names.toml").read_text())
HEADERS = "#include <cuda.h>\n#include <cudaTypedefs.h>\n#include <cuda_runtime.h>\n"
TOO_NEW, TOO_OLD = "toolkit-too-new-for-source", "nvcc-shadowed"


def as_numbers(release):
    return tuple(map(int, release.split(".")))


def use_toolkit(setup, release):
    if release == "13.0":
        setup.box.add("wheels-cu13")
        setup.use("13.0")
    else:
        setup.toolkit(release)


@pytest.mark.parametrize("release", ["12.4", "12.9", "13.0"])
def test_the_table_agrees_with_the_compiler(setup, release):
    use_toolkit(setup, release)
    expected = {}
    for row in TABLE["span"]:
        # Constants of the driver and functions of the runtime, which those three headers have.
        names = [name for name in row["names"].split() if name.startswith(("CU_DEVICE_ATTR", "cudaGraphGet"))]
        has = as_numbers(row["from"]) <= as_numbers(release) < as_numbers(row.get("until", "99"))
        expected |= dict.fromkeys(random.Random(1).sample(names, min(len(names), 4)), has)
    assert set(expected.values()) == {True, False}
    setup.box.write("a.cu", HEADERS + "".join(f"auto of_{name} = {name};\n" for name in expected))
    log = setup.attempt("nvcc -c a.cu")
    assert {name: f'identifier "{name}" is undefined' not in log for name in expected} == expected


@pytest.mark.parametrize(
    ("release", "line", "code", "evidence"),
    [
        ("12.4", "int a = CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS;", TOO_NEW, "CUDA 12.0 removed"),
        ("13.0", "PFN_cuCtxGetDevice a;", TOO_NEW, "CUDA 13.0 removed"),
        ("12.4", "auto a = cuCtxRecordEvent;", TOO_OLD, "came with CUDA 12.5"),
        ("12.4", "int a = CU_TARGET_COMPUTE_101;", TOO_OLD, "is in CUDA 12.8"),
    ],
)
def test_the_fix_installs_a_release_that_has_the_name(setup, release, line, code, evidence):
    use_toolkit(setup, release)
    setup.box.write("a.cu", HEADERS + line)
    first = setup.explain(setup.attempt("nvcc -c a.cu"))[0]
    assert (first["code"], evidence in first["evidence"]) == (code, True), first
    name = next(word for word in line.replace(";", " ").split() if "cu" in word.lower())
    (row,) = [row for row in TABLE["span"] if name in row["names"].split()]
    offered = as_numbers(first["fix"].split("cudaenv install ")[1].split()[0])
    assert as_numbers(row["from"]) <= offered < as_numbers(row.get("until", "99"))


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("a.c", "PFN_cuCtxGetDevice a;"),
        ("a.c", "void f(void* p) { cudaMemAdvise(p, 4, cudaMemAdviseSetAccessedBy, 0); }"),
        ("a.cu", "void f(void* p) { cudaMemPrefetchAsync(p, 4, 0); }"),
        ("a.cpp", "void f(cudaGraph_t g, size_t* n) { cudaGraphGetEdges(g, 0, 0, n); }"),
    ],
)
def test_a_source_for_cuda_12_is_given_that(setup, file, line):
    setup.box.add("conda-12.9")
    use_toolkit(setup, "13.0")
    setup.box.write(file, HEADERS + line)
    cure(setup, f"nvcc -c {file}", TOO_NEW, "explain")


@pytest.mark.parametrize(
    "source",
    [
        "#include <cuda.h>\nint main() { const char* text; cuGetErrorString(CUDA_SUCCESS, &text); }",
        "#include <cuda_runtime.h>\nint main() { void* p; cudaMemset(p); }",
        "int a = CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS_V1;",
    ],
    ids=["no -lcuda", "too few arguments", "no #include"],
)
def test_a_mistake_in_the_source_is_not_blamed_on_the_toolkit(setup, source):
    setup.toolkit("12.9")
    setup.box.write("a.cpp", source)
    assert setup.explain(setup.attempt("nvcc a.cpp"))[0]["code"] == "program-error"
