"""The gate on very many separate leaks, at a tenth of the size and at full size."""

from functools import partial

from ..context import WORKLOADS, Bench
from ..table import Table, at_most

SIZES = {"stacks": (20_000, 200_000), "types": (10_000, 100_000)}
GROWTH_TARGET = 12
MIB = 1 << 20


def run(bench: Bench) -> list[Table]:
    program = bench.compile(WORKLOADS / "causes.c", *bench.link_flags)
    records = {(kind, size): f"{kind}{size}.db" for kind in SIZES for size in SIZES[kind]}
    for (kind, size), record in records.items():
        bench.run([bench.track, "run", "-q", "-o", record, "--", program, kind, f"{size}"])
    gates = bench.interleave({key: partial(bench.run, [bench.track, "gate", record], status=1)
                              for key, record in records.items()})
    table = Table(f"The gate, median of {bench.rounds}", ["Leaks", "Time", "Memory"])
    table.rows = [[f"{size:,} {kind}", f"{gate.wall:.2f} s", f"{gate.peak_bytes // MIB} MiB"]
                  for (kind, size), gate in gates.items()]
    for kind, (tenth, full) in SIZES.items():
        growth = gates[kind, full].wall / gates[kind, tenth].wall
        table.targets.append(at_most(f"Ten times as many {kind}", growth, GROWTH_TARGET))
    return [table]
