"""How long a scanned mark holds up a program, beside the time that the scan itself takes."""

import sqlite3
from contextlib import closing

from ..context import WORKLOADS, Bench
from ..table import Table, at_most

FULL_SIZE = 10_000_000


def run(bench: Bench) -> list[Table]:
    program = bench.compile(WORKLOADS / "pause.c", *bench.link_flags)
    record = bench.scratch / "run.db"
    table = Table("Pause at a mark", ["Blocks", "Pause", "Scan"])
    for blocks in (FULL_SIZE // 10, FULL_SIZE):
        pause = float(bench.run([bench.track, "run", "--scan", "marks", "-o", record, "--", program,
                                 str(blocks)]).output)
        with closing(sqlite3.connect(record)) as database:
            (scan,) = database.execute(
                "SELECT duration_ns / 1e9 FROM scan WHERE NOT at_exit").fetchone()
        table.rows.append([f"{blocks:,}", f"{pause:.3f} s", f"{scan:.2f} s"])
    table.targets = [at_most("Pause over scan at full size", pause / scan, 0.1)]
    return [table]
