"""How long `track attach` holds up a program with one thread, and what it costs once it has left.

A pause is the longest time between two turns of a loop that allocates and then waits for 1 ms.
The cost is that of a loop of nothing but malloc and free.
"""

import signal
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..context import WORKLOADS, Bench
from ..measure import BenchError, Measurement
from ..table import Table, at_most

HEAP_SIZES = (1_000, 1_000_000, 10_000_000)


class Program(subprocess.Popen[str]):
    def __init__(self, path: Path, blocks: int) -> None:
        super().__init__([path, str(blocks)], text=True,
                         stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.answer()

    def say(self, line: str) -> None:
        print(line, file=self.stdin, flush=True)

    def answer(self) -> float:
        assert self.stdout
        return float(self.stdout.readline())

    def longest_stall(self) -> float:
        """Since it was told to watch for one."""
        self.say("")
        return self.answer()

    def time_job(self) -> Measurement:
        self.say("time")
        seconds = self.answer()
        return Measurement(wall=seconds, cpu=seconds, peak_bytes=0, output="")


@contextmanager
def attached(bench: Bench, program: Program) -> Iterator[None]:
    command = [str(bench.track), "attach", str(program.pid), "-o", str(bench.scratch / "run.db")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as track:
        assert track.stderr
        said = track.stderr.readline()
        if "attached to" in said:
            yield
        track.send_signal(signal.SIGINT)
        said += track.stderr.read()
    if track.returncode:
        raise BenchError(said)


def pauses(bench: Bench, path: Path, blocks: int) -> tuple[float, float]:
    """On attaching to a fresh process, which must load the recorder, and on leaving it."""
    with Program(path, blocks) as program:
        program.say("watch")
        with attached(bench, program):
            on_attaching = program.longest_stall()
            program.say("watch")
        return on_attaching, program.longest_stall()


def pause_table(bench: Bench, path: Path) -> Table:
    table = Table("Pauses", ["Older blocks", "Attaching", "Snapshot and detaching"])
    longest = 0.0
    for blocks in HEAP_SIZES:
        rounds = [pauses(bench, path, blocks) for _ in range(min(bench.rounds, 3))]
        coming, leaving = (1000 * statistics.median(column) for column in zip(*rounds))
        table.rows.append([f"{blocks:,}", f"{coming:.1f} ms", f"{leaving:.1f} ms"])
        longest = max(longest, coming)
    table.targets = [at_most("Pause on attaching, at any size", longest, 100, " ms")]
    return table


def cost_table(bench: Bench, path: Path) -> Table:
    with Program(path, 0) as untouched, Program(path, 0) as detached:
        detached.say("watch")
        with attached(bench, detached):
            detached.longest_stall()
        times = bench.interleave({"Never attached": untouched.time_job,
                                  "After detaching": detached.time_job})
    ratio = times["After detaching"].wall / times["Never attached"].wall
    return Table("Cost after detaching", ["Process", "Median"],
                 [[name, f"{time.wall:.3f} s"] for name, time in times.items()],
                 [at_most("After detaching over never attached", ratio, 1.03)])


def run(bench: Bench) -> list[Table]:
    path = bench.compile(WORKLOADS / "attached.c")
    return [pause_table(bench, path), cost_table(bench, path)]
