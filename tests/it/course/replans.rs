//! Each trigger, and what settles it.

use super::*;

#[test]
fn an_objective_alone_is_planned_by_one_agent_at_a_time() {
    let (_team, alice, bob) = start(&[CHECKED]);
    bob.ok(set_vision("'acceptance': 'The pole.'"));
    let contract = begin_replan(&alice, Trigger::FrontierExhausted);
    bob.idle();
    alice.settle(&contract, result("replanned", &[ADD_B, OPEN_VISION]));
    assert_eq!(bob.begin().todo, "b");
}

#[test]
fn a_replan_with_no_delta_that_holds_is_a_noop_until_the_breaker_trips() {
    let (team, alice, _) = start(&[CHECKED]);
    let id = alice.decide().agent.unwrap().obligation;
    let false_claim = "'deltas': [{'kind': 'runnable_todo', 'todo': 'nothing'}]";
    for fields in [&[][..], &[false_claim], &["'deltas': [{'kind': 'vision_patch'}]"]] {
        let contract = begin_replan(&alice, Trigger::FrontierExhausted);
        let settlement = alice.settle(&contract, result("replanned", fields));
        assert_eq!((&contract.obligation, settlement.reason()), (&id, Reason::ReplanNoop));
        assert_eq!(settlement.deltas.iter().filter(|delta| !delta.rejected.is_empty()).count(), fields.len());
    }
    alice.idle();
    let attention = team.status().attention.remove(0);
    assert_eq!((attention.kind(), team.spent().turns), (AttentionKind::EscalatedObligation, 0));
    assert_eq!(attention.command, format!("rota goal dismiss {id} --goal g"));
    team.daemon.rota(&attention.command["rota ".len()..]).ok();
    replan_well(&alice, Trigger::FrontierExhausted, &[ADD_B]);
}

#[test]
fn new_words_alone_are_kept_but_cannot_outrun_the_breaker() {
    let (team, alice, _) = start(&[CHECKED]);
    for round in 0..3 {
        replan(&alice, Trigger::FrontierExhausted, &[&format!("'vision': {{'replan_trigger': 'Round {round}.'}}")]);
    }
    assert_eq!(vision(&alice).vision.unwrap().replan_trigger(), "Round 2.");
    assert_eq!(team.status().attention[0].kind(), AttentionKind::EscalatedObligation);
}

#[test]
fn a_dead_end_is_replanned_and_so_is_the_work_that_it_strands() {
    let (_team, alice, _) = start(&[CHECKED]);
    let chain = "'todos': [{'id': 'a', 'title': 'a'}, {'id': 'b', 'title': 'b', 'after': ['a']}]";
    replan_well(&alice, Trigger::FrontierExhausted, &[chain, "'vision': {'summary': 'North.'}"]);
    alice.work("a", result("blocked", &[]));
    replan_well(&alice, Trigger::BlockedTodo, &["'changes': [{'todo': 'a', 'close': 'No way.'}]", UNCHANGED]);
    let give_up = "'changes': [{'todo': 'b', 'block': 'No way.'}, {'todo': 'b', 'close': 'No way.'}]";
    replan_well(&alice, Trigger::BlockedTodo, &[give_up, UNCHANGED]);
    audit(&alice, false);
    begin_replan(&alice, Trigger::AcceptanceFailed);
}

#[test]
fn the_owners_answer_reaches_the_next_replan() {
    let (team, alice, bob) = start(&[CHECKED]);
    let gate = alice.settle(&alice.begin(), result("needs_user", &["'question': 'Which way?'"])).created.concat();
    assert_eq!(bob.idle().state(), QuotaState::OperatorGate);
    team.ok(req!(AnswerGateRequest { gate, verdict: Verdict::Approve, note: "North." }));
    assert_eq!(begin_replan(&bob, Trigger::FrontierExhausted).answers[0].note, "North.");
}

#[test]
fn a_periodic_replan_comes_before_work_and_a_route_that_holds_settles_it() {
    let (_team, alice, _) =
        start(&[CHECKED, "goal.policy.replan_turns = 2", "todo = [{ title = 'a' }, { title = 'b' }, { title = 'c' }]"]);
    alice.work("a", done());
    alice.work("b", done());
    let claim = |todo: &str| format!("'deltas': [{{'kind': 'runnable_todo', 'todo': '{todo}'}}]");
    assert_eq!(replan(&alice, Trigger::Periodic, &[&claim("a")]).reason(), Reason::ReplanNoop);
    replan_well(&alice, Trigger::Periodic, &[&claim("c")]);
    alice.work("c", done());
}

#[test]
fn a_long_chain_counts_only_an_agents_own_todos_and_stays_dismissed() {
    let (team, alice, bob) = start(&[CHECKED]);
    let add = |prefix: &str, count: usize| {
        let todos: Vec<_> = (0..count).map(|n| msg!(TodoSpec { title: format!("{prefix}{n}") })).collect();
        req!(AddTodosRequest { todos })
    };
    team.ok(add("owner", 30));
    alice.ok(add("first", 14));
    assert_eq!(team.status().obligations, []);
    alice.ok(add("next", 1));
    let owed = team.status().obligations.remove(0);
    assert_eq!((owed.trigger(), bob.begin().action()), (Trigger::LongChain, Action::Work));
    team.ok(req!(DismissObligationRequest { obligation: owed.id }));
    alice.ok(add("last", 1));
    assert_eq!(team.status().obligations, []);
}

#[test]
fn a_changed_acceptance_opens_a_replan_that_an_earlier_turn_cannot_answer() {
    let (team, alice, _) = start(&[CHECKED, TODO_A]);
    let reword = |text: &str| team.ok(plan(&[CHECKED.replace("It passes.", text).as_str(), TODO_A].join("\n")));
    reword("It flies.");
    let first = begin_replan(&alice, Trigger::IntentChanged);
    reword("It swims.");
    alice.settle(&first, result("replanned", &[ADD_B, OPEN_VISION]));
    assert_ne!(begin_replan(&alice, Trigger::IntentChanged).obligation, first.obligation);
}

#[test]
fn in_a_finite_plan_a_new_objective_is_replanned_only_by_agents_with_a_vision() {
    let (team, alice, bob) = start(&[TODO_A]);
    alice.ok(set_vision("'acceptance': 'The pole.'"));
    let mut changed = plan(TODO_A);
    changed.plan.as_mut().unwrap().goal.as_mut().unwrap().objective = "Go elsewhere.".into();
    team.ok(changed);
    begin_replan(&alice, Trigger::IntentChanged);
    assert_eq!(bob.begin().todo, "a");
}

#[test]
fn status_decide_and_the_api_show_one_route() {
    let todos = "todo = [{ title = 'a' }, { title = 'b', after = ['a'] }, { title = 'c' }]";
    let (team, alice, _) = start(&[CHECKED, todos]);
    team.daemon.rota("todo block c --reason Stuck").ok();
    let route = team.status().route.unwrap();
    let ids = [&route.frontier, &route.deferred, &route.blockers].map(|sample| sample.as_ref().unwrap().ids.concat());
    assert_eq!((ids, route.passed, route.required), (["a", "b", "c"].map(String::from), 0, 1));
    assert_eq!(team.ok(req!(GetRouteRequest {})).route.unwrap(), route);
    assert_eq!(alice.ok(req!(DecideRequest {})).route.unwrap(), route);
}
