"""Very many objects, references and keys, at a tenth of the size and at full size."""

import json
from pathlib import Path

from ..context import WORKLOADS, Bench
from ..measure import BenchError
from ..table import Table, at_most

SIZES = (100_000, 1_000_000)
MIB = 1 << 20


def live_objects(bench: Bench, program: Path) -> Table:
    columns = ["Run", "Record", "Collector", "File", "Report", "Gate", "Picture", "Report memory"]
    table = Table("Live objects with five references each", columns)
    record = bench.scratch / "objects.db"
    for shape, label in (("graph", "with holders"), ("anonymous", "without holders")):
        runs = []
        for size in SIZES:
            command = (program, shape, str(size))
            run = bench.run([bench.track, "run", "-q", "-o", record, "--", *command])
            runs.append(run)
            report = bench.run([bench.track, "report", record, "--format", "json"])
            gate = bench.run([bench.track, "gate", record], status=1)
            picture = bench.run([bench.track, "lineage", record, "--type", "Node", "-o", "a.svg"])
            if json.loads(report.output)["findings"][0]["bytes"] != 64 * size:
                raise BenchError("the first finding does not pin every object")
            table.rows.append([
                f"{size:,} {label}", f"{run.wall:.2f} s", f"{run.peak_bytes // MIB} MiB",
                f"{record.stat().st_size // MIB} MiB", f"{report.wall:.2f} s", f"{gate.wall:.2f} s",
                f"{picture.wall:.2f} s", f"{report.peak_bytes // MIB} MiB",
            ])
            if size == SIZES[0]:
                table.targets.append(at_most(f"picture of {size:,} {label}", picture.wall, 2, " s"))
            else:
                table.targets.append(at_most(f"report on {size:,} {label}", report.wall, 5, " s"))
                table.targets.append(at_most(f"gate on {size:,} {label}", gate.wall, 5, " s"))
        table.targets += [
            at_most(f"recording ten times as many {label}", runs[1].wall / runs[0].wall, 12),
            at_most(f"collector for each object {label}", runs[1].peak_bytes / SIZES[1], 500, " B"),
        ]
    return table


def distinct_keys(bench: Bench, program: Path) -> Table:
    columns = ["Keys", "Record", "Program", "Collector", "File", "Report"]
    table = Table("Distinct keys", columns)
    record, peaks = bench.scratch / "keys.db", []
    for size in SIZES:
        run = bench.run([bench.track, "run", "-q", "-o", record, "--", program, "keys", f"{size}"])
        report = bench.run([bench.track, "report", record])
        if size == SIZES[-1] and "only for the first" not in report.output:
            raise BenchError("the report does not say that the history of keys was limited")
        peaks.append(int(run.output) / 1024)
        table.rows.append([
            f"{size:,}", f"{run.wall:.2f} s", f"{peaks[-1]:.1f} MiB",
            f"{run.peak_bytes // MIB} MiB", f"{record.stat().st_size // MIB} MiB",
            f"{report.wall:.2f} s",
        ])
    table.targets = [at_most("the program's memory, full over tenth", peaks[1] / peaks[0], 1.2)]
    return table


def run(bench: Bench) -> list[Table]:
    program = bench.compile(WORKLOADS / "objects.c", *bench.link_flags)
    return [live_objects(bench, program), distinct_keys(bench, program)]
