import pytest

import rota
from harness import apply_plan
from rota import v1


def test_a_request_leads_to_an_amendment_that_outlasts_its_cancellation(owner):
    apply_plan(owner, agents=("alice", "bob"))
    policy = v1.AmendmentPolicy(allow=[v1.AMENDMENT_CLASS_ACCEPTANCE])
    basis = owner.call(v1.FreezeIntentRequest(goal="g", intent=v1.Intent(policy=policy))).basis
    sent = owner.call(v1.SendRequestRequest(goal="g", agent="alice", brief=v1.Brief(to="bob", text="No GUI")))
    (request,) = owner.list(v1.ListRequestsRequest(goal="g", agent="bob"))
    assert request.id == sent.request.id

    amendment = v1.Amendment(
        basis=basis, request=request.id, changed=["No GUI"], evidence=[v1.Evidence(ref="seen")], add_non_goals=["GUI"]
    )
    proposal = owner.call(v1.ProposeAmendmentRequest(goal="g", agent="bob", amendment=amendment, commit=True)).proposal
    review = v1.Review(approve=True, reason="It holds.", digest=proposal.digest)
    verified = owner.call(v1.VerifyAmendmentRequest(goal="g", agent="alice", proposal=proposal.id, review=review))

    with pytest.raises(rota.Error) as stale:
        owner.call(v1.AdoptIntentRequest(goal="g", agent="alice", basis=basis))
    assert stale.value.reason == v1.REASON_NEEDS_REBASE
    owner.call(v1.AdoptIntentRequest(goal="g", agent="alice", basis=verified.proposal.receipt.after))
    assert [status.adopted.ids for status in owner.list(v1.ListAmendmentsRequest(goal="g"))] == [["alice"]]
    cancelled = owner.call(v1.CancelRequestRequest(goal="g", request=request.id)).request
    assert cancelled.cancellation == v1.CANCELLATION_SETTLED_WITH_EFFECT
