"""The pytest plugin that divides the tests between `tests/run` and `tests/run --all`.

No test names its tier. Each starts in the quick one, and is deferred when it first asks `support.needs`
for something that the quick tier does without.
"""

from collections import Counter
from pathlib import Path

import pytest

DEFERRED = "left for `tests/run --all`: needs "

is_quick = False


def beyond_quick_tier(what):
    if is_quick:
        pytest.skip(DEFERRED + what)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="defer what needs root or a large download")
    parser.addoption("--write-passed", type=Path, metavar="FILE", help="list the tests that pass there")
    parser.addoption("--leave-out", type=Path, metavar="FILE", help="deselect the tests listed there")


def pytest_configure(config):
    global is_quick
    is_quick = config.option.quick


def pytest_collection_modifyitems(config, items):
    if config.option.leave_out:
        listed = set(config.option.leave_out.read_text().splitlines())
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in listed])
        items[:] = [item for item in items if item.nodeid not in listed]


def pytest_runtest_setup(item):
    if item.get_closest_marker("packages"):
        beyond_quick_tier("a second build of cudaenv")


def need_of(report):
    return report.longrepr[2].partition(DEFERRED)[2] if isinstance(report.longrepr, tuple) else ""


def pytest_report_teststatus(report):
    """Counted apart, so that a real skip stands out."""
    return ("deferred", "-", "DEFERRED") if report.skipped and need_of(report) else None


def pytest_terminal_summary(terminalreporter, config):
    stats = terminalreporter.stats
    if needs := Counter(map(need_of, stats.get("deferred", []))):
        terminalreporter.section("left for `tests/run --all`, by the first thing that each needs")
        for need, count in needs.most_common():
            terminalreporter.line(f"{count:4}  {need}")
    if config.option.write_passed:
        passed = {report.nodeid for report in stats.get("passed", [])}
        passed -= {report.nodeid for report in stats.get("error", [])}
        config.option.write_passed.write_text("".join(f"{name}\n" for name in sorted(passed)))
