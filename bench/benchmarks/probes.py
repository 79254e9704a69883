"""What a hooked call adds to the thread that makes it, and a threaded pipeline under a probe."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from ..context import WORKLOADS, Bench
from ..measure import BenchError, Measurement
from ..table import Table, Target, at_most

ANNOTATION_TARGET = 2
LAUNCHES = 100
PIPELINE = "fakesrc num-buffers=500 ! tee name=t ! queue ! fakesink t. ! queue ! fakesink"

# The workload's name for it, the probe's options, and how many calls are hooked in one pair.
CASES = {
    "Retain and release, --refs": ("own", ["--refs", "mesh_retain:mesh_release"], 2),
    "g_object_ref and unref": ("gobject", ["--probe", "gobject"], 2),
    "A GObject's birth and death": ("births", ["--probe", "gobject"], 3),
}
WAYS = ("plain", "annotated", "probed")


def time_pair(bench: Bench, program: Path, case: str, way: str) -> Measurement:
    """The wall time is that of one pair, as the program measured it."""
    name, probe, _ = CASES[case]
    record = bench.scratch / "run.db"
    flags = probe if way == "probed" else []
    command = [str(program), name, *(["annotated"] if way == "annotated" else [])]
    result = bench.run(
        [bench.track, "run", "-q", "-o", record, *flags, "--", *command],
        {"G_SLICE": "always-malloc"},
    )
    if not bench.json("report", record)["run"]["complete"]:
        raise BenchError(f"the {way} record of {name} is incomplete")
    record.unlink()
    return replace(result, wall=float(result.output) / 1e9)


def hooked_calls(bench: Bench) -> Table:
    glib = bench.run(["pkg-config", "--cflags", "--libs", "gobject-2.0"]).output.split()
    program = bench.compile(WORKLOADS / "hooked.c", *bench.link_flags, *glib)
    trials = [(case, way) for case in CASES for way in WAYS]
    medians = bench.interleave({key: partial(time_pair, bench, program, *key) for key in trials})
    table = Table("Added for each hooked call", ["Calls", "Annotations", "Probe", "Ratio"])
    for case, (_, _, calls) in CASES.items():
        plain, *recorded = (medians[case, way].wall * 1e9 / calls for way in WAYS)
        annotated, probed = (time - plain for time in recorded)
        ratio = probed / annotated if annotated > 0 else float("inf")
        table.rows.append([case, f"{annotated:.0f} ns", f"{probed:.0f} ns", f"{ratio:.2f}"])
        table.targets.append(at_most(f"{case}: probe / annotations", ratio, ANNOTATION_TARGET))
    return table


def pipelines(bench: Bench) -> Table:
    launch = ["gst-launch-1.0", "-q", *PIPELINE.split()]
    environment = {"GST_REGISTRY": str(bench.scratch / "registry.bin")}
    failures = []
    for _ in range(LAUNCHES):
        try:
            bench.run([bench.track, "gate", "--probe", "gstreamer", "--", *launch], environment)
        except BenchError as error:
            failures.append(str(error))
    table = Table("gst-launch-1.0 under the gate", ["Pipeline", "Runs", "Passed"])
    table.rows.append([PIPELINE, str(LAUNCHES), str(LAUNCHES - len(failures))])
    table.targets.append(Target("Runs that did not pass", str(len(failures)), "0", not failures))
    return table


def run(bench: Bench) -> list[Table]:
    return [hooked_calls(bench), pipelines(bench)]
