"""The time that heaptrack and `track run` add to programs with very many stacks and symbols."""

from ..context import Bench
from ..programs import Workload, compiler, large_program
from ..table import Table, at_least, at_most
from ..tools import compare, faults, heaptrack, native, track

ADDED_TARGET = 0.3


def added_table(title: str, times: dict[str, list[float]]) -> Table:
    table = Table(title, ["Workload", "Native", "heaptrack", "track", "Added, track / heaptrack"])
    for name, (alone, theirs, ours) in times.items():
        ratio = (ours - alone) / (theirs - alone)
        seconds = [f"{time:.3f} s" for time in (alone, theirs, ours)]
        table.rows.append([name, *seconds, f"{ratio:.2f}"])
        table.targets.append(at_most(f"Added to the {name}", ratio, ADDED_TARGET))
    return table


def debug_megabytes(bench: Bench, workload: Workload) -> float:
    lines = bench.run(["size", "-A", workload.command[0]]).output.splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(".debug_")) / 1e6


def size_table(bench: Bench, compilation: Workload, program: Workload) -> Table:
    table = Table("How large they are", ["Workload", "Allocating stacks", "DWARF"])
    for each in (compilation, program):
        table.rows.append([each.name, f"{each.sites:,}", f"{debug_megabytes(bench, each):.0f} MB"])
    table.targets = [
        at_least("DWARF of the large program", debug_megabytes(bench, program), 20, " MB"),
        at_least("Thousands of its stacks", program.sites / 1000, 2),
    ]
    return table


def run(bench: Bench) -> list[Table]:
    chosen = [compiler(bench), large_program(bench)]
    medians = compare(bench, chosen, [native, heaptrack, track])
    wall = {name: [each.wall for each in runs] for name, runs in medians.items()}
    cpu = {name: [each.cpu for each in runs] for name, runs in medians.items()}
    return [
        size_table(bench, *chosen),
        added_table(f"Wall time, median of {bench.rounds}", wall),
        added_table(f"CPU time of all processes, median of {bench.rounds}", cpu),
        faults(chosen),
    ]
