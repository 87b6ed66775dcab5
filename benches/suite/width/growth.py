"""Timings at each size, and the rule for growing too fast."""

from collections import defaultdict
from dataclasses import dataclass

LEEWAY = 3
"""How much faster than its bytes a time may grow, for noise and for caches."""
NOTICEABLE_S = 0.001
NOTICEABLE_ONCE_S = 0.05


@dataclass(frozen=True)
class Sample:
    seconds: float
    weight: int
    """The bytes in and out. For what must go through the whole goal, such as deleting it, the number of todos."""


class Timings:
    def __init__(self) -> None:
        self._samples = defaultdict[str, dict[int, list[Sample]]](dict)

    def add(self, name: str, size: int, sample: Sample) -> None:
        self._samples[name].setdefault(size, []).append(sample)

    def count(self, name: str) -> int:
        return sum(map(len, self._samples[name].values()))

    def names(self) -> list[str]:
        return sorted(self._samples)

    def best(self, name: str) -> list[Sample]:
        """For each size, smallest first. Noise only ever adds time."""
        return [min(samples, key=lambda one: one.seconds) for _, samples in sorted(self._samples[name].items())]

    def is_flagged(self, name: str) -> bool:
        """What can be timed only once must be slower by far."""
        once = min(map(len, self._samples[name].values())) == 1
        return self.grows_too_fast(name, NOTICEABLE_ONCE_S if once else NOTICEABLE_S)

    def grows_too_fast(self, name: str, noticeable: float = NOTICEABLE_S) -> bool:
        *smaller, large = self.best(name)
        return any(
            large.seconds
            > max(small.seconds * LEEWAY * max(1, large.weight / small.weight), small.seconds + noticeable)
            for small in smaller
        )
