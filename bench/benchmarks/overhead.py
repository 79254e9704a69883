"""Unmodified programs, alone, under heaptrack and under `track run`, until the record is whole."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from statistics import geometric_mean

from ..context import WORKLOADS, Bench
from ..measure import BenchError, Command, Measurement
from ..table import Table, Target, at_most

WALL_TARGET = 0.30
CPU_TARGET = 0.33


@dataclass
class Workload:
    name: str
    command: Command
    env: dict[str, str] = field(default_factory=dict)
    output: str = ""
    changed_outputs: int = 0
    gaps: list[str] = field(default_factory=list)


def workloads(bench: Bench) -> list[Workload]:
    storm = bench.compile(WORKLOADS / "storm.c")
    return [
        Workload("storm, 1 thread", [storm, "1", "1000000"]),
        Workload("storm, 2 threads", [storm, "2", "1000000"]),
        Workload("lua", ["lua5.4", WORKLOADS / "trees.lua", "13"]),
        Workload("python", [sys.executable, WORKLOADS / "records.py"], {"PYTHONMALLOC": "malloc"}),
        Workload("sqlite3", ["sqlite3", "-init", WORKLOADS / "index.sql", ":memory:", ".quit"]),
    ]


def native(bench: Bench, workload: Workload) -> Measurement:
    result = bench.run(workload.command, workload.env)
    workload.output = result.output
    return result


def heaptrack(bench: Bench, workload: Workload) -> Measurement:
    result = bench.run(["heaptrack", "-o", "heaptrack", *workload.command], workload.env)
    records = list(bench.scratch.glob("heaptrack.*"))
    if workload.output not in result.output or not records:
        raise BenchError(f"heaptrack did not record {workload.name}:\n{result.output}")
    for record in records:
        record.unlink()
    return result


def track(bench: Bench, workload: Workload) -> Measurement:
    record = bench.scratch / "run.db"
    result = bench.run([bench.track, "run", "-o", record, "--", *workload.command], workload.env)
    workload.changed_outputs += result.output != workload.output
    summary = bench.json("report", record)["run"]
    if not summary["complete"]:
        workload.gaps.append("; ".join(summary["gaps"]))
    record.unlink()
    return result


TOOLS = (native, heaptrack, track)


def time_table(title: str, times: dict[str, list[float]], limit: float) -> Table:
    columns = ["Workload", "Native", "heaptrack", "track", "track / native", "track / heaptrack"]
    table = Table(title, columns)
    for name, (alone, theirs, ours) in times.items():
        seconds = [f"{time:.3f} s" for time in (alone, theirs, ours)]
        table.rows.append([name, *seconds, f"{ours / alone:.2f}", f"{ours / theirs:.2f}"])
    slowdown = geometric_mean(ours / alone for alone, _, ours in times.values())
    ratio = geometric_mean(ours / theirs for _, theirs, ours in times.values())
    table.rows.append(["Geometric mean", "", "", "", f"{slowdown:.2f}", f"{ratio:.2f}"])
    table.targets.append(at_most("Geometric mean of track / heaptrack", ratio, limit))
    return table


def never(what: str, count: int) -> Target:
    return Target(what, str(count), "0", count == 0)


def run(bench: Bench) -> list[Table]:
    if shutil.which("heaptrack_gui"):
        raise BenchError("heaptrack would open heaptrack_gui after each run; uninstall the latter")
    chosen = workloads(bench)
    trials: dict[tuple[str, object], Callable[[], Measurement]] = {
        (workload.name, tool): partial(tool, bench, workload)
        for workload in chosen
        for tool in TOOLS
    }
    medians = bench.interleave(trials)
    wall = {w.name: [medians[w.name, tool].wall for tool in TOOLS] for w in chosen}
    cpu = {w.name: [medians[w.name, tool].cpu for tool in TOOLS] for w in chosen}

    faults = Table("Faults under track run", ["Workload", "Changed outputs", "Gaps"])
    faults.rows = [[w.name, str(w.changed_outputs), (w.gaps or ["none"])[0]] for w in chosen]
    faults.targets = [
        never("Runs with changed output", sum(w.changed_outputs for w in chosen)),
        never("Incomplete records", sum(len(w.gaps) for w in chosen)),
    ]
    return [
        time_table(f"Wall time, median of {bench.rounds}", wall, WALL_TARGET),
        time_table(f"CPU time of all processes, median of {bench.rounds}", cpu, CPU_TARGET),
        faults,
    ]
