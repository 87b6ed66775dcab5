"""What the command line can set."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    rounds: int = 3
    seconds: float = 3
    goals: Sequence[int] = (1, 64)
    turns: int = 2_000_000
    sizes: Sequence[int] = (100, 10_000, 100_000)
    shapes: Sequence[str] = ()
