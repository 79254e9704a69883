"""How many seeded leaks `track stairs` finds in real runs, and how many innocent lines it flags.
Half of the lines allocate through helpers that they share; a leak counts only at its own line,
and without the blocks of its start-up.
The baseline flags a line with a stack whose live bytes grew in every cycle. The rules were tuned on
seeds from 1,000,000 up; these runs use seeds from 1."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..context import WORKLOADS, Bench
from ..table import Table, Target, at_least, at_most

FOLDER = WORKLOADS / "stairs"
LINES = 27 * 10  # ten of each family in one run
HELPERS = 32

Tally = Counter[str]  # cases, errors, flagged (errors and warnings) and baseline
Tallies = dict[tuple[str, str], Tally]  # by truth and family


@dataclass(frozen=True)
class Corpus:
    cycles: int
    marked: bool
    found: float  # the targets, in percent
    false_warnings: float
    errors: float = 0
    seeds: range = range(1, 101)
    has_containers: bool = False

    @property
    def title(self) -> str:
        marks = f"{self.cycles} marked cycles" if self.marked else f"{self.cycles} cycles, no marks"
        return f"Standard containers, {marks}" if self.has_containers else marks


CORPORA = [
    Corpus(30, True, 97, 1, errors=90),
    Corpus(30, True, 97, 1, errors=90, has_containers=True),
    Corpus(300, True, 97, 1, errors=95, seeds=range(1, 11)),
    Corpus(12, True, 90, 10),
    Corpus(30, False, 90, 5),
]


def build_player(bench: Bench) -> Path:
    """Line n + 1 of lines.c allocates for plan n. The helpers follow."""
    own = "void **p, size_t n, bool b"
    allocate = "*p = b ? realloc(*p, n) : malloc(n)"
    text = [
        f"static void line{n}(A *h, {own}) {{ h ? h(p, n, b) : ({allocate}); }}"
        for n in range(LINES)
    ]
    text += [f"static void help{n}({own}) {{ {allocate}; }}" for n in range(HELPERS)]
    lines = ", ".join(f"line{n}" for n in range(LINES))
    text.append(f"void (*const lines[])(A *, {own}) = {{{lines}}};")
    text.append(f"A *const helpers[] = {{{', '.join(f'help{n}' for n in range(HELPERS))}}};")
    text.append(f"const int line_count = {LINES};")
    source = bench.scratch / "lines.c"
    heading = ["#include <stdbool.h>", "#include <stdlib.h>", f"typedef void A({own});", "#line 1"]
    source.write_text("\n".join([*heading, *text, ""]))
    # Without optimization, identical functions stay apart and a loop has one call.
    sources = [str(FOLDER / "families.c"), str(source)]
    return bench.compile(FOLDER / "play.c", "-O0", *sources, *bench.link_flags, "-lm")


def grew_in_every_cycle(record: Path, cycles: int) -> set[int]:
    query = (FOLDER / "baseline.sql").read_text()
    with closing(sqlite3.connect(record)) as database:
        return {line for (line,) in database.execute(query, (cycles,))}


def count(tally: Tally, findings: Iterable[dict[str, Any]], baseline: bool = False) -> None:
    found = {finding["severity"] for finding in findings}
    tally.update(cases=1, errors="error" in found, flagged=bool(found), baseline=baseline)


def play(bench: Bench, program: Path, *arguments: object) -> tuple[Path, list[list[str]]]:
    """The record, and the fields of each line that the program prints."""
    record = bench.scratch / "run.db"
    words = map(str, arguments)
    output = bench.run([bench.track, "run", "-o", record, "--", program, *words]).output
    return record, [line.split("\t") for line in output.splitlines()]


def score_families(bench: Bench, player: Path, corpus: Corpus) -> Tallies:
    tallies: Tallies = defaultdict(Counter)
    for seed in corpus.seeds:
        marks = "marks" if corpus.marked else "no-marks"
        record, plans = play(bench, player, seed, corpus.cycles, marks)
        by_line = defaultdict(list)
        # All blocks are kept in one field, so snapshots may gather their lines into one cause.
        for finding in bench.json("stairs", record)["findings"]:
            for part in finding.get("parts") or [finding]:
                site = part["site"]
                by_line[site["line"] if site["file"].endswith("lines.c") else 0].append(part)
        # The player's own lines, and with a mere warning a helper that has both sorts of callers.
        strays = by_line[0]
        for number in range(HELPERS):
            if len({plan[0] for plan in plans if plan[2] == str(number)}) > 1:
                strays += [f for f in by_line[LINES + number + 1] if f["severity"] != "error"]
        count(tallies["innocent", "any other line of the run"], strays)
        baseline = grew_in_every_cycle(record, corpus.cycles)
        for line, (truth, family, helper, most) in enumerate(plans, 1):
            own = [f for f in by_line[line] if truth == "innocent" or f["count"] <= int(most)]
            # A helper's line speaks for its callers if they all leak, or none does.
            if int(helper) >= 0 and all(plan[0] == truth for plan in plans if plan[2] == helper):
                own += by_line[LINES + int(helper) + 1]
            count(tallies[truth, family], own, line in baseline)
    return tallies


def score_containers(bench: Bench, program: Path, corpus: Corpus) -> Tallies:
    tallies: Tallies = defaultdict(Counter)
    for seed in corpus.seeds:
        record, containers = play(bench, program, seed, corpus.cycles)
        findings = bench.json("stairs", record)["findings"]
        for truth, name in containers:
            own = [
                finding
                for finding in findings
                if any(f"{name}::add" in (frame["function"] or "") for frame in finding["stack"])
            ]
            count(tallies[truth, name], own)
    return tallies


def percent(tally: Tally, what: str) -> float:
    return 100 * tally[what] / tally["cases"]


def targets(corpus: Corpus, leaks: Tally, innocent: Tally) -> list[Target]:
    result = [
        at_least("Leaks flagged", percent(leaks, "flagged"), corpus.found, "%"),
        at_most("False errors", innocent["errors"], 0),
        at_most("Innocent flagged", percent(innocent, "flagged"), corpus.false_warnings, "%"),
    ]
    if corpus.errors:
        result.append(at_least("Leaks as errors", percent(leaks, "errors"), corpus.errors, "%"))
    return result


def tabulate(corpus: Corpus, tallies: Tallies) -> Table:
    table = Table(corpus.title, ["Family", "Cases", "Errors", "At least warnings", "Baseline"])
    sums: dict[str, Tally] = {}
    for truth, heading in (("leaks", "All leaking"), ("innocent", "All innocent")):
        rows = {family: tally for (kind, family), tally in tallies.items() if kind == truth}
        sums[truth] = sum(rows.values(), Counter())
        for name, tally in {**rows, f"**{heading}**": sums[truth]}.items():
            shares = [f"{percent(tally, what):.2f}%" for what in ("errors", "flagged", "baseline")]
            baseline = shares[2] if corpus.marked and not corpus.has_containers else "-"
            table.rows.append([name, f"{tally['cases']:,}", *shares[:2], baseline])
    table.targets = targets(corpus, sums["leaks"], sums["innocent"])
    return table


def run(bench: Bench) -> list[Table]:
    player = build_player(bench)
    containers = bench.compile(FOLDER / "containers.cpp", "-O1", *bench.link_flags)
    return [
        tabulate(
            corpus,
            score_containers(bench, containers, corpus)
            if corpus.has_containers
            else score_families(bench, player, corpus),
        )
        for corpus in CORPORA
    ]
