"""Other tools that keep a whole stack for each block."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from .. import programs
from ..context import Bench
from ..measure import BenchError, Measurement
from ..programs import Workload
from ..table import Table
from ..tools import Tool, compare, faults, heaptrack, native, rival, track

DEPTH = 64  # frames, which is enough for these workloads


def library(bench: Bench, name: str) -> str:
    path = bench.run(["cc", f"-print-file-name={name}"]).output.strip()
    if not Path(path).is_absolute():
        raise BenchError(f"{name} is not installed")
    return path


def valgrind(bench: Bench, workload: Workload) -> Measurement:
    flags = ["--leak-check=full", "--undef-value-errors=no", f"--num-callers={DEPTH}"]
    return rival(bench, workload, "valgrind", ["valgrind", *flags, "--log-file=valgrind.log"])


def leak_sanitizer(bench: Bench, workload: Workload) -> Measurement:
    options = f"fast_unwind_on_malloc=0:malloc_context_size={DEPTH}:exitcode=0"
    return rival(bench, workload, "lsan", LD_PRELOAD=library(bench, "liblsan.so"),
                 LSAN_OPTIONS=f"{options}:verbosity=1:log_path=lsan")


def jemalloc_profiler(bench: Bench, workload: Workload, sample_bits: int = 0) -> Measurement:
    options = f"prof:true,lg_prof_sample:{sample_bits},prof_final:true,prof_prefix:jemalloc"
    return rival(bench, workload, "jemalloc", LD_PRELOAD=library(bench, "libjemalloc.so"),
                 MALLOC_CONF=options)


def slowdowns(title: str, tools: Sequence[str],
              runs: Mapping[str, Sequence[Measurement | None]]) -> Table:
    """The first tool is the one that the others are measured against."""
    table = Table(f"{title}: wall time, and CPU time, over the first", ["Workload", *tools])
    for name, (alone, *others) in runs.items():
        assert alone
        cells = [f"{own.wall / alone.wall:.2f}, {own.cpu / alone.cpu:.2f}" if own else "fails"
                 for own in others]
        table.rows.append([name, f"{alone.wall:.2f} s", *cells])
    return table


def attempt(tool: Tool, bench: Bench, workload: Workload) -> Measurement | None:
    try:
        return tool(bench, workload)
    except BenchError as error:
        print(error, file=sys.stderr)
        return None


def every_block(bench: Bench, chosen: list[Workload]) -> Table:
    quick: dict[str, Tool] = {"Native": native, "track run": track, "heaptrack": heaptrack}
    slow: dict[str, Tool] = {
        "valgrind, once": valgrind,
        "LeakSanitizer with full stacks, once": leak_sanitizer,
        "jemalloc profiling every block, once": jemalloc_profiler,
    }
    medians = compare(bench, chosen, list(quick.values()))
    runs = {each.name: [*medians[each.name], *(attempt(t, bench, each) for t in slow.values())]
            for each in chosen}
    return slowdowns(f"Every block, median of {bench.rounds}", [*quick, *slow], runs)


def run(bench: Bench) -> list[Table]:
    small = programs.small_programs(bench)
    chosen = [*small, programs.compiler(bench), programs.large_program(bench)]
    return [every_block(bench, chosen), faults(chosen)]
