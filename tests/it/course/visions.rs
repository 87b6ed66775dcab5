//! Budgets, patches, states, checkpoints and dreams.

use super::*;

#[test]
fn a_vision_that_is_over_budget_in_three_fields_is_refused_naming_all_three() {
    let (_team, alice, _) = start(&[]);
    let long = |chars: usize| format!("Begin here. {}", "界".repeat(chars - 12));
    let patch = format!("'summary': '{}', 'scope': '{}', 'replan_trigger': '{}'", long(421), long(281), long(241));
    let error = alice.refused(Reason::VisionBudgetExceeded, set_vision(&patch));
    assert_eq!(error.violations.len(), 3);
    for (bad, (field, limit)) in
        error.violations.iter().zip([("summary", 420), ("scope", 280), ("replan_trigger", 240)])
    {
        let expected = format!("has {} characters; the limit is {limit}. Consider: Begin here.", limit + 1);
        assert_eq!((&bad.field, &bad.description), (&format!("patch.{field}"), &expected));
        assert!(error.message.contains(field));
    }
    alice.ok(set_vision(&format!("'summary': '{0}', 'acceptance': '{0}', 'scope': '{1}'", long(420), long(280))));
    let total = alice.refused(Reason::VisionBudgetExceeded, set_vision(&format!("'last_patch': '{}'", long(81))));
    assert!(total.message.contains("total has 1201 characters"), "{total}");
}

#[test]
fn a_result_with_an_over_budget_vision_writes_nothing_and_can_be_repaired() {
    let (_team, alice, _) = start(&[]);
    let contract = alice.begin();
    let long = format!("'vision': {{'summary': '{}'}}", "x".repeat(421));
    let settle = req!(SettleTurnRequest { turn: &contract.turn, result: result("replanned", &[ADD_B, &long]) });
    alice.refused(Reason::VisionBudgetExceeded, settle);
    assert_eq!(alice.settle(&contract, result("replanned", &[ADD_B, OPEN_VISION])).created, ["b"]);
}

#[test]
fn a_vision_needs_its_own_agent_and_a_patch_merges_while_a_packet_replaces() {
    let (team, alice, bob) = start(&[TODO_A]);
    team.refused(Reason::Invalid, set_vision("'summary': 'North.'"));
    bob.refused(Reason::Forbidden, SetVisionRequest { agent: "alice".into(), ..set_vision("'summary': 'South.'") });
    alice.ok(set_vision("'summary': 'North.', 'scope': 'Maps.', 'state': 'completed_current_slice'"));
    alice.ok(set_vision("'acceptance': 'The pole.', 'scope': ''"));
    let merged = "'summary': 'North.', 'acceptance': 'The pole.', 'state': 'completed_current_slice'";
    assert_eq!((vision(&alice).stage(), vision(&alice).vision), (VisionStage::Active, Some(parse(merged))));
    alice.ok(set_vision("'summary': 'East.', 'whole': true"));
    assert_eq!((vision(&alice).vision, vision(&bob).stage()), (Some(parse("'summary': 'East.'")), VisionStage::Unset));
    alice.refused(Reason::Invalid, set_vision("'state': 'all done now'"));
}

#[test]
fn a_closed_stage_needs_a_successor_before_any_todo_and_a_final_state_does_not() {
    for (alias, stored) in [("Satisfied", "vision_closed"), ("closed_no_followup", "no_followup")] {
        let (_team, alice, bob) = start(&[TODO_A]);
        alice.ok(set_vision("'acceptance': 'The pole.'"));
        alice.refused(Reason::Invalid, set_vision(&format!("'state': '{alias}'")));
        alice.ok(set_vision(&format!("'state': '{alias}', 'closed_by': 'commit:abc'")));
        assert_eq!(vision(&alice).vision.unwrap().state, stored);
        assert_eq!(bob.decide().agent.unwrap().todo, "a");
        if stored == "vision_closed" {
            assert_eq!(replan(&alice, Trigger::VisionSuccessor, &[UNCHANGED]).reason(), Reason::ReplanNoop);
            replan_well(&alice, Trigger::VisionSuccessor, &[OPEN_VISION]);
        }
        assert_eq!(alice.begin().todo, "a");
    }
}

#[test]
fn a_replan_that_turns_away_needs_a_path_delta() {
    let (_team, alice, _) = start(&[]);
    alice.ok(set_vision("'summary': 'South.'"));
    let contract = alice.begin();
    let settle =
        |vision: &str| req!(SettleTurnRequest { turn: &contract.turn, result: result("replanned", &[ADD_B, vision]) });
    let path = |outcome: &str| {
        let path = "'prior_assumption': 'South.', 'observed_reality': 'Sea.', 'changed': ['Turn.']";
        format!("'vision': {{'summary': 'North.', 'path': {{'outcome': '{outcome}', {path}}}}}")
    };
    alice.refused(Reason::WritebackRejected, settle(OPEN_VISION));
    alice.refused(Reason::WritebackRejected, settle(&path("continue")));
    alice.ok(req!(RecordResultRequest { turn: &contract.turn, result: settle(&path("replan")).result }));
    assert_eq!(vision(&alice).stage(), VisionStage::PatchProposed);
    alice.ok(settle(&path("replan")));
    assert_eq!(vision(&alice).vision.unwrap().path.unwrap().observed_reality, "Sea.");
}

#[test]
fn every_closeout_has_one_of_five_checkpoints_and_only_three_make_up_for_a_missing_one() {
    use CheckpointDecision::*;
    let todos: String = (0..7).map(|n| format!("{{ title = 'n{n}' }},")).collect();
    let (_team, alice, _) = start(&[CHECKED, &format!("todo = [{todos}]")]);
    let deferred = result("deferred", &["'resume_when': {'signal': 'go'}"]);
    for (result, decision, missing) in [
        (result("completed", &[EVIDENCE, UNCHANGED]), MissingRequired, true),
        (deferred, NotRequired, true),
        (result("completed", &[EVIDENCE, OPEN_VISION]), Patched, false),
        (result("completed", &[EVIDENCE]), MissingRequired, true),
        (result("completed", &[EVIDENCE, UNCHANGED]), UnchangedWithReason, false),
        (result("completed", &[EVIDENCE]), MissingRequired, true),
        (done(), RetiredOrSuperseded, false),
    ] {
        let settlement = alice.settle(&alice.begin(), result);
        assert_eq!((settlement.checkpoint(), vision(&alice).checkpoint_missing), (decision, missing));
    }
}

#[test]
fn a_vision_written_during_a_turn_is_its_checkpoint() {
    let (_team, alice, _) = start(&[CHECKED, TODO_A]);
    let contract = alice.begin();
    alice.ok(set_vision("'summary': 'North.'"));
    assert_eq!(alice.settle(&contract, result("completed", &[EVIDENCE])).checkpoint(), CheckpointDecision::Patched);
}

#[test]
fn a_missing_checkpoint_is_its_own_agents_gap_alone() {
    let (_team, alice, bob) = start(&[CHECKED, "todo = [{ title = 'a' }, { title = 'b', claim = 'bob' }]"]);
    alice.work("a", result("completed", &[EVIDENCE]));
    let gaps = |agent: &Api| agent.ok(req!(DecideRequest {})).route.unwrap().gaps;
    assert_eq!(gaps(&alice), ["alice owes a vision checkpoint", "acceptance green is untested"]);
    assert_eq!(gaps(&bob), ["acceptance green is untested"]);
    bob.work("b", result("deferred", &["'resume_when': {'signal': 'go'}", OPEN_VISION]));
    bob.idle();
    replan_well(&alice, Trigger::CheckpointMissing, &["'vision': {'summary': 'North.'}"]);
    alice.idle();
}

#[test]
fn a_dream_changes_nothing_until_it_is_approved_and_then_needs_a_route() {
    let (team, alice, bob) = start(&[TODO_A]);
    let dream = || {
        req!(ProposeDreamRequest {
            for_agent: "alice",
            summary: "Try east.",
            patch: parse::<Vision>("'scope': 'East.'")
        })
    };
    alice.ok(set_vision("'summary': 'North.'"));
    bob.refused(Reason::Forbidden, dream());
    alice.ok(set_vision("'dreaming_policy': 'When idle.'"));
    let id = bob.ok(dream()).dream.unwrap().id;
    assert_eq!((vision(&alice).stage(), vision(&alice).vision.unwrap().scope), (VisionStage::DreamProposed, None));
    assert_eq!(alice.decide().agent.unwrap().todo, "a");
    team.ok(req!(AnswerDreamRequest { agent: "alice", dream: &id, approve: true }));
    let contract = begin_replan(&alice, Trigger::DreamApproved);
    assert_eq!(contract.guidance.clone().unwrap().dream.unwrap().id, id);
    alice.settle(&contract, result("replanned", &[ADD_B, UNCHANGED]));
    assert_eq!((vision(&alice).dream, team.status().obligations), (None, vec![]));
}

#[test]
fn a_contract_carries_the_audit_and_stays_under_2_kb_plus_the_vision() {
    let todos: String = (0..2_000).map(|n| format!("{{ title = 'Accept form {n}', covers = ['green'] }},")).collect();
    let reading = "reading = [{ ref = 'docs/grammar.md', note = 'The grammar.' }]";
    let (_team, alice, bob) = start(&[CHECKED, reading, "goal.check = 'tests'", &format!("todo = [{todos}]")]);
    alice.ok(set_vision(&format!("'summary': '{0}', 'acceptance': '{0}'", "x".repeat(400))));
    let deferred = result("deferred", &["'resume_when': {'signal': 'go'}"]);
    let (own, _) = (alice.settle(&alice.begin(), deferred.clone()), bob.settle(&bob.begin(), deferred));
    let log = alice.ok(req!(ReadEvidenceRequest {}));
    assert_eq!((log.entries.len(), &log.entries[0].turn, log.reading.len()), (1, &own.turn, 1));

    let contract = alice.begin();
    let guidance = contract.guidance.clone().unwrap();
    assert!(guidance.audit.contains("audit the acceptance"));
    assert_eq!((guidance.requirements.len(), guidance.reading), (1, log.reading));
    let bytes = json::to_json(&contract).unwrap().len() - json::to_json(&guidance.vision.unwrap()).unwrap().len();
    assert!(bytes < 2_000, "{bytes}");
}
