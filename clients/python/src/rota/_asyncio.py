"""The client for asyncio."""

import os
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from datetime import timedelta
from typing import Any

from google.protobuf.message import Message

from rota import v1
from rota._presence import AsyncReporter
from rota._session import Session
from rota._stream import ClosedError
from rota._target import Target
from rota._turn import AsyncTurn
from rota._turns import TurnStream, Until
from rota._watch import AsyncWatcher
from rota.v1.calls import AsyncCalls


class AsyncClient(AsyncCalls):
    """Connects on first use. `call`, `list` and `watch` take any request in `rota.v1`.

    What is not given comes from `ROTA_ADDR`, `ROTA_TOKEN` and `ROTA_DATA`, then from the data directory. A daemon that
    is unavailable is tried for `patience` seconds, and for at least 5 once one has been reached.
    """

    def __init__(
        self,
        address: str | Sequence[str] | None = None,
        *,
        token: str | None = None,
        data: str | os.PathLike[str] | None = None,
        patience: float = 0,
    ) -> None:
        self._session = Session(Target(address, token, data), patience)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Ends its streams and the loops over them, and releases their unsettled turns."""
        await self._session.close()

    async def goal(self) -> str:
        """`ROTA_GOAL`, or else the only goal that the token covers."""
        return await self._session.goal()

    async def turns(
        self,
        goal: str = "",
        agent: str = "",
        *,
        host: v1.Host | None = None,
        ttl: timedelta | None = None,
        log_dir: str = "",
        until: Until | None = None,
    ) -> AsyncGenerator[AsyncTurn, None]:
        """One agent's turns, each as soon as there is work. Its lease is renewed unless the event loop is blocked.

        `until` is shown each reason for having no work, and ends the loop by returning true.
        """
        opening = v1.ServeTurnsRequest.Open(goal=goal, agent=agent, host=host, ttl=ttl, log_dir=log_dir)
        stream = TurnStream(self._session, opening, until)
        try:
            while turn := await stream.next():
                yield turn
        except ClosedError:
            return
        finally:
            await stream.close()

    def report_presence(
        self, opening: v1.ReportPresenceRequest.Open, output: Callable[[], str] | None = None
    ) -> AsyncReporter:
        """For `async with`. `output` returns the agent's recent output, for peers that ask."""
        return AsyncReporter(self._session, opening, output)

    async def _call(self, request: Message) -> Any:
        return await self._session.call(request)

    async def _list(self, request: Message | None) -> AsyncIterator[Any]:
        while request:
            items, request = await self._session.page(request)
            for item in items:
                yield item

    def _watch(self, request: Message) -> AsyncWatcher[Any]:
        return AsyncWatcher(self._session, request)
