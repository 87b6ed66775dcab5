"""Rounds, the figures that they give, and tables of those."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")


def alternate(rounds: int, contenders: Mapping[Key, Callable[[], Result]]) -> dict[Key, list[Result]]:
    """Runs each once a round, backwards in every other round, so that a drifting machine favours none."""
    results: dict[Key, list[Result]] = {name: [] for name in contenders}
    for number in range(rounds):
        for name in list(contenders)[:: -1 if number % 2 else 1]:
            results[name].append(contenders[name]())
    return results


def ratios(above: Iterable[float], below: Iterable[float]) -> list[float]:
    return [one / other for one, other in zip(above, below, strict=True)]


def number(value: float) -> str:
    """To three digits, or to the unit."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value))) if value > 0 else 0}f}"


def spread(values: Sequence[float], unit: str = "") -> str:
    low, high = number(min(values)), number(max(values))
    return f"{number(median(values))}{unit}" + (f" ({low} to {high})" if low != high else "")


def in_goals(count: int) -> str:
    return "1 goal" if count == 1 else f"{count} goals"


@dataclass(frozen=True)
class Target:
    """Whether more or less is better follows from the order of the two."""

    must: float
    aim: float
    unit: str = "x"

    def row(self, measure: str, values: Sequence[float]) -> list[str]:
        sign = math.copysign(1, self.aim - self.must)
        reached = sum(sign * (median(values) - bound) >= 0 for bound in (self.must, self.aim))
        bounds = [f"{bound:,g}{self.unit}" for bound in (self.must, self.aim)]
        return [measure, spread(values, self.unit), *bounds, ["MISSED", "must", "aim"][reached]]


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [head, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
    print(flush=True)


def verdicts(rows: Iterable[Sequence[str]]) -> None:
    table(["Measure", "Result", "Must", "Aim", "Reached"], rows)
