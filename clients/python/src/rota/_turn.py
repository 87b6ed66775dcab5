"""One open turn, and the renewal of its lease."""

import asyncio
import math
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from rota import v1
from rota._connection import Connection
from rota._error import Error
from rota._retry import Retry
from rota._rpc import rpc_of
from rota._session import Session

if TYPE_CHECKING:
    from rota._turns import TurnStream

# A renewal is also how a holder learns that its lease was revoked.
LONGEST_RENEWAL_INTERVAL_SECONDS = 10


def uptime_seconds() -> float:
    """Unlike `time.monotonic` on Linux, it counts the time that the machine slept."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic()


class AsyncTurn:
    """A contract whose lease is renewed until the turn is settled, released or lost."""

    def __init__(self, session: Session, stream: "TurnStream", contract: v1.Contract, asked_at: float) -> None:
        self.contract = contract
        self.lost: Error | None = None
        """Why the lease ended before the turn was settled. Stop working: the result would be refused."""
        self._session = session
        self._stream = stream
        self._ttl_seconds = contract.lease_ttl.ToNanoseconds() / 1e9
        # The daemon started the TTL later than this, so the proof ends before the lease does.
        self._proven_at = asked_at
        self._is_open = True
        self._on_lost: list[Callable[[], object]] = []
        self._renewal: asyncio.TimerHandle | asyncio.Task[None] = self._schedule_renewal()

    @property
    def proven(self) -> bool:
        """Nobody else can hold the lease by expiry now. In a long outage it is false until a renewal succeeds."""
        return self._is_open and uptime_seconds() < self._proven_at + self._ttl_seconds

    def on_lost(self, callback: Callable[[], object]) -> None:
        """Calls back once if the lease is, or already was, lost: `turn.on_lost(task.cancel)`."""
        if self.lost:
            asyncio.get_running_loop().call_soon(callback)
        else:
            self._on_lost.append(callback)

    async def settle(
        self, result: v1.TurnResult | None, attestation: v1.Attestation | None = None, *, last: bool = False
    ) -> v1.Settlement:
        """Settles exactly once, through any outage, and begins the next turn unless this is the `last`.

        After a refusal, the turn can be repaired and settled again unless it is `lost`.
        """
        contract = self.contract
        settle = v1.ServeTurnsRequest.Settle(
            turn=contract.turn, epoch=contract.fence.epoch, result=result, attestation=attestation, last=last
        )
        return await self._stream.settle(settle)

    async def release(self, usage: v1.Usage | None = None) -> None:
        """Abandons the turn and frees its work at once. Moving on from an unsettled turn does this too."""
        self._end()
        request = v1.ReleaseLeaseRequest(goal=self.contract.goal, fence=self.contract.fence, usage=usage)
        try:
            await self._session.call(request, math.inf)
        except Error as refusal:
            if refusal.reason != v1.REASON_STALE_EPOCH:
                raise

    def _end(self, loss: Error | None = None) -> None:
        if not self._is_open:
            return
        self._is_open, self.lost = False, loss
        self._renewal.cancel()
        for callback in self._on_lost if loss else ():
            asyncio.get_running_loop().call_soon(callback)
        self._stream._notify()

    def _schedule_renewal(self) -> asyncio.TimerHandle:
        """A timer, since a task would be most of a short turn's overhead."""
        due = self._proven_at + min(self._ttl_seconds / 3, LONGEST_RENEWAL_INTERVAL_SECONDS)
        return asyncio.get_running_loop().call_later(due - uptime_seconds(), self._start_renewal)

    def _start_renewal(self) -> None:
        self._renewal = asyncio.create_task(self._renew())

    async def _renew(self) -> None:
        try:
            await self._session.persist(self._try_renewal, Retry(math.inf))
            self._renewal = self._schedule_renewal()
            self._stream._notify()
        except Error as refusal:
            # A renewal that crossed this turn's own settlement is refused too.
            await self._stream.answered()
            self._end(refusal)

    async def _try_renewal(self, connection: Connection) -> None:
        sent_at = uptime_seconds()
        request = v1.RenewLeaseRequest(goal=self.contract.goal, fence=self.contract.fence)
        await connection.unary(rpc_of(v1.RenewLeaseRequest, "call"), request)
        self._proven_at = sent_at
