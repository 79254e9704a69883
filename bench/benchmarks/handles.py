"""What a reference costs the thread that takes it, unrecorded and at each level of detail."""

import statistics
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..context import WORKLOADS, Bench
from ..measure import BenchError, Command, Measurement
from ..table import Table, at_most

SHARED_PTR_TARGET = 1.5
UNWIND_TARGET = 0.5
PAIRS_PER_FRAME = 4200
FRAME_TARGET_MS = 0.5
REST_OF_FRAME_MICROSECONDS = 8000

FULL = "Full stacks"
SUSTAINED = "Full stacks, no pause between frames"
LEVELS: dict[str, list[str] | None] = {
    "Not recorded": None,
    FULL: [],
    SUSTAINED: [],
    "--caller-only": ["--caller-only"],
    "--sample-objects 10%": ["--sample-objects", "10%"],
    "--sample-objects 0.1%": ["--sample-objects", "0.1%"],
}
CALLS = {"copy": "track_copy", "ref": "track_ref", "acquire": "track_acquire"}


def unrecorded_copies(bench: Bench) -> Table:
    program = bench.compile(WORKLOADS / "copies.cpp", *bench.link_flags)
    table = Table("Copy and release, not recorded", ["Threads", "Handle", "shared_ptr", "Ratio"])
    for threads, name in ((1, "One"), (2, "Two, on one reference")):
        outputs = [bench.run([program, str(threads)]).output.split() for _ in range(bench.rounds)]
        ours, theirs = (statistics.median(map(float, column)) for column in zip(*outputs))
        table.rows.append([name, f"{ours:.1f} ns", f"{theirs:.1f} ns", f"{ours / theirs:.2f}"])
        if threads == 1:
            table.targets.append(at_most("Handle / shared_ptr", ours / theirs, SHARED_PTR_TARGET))
    return table


def time_pair(bench: Bench, program: Path, call: str, level: str) -> Measurement:
    """The wall time is that of one take and release, as the program measured it."""
    pause = 0 if level == SUSTAINED else REST_OF_FRAME_MICROSECONDS
    command: Command = [program, call, str(pause)]
    flags, record = LEVELS[level], bench.scratch / "run.db"
    if flags is not None:
        command = [bench.track, "run", "-o", record, *flags, "--", *command]
    result = bench.run(command)
    if flags == [] and not bench.json("report", record)["run"]["complete"]:
        raise BenchError(f"the record of {CALLS[call]} is incomplete")
    record.unlink(missing_ok=True)
    return replace(result, wall=float(result.output) / 1e9)


def recorded_takes(bench: Bench) -> list[Table]:
    program = bench.compile(WORKLOADS / "takes.c", *bench.link_flags, "-lunwind")
    cases = [("unwind", "Not recorded"), *((call, level) for call in CALLS for level in LEVELS)]
    medians = bench.interleave({case: partial(time_pair, bench, program, *case) for case in cases})
    unwinding = medians[cases[0]].wall

    pairs = Table("Take and release, from 100 stacks 16 deep", ["Call", "Time", "Ratio"])
    pairs.rows.append(["Two calls of unw_backtrace", f"{unwinding * 1e9:.0f} ns", "1.00"])
    for call, name in CALLS.items():
        time = medians[call, FULL].wall
        pairs.rows.append([name, f"{time * 1e9:.0f} ns", f"{time / unwinding:.2f}"])
        if call != "acquire":  # which also looks its key up, recorded or not
            pairs.targets.append(at_most(f"{name} / unwinding", time / unwinding, UNWIND_TARGET))

    frames = Table(f"What {PAIRS_PER_FRAME:,} pairs add to a frame", ["Level", *CALLS.values()])
    for level in LEVELS:
        times = (medians[call, level].wall * PAIRS_PER_FRAME * 1e3 for call in CALLS)
        frames.rows.append([level, *(f"{time:.3f} ms" for time in times)])
    for call in ("copy", "ref"):
        added = medians[call, FULL].wall * PAIRS_PER_FRAME * 1e3
        frames.targets.append(
            at_most(f"{CALLS[call]} with full stacks", added, FRAME_TARGET_MS, " ms"))
    return [pairs, frames]


def run(bench: Bench) -> list[Table]:
    return [unrecorded_copies(bench), *recorded_takes(bench)]
