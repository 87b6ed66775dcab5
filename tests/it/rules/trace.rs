//! One whole turn beside an open gate, the three ways in which it can fail, and what happens when an agent is wrong.

use super::*;
use crate::harness::team::Stepped;

fn docs_beside_a_gated_homepage() -> (Team<Stepped>, Api) {
    let team = Team::stepped(
        "checks.build = 'make docs'
        todo = [{ title = 'homepage', needs = ['publish:action:homepage'] }, { title = 'docs', check = 'build' }]
        gate = [{ id = 'publish', question = 'Publish the homepage?', scope = 'publish:action:homepage' }]",
    );
    let alice = team.host("alice");
    (team, alice)
}

#[test]
fn one_complete_transition() {
    let (team, alice) = docs_beside_a_gated_homepage();
    let gate = team.todo("publish");
    assert_eq!((team.standing("docs"), team.standing("homepage")), (Standing::Ready, Standing::Gated));

    let decision = alice.decide();
    assert_eq!(decision.state(), QuotaState::Eligible);
    let (user, agent) = (decision.user.unwrap(), decision.agent.unwrap());
    assert!(user.action_required && agent.must_attempt);
    assert_eq!((user.questions[0].gate.as_str(), agent.todo.as_str()), ("publish", "docs"));

    let contract = alice.begin();
    assert_eq!([&contract.goal, &contract.agent, &contract.todo], [GOAL, "alice", "docs"]);
    assert_eq!((&contract.user, team.spent().turns), (&Some(user), 0));

    let attestation = Attestation { anchors: vec![commit("abc")], ..checked(&contract, true) };
    let settled = alice.ok(SettleTurnRequest { attestation: Some(attestation), ..settling(&contract, done()) });
    let closing = team.todo("docs").closing.unwrap();
    assert_eq!((closing.verified, closing.evidence), (true, vec![Evidence { attested: true, ..commit("abc") }]));
    assert_eq!((closing.no_followup.as_str(), team.spent().turns), ("that is all", 1));

    let hint = settled.hint.unwrap();
    assert_eq!((hint.action(), hint.interval), (HintAction::WaitForUser, Some(mins(30))));
    assert_eq!(alice.ok(acknowledge(&hint)).hint.unwrap().delivery(), HintDelivery::Acknowledged);
    let all = "host_execute typed_result validation writeback spend scheduler_apply scheduler_ack";
    assert_eq!(phases(&team.turn(&contract)), all);

    assert_eq!(team.status().progress, Some(msg!(Progress { verified: 1_u64, gated: 1_u64 })));
    assert_eq!((attention(&team), team.todo("publish")), (vec![(AttentionKind::Question, "publish".into())], gate));
}

#[test]
fn a_failed_validation_stops_before_writeback() {
    let (team, alice) = docs_beside_a_gated_homepage();
    let contract = alice.begin();
    alice.attest(&contract, TurnResult { successors: vec![spec("next")], ..done() }, checked(&contract, false));

    assert_eq!(phases(&team.turn(&contract)), "host_execute typed_result validation!");
    assert_eq!((team.todo("docs").status(), team.spent().turns), (TodoStatus::Open, 0));
    team.refused(Reason::NotFound, req!(GetTodoRequest { todo: "next" }));
}

#[test]
fn a_rejected_writeback_stops_before_spend_and_can_be_repaired() {
    let (team, alice) = docs_beside_a_gated_homepage();
    let contract = alice.begin();
    let todos = vec![TodoSpec { after: strings(["missing"]), ..spec("next") }];
    let request = settling(&contract, TurnResult { todos, ..done() });
    alice.refused(
        Reason::WritebackRejected,
        SettleTurnRequest { attestation: Some(checked(&contract, true)), ..request },
    );
    assert_eq!((team.standing("docs"), team.spent()), (Standing::Running, Tally::default()));

    alice.attest(&contract, done(), checked(&contract, true));
    assert_eq!(team.spent().turns, 1);
}

#[test]
fn a_failed_timer_update_leaves_a_failure_receipt_and_is_retried() {
    let (team, alice) = docs_beside_a_gated_homepage();
    let contract = alice.begin();
    alice.attest(&contract, done(), checked(&contract, true));
    assert_eq!(alice.ok(fail(&alice.hint())).hint.unwrap().delivery(), HintDelivery::BackingOff);
    assert!(phases(&team.turn(&contract)).ends_with("spend scheduler_apply!"));

    team.pass_secs(10);
    assert_eq!(alice.hint().delivery(), HintDelivery::Pending);
    alice.ok(acknowledge(&alice.hint()));
    assert!(phases(&team.turn(&contract)).ends_with("scheduler_apply! scheduler_apply scheduler_ack"));
}

#[test]
fn an_invalid_proposal_writes_nothing_and_every_bad_field_is_named() {
    let (_team, alice) = docs_beside_a_gated_homepage();
    let bad = msg!(TodoSpec { id: "no good", check: "missing", writes: strings(["/etc"]) });
    let error = alice.refused(Reason::Invalid, req!(AddTodosRequest { todos: [spec("good"), bad] }));
    let fields: Vec<_> = error.violations.iter().map(|violation| &violation.field).collect();
    assert_eq!(fields, ["todos[1].id", "todos[1].title", "todos[1].writes[0]", "todos[1].check"]);
    alice.refused(Reason::NotSelectable, req!(BeginTurnRequest { todo: "homepage" }));
}

#[test]
fn an_edit_of_what_has_changed_since_it_was_read_needs_a_rebase() {
    let (team, alice) = docs_beside_a_gated_homepage();
    let edit = |version: u64| req!(EditTodoRequest { todo: spec("docs"), fields: strings(["title"]), version });
    let read = alice.todo("docs").version;
    team.ok(edit(read));
    alice.refused(Reason::NeedsRebase, edit(read));
    alice.ok(edit(alice.todo("docs").version));
}

#[test]
fn what_is_shown_is_derived_again_from_the_records_after_a_restart() {
    let mut team = Team::start(
        "todo = [{ title = 'a' }, { title = 'b', after = ['a'] }, { title = 'c', needs = ['prod:action:x'] },
                 { title = 'd', resume_when.signal = 'go' }, { title = 'e', unblocks = 'b' }]",
    );
    team.agent("alice").begin();
    let shown = |team: &Api| (team.ok(req!(ListTodosRequest {})), team.status().progress, team.status().attention);
    let before = shown(&team);
    team.daemon.restart();
    assert_eq!(shown(&team), before);
}
