"""How many seeded leaks `track stairs` finds in real runs, and how many innocent stacks it flags.
The baseline flags a stack whose live bytes grew in every cycle. The rules were tuned on seeds from
1,000,000 up; these runs use seeds from 1."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ..context import WORKLOADS, Bench
from ..table import Table, Target, at_least, at_most

FAMILIES = 19
COPIES = 10  # of each family in one run
SEEDS = range(1, 201)

Tally = Counter[str]  # stacks, errors, flagged (errors and warnings) and baseline


@dataclass(frozen=True)
class Corpus:
    cycles: int
    marked: bool
    found: float  # the targets, in percent
    false_warnings: float
    errors: float = 0

    @property
    def title(self) -> str:
        return f"{self.cycles} marked cycles" if self.marked else f"{self.cycles} cycles, no marks"


CORPORA = [Corpus(30, True, 97, 4, errors=80), Corpus(12, True, 90, 10), Corpus(30, False, 90, 5)]


def build_player(bench: Bench) -> Path:
    """Line n + 1 of lines.c allocates for plan n."""
    numbers = range(FAMILIES * COPIES)
    text = [
        f"static void line{n}(void **p, size_t bytes) {{ *p = realloc(*p, bytes); }}"
        for n in numbers
    ]
    table = ", ".join(f"line{n}" for n in numbers)
    text.append(f"void (*const lines[])(void **, size_t) = {{{table}}};")
    text.append(f"const int line_count = {len(numbers)};")
    lines = bench.scratch / "lines.c"
    lines.write_text("\n".join(["#include <stdlib.h>", "#line 1", *text, ""]))
    folder = WORKLOADS / "stairs"
    # Without optimization, identical functions stay apart and a loop has one call.
    sources = [str(folder / "families.c"), str(lines)]
    return bench.compile(folder / "play.c", "-O0", *sources, *bench.link_flags, "-lm")


def grew_in_every_cycle(record: Path, cycles: int) -> set[int]:
    query = (WORKLOADS / "stairs" / "baseline.sql").read_text()
    with closing(sqlite3.connect(record)) as database:
        return {line for (line,) in database.execute(query, (cycles,))}


def score(bench: Bench, player: Path, corpus: Corpus) -> dict[tuple[str, str], Tally]:
    tallies: dict[tuple[str, str], Tally] = defaultdict(Counter)
    record = bench.scratch / "run.db"
    for seed in SEEDS:
        arguments = [str(seed), str(corpus.cycles), "marks" if corpus.marked else "no-marks"]
        plans = bench.run([bench.track, "run", "-o", record, "--", player, *arguments]).output
        severities = {
            finding["site"]["line"]: finding["severity"]
            for finding in bench.json("stairs", record)["findings"]
            if finding["site"]["file"].endswith("lines.c")
        }
        baseline = grew_in_every_cycle(record, corpus.cycles)
        for line, plan in enumerate(plans.splitlines(), 1):
            truth, family = plan.split("\t")
            tallies[truth, family].update(
                stacks=1,
                errors=severities.get(line) == "error",
                flagged=line in severities,
                baseline=line in baseline,
            )
    return tallies


def percent(tally: Tally, what: str) -> float:
    return 100 * tally[what] / tally["stacks"]


def total(tallies: Iterable[Tally]) -> Tally:
    return sum(tallies, Counter())


def targets(corpus: Corpus, leaks: Tally, innocent: Tally, steady: Tally) -> list[Target]:
    false_errors = 100 * percent(innocent, "errors")
    result = [
        at_least("Leaks flagged", percent(leaks, "flagged"), corpus.found, "%"),
        at_most("Errors in 10,000 innocent stacks", false_errors, 1 if corpus.marked else 0),
        at_most("Innocent flagged", percent(innocent, "flagged"), corpus.false_warnings, "%"),
    ]
    if corpus.errors:
        result.append(at_least("Leaks as errors", percent(leaks, "errors"), corpus.errors, "%"))
        result.append(at_least("Steady leaks as errors", percent(steady, "errors"), 95, "%"))
    return result


def tabulate(corpus: Corpus, tallies: dict[tuple[str, str], Tally]) -> Table:
    table = Table(corpus.title, ["Family", "Stacks", "Errors", "At least warnings", "Baseline"])
    sums = {}
    for truth, heading in (("leaks", "All leaking"), ("innocent", "All innocent")):
        rows = {family: tally for (kind, family), tally in tallies.items() if kind == truth}
        sums[truth] = total(rows.values())
        for name, tally in {**rows, f"**{heading}**": sums[truth]}.items():
            shares = [f"{percent(tally, what):.2f}%" for what in ("errors", "flagged", "baseline")]
            baseline = shares[2] if corpus.marked else "-"
            table.rows.append([name, f"{tally['stacks']:,}", *shares[:2], baseline])
    table.targets = targets(corpus, sums["leaks"], sums["innocent"], tallies["leaks", "steady"])
    return table


def run(bench: Bench) -> list[Table]:
    player = build_player(bench)
    return [tabulate(corpus, score(bench, player, corpus)) for corpus in CORPORA]
