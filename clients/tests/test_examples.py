from pathlib import Path

import pytest

from harness import ROTA, apply_plan, events, eventually, example, host_token
from rota import v1

each_language = pytest.mark.parametrize("language", ["python", "typescript"])

# Each host's first turn lasts until the file `go` exists.
WORK = 'echo "$ROTA_AGENT" >>runs; until [ -e go ]; do sleep 0.02; done'


def test_rust_python_and_typescript_hosts_finish_one_goal_across_a_restart(daemon, owner, spawn):
    agents = ["python", "rust", "typescript"]
    first = [v1.TodoSpec(id=f"{agent}-1", title="Before", claim=agent) for agent in agents]
    after = [todo.id for todo in first]
    second = [v1.TodoSpec(id=f"{agent}-2", title="After", claim=agent, after=after) for agent in agents]
    todos = first + second + [v1.TodoSpec(id=f"any-{n}", title="Shared", after=after) for n in range(12)]
    apply_plan(owner, todos, agents, check='test -e go && test -z "$ROTA_TOKEN"')
    commands = {language: example(language, "harness") for language in ("python", "typescript")}
    commands["rust"] = (ROTA, "run", "--until-idle", "--")
    hosts = [
        spawn(*command, "sh", "-c", WORK, ROTA_AGENT=agent, ROTA_TOKEN=host_token(owner, agent))
        for agent, command in commands.items()
    ]
    runs = Path("runs")
    try:
        eventually(lambda: runs.exists() and sorted(runs.read_text().split()) == agents)
        daemon.kill()
    finally:
        Path("go").touch()
    daemon.start()

    assert [host.wait() for host in hosts] == [0, 0, 0]
    assert owner.call(v1.GetStatusRequest(goal="g")).progress.verified == len(todos)
    assert len(runs.read_text().split()) == len(todos)
    assert sorted(events(owner, v1.EVENT_KIND_TURN_SETTLED)) == sorted(todo.id for todo in todos)


@each_language
def test_the_presence_subscriber_follows_an_agent_across_a_restart(daemon, owner, spawn, language):
    apply_plan(owner)
    lines = spawn(*example(language, "presence")).stdout
    assert next(lines) == "alice is unknown\n"
    daemon.restart()
    for _ in owner.turns(agent="alice"):
        assert "alice is working on one\n" in lines
        break


@each_language
def test_the_sidecar_sets_acknowledges_and_removes_a_timer(daemon, owner, spawn, language):
    apply_plan(owner)
    token = owner.call(v1.IssueTokenRequest(role=v1.ROLE_SCHEDULER, goal="g")).secret
    lines = spawn(*example(language, "sidecar"), "timers", ROTA_TOKEN=token).stdout
    assert next(lines) == "alice FREQ=MINUTELY;INTERVAL=3\n"
    assert Path("timers/alice.rrule").read_text() == "FREQ=MINUTELY;INTERVAL=3"
    assert owner.call(v1.GetHintRequest(goal="g", agent="alice")).hint.delivery == v1.HINT_DELIVERY_ACKNOWLEDGED
    daemon.restart()
    owner.call(v1.UpdateGoalRequest(goal="g", state=v1.GOAL_STATE_STOPPED))
    assert "alice stopped\n" in lines
    assert not Path("timers/alice.rrule").exists()
