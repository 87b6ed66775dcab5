//! A field that would have no effect is refused by name.

use std::sync::Arc;

use crate::kernel::{ApplyPlan, Caller, Command, Decided, Query, Refusal, State, Stop, Tx};
use crate::proto::*;

/// A goal with one agent and one todo.
struct Fixture {
    state: State,
}

impl Fixture {
    fn new() -> Self {
        let plan = Plan {
            goal: Some(Goal { id: "g".into(), objective: "Ship it.".into(), ..Goal::default() }),
            agents: vec![Agent { id: "alice".into(), ..Agent::default() }],
            todos: vec![TodoSpec { id: "a".into(), title: "Write it".into(), ..TodoSpec::default() }],
        };
        let request = ApplyPlanRequest { operation_id: "apply".into(), plan: Some(plan), ..Default::default() };
        let apply = ApplyPlan { request, incarnation: 1, restored_ms: 0 };
        let mut fixture = Self { state: State::default() };
        fixture.run(|tx| apply.execute(tx)).unwrap();
        fixture
    }

    /// As the owner. Nothing has left memory, so a record that the kernel asks for does not exist.
    fn run<T>(&mut self, command: impl Fn(&mut Tx) -> Decided<T>) -> Result<T, Box<Refusal>> {
        let owner = Caller::new(Arc::new(Token { id: "owner".into(), role: Role::Owner.into(), ..Token::default() }));
        loop {
            match Tx::run(&mut self.state, &owner, Timestamp::default(), &command) {
                Ok((answer, _)) => return Ok(answer),
                Err(Stop::Refused(refusal)) => return Err(refusal),
                Err(Stop::Load(keys)) => keys.into_iter().for_each(|key| self.state.closed.insert(key, None)),
            }
        }
    }

    #[track_caller]
    fn refuses<T>(&mut self, field: &str, command: impl Fn(&mut Tx) -> Decided<T>) {
        let refusal = self.run(command).err().expect("it was accepted");
        assert_eq!(refusal.reason, Reason::Invalid);
        assert!(refusal.message.contains(field), "{refusal}");
    }
}

#[test]
fn hints_are_asked_for_by_agent_or_by_among() {
    let mut goal = Fixture::new();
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
    let mut goal = Fixture::new();
    let page = Some(Page { size: 1, ..Page::default() });
    let paged = DecideRequest { goal: "g".into(), agent: "alice".into(), page, ..Default::default() };
    goal.refuses("page", |tx| paged.answer(tx.asking()));

    let explained = DecideRequest { explain: true, ..paged };
    assert_eq!(goal.run(|tx| explained.answer(tx.asking())).unwrap().explanations.len(), 1);
}

#[test]
fn only_a_completion_says_why_nothing_changed() {
    let mut goal = Fixture::new();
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
