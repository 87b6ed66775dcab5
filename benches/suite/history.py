"""What a long history costs: memory, disk, start-up after SIGKILL, and a turn's time against a new goal's.

One daemon settles the whole history without a pause, each result adding a todo, so 1,000 stay open and the store's
background work is counted. In each round it is killed straight after a load, and restarted. Then its goals get
100,000 open todos in all, and alternate with new goals on a new daemon. A turn is one settlement and one decision.
"""

import time
from functools import partial
from pathlib import Path

import rota
from rota import v1
from suite.daemon import AGENTS, LONGEST_LOAD_S, Daemon, Load, new_daemon, serving
from suite.options import Options
from suite.processes import scratch
from suite.report import Target, alternate, in_goals, number, ratios, spread, verdicts

FEW_TODOS, MANY_TODOS = 1_000, 100_000
MEMORY, DISK = Target(250, 100, " MB"), Target(2_000, 1_000, " B")
START_UP, SLOWDOWN = Target(2, 0.5, " s"), Target(2, 1.2)


def _turns(daemon: Daemon, goals: int, todos: int, agents: int = AGENTS, **limits: object) -> Load:
    return daemon.load(name="history", successors=True, goals=goals, todos=todos, agents=agents, **limits)


def _restart_s(data: Path, goals: int) -> float:
    """Until every goal has answered. A second of turns then leaves the next start a tail to replay."""
    began = time.perf_counter()
    with serving(data) as daemon, rota.Client(daemon.address, token=daemon.token) as client:
        for goal in client.list(v1.ListGoalsRequest()):
            client.call(v1.DecideRequest(goal=goal.id, agent="agent-0"))
        seconds = time.perf_counter() - began
        _turns(daemon, goals, FEW_TODOS, seconds=1)
        return seconds


def _in_new_goals(goals: int, agents: int, seconds: float) -> Load:
    with new_daemon() as daemon:
        return _turns(daemon, goals, 0, agents, seconds=seconds)


def _slowdown(old: Daemon, goals: int, agents: int, options: Options) -> list[float]:
    seconds = options.seconds / 3
    contenders = {
        "old": partial(_turns, old, goals, MANY_TODOS, agents, seconds=seconds),
        "new": partial(_in_new_goals, goals, agents, seconds),
    }
    rates = {
        name: [load.turns_per_s for load in loads] for name, loads in alternate(options.rounds, contenders).items()
    }
    print(f"  {agents} at once: {spread(rates['old'])} turns/s, and {spread(rates['new'])} in new goals")
    return ratios(rates["new"], rates["old"])


def _measure(data: Path, goals: int, options: Options) -> list[list[str]]:
    where = in_goals(goals)
    with serving(data) as daemon:
        load = _turns(daemon, goals, FEW_TODOS, turns=options.turns, seconds=LONGEST_LOAD_S)
        resident, peak = daemon.server.memory_mb("VmRSS"), daemon.server.memory_mb("VmHWM")
        disk = daemon.disk_bytes() / load.turns
    print(f"{where}: {load.turns:,} turns at {number(load.turns_per_s)} a second, p99 {number(load.p99_ms)} ms")
    print(f"  {number(peak)} MB resident at the peak", flush=True)
    rows = [
        MEMORY.row(f"Resident memory, {where}", [resident]),
        DISK.row(f"Disk for a turn and its todo, {where}", [disk]),
        START_UP.row(f"Start-up after SIGKILL, {where}", [_restart_s(data, goals) for _ in range(options.rounds)]),
    ]
    with serving(data) as daemon:
        _turns(daemon, goals, MANY_TODOS, seconds=1)
        for agents in (1, AGENTS):
            measure = f"A turn at {MANY_TODOS:,} open todos over a new goal's, {agents} at once, {where}"
            rows.append(SLOWDOWN.row(measure, _slowdown(daemon, goals, agents, options)))
        print(f"  {number(daemon.server.memory_mb('VmRSS'))} MB resident with {MANY_TODOS:,} open todos\n", flush=True)
    return rows


def run(options: Options) -> None:
    rows = []
    for goals in options.goals:
        with scratch() as directory:
            rows += _measure(directory / "data", goals, options)
    verdicts(rows)
