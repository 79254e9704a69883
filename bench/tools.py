"""Ways to run a workload: alone, under `track run`, and under the tools that it is compared to."""

import shutil
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial

from .context import Bench
from .measure import BenchError, Command, Measurement
from .programs import Workload
from .table import Table, Target

Tool = Callable[[Bench, Workload], Measurement]


def native(bench: Bench, workload: Workload, **env: str) -> Measurement:
    """Must come first: it notes the output that the other runs have to match."""
    result = bench.run(workload.command, workload.env | env)
    workload.output = result.output
    return result


def rival(bench: Bench, workload: Workload, name: str, launcher: Command = (),
          **env: str) -> Measurement:
    """A run counts only if it leaves a file whose name starts with the tool's."""
    result = bench.run([*launcher, *workload.command], workload.env | env)
    records = list(bench.scratch.glob(f"{name}.*"))
    for record in records:
        record.unlink()
    if workload.output not in result.output or not records:
        raise BenchError(f"{name} did not record {workload.name}:\n{result.output[-1000:]}")
    return result


def heaptrack(bench: Bench, workload: Workload) -> Measurement:
    if shutil.which("heaptrack_gui"):
        raise BenchError("heaptrack would open heaptrack_gui after each run; uninstall the latter")
    return rival(bench, workload, "heaptrack", ["heaptrack", "-o", "heaptrack"])


def track(bench: Bench, workload: Workload, flags: Sequence[str] = (), **env: str) -> Measurement:
    record = bench.scratch / "run.db"
    command: Command = [bench.track, "run", *flags, "-o", record, "--", *workload.command]
    result = bench.run(command, workload.env | env)
    workload.changed_outputs += result.output != workload.output
    with closing(sqlite3.connect(record)) as database:
        if database.execute("SELECT complete FROM runs").fetchone() != (1,):
            gaps = [message for (message,) in database.execute("SELECT message FROM gaps")]
            workload.gaps.append("; ".join(gaps) or "the record is unfinished")
        (workload.sites,) = database.execute("SELECT count(*) FROM sites").fetchone()
    record.unlink()
    return result


def compare(
    bench: Bench, workloads: Sequence[Workload], tools: Sequence[Tool]
) -> dict[str, list[Measurement]]:
    """For each workload's name, the medians of each tool."""
    medians = bench.interleave(
        {(w.name, tool): partial(tool, bench, w) for w in workloads for tool in tools}
    )
    return {w.name: [medians[w.name, tool] for tool in tools] for w in workloads}


def never(what: str, count: int) -> Target:
    return Target(what, str(count), "0", count == 0)


def faults(workloads: Sequence[Workload]) -> Table:
    table = Table("Faults under track run", ["Workload", "Changed outputs", "Gaps"])
    table.rows = [[w.name, str(w.changed_outputs), (w.gaps or ["none"])[0]] for w in workloads]
    table.targets = [
        never("Runs with changed output", sum(w.changed_outputs for w in workloads)),
        never("Incomplete records", sum(len(w.gaps) for w in workloads)),
    ]
    return table
