"""A tour of the command line."""

from suite.width.rpcs import LINK, adopt
from suite.width.stage import Stage

SEEN = "--evidence seen"


def views(stage: Stage) -> None:
    for command in ("status", "status --json", "peers", "peers attention", "goal list", "goal show", "goal budget"):
        stage.cli(command)
    for command in ("agent list", "token list", "lease list", "gate list", "amend list", "amend show", "request inbox"):
        stage.cli(command)
    for command in ("turn next", "hint show", "vision show", "vision evidence"):
        stage.cli(command, "--agent alice")
    stage.cli("todo show", stage.bulk.todos[-1]["id"])
    stage.cli("todo list --status blocked")
    stage.cli("todo list --class monitor")
    stage.cli("completions", "bash")
    stage.cli("connect", "claude")
    goal = stage.new_id()
    stage.cli("init", f"Objective --goal {goal} --output {goal}.toml")


def listings(stage: Stage) -> None:
    """They print a line or more for each todo, so they are slow at best."""
    for command in ("todo list", "todo list --json", "report", "report --json", "log"):
        stage.cli(command)
    stage.cli("turn next --explain", "--agent alice")


def administration(stage: Stage) -> None:
    agent = stage.new_id()
    stage.cli("agent add", agent)
    token = stage.cli_json("token issue", f"--role agent --agent {agent}")["token"]["id"]
    stage.cli("token revoke", token)
    stage.cli("agent remove", agent)
    stage.cli("goal automation", "off")
    stage.cli("goal automation", "on")
    stage.cli("goal stop")
    stage.cli("goal resume")
    stage.cli("apply", "plan.toml")
    stage.cli("bench", "--agents 1 --turns 10 --todos 10 --delete")


def todos(stage: Stage) -> None:
    todo, successor = stage.new_id(), stage.new_id()
    stage.cli("todo add", f"{todo} --id {todo} --capability tour")
    stage.cli("todo edit", f"{todo} --body More")
    stage.cli("todo claim", f"{todo} --agent alice")
    stage.cli("todo defer", f"{todo} --until 1h")
    stage.cli("todo reopen", todo)
    stage.cli("todo supersede", f"{todo} --successor {successor} --id {successor}")
    stage.cli("todo done", f"{successor} {SEEN}")
    stage.cli("todo follow-up", f"{successor} --no-followup Finished")
    stage.cli("todo recheck", successor)
    stage.cli("todo refute", f"{successor} --reason Wrong {SEEN}")
    repair = stage.cli_json("todo rollback", f"{successor} --reason Wrong")["successor"]["id"]
    stage.cli("todo block", f"{repair} --reason Stuck")
    stage.cli("todo close", f"{repair} --reason Unwanted")


def waiting(stage: Stage) -> None:
    for verdict in ("approve", "reject"):
        gate = stage.new_id()
        stage.cli("gate open", f"{gate}? --id {gate} --scope tour:action:{gate}")
        stage.cli("gate defer", gate)
        stage.cli(f"gate {verdict}", gate)
    monitor = stage.new_id()
    # No flag keeps a monitor from the agents that wait for work.
    stage.prepare("UpdateGoal", state="GOAL_STATE_STOPPED")
    stage.cli("monitor add", f"{monitor} --id {monitor} --cadence 1h --max-unchanged 9")
    stage.cli("monitor observe", f"{monitor} --hash same")
    for change in ("block", "close"):
        stage.prepare("ChangeTodo", change={"todo": monitor, change: "Seen enough."})
    stage.prepare("UpdateGoal", state="GOAL_STATE_ACTIVE")
    stage.cli("signal", stage.new_id())
    stage.cli("hint fail", "--agent alice")
    stage.cli("hint ack", "--agent alice")
    stage.cli("sidecar", "--once --agent alice --apply 'echo $ROTA_HINT_RRULE'")


def leases(stage: Stage) -> None:
    todo = stage.new_todo(capabilities=[], claim="alice")
    epoch = stage.cli_json("lease acquire", f"{todo} --agent alice")["lease"]["fence"]["epoch"]
    stage.cli("lease renew", f"{todo} --epoch {epoch}")
    stage.cli("effect prepare", f"{todo} --todo {todo} --epoch {epoch}")
    stage.cli("effect show", todo)
    stage.cli("effect resolve", f"{todo} --state committed")
    epoch = stage.cli_json("lease transfer", f"{todo} --epoch {epoch} --to bob")["lease"]["fence"]["epoch"]
    stage.cli("lease release", f"{todo} --epoch {epoch}")
    stage.prepare("AcquireLease", todo=todo, agent="bob")
    stage.cli("lease revoke", todo)
    stage.prepare("CompleteTodo", fence={"todo": todo}, evidence=[{"ref": "seen"}])


def turns(stage: Stage) -> None:
    turn = stage.new_todo()
    stage.cli("turn begin", f"--agent worker --id {turn}")
    stage.cli("turn show", turn)
    stage.cli("turn record", f"{turn} --kind completed --summary Fixed {SEEN}")
    epoch = stage.cli_json("turn resume", turn)["contract"]["fence"]["epoch"]
    stage.cli("turn settle", f"{turn} --epoch {epoch}")
    stage.new_todo()
    stage.cli("run", "--once --agent worker -- true")


def requests(stage: Stage) -> None:
    request = stage.cli_json("request send", "bob Look --agent alice")["request"]["id"]
    stage.cli("request revise", f"{request} Again --agent alice")
    stage.cli("request show", f"{request} --agent bob")
    stage.cli("request answer", f"{request} no_change --agent bob")
    request = stage.cli_json("request send", "bob Wait --agent alice")["request"]["id"]
    stage.cli("request cancel", f"{request} --agent alice")


def visions(stage: Stage) -> None:
    agent = stage.new_agent()
    stage.prepare("SetVision", agent=agent, patch={"summary": "Fix it.", "dreaming_policy": "any"})
    stage.cli("vision set", f"--agent {agent} --acceptance Fixed")
    for verdict in ("reject", "approve"):
        dream = stage.cli_json("vision dream", f"Why --agent bob --for {agent} --scope All")["dream"]["id"]
        stage.cli(f"vision {verdict}", f"{dream} --agent {agent}")
    stage.cli("goal dismiss", stage.prepare("Decide", agent=agent).decision.agent.obligation)
    stage.cli_until("goal close", "", "unfinished")
    stage.cli("session bind", f"{LINK}{agent} --agent {agent}")
    stage.cli("session resolve", LINK + agent)
    stage.prepare("RemoveAgent", agent=agent)


def amendments(stage: Stage) -> None:
    stage.cli("goal freeze")
    request = stage.prepare("SendRequest", agent="bob", brief={"to": "alice", "text": "Amend."}).request.id
    stage.prepare("ReadRequest", request=request)
    file = stage.directory / "amendment.json"
    file.write_text(f'{{"todos": [{{"title": "{stage.new_id()}", "capabilities": ["tour"]}}]}}')
    change = f"--agent alice --changed More --file {file} {SEEN}"
    stage.cli("amend abort", stage.cli_json("amend propose", change)["proposal"]["id"])
    proposal = stage.cli_json("amend propose", f"{change} --request {request}")["proposal"]["id"]
    stage.cli("amend verify", f"{proposal} --agent bob --approve Sound")
    stage.cli("amend reserve", proposal)
    stage.cli("amend commit", proposal)
    stage.cli("amend adopt", "--agent alice")
    adopt(stage)
    stage.prepare("AnswerRequest", request=request, reply={"stance": "STANCE_ADOPT"})


def following(stage: Stage) -> None:
    stage.cli_until("peers --watch", "", "worker")
    stage.cli_until("peers wait", "alice --timeout 1ms", "alice")


TOUR = [views, administration, todos, waiting, leases, turns, requests, visions, amendments, following]
