"""The bulk of a goal, in each awkward shape. The tours' own todos come after it, so selection must get past it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Todo = dict[str, Any]


@dataclass(frozen=True)
class Bulk:
    todos: list[Todo]
    agents: list[str] = field(default_factory=list)
    leases: list[tuple[str, str]] = field(default_factory=list)
    """Each is a todo, and the agent that holds it."""
    connected: list[str] = field(default_factory=list)

    def plan(self, goal: str) -> dict[str, Any]:
        agents = [{"id": agent} for agent in self.agents]
        return {"goal": {"id": goal, "objective": "Fix them again."}, "agents": agents, "todos": self.todos}


def _todo(number: int, **more: object) -> Todo:
    """Each has a write scope of its own, so that no two are alike."""
    return {"id": f"t{number}", "title": f"Fix module {number}", "writes": [f"src/m{number}"], **more}


def _peers(count: int) -> list[str]:
    return [f"peer-{number}" for number in range(count)]


def plain(size: int) -> Bulk:
    return Bulk([_todo(number) for number in range(size)])


def chain(size: int) -> Bulk:
    return Bulk([_todo(0), *(_todo(number, after=[f"t{number - 1}"]) for number in range(1, size))])


def fan_in(size: int) -> Bulk:
    inputs = plain(size - 1).todos
    return Bulk([*inputs, _todo(size - 1, after=[todo["id"] for todo in inputs])])


def gated(size: int) -> Bulk:
    """Half wait for one gate, and each of the others needs an approval that no gate asks for."""
    gate = {"id": "launch", "title": "Launch?", "class": "TODO_CLASS_GATE", "gate": {"scope": "launch:goal:*"}}
    kinds = ["launch", "spend"]
    return Bulk([gate, *(_todo(n, needs=[f"{kinds[n % 2]}:action:m{n}"]) for n in range(size - 1))])


def claimed(size: int) -> Bulk:
    peers = _peers(10)
    return Bulk([_todo(number, claim=peers[number % len(peers)]) for number in range(size)], peers)


def overlapping(size: int) -> Bulk:
    """One todo in 50 is leased, on a glob in one directory. All the others lie under a directory that is leased too."""
    peers = _peers(size // 50)
    globs = [_todo(number, writes=[f"assets/*.x{number}y"]) for number in range(1, len(peers))]
    todos = [_todo(0, writes=["src"]), *globs, *map(_todo, range(len(peers), size))]
    return Bulk(todos, peers, [(f"t{number}", peer) for number, peer in enumerate(peers)])


def globbed(size: int) -> Bulk:
    """Each todo names a file of its own, and one lease's glob matches them all."""
    files = [_todo(number, writes=[f"src/m{number}.rs"]) for number in range(1, size)]
    return Bulk([_todo(0, writes=["src/*.rs"]), *files], ["holder"], [("t0", "holder")])


def idle_agents(size: int) -> Bulk:
    """There is an agent for every ten todos, none has what the todos need, and a fifth of them wait on a stream."""
    peers = _peers(size // 10)
    return Bulk([_todo(number, capabilities=["gpu"]) for number in range(size)], peers, connected=peers[::5])


SHAPES: dict[str, Callable[[int], Bulk]] = {
    shape.__name__.replace("_", "-"): shape
    for shape in (plain, chain, fan_in, gated, claimed, overlapping, globbed, idle_agents)
}
