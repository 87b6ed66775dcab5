"""A daemon with one wide goal, and the stopwatch for all that a tour does to it."""

import contextlib
import itertools
import json
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from google.protobuf.message import Message

import rota
from rota import v1
from suite import install
from suite.daemon import Daemon, new_daemon
from suite.processes import Background, output
from suite.width.growth import Sample, Timings
from suite.width.shapes import Bulk

Result = TypeVar("Result")

GOAL = "wide"
ROOM = 500
"""For the tours' own todos, under the limit of a goal."""
MOST_TODOS = 100_000
PLAN = f"""
goal.id = "{GOAL}"
goal.objective = "Fix every module."
goal.budget.turns = 1_000_000
goal.policy.share_output = true
goal.intent.policy = {{ allow = ["work_graph"], verify_work_graph = true }}
todo = [{{ id = "first", title = "Read the code" }}]
monitor = [{{ id = "watch", title = "Watch", cadence = "24h", max_unchanged = 9, capabilities = ["watch"] }}]
agent = [{{ id = "worker", command = "true", capabilities = ["tour"] }}, {{ id = "alice" }}, {{ id = "bob" }}]
"""


class Stage:
    def __init__(self, daemon: Daemon, client: rota.Client, size: int, bulk: Bulk, timings: Timings) -> None:
        self.daemon, self.client, self.size, self.bulk = daemon, client, size, bulk
        self.directory = daemon.data.with_name("workspace")
        self.env = daemon.env | {"ROTA_GOAL": GOAL}
        self._timings, self._numbers = timings, itertools.count()

    def new_id(self) -> str:
        return f"n{next(self._numbers)}"

    def record(self, name: str, seconds: float, weight: int) -> None:
        self._timings.add(name, self.size, Sample(seconds, max(weight, 1)))

    def timed(self, name: str, work: Callable[[], Result], weigh: Callable[[Result], int]) -> Result:
        began = time.perf_counter()
        result = work()
        self.record(name, time.perf_counter() - began, weigh(result))
        return result

    def all(self, _: object) -> int:
        """The weight of what goes through the whole goal."""
        return self.size

    def request(self, method: str, /, **fields: object) -> Any:
        kind = getattr(v1, f"{method}Request")
        return kind(**({"goal": GOAL} if "goal" in kind.DESCRIPTOR.fields_by_name else {}) | fields)

    def prepare(self, method: str, /, **fields: object) -> Any:
        """A call that is not timed."""
        return self.client.call(self.request(method, **fields))

    def rpc(self, method: str, variant: str = "", /, *, whole: bool = False, **fields: object) -> Any:
        request = self.request(method, **fields)

        def weigh(response: Message) -> int:
            return self.size if whole else request.ByteSize() + response.ByteSize()

        return self.timed(f"rpc {method} {variant}".strip(), lambda: self.client.call(request), weigh)

    def cli(self, command: str, arguments: str = "", *, whole: bool = False) -> str:
        """`command` is what the row is called: the subcommand, and any flags that set it apart."""
        words = [install.rota(), *shlex.split(f"{command} {arguments}")]
        return self.timed(
            f"cli {command}",
            lambda: output(words, env=self.env, cwd=self.directory),
            lambda printed: self.size if whole else len(printed),
        )

    def cli_json(self, command: str, arguments: str = "") -> Any:
        return json.loads(self.cli(command, f"{arguments} --json"))

    def cli_until(self, command: str, arguments: str, text: str, *, whole: bool = False) -> None:
        """For a command that runs on: the time until it has printed `text`."""
        words, began = [install.rota(), *shlex.split(f"{command} {arguments}")], time.perf_counter()
        with Background(words, stop_signal=2, env=self.env, cwd=self.directory) as running:
            running.wait_for(lambda: text in running.printed())
            self.record(f"cli {command}", time.perf_counter() - began, self.size if whole else len(running.printed()))

    def new_todo(self, **more: object) -> str:
        """One that only the tours' agents can take."""
        todo = self.new_id()
        spec = {"id": todo, "title": f"Tour {todo}", "capabilities": ["tour"], "writes": [f"assets/{todo}"], **more}
        self.prepare("AddTodos", todos=[spec])
        return todo

    def new_agent(self) -> str:
        agent = self.new_id()
        self.prepare("AddAgent", agent={"id": agent, "host": {"capabilities": ["tour"]}})
        return agent


def _fill(stage: Stage) -> None:
    stage.directory.mkdir()
    (stage.directory / "plan.toml").write_text(PLAN)
    stage.daemon.rota("apply", stage.directory / "plan.toml")
    stage.prepare("CompleteTodo", fence={"todo": "first"}, evidence=[{"ref": "seen"}])
    for agent in stage.bulk.agents:
        stage.prepare("AddAgent", agent={"id": agent, "host": {"worker": True}})
    stage.rpc("AddTodos", "(all at once)", todos=stage.bulk.todos)
    for todo, agent in stage.bulk.leases:
        stage.prepare("AcquireLease", todo=todo, agent=agent)


@contextlib.contextmanager
def staged(shape: Callable[[int], Bulk], size: int, timings: Timings) -> Iterator[Stage]:
    with new_daemon() as daemon, rota.Client(data=daemon.data, token=daemon.token, address=daemon.address) as client:
        stage = Stage(daemon, client, size, shape(min(size, MOST_TODOS - ROOM)), timings)
        _fill(stage)
        yield stage


@contextlib.contextmanager
def idlers(stage: Stage) -> Iterator[None]:
    if not stage.bulk.connected:
        yield
        return
    with Background([sys.executable, "-m", "suite.width.idlers", *stage.bulk.connected], env=stage.env) as agents:
        agents.wait_for(agents.printed)
        yield
        agents.require_alive()
