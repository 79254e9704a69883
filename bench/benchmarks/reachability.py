"""Lost bytes beside valgrind's definite plus indirect losses, on test programs and real ones."""

import csv
import re
import sys
from pathlib import Path

from ..context import ROOT, WORKLOADS, Bench
from ..measure import Command
from ..table import Table, at_least, at_most

PROGRAMS = ROOT / "tests" / "programs" / "scan"
VALGRIND = ["valgrind", "--undef-value-errors=no", "--log-file=valgrind.log"]


def valgrind_bytes(bench: Bench, command: Command) -> int:
    bench.run([*VALGRIND, "--child-silent-after-fork=yes", *command])
    log = (bench.scratch / "valgrind.log").read_text()
    losses = re.findall(r"(?:definitely|indirectly) lost: ([\d,]+) bytes", log)
    return sum(int(loss.replace(",", "")) for loss in losses)


def track_bytes(bench: Bench, command: Command) -> int:
    record = bench.scratch / "run.db"
    bench.run([bench.track, "run", "-o", record, "--", *command])
    findings = bench.json("report", record)["findings"]
    return sum(finding["bytes"] for finding in findings
               if finding["signature"].startswith("lost:"))


def compare(bench: Bench, title: str, commands: dict[str, Command]) -> tuple[Table, list[int]]:
    """Also gives by how much our figure exceeds valgrind's, for each command."""
    table, excesses = Table(title, ["Program", "valgrind", "track"]), []
    for name, command in commands.items():
        theirs, ours = valgrind_bytes(bench, command), track_bytes(bench, command)
        table.rows.append([name, f"{theirs:,}", f"{ours:,}"])
        excesses.append(ours - theirs)
    return table, excesses


def scenarios(bench: Bench, level: str) -> dict[str, Command]:
    with open(PROGRAMS / "expected.tsv") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    sources = {case["program"] for case in cases}
    built = {name: bench.compile(PROGRAMS / name, "-D_GNU_SOURCE", level) for name in sources}
    return {case["scenario"]: [built[case["program"]], case["scenario"]] for case in cases}


def real_programs(bench: Bench) -> dict[str, Command]:
    """None of them starts another program, which valgrind would not follow."""
    repository = bench.scratch / "repository"
    git: list[str | Path] = ["git", "-C", repository, "-c", "user.name=b", "-c", "user.email=b@b"]
    bench.run(["cp", "-r", WORKLOADS, repository])
    for words in (["init"], ["add", "."], ["commit", "-m", "first"]):
        bench.run([*git, *words])
    rows = "WITH n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 2000) SELECT i FROM n"
    return {
        "lua5.4": ["lua5.4", WORKLOADS / "trees.lua", "8"],
        "sqlite3": ["sqlite3", ":memory:", f"CREATE TABLE t AS {rows}; CREATE INDEX x ON t (i)"],
        "git status": [*git, "status"],
        "git log": [*git, "log", "--patch", "--stat"],
        "git blame": [*git, "blame", "storm.c"],
        "python3": [sys.executable, "-c", "import json; json.dumps(list(range(1000)))"],
        "perl": ["perl", "-e", "my %h = map { $_ => [$_] } 1 .. 1000; print scalar keys %h"],
        "bash": ["bash", "-c", "declare -A a; for i in {1..200}; do a[$i]=$i; done"],
        "make": ["make", "-f", "/dev/null", "--eval", "all:", "all"],
        "gcc": ["gcc", "-###", "-c", WORKLOADS / "storm.c"],
    }


def run(bench: Bench) -> list[Table]:
    tables = []
    for level in ("-O0", "-O2"):
        table, excesses = compare(bench, f"Test programs, {level}", scenarios(bench, level))
        table.targets = [at_least("Programs that agree", excesses.count(0), len(excesses))]
        tables.append(table)
    table, excesses = compare(bench, "Real programs", real_programs(bench))
    table.targets = [at_most("Programs with more lost", sum(e > 0 for e in excesses), 0)]
    return [*tables, table]
