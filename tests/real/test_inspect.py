"""`inspect` beside cuobjdump, on nvcc's output and NVIDIA's libraries."""

import re
import zipfile

import pytest
from support import needs
from support.building import KERNEL, PROGRAM, cubins


def nvcc(box, *flags):
    box.run(needs.material("conda-12.9") / "bin/nvcc", *flags)


def assert_agrees(box, file, release):
    # That of CUDA 13 refuses the architectures which it has dropped.
    older = release.startswith("11")
    tools = needs.material("debian-11") / "usr/bin" if older else needs.material("cuobjdump") / "bin"
    listing = box.run(tools / "cuobjdump", "--list-elf", "--list-ptx", file).stdout
    (report,) = box.json("inspect", file)["files"]
    for key, ending in {"cubins": "cubin", "ptx": "ptx"}.items():
        listed = re.findall(rf"\.sm_(\d+a?)f?\.{ending}$", listing, re.M)  # It may leave a family's `f` out.
        assert {name.split("_")[1].rstrip("f") for name in report[key]} == set(listed)
    assert (report["cuda"], report["runs"], bool(report["cubins"])) == (release, None, True)


@pytest.mark.parametrize(
    "material, pattern, release",
    [
        ("conda-11.8", "lib/libnppig.so.11", "11.8"),
        ("torch-cu12", "lib/*/site-packages/nvidia/cusparse/lib/libcusparse.so.12", "12.8"),
        ("torch-cu13", "lib/*/site-packages/nvidia/cu13/lib/libcurand.so.10", "13.0"),
    ],
)
def test_real_libraries(box, material, pattern, release):
    assert_agrees(box, next(needs.material(material).glob(pattern)), release)


def test_each_kind_of_output(box):
    box.write("a.cu", KERNEL)
    nvcc(
        box,
        "-c",
        "a.cu",
        "-Xfatbin=-compress-all",
        "--compress-mode=size",
        "-gencode=arch=compute_90a,code=sm_90a",
        "-gencode=arch=compute_100f,code=[sm_100f,compute_100f]",
    )
    assert_agrees(box, "a.o", "12.9")
    box.run("ar", "rc", "liba.a", "a.o")
    assert cubins(box.json("inspect", "liba.a", "--gpu", "h100,b300")) == [["sm_90a", "sm_100f"]]
    assert box.json("inspect", "liba.a", "--gpu", "12.0", status=1)["files"][0]["runs"] is False
    for kind, target in [("cubin", "90a"), ("cubin", "120"), ("ptx", "86"), ("dc", "80")]:
        nvcc(box, f"-{kind}", f"-arch=sm_{target}", "a.cu", "-o", "out")
        (report,) = box.json("inspect", "out")["files"]
        assert ((report["cubins"] or report["ptx"])[0].split("_")[1], report["cuda"]) == (target, "12.9")


def test_each_part_must_run_but_an_empty_one_does_not_count(box):
    box.write("a.cu", PROGRAM)
    box.write("b.cu", KERNEL.replace("fill", "other"))
    nvcc(box, "-c", "a.cu", "-arch=sm_80")
    nvcc(box, "-c", "b.cu", "-gencode=arch=compute_90,code=sm_90")
    nvcc(box, "a.o", "-o", "one")  # Linking adds a part for nvcc's default.
    nvcc(box, "a.o", "b.o", "-o", "both")
    assert "compiles its PTX" in box.cudaenv("inspect", "one", "--gpu", "h100").stdout
    assert "1 of its 2 parts have no code" in box.cudaenv("inspect", "both", "--gpu", "a100", status=1).stdout


def test_folders_wheels_and_damage(box):
    box.write("a.cu", KERNEL)
    (box.home / "folder").mkdir()
    nvcc(box, "-c", "a.cu", "-arch=sm_80", "-o", "folder/k.o")
    plain = box.compile_library("folder/libplain.so", "int x;")
    whole = (box.home / "folder/k.o").read_bytes()
    with zipfile.ZipFile(box.home / "k-1-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("k/k.so", whole)
    paths = [file["path"] for file in box.json("inspect", "folder", "k-1-py3-none-any.whl")["files"]]
    assert paths == [f"{box.home}/folder/k.o", f"{box.home}/k-1-py3-none-any.whl/k/k.so"]
    assert "no GPU code" in box.cudaenv("inspect", plain, status=1).stdout

    size = whole.index(b"\x50\xed\x55\xba") + 8
    for damaged in (
        whole[:2000],
        whole[:size] + b"\xff" * 8 + whole[size + 8 :],
        whole[: size + 12] + bytes(4) + whole[size + 16 :],
    ):
        assert "bad.o is damaged" in box.cudaenv("inspect", box.write("bad.o", damaged), status=2).stderr
    for name in ("a.cu", "nothing", box.write("cut.whl", b"PK\3\4")):
        assert box.cudaenv("inspect", name, status=2).stdout == ""


@pytest.mark.parametrize("flags", [[], ["-Xfatbin", "-compress-all"]], ids=["plain", "compressed"])
def test_the_release_is_read_from_a_large_cubin(box, flags):
    box.write("a.cu", "__device__ int table[1 << 20] = {1};\n__global__ void get(int* x) { *x = table[*x]; }")
    nvcc(box, "-fatbin", "-gencode=arch=compute_86,code=sm_86", *flags, "a.cu")
    assert box.json("inspect", "a.fatbin")["files"][0]["cuda"] == "12.9"
