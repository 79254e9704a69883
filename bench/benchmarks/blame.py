"""How often the guilty line is named when no call passes a holder, on generated programs that go
through the real pipeline. BLAME_SEEDS=FIRST:END chooses other seeds; tuning used 0:160."""

import os
from dataclasses import dataclass

from ..blame.generate import Program, generate
from ..context import ROOT, Bench
from ..measure import BenchError
from ..table import Table, at_least, at_most

SEEDS = "10000:10240"
COMPILERS = {".c": ("gcc", "clang"), ".cpp": ("g++", "clang++")}


@dataclass(frozen=True)
class Outcome:
    seed: int
    program: Program
    ranking: list[int]  # the lines that the report names, likeliest first
    is_ambiguous: bool
    errors: int
    baseline_is_right: bool
    errors_when_fixed: int

    def within(self, places: int) -> bool:
        return self.program.guilty_line in self.ranking[:places]


def try_seed(bench: Bench, seed: int) -> Outcome:
    program = generate(seed)
    source, binary = bench.scratch / f"corpus{program.suffix}", bench.scratch / "corpus"
    record = bench.scratch / "corpus.db"
    source.write_text(program.source)
    compiler = COMPILERS[program.suffix][seed // 3 % 2]
    flags = [("-O0", "-O2")[seed // 6 % 2], "-g", "-pthread", f"-I{ROOT}/bench/blame"]
    bench.run([compiler, *flags, source, "-o", binary, *bench.link_flags])

    bench.run([bench.track, "run", "-o", record, "--", binary, "fixed"])
    fixed = [f for f in bench.json("report", record)["findings"] if f["severity"] == "error"]
    baseline = int(bench.run([bench.track, "run", "-o", record, "--", binary]).output)
    errors = [f for f in bench.json("report", record)["findings"] if f["severity"] == "error"]
    frames = (errors[0]["suspects"] or [errors[0]["site"]]) if errors else []
    ranking = [frame["line"] if frame and frame["file"] == str(source) else 0 for frame in frames]
    is_ambiguous = bool(errors) and errors[0]["confidence"] == "ambiguous"
    is_right = baseline == program.guilty_taker
    return Outcome(seed, program, ranking, is_ambiguous, len(errors), is_right, len(fixed))


def percent(flags: list[bool]) -> float:
    return 100 * sum(flags) / len(flags) if flags else 100


def row(name: str, outcomes: list[Outcome]) -> list[str]:
    columns = (
        [outcome.within(1) for outcome in outcomes],
        [outcome.within(3) for outcome in outcomes],
        [outcome.is_ambiguous for outcome in outcomes],
        [outcome.errors == 1 for outcome in outcomes],
        [outcome.baseline_is_right for outcome in outcomes],
    )
    return [name, str(len(outcomes)), *(f"{percent(flags):.0f}%" for flags in columns)]


def chosen_seeds() -> range:
    text = os.environ.get("BLAME_SEEDS", SEEDS)
    first, _, end = text.partition(":")
    if not (first.isdigit() and end.isdigit() and int(first) < int(end)):
        raise BenchError(f"BLAME_SEEDS must be FIRST:END, not {text}")
    return range(int(first), int(end))


def run(bench: Bench) -> list[Table]:
    outcomes = [try_seed(bench, seed) for seed in chosen_seeds()]
    columns = ["Programs", "Count", "First", "In three", "Ambiguous", "One error", "LIFO first"]
    table = Table("The guilty line", columns, [row("all", outcomes)])
    for trait in sorted({trait for outcome in outcomes for trait in outcome.program.traits}):
        table.rows.append(row(trait, [o for o in outcomes if trait in o.program.traits]))
    wrong = [outcome for outcome in outcomes if not outcome.within(1)]
    table.targets = [
        at_least("ranks first", percent([o.within(1) for o in outcomes]), 85, "%"),
        at_least("among the first three", percent([o.within(3) for o in outcomes]), 95, "%"),
        at_least(
            f"ambiguous, of the {len(wrong)} with a wrong first line",
            percent([outcome.is_ambiguous for outcome in wrong]), 90, "%",
        ),
        at_most("errors in the fixed programs", sum(o.errors_when_fixed for o in outcomes), 0),
    ]
    return [table]
