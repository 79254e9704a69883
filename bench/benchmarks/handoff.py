"""Threads hand blocks and references to each other; every count in the record must be exact."""

import sqlite3
from contextlib import closing
from pathlib import Path

from ..context import WORKLOADS, Bench
from ..table import Table, Target, at_least

THREADS = 4
EVENTS_PER_STEP = 8
SIZES = (10_000_000, 100_000_000)
PARCEL_SITES = """FROM sites WHERE stack IN
    (SELECT stack FROM stack_frames WHERE function = 'make_parcel')"""


def figures(record: Path, made: int, kept: int) -> dict[str, tuple[int, int]]:
    """Each figure as it was recorded, and as the program says it must be."""
    questions = {
        "Blocks allocated": (f"SELECT sum(total_count) {PARCEL_SITES}", 2 * made),
        "Blocks alive": (f"SELECT sum(live_count) {PARCEL_SITES}", 2 * kept),
        "Objects alive": ("SELECT count(*) FROM objects", kept),
        "References held": ("SELECT sum(reference_count) FROM objects", kept),
        "Misuses": ("SELECT count(*) FROM misuse", 0),
        "Complete records": ("SELECT complete FROM runs", 1),
    }
    with closing(sqlite3.connect(record)) as database:
        return {what: (database.execute(sql).fetchone()[0] or 0, expected)
                for what, (sql, expected) in questions.items()}


def run(bench: Bench) -> list[Table]:
    program = bench.compile(WORKLOADS / "handoff.c", *bench.link_flags)
    record = bench.scratch / "run.db"
    table = Table(f"{THREADS} threads", ["Events", "Wall", "CPU", "Peak memory", "File"])
    for size in SIZES:
        # A parcel that is kept makes only half of its events.
        steps = size // THREADS // EVENTS_PER_STEP * 1001 // 1000
        arguments = [f"{THREADS}", f"{steps}"]
        result = bench.run([bench.track, "run", "-o", record, "--", program, *arguments])
        with closing(sqlite3.connect(record)) as database:
            (events,) = database.execute("SELECT events FROM runs").fetchone()
        table.rows.append([f"{events:,}", f"{result.wall:.2f} s", f"{result.cpu:.2f} s",
                           f"{result.peak_bytes >> 20} MiB", f"{record.stat().st_size >> 20} MiB"])
        made, kept = map(int, result.output.split())
        table.targets += [
            Target(f"{what}, {size // 10**6} million", f"{found:,}", f"{due:,}", found == due)
            for what, (found, due) in figures(record, made, kept).items()
        ]
    table.targets.append(at_least("Millions of events at full size", events / 1e6, 100))
    return [table]
