"""Streams from the daemon that go on where they left off."""

from collections.abc import AsyncIterator
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from rota._rpc import copy_of, rpc_of
from rota._session import Session
from rota._stream import ClosedError, Stream

Response = TypeVar("Response", bound=Message)


class AsyncWatcher(Stream, Generic[Response]):
    """Leaving a loop over it closes it, and closing it ends the loop."""

    def __init__(self, session: Session, request: Message) -> None:
        super().__init__(session, rpc_of(type(request), "watch"))
        self.started_over = False
        """The last message was the first since connecting. For hints, that one replaces all that came before."""
        self._request = copy_of(request)
        self._is_first = True
        self._unread: list[tuple[Response, bool]] = []

    async def next(self) -> Response:
        """Cancelling this loses no message."""
        await self._wait_until(lambda: self._unread)
        response, self.started_over = self._unread.pop()
        self._notify()
        return response

    async def __aiter__(self) -> AsyncIterator[Response]:
        try:
            while True:
                yield await self.next()
        except ClosedError:
            return
        finally:
            await self.close()

    def _opening(self) -> Message:
        self._is_first = True
        request: Message = self._request
        return request

    async def _receive(self, response: Any) -> None:
        # Streams that start with a snapshot have no cursor, and need no change.
        if hasattr(self._request, "after") and response.HasField("cursor"):
            self._request.after.CopyFrom(response.cursor)
        self._unread.append((response, self._is_first))
        self._is_first = False
        self._notify()
        # Reading no further leaves a slow reader's backlog to the daemon, which bounds it.
        await self._wait_until(lambda: not self._unread)
