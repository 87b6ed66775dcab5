"""A tour of the unary RPCs. Each part leaves the goal about as it found it."""

from rota import v1
from suite.width.stage import Stage

SEEN = [{"ref": "seen"}]
DONE = v1.TurnResult(kind=v1.RESULT_KIND_COMPLETED, summary="Fixed.", evidence=SEEN)
USAGE = v1.Usage(tokens=1000)
LINK = "host-session:tour:"


def views(stage: Stage) -> None:
    for method in ("GetDaemon", "ListGoals", "ListTokens", "GetStatus", "ListAgents", "ListLeases", "ListPeers"):
        stage.rpc(method)
    for method in ("ListAttention", "ListTodos", "ListAmendments", "ListRequests", "GetRoute"):
        stage.rpc(method)
    stage.rpc("ReadLog", limit=10)
    stage.rpc("ListTodos", "(blocked)", status="TODO_STATUS_BLOCKED")
    stage.rpc("ListTodos", "(done)", status="TODO_STATUS_DONE")
    stage.rpc("GetTodo", todo=stage.bulk.todos[-1]["id"])
    for method in ("Decide", "GetHint", "GetVision", "ReadEvidence", "GetAlignment"):
        stage.rpc(method, agent="alice")
    stage.rpc("GetRoute", "(an agent's)", agent="alice")
    stage.rpc("Decide", "(explained)", agent="alice", explain=True, bearings=True)


def administration(stage: Stage) -> None:
    agent = stage.new_id()
    stage.rpc("AddAgent", agent={"id": agent})
    token = stage.rpc("IssueToken", role="ROLE_AGENT", agents=[agent]).token
    stage.rpc("RevokeToken", id=token.id)
    stage.rpc("RemoveAgent", agent=agent)
    stage.rpc("UpdateGoal", automation_off=True)
    stage.rpc("UpdateGoal", automation_off=False)


def todos(stage: Stage) -> None:
    todo = stage.new_id()
    spec = {"id": todo, "title": f"Tour {todo}", "capabilities": ["tour"]}
    stage.rpc("AddTodos", todos=[spec])
    stage.rpc("EditTodo", todo={"id": todo, "body": "More."}, fields=["body"])
    last, waiting = stage.bulk.todos[-1]["id"], stage.new_todo()
    stage.rpc("EditTodo", "(after)", todo={"id": waiting, "after": [last]}, fields=["after"])
    stage.rpc("ChangeTodo", change={"todo": waiting, "block": "Not now."})
    stage.rpc("ChangeTodo", "(close)", change={"todo": waiting, "close": "Not ever."})
    stage.rpc("ClaimTodo", todo=todo, agent="alice")
    stage.rpc("CompleteTodo", fence={"todo": todo}, evidence=SEEN)
    stage.rpc("CheckSources", todo=todo, attestation={})
    stage.rpc("RefuteSource", todo=todo, reason="It is wrong.", counterevidence=SEEN)
    successor = stage.rpc("RollBackTodo", todo=todo, reason="It is wrong.").successor
    stage.prepare("CompleteTodo", fence={"todo": successor.id}, evidence=SEEN)


def waiting(stage: Stage) -> None:
    gate, monitor = stage.new_id(), stage.new_id()
    question = {"id": gate, "title": f"{gate}?", "class": "TODO_CLASS_GATE", "gate": {"scope": f"tour:action:{gate}"}}
    limits = {"cadence": {"seconds": 3600}, "max_unchanged": 1}
    watch = {"id": monitor, "title": monitor, "class": "TODO_CLASS_MONITOR", "monitor": limits, "claim": "alice"}
    stage.prepare("AddTodos", todos=[question, watch])
    cause = stage.prepare("ListAttention").attention[0].cause
    stage.rpc("ClaimNotice", cause=cause)
    stage.rpc("ClaimNotice", cause=cause, release=True)
    stage.rpc("AnswerGate", gate=gate, verdict="VERDICT_APPROVE")
    for _ in range(2):
        if stage.prepare("GetTodo", todo=monitor).todo.status == v1.TODO_STATUS_OPEN:
            stage.rpc("ObserveMonitor", monitor=monitor, observation={"result_hash": "same"})
    stage.rpc("RaiseSignal", signal=stage.new_id())
    hint = stage.prepare("GetHint", agent="alice").hint
    stage.rpc("FailHint", agent="alice", hint=hint.id, error="No timer.")
    stage.rpc("AcknowledgeHint", agent="alice", hint=hint.id)
    stage.rpc("WaitForPeer", agent="alice", timeout={"nanos": 1_000_000})


def leases(stage: Stage) -> None:
    todo = stage.new_todo(capabilities=[], claim="alice")
    fence = stage.rpc("AcquireLease", todo=todo, agent="alice").lease.fence
    stage.rpc("RenewLease", fence=fence)
    stage.rpc("PrepareEffect", fence=fence, ref=todo)
    stage.rpc("GetEffect", ref=todo)
    stage.rpc("ResolveEffect", ref=todo, state="EFFECT_STATE_COMMITTED", epoch=fence.epoch)
    fence = stage.rpc("TransferLease", fence=fence, to_agent="bob").lease.fence
    stage.rpc("ReleaseLease", fence=fence)
    stage.prepare("AcquireLease", todo=todo, agent="bob")
    stage.rpc("RevokeLease", todo=todo)
    stage.prepare("CompleteTodo", fence={"todo": todo}, evidence=SEEN)


def turns(stage: Stage) -> None:
    stage.new_todo()
    turn = stage.rpc("BeginTurn", agent="worker").contract.turn
    stage.rpc("GetTurn", turn=turn)
    stage.rpc("RerunAgent", turn=turn, usage=USAGE)
    stage.rpc("RecordResult", turn=turn, result=DONE)
    epoch = stage.rpc("ResumeTurn", turn=turn).contract.fence.epoch
    stage.rpc("SettleTurn", turn=turn, epoch=epoch)


def lost_turns(stage: Stage) -> None:
    todo = stage.new_todo()
    turn = stage.prepare("BeginTurn", agent="worker", todo=todo).contract.turn
    stage.prepare("RevokeLease", todo=todo)
    charged = stage.prepare("GetTurn", turn=turn).turn.settlement.charged
    stage.rpc("ReportUsage", turn=turn, usage={"tokens": charged.tokens + 1})
    stage.prepare("CompleteTodo", fence={"todo": todo}, evidence=SEEN)


def requests(stage: Stage) -> None:
    request = stage.rpc("SendRequest", agent="alice", brief={"to": "bob", "text": "Look."}).request.id
    stage.rpc("GetRequest", request=request)
    stage.rpc("ReviseRequest", request=request, brief="Look again.")
    stage.rpc("ReadRequest", request=request)
    stage.rpc("AnswerRequest", request=request, reply={"stance": "STANCE_NO_CHANGE"})
    request = stage.prepare("SendRequest", agent="alice", brief={"to": "bob", "text": "Never mind."}).request.id
    stage.rpc("CancelRequest", request=request)


def visions(stage: Stage) -> None:
    agent = stage.new_agent()
    stage.rpc("SetVision", agent=agent, patch={"summary": "Fix it.", "acceptance": "Fixed.", "dreaming_policy": "any"})
    dream = stage.rpc("ProposeDream", agent="bob", for_agent=agent, summary="Why not?", patch={"scope": "All."}).dream
    stage.rpc("AnswerDream", agent=agent, dream=dream.id, approve=True)
    stage.rpc("DismissObligation", obligation=stage.prepare("Decide", agent=agent).decision.agent.obligation)
    stage.rpc("VerifyAcceptance", work_revision=stage.prepare("GetRoute").work_revision)
    stage.rpc("BindSession", agent=agent, link=LINK + agent)
    stage.rpc("ResolveSession", link=LINK + agent)
    stage.prepare("RemoveAgent", agent=agent)


def adopt(stage: Stage) -> None:
    for agent in ("alice", "bob", "worker"):
        stage.rpc("AdoptIntent", agent=agent, basis=stage.prepare("GetAlignment").basis)


def amendments(stage: Stage) -> None:
    stage.rpc("FreezeIntent", basis=stage.prepare("GetAlignment").basis)
    adopt(stage)
    todo = {"id": stage.new_id(), "title": stage.new_id(), "capabilities": ["tour"]}
    amendment = {"basis": stage.prepare("GetAlignment").basis, "changed": ["More."], "evidence": SEEN, "todos": [todo]}
    proposal = stage.rpc("ProposeAmendment", agent="alice", amendment=amendment).proposal
    stage.rpc("AbortAmendment", proposal=proposal.id)
    request = stage.prepare("SendRequest", agent="bob", brief={"to": "alice", "text": "Amend."}).request.id
    stage.prepare("ReadRequest", request=request)
    asked = {**amendment, "request": request, "request_revision": 1}
    proposal = stage.prepare("ProposeAmendment", agent="alice", amendment=asked).proposal
    review = {"approve": True, "reason": "Sound.", "digest": proposal.digest}
    stage.rpc("VerifyAmendment", agent="bob", proposal=proposal.id, review=review)
    stage.rpc("ReserveAmendment", proposal=proposal.id, digest=proposal.digest)
    stage.rpc("CommitAmendment", proposal=proposal.id, digest=proposal.digest)
    stage.rpc("GetAmendment", proposal=proposal.id)
    adopt(stage)
    stage.prepare("AnswerRequest", request=request, reply={"stance": "STANCE_ADOPT"})


TOUR = [views, administration, todos, waiting, leases, turns, lost_turns, requests, visions, amendments]
