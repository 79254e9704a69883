"""How far `track watch` is behind a program that allocates as fast as it can: the age of what it
showed last, at the moment when it shows something newer."""

import subprocess
import time

from ..context import WORKLOADS, Bench
from ..table import Table, at_most

STACKS = [1_000, 100_000]
FRAMES = 1_000_000


def run(bench: Bench) -> list[Table]:
    program = bench.compile(WORKLOADS / "sprawl.c", *bench.link_flags)
    table = Table("The lag of track watch", ["Stacks", "Updates", "Longest lag (s)"])
    for stacks in STACKS:
        record = bench.scratch / f"{stacks}.db"
        recording = [str(bench.track), "run", "-q", "-o", str(record), "--", str(program)]
        started, shown, lags = time.perf_counter(), 0.0, [0.0]
        with subprocess.Popen([*recording, str(stacks), str(FRAMES)]), subprocess.Popen(
            [bench.track, "watch", record], stdout=subprocess.PIPE, text=True
        ) as watch:
            for line in watch.stdout or []:
                if " s running: " in line:
                    lags.append(time.perf_counter() - started - shown)
                    shown = float(line.split()[0])
        table.rows.append([f"{stacks:,}", str(len(lags) - 1), f"{max(lags):.2f}"])
        table.targets.append(at_most(f"Lag with {stacks:,} stacks", max(lags), 1, " s"))
    return [table]
