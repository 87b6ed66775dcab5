//! A goal is complete only when everything is, never because its queue looks empty.

use super::*;

const NOBODY_SAID_SO: &str = "no replan has found that nothing more is needed";

#[test]
fn a_finite_plan_ends_with_its_todos_and_no_ceremony() {
    let (_team, alice, _) = start(&[TODO_A]);
    let contract = alice.begin();
    assert_eq!(contract.guidance, None);
    alice.settle(&contract, result("completed", &[EVIDENCE]));
    assert_complete(&alice);
}

#[test]
fn a_pull_request_with_no_readback_monitor_or_successor_is_not_the_end() {
    let (_team, alice, _) = start(&[CHECKED, TODO_A]);
    let opened = "'evidence': [{'kind': 'url', 'ref': 'https://example.com/pull/1'}]";
    alice.work("a", result("completed", &[opened, "'vision': {'summary': 'North.'}"]));
    audit(&alice, true);
    assert_kept_open(&alice, &[NOBODY_SAID_SO]);
    replan_well(&alice, Trigger::FrontierExhausted, &[NO_FOLLOWUP]);
    audit(&alice, true);
    assert_complete(&alice);
}

#[test]
fn a_done_todo_is_not_the_end_while_acceptance_is_unmet_or_a_checkpoint_is_missing() {
    let (_team, alice, bob) = start(&[CHECKED, TODO_A]);
    alice.work("a", result("completed", &[EVIDENCE]));
    audit(&bob, false);
    let contract = begin_replan(&bob, Trigger::AcceptanceFailed);
    assert_eq!(contract.guidance.clone().unwrap().requirements[0].finding.as_ref().unwrap().output, "2 tests failed");
    assert_eq!(bob.settle(&contract, result("replanned", &[NO_FOLLOWUP])).reason(), Reason::ReplanNoop);
    replan_well(&bob, Trigger::AcceptanceFailed, &[ADD_B]);
    bob.work("b", done());
    audit(&bob, true);
    assert_kept_open(&bob, &["alice owes a vision checkpoint"]);
    alice.ok(set_vision("'summary': 'North.'"));
    assert_complete(&bob);
}

#[test]
fn an_outside_effect_is_not_the_end_without_its_writeback_and_spend() {
    let (team, alice, _) = start(&[TODO_A]);
    let contract = alice.begin();
    alice.ok(req!(PrepareEffectRequest { fence: contract.fence.clone(), r#ref: "publish" }));
    assert_kept_open(&alice, &["1 todo is unfinished", "1 lease is live", "1 effect is unresolved"]);
    let epoch = contract.fence.as_ref().unwrap().epoch;
    alice.ok(req!(ResolveEffectRequest { r#ref: "publish", state: EffectState::Committed, epoch }));
    alice.ok(req!(RecordResultRequest { turn: &contract.turn, result: done() }));
    assert_kept_open(&alice, &["1 todo is unfinished", "1 lease is live"]);
    assert_eq!(team.spent().turns, 0);
    alice.settle(&contract, done());
    assert_complete(&alice);
    assert_eq!(team.spent().turns, 1);
}

#[test]
fn an_empty_queue_is_not_the_end_while_a_monitor_a_gate_or_a_successor_remains() {
    for (left, why) in [
        ("'monitor': {'cadence': '1h', 'expires_after': '1d'}", "1 monitor is still watching"),
        ("'gate': {'scope': 'production:goal:*'}", "1 gate is unanswered"),
        ("'resume_when': {'signal': 'merged'}", "1 todo is unfinished"),
    ] {
        let (_team, alice, _) = start(&[TODO_A]);
        alice.work("a", result("completed", &[EVIDENCE, &format!("'successors': [{{'title': 'b', {left}}}]")]));
        assert_kept_open(&alice, &[why]);
    }
}

#[test]
fn a_new_cadence_is_not_claimed_until_its_host_acknowledges_it() {
    let (team, alice, _) = start(&[TODO_A]);
    let contract = alice.begin();
    alice.settle(&contract, done());
    let last_phase = || alice.turn(&contract).phases.last().unwrap().phase();
    assert_eq!((alice.hint().delivery(), last_phase()), (HintDelivery::Pending, Phase::Spend));
    team.ok(req!(AcknowledgeHintRequest { agent: "alice", hint: alice.hint().id }));
    assert_eq!((alice.hint().delivery(), last_phase()), (HintDelivery::Acknowledged, Phase::SchedulerAck));
}

#[test]
fn only_a_hosts_receipt_for_the_final_state_passes_a_check() {
    let (team, alice, bob) = start(&[CHECKED, TODO_A]);
    alice.work("a", done());
    assert!(team.agent("alice").idle().why.contains("rota goal close"));
    let overtaken = alice.begin();
    alice.refused(
        Reason::ReceiptMissing,
        req!(SettleTurnRequest { turn: &overtaken.turn, result: result("answered", &[]) }),
    );
    team.daemon.rota("todo add b --id b").ok();
    bob.work("b", done());
    finish_audit(&alice, &overtaken, true);
    assert_kept_open(&alice, &["acceptance green is untested"]);
    audit(&alice, true);
    assert_complete(&alice);
    assert_eq!(team.spent().turns, 2);
}

#[test]
fn an_audit_that_a_planning_turn_overlapped_proves_nothing() {
    let (_team, alice, bob) = start(&[CHECKED, TODO_A]);
    alice.work("a", done());
    let overlapped = alice.begin();
    bob.ok(set_vision("'acceptance': 'The pole.', 'state': 'closed', 'closed_by': 'a'"));
    replan_well(&bob, Trigger::VisionSuccessor, &["'vision': {'state': 'retired'}"]);
    finish_audit(&alice, &overlapped, true);
    assert_kept_open(&alice, &["acceptance green is untested"]);
    audit(&alice, true);
    assert_complete(&alice);
}

#[test]
fn a_condition_with_no_check_needs_completed_work_that_covers_it() {
    let (_team, alice, _) = start(&[UNCHECKED, "todo = [{ title = 'a', covers = ['docs'] }, { title = 'b' }]"]);
    alice.work("a", done());
    alice.work("b", done());
    assert_kept_open(&alice, &["acceptance docs is partial"]);
    let contract = begin_replan(&alice, Trigger::FrontierExhausted);
    let cite = |todo: &str| {
        let citation = format!("'citations': [{{'condition': 'docs', 'todos': ['{todo}']}}]");
        req!(SettleTurnRequest { turn: &contract.turn, result: result("replanned", &[&citation, NO_FOLLOWUP]) })
    };
    alice.refused(Reason::WritebackRejected, cite("b"));
    alice.ok(cite("a"));
    assert_complete(&alice);
}
