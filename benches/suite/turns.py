"""Settled turns a second, and one agent's time for a turn, against Redis, PostgreSQL and etcd.

Rota decides, leases, validates, writes back and meters each turn on its stream, with a token and an fsync before each
reply. Its todos are added while the clock is stopped, except in the rows "with successors". A store applies no rule.
Its turn is two fsynced commits, each of a head (256 B), an event (200 B) and a receipt (96 B), that never conflict.
"""

from functools import partial

from suite.daemon import AGENTS, Load, new_daemon
from suite.options import Options
from suite.peers import etcd, postgres, redis
from suite.report import Target, alternate, in_goals, ratios, spread, table, verdicts

PEERS = {"Redis": (redis, Target(1, 2)), "PostgreSQL": (postgres, Target(2, 4)), "etcd": (etcd, Target(4, 10))}
AS_FAST = Target(1, 1.5)


def _rota(agents: int, seconds: float, **flags: object) -> Load:
    with new_daemon() as daemon:
        return daemon.load(agents=agents, seconds=seconds, **flags)


def _compare(rounds: int, agents: int, seconds: float, setups: dict[str, dict[str, object]]) -> dict[str, list[float]]:
    """Prints what each reached, and gives its turns a second in each round."""
    peers = {name: partial(peer.turns_per_s, agents, seconds) for name, (peer, _) in PEERS.items()}
    rota = {name: partial(_rota, agents, seconds, **flags) for name, flags in setups.items()}
    # Rota runs next to Redis, its closest peer.
    results = alternate(rounds, {**rota, **peers})
    rates, rows = {}, []
    for name, runs in results.items():
        rates[name] = [run.turns_per_s if isinstance(run, Load) else run for run in runs]
        details = [
            (run.p50_ms, run.p99_ms, run.daemon_cpu_us, run.client_cpu_us) for run in runs if isinstance(run, Load)
        ]
        mean_ms = [agents * 1000 / rate for rate in rates[name]]
        cells = [spread(column) for column in zip(*details, strict=True)] or [""] * 4
        rows.append([name, spread(rates[name]), spread(mean_ms), *cells])
    head = ["Turns/s", "Mean ms", "p50 ms", "p99 ms", "Daemon CPU µs", "Client CPU µs"]
    table([f"{agents} at once", *head], rows)
    return rates


def run(options: Options) -> None:
    print("\n".join(f"- {peer.__doc__}" for peer, _ in PEERS.values()), end="\n\n", flush=True)
    setups: dict[str, dict[str, object]] = {f"Rota, {in_goals(goals)}": {"goals": goals} for goals in options.goals}
    steady: dict[str, object] = {"successors": True, "todos": 2 * AGENTS}
    team_setups = {"Rota, with successors": steady, **setups}
    team = _compare(options.rounds, AGENTS, options.seconds, team_setups)
    alone = _compare(options.rounds, 1, options.seconds / 3, setups)
    fastest = [max(rates) for rates in zip(*(alone[peer] for peer in PEERS), strict=True)]
    rows = [
        target.row(f"{AGENTS} agents: {name}, against {peer}", ratios(team[name], team[peer]))
        for peer, (_, target) in PEERS.items()
        for name in team_setups
    ]
    rows += [AS_FAST.row(f"1 agent: {name}, against the fastest", ratios(alone[name], fastest)) for name in setups]
    verdicts(rows)
