//! Which agent gets a todo of which tier, and how a todo moves up.

use super::fixture::{Fixture, agent, operation_id, result, todo};
use crate::kernel::{Command, Refusal};
use crate::proto::*;

fn agent_of(tier: u32, id: &str) -> Agent {
    Agent { tier: Some(tier), ..agent(id) }
}

fn todo_of(tier: u32, id: &str) -> TodoSpec {
    TodoSpec { tier: Some(tier), ..todo(id) }
}

fn team() -> [Agent; 3] {
    [agent("cheap"), agent_of(3, "middle"), agent_of(5, "dear")]
}

fn completed() -> TurnResult {
    TurnResult { evidence: vec![Evidence::commit("c1")], ..result(ResultKind::Completed) }
}

/// As many turns in a row as trip the loop breaker.
#[track_caller]
fn stall(goal: &mut Fixture, agent: &str, kind: ResultKind) {
    for _ in 0..3 {
        goal.pass(Duration::from_mins(1));
        goal.work(agent, "a", result(kind));
    }
}

fn set_tier(goal: &mut Fixture, tier: u32) {
    let todo = Some(todo_of(tier, "a"));
    let fields = vec!["tier".into()];
    let edit = EditTodoRequest { goal: "g".into(), operation_id: operation_id(), todo, fields, ..Default::default() };
    goal.execute(edit).unwrap();
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Box<Refusal>>, words: &str) {
    let refusal = outcome.err().expect("it was accepted");
    assert!(refusal.message.contains(words), "{refusal}");
}

#[test]
fn an_agent_leaves_todos_above_its_tier_alone() {
    let mut goal = Fixture::new(team(), [todo_of(4, "hard"), todo_of(2, "fair"), todo("easy")]);
    assert_eq!(goal.decide("cheap").explanations[0].why, "needs an agent of tier 4, and cheap has tier 1");
    assert_refused(goal.begin_on("middle", "hard"), "tier 4");
    let agent = "middle".into();
    let todo = "hard".into();
    let claim = ClaimTodoRequest { goal: "g".into(), operation_id: operation_id(), agent, todo, release: false };
    assert_refused(goal.execute(claim), "tier 4");

    for (agent, todo) in [("cheap", "easy"), ("middle", "fair"), ("dear", "hard")] {
        let contract = goal.begin(agent).unwrap();
        assert_eq!((contract.todo.as_str(), contract.highest_tier), (todo, 5));
    }
}

#[test]
fn a_tier_that_could_mean_nothing_is_refused() {
    let mut goal = Fixture::new(team(), []);
    let gate = Some(Gate { global: true, ..Gate::default() });
    assert_refused(goal.apply(team(), [todo_of(0, "a")]), "todos[0].tier");
    assert_refused(goal.apply([agent_of(10, "x")], []), "agents[0].tier");
    assert_refused(goal.apply(team(), [TodoSpec { gate, ..todo_of(2, "a") }]), "a gate is a question");
    assert_refused(goal.apply(team(), [TodoSpec { claim: "cheap".into(), ..todo_of(2, "a") }]), "lower tier");
}

#[test]
fn a_failing_todo_moves_up_through_the_teams_tiers_before_it_is_blocked() {
    for kind in [ResultKind::Failed, ResultKind::Progress] {
        let mut goal = Fixture::new(team(), [todo("a")]);
        for (agent, next_tier) in [("cheap", 3), ("middle", 5)] {
            stall(&mut goal, agent, kind);
            assert_eq!(goal.todo("a").tier, Some(next_tier));
            assert!(goal.begin(agent).is_none() && goal.attention().is_empty());
            assert_eq!(goal.decide("dear").decision.unwrap().agent.unwrap().action(), Action::Work);
        }
        stall(&mut goal, "dear", kind);
        assert_eq!(goal.todo("a").block.as_ref().unwrap().cause(), BlockCause::LoopBreaker);
    }
}

#[test]
fn a_todo_that_no_stronger_agent_could_take_is_blocked_where_it_is() {
    let with_gpu = Some(Host { capabilities: vec!["gpu".into()], ..Host::default() });
    let agents = [Agent { host: with_gpu, ..agent("cheap") }, agent("peer"), agent_of(2, "dear")];
    for spec in [
        TodoSpec { exclude: vec!["dear".into()], ..todo("a") },
        TodoSpec { capabilities: vec!["gpu".into()], ..todo("a") },
        TodoSpec { claim: "cheap".into(), ..todo("a") },
    ] {
        let mut goal = Fixture::new(agents.clone(), [spec]);
        stall(&mut goal, "cheap", ResultKind::Failed);
        assert_eq!((goal.todo("a").status(), goal.todo("a").tier), (TodoStatus::Blocked, None));
    }
}

#[test]
fn a_plan_keeps_a_raised_tier_until_it_names_another() {
    let mut goal = Fixture::new(team(), [todo("a")]);
    stall(&mut goal, "cheap", ResultKind::Failed);
    goal.apply(team(), [TodoSpec { body: "More.".into(), ..todo("a") }]).unwrap();
    assert_eq!(goal.todo("a").tier, Some(3));
    goal.apply(team(), [todo_of(1, "a")]).unwrap();
    assert_eq!(goal.begin("cheap").unwrap().todo, "a");
}

#[test]
fn a_todo_whose_tier_no_agent_has_is_raised_once() {
    let for_nobody = TodoSpec { capabilities: vec!["gpu".into()], ..todo_of(6, "a") };
    let not_for_dear = TodoSpec { exclude: vec!["dear".into()], ..todo_of(5, "b") };
    let mut goal = Fixture::new(team(), [for_nobody, not_for_dear, todo_of(5, "c")]);
    let attention = goal.attention();
    assert_eq!(Vec::from_iter(attention.iter().map(|item| item.subject.as_str())), ["a", "b"]);
    assert!(attention[0].text.contains("needs an agent of tier 6"), "{attention:?}");
}

#[test]
fn successors_inherit_a_tier_and_an_agent_cannot_lower_it() {
    let mut goal = Fixture::new(team(), [todo_of(3, "a")]);
    let contract = goal.begin("dear").unwrap();
    let lowered = TurnResult { successors: vec![todo_of(2, "b")], ..completed() };
    assert_refused(goal.settle(&contract, lowered), "only the owner may weaken what guards todo a: tier");

    let successors = vec![todo("b"), todo_of(4, "c")];
    let todos = vec![todo("d")];
    goal.settle(&contract, TurnResult { successors, todos, ..completed() }).unwrap();
    assert_eq!(["b", "c", "d"].map(|id| goal.todo(id).tier), [Some(3), Some(4), None]);
}

#[test]
fn todos_of_different_tiers_are_not_twins() {
    let mut goal = Fixture::new(team(), []);
    let todos = [None, Some(2), Some(1)].map(|tier| TodoSpec { tier, id: String::new(), ..todo("a") }).into();
    let add = AddTodosRequest { goal: "g".into(), operation_id: operation_id(), todos, ..Default::default() };
    assert_eq!(goal.run(|tx| add.execute(tx)).unwrap().ids, ["t1", "t2", "t1"]);
}

#[test]
fn raising_a_tier_takes_the_todo_from_a_weaker_agent() {
    for ending in [completed(), result(ResultKind::Progress)] {
        let mut goal = Fixture::new(team(), [todo("a")]);
        goal.work("cheap", "a", result(ResultKind::Progress));
        let contract = goal.begin("cheap").unwrap();
        set_tier(&mut goal, 2);
        goal.settle(&contract, ending).unwrap();
        assert_eq!(goal.begin("middle").unwrap().changed, "It now needs tier 2.");
    }
}

/// The agents whose waiting streams would be woken at once.
fn first_in_line(goal: &Fixture) -> Vec<&'static str> {
    let is_first = |agent: &&str| goal.session(agent, agent).is_first_in_line(&goal.state, goal.now, &|_| true);
    ["cheap", "middle", "dear"].into_iter().filter(is_first).collect()
}

#[test]
fn the_cheapest_free_agent_is_offered_work_first_and_holds_nobody_up() {
    let mut goal = Fixture::new(team(), [todo("a"), todo("b")]);
    assert_eq!(first_in_line(&goal), ["cheap"]);
    goal.begin("cheap").unwrap();
    assert_eq!(first_in_line(&goal), ["middle"]);
    let dear = goal.session("dear", "dear");
    assert_eq!(goal.step(&dear).unwrap().todo, "b");
}

#[test]
fn a_failed_check_is_offered_first_to_the_agent_that_knows_the_work() {
    let mut goal = Fixture::new(team(), [TodoSpec { check: "tests".into(), ..todo("a") }, todo_of(3, "b")]);
    assert_eq!(goal.work("middle", "a", completed()).reason(), Reason::ValidationFailed);
    goal.pass(Duration::from_mins(1));
    assert_eq!(first_in_line(&goal), ["middle"]);
    goal.begin_on("middle", "b").unwrap();
    assert_eq!(first_in_line(&goal), ["cheap"]);
}
