"""Every RPC, command, client call, MCP tool and dashboard view, at each size and in each shape of goal.

A row is flagged if its best time grows more than three times as fast as its input and output do. What must go through
the whole goal, such as deleting it, may grow with the goal. ExplainTodo and ListGoalSummaries may grow with the counts
that they give, and a search of the log's end with the log, up to its cap. The section fails if anything has no row, or
is flagged.
"""

import contextlib
from collections.abc import Callable

from suite import install
from suite.options import Options
from suite.processes import require
from suite.report import number, table
from suite.width import clients, commands, coverage, dashboard, landing, rpcs, tools, whole
from suite.width.growth import Timings
from suite.width.shapes import SHAPES
from suite.width.stage import Stage, idlers, staged

TOUR = [*rpcs.TOUR, landing.tour, *commands.TOUR, *clients.TOUR, tools.tour, dashboard.rpcs, dashboard.signing_in]
SLOW_TOUR = [commands.listings, *clients.LISTINGS, dashboard.views]
SECOND_CHANCES = 5
"""A part of a tour is repeated while it has a flagged row, which one stall of the disk could have caused."""


def _play(part: Callable[[Stage], None], stages: list[Stage], timings: Timings) -> list[str]:
    """Gives the rows that it timed. The sizes take turns, so that a busy machine slows them alike."""
    before = {name: timings.count(name) for name in timings.names()}
    for stage in stages:
        part(stage)
    return [name for name in timings.names() if timings.count(name) != before.get(name)]


def _measure(shape: str, options: Options) -> Timings:
    timings = Timings()
    with contextlib.ExitStack() as daemons:
        stages = [daemons.enter_context(staged(SHAPES[shape], size, timings)) for size in options.sizes]
        with contextlib.ExitStack() as agents:
            for stage in stages:
                agents.enter_context(idlers(stage))
            rows = {part: _play(part, stages, timings) for part in TOUR * options.rounds + SLOW_TOUR}
            for part, names in rows.items():
                for _ in range(SECOND_CHANCES):
                    if any(map(timings.grows_too_fast, names)):
                        _play(part, stages, timings)
        wanted = coverage.wanted(stages[0])
        for stage in stages:
            whole.tour(stage)
    missing = coverage.missing(wanted, timings.names())
    require(not missing, f"these have no row: {', '.join(missing)}")
    return timings


def _row(timings: Timings, name: str) -> list[str]:
    best = timings.best(name)
    growth = best[-1].seconds / best[0].seconds, best[-1].weight / best[0].weight
    flag = "FLAGGED" if timings.is_flagged(name) else ""
    return [name, *(number(sample.seconds * 1000) for sample in best), *(f"{number(by)}x" for by in growth), flag]


def run(options: Options) -> None:
    head = [*(f"ms at {size:,}" for size in sorted(options.sizes)), "Time grew", "Bytes grew", ""]
    file, flagged, everything = install.ROOT / "target/width.tsv", 0, [["Shape", "Call", *head]]
    for shape in options.shapes or SHAPES:
        timings = _measure(shape, options)
        rows = [_row(timings, name) for name in timings.names()]
        everything += [[shape, *row] for row in rows]
        file.write_text("".join("\t".join(row) + "\n" for row in everything))
        shown = [row for row in rows if row[-1]]
        flagged += len(shown)
        print(f"{shape}: {len(shown)} of {len(rows)} rows are flagged", flush=True)
        if shown:
            table(["Call", *head], shown)
    print(f"Every row is in {file}")
    require(not flagged, f"{flagged} rows grow faster than their output")
