"""--sample-heap beside jemalloc's own profiler. All run on jemalloc, which beats glibc's heap."""

from functools import partial
from statistics import geometric_mean

from .. import programs
from ..context import Bench
from ..table import Table, at_most
from ..tools import Tool, compare, faults, native, track
from .rivals import jemalloc_profiler, library, slowdowns

SAMPLE_BITS = 19  # jemalloc's default: one block in 512 KiB


def run(bench: Bench) -> list[Table]:
    chosen = programs.small_programs(bench)
    preload = {"LD_PRELOAD": library(bench, "libjemalloc.so")}
    tools: dict[str, Tool] = {
        "jemalloc alone": partial(native, **preload),
        "track run --sample-heap": lambda _, workload: track(
            bench, workload, ["--sample-heap", str(1 << SAMPLE_BITS)], **preload),
        "jemalloc's profiler": partial(jemalloc_profiler, sample_bits=SAMPLE_BITS),
    }
    medians = compare(bench, chosen, list(tools.values()))
    title = f"One block in {1 << SAMPLE_BITS - 10} KiB, median of {bench.rounds}"
    table = slowdowns(title, list(tools), medians)
    ratio = geometric_mean(ours.wall / theirs.wall for _, ours, theirs in medians.values())
    table.targets = [at_most("Geometric mean of track / jemalloc's profiler", ratio, 1)]
    return [table, faults(chosen)]
