"""The last run of a hunt, on a program that copies a shared_ptr about a million times a second."""

import json

from ..context import WORKLOADS, Bench
from ..table import Table, at_most

COUNTS = {"objects": [{"name": "Entity", "offset": 8}], "functions": "__gnu_cxx::*"}


def run(bench: Bench) -> list[Table]:
    program, probe = bench.compile(WORKLOADS / "handing.cpp"), bench.scratch / "counts.json"
    probe.write_text(json.dumps({"name": "counts", "counts": COUNTS}))
    times = bench.interleave({
        "native": lambda: bench.run([program]),
        "watched": lambda: bench.run([bench.track, "run", "--probe", probe, "--", program]),
    })
    native, watched = times["native"], times["watched"]
    table = Table("Watched counts", ["Copies in a second", "Native", "Watched"])
    table.rows.append([f"{int(native.output):,}", f"{native.wall:.2f} s", f"{watched.wall:.2f} s"])
    table.targets = [at_most("Watched over native", watched.wall / native.wall, 5)]
    return [table]
