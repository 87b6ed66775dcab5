"""When to try again, and when to give up."""

import asyncio
import time

from rota import v1
from rota._error import Error

FIRST_PAUSE_SECONDS = 0.01
# Well under the shortest lease, which is all the grace that its holder gets after a restart.
LONGEST_PAUSE_SECONDS = 0.2


class Retry:
    def __init__(self, patience_seconds: float) -> None:
        self.patience_seconds = patience_seconds
        self._failing_since: float | None = None
        self._pause_seconds = FIRST_PAUSE_SECONDS

    def extend(self, patience_seconds: float) -> None:
        self.patience_seconds = max(self.patience_seconds, patience_seconds)

    def succeeded(self) -> None:
        self._failing_since, self._pause_seconds = None, FIRST_PAUSE_SECONDS

    async def pause(self, error: Error) -> None:
        """Waits before the next attempt, or raises the error if there should be none."""
        now = time.monotonic()
        self._failing_since = self._failing_since or now
        if error.reason != v1.REASON_UNAVAILABLE or now - self._failing_since >= self.patience_seconds:
            raise error
        await asyncio.sleep(self._pause_seconds)
        self._pause_seconds = min(self._pause_seconds * 2, LONGEST_PAUSE_SECONDS)
