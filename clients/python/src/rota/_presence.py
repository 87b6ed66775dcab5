"""The `ReportPresence` stream, with its heartbeat."""

import asyncio
import os
import uuid
from collections.abc import Callable

from rota import v1
from rota._rpc import copy_of, rpc_of
from rota._session import Session
from rota._stream import Stream

Request = v1.ReportPresenceRequest

# The daemon asks for one at least every 5 seconds.
HEARTBEAT_SECONDS = 4


class AsyncReporter(Stream):
    """Reports one agent's presence from when it is entered until it is left."""

    def __init__(self, session: Session, opening: Request.Open, output: Callable[[], str] | None) -> None:
        super().__init__(session, rpc_of(Request, "converse"))
        self._open: Request.Open = copy_of(opening)
        self._open.agent = opening.agent or os.environ.get("ROTA_AGENT", "")
        self._open.session = opening.session or str(uuid.uuid4())
        self._open.offers_output = output is not None
        self._output = output
        self._accepted = False
        self._heartbeat: asyncio.TimerHandle | None = None

    async def __aenter__(self) -> "AsyncReporter":
        try:
            await self._wait_until(lambda: self._accepted)
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def report(self, state: v1.PresenceState, detail: str = "") -> None:
        """Waits for no answer. If the stream has been refused, as when another process took over, it raises that."""
        if self._failure:
            raise self._failure
        self._open.report.CopyFrom(Request.Report(state=state, detail=detail))
        self._send("report", Request(report=self._open.report))

    def _beat(self) -> None:
        if not self._failure:
            self._send("report", Request(report=self._open.report))
            self._heartbeat = asyncio.get_running_loop().call_later(HEARTBEAT_SECONDS, self._beat)

    async def _prepare(self) -> None:
        self._open.goal = self._open.goal or await self._session.goal()
        self._beat()

    def _opening(self) -> Request:
        return Request(open=self._open)

    async def _receive(self, response: v1.ReportPresenceResponse) -> None:
        self._accepted = True
        self._notify()
        if self._output and response.HasField("read"):
            whole, read = self._output().encode(errors="replace"), response.read
            # The cut may fall inside a character.
            text = whole[-read.max_bytes :].decode(errors="ignore")
            output = Request.Output(read=read.id, text=text, truncated=len(whole) > read.max_bytes)
            self._send(read.id, Request(output=output))

    async def _leave(self) -> None:
        if self._heartbeat:
            self._heartbeat.cancel()
        await self._hang_up()
