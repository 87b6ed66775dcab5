//! What a turn ends in: anything at all while faults strike, and afterwards what its contract asks for.

use super::dice::{self, msg, one_in, pick, rarely, sometimes};
use crate::kernel::{State, requirement};
use crate::proto::todo_change::{Change, FollowUp, Reopen, Supersede};
use crate::proto::*;

pub fn plain(kind: ResultKind) -> TurnResult {
    msg!(TurnResult { kind, summary: "so it went" })
}

pub fn wild(state: &State, turn: &Turn) -> TurnResult {
    let kinds = turn.action().result_kinds();
    wild_of_kind(state, turn, if one_in(2) { kinds[0] } else { pick(kinds) })
}

pub fn wild_of_kind(state: &State, turn: &Turn, kind: ResultKind) -> TurnResult {
    use ResultKind::*;
    let usage = dice::usage();
    if kind == Failed {
        let fault_kind = pick(&[FaultKind::Outage, FaultKind::Outage, FaultKind::Account]);
        let fault = || msg!(ProviderFault { kind: fault_kind, retry_after: dice::span() });
        let provider_fault = one_in(3).then(fault);
        let usage = if provider_fault.is_some() && one_in(2) { Some(Usage::default()) } else { usage };
        return TurnResult { provider_fault, usage, ..plain(kind) };
    }
    let about = if turn.obligation.is_empty() { dice::todo(state) } else { turn.todo.clone() };
    let changes = !about.is_empty() && (matches!(kind, Answered | Replanned) || one_in(10));
    let action = turn.action();
    TurnResult {
        evidence: if one_in(12) { Vec::new() } else { dice::evidence() },
        successors: Vec::from_iter((kind == Completed && one_in(6)).then(|| dice::spec(state))),
        no_followup: sometimes(2, || "that is all".into()),
        no_change: if kind == Completed && one_in(3) { "it was so".into() } else { String::new() },
        todos: sometimes(if kind == Replanned { 2 } else { 10 }, || vec![dice::spec(state)]),
        changes: Vec::from_iter(changes.then(|| dice::change(state, about))),
        resume_when: (kind == Deferred).then(|| dice::condition(state)),
        observation: (kind == Observed).then(dice::observation),
        vision: rarely(|| Some(dice::vision().into())),
        requests: sometimes(15, || vec![dice::brief()]),
        replies: Vec::from_iter((action == Action::Answer && !one_in(5)).then(dice::reply)),
        amendment: (state.frozen().is_some() && one_in(8)).then(|| dice::amendment(state, &turn.agent).into()),
        review: (action == Action::Verify && kind == Answered).then(|| dice::review("")),
        usage,
        ..plain(kind)
    }
}

pub fn honest(state: &State, turn: &Turn) -> TurnResult {
    let answered = plain(ResultKind::Answered);
    match turn.action() {
        Action::Resume => changing(answered, &turn.todo, [Change::Reopen(Reopen {})]),
        Action::Verify => TurnResult { review: Some(dice::review("")), ..answered },
        Action::Answer => TurnResult { replies: vec![dice::reply()], ..answered },
        Action::Rebase | Action::Audit => answered,
        Action::Replan => replan(state, turn),
        _ => TurnResult { evidence: dice::evidence(), no_followup: "done".into(), ..plain(ResultKind::Completed) },
    }
}

fn changing<const N: usize>(result: TurnResult, todo: &str, changes: [Change; N]) -> TurnResult {
    TurnResult { changes: changes.map(|change| msg!(TodoChange { todo, change })).into(), ..result }
}

fn replan(state: &State, turn: &Turn) -> TurnResult {
    let vision = Some(msg!(Vision { state: "retired", closed_by: &turn.id }).into());
    let replanned = TurnResult { vision, ..plain(ResultKind::Replanned) };
    let give_up = [Change::Block("it cannot start".into()), Change::Close("it cannot start".into())];
    match state.get::<Todo>(&turn.todo) {
        Some(todo) if todo.status() == TodoStatus::Open => changing(replanned, &todo.id, give_up),
        Some(todo) => {
            let successors = vec![msg!(TodoSpec { title: "another way" })];
            changing(replanned, &todo.id, [Change::Supersede(Supersede { successors })])
        }
        None if turn.todo.is_empty() => towards_acceptance(state, replanned),
        None => changing(replanned, &turn.todo, [Change::FollowUp(msg!(FollowUp { no_followup: "none" }))]),
    }
}

/// Cites the work that covers each condition, or adds some.
fn towards_acceptance(state: &State, mut result: TurnResult) -> TurnResult {
    for condition in requirement::required(state) {
        let covered = state.get::<Coverage>(&condition.id).map(|coverage| coverage.completed.clone());
        let todos: Vec<_> = covered.into_iter().flatten().filter(|id| state.get::<SourceFault>(id).is_none()).collect();
        let work = msg!(TodoSpec { title: &condition.id, covers: [condition.id.clone()] });
        match condition.check.is_empty() {
            true if todos.is_empty() => result.todos.push(work),
            true => result.citations.push(Citation { condition: condition.id.clone(), todos }),
            false if requirement::status(state, condition) == RequirementStatus::Failed => result.todos.push(work),
            false => {}
        }
    }
    TurnResult { no_followup: if result.todos.is_empty() { "all is met".into() } else { String::new() }, ..result }
}
