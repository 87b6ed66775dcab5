"""The `ServeTurns` stream. It hands out each contract once, and sends each settlement until it is answered."""

import asyncio
import contextlib
import os
import uuid
from collections.abc import Callable
from dataclasses import dataclass

from rota import v1
from rota._error import Error
from rota._rpc import check_size, rpc_of
from rota._session import Session
from rota._stream import FAREWELL_SECONDS, Stream
from rota._turn import AsyncTurn, uptime_seconds

Request = v1.ServeTurnsRequest
Until = Callable[[v1.Decision], object]


@dataclass
class _Offer:
    settle: Request.Settle
    answer: v1.ServeTurnsResponse | None = None


class TurnStream(Stream):
    def __init__(self, session: Session, opening: Request.Open, until: Until | None) -> None:
        super().__init__(session, rpc_of(Request, "converse"))
        self._open = opening
        self._open.agent = opening.agent or os.environ.get("ROTA_AGENT", "")
        self._open.session = str(uuid.uuid4())
        self._until = until
        self._unanswered: _Offer | None = None
        self._is_last = False
        # The daemon's latest word is a turn, a reason to wait, or neither while an answer is due.
        self._held: AsyncTurn | None = None
        self._idle: v1.Decision | None = None
        self._handed_out: AsyncTurn | None = None
        # The turn and epoch of the last contract, which a reconnect brings again.
        self._delivered = ("", 0)
        # No contract that is still to come is older than this.
        self._asked_at = 0.0

    def ready(self) -> AsyncTurn | None:
        """The next turn if it is here already, as after a settlement. The caller's own thread may ask."""
        held = self._held
        if not held or held is self._handed_out or not held.proven or self._unanswered or self._is_last or self._closer:
            return None
        self._handed_out = held
        return held

    async def next(self) -> AsyncTurn | None:
        """None once the last turn is settled, or `until` says so."""
        while not self._is_last:
            await self._wait_until(self._has_news)
            if turn := self.ready():
                return turn
            held, idle, self._idle = self._held, self._idle, None
            if held and (held is self._handed_out or held.lost):
                await self._move_on_from(held)
            elif idle and self._until and self._until(idle):
                break
        return None

    async def settle(self, settle: Request.Settle) -> v1.Settlement:
        offer, request = _Offer(settle), Request(settle=settle)
        check_size(Request(open=self._open_with(settle)))
        await self._wait_until(lambda: not (self._unanswered or self._failure))
        self._unanswered, self._is_last, self._asked_at = offer, settle.last, uptime_seconds()
        self._send("settle", request)
        await self._wait_until(lambda: offer.answer)
        assert offer.answer
        if offer.answer.HasField("refusal"):
            raise Error(offer.answer.refusal.reason, offer.answer.refusal.message)
        return offer.answer.settlement

    async def answered(self) -> None:
        await self._wait_until(lambda: self._failure or not self._unanswered)

    def _has_news(self) -> object:
        held = self._held
        if self._failure or self._closer or self._unanswered:
            return False
        return self._idle or (held and (held is self._handed_out or held.proven or held.lost))

    async def _move_on_from(self, turn: AsyncTurn) -> None:
        await self._release(turn)
        if self._held is turn:
            self._held = None
            self._send("next", Request(next=Request.Next()))

    async def _release(self, turn: AsyncTurn) -> None:
        if turn is self._handed_out:
            await turn.release()
        else:
            await turn._release_unseen()

    async def _prepare(self) -> None:
        self._open.goal = self._open.goal or await self._session.goal()

    def _open_with(self, settle: Request.Settle | None) -> Request.Open:
        opening = Request.Open(settle=settle)
        opening.MergeFrom(self._open)
        return opening

    def _opening(self) -> Request:
        self._asked_at = uptime_seconds()
        return Request(open=self._open_with(self._unanswered.settle if self._unanswered else None))

    async def _receive(self, response: v1.ServeTurnsResponse) -> None:
        if self._unanswered:
            if not (response.HasField("settlement") or response.HasField("refusal")):
                # It crossed the settlement, whose answer will say what holds now.
                return
            self._take_answer(self._unanswered, response)
        contract = response.contract
        if response.HasField("idle"):
            self._replace(None, response.idle)
        elif response.HasField("contract") and (contract.turn, contract.fence.epoch) != self._delivered:
            self._delivered = (contract.turn, contract.fence.epoch)
            self._replace(AsyncTurn(self._session, self, contract, self._asked_at), None)
        self._notify()

    def _take_answer(self, offer: _Offer, answer: v1.ServeTurnsResponse) -> None:
        offer.answer, self._unanswered = answer, None
        is_settled, refusal = answer.HasField("settlement"), answer.refusal
        self._hanging_up |= is_settled and offer.settle.last
        if not (self._held and self._held.contract.turn == offer.settle.turn):
            return
        if is_settled:
            self._held._end()
            self._held = None
        elif refusal.reason in (v1.REASON_STALE_EPOCH, v1.REASON_TURN_SETTLED):
            self._held._end(Error(refusal.reason, refusal.message))

    def _replace(self, held: AsyncTurn | None, idle: v1.Decision | None) -> None:
        if self._held:
            self._held._end(Error(v1.REASON_STALE_EPOCH, f"the lease of turn {self._held.contract.turn} has ended"))
        self._held, self._idle = held, idle

    def _fail(self, failure: Exception) -> None:
        super()._fail(failure)
        if self._held:
            self._held._end(failure if isinstance(failure, Error) else Error(v1.REASON_UNAVAILABLE, str(failure)))

    async def _leave(self) -> None:
        """A lease that cannot be given back in time runs out by itself."""
        if not self._runner:
            return
        with contextlib.suppress(asyncio.TimeoutError, Error):
            await asyncio.wait_for(self.answered(), FAREWELL_SECONDS)
            await self._hang_up()
            if self._held:
                self._held._end(Error(v1.REASON_STALE_EPOCH, "the loop over turns has ended"))
                await asyncio.wait_for(self._release(self._held), FAREWELL_SECONDS)
