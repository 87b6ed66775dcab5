//! A field that would have no effect is refused by name.

use super::fixture::{Fixture, agent, todo};
use crate::kernel::{Command, Query};
use crate::proto::*;

fn one_agent_and_one_todo() -> Fixture {
    Fixture::new([agent("alice")], [todo("a")])
}

#[test]
fn hints_are_asked_for_by_agent_or_by_among() {
    let mut goal = one_agent_and_one_todo();
    let both = WatchHintsRequest { goal: "g".into(), agent: "alice".into(), among: vec!["alice".into()] };
    goal.refuses("among", |tx| both.answer(tx.asking()));

    let by_agent = WatchHintsRequest { among: Vec::new(), ..both.clone() };
    let by_among = WatchHintsRequest { agent: String::new(), ..both };
    for request in [by_agent, by_among] {
        assert_eq!(goal.run(|tx| request.answer(tx.asking())).unwrap().hints.len(), 1);
    }
}

#[test]
fn a_decision_has_pages_only_when_it_explains() {
    let mut goal = one_agent_and_one_todo();
    let page = Some(Page { size: 1, ..Page::default() });
    let paged = DecideRequest { goal: "g".into(), agent: "alice".into(), page, ..Default::default() };
    goal.refuses("page", |tx| paged.answer(tx.asking()));

    let explained = DecideRequest { explain: true, ..paged };
    assert_eq!(goal.run(|tx| explained.answer(tx.asking())).unwrap().explanations.len(), 1);
}

#[test]
fn only_a_completion_says_why_nothing_changed() {
    let mut goal = one_agent_and_one_todo();
    let begin = BeginTurnRequest {
        goal: "g".into(),
        operation_id: "begin".into(),
        agent: "alice".into(),
        ..Default::default()
    };
    let turn = goal.run(|tx| begin.execute(tx)).unwrap().contract.unwrap().turn;
    let settle = |kind: ResultKind| {
        let result = TurnResult {
            kind: kind.into(),
            summary: "I looked.".into(),
            no_change: "It was so already.".into(),
            evidence: vec![Evidence::commit("c1")],
            ..TurnResult::default()
        };
        SettleTurnRequest { goal: "g".into(), turn: turn.clone(), result: Some(result), ..Default::default() }
    };
    for kind in [ResultKind::Progress, ResultKind::Blocked, ResultKind::Failed] {
        goal.refuses("result.no_change", |tx| settle(kind).execute(tx));
    }
    goal.run(|tx| settle(ResultKind::Completed).execute(tx)).unwrap();
}
