//! The loop breaker, and the replans that it opens.

use super::*;

fn anchored(id: &str) -> Attestation {
    msg!(Attestation { anchors: [commit(id)] })
}

/// Takes turns that bring nothing, until `a` is blocked.
fn stall(host: &Api) {
    for action in [Action::Work, Action::Work, Action::Recover] {
        let contract = host.begin();
        assert_eq!(contract.action(), action);
        host.settle(&contract, result(ResultKind::Progress));
    }
    assert_eq!(host.todo("a").block.unwrap().cause(), BlockCause::LoopBreaker);
}

#[test]
fn failures_retry_at_doubling_delays_then_get_a_recovery_turn_then_a_replan() {
    let team = Team::stepped(ONE_TODO);
    let alice = team.host("alice");
    for (delay_secs, waiting) in [(5, QuotaState::Waiting), (10, QuotaState::FocusWait)] {
        alice.work("a", result(ResultKind::Failed));
        team.pass_secs(delay_secs - 1);
        assert_eq!(alice.idle().state(), waiting);
        team.pass_secs(1);
    }
    let recovery = alice.begin();
    assert_eq!((recovery.action(), recovery.attempts.len()), (Action::Recover, 2));
    assert_eq!(alice.settle(&recovery, result(ResultKind::Failed)).todo_status(), TodoStatus::Blocked);

    let replan = alice.begin();
    assert_eq!(replan.action(), Action::Replan);
    team.host("bob").idle();
    alice.settle(&replan, changing(ResultKind::Replanned, "a", supersede(spec("b"))));
    alice.work("b", done());
}

#[test]
fn only_an_attested_anchor_not_seen_before_is_new_evidence() {
    let team = Team::start(ONE_TODO);
    let alice = team.host("alice");
    let progress = TurnResult { evidence: vec![commit("my-word")], ..result(ResultKind::Progress) };
    alice.attest(&alice.begin(), progress.clone(), anchored("one"));
    alice.attest(&alice.begin(), progress.clone(), anchored("one"));
    alice.work("a", progress.clone());
    assert_eq!(alice.decide().state(), QuotaState::FocusWait);

    alice.attest(&alice.begin(), progress, anchored("two"));
    assert_eq!(alice.decide().state(), QuotaState::Eligible);
}

#[test]
fn twenty_turns_in_all_or_five_abandoned_in_a_row_block_a_todo() {
    let team = Team::start("agent = [{ id = 'alice', plans = false }]\ntodo = [{ title = 'a' }, { title = 'b' }]");
    let alice = team.host("alice");
    for n in 0..20 {
        assert_eq!(team.standing("a"), Standing::Ready);
        alice.attest(&alice.begin(), result(ResultKind::Progress), anchored(&n.to_string()));
    }
    for _ in 0..5 {
        assert_eq!(team.standing("b"), Standing::Ready);
        alice.ok(release(alice.begin().fence));
    }
    assert_eq!((team.standing("a"), team.standing("b")), (Standing::Blocked, Standing::Blocked));
    // A worker is handed no replan.
    assert_eq!((alice.idle().state(), team.status().obligations.len()), (QuotaState::Waiting, 2));
}

#[test]
fn an_outage_or_a_providers_fault_never_counts_against_a_todo() {
    let team = Team::stepped(&format!("goal.policy = {{ abandoned_turns = 1, todo_turns = 1 }}\n{ONE_TODO}"));
    let alice = team.host("alice");
    alice.ok(req!(BeginTurnRequest { ttl: secs(2) }));
    team.jump(mins(5));
    team.pass_secs(3);
    alice.work("a", provider_down(FaultKind::Outage, None));
    assert_eq!(team.host("bob").begin().action(), Action::Work);
}

#[test]
fn only_the_owner_reopens_what_the_breaker_blocked() {
    let team = Team::start(ONE_TODO);
    let alice = team.host("alice");
    stall(&alice);
    alice.refused(Reason::Forbidden, change("a", reopen()));
    team.ok(change("a", reopen()));
    assert_eq!(team.status().obligations, []);
    stall(&alice);
}

#[test]
fn saying_replanned_clears_nothing_and_in_the_end_the_owner_is_told() {
    let team = Team::stepped(ONE_TODO);
    let alice = team.host("alice");
    stall(&alice);
    let owed = team.status().obligations.remove(0).id;
    for _ in 0..3 {
        let contract = alice.begin();
        assert_eq!(contract.obligation, owed);
        assert_eq!(alice.settle(&contract, result(ResultKind::Replanned)).reason(), Reason::ReplanNoop);
        team.jump(mins(1));
    }
    alice.idle();
    assert!(attention(&team).contains(&(AttentionKind::EscalatedObligation, owed)));
}

#[test]
fn an_obligation_goes_to_whoever_may_change_its_todo() {
    let team = Team::start(
        "todo = [{ title = 'a', claim = 'alice' }, { title = 'b', claim = 'alice', resume_when.signal = 'go' }]",
    );
    let (alice, bob) = (team.host("alice"), team.host("bob"));
    stall(&alice);
    team.ok(req!(RaiseSignalRequest { signal: "go" }));
    bob.idle();

    for todo in ["a", "b"] {
        team.ok(req!(ClaimTodoRequest { todo, release: true }));
        bob.ok(req!(ClaimTodoRequest { todo }));
    }
    alice.idle();
    bob.work("b", changing(ResultKind::Answered, "b", reopen()));
    bob.work("a", changing(ResultKind::Replanned, "a", supersede(spec("c"))));
}

#[test]
fn only_the_owners_handoff_lifts_the_breakers_block() {
    let team = Team::start(ONE_TODO);
    let alice = team.host("alice");
    stall(&alice);
    for (author, handoff, standing) in [(&alice, "hers", Standing::Blocked), (&*team, "owners", Standing::Ready)] {
        author.ok(add(TodoSpec { unblocks: "a".into(), ..spec(handoff) }));
        team.ok(complete_unleased(handoff));
        assert_eq!(team.standing("a"), standing);
    }
}

#[test]
fn a_replan_that_only_brings_its_obligation_back_is_a_failure() {
    let team = Team::start("acceptance = [{ id = 'told', text = 'It is told.' }]\ntodo = [{ title = 'a' }]");
    let alice = team.host("alice");
    alice.work("a", result(ResultKind::Blocked));
    let changes = [reopen(), block()].map(|change| msg!(TodoChange { todo: "a", change })).into();
    let settlement = alice.settle(&alice.begin(), TurnResult { changes, ..result(ResultKind::Replanned) });
    assert_eq!(settlement.reason(), Reason::ReplanNoop);
}
