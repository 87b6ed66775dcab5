"""A stream that a background task keeps open across disconnects."""

import asyncio
import contextlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any

import grpc
from google.protobuf.message import Message

from rota import v1
from rota._connection import Connection
from rota._error import Error
from rota._retry import Retry
from rota._rpc import Rpc
from rota._session import Session

# How long a stream that is closing waits for each answer from the daemon.
FAREWELL_SECONDS = 2


class ClosedError(RuntimeError):
    """Ends a loop over the stream without an error."""


class Stream(ABC):
    """Nothing is sent before the first wait. Once the daemon has answered, it waits out any outage."""

    def __init__(self, session: Session, rpc: Rpc) -> None:
        self._session = session
        self._rpc = rpc
        self._retry = Retry(session.patience_seconds)
        self._runner: asyncio.Task[None] | None = None
        self._closer: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()
        self._failure: Exception | None = None
        # Unsent requests by subject, the newest of each. None while disconnected, and as a request it ends the stream.
        self._outbox: dict[Hashable, Message | None] | None = None
        self._has_mail = asyncio.Event()
        self._hanging_up = False

    @abstractmethod
    def _opening(self) -> Message:
        """The first request on each connection. It stands for all that the last connection left unsaid."""

    @abstractmethod
    async def _receive(self, response: Any) -> None: ...

    async def _prepare(self) -> None:  # noqa: B027
        """Runs once, before the first connection."""

    async def _leave(self) -> None:  # noqa: B027
        """Runs once, when the stream is closed."""

    async def close(self) -> None:
        self._closer = self._closer or asyncio.create_task(self._close())
        await asyncio.shield(self._closer)

    async def _close(self) -> None:
        try:
            await self._leave()
        finally:
            self._fail(ClosedError("the stream is closed"))
            if self._runner:
                self._runner.cancel()
                await asyncio.wait([self._runner])
            self._session.streams.discard(self)

    async def _hang_up(self) -> None:
        """Ends the stream in good order, and reads what the daemon had already sent."""
        self._hanging_up = True
        if self._runner and self._outbox is not None:
            self._send("end", None)
            await asyncio.wait([self._runner], timeout=FAREWELL_SECONDS)

    def _send(self, subject: Hashable, request: Message | None) -> None:
        if self._outbox is not None:
            self._outbox[subject] = request
            self._has_mail.set()

    def _notify(self) -> None:
        self._changed.set()
        self._changed.clear()

    def _fail(self, failure: Exception) -> None:
        self._failure = self._failure or failure
        self._notify()

    async def _wait_until(self, condition: Callable[[], object]) -> None:
        if not (self._runner or self._closer):
            self._session.streams.add(self)
            self._runner = asyncio.create_task(self._run())
        while not condition():
            if self._failure:
                raise self._failure
            await self._changed.wait()

    async def _run(self) -> None:
        try:
            await self._prepare()
            await self._session.persist(self._converse, self._retry)
        except Exception as failure:
            self._fail(failure)

    async def _converse(self, connection: Connection) -> None:
        if self._hanging_up:
            return
        call = connection.stream(self._rpc)
        self._outbox = {"open": self._opening()}
        if self._rpc.verb == "watch":
            self._send("end", None)
        writer = asyncio.create_task(self._write(call, self._outbox))
        try:
            while isinstance(response := await call.read(), Message):
                self._retry.extend(math.inf)
                self._retry.succeeded()
                await self._receive(response)
        finally:
            self._outbox = None
            call.cancel()
            writer.cancel()
        if not self._hanging_up:
            raise Error(v1.REASON_UNAVAILABLE, "the daemon ended the stream")

    async def _write(self, call: "grpc.aio.StreamStreamCall[Any, Any]", outbox: dict[Hashable, Message | None]) -> None:
        # The reader reports why a call has ended.
        with contextlib.suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
            while True:
                while not outbox:
                    self._has_mail.clear()
                    await self._has_mail.wait()
                request = outbox.pop(next(iter(outbox)))
                await (call.done_writing() if request is None else call.write(request))
