"""The last tour, of what has to go through the whole goal, and so may grow with it. It ends the daemon."""

import time

from suite.daemon import serving
from suite.width.stage import GOAL, Stage


def _make_deletable(stage: Stage) -> None:
    stage.prepare("UpdateGoal", state="GOAL_STATE_STOPPED")
    for lease in list(stage.client.list(stage.request("ListLeases"))):
        stage.prepare("RevokeLease", todo=lease.fence.todo)


def tour(stage: Stage) -> None:
    stage.cli("bench", "--agents 1 --seconds 0.01 --delete")
    _make_deletable(stage)
    stage.rpc("ApplyPlan", "(a new goal)", plan=stage.bulk.plan("copy"))
    stage.prepare("UpdateGoal", goal="copy", state="GOAL_STATE_STOPPED")
    stage.rpc("DeleteGoal", goal="copy", whole=True)
    stage.rpc("StopDaemon", whole=True)
    stage.daemon.server.process.wait()
    began = time.perf_counter()
    with serving(stage.daemon.data) as daemon:
        daemon.rota("goal", "show", GOAL)
        stage.record("cli serve", time.perf_counter() - began, stage.size)
        stage.cli("up", "plan.toml --detach")
        stage.cli("goal delete", whole=True)
        stage.cli("down", whole=True)
