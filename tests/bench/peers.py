"""cudaenv beside direnv, fnm, Lmod and micromamba. Prints each ratio; exits 1 if a target is missed.

Twenty toolkits are registered, the shell is six folders below the pin, and a venv is active. Each time is
the median of five rounds in which the two sides take turns.
"""

import json
import re
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from support import materials, module_systems, trees
from support.needs import material, program
from support.sandbox import Sandbox, activated, parse_environment

ROUNDS = 5

# For each shell: cudaenv's hook and the function that a prompt calls, then direnv's.
HOOKS = {
    "bash": ('eval "$(cudaenv init bash)"', "_cudaenv_prompt", 'eval "$(direnv hook bash)"', "_direnv_hook"),
    "zsh": ('eval "$(cudaenv init zsh)"', "_cudaenv_prompt", 'eval "$(direnv hook zsh)"', "_direnv_hook"),
    "fish": (
        "cudaenv init fish | source",
        "emit fish_prompt",
        "direnv hook fish | source",
        "emit fish_prompt",
    ),
}


class Bench:
    def __init__(self, folder, toolkits):
        folder.mkdir()
        self.box = box = Sandbox(folder)
        trees.empty_venv(box.home / "venv")
        box.env |= activated(box.home / "venv")
        (box.home / ".local/share/fish/generated_completions").mkdir(parents=True)
        box.add("conda-12.4")
        # The others are real runtimes, a third of them of the pinned release, so ranking has work to do.
        for number in range(toolkits - 1):
            source = material(["conda-12.4", "conda-12.0", "conda-12.9"][number % 3])
            trees.place_all(
                source / trees.TARGET / "lib", "libcudart.so*", box.home / f"others/{number}/lib64"
            )
        box.cudaenv("scan", box.home / "others")
        assert len(box.toolkits()) == toolkits
        self.project = box.project("project", "12.4")
        self.deep = self.project / "a/b/c/d/e/f"
        self.deep.mkdir(parents=True)
        self.home = box.cudaenv("prefix", "12.4").stdout.strip()

    def run(self, *command, **options):
        return self.box.run(*command, cwd=self.deep, **options)

    def command_time(self, *command, env=None, runs=40):
        file = self.box.folder / "times.json"
        line = shlex.join(map(str, command))
        self.run(
            program("hyperfine"), "-N", "--warmup=3", f"--runs={runs}", "--export-json", file, line, env=env
        )
        return json.loads(file.read_text())["results"][0]["median"]

    def loop_time(self, shell, setup, line, count):
        """The time of one pass of a line inside a running shell."""
        loop = (
            f"for i in (seq {count}); {line}; end"
            if shell == "fish"
            else f"for i in {{1..{count}}}; do {line}; done"
        )
        script = f"{setup}\n{line}\ndate +@%s%N\n{loop}\ndate +@%s%N"
        start, end = map(int, re.findall(r"@(\d+)", self.run(shell, "-c", script).stdout))
        return (end - start) / count / 1e9

    def memory(self, *command):
        """Peak resident KiB; for `use` it is the larger of the main program's and its probes'."""
        return int(self.run("/usr/bin/time", "-f%M", *command).stderr.splitlines()[-1])


def compare(ours, theirs):
    pairs = [(ours(), theirs()) for _ in range(ROUNDS)]
    return [statistics.median(side) for side in zip(*pairs, strict=True)]


def peer_rows(bench):
    box = bench.box
    (bench.project / ".envrc").write_text(
        f"export CUDA_HOME={bench.home} CUDA_PATH={bench.home} CUDACXX={bench.home}/bin/nvcc\n"
        f"PATH_add {bench.home}/bin\npath_add LD_LIBRARY_PATH {bench.home}/lib64\n"
    )
    bench.run(program("direnv"), "allow", bench.project)
    for shell, (ours, our_line, theirs, their_line) in HOOKS.items():
        times = compare(
            lambda s=shell, a=ours, b=our_line: bench.loop_time(s, a, b, 2000),
            lambda s=shell, a=theirs, b=their_line: bench.loop_time(s, a, b, 100),
        )
        yield f"Prompt in {shell}", "direnv's hook", *times, 20 if shell == "bash" else 10

    # fnm finds its versions by folder, and `use` only moves a link, so no Node is needed.
    fnm = material("peers") / "bin/fnm"
    for number in range(10):
        (box.home / f".local/share/fnm/node-versions/v{number + 4}.0.0/installation/bin").mkdir(parents=True)
    (bench.project / ".node-version").write_text("12.0.0\n")
    setup = f'eval "$({fnm} env --shell bash --version-file-strategy recursive)"; env -0'
    with_fnm = parse_environment(bench.run("bash", "-c", setup).stdout)

    def timer(*command, **options):
        return lambda: bench.command_time(*command, **options)

    env, execute = timer(box.program, "env", "--format", "bash"), timer(box.program, "exec", "--", "true")
    yield "env", "fnm use", *compare(env, timer(fnm, "use", env=with_fnm)), 1
    yield "env", "direnv export", *compare(env, timer("direnv", "export", "bash", runs=10)), 15
    yield "exec -- true", "direnv exec", *compare(execute, timer("direnv", "exec", ".", "true", runs=10)), 12
    mamba = timer(materials.conda_client(), "run", "-p", material("conda-12.4"), "true", runs=10)
    yield "exec -- true", "micromamba run", *compare(execute, mamba), None

    box.cudaenv("modules", box.home / "modules")
    lmod = f"export MODULEPATH={box.home}/modules; {module_systems.init_line('lmod')}"
    proof = bench.run("bash", "-c", f"{HOOKS['bash'][0]}; cudaenv use 12.4").stdout
    assert re.search(r"ok +cuDNN", proof)
    times = compare(
        lambda: bench.loop_time("bash", HOOKS["bash"][0], "cudaenv use 12.4 >/dev/null", 40),
        lambda: bench.loop_time("bash", lmod, "(module load cuda/12.4)", 10),
    )
    yield "use, with its proof", "Lmod's module load", *times, 3


def scan_timer(folder, count):
    bench = Bench(folder, 2)
    for number in range(count):
        prefix = bench.box.home / f"miniforge3/envs/e{number}"
        trees.place(material("conda-12.9") / "conda-meta", prefix / "conda-meta")
        trees.place_all(material("conda-12.9") / "lib", "lib*", prefix / "lib")
        (prefix / "lib/python3.11").mkdir()
        (prefix / "lib/python3.11/site-packages").symlink_to(
            material("conda-python") / "lib/python3.11/site-packages"
        )
    assert len(bench.box.json("scan")["toolkits"]) == count
    return bench, lambda: bench.command_time(bench.box.program, "scan", runs=5)


def main(folder):
    bench, large = Bench(folder / "few", 10), Bench(folder / "200", 200)
    missed = False

    def show(what, other, ours, theirs, ratio, target, holds):
        nonlocal missed
        missed |= not holds
        print(
            f"| {what} | {ours * 1e3:.2f} | {other} | {theirs * 1e3:.2f} | "
            f"{ratio} | {target}{'' if holds else ' MISSED'} |"
        )

    print("| What | ms | Beside | ms | Ratio | Target |\n|---|---|---|---|---|---|")
    for what, peer, ours, theirs, target in peer_rows(bench):
        show(
            what,
            peer,
            ours,
            theirs,
            f"{theirs / ours:.1f}x faster",
            f"{target}x" if target else "none",
            theirs / ours >= (target or 0),
        )
    cudaenv = bench.box.program
    commands = [["env", "--format", "bash"], ["exec", "--", "true"]]
    for command in commands:
        many, few = compare(
            lambda c=command: large.command_time(cudaenv, *c),
            lambda c=command: bench.command_time(cudaenv, *c),
        )
        show(
            f"{command[0]}, 200 toolkits",
            "10 toolkits",
            many,
            few,
            f"{many / few:.2f}x as long",
            "20x",
            many / few <= 20,
        )
    (crowded, hundred), (_, ten) = scan_timer(folder / "100", 100), scan_timer(folder / "10", 10)
    many, few = compare(hundred, ten)
    show(
        "scan, 100 environments",
        "10 environments",
        many,
        few,
        f"{many / few:.1f}x as long",
        "10x",
        many / few <= 10,
    )

    peaks = [large.memory(cudaenv, *command) for command in commands] + [crowded.memory(cudaenv, "scan")]
    peaks.append(bench.memory("sh", "-c", "exec cudaenv hook bash -- use 12.4 --no-verify 3>/dev/null"))
    print(f"\nThe main program's peak memory: {max(peaks) / 1024:.1f} MiB (target 10)")
    return missed or max(peaks) > 10 * 1024


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
