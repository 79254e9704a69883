"""Unmodified programs, alone, under heaptrack and under `track run`, until the record is whole."""

from statistics import geometric_mean

from .. import programs
from ..context import Bench
from ..table import Table, at_most
from ..tools import compare, faults, heaptrack, native, track

WALL_TARGET = 0.30
CPU_TARGET = 0.33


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


def run(bench: Bench) -> list[Table]:
    chosen = programs.small_programs(bench)
    medians = compare(bench, chosen, [native, heaptrack, track])
    wall = {name: [each.wall for each in runs] for name, runs in medians.items()}
    cpu = {name: [each.cpu for each in runs] for name, runs in medians.items()}
    return [
        time_table(f"Wall time, median of {bench.rounds}", wall, WALL_TARGET),
        time_table(f"CPU time of all processes, median of {bench.rounds}", cpu, CPU_TARGET),
        faults(chosen),
    ]
