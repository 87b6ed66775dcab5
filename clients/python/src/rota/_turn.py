"""One open turn, and the renewal of its lease."""

import asyncio
import contextlib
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
from rota._stream import ClosedError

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

        After a refusal, the turn can be repaired and settled again unless it is `lost`. A lost turn is still charged
        the result's usage.
        """
        contract = self.contract
        settle = v1.ServeTurnsRequest.Settle(
            turn=contract.turn, epoch=contract.fence.epoch, result=result, attestation=attestation, last=last
        )
        try:
            return await self._stream.settle(settle)
        except ClosedError:
            # The daemon charges a late result that reaches it on the stream, and this one cannot.
            if settle.result.HasField("usage"):
                with contextlib.suppress(Error, RuntimeError):
                    await self._report_usage(settle.result.usage, patience_seconds=0)
            raise

    async def release(self, usage: v1.Usage | None = None) -> None:
        """Abandons the turn and frees its work at once. Moving on from an unsettled turn does this too.

        `usage` is charged even if the turn is `lost`.
        """
        was_held = await self._release_lease(v1.ReleaseLeaseRequest(usage=usage))
        if not was_held and usage is not None:
            await self._report_usage(usage, patience_seconds=math.inf)

    async def _release_unseen(self) -> None:
        """Gives back a turn that the caller never got, so that it counts against neither the budget nor the todo."""
        not_run = not self.contract.HasField("recorded")
        try:
            await self._release_lease(v1.ReleaseLeaseRequest(blameless=True, not_run=not_run))
        except Error as refusal:
            if refusal.reason != v1.REASON_FORBIDDEN:
                raise
            # An agent's token may not say that its turn was not run, only that it used nothing.
            await self._release_lease(v1.ReleaseLeaseRequest(usage=v1.Usage() if not_run else None))

    async def _release_lease(self, request: v1.ReleaseLeaseRequest) -> bool:
        """False if the lease had ended already."""
        self._end()
        request.goal = self.contract.goal
        request.fence.CopyFrom(self.contract.fence)
        try:
            await self._session.call(request, math.inf)
        except Error as refusal:
            if refusal.reason != v1.REASON_STALE_EPOCH:
                raise
            return False
        return True

    async def _report_usage(self, usage: v1.Usage, patience_seconds: float) -> None:
        request = v1.ReportUsageRequest(goal=self.contract.goal, turn=self.contract.turn, usage=usage)
        try:
            await self._session.call(request, patience_seconds)
        except Error as refusal:
            # A turn that was settled, or that another host resumed, is charged by its result.
            if refusal.reason != v1.REASON_ILLEGAL_TRANSITION:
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
