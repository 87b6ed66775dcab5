//! The goal's requirements keep their identity whoever works on what, and change only by amendment.

use super::*;

const WORK: &str =
    "acceptance = [{ id = 'fast', text = 'It is fast.' }, { id = 'docs', text = 'It has docs.', amendable = true }]
todo = [{ title = 'a', covers = ['fast'] }, { title = 'b', covers = ['docs'] }, { title = 'c' }]";

fn requirements(api: &Api) -> Vec<Requirement> {
    api.ok(req!(GetRouteRequest {})).requirements
}

fn statuses(api: &Api) -> Vec<RequirementStatus> {
    requirements(api).iter().map(Requirement::status).collect()
}

fn citing(api: &Api, condition: &str, todos: &[&str]) -> VerifyAcceptanceRequest {
    let todos: Vec<_> = todos.iter().map(|todo| todo.to_string()).collect();
    let work_revision = api.ok(req!(GetRouteRequest {})).work_revision;
    req!(VerifyAcceptanceRequest { work_revision, citations: [msg!(Citation { condition, todos })] })
}

fn rewording(id: &str) -> Amendment {
    Amendment { acceptance: vec![msg!(Condition { id, text: "Something else." })], ..draft() }
}

#[test]
fn coverage_survives_a_switch_a_handoff_and_a_restart() {
    let mut team = Team::start(&frozen(OPEN_POLICY, WORK));
    let [alice, bob, _] = agents(&team);
    let declared = requirements(&team);
    assert_eq!(declared.iter().map(|one| one.planned.concat()).collect::<Vec<_>>(), ["a", "b"]);
    let fence = alice.acquire("a");
    let fence = alice.ok(req!(TransferLeaseRequest { fence, to_agent: "bob" })).lease.unwrap().fence;
    alice.ok(completing(&alice.acquire("c")));
    bob.ok(req!(ReleaseLeaseRequest { fence }));
    team.daemon.restart();
    assert_eq!(requirements(&team), declared);

    alice.refused(Reason::Forbidden, req!(EditTodoRequest { todo: msg!(TodoSpec { id: "a" }), fields: one("covers") }));
    let successors = vec![msg!(TodoSpec { id: "a2", title: "Another way" })];
    let change = todo_change::Change::Supersede(todo_change::Supersede { successors });
    alice.ok(req!(ChangeTodoRequest { change: msg!(TodoChange { todo: "a", change }) }));
    assert_eq!(requirements(&team)[0].planned, ["a2"]);
}

#[test]
fn a_late_condition_is_shown_exactly_with_the_work_that_covers_it() {
    let conditions: String = (0..30).map(|n| format!("{{ id = 'c{n}', text = 'Clause {n}.' }},")).collect();
    let team = Team::start(&format!("acceptance = [{conditions}]\ntodo = [{{ title = 'a', covers = ['c29'] }}]"));
    let (alice, last) = (team.agent("alice"), Some(msg!(Condition { id: "c29", text: "Clause 29." })));
    let shown = alice.begin().guidance.unwrap().requirements;
    assert_eq!(shown.into_iter().map(|one| one.condition).collect::<Vec<_>>(), std::slice::from_ref(&last));
    assert_eq!((alice.shared().acceptance.pop(), requirements(&alice).pop().unwrap().condition), (last.clone(), last));
}

#[test]
fn a_root_condition_never_changes_and_another_only_by_a_verified_amendment() {
    let team = Team::start(&frozen(&format!("{OPEN_POLICY}, out_of_policy = 'escalate'"), WORK));
    let [alice, bob, _] = agents(&team);
    for escape in [rewording("fast"), Amendment { drop_acceptance: one("fast"), ..draft() }] {
        let proposal = alice.propose(escape);
        assert_eq!(proposal.state(), ProposalState::Rejected, "not even the owner is asked");
    }
    team.refused(Reason::RootIntent, plan(&frozen(OPEN_POLICY, &WORK.replace("is fast", "is slow"))));

    let proposal = alice.propose(Amendment { drop_acceptance: one("docs"), ..draft() });
    assert_eq!(
        (requirements(&team).len(), team.standing("b"), team.standing("a")),
        (2, Standing::Gated, Standing::Ready)
    );
    bob.ok(approving(&proposal));
    alice.commit(&proposal);
    assert_eq!((requirements(&team).len(), team.standing("b")), (1, Standing::Ready));
}

#[test]
fn missing_irrelevant_or_stale_evidence_satisfies_nothing() {
    use RequirementStatus::*;
    let team = Team::start(&frozen(OPEN_POLICY, WORK));
    let alice = team.agent("alice");
    ["a", "c"].into_iter().for_each(|todo| drop(alice.ok(completing(&alice.acquire(todo)))));
    for todos in [&[][..], &["nothing"], &["c"], &["b"]] {
        alice.refused(Reason::Invalid, citing(&alice, "fast", todos));
    }
    assert_eq!(statuses(&team), [Partial, Untested]);
    alice.ok(citing(&alice, "fast", &["a"]));
    assert_eq!(statuses(&team), [Passed, Untested]);
    team.ok(req!(RefuteSourceRequest { todo: "a", reason: "it timed the wrong build", counterevidence: proof() }));
    assert_eq!(statuses(&team), [Stale, Untested]);
    alice.refused(Reason::Invalid, citing(&alice, "fast", &["a"]));
}

#[test]
fn work_done_to_the_old_wording_does_not_cover_the_new() {
    let team = Team::start(&frozen(OPEN_POLICY, WORK));
    let [alice, bob, carol] = agents(&team);
    let proposal = alice.propose(rewording("docs"));
    let late = msg!(TodoSpec { id: "d", title: "d", covers: one("docs") });
    team.ok(req!(AddTodosRequest { todos: [late, msg!(TodoSpec { id: "e", title: "e", covers: one("docs") })] }));
    carol.ok(completing(&carol.acquire("e")));
    let fence = carol.acquire("d");
    bob.ok(approving(&proposal));
    assert_eq!(alice.commit(&proposal).receipt.unwrap().leases[0].impact(), LeaseImpact::Finish);
    carol.ok(completing(&fence));
    assert_eq!(statuses(&team)[1], RequirementStatus::Untested);
}

#[test]
fn one_agents_completion_does_not_close_the_goal() {
    let team = Team::start(&frozen(OPEN_POLICY, WORK));
    let [alice, bob, _] = agents(&team);
    let keeps_open = || team.ok(req!(GetRouteRequest {})).route.unwrap().keeps_open;
    for (agent, todo) in [(&alice, "a"), (&alice, "c"), (&bob, "b")] {
        agent.ok(completing(&agent.acquire(todo)));
    }
    alice.ok(citing(&alice, "fast", &["a"]));
    assert_eq!(keeps_open(), ["acceptance docs is partial"]);
    let proposal = alice.propose(rewording("docs"));
    bob.ok(citing(&bob, "docs", &["b"]));
    assert!(keeps_open().contains(&"1 proposal is pending".to_owned()));
    alice.ok(aborting(&proposal));
    assert_eq!(alice.idle().outlook(), Outlook::Complete);
}
