//! Claims, leases and write scopes.

use super::*;

fn lease_for(api: &Api, seconds: i64) -> Fence {
    api.ok(req!(AcquireLeaseRequest { todo: "a", ttl: secs(seconds) })).lease.unwrap().fence.unwrap()
}

fn renew(fence: &Fence) -> RenewLeaseRequest {
    req!(RenewLeaseRequest { fence: fence.clone() })
}

#[test]
fn of_eight_who_claim_or_lease_at_once_one_wins_and_seven_learn_who() {
    let names: Vec<_> = (0..8).map(|n| format!("agent{n}")).collect();
    let agents: String = names.iter().map(|id| format!("{{ id = '{id}' }},")).collect();
    let team = Team::start(&format!("{TWO_TODOS}\nagent = [{agents}]"));
    let agents: Vec<_> = names.iter().map(|name| team.agent(name)).collect();

    let claims = at_once(&agents, |agent| agent.call(req!(ClaimTodoRequest { todo: "a" })).err());
    let leases = at_once(&agents, |agent| agent.call(req!(AcquireLeaseRequest { todo: "b" })).err());

    let (claimant, holder) = (team.todo("a").claim.unwrap().agent, team.todo("b").lease.unwrap().agent);
    for (errors, reason, winner) in [(claims, Reason::Claimed, claimant), (leases, Reason::LeaseHeld, holder)] {
        let told: Vec<_> = errors.iter().flatten().map(|error| (error.reason, &error.metadata["holder"])).collect();
        assert_eq!(told, [(reason, &winner); 7]);
    }
}

#[test]
fn an_earlier_holder_of_the_same_name_is_refused_also_after_a_restart() {
    let mut team = Team::start(ONE_TODO);
    let alice = team.agent("alice");
    let first = alice.acquire("a");
    alice.ok(release(first.clone()));
    let second = alice.acquire("a");

    alice.refused(Reason::LeaseHeld, req!(AcquireLeaseRequest { todo: "a" }));
    alice.refused(Reason::StaleEpoch, complete(&first));
    team.daemon.restart();
    alice.refused(Reason::StaleEpoch, complete(&first));
    alice.refused(Reason::StaleEpoch, renew(&first));
    alice.refused(Reason::StaleEpoch, ChangeTodoRequest { epoch: first.epoch, ..change("a", block()) });
    alice.ok(complete(&second));
}

#[test]
fn a_renewal_keeps_the_epoch_and_an_expired_lease_cannot_be_renewed() {
    let team = Team::stepped(ONE_TODO);
    let alice = team.agent("alice");
    let fence = lease_for(&alice, 10);
    team.pass_secs(9);
    let renewed = alice.ok(renew(&fence)).lease.unwrap();
    assert_eq!((renewed.fence.as_ref(), renewed.expires_at), (Some(&fence), Some(team.now() + secs(10))));

    team.pass_secs(10);
    alice.refused(Reason::StaleEpoch, renew(&fence));
    for ttl in [Duration::from_millis(999), Duration::from_hours(25)] {
        alice.refused(Reason::Invalid, req!(AcquireLeaseRequest { todo: "a", ttl }));
    }
}

#[test]
fn a_sleep_past_the_ttl_gives_the_holder_grace_once_for_each_renewal() {
    let team = Team::stepped(ONE_TODO);
    let (alice, bob) = (team.agent("alice"), team.agent("bob"));
    let fence = lease_for(&alice, 60);
    for _ in 0..2 {
        alice.ok(renew(&fence));
        team.jump(mins(90));
        bob.refused(Reason::LeaseHeld, req!(AcquireLeaseRequest { todo: "a" }));
        assert_eq!(team.todo("a").lease.unwrap().expires_at, Some(team.now() + secs(30)));
    }

    team.jump(mins(90));
    bob.acquire("a");
    alice.refused(Reason::StaleEpoch, complete(&fence));
}

#[test]
fn a_step_of_the_wall_clock_neither_shortens_nor_stretches_a_lease() {
    for step in [mins(60), mins(-60)] {
        let team = Team::stepped(ONE_TODO);
        lease_for(&team.agent("alice"), 60);
        team.pass_secs(10);
        team.set_clock_by(step);
        team.pass_secs(49);
        assert_eq!(team.standing("a"), Standing::Running);
        team.pass_secs(1);
        assert_eq!(team.standing("a"), Standing::Ready);
    }
}

#[test]
fn the_todo_of_an_agent_that_died_goes_to_another_by_itself() {
    let team = Team::start(ONE_TODO);
    let (alice, bob) = (team.host("alice"), team.host("bob"));
    let lost = alice.ok(req!(BeginTurnRequest { ttl: secs(1) })).contract.unwrap();

    let contract = bob.serve("bob").contract();
    assert_eq!((contract.todo.as_str(), &contract.attempts[0].turn), ("a", &lost.turn));
    assert!(contract.attempts[0].failure.starts_with("abandoned"));
    assert_eq!(team.turn(&lost).state(), TurnState::Abandoned);
    alice.refused(Reason::StaleEpoch, settling(&lost, done()));
}

#[test]
fn a_hung_host_cannot_renew_its_turn_for_ever() {
    let team = Team::stepped(&format!("goal.policy = {{ turn_timeout = '5s', check_timeout = '5s' }}\n{ONE_TODO}"));
    let alice = team.host("alice");
    let fence = alice.ok(req!(BeginTurnRequest { ttl: secs(5) })).contract.unwrap().fence.unwrap();
    // The turn, its check, the check's rerun, and one more ttl.
    for _ in 0..19 {
        team.pass_secs(1);
        alice.ok(renew(&fence));
    }
    team.pass_secs(1);
    alice.refused(Reason::StaleEpoch, renew(&fence));
    team.pass_secs(5);
    assert_eq!(team.standing("a"), Standing::Ready);
}

#[test]
fn a_transfer_fences_the_giver_and_abandons_its_turn() {
    let team = Team::start("todo = [{ title = 'a', exclude = ['carol'] }]");
    let (alice, bob) = (team.agent("alice"), team.agent("bob"));
    let contract = alice.begin();
    let transfer = |to_agent: &str| req!(TransferLeaseRequest { fence: contract.fence.clone(), to_agent });
    alice.refused(Reason::NotSelectable, transfer("carol"));

    let fence = alice.ok(transfer("bob")).lease.unwrap().fence.unwrap();
    assert!(fence.epoch > epoch(&contract));
    alice.refused(Reason::StaleEpoch, settling(&contract, done()));
    bob.ok(complete(&fence));
}

#[test]
fn revoking_or_any_change_of_status_ends_a_lease() {
    let team = Team::start(&many_todos(4));
    let alice = team.agent("alice");
    let fences = ["n0", "n1", "n2", "n3"].map(|todo| alice.acquire(todo));
    team.ok(req!(RevokeLeaseRequest { todo: "n0" }));
    team.ok(change("n1", block()));
    team.ok(change("n2", defer(When::Signal("go".into()))));
    team.ok(change("n3", supersede(spec("other"))));

    assert_eq!(team.status().leases, []);
    for fence in &fences {
        alice.refused(Reason::StaleEpoch, renew(fence));
    }
}

#[test]
fn todos_whose_write_scopes_overlap_never_run_together() {
    let team = Team::start(
        "todo = [{ title = 'a', writes = ['src'] }, { title = 'inside', writes = ['src/*.rs'] },
                 { title = 'beside', writes = ['src2'] }, { title = 'none' }]",
    );
    let [alice, bob, carol] = ["alice", "bob", "carol"].map(|name| team.agent(name));
    let first = alice.begin();
    assert_eq!([bob.begin().todo, carol.begin().todo], ["beside", "none"]);
    let error = bob.refused(Reason::NotSelectable, req!(AcquireLeaseRequest { todo: "inside" }));
    assert!(error.message.contains("alice"), "{error}");

    alice.settle(&first, done());
    assert_eq!(alice.begin().todo, "inside");
}

#[test]
fn a_claim_made_by_a_turn_lapses_and_an_explicit_one_lasts() {
    let team = Team::stepped(TWO_TODOS);
    let (alice, bob) = (team.agent("alice"), team.agent("bob"));
    alice.work("a", result(ResultKind::Progress));
    alice.ok(req!(ClaimTodoRequest { todo: "b" }));
    team.jump(mins(29));
    bob.idle();

    team.jump(mins(1));
    bob.work("a", done());
    bob.idle();
    team.ok(req!(ClaimTodoRequest { todo: "b", release: true }));
    bob.work("b", done());
}

#[test]
fn a_long_ttl_does_not_carry_a_turn_past_its_timeout() {
    let team = Team::stepped(&format!("goal.policy = {{ turn_timeout = '5m', check_timeout = '2m' }}\n{ONE_TODO}"));
    let alice = team.host("alice");
    let contract = alice.ok(req!(BeginTurnRequest { ttl: mins(600) })).contract.unwrap();
    assert_eq!(contract.lease_ttl, Some(mins(10)));

    team.jump(mins(4));
    let lease = alice.ok(req!(RenewLeaseRequest { fence: contract.fence, ttl: mins(600) })).lease.unwrap();
    assert_eq!((lease.ttl, lease.expires_at), (Some(mins(6)), lease.renewable_until));
}

#[test]
fn a_step_of_the_clock_does_not_end_a_turns_claim() {
    let team = Team::stepped(ONE_TODO);
    team.host("alice").work("a", result(ResultKind::Progress));
    team.set_clock_by(mins(60));
    assert_eq!(team.todo("a").claim.unwrap().lapses_at, Some(team.now() + mins(30)));
}
