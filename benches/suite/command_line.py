"""A turn through the command line, against LoopX: its time, and the bytes that the agent reads.

Each side runs every command that an agent needs for one settled turn, with JSON output and no check. For Rota those are
`turn begin` and `turn settle`, which also finds the goal if there is only one. Two more rows show text, and a check.
"""

import json
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import IO

from suite import install
from suite.daemon import Daemon, new_daemon
from suite.options import Options
from suite.peers import loopx
from suite.peers.loopx import Turn
from suite.processes import require
from suite.report import Target, alternate, in_goals, ratios, spread, table, verdicts

TITLE = "Accept trailing commas in module {}"
ROTA_TURNS, LOOPX_TURNS = 200, 2
FASTER, FEWER_BYTES = Target(200, 500), Target(4, 6)


@dataclass(frozen=True)
class LoopxTurn(Turn):
    compact_packet_bytes: int


def _loopx() -> LoopxTurn:
    with loopx.project() as project:
        # The spare todo keeps the goal from ending, which would make the last turn another kind.
        *todos, _ = [project.add_todo(TITLE.format(number)) for number in range(LOOPX_TURNS + 1)]
        compact = project.compact_packet_bytes()
        best = min(map(project.turn, todos), key=lambda turn: turn.milliseconds)
        return LoopxTurn(best.milliseconds, best.bytes_read, compact)


def _apply(daemon: Daemon, goal: str, checked: bool) -> None:
    lines = ["[goal]", f'id = "{goal}"', 'objective = "Ship version 2 of the parser."']
    lines += ['check = "tests"', "[checks]", 'tests = "true"'] if checked else []
    lines += ["[[agent]]", 'id = "alice"']
    lines += [f'[[todo]]\ntitle = "{TITLE.format(number)}"' for number in range(ROTA_TURNS + 1)]
    plan = daemon.data.with_name("plan.toml")
    plan.write_text("\n".join(lines))
    daemon.rota("apply", plan)


def _spawn(daemon: Daemon, printed: IO[bytes], *arguments: str) -> None:
    """`subprocess` sleeps while it waits with a timeout, which would show in so short a command."""
    program, to_file = str(install.rota()), [(os.POSIX_SPAWN_DUP2, printed.fileno(), 1)]
    _, status = os.waitpid(os.posix_spawn(program, [program, *arguments], daemon.env, file_actions=to_file), 0)
    require(status == 0, f"rota {' '.join(arguments)} failed")


def _rota(goals: int, form: tuple[str, ...] = ("--json",), checked: bool = False) -> Turn:
    """The mean of many turns."""
    with new_daemon() as daemon, tempfile.TemporaryFile() as printed:
        for number in range(goals):
            _apply(daemon, f"goal-{number}", checked)
        goal = ["--goal=goal-0"] if goals > 1 else []
        began = time.perf_counter()
        for number in range(ROTA_TURNS):
            turn, common = f"turn-{number}", ["--agent=alice", *goal, *form]
            _spawn(daemon, printed, "turn", "begin", "--id", turn, *common)
            result = ["--kind=completed", "--summary=Accepts them.", f"--evidence=commit:{number:040}"]
            _spawn(daemon, printed, "turn", "settle", turn, *result, *common)
        seconds = time.perf_counter() - began
        done = json.loads(daemon.rota("status", "--json", *goal))["progress"]["verified" if checked else "unverified"]
        require(int(done) == ROTA_TURNS, f"Rota completed {done} todos in {ROTA_TURNS} turns")
        return Turn(seconds * 1000 / ROTA_TURNS, printed.tell() // ROTA_TURNS)


def run(options: Options) -> None:
    print(f"- {loopx.__doc__}\n", flush=True)
    judged = {f"Rota, {in_goals(goals)}": partial(_rota, goals) for goals in options.goals}
    others = {"Rota, as text": partial(_rota, 1, form=()), "Rota, with a check": partial(_rota, 1, checked=True)}
    contenders: dict[str, Callable[[], Turn]] = {"LoopX": _loopx, **judged, **others}
    results = alternate(options.rounds, contenders)
    times = {name: [turn.milliseconds for turn in turns] for name, turns in results.items()}
    read = {name: [turn.bytes_read for turn in turns] for name, turns in results.items()}
    compact = [turn.compact_packet_bytes for turn in results["LoopX"] if isinstance(turn, LoopxTurn)]
    speed = {name: ratios(times["LoopX"], times[name]) for name in results}
    rows = [[name, spread(times[name]), spread(speed[name], "x"), spread(read[name])] for name in results]
    table(["A turn", "ms", "Against LoopX", "Bytes read"], [*rows, ["LoopX's compact packet", "", "", spread(compact)]])
    verdicts(
        [FASTER.row(f"CLI turn: {name}, against LoopX", speed[name]) for name in judged]
        + [FEWER_BYTES.row(f"Compact packet over bytes read: {name}", ratios(compact, read[name])) for name in judged]
    )
