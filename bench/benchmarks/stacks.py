"""Very many distinct stacks. None may be merged, although the recorder remembers only so many."""

import sqlite3
from contextlib import closing

from ..context import WORKLOADS, Bench
from ..table import Table, Target, at_most

SIZES = (20_000, 200_000)
LOST_BYTES = 2 * 4000
MIB = 1 << 20


def run(bench: Bench) -> list[Table]:
    program, record = bench.compile(WORKLOADS / "paths.c"), bench.scratch / "run.db"
    columns = ["Stacks", "Record", "Added to the program", "Collector", "File", "Report"]
    table = Table("Distinct stacks", columns)
    added, costs = [], []
    for size in SIZES:
        alone = bench.run([program, f"{size}"])
        result = bench.run([bench.track, "run", "-o", record, "--", program, f"{size}"])
        report = bench.run([bench.track, "report", record])
        added.append((int(result.output) - int(alone.output)) / 1024)
        costs.append((result.cpu / size, result.peak_bytes / size))
        table.rows.append([
            f"{size:,}", f"{result.wall:.2f} s", f"{added[-1]:.1f} MiB",
            f"{result.peak_bytes // MIB} MiB", f"{record.stat().st_size // MIB} MiB",
            f"{report.wall:.2f} s",
        ])
        with closing(sqlite3.connect(record)) as database:
            (apart,) = database.execute(
                "SELECT count(DISTINCT stack) FROM sites WHERE total_count = 2 AND total_bytes "
                "IN (2, ?)", [LOST_BYTES]).fetchone()
        lost = sum(finding["bytes"] for finding in bench.json("report", record)["findings"])
        table.targets += [
            Target("Stacks with their own exact counts", f"{apart:,}", f"{size:,}", apart == size),
            Target(f"Bytes found lost among {size:,}", f"{lost}", f"{LOST_BYTES}",
                   lost == LOST_BYTES),
        ]
    table.targets += [
        at_most("Memory added to the program, full over tenth", added[1] / added[0], 1.2),
        at_most("CPU time for each stack, full over tenth", costs[1][0] / costs[0][0], 1.5),
        at_most("Collector's memory for each stack, full over tenth", costs[1][1] / costs[0][1], 1),
    ]
    return [table]
