"""Figures, the targets that they are held against, and the table of both."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True)
class Amount:
    value: float
    unit: str = "s"

    def __str__(self) -> str:
        value, unit = self.value, self.unit
        if unit == "s" and value < 1:
            value, unit = value * 1000, "ms"
        return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


@dataclass(frozen=True)
class Target:
    """A limit on a ratio. With `at_least`, the ratio says how many times better the server is."""

    limit: float
    at_least: bool

    def __str__(self) -> str:
        return f"{'at least' if self.at_least else 'at most'} {self.limit:g}x"

    def is_met(self, ratio: float) -> bool:
        return ratio >= self.limit if self.at_least else ratio <= self.limit


def at_least(limit: float) -> Target:
    return Target(limit, at_least=True)


def at_most(limit: float) -> Target:
    return Target(limit, at_least=False)


@dataclass(frozen=True)
class Comparison:
    name: str
    amount: Amount
    target: Target


@dataclass(frozen=True)
class Figure:
    work: str
    amount: Amount
    comparison: Comparison | None = None

    def against(self, name: str, value: float, target: Target) -> Self:
        return replace(self, comparison=Comparison(name, Amount(value, self.amount.unit), target))

    def cells(self) -> list[str]:
        if self.comparison is None:
            return [self.work, str(self.amount), "", "", "", ""]
        other, target = self.comparison.amount, self.comparison.target
        ratio = self.amount.value / other.value
        if target.at_least and other.unit == "s":
            ratio = 1 / ratio
        verdict = "met" if target.is_met(ratio) else "MISSED"
        peer = f"{self.comparison.name}: {other}"
        return [self.work, str(self.amount), peer, f"{ratio:.3g}x", str(target), verdict]


def figure(work: str, value: float, unit: str = "s") -> Figure:
    return Figure(work, Amount(value, unit))


def medians(figures: Sequence[Figure]) -> list[Figure]:
    """Of each row that several runs gave, the run with the middle ratio, or else amount."""
    rows: dict[tuple[str, str], list[Figure]] = {}
    for each in figures:
        peer = each.comparison.name if each.comparison else ""
        rows.setdefault((each.work, peer), []).append(each)

    def rank(each: Figure) -> float:
        return each.amount.value / (each.comparison.amount.value if each.comparison else 1)

    return [sorted(runs, key=rank)[len(runs) // 2] for runs in rows.values()]


def against_baseline(ours: Sequence[Figure], baseline: Sequence[Figure]) -> list[Figure]:
    """Each figure that both servers gave, which may be a tenth worse before it counts as missed."""
    theirs = {each.work: each.amount.value for each in baseline}
    return [
        each.against(
            "baseline",
            theirs[work],
            at_least(0.9) if each.amount.unit == "a second" else at_most(1.1),
        )
        for work, each in {each.work: each for each in ours}.items()
        if theirs.get(work)
    ]


def markdown(figures: Sequence[Figure]) -> str:
    heading = ["Work", "deltaberg", "Compared with", "Ratio", "Target", "Result"]
    rows = [heading, *(each.cells() for each in figures)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
