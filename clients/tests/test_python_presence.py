import pytest

import rota
from harness import apply_plan, eventually
from rota import v1

OPEN = v1.ReportPresenceRequest.Open(agent="alice", provider="test", handle="pane-1")


def alice(client):
    return next(client.list(v1.ListPeersRequest(goal="g")))


def test_presence_is_reported_again_after_a_restart_and_left_in_good_order(daemon, owner):
    apply_plan(owner)
    with owner.report_presence(OPEN) as presence:
        presence.report(v1.PRESENCE_STATE_BLOCKED, "At a prompt")
        eventually(lambda: alice(owner).presence.state == v1.PRESENCE_STATE_BLOCKED)
        daemon.restart()
        eventually(lambda: alice(owner).presence.detail == "At a prompt")
    eventually(lambda: alice(owner).gap == v1.COVERAGE_GAP_LEFT)


def test_a_peer_reads_the_end_of_the_output(owner):
    goal = v1.Goal(id="g", objective="Share.", policy=v1.Policy(share_output=True))
    owner.call(v1.ApplyPlanRequest(plan=v1.Plan(goal=goal, agents=[v1.Agent(id="alice")])))
    with owner.report_presence(OPEN, output=lambda: "one €€"):
        tail = owner.call(v1.TailPeerRequest(goal="g", agent="alice", max_bytes=4))
    assert (tail.text, tail.truncated) == ("€", True)


def test_a_provider_for_an_unknown_agent_is_refused(owner):
    apply_plan(owner, agents=["bob"])
    with pytest.raises(rota.Error, match="alice"), owner.report_presence(OPEN):
        pass
