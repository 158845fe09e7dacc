"""Modules, `diff`, shims, kernels, and the manual's recipes."""

import json
import re
import sys

import pytest
from support import module_systems, trees
from support.needs import REPOSITORY, SYSTEM_PATH, material, mpirun, program, site_packages

both_systems = pytest.mark.parametrize("system", ["lmod", "modules"])

MPIRUN = [
    "--allow-run-as-root",
    "--oversubscribe",
    "--host",
    "localhost:4",
    "--mca",
    "oob_tcp_if_include",
    "lo",
]


@both_systems
def test_modules_load_swap_and_unload(box, system):
    box.add("conda-10.2", "conda-12.4")
    box.cudaenv("add", trees.nvidia_tree(box.home / "tree", "12.4"))
    names = [entry["module"] for entry in box.json("modules", box.home / "modules")["modules"]]
    assert names == ["cuda/10.2", "cuda/12.4", "cuda/12.4-conda-12.4-conda-12.4"]
    script = f"""set -e
        show() {{ echo "$PATH|${{LD_LIBRARY_PATH-}}|${{CUDA_HOME-}}"; }}
        show
        module load cuda/12.4; cudaenv verify --json
        module swap cuda/12.4 cuda/10.2; cudaenv verify --json
        module load {names[2]} || true; echo "$LOADEDMODULES"; cudaenv verify >&2
        module unload cuda; show"""
    start, first, second, loaded, end = module_systems.run(
        box, system, box.home / "modules", script
    ).stdout.splitlines()
    assert [json.loads(report)["components"]["cudart"]["version"] for report in (first, second)] == [
        "12.4.127",
        "10.2.89",
    ]
    # Lmod swaps a module for another of its name, and Environment Modules refuses the second.
    assert (loaded, end) == (names[2] if system == "lmod" else names[0], start)


def test_modules_replaces_only_its_own_files(box):
    box.add("conda-12.0", "conda-12.9")
    theirs = box.write("modules/cuda/9.0", "#%Module\n")
    box.cudaenv("modules", "modules")
    box.cudaenv("remove", "conda-12.0-conda-12.0")
    box.cudaenv("modules", "modules")
    assert sorted(file.name for file in theirs.parent.iterdir()) == ["12.9", "12.9.lua", "9.0"]
    box.write("modules/cuda/12.9", "#%Module\n")
    box.cudaenv("modules", "modules", status=1)


def test_site_modules_keep_their_views_beside_them(box):
    box.cudaenv("add", "--site", material("conda-12.9"))
    box.cudaenv("modules", "--site", box.folder / "modules")
    assert str(box.home) not in (box.folder / "modules/cuda/12.9").read_text()
    module_systems.run(box, "lmod", box.folder / "modules", "module load cuda && cudaenv verify")


@both_systems
def test_a_sites_own_module_is_discovered_and_a_switch_beside_it_is_coherent(box, open_shell, system):
    tree = trees.nvidia_tree(box.folder / "apps/toolkit", "12.0")
    lines = f"set top {tree}\nsetenv CUDA_HOME $top\n"
    lines += "prepend-path PATH $top/bin\nprepend-path LD_LIBRARY_PATH $top/lib64\n"
    box.write("modules/cuda/12.0", "#%Module\n" + lines)
    box.add("conda-12.9")
    shell = open_shell(
        "bash", before=module_systems.init_line(system), env={"MODULEPATH": box.home / "modules"}
    )
    before = shell.environment()
    assert "system-12.0" in shell.type("cudaenv scan")
    shell.type("cudaenv use 12.9")
    assert "ahead of the loaded module cuda/12.0" in shell.type("module load cuda/12.0")
    shell.type("cudaenv verify")
    shell.type("cudaenv use system")
    assert shell.release() == "12.0"
    shell.type("cudaenv use 12.0")
    shell.type("module unload cuda")
    shell.type("cudaenv verify")
    shell.type("cudaenv use --unset")
    after = shell.environment()
    assert [after.get(name) for name in ("PATH", "LD_LIBRARY_PATH", "CUDA_HOME")] == [
        before["PATH"],
        None,
        None,
    ]


@pytest.mark.parametrize("labels", [[], ["--tag-output"]])
def test_diff_names_the_mpi_task_with_the_wrong_cudnn(box, labels):
    box.add("conda-12.4")
    wrong = site_packages("wheels-cu13") / "nvidia/cudnn/lib"
    task = f'[ $OMPI_COMM_WORLD_RANK != "$0" ] || LD_LIBRARY_PATH={wrong}:$LD_LIBRARY_PATH'
    task += "; cudaenv verify --json; true"

    def launch(odd_rank):
        return box.cudaenv(
            "exec", "12.4", "--", mpirun(), *MPIRUN, *labels, "-np", 4, "sh", "-c", task, odd_rank
        ).stdout

    assert "All 4 alike" in box.cudaenv("diff", stdin=launch("none")).stdout
    reports = launch(2)
    told = box.cudaenv("diff", stdin=reports, status=1).stdout
    assert re.findall(r"rank \d", told) == ["rank 2"] and "9.13.1" in told
    usual, odd = box.json("diff", stdin=reports, status=1)["groups"]
    assert [member["rank"] for member in usual["members"]] == [0, 1, 3] and "cudnn" in odd["differences"]


def test_diff_reads_files_and_names_a_node_that_lacks_the_toolkit(box):
    box.add("conda-12.9")
    good = box.json("verify", "12.9", env={"SLURM_PROCID": 0})
    lacking = box.cudaenv("verify", "12.4", "--json", env={"SLURM_PROCID": 7}, status=1).stdout
    box.write("a.json", json.dumps(good, indent=2).replace("\n", "\r\n").encode("utf-16"))
    box.write("b.log", f"srun: job {{1}} queued\n7: {lacking}")
    assert "(rank 7)" in box.cudaenv("diff", "b.log", "a.json", status=1).stdout
    for text in ("", "hello", json.dumps(good)[:-20], json.dumps(box.json("list"))):
        box.cudaenv("diff", stdin=text, status=2)


def test_make_and_cmake_build_through_the_shims(box):
    box.add("conda-12.0", "conda-12.9")
    shims = {"PATH": f"{box.cudaenv('shims').stdout.strip()}:{SYSTEM_PATH}"}
    for version in ("12.0", "12.9"):
        box.project(version, version)
        box.write(f"{version}/a.cu", '#include <cstdio>\nint main() { printf("%d", CUDART_VERSION); }')
    box.write("12.0/Makefile", "all:\n\t@nvcc a.cu && ./a.out\n")
    box.write(
        "12.9/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(a CUDA)\nfind_package(CUDAToolkit 12.9 REQUIRED)\n"
        "add_executable(a a.cu)\n",
    )
    assert box.run("sh", "-c", "cd 12.0 && make", env=shims).stdout == "12000"
    assert (
        box.run("sh", "-c", "cd 12.9 && cmake -B b >&2 && make -C b >&2 && b/a", env=shims).stdout == "12090"
    )
    assert "no CUDA is selected" in box.run("sh", "-c", "nvcc -V", env=shims, status=127).stderr
    behind = {"PATH": f"{shims['PATH']}:{material('nvcc-12.4')}/bin"}
    assert "release 12.4" in box.run("sh", "-c", "nvcc -V", env=behind).stdout
    box.cudaenv("shims", "--remove")
    assert "release 12.4" in box.run("sh", "-c", "nvcc -V", env=behind, cwd=box.home / "12.0").stdout


NOTEBOOK = """
import sys
from jupyter_client import KernelManager
manager = KernelManager(kernel_name=sys.argv[1], transport="ipc")
manager.start_kernel()
client = manager.blocking_client()
client.start_channels()
client.wait_for_ready(timeout=120)
client.execute_interactive("import subprocess; print(subprocess.getoutput('nvcc --version'))", timeout=60)
manager.shutdown_kernel(now=True)
"""


def test_a_real_kernel_sees_the_selected_nvcc(box):
    box.add("conda-12.0", "conda-12.9")
    fixed = box.json("kernel", "12.0", "--python", sys.executable)["name"]
    box.cudaenv("kernel", "--name", "follows", "--python", sys.executable)
    project = box.project("project", "12.9")
    for name, version in ((fixed, "12.0"), ("follows", "12.9")):
        done = box.run(sys.executable, "-c", NOTEBOOK, name, cwd=project, env={"CUDAENV_VERSION": "system"})
        assert f"release {version}" in done.stdout


def recipe(heading):
    manual = (REPOSITORY / "docs/without-the-hook.md").read_text()
    return re.search(rf"^## {heading}$.*?```\w*\n(.*?)```", manual, re.M | re.S).group(1)


@pytest.fixture
def project(box):
    box.add("conda-12.9")
    box.write("project/Makefile", "all:\n\tnvcc --version\n")
    return box.project("project", "12.9")


def test_the_direnv_recipe(box, project):
    (project / ".envrc").write_text(recipe("direnv"))
    box.run(program("direnv"), "allow", project)
    assert "release 12.9" in box.run("direnv", "exec", project, "nvcc", "--version").stdout


def test_the_slurm_recipe_with_mpirun_for_srun(box, project):
    box.write("bin/srun", f'#!/bin/sh\nexec {mpirun()} {" ".join(MPIRUN)} -np 2 "$@"\n', mode=0o755)
    (project / "train.py").write_text("import os; os.system('nvcc --version')")
    done = box.run(
        "bash", "-c", recipe("Slurm"), cwd=project, env={"PATH": f"{box.home}/bin:{box.env['PATH']}"}
    )
    assert "All 2 alike" in done.stdout and done.stdout.count("release 12.9") == 2


def test_the_shell_lines_of_the_github_and_docker_recipes(box, project):
    file = box.write("github-env", "")
    for line in re.findall(r"run: (.*)", recipe("GitHub Actions")):
        variables = dict(entry.split("=", 1) for entry in file.read_text().splitlines())
        output = box.run("bash", "-ec", line, cwd=project, env=variables | {"GITHUB_ENV": file}).stdout
    assert "release 12.9" in output
    (build,) = re.findall(r"^RUN (cudaenv .*)", recipe("Dockerfile"), re.M)
    entry = json.loads(re.search(r"^ENTRYPOINT (.*)", recipe("Dockerfile"), re.M).group(1))
    assert "release 12.9" in box.run("sh", "-c", build, cwd=project).stdout
    assert "release 12.9" in box.run(*entry, "nvcc", "--version", cwd=project).stdout
