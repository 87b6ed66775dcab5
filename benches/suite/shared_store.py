"""Rota with PostgreSQL as its store, on one daemon and on three, against pgbench's bare commits."""

import contextlib
from functools import partial

from suite.daemon import AGENTS, new_daemon
from suite.options import Options
from suite.peers import postgres
from suite.report import alternate, in_goals, ratios, spread, table

BARE = "pgbench"


def _rota(daemons: int, goals: int, seconds: float) -> float:
    with postgres.database() as url, contextlib.ExitStack() as stack:
        first, *others = [stack.enter_context(new_daemon("--store", url)) for _ in range(daemons)]
        return first.load(*others, agents=AGENTS, goals=goals, seconds=seconds).turns_per_s


def run(options: Options) -> None:
    setups = [(1, min(options.goals)), *((3, goals) for goals in options.goals)]
    contenders = {BARE: partial(postgres.turns_per_s, AGENTS, options.seconds)}
    for daemons, goals in setups:
        contenders[f"{in_goals(goals)} on {daemons}"] = partial(_rota, daemons, goals, options.seconds)
    rates = alternate(options.rounds, contenders)
    rows = [[name, spread(rate), spread(ratios(rate, rates[BARE]), "x")] for name, rate in rates.items()]
    table(["Goals on daemons", "Turns/s", f"Against {BARE}"], rows)
