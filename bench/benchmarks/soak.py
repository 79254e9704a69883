"""An overnight soak in fast motion: a steady live set of 65,536 blocks from 1,024 stacks and 2,048
objects, with a leak of one block a cycle that is freed at the end."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ..context import WORKLOADS, Bench
from ..measure import Measurement
from ..table import Table, Target, at_most

CYCLES = 1000
MEGABYTE = 1e6


@dataclass(frozen=True)
class Soak:
    cycles: int
    events: int
    recording: Measurement
    file_bytes: int
    report: Measurement
    errors: list[str]

    def row(self) -> list[str]:
        return [
            f"{self.cycles:,}",
            f"{self.events:,}",
            f"{self.recording.cpu:.1f} s",
            f"{self.recording.peak_bytes / MEGABYTE:.0f} MB",
            f"{self.file_bytes / MEGABYTE:.1f} MB",
            f"{self.report.wall:.2f} s",
        ]

    def finds_leak(self) -> Target:
        goal = "stair-step in keep_one"
        found = ", ".join(self.errors) or "none"
        return Target(f"Errors after {self.cycles:,} cycles", found, goal, found == goal)


def soak(bench: Bench, program: Path, cycles: int) -> Soak:
    record = bench.scratch / "soak.db"
    recording = bench.run([bench.track, "run", "-qo", record, "--", program, str(cycles)])
    report = bench.interleave({"report": lambda: bench.run([bench.track, "report", record])})
    errors = [
        f"{finding['kind']} in {finding['site']['function']}"
        for finding in bench.json("report", record)["findings"]
        if finding["severity"] == "error"
    ]
    with closing(sqlite3.connect(record)) as database:
        (events,) = database.execute("SELECT events FROM run").fetchone()
    return Soak(cycles, events, recording, record.stat().st_size, report["report"], errors)


def run(bench: Bench) -> list[Table]:
    program = bench.compile(WORKLOADS / "soak.c", *bench.link_flags)
    tenth, full = (soak(bench, program, cycles) for cycles in (CYCLES // 10, CYCLES))
    columns = ["Cycles", "Events", "CPU time", "Peak memory of track", "File", "Report"]
    memory = full.recording.peak_bytes / tenth.recording.peak_bytes
    targets = [
        at_most("Memory, full size over a tenth", memory, 1.25),
        at_most("CPU time, full size over a tenth", full.recording.cpu / tenth.recording.cpu, 11),
        at_most("File", full.file_bytes / MEGABYTE, 200, " MB"),
        at_most("Report", full.report.wall, 2, " s"),
        tenth.finds_leak(),
        full.finds_leak(),
    ]
    return [Table("Soak", columns, [tenth.row(), full.row()], targets)]
