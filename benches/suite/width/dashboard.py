"""A tour of the dashboard: the RPCs behind it, and each view's first paint in Chromium."""

import json
from functools import partial

import rota
from rota import v1
from suite import install
from suite.processes import output
from suite.width.stage import GOAL, Stage

MOST_VIEWS = 10
MOST_ENTRIES_SEARCHED = 4_608
"""Three calls search back through the log for the latest turns or done todos, and give up after this many entries."""


def rpcs(stage: Stage) -> None:
    for method in ("GetPulse", "ListTeam", "GetSpending"):
        stage.rpc(method)
    searched = min(stage.prepare("GetPulse").cursor.position, MOST_ENTRIES_SEARCHED)
    for method in ("GetBoard", "GetGraph", "ListTurns"):
        stage.timed(f"rpc {method}", partial(stage.prepare, method), lambda _: searched)
    summaries = partial(stage.prepare, "ListGoalSummaries")
    stage.timed("rpc ListGoalSummaries", summaries, lambda answer: 1 + answer.goals[0].attention_count)
    stage.rpc("ListTeam", "(working)", working=True)
    for variant, todo in (("(first)", stage.bulk.todos[0]), ("(last)", stage.bulk.todos[-1])):
        stage.rpc("GetGraph", variant, around=todo["id"])
        explain = partial(stage.prepare, "ExplainTodo", todo=todo["id"])
        stage.timed(f"rpc ExplainTodo {variant}", explain, _counted)


def _counted(answer: v1.ExplainTodoResponse) -> int:
    """It gives a reason for every agent, and counts every dependant, so those are its output."""
    return 1 + answer.dependants.count + sum(hindrance.agents.count for hindrance in answer.hindrances)


def signing_in(stage: Stage) -> None:
    stage.cli("ui", "--print")
    token = stage.rpc("CreateSignIn").code
    for method in ("SignIn", "SignOut"):
        with rota.Client(stage.daemon.address, token=token) as browser:
            answer = stage.timed(f"rpc {method}", partial(browser.call, stage.request(method)), lambda _: 0)
            token = getattr(answer, "secret", "")


def views(stage: Stage) -> None:
    """Each shows a bounded part of the goal, so none may grow at all."""
    links = [stage.daemon.rota("ui", "--print").strip() for _ in range(MOST_VIEWS)]
    for name, milliseconds in json.loads(output(["node", install.dashboard_tour(), GOAL, *links])).items():
        stage.record(f"dashboard {name}", milliseconds / 1000, 0)
