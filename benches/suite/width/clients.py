"""A tour of the streams, and of what the Python and TypeScript clients add to the RPCs."""

import contextlib
import json
from collections.abc import Callable
from functools import partial

from google.protobuf.message import Message

from rota import v1
from suite import install
from suite.processes import output
from suite.width.rpcs import DONE
from suite.width.stage import GOAL, Stage


def watches(stage: Stage) -> None:
    """Until each has given the present state."""
    cursor = stage.prepare("ListLeases", page={"size": 1}).cursor
    stage.prepare("RaiseSignal", signal=stage.new_id())
    for name, fields in [
        ("rpc WatchLog", {"after": cursor}),
        ("rpc WatchHints", {}),
        ("rpc WatchHints (an agent's)", {"agent": "alice"}),
        ("rpc WatchAttention", {}),
        ("rpc WatchPeers", {}),
    ]:
        with contextlib.closing(stage.client.watch(stage.request(name.split()[1], **fields))) as watcher:
            stage.timed(name, partial(_read_present_state, watcher.next), lambda size: size)


def _read_present_state(receive: Callable[[], Message]) -> int:
    """Gives its bytes. A snapshot of many peers comes in several messages."""
    response = receive()
    is_partial = isinstance(response, v1.WatchPeersResponse) and response.partial
    return response.ByteSize() + (_read_present_state(receive) if is_partial else 0)


def turns(stage: Stage) -> None:
    stage.new_todo()
    stage.new_todo()
    with contextlib.closing(stage.client.turns(GOAL, "worker")) as stream:
        turn = stage.timed("rpc ServeTurns", lambda: next(stream), lambda turn: turn.contract.ByteSize())
        stage.timed("rpc ServeTurns (settle and begin)", lambda: turn.settle(DONE), v1.Settlement.ByteSize)
        next(stream).settle(DONE, last=True)


def presence(stage: Stage) -> None:
    opening = v1.ReportPresenceRequest.Open(goal=GOAL, agent="alice", provider="tour", handle="only")
    with contextlib.ExitStack() as stack:
        reporter = stage.client.report_presence(opening, lambda: "Working.")
        stage.timed("rpc ReportPresence", lambda: stack.enter_context(reporter), lambda _: 0)
        stage.rpc("TailPeer", agent="alice")
        stage.cli("peers tail", "alice")


def python(stage: Stage) -> None:
    """Its `call`, `watch`, `turns` and `report_presence` are what times the RPCs."""
    request = v1.ListTodosRequest(goal=GOAL)
    stage.timed("python list", lambda: list(stage.client.list(request)), len)
    stage.timed("python goal", stage.client.goal, len)


def typescript(stage: Stage) -> None:
    stage.new_todo()
    for name, seconds, weight in json.loads(output(["node", install.typescript_tour()], env=stage.env)):
        stage.record(f"typescript {name}", seconds, weight)


TOUR = [watches, turns, presence]
LISTINGS = [python, typescript]
