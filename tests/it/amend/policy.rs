//! What may commit, on whose word, and what becomes of the rest.

use super::*;

fn permitting(path: &str) -> Amendment {
    Amendment { add_permissions: one(path), affected_todos: one("a"), ..draft() }
}

#[test]
fn a_template_commits_with_no_person_and_adds_unclaimed_work() {
    let team = Team::start(&frozen(TEMPLATE, TODOS));
    let (alice, basis) = (team.agent("alice"), team.shared().basis);
    let proposal = alice.propose(from_template());
    assert_eq!((proposal.state(), &proposal.amendment.as_ref().unwrap().basis), (ProposalState::Approved, &basis));
    assert_eq!((team.titled("Measure it"), &team.shared().basis), (0, &basis), "approval is not effect");

    let receipt = alice.commit(&proposal).receipt.unwrap();
    assert_eq!((&receipt.before, &receipt.after), (&basis, &team.shared().basis));
    let todo = team.todo(&receipt.created[0]);
    assert_eq!((todo.title.as_str(), todo.writes, todo.claim), ("Measure it", one("benches"), None));
    assert_eq!((team.proposal(&proposal).receipt, kinds_of_attention(&team)), (Some(receipt), vec![]));

    alice.adopt();
    alice.ok(completing(&alice.acquire(&todo.id)));
    assert_eq!(alice.propose(from_template()).reason, "the template bench is used up");
}

#[test]
fn a_proposer_can_change_nothing_around_a_template() {
    let team = Team::start(&frozen(&format!("{TEMPLATE}, in_flight = 'cancel', proposers = ['alice']"), TODOS));
    let [alice, bob, _] = agents(&team);
    let fence = bob.acquire("a");
    for edited in [
        Amendment { template: "other".into(), ..draft() },
        Amendment { todos: adding("Mine too").todos, ..from_template() },
        Amendment { add_permissions: one("deploy"), ..from_template() },
        Amendment { class: AmendmentClass::Acceptance.into(), ..from_template() },
        Amendment { affected_todos: one("a"), ..from_template() },
        Amendment { evidence: Vec::new(), ..from_template() },
        Amendment { changed: Vec::new(), ..from_template() },
    ] {
        alice.refused(Reason::Invalid, alice.proposing(edited));
    }
    team.refused(Reason::NotFound, ProposeAmendmentRequest { agent: "eve".into(), ..team.proposing(from_template()) });
    assert_eq!(bob.propose(from_template()).state(), ProposalState::Rejected);
    assert_eq!(alice.propose(adding("Mine")).state(), ProposalState::Rejected);

    let proposal = alice.propose(from_template());
    team.ok(req!(UpdateGoalRequest { state: GoalState::Stopped }));
    alice.refused(Reason::Paused, committing(&proposal));
    alice.refused(Reason::Paused, alice.proposing(from_template()));
    assert_eq!((team.revision(), team.titled("Measure it")), (1, 0));
    bob.ok(completing(&fence));
}

#[test]
fn a_twin_of_open_work_does_not_advance_the_goal() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let alice = team.agent("alice");
    assert_eq!(alice.propose(adding("a")).state(), ProposalState::Rejected);
    assert_eq!(alice.propose(ruling_out("A GUI")).state(), ProposalState::Rejected);
    let proposal = alice.propose(adding("c"));
    team.ok(req!(AddTodosRequest { todos: adding("c").todos }));
    assert_eq!(alice.commit(&proposal).reason, "the goal already is as it proposes");
    assert_eq!((team.revision(), team.titled("c")), (1, 1));
}

#[test]
fn a_lane_route_changes_neither_the_intent_nor_a_peers_work() {
    let todos = "todo = [{ title = 'a', claim = 'alice' }, { title = 'b', claim = 'bob' }, { title = 'c' }]";
    let team = Team::start(&frozen("", todos));
    let (alice, before) = (team.agent("alice"), team.shared());
    let first = |todo: &str| Amendment { reorder: vec![msg!(Reorder { todo, priority: Priority::P0 })], ..draft() };
    alice.enact(first("a"));
    alice.refused(Reason::Claimed, alice.proposing(first("b")));
    alice.refused(Reason::Forbidden, alice.proposing(first("c")));
    alice.refused(Reason::Invalid, alice.proposing(Amendment { affected_todos: one("b"), ..first("a") }));
    let relabelled = Amendment { class: AmendmentClass::LaneRoute.into(), ..ruling_out("Tests") };
    alice.refused(Reason::Invalid, alice.proposing(relabelled));
    let patch = msg!(Vision { summary: "Ship something else".to_owned(), acceptance: "Anything".to_owned() });
    alice.ok(req!(SetVisionRequest { patch }));
    assert_eq!((team.todo("a").priority(), team.shared()), (Priority::P0, before));
}

#[test]
fn every_class_in_an_amendment_must_be_allowed() {
    let team = Team::start(&frozen("allow = ['acceptance']", TODOS));
    let proposal = team.agent("alice").propose(Amendment { add_non_goals: one("Tests"), ..adding("More") });
    assert_eq!(proposal.reason, "the policy does not allow changes of the class work_graph");
}

#[test]
fn a_review_is_independent_and_holds_only_for_the_exact_digest() {
    let team = Team::start(&frozen(&format!("{OPEN_POLICY}, verifiers = ['alice', 'bob']"), TODOS));
    let [alice, bob, carol] = agents(&team);
    let (first, edited) = (alice.propose(ruling_out("A server")), alice.propose(ruling_out("Tests")));
    alice.refused(Reason::IllegalTransition, committing(&first));
    alice.refused(Reason::Forbidden, approving(&first));
    carol.refused(Reason::Forbidden, approving(&first));
    bob.refused(Reason::IdentityMismatch, VerifyAmendmentRequest { proposal: edited.id.clone(), ..approving(&first) });

    bob.ok(approving(&first));
    bob.refused(Reason::Forbidden, committing(&first));
    alice.refused(Reason::IllegalTransition, committing(&edited));
    alice.refused(Reason::IdentityMismatch, CommitAmendmentRequest { digest: edited.digest, ..committing(&first) });
    assert_eq!(alice.commit(&first).review.unwrap().verifier, "bob");
    assert_eq!(team.shared().intent.unwrap().non_goals, ["A GUI", "A server"]);
}

#[test]
fn a_verifiers_turn_does_not_commit_what_its_proposer_held_back() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let [alice, bob, _] = agents(&team);
    let proposal = alice.propose(ruling_out("A server"));
    let review = Some(msg!(Review { approve: true, reason: "it holds" }));
    bob.settle(&bob.begin(), TurnResult { review, ..result(ResultKind::Answered) });
    assert_eq!((team.proposal(&proposal).state(), team.revision()), (ProposalState::Approved, 1));
    assert_eq!(kinds_of_attention(&team), [AttentionKind::Amendment]);
}

#[test]
fn a_pending_proposal_holds_only_what_it_affects() {
    let team = Team::start(&frozen(OPEN_POLICY, "todo = [{ title = 'a', claim = 'carol' }, { title = 'b' }]"));
    let [alice, bob, carol] = agents(&team);
    let proposal = alice.propose(Amendment { affected_todos: one("a"), ..ruling_out("A server") });
    carol.refused(Reason::NotSelectable, req!(AcquireLeaseRequest { todo: "a" }));
    assert_eq!(carol.shared().alignment.unwrap().conflicts, ["amend-1 affects its todo a"]);
    assert_eq!(bob.shared().alignment.unwrap().conflicts, [""; 0]);
    bob.ok(completing(&bob.acquire("b")));

    let review = msg!(Review { reason: "the log shows otherwise", digest: &proposal.digest });
    bob.ok(VerifyAmendmentRequest { review: Some(review), ..approving(&proposal) });
    assert_eq!((team.standing("a"), team.revision()), (Standing::Ready, 1));
    team.ok(req!(ClaimTodoRequest { todo: "a", release: true }));
    assert_eq!(alice.begin().answers[0].note, "rejected: bob rejected it: the log shows otherwise");
}

#[test]
fn no_identity_alone_commits_a_protected_change() {
    let team = Team::start(&frozen("allow = ['protected'], out_of_policy = 'block'", TODOS));
    let [alice, verifier, holder] = agents(&team);
    holder.acquire("b");
    let (before, proposal) = (team.shared().intent, alice.propose(permitting("deploy")));
    assert_eq!((proposal.state(), team.standing("a")), (ProposalState::Blocked, Standing::Gated));
    let scheduler = team.issue(req!(IssueTokenRequest { role: Role::Scheduler }));
    for caller in [&alice, &verifier, &holder, &scheduler, &team.host("alice"), &*team] {
        caller.refused(Reason::Forbidden, approving(&proposal));
        caller.refused(Reason::Forbidden, committing(&proposal));
    }
    holder.refused(Reason::Forbidden, aborting(&proposal));
    alice.ok(aborting(&proposal));
    assert_eq!((team.shared().intent, team.standing("a")), (before, Standing::Ready));
}

#[test]
fn only_delegated_authority_is_gained_and_never_without_a_verifier() {
    let team = Team::start(&frozen("allow = ['protected'], delegated_permissions = ['docs']", TODOS));
    let [alice, bob, _] = agents(&team);
    for beyond in [permitting("deploy"), Amendment { drop_stop_conditions: one("Data is lost"), ..permitting("docs") }]
    {
        assert_eq!(alice.propose(beyond).state(), ProposalState::Rejected);
    }
    assert_eq!(kinds_of_attention(&team), [], "nobody is asked unless the policy says so");
    let proposal = alice.propose(permitting("docs/api"));
    alice.refused(Reason::IllegalTransition, committing(&proposal));
    bob.ok(approving(&proposal));
    alice.commit(&proposal);
    assert_eq!(team.shared().intent.unwrap().permissions, ["src", "docs/api"]);
}

#[test]
fn only_the_owner_answers_an_escalation() {
    let team = Team::start(&frozen("out_of_policy = 'escalate'", TODOS));
    let [alice, bob, _] = agents(&team);
    let proposal = alice.propose(permitting("deploy"));
    assert_eq!(
        (proposal.state(), kinds_of_attention(&team)),
        (ProposalState::Escalated, vec![AttentionKind::Amendment])
    );
    bob.refused(Reason::Forbidden, approving(&proposal));
    alice.refused(Reason::Forbidden, committing(&proposal));
    assert_eq!(team.ok(approving(&proposal)).proposal.unwrap().receipt.unwrap().authority, "owner");
    assert_eq!(team.shared().intent.unwrap().permissions, ["src", "deploy"]);
}

#[test]
fn a_stale_revision_or_digest_fails_closed() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let (alice, present) = (team.agent("alice"), team.shared().basis.unwrap());
    let wrong = [Basis { revision: 2, ..present.clone() }, Basis { digest: "sha256:00".into(), ..present }];
    for basis in wrong.map(Some).into_iter().chain([None]) {
        alice.refused(Reason::NeedsRebase, req!(AdoptIntentRequest { basis: basis.clone() }));
        let amendment = Amendment { basis, ..adding("More") };
        alice.refused(Reason::NeedsRebase, req!(ProposeAmendmentRequest { amendment }));
    }
    let proposal = alice.propose(adding("More"));
    team.ok(plan(&frozen(OPEN_POLICY, TODOS).replace("A GUI", "A TUI")));
    alice.refused(Reason::NeedsRebase, committing(&proposal));
    assert_eq!((team.proposal(&proposal).state(), team.titled("More")), (ProposalState::NeedsRebase, 0));
}

#[test]
fn a_proposal_that_has_ended_takes_no_further_step() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let alice = team.agent("alice");
    let proposal = alice.propose(adding("more"));
    alice.ok(aborting(&proposal));
    alice.refused(Reason::IllegalTransition, committing(&proposal));
    let review = msg!(Review { reason: "no", digest: &proposal.digest });
    team.refused(Reason::IllegalTransition, req!(VerifyAmendmentRequest { proposal: &proposal.id, review }));
    assert_eq!(team.proposal(&proposal).state(), ProposalState::Aborted);
}

#[test]
fn an_amendment_past_its_size_is_refused() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let alice = team.agent("alice");
    let todos = ["x", "y", "z"].map(|title| msg!(TodoSpec { title, body: "-".repeat(50_000) })).into();
    let refusal = alice.refused(Reason::Invalid, alice.proposing(Amendment { todos, ..draft() }));
    assert!(refusal.to_string().contains("the limit is 131072"), "{refusal}");
}
