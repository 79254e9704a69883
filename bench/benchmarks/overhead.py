"""Unmodified programs, alone, under heaptrack and under `track run`, until the record is whole."""

from functools import partial
from statistics import geometric_mean

from .. import programs
from ..context import Bench
from ..table import Table, at_most
from ..tools import compare, faults, heaptrack, native, track

WALL_TARGET = 0.30
CPU_TARGET = 0.33
MEAN_SLOWDOWN_TARGET = 1.45
WORST_SLOWDOWN_TARGET = 2.2
FLOOR = ["--caller-only", "--scan", "off"]


def time_table(title: str, times: dict[str, list[float]], limit: float) -> Table:
    columns = ["Workload", "Native", "heaptrack", "track", "track / native", "track / heaptrack"]
    table = Table(title, columns)
    for name, (alone, theirs, ours, _) in times.items():
        seconds = [f"{time:.3f} s" for time in (alone, theirs, ours)]
        table.rows.append([name, *seconds, f"{ours / alone:.2f}", f"{ours / theirs:.2f}"])
    slowdown = geometric_mean(ours / alone for alone, _, ours, _ in times.values())
    ratio = geometric_mean(ours / theirs for _, theirs, ours, _ in times.values())
    table.rows.append(["Geometric mean", "", "", "", f"{slowdown:.2f}", f"{ratio:.2f}"])
    table.targets.append(at_most("Geometric mean of track / heaptrack", ratio, limit))
    return table


def slowdown_table(times: dict[str, list[float]]) -> Table:
    table = Table("Wall time over native", ["Workload", "Defaults", " ".join(FLOOR)])
    ratios = {name: (ours / alone, floor / alone)
              for name, (alone, _, ours, floor) in times.items()}
    defaults, floors = zip(*ratios.values(), strict=True)
    ratios["Geometric mean"] = (geometric_mean(defaults), geometric_mean(floors))
    table.rows = [[name, f"{ours:.2f}", f"{floor:.2f}"] for name, (ours, floor) in ratios.items()]
    table.targets = [at_most("Geometric mean", geometric_mean(defaults), MEAN_SLOWDOWN_TARGET),
                     at_most("The slowest", max(defaults), WORST_SLOWDOWN_TARGET)]
    return table


def run(bench: Bench) -> list[Table]:
    chosen = programs.small_programs(bench)
    medians = compare(bench, chosen, [native, heaptrack, track, partial(track, flags=FLOOR)])
    wall = {name: [each.wall for each in runs] for name, runs in medians.items()}
    cpu = {name: [each.cpu for each in runs] for name, runs in medians.items()}
    return [
        slowdown_table(wall),
        time_table(f"Wall time, median of {bench.rounds}", wall, WALL_TARGET),
        time_table(f"CPU time of all processes, median of {bench.rounds}", cpu, CPU_TARGET),
        faults(chosen),
    ]
