"""`install`, `build`, `auto` and `local` in a project that has no pin of cudaenv's, on real toolkits."""

import json

import pytest
from support import trees
from support.building import PROGRAM
from support.installing import give_clients, mirror, published, statuses

__all__ = ["mirror"]


def asking_for(box, package):
    return box.write("p/environment.yml", f"dependencies:\n  - pytorch\n  - {package}\n").parent


def test_an_unprivileged_user_goes_from_a_clone_to_a_full_check(box, machine, mirror):
    mirror.offer("12.4")
    machine.add_user()
    clone = asking_for(box, "pytorch-cuda=12.4")
    done = machine.as_user("cudaenv", "install", "--yes", cwd=clone)
    assert "CUDA 12.4 from environment.yml:3" in done.stderr and "`cudaenv use managed-12.4`" in done.stderr
    script = 'eval "$(cudaenv init bash)"; cudaenv use managed-12.4 >&2 && cudaenv verify --full --json'
    report = json.loads(machine.as_user("bash", "-c", script, cwd=clone).stdout)
    assert {statuses(report)[part] for part in ("nvcc", "cudart", "cublas", "compile")} == {"ok"}


def test_install_gets_the_projects_cuda_from_the_users_source_alone(box, mirror):
    mirror.offer("12.0")
    project = box.write("p/requirements.txt", f"--index-url {mirror.url}/theirs/cu120\ntorch\n").parent
    done = box.cudaenv("install", "--yes", "--from", "nvidia", "--gpu", "8.6", cwd=project)
    assert "asks for CUDA 12.0 from requirements.txt:1" in done.stderr and "managed-12.0" in box.toolkits()
    assert "`cudaenv local --detect` pins it" in done.stderr
    assert not [path for path, _ in mirror.requests if "theirs" in path]
    assert [file.name for file in project.iterdir()] == ["requirements.txt"]


def test_install_fetches_nothing_for_a_cuda_that_cannot_serve_the_gpu(box, mirror):
    project = asking_for(box, "cudatoolkit=11.6")
    said = box.cudaenv("install", "--yes", "--gpu", "RTX 5090", cwd=project, status=1).stderr
    assert "CUDA 11.6 cannot serve RTX 5090" in said and "CUDA 12.8 with torch" in said
    assert "`cudaenv install 12.8`" in said and (mirror.requests, published(box)) == ([], [])
    assert "CUDA 12.8 with torch" in box.cudaenv("local", "--detect", "--gpu", "12.0", cwd=project).stderr


def test_a_toolkit_that_is_there_answers_install_and_auto(box):
    box.add("conda-12.0", "conda-12.9")
    project = asking_for(box, "cuda-version=12.0")
    assert "is there already" in box.cudaenv("install", "--gpu", "8.6", cwd=project).stdout
    assert box.switched("auto", cwd=project)["CUDA_HOME"] == box.cudaenv("prefix", "12.0").stdout.strip()


def test_a_range_takes_an_installed_release(box):
    box.add("conda-12.9")
    project = asking_for(box, "cuda-version>=11.6")
    assert "Pinned 12.9" in box.cudaenv("local", "--detect", "--gpu", "8.6", cwd=project).stdout


def test_the_statement_switches_no_shell_until_it_is_pinned(machine, box, open_shell):
    box.add("conda-12.0", "conda-12.9")
    shell = open_shell("bash")
    shell.cd(asking_for(box, "cuda=12.0"))
    assert shell.release() is None
    assert "`cudaenv local --detect` takes it from environment.yml:3" in shell.type("cudaenv local", status=1)
    shell.type("cudaenv local --detect")
    assert shell.release() == "12.0"


def test_verify_says_first_that_a_pin_has_not_switched_the_shell(box):
    box.add("conda-12.9")
    project = box.project("p", "12.9")
    first = box.cudaenv("verify", "--require", "nvcc,cudart", cwd=project, status=1).stderr.splitlines()[0]
    assert "not switched to it; `cudaenv exec -- cudaenv verify --require nvcc,cudart`" in first
    assert "not switched" not in box.run("bash", "-c", first.split("`")[1], cwd=project).stderr
    failed = box.cudaenv("exec", "--", "cudaenv", "verify", "--require", "nccl", cwd=project, status=1)
    assert "not switched" not in failed.stderr


def test_build_takes_the_projects_cuda_over_the_default_but_not_over_a_pin(box):
    box.add("conda-12.0", "conda-12.9")
    box.cudaenv("global", "12.9")
    project = asking_for(box, "cuda=12.0")
    box.write("p/a.cu", PROGRAM)
    done = box.cudaenv("build", "--json", "--gpu", "8.6", "--", "nvcc", "-c", "a.cu", cwd=project)
    assert json.loads(done.stdout)["files"][0]["cuda"] == "12.0" and "environment.yml:3" in done.stderr

    def planned(gpu):
        done = box.cudaenv("build", "--json", "--dry-run", "--gpu", gpu, "--", "true", cwd=project)
        return json.loads(done.stdout)["selected"]["version"], done.stderr

    version, said = planned("RTX 5090")
    assert version == "12.9" and "CUDA 12.0 cannot serve RTX 5090" in said
    box.project("p", "12.9")
    assert planned("8.6")[0] == "12.9"
    box.cudaenv("local", "--unset", cwd=project)
    (project / "environment.yml").unlink()
    box.write("p/README.md", "Tested with CUDA 12.0")
    assert planned("8.6")[0] == "12.9"


def test_build_says_how_to_do_without_a_cuda_that_cannot_be_had(machine, box):
    box.add("conda-12.9")
    project = asking_for(box, "cudatoolkit=11.8")
    command = ["--gpu", "8.6", "--from", "nvidia", "--yes", "--", "true"]
    assert "`cudaenv build latest " in box.cudaenv("build", *command, cwd=project, status=1).stderr


def test_build_takes_another_cuda_when_the_projects_has_no_compiler(machine, box):
    give_clients(box)
    box.add("conda-12.9")
    project = asking_for(box, "cudatoolkit=11.6")
    box.write("p/a.cu", PROGRAM)
    command = ["--gpu", "8.6", "--from", "conda", "--", "nvcc", "-c", "a.cu"]
    said = box.cudaenv("build", *command, cwd=project).stderr
    assert "no source has a compiler for CUDA 11.6" in said and "CUDA 12.9 (conda)" in said
    assert published(box) == []


@pytest.mark.parametrize("word", ["cpu", "none", "CPU"])
def test_a_pin_of_no_cuda_is_no_error(box, open_shell, word):
    box.add("conda-12.9")
    box.cudaenv("global", "12.9")
    project = box.project("p", word)
    assert box.json("current", cwd=project)["selected"] is None
    assert "nothing to install" in box.cudaenv("install", cwd=project).stderr
    shell = open_shell("bash")
    assert word not in shell.cd(project) and "CUDA_HOME" not in shell.environment()


@pytest.mark.parametrize(
    ("old", "typed", "new"),
    [
        ("cu118", "12.4", "cu124"),
        ("cu118", "11.8 cudnn=8", "cu118\ncudnn=8"),
        ("cu118", "12.4.1", "12.4.1"),
        ("cu118", "cpu", "cpu"),
        ("cpu", "cu121", "cu121"),
        ("11.8", "cu124", "12.4"),
    ],
)
def test_local_keeps_the_files_spelling(box, old, typed, new):
    project = box.project("p", old)
    box.cudaenv("local", "--force", *typed.split(), cwd=project)
    assert (project / ".cuda-version").read_text() == f"{new}\n"


def test_a_pin_of_another_update_names_the_installed_one_and_how_to_accept_it(machine, box):
    tree = trees.nvidia_tree(box.folder / "cuda", "12.4", cublas=False)
    (tree / "version.json").write_text('{"cuda": {"name": "CUDA SDK", "version": "12.4.1"}}')
    box.cudaenv("add", tree)
    project = box.project("p", "12.4.0")
    said = box.cudaenv("prefix", cwd=project, status=1).stderr
    assert "system-12.4 is 12.4.1" in said and "`cudaenv local 12.4` accepts that" in said
    box.cudaenv("local", "12.4", cwd=project)
    assert box.json("current", cwd=project)["selected"]["name"] == "system-12.4"
