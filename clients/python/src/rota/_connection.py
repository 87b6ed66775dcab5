"""One connection to one daemon, and single attempts at calls on it."""

import asyncio
import contextlib
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from rota import v1
from rota._error import Error, from_status
from rota._rpc import Rpc

T = TypeVar("T")

CONNECT_SECONDS = 5

_OPTIONS = [
    # While a call is open, pings find a daemon that has gone silent without closing the connection.
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    # A full page of large records is bigger than any request.
    ("grpc.max_receive_message_length", 256 << 20),
    # A shared pool would carry a failed connection's backoff over to its replacement.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
]


def _trusted() -> bytes | None:
    """The certificates in the file that ROTA_CA names. With none, gRPC uses its own."""
    file = os.environ.get("ROTA_CA")
    try:
        return Path(file).read_bytes() if file else None
    except OSError as error:
        raise Error(v1.REASON_INVALID, f"cannot read ROTA_CA: {error}") from None


class Connection:
    def __init__(self, address: str, token: str) -> None:
        host = "dns:///" + address.removeprefix("https://")
        if address.startswith("https://"):
            self._channel = grpc.aio.secure_channel(host, grpc.ssl_channel_credentials(_trusted()), _OPTIONS)
        else:
            self._channel = grpc.aio.insecure_channel(host, _OPTIONS)
        self._metadata = (("authorization", f"Bearer {token}"),)
        self._users = 0
        self._retired = False

    async def open(self) -> bool:
        try:
            with contextlib.suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._connect(), CONNECT_SECONDS)
        finally:
            if not self.is_usable():
                await self.retire()
        return self.is_usable()

    async def _connect(self) -> None:
        underway = (grpc.ChannelConnectivity.IDLE, grpc.ChannelConnectivity.CONNECTING)
        while (state := self._channel.get_state(try_to_connect=True)) in underway:
            await self._channel.wait_for_state_change(state)

    def is_usable(self) -> bool:
        """The channel would reconnect by itself, but to an address that a restarted daemon may have left."""
        return not self._retired and self._channel.get_state() == grpc.ChannelConnectivity.READY

    async def retire(self) -> None:
        """Closing would cancel the calls in flight, so the last of them does it."""
        self._retired = True
        if not self._users:
            await self._channel.close()

    async def use(self, attempt: Callable[["Connection"], Awaitable[T]]) -> T:
        self._users += 1
        try:
            return await attempt(self)
        except grpc.aio.AioRpcError as status:
            error = from_status(status)
            self._retired |= error.reason in (v1.REASON_UNAVAILABLE, v1.REASON_UNAUTHENTICATED)
            raise error from None
        finally:
            self._users -= 1
            if self._retired:
                await self.retire()

    def unary(self, rpc: Rpc, request: Message) -> Awaitable[Any]:
        method = self._channel.unary_unary(rpc.path, rpc.request.SerializeToString, rpc.response.FromString)
        return method(request, metadata=self._metadata)

    def stream(self, rpc: Rpc) -> "grpc.aio.StreamStreamCall[Any, Any]":
        """On the wire, a call that only streams responses is a stream of one request."""
        method = self._channel.stream_stream(rpc.path, rpc.request.SerializeToString, rpc.response.FromString)
        return method(metadata=self._metadata)


def unanswered(addresses: list[str]) -> Error:
    return Error(v1.REASON_UNAVAILABLE, f"no daemon answers at {', '.join(addresses)}; start one with `rota serve`")
