"""Types and dominators for a C++ scene whose pointers go all over the heap."""

import sqlite3
from contextlib import closing

from ..context import WORKLOADS, Bench
from ..measure import BenchError, Command
from ..table import Table, at_most

FULL_SIZE = 10_000_000


def run(bench: Bench) -> list[Table]:
    program, record = bench.compile(WORKLOADS / "scene.cpp"), bench.scratch / "run.db"
    table = Table("Owners", ["Blocks", "Without snapshots", "With", "Typing and dominators",
                             "For each block"])
    costs = []
    for size in (FULL_SIZE // 10, FULL_SIZE):
        command: Command = ["-o", record, "--", program, str(size)]
        plain = bench.run([bench.track, "run", "--scan", "off", *command])
        result = bench.run([bench.track, "run", *command])
        with closing(sqlite3.connect(record)) as database:
            blocks, total, explained, duration_ns = database.execute(
                "SELECT count, bytes, explained_bytes, duration_ns FROM heap_snapshot "
                "WHERE moment = 'exit'").fetchone()
        if explained < 0.99 * total:
            raise BenchError(f"only {explained:,} of {total:,} bytes were explained")
        # The peak is the largest process's, so it is never less than the collector's.
        seconds, each = duration_ns / 1e9, result.peak_bytes / blocks
        costs.append(seconds * size / blocks)
        table.rows.append([f"{blocks:,}", f"{plain.wall:.2f} s", f"{result.wall:.2f} s",
                           f"{seconds:.2f} s", f"{each:.0f} bytes"])
    table.targets = [
        at_most("Typing and dominators at full size", costs[1], 20, " s"),
        at_most("At a tenth of that size", costs[0], 2, " s"),
        at_most("All the collector's memory, for each block at full size", each, 150, " bytes"),
    ]
    return [table]
