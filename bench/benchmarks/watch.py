"""How far `track watch` is behind: the age of what it showed last, at the moment when it shows
something newer. The second program keeps the collector saturated, and makes it thin its history."""

import subprocess
import time
from pathlib import Path

from ..context import WORKLOADS, Bench
from ..measure import BenchError, Command
from ..table import Table, at_most


def lags(bench: Bench, record: Path, program: Command) -> list[float]:
    started, shown, seen = time.perf_counter(), 0.0, []
    with subprocess.Popen(
        [bench.track, "run", "-q", "-o", record, "--", *program], stdout=subprocess.DEVNULL
    ), subprocess.Popen([bench.track, "watch", record], stdout=subprocess.PIPE, text=True) as watch:
        for line in watch.stdout or []:
            if " s running: " in line:
                seen.append(time.perf_counter() - started - shown)
                shown = float(line.split()[0])
    if not seen:
        raise BenchError("track watch never saw the program running")
    return seen


def run(bench: Bench) -> list[Table]:
    sprawl = bench.compile(WORKLOADS / "sprawl.c", *bench.link_flags)
    programs: dict[str, Command] = {
        "a storm of allocations": [bench.compile(WORKLOADS / "storm.c"), "1", "10000000"],
        "100,000 stacks and 1,000 cycles": [sprawl, "100000", "1000000"],
    }
    table = Table("The lag of track watch", ["Program", "Updates", "Longest lag (s)"])
    for number, (name, program) in enumerate(programs.items()):
        seen = lags(bench, bench.scratch / f"{number}.db", program)
        table.rows.append([name, str(len(seen)), f"{max(seen):.2f}"])
        table.targets.append(at_most(f"Lag with {name}", max(seen), 1, " s"))
    return [table]
