"""bootstrap and the three packages, each used with its checkout and build folder gone."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import materials, trees
from support.needs import REPOSITORY, material, program

pytestmark = pytest.mark.packages

# A user's own way to the packages and to the compiler's cache.
PASSED_ON = re.compile(r"CCACHE_(DIR|NOHASHDIR)|.*(CERT|CA_BUNDLE|PROXY).*|PIP_.*|CONDA_.*|MAMBA_.*", re.I)


def clone(folder):
    """The working tree as it is, through a local git URL."""
    origin = folder / "origin"
    listed = subprocess.check_output(
        ["git", "ls-files", "-zco", "--exclude-standard"], cwd=REPOSITORY, text=True
    )
    for name in filter(lambda name: (REPOSITORY / name).is_file(), listed.split("\0")):
        (origin / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, origin / name)
    script = "git init -q && git add . && git -c user.name=test -c user.email=test commit -qm test"
    subprocess.run(f"{script} && git clone -q file://$PWD ../clone", shell=True, cwd=origin, check=True)
    shutil.rmtree(origin)
    return folder / "clone"


def build_variables(checkout):
    passed = {name: value for name, value in os.environ.items() if PASSED_ON.fullmatch(name)}
    return passed | {
        "CUDAENV_WERROR": "ON",
        "CCACHE_BASEDIR": str(checkout),
        "CMAKE_CXX_COMPILER_LAUNCHER": program("ccache"),
        "MAMBA_ROOT_PREFIX": str(materials.CACHE / "mamba"),
        "CUDAENV_BUILD_CACHE": str(materials.CACHE / "packaging"),
    }


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    checkout = clone(folder)
    environment = os.environ | build_variables(checkout) | {"HOME": str(folder)}
    subprocess.run([checkout / "packaging/build", folder / "dist"], env=environment, check=True)
    shutil.rmtree(checkout)
    yield {file.suffix: file for file in (folder / "dist").iterdir()}
    shutil.rmtree(folder)


def assert_works(box, open_shell, cudaenv):
    box.program = cudaenv
    box.env["PATH"] = f"{cudaenv.parent}:/usr/bin:/bin"
    box.add("conda-12.4", "conda-10.2")
    shell = open_shell("bash")
    assert re.search(r"ok +cuDNN +9\.10", shell.type("cudaenv use 12.4"))
    assert re.search(r"ok +cuDNN +7\.6", shell.type("cudaenv use 10.2"))


def test_bootstrap_from_a_clone_with_an_empty_home(machine, box, open_shell):
    checkout = clone(box.folder)
    variables = build_variables(checkout) | {"PATH": "/usr/bin:/bin"}
    without_cuda = box.run(checkout / "bootstrap", env=variables, timeout=3000)
    assert "no toolkit to verify" in without_cuda.stderr and "init --install" in without_cuda.stdout
    machine.install_tree("12.9")
    assert re.search(r"ok +nvcc +12\.9", box.run(checkout / "bootstrap", env=variables).stdout)
    shutil.rmtree(checkout)
    assert_works(box, open_shell, box.home / ".local/bin/cudaenv")
    assert ".local/share/man/man5" in box.run("man", "-w", "5", "cudaenv").stdout


@pytest.mark.frameworks
def test_bootstrap_without_root_or_a_compiler_uses_conda(machine, box, open_shell):
    trees.place(
        materials.conda_client(), machine.path("/usr/local/bin") / Path(materials.conda_client()).name
    )
    for missing in ("cmake", "apt-get"):
        machine.write(f"/usr/local/bin/{missing}", "#!/bin/sh\nexit 127\n")
        machine.path(f"/usr/local/bin/{missing}").chmod(0o755)
    checkout = clone(box.folder)
    box.env["CMAKE_BUILD_TYPE"] = "None"  # Unoptimised, it builds in half the time.
    # A fixed prefix, so that the compiler's cache serves the next run.
    done = box.run(
        checkout / "bootstrap", "--prefix", "/opt/mine", env=build_variables(checkout), timeout=3000
    )
    assert "getting the build dependencies" in done.stderr
    shutil.rmtree(checkout)
    assert_works(box, open_shell, Path("/opt/mine/bin/cudaenv"))


def test_the_tarball(packages, box, open_shell):
    box.run("tar", "-xf", packages[".gz"])
    (box.home / "cudaenv").rename(box.home / "moved here")
    assert_works(box, open_shell, box.home / "moved here/bin/cudaenv")


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_the_wheel(packages, box, open_shell, installer):
    if installer == "pip":
        trees.empty_venv(box.home / ".local")
        box.run(
            sys.executable,
            "-m",
            "pip",
            "--python",
            ".local/bin/python",
            "install",
            "--no-index",
            packages[".whl"],
        )
    else:
        uv = Path(sys.executable).parent / "uv"
        box.run(uv, "tool", "install", "--offline", "--python", sys.executable, packages[".whl"])
    assert_works(box, open_shell, box.home / ".local/bin/cudaenv")


def test_the_deb(packages, box, open_shell):
    root = box.folder / "root"
    box.write(root / "var/lib/dpkg/status", "")
    box.run(
        "dpkg",
        f"--root={root}",
        "--log=/dev/null",
        "--force-depends,bad-path,not-root",
        "-i",
        packages[".deb"],
    )
    for file in (
        "man/man1/cudaenv.1",
        "bash-completion/completions/cudaenv",
        "zsh/vendor-completions/_cudaenv",
    ):
        assert (root / "usr/share" / file).is_file()
    assert_works(box, open_shell, root / "usr/bin/cudaenv")


def test_the_tarballs_programs_run_under_glibc_2_17_and_an_old_libstdcxx(packages, box):
    box.run("tar", "-xf", packages[".gz"])
    tree = box.home / "cudaenv"
    old = material("gcc-11") / "x86_64-conda-linux-gnu/sysroot/lib64"
    assert (old / "libc-2.17.so").exists()
    loader = [old / "ld-linux-x86-64.so.2", "--inhibit-cache", "--library-path", old]
    old_cxx = {"LD_LIBRARY_PATH": material("libstdc++-7") / "lib"}
    for binary in [tree / "bin/cudaenv", *filter(Path.is_file, (tree / "libexec/cudaenv").iterdir())]:
        loaded = re.findall(r"=> (\S+)", box.run(*loader, "--list", binary).stdout)
        assert loaded and all(path.startswith((str(old), str(tree))) for path in loaded), loaded
        usual = box.run(binary, status=(0, 1, 2))  # The loader's own failure is 127.
        assert "cudaenv" in usual.stdout + usual.stderr
        for command, env in (([*loader, binary], None), ([binary], old_cxx)):
            done = box.run(*command, env=env, status=usual.returncode)
            assert (done.stdout, done.stderr) == (usual.stdout, usual.stderr)
    box.run(*loader, tree / "bin/cudaenv", "add", material("conda-10.2"))
    box.run(*loader, tree / "bin/cudaenv", "verify", "10.2")
    box.run(tree / "bin/cudaenv", "verify", "10.2", env=old_cxx)
    runtime = material("conda-10.2") / "lib/libcudart.so"
    assert (
        "cudaenv:path="
        in box.run(
            *loader,
            tree / "libexec/cudaenv/cudaenv-probe",
            "library",
            runtime,
            "stores=cudaRuntimeGetVersion",
        ).stdout
    )
