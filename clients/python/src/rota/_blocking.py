"""The blocking client: the asyncio one, run on a background thread, which also renews leases while the caller works."""

import asyncio
import functools
import os
import sys
import threading
from collections.abc import Callable, Coroutine, Generator, Iterator, Sequence
from datetime import timedelta
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from rota import v1
from rota._error import Error
from rota._presence import AsyncReporter
from rota._session import Session
from rota._stream import ClosedError, Stream
from rota._target import Target
from rota._turn import AsyncTurn
from rota._turns import TurnStream, Until
from rota._watch import AsyncWatcher, Response
from rota.v1.calls import BlockingCalls

T = TypeVar("T")

_THREAD_NAME = "rota-client"
_starting = threading.Lock()


@functools.cache
def _start_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD_NAME, daemon=True).start()
    return loop


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _start_loop()


def _run(coroutine: Coroutine[Any, Any, T]) -> T:
    if threading.current_thread().name == _THREAD_NAME:
        coroutine.close()
        raise RuntimeError("a callback runs on the client's own thread, so it cannot call the client")
    future = asyncio.run_coroutine_threadsafe(coroutine, _loop())
    try:
        return future.result()
    finally:
        # After Ctrl-C, it is still running.
        future.cancel()


def _close(stream: Stream) -> None:
    # A forgotten generator may be collected after the background thread has stopped.
    if not sys.is_finalizing():
        _run(stream.close())


class Turn:
    """A contract whose lease is renewed until the turn is settled, released or lost."""

    def __init__(self, turn: AsyncTurn) -> None:
        self.contract = turn.contract
        self._turn = turn

    @property
    def lost(self) -> Error | None:
        """Why the lease ended before the turn was settled. Stop working: the result would be refused."""
        return self._turn.lost

    @property
    def proven(self) -> bool:
        """Nobody else can hold the lease by expiry now. In a long outage it is false until a renewal succeeds."""
        return self._turn.proven

    def on_lost(self, callback: Callable[[], object]) -> None:
        """Calls back once, on the client's thread, if the lease is or already was lost: `turn.on_lost(child.kill)`."""
        _loop().call_soon_threadsafe(self._turn.on_lost, callback)

    def settle(
        self, result: v1.TurnResult | None, attestation: v1.Attestation | None = None, *, last: bool = False
    ) -> v1.Settlement:
        """Settles exactly once, through any outage, and begins the next turn unless this is the `last`.

        After a refusal, the turn can be repaired and settled again unless it is `lost`. A lost turn is still charged
        the result's usage.
        """
        return _run(self._turn.settle(result, attestation, last=last))

    def release(self, usage: v1.Usage | None = None) -> None:
        """Abandons the turn and frees its work at once. Moving on from an unsettled turn does this too.

        `usage` is charged even if the turn is `lost`.
        """
        _run(self._turn.release(usage))


class Watcher(Generic[Response]):
    """Leaving a loop over it closes it, and closing it ends the loop."""

    def __init__(self, watcher: AsyncWatcher[Response]) -> None:
        self._watcher = watcher

    @property
    def started_over(self) -> bool:
        """The last message was the first since connecting. For hints, that one replaces all that came before."""
        return self._watcher.started_over

    def next(self) -> Response:
        return _run(self._watcher.next())

    def __iter__(self) -> Iterator[Response]:
        try:
            while True:
                yield self.next()
        except ClosedError:
            return
        finally:
            self.close()

    def close(self) -> None:
        _close(self._watcher)


class Reporter:
    """Reports one agent's presence from when it is entered until it is left."""

    def __init__(self, reporter: AsyncReporter) -> None:
        self._reporter = reporter

    def __enter__(self) -> "Reporter":
        _run(self._reporter.__aenter__())
        return self

    def __exit__(self, *_: object) -> None:
        _close(self._reporter)

    def report(self, state: v1.PresenceState, detail: str = "") -> None:
        """Waits for no answer. If the stream has been refused, as when another process took over, it raises that."""
        _run(self._reporter.report(state, detail))


class Client(BlockingCalls):
    """Connects on first use, and may be shared by threads. `call`, `list` and `watch` take any request in `rota.v1`.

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

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends its streams and the loops over them, and releases their unsettled turns."""
        _run(self._session.close())

    def goal(self) -> str:
        """`ROTA_GOAL`, or else the only goal that the token covers."""
        return _run(self._session.goal())

    def turns(
        self,
        goal: str = "",
        agent: str = "",
        *,
        host: v1.Host | None = None,
        ttl: timedelta | None = None,
        log_dir: str = "",
        until: Until | None = None,
    ) -> Generator[Turn, None, None]:
        """One agent's turns, each as soon as there is work. Its lease is renewed in the background.

        `until` is shown each reason for having no work, on the client's thread, and ends the loop by returning true.
        """
        opening = v1.ServeTurnsRequest.Open(goal=goal, agent=agent, host=host, ttl=ttl, log_dir=log_dir)
        stream = TurnStream(self._session, opening, until)
        try:
            # Crossing to the other thread costs about as much as a round trip to the daemon.
            while turn := stream.ready() or _run(stream.next()):
                yield Turn(turn)
        except ClosedError:
            return
        finally:
            _close(stream)

    def report_presence(
        self, opening: v1.ReportPresenceRequest.Open, output: Callable[[], str] | None = None
    ) -> Reporter:
        """For `with`. `output` returns the agent's recent output, on the client's thread, for peers that ask."""
        return Reporter(AsyncReporter(self._session, opening, output))

    def _call(self, request: Message) -> Any:
        return _run(self._session.call(request))

    def _list(self, request: Message | None) -> Iterator[Any]:
        while request:
            items, request = _run(self._session.page(request))
            yield from items

    def _watch(self, request: Message) -> Watcher[Any]:
        return Watcher(AsyncWatcher(self._session, request))
