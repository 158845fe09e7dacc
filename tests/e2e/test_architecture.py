"""Holds the #include lines, and the programs' libraries, to docs/architecture.md."""

import re

import pytest
from support.needs import BUILD, REPOSITORY


def allowed_includes():
    page = (REPOSITORY / "docs/architecture.md").read_text().split("## Programs")[0]
    allowed = {}
    for module, named in re.findall(r"^\| `(\w+)` \|[^|]*\|([^|]*)\|$", page, re.M):
        direct = list(allowed) if "all above" in named else re.findall(r"\w+", named)
        allowed[module] = {module, "base"}.union(*(allowed[other] for other in direct))
    return allowed


def test_each_module_includes_only_what_the_page_allows():
    allowed = allowed_includes()
    assert set(allowed) == {folder.name for folder in (REPOSITORY / "cudaenv").iterdir() if folder.is_dir()}
    for module, others in allowed.items():
        for file in (REPOSITORY / "cudaenv" / module).rglob("*.[ch]pp"):
            assert set(re.findall(r'#include "(\w+)/', file.read_text())) <= others, file


def test_each_module_is_one_namespace():
    for file in (REPOSITORY / "cudaenv").rglob("*.[ch]pp"):
        module = file.relative_to(REPOSITORY / "cudaenv").parts[0]
        wanted = [] if file.name == "main.cpp" else ["inline base" if module == "base" else module]
        assert re.findall(r"^namespace cudaenv(?:::)?(.*) \{", file.read_text(), re.M) == wanted, file


@pytest.mark.parametrize("program", ["cudaenv-probe", "cudaenv-launcher"])
def test_the_small_programs_link_to_libc_alone(box, program):
    dynamic = box.run("readelf", "-d", BUILD / "libexec/cudaenv" / program).stdout
    assert "PATH)" not in dynamic
    assert "libc.so.6" in dynamic and all(
        re.match(r"lib(c|dl)\.|ld-", name) for name in re.findall(r"NEEDED.*\[(.*)\]", dynamic)
    )
