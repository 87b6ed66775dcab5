"""What both clients are built on: one connection that is replaced once it fails, and calls that outlast that."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypeVar

from google.protobuf.message import Message
from uuid6 import uuid7

from rota import v1
from rota._connection import Connection, unanswered
from rota._error import Error
from rota._retry import Retry
from rota._rpc import check_size, copy_of, rpc_of
from rota._target import Target

T = TypeVar("T")

# A daemon that was there before is probably restarting, and only it knows whether a call took effect.
RESTART_PATIENCE_SECONDS = 5
LARGEST_PAGE = 1000
GOALS_SHOWN = 10


class Closable(Protocol):
    async def close(self) -> None: ...


class Session:
    def __init__(self, target: Target, patience_seconds: float) -> None:
        self.patience_seconds = patience_seconds
        self.streams: set[Closable] = set()
        self._target = target
        self._connection: Connection | None = None
        self._dialing = asyncio.Lock()
        self._next_address = 0
        self._closed = False

    async def call(self, request: Any, patience_seconds: float = 0) -> Any:
        rpc = rpc_of(type(request), "call")
        check_size(request)
        if getattr(request, "operation_id", None) == "":
            # In a copy, or sending the caller's request a second time would count as a retry.
            request = copy_of(request)
            request.operation_id = str(uuid7())
        retry = Retry(max(self.patience_seconds, patience_seconds))
        try:
            return await self.persist(lambda connection: connection.unary(rpc, request), retry)
        except Error as error:
            if error.reason == v1.REASON_UNAVAILABLE and hasattr(request, "operation_id"):
                error.metadata["operation_id"] = request.operation_id
            raise

    async def page(self, request: Message) -> tuple[Any, Message | None]:
        """The items of one page, and the request for the next."""
        items, request_copy = rpc_of(type(request), "list").items, copy_of(request)
        request_copy.page.size = request_copy.page.size or LARGEST_PAGE
        response = await self.call(request_copy)
        request_copy.page.token = response.next_page_token
        return getattr(response, items or ""), request_copy if response.next_page_token else None

    async def goal(self) -> str:
        if named := os.environ.get("ROTA_GOAL"):
            return named
        listed: v1.ListGoalsResponse = await self.call(v1.ListGoalsRequest(page=v1.Page(size=GOALS_SHOWN)))
        goals = [goal.id for goal in listed.goals]
        if not goals:
            raise Error(v1.REASON_NOT_FOUND, "there is no goal yet; make one from a plan file with `rota apply`")
        if len(goals) > 1:
            more = ", …" if listed.next_page_token else ""
            raise Error(v1.REASON_INVALID, f"choose a goal with ROTA_GOAL: {', '.join(goals)}{more}")
        return goals[0]

    async def persist(self, attempt: Callable[[Connection], Awaitable[T]], retry: Retry) -> T:
        """Makes the attempt again for as long as the daemon is unavailable and `retry` allows."""
        while True:
            try:
                return await (await self._connect()).use(attempt)
            except Error as error:
                if self._connection:
                    retry.extend(RESTART_PATIENCE_SECONDS)
                await retry.pause(error)

    async def close(self) -> None:
        await asyncio.gather(*(stream.close() for stream in list(self.streams)))
        self._closed = True
        async with self._dialing:
            if self._connection:
                await self._connection.retire()

    async def _connect(self) -> Connection:
        async with self._dialing:
            if self._closed:
                raise RuntimeError("the client is closed")
            if self._connection and not self._connection.is_usable():
                await self._connection.retire()
            if not (self._connection and self._connection.is_usable()):
                self._connection = await self._dial()
            return self._connection

    async def _dial(self) -> Connection:
        """Tries each address once, and the one that has just failed last."""
        addresses, token = self._target.addresses(), self._target.token()
        for _ in addresses:
            connection = Connection(addresses[self._next_address % len(addresses)], token)
            self._next_address += 1
            if await connection.open():
                return connection
        raise unanswered(addresses)
