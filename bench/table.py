"""The result of a benchmark: figures, and the targets that they are held to."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Target:
    what: str
    measured: str
    goal: str
    holds: bool


def at_most(what: str, measured: float, limit: float, unit: str = "") -> Target:
    return Target(what, f"{measured:.3f}{unit}", f"at most {limit:g}{unit}", measured <= limit)


def at_least(what: str, measured: float, limit: float, unit: str = "") -> Target:
    return Target(what, f"{measured:.3f}{unit}", f"at least {limit:g}{unit}", measured >= limit)


def grid(rows: Sequence[Sequence[str]]) -> str:
    """A Markdown table whose first row is the heading, padded to read well as text too."""
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    padded = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells)
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


@dataclass
class Table:
    title: str
    columns: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)

    def markdown(self) -> str:
        parts = [f"### {self.title}", grid([self.columns, *self.rows])]
        verdicts = [[t.what, t.measured, t.goal, "yes" if t.holds else "NO"] for t in self.targets]
        if verdicts:
            parts.append(grid([["Figure", "Measured", "Target", "Holds"], *verdicts]))
        return "\n\n".join(parts)
