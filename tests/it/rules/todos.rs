//! A todo's four statuses, and the moves between them that are refused.

use super::*;

#[test]
fn every_move_outside_the_lifecycle_is_refused_even_for_the_owner() {
    let team = Team::start(
        "todo = [{ title = 'open' }, { title = 'blocked' }, { title = 'done' }, { title = 'superseded' },
                 { title = 'deferred', resume_when.signal = 'go' }]",
    );
    team.ok(change("blocked", block()));
    team.ok(complete_unleased("done"));
    team.ok(change("superseded", supersede(spec("successor"))));

    let later = || defer(When::Delay(mins(5)));
    let any = || vec![block(), later(), reopen(), close(), supersede(spec("other"))];
    for (todo, moves) in [
        ("open", vec![reopen(), close()]),
        ("blocked", vec![block(), later()]),
        ("deferred", vec![block(), later()]),
        ("done", any()),
        ("superseded", any()),
    ] {
        for illegal in moves {
            team.refused(Reason::IllegalTransition, change(todo, illegal));
        }
        if todo != "open" {
            team.refused(Reason::IllegalTransition, complete_unleased(todo));
            team.refused(Reason::NotSelectable, req!(AcquireLeaseRequest { agent: "alice", todo }));
        }
    }
}

#[test]
fn completion_needs_evidence_and_without_a_check_is_unverified() {
    let team = Team::start("todo = [{ title = 'a' }, { title = 'b', after = ['a'] }]");
    team.refused(Reason::EvidenceRequired, CompleteTodoRequest { evidence: vec![], ..complete_unleased("a") });
    team.refused(Reason::NotSelectable, complete_unleased("b"));
    team.agent("alice").refused(Reason::StaleEpoch, complete_unleased("a"));

    assert!(!team.ok(complete_unleased("a")).todo.unwrap().succession_gap, "a dependant counts as a successor");
    assert!(team.ok(complete_unleased("b")).todo.unwrap().succession_gap);
    assert_eq!(team.status().progress, Some(msg!(Progress { unverified: 2_u64 })));
}

#[test]
fn a_claim_is_not_a_lease_and_no_status_can_be_written() {
    let team = Team::start(ONE_TODO);
    let alice = team.agent("alice");
    assert_eq!(alice.ok(req!(ClaimTodoRequest { todo: "a" })).todo.unwrap().standing(), Standing::Ready);
    alice.refused(Reason::StaleEpoch, complete_unleased("a"));
    for field in ["status", "standing", "handoff"] {
        team.refused(Reason::Invalid, req!(EditTodoRequest { todo: spec("a"), fields: strings([field]) }));
    }
    alice.begin();
    assert_eq!((team.todo("a").status(), team.standing("a")), (TodoStatus::Open, Standing::Running));
}

#[test]
fn a_block_needs_a_reason_and_a_deferral_a_condition() {
    let team = Team::start(ONE_TODO);
    team.refused(Reason::Invalid, change("a", Change::Block(" ".into())));
    team.refused(Reason::Invalid, change("a", Change::Defer(ResumeCondition::default())));
    let alice = team.agent("alice");
    alice.refused(Reason::Invalid, settling(&alice.begin(), result(ResultKind::Deferred)));
}

#[test]
fn a_superseded_todo_is_kept_and_its_id_is_not_free() {
    let team = Team::start(ONE_TODO);
    team.ok(change("a", supersede(spec("b"))));
    let closing = team.todo("a").closing.unwrap();
    assert_eq!((closing.outcome(), closing.successors), (Outcome::Superseded, strings(["b"])));
    team.refused(Reason::Invalid, add(spec("a")));
    team.ok(add(TodoSpec { after: strings(["a"]), ..spec("late") }));
    assert_eq!(team.todo("late").after, ["b"]);
}

#[test]
fn a_todo_closed_while_blocked_does_not_satisfy_its_dependants() {
    let team = Team::start("todo = [{ title = 'a' }, { title = 'b', after = ['a'] }]");
    team.ok(change("a", block()));
    team.ok(change("a", close()));
    team.agent("alice").idle();
    assert_eq!(attention(&team), [(AttentionKind::StuckTodo, "b".into())]);
}

#[test]
fn a_cycle_is_refused_and_shown() {
    let team = Team::start("todo = [{ title = 'a' }, { title = 'b', after = ['a'] }]");
    let todo = TodoSpec { after: strings(["b"]), ..spec("a") };
    let error = team.refused(Reason::Invalid, req!(EditTodoRequest { todo, fields: strings(["after"]) }));
    assert!(error.message.contains("a -> b -> a"), "{error}");
    team.refused(Reason::Invalid, change("a", defer(When::Todo("b".into()))));
    team.refused(Reason::Invalid, change("a", supersede(TodoSpec { after: strings(["b"]), ..spec("c") })));
    team.refused(Reason::Invalid, add(TodoSpec { after: strings(["b"]), unblocks: "a".into(), ..spec("c") }));
}
