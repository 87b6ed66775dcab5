"""The commit that every general store is asked for, and how its rate is taken."""

import time
from collections.abc import Callable
from typing import Any

from suite.processes import Background, Command, require

HEAD, EVENT, RECEIPT = "h" * 256, "e" * 200, "r" * 96
COMMITS_PER_TURN = 2
WARM_UP_S = 0.3


def turns_per_s(generator: Command, commits_so_far: Callable[[], int], seconds: float, **how: Any) -> float:
    """By the server's own count, once the generator is up to speed. So a request that fails counts for nothing."""

    def reading() -> tuple[int, float]:
        return commits_so_far(), time.monotonic()

    at_rest = commits_so_far()
    with Background(generator, **how) as load:
        load.wait_for(lambda: commits_so_far() > at_rest)
        time.sleep(WARM_UP_S)
        first, began = reading()
        time.sleep(seconds)
        last, ended = reading()
        load.require_alive()
    require(last > first, f"{generator[0]} committed nothing")
    return (last - first) / COMMITS_PER_TURN / (ended - began)
