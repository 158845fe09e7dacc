"""Public reports with known causes, and how `explain` does on them."""

from dataclasses import dataclass, field

from support.needs import REPOSITORY

FOLDER = REPOSITORY / "tests/data/reports"
WRITTEN_FROM = ["kinds", "builds", "imports", "machines", "runs"]  # The tables that are not held out.
NO_FAULT = {None, "program-error", "gpu-out-of-memory"}


@dataclass
class Score:
    faults: int = 0
    no_faults: int = 0
    wrong: dict = field(default_factory=dict)  # The code that came first, by report.
    false_alarms: int = 0
    listed: int = 0  # Faults with a right code in any place.


def rows_of(name):
    lines = (FOLDER / f"{name}.tsv").read_text().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def known_misses(name):
    return {report: code for table, report, code in rows_of("misses") if table == name}


def score(box, name):
    result = Score()
    for codes, log, _, report in rows_of(name):
        findings = box.json("explain", "--elsewhere", stdin=log.replace("\\n", "\n"))["findings"]
        first = findings[0]["code"] if findings else None
        is_fault = codes != "no-fault"
        result.faults += is_fault
        result.no_faults += not is_fault
        result.listed += any(finding["code"] in codes.split(",") for finding in findings)
        if first not in (codes.split(",") if is_fault else NO_FAULT):
            result.wrong[report] = first or "none"
            result.false_alarms += not is_fault
    return result
