//! After a commit every agent rebases or is held, and the replan behind it is settled.

use super::*;

fn adopters(owner: &Api, proposal: &str) -> Vec<String> {
    owner.ok(req!(GetAmendmentRequest { proposal })).amendment.unwrap().adopted.unwrap_or_default().ids
}

fn owed(owner: &Api) -> Vec<String> {
    let replans = owner.status().obligations.into_iter().filter(|owed| owed.kind() == ObligationKind::Replan);
    replans.map(|owed| owed.id).collect()
}

/// Opens a replan about `todo`.
fn reject_a_gate_on(owner: &Api, todo: &str) {
    let gate = msg!(TodoSpec { title: format!("{todo}?"), gate: msg!(Gate { todos: one(todo) }) });
    let gate = owner.ok(req!(AddTodosRequest { todos: [gate] })).ids.concat();
    owner.ok(req!(AnswerGateRequest { gate, verdict: Verdict::Reject }));
}

#[test]
fn a_commit_settles_its_exact_replan_while_one_peer_goes_on_and_another_adopts() {
    let team = Team::start(&frozen(TEMPLATE, "todo = [{ title = 'a' }, { title = 'b' }, { title = 'c' }]"));
    let [alice, bob, carol] = agents(&team);
    let fence = bob.acquire("c");
    ["a", "b"].into_iter().for_each(|todo| reject_a_gate_on(&team, todo));
    let replans = owed(&team);
    alice.refused(Reason::Invalid, alice.proposing(Amendment { obligation: "replan:999".into(), ..from_template() }));
    let proposal = alice.propose(Amendment { obligation: replans[1].clone(), ..from_template() });
    assert_eq!(owed(&team), replans, "a proposal settles nothing");
    let receipt = alice.commit(&proposal).receipt.unwrap();
    assert_eq!((&receipt.settled_obligation, owed(&team)), (&replans[1], one(&replans[0])));
    assert_eq!(receipt.leases[0].impact(), LeaseImpact::Unaffected);

    bob.ok(req!(RenewLeaseRequest { fence: fence.clone() }));
    bob.ok(completing(&fence));
    alice.send("carol", "Adopt the new basis");
    let todo = &receipt.created[0];
    assert_eq!(&carol.shared().alignment.unwrap().eligible, &one(todo));
    carol.refused(Reason::NeedsRebase, req!(ClaimTodoRequest { todo }));
    assert_eq!(adopters(&team, &proposal.id), [""; 0], "neither a message nor a read is adoption");

    carol.adopt();
    carol.refused(Reason::StaleEpoch, completing(&msg!(Fence { todo })));
    carol.ok(req!(ClaimTodoRequest { todo }));
    carol.ok(completing(&carol.acquire(todo)));
    assert_eq!((adopters(&team, &proposal.id), team.proposal(&proposal).receipt), (one("carol"), Some(receipt)));
}

#[test]
fn a_stale_agent_reads_but_makes_no_controlled_write() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let [alice, bob, carol] = agents(&team);
    alice.enact(adding("More"));
    for agent in [&alice, &bob, &carol] {
        let own = agent.shared().alignment.unwrap();
        assert_eq!((own.stale, own.drift), (true, one("it adopted revision 1, and the intent is at 2")));
        assert_eq!(agent.decide().agent.unwrap().action(), Action::Rebase);
    }
    let block = msg!(TodoChange { todo: "a", change: todo_change::Change::Block("no".into()) });
    let edit = msg!(TodoSpec { id: "a", title: "Mine" });
    bob.refused(Reason::NeedsRebase, req!(AddTodosRequest { todos: adding("Mine").todos }));
    bob.refused(Reason::NeedsRebase, req!(EditTodoRequest { todo: edit, fields: one("title") }));
    bob.refused(Reason::NeedsRebase, req!(ChangeTodoRequest { change: block }));
    bob.refused(Reason::NeedsRebase, req!(AcquireLeaseRequest { todo: "a" }));
    bob.refused(Reason::NeedsRebase, req!(BeginTurnRequest { todo: "a" }));
    bob.refused(Reason::NeedsRebase, req!(SetVisionRequest { patch: msg!(Vision { summary: "Mine".to_owned() }) }));
    bob.refused(Reason::NeedsRebase, bob.proposing(adding("Mine")));
    let work_revision = bob.ok(req!(GetRouteRequest {})).work_revision;
    bob.refused(Reason::NeedsRebase, req!(VerifyAcceptanceRequest { work_revision }));
}

#[test]
fn an_overtaken_turn_finishes_its_own_work_and_adopts_before_it_plans() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let [alice, bob, carol] = agents(&team);
    let (repaired, failed) = (bob.begin(), carol.begin());
    alice.enact(adding("More"));
    let result = TurnResult { todos: adding("Mine").todos, ..done() };
    let settling = req!(SettleTurnRequest { turn: &repaired.turn, result });
    bob.refused(Reason::NeedsRebase, settling.clone());
    bob.adopt();
    bob.ok(settling);
    assert_eq!(team.titled("Mine"), 1);

    carol.settle(&failed, super::result(ResultKind::Failed));
    assert_eq!((team.standing("b"), team.todo("b").history.unwrap().stalled), (Standing::Ready, 0));
}

#[test]
fn verifying_and_rebasing_are_ordinary_turns() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let [alice, bob, _] = agents(&team);
    let amendment = Some(ruling_out("A server").into());
    let id = alice.work("a", TurnResult { amendment, ..done() }).created.concat();
    assert_eq!(alice.decide().agent.unwrap().action(), Action::Work, "it may not verify its own");

    let contract = bob.begin();
    assert_eq!((contract.action(), &contract.proposal.as_ref().unwrap().id), (Action::Verify, &id));
    assert_eq!(contract.guidance.as_ref().unwrap().intent.as_ref().unwrap().root, "Keep the rules.");
    let review = Some(msg!(Review { approve: true, reason: "it holds" }));
    bob.settle(&contract, TurnResult { review, ..result(ResultKind::Answered) });
    assert_eq!(team.revision(), 2);

    for agent in [&alice, &bob] {
        let contract = agent.begin();
        let shown = contract.proposal.clone().unwrap();
        assert_eq!((contract.action(), shown.state()), (Action::Rebase, ProposalState::Committed));
        agent.settle(&contract, TurnResult { todos: adding("Tidy").todos, ..result(ResultKind::Answered) });
    }
    assert_eq!((adopters(&team, &id), team.spent().turns), (vec!["alice".into(), "bob".into()], 4));
}

#[test]
fn a_rebase_adopts_only_the_revision_that_it_was_shown() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let [alice, bob, _] = agents(&team);
    alice.enact(adding("More"));
    let contract = bob.begin();
    team.ok(plan(&frozen(OPEN_POLICY, TODOS).replace("A GUI", "A TUI")));
    bob.settle(&contract, result(ResultKind::Answered));
    assert_eq!(bob.shared().alignment.unwrap().adopted_revision, 2);
    let contract = bob.begin();
    assert_eq!((contract.action(), contract.proposal), (Action::Rebase, None));
}

#[test]
fn a_replan_waits_for_its_proposal_and_returns_if_that_is_rejected() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let [alice, bob, _] = agents(&team);
    reject_a_gate_on(&team, "a");
    let replan = alice.begin();
    let proposal = alice.propose(ruling_out("Doing a"));
    assert_eq!(proposal.amendment.as_ref().unwrap().obligation, replan.obligation);
    assert_eq!(alice.settle(&replan, result(ResultKind::Replanned)).state(), TurnState::Settled);
    assert_eq!(alice.decide().agent.unwrap().action(), Action::Work);

    let review = Some(msg!(Review { reason: "a is needed" }));
    bob.settle(&bob.begin(), TurnResult { review, ..result(ResultKind::Answered) });
    let again = alice.begin();
    assert_eq!(
        (again.obligation, again.answers.last().unwrap().note.contains("a is needed")),
        (replan.obligation, true)
    );
}

#[test]
fn workers_newcomers_and_a_proposer_whose_change_commits_at_once_need_no_rebase() {
    let agents = "agent = [{ id = 'alice' }, { id = 'bob', plans = false }]";
    let team = Team::start(&frozen(OPEN_POLICY, &format!("{agents}\n{TODOS}")));
    let alice = team.agent("alice");
    alice.ok(ProposeAmendmentRequest { commit: true, ..alice.proposing(adding("More")) });
    team.ok(req!(AddAgentRequest { agent: msg!(Agent { id: "carol" }) }));
    for agent in ["alice", "bob", "carol"] {
        assert_eq!(team.agent(agent).begin().action(), Action::Work);
    }
    assert_eq!(adopters(&team, "amend-1"), ["alice", "bob", "carol"]);
}

#[test]
fn a_rebases_question_that_is_put_off_until_its_agents_work_is_raised_for_attention() {
    let team = Team::start(&frozen(TEMPLATE, "todo = [{ title = 'a', claim = 'bob' }]"));
    let [alice, bob, carol] = agents(&team);
    let created = alice.enact(from_template()).created.concat();
    alice.adopt();
    carol.adopt();
    alice.ok(completing(&alice.acquire(&created)));
    let gate = bob.settle(&bob.begin(), result(ResultKind::NeedsUser)).created.concat();
    let resume_when = msg!(ResumeCondition { when: resume_condition::When::Todo("a".into()) });
    team.ok(req!(AnswerGateRequest { gate, verdict: Verdict::Defer, resume_when }));
    assert_eq!(kinds_of_attention(&team), [AttentionKind::StuckTodo]);
}
