"""The scan of a large heap whose blocks form one list in random order, the worst for caches."""

import sqlite3
from contextlib import closing

from ..context import WORKLOADS, Bench
from ..measure import BenchError
from ..table import Table, at_most

FULL_SIZE = 10_000_000


def run(bench: Bench) -> list[Table]:
    program, record = bench.compile(WORKLOADS / "live_blocks.c"), bench.scratch / "run.db"
    table = Table("Live blocks", ["Blocks", "Scan", "Whole run", "Peak memory", "For each block"])
    for blocks in (FULL_SIZE // 10, FULL_SIZE):
        result = bench.run([bench.track, "run", "-o", record, "--", program, str(blocks)])
        if [f["bytes"] for f in bench.json("report", record)["findings"]] != [int(result.output)]:
            raise BenchError(f"the lost list among {blocks:,} blocks was not found")
        with closing(sqlite3.connect(record)) as database:
            (seconds,) = database.execute("SELECT duration_ns / 1e9 FROM scan").fetchone()
        # The peak is the largest process's, so it is never less than the collector's.
        each = result.peak_bytes / blocks
        figures = [f"{seconds:.2f} s", f"{result.wall:.2f} s", f"{result.peak_bytes >> 20} MiB"]
        table.rows.append([f"{blocks:,}", *figures, f"{each:.0f} bytes"])
    table.targets = [
        at_most("Scan at full size", seconds, 10, " s"),
        at_most("Memory for each block at full size, with typing", each, 150, " bytes"),
    ]
    return [table]
