//! A completion between its submission and the move of the branch.
//!
//! Once its landing is prepared, a host may move the branch at any moment. So until the outcome is known, nothing may
//! change what it was judged by.

use std::sync::Arc;

use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, Id, State, Tx, terms};
use crate::proto::{Effect, Submission, Todo, TodoStatus, Turn};

impl Submission {
    pub(in crate::kernel) fn is_moving(&self) -> bool {
        self.checked.is_some()
    }
}

pub fn of<'s>(state: &'s State, todo: &str) -> Option<&'s Arc<Submission>> {
    state.get::<Submission>(todo)
}

/// The one whose landing this effect is.
pub fn moved_by<'s>(state: &'s State, effect: &Effect) -> Option<&'s Arc<Submission>> {
    of(state, &effect.todo).filter(|submission| submission.is_moving() && effect.landing() == Some(&submission.commit))
}

/// The turn as the author of a submitted result would have had it, where another agent's host lands that result.
pub fn as_authors_turn(state: &State, turn: &Turn) -> Option<Turn> {
    let submission = of(state, turn.work()).filter(|submission| submission.agent != turn.agent)?;
    state.agent(&submission.agent).ok()?;
    Some(Turn { agent: submission.agent.clone(), worker: submission.worker, ..turn.clone() })
}

pub fn remove(tx: &mut Tx, todo: &str) {
    if of(tx, todo).is_some() {
        tx.remove::<Submission>(todo);
    }
}

/// Makes the todo's next turn run its agent. A submission that may have landed stays until that is known.
pub fn withdraw(tx: &mut Tx, todo: &str) {
    if of(tx, todo).is_some_and(|submission| !submission.is_moving()) {
        tx.remove::<Submission>(todo);
    }
}

pub fn check_not_moving(state: &State, todo: &str) -> Decided<()> {
    match of(state, todo) {
        Some(submission) if submission.is_moving() => under_way(state, submission),
        _ => Ok(()),
    }
}

fn under_way(state: &State, submission: &Submission) -> Decided<()> {
    let show = state.suggest(format_args!("effect show {}", Effect::landing_ref(&submission.commit)));
    refuse!(
        LandingUnderWay,
        "{} is being landed, and its host has not said how that ended. Try again; if its runner has stopped, start it. \
         See `{show}`",
        submission.todo
    )
}

/// The todos that are being landed, and whose judgement still holds.
pub fn moving_as_judged(state: &State) -> Vec<Id> {
    let moving = state.index.moving.iter().filter_map(|todo| of(state, todo));
    moving.filter(|submission| is_as_judged(state, submission)).map(|submission| Id::from(&submission.todo)).collect()
}

/// Refuses a command that has undone the judgement of one of these todos while it is still being landed.
pub fn check_still_as_judged(state: &State, todos: &[Id]) -> Decided<()> {
    let mut moving = todos.iter().filter_map(|todo| of(state, todo)).filter(|submission| submission.is_moving());
    match moving.find(|submission| !is_as_judged(state, submission)) {
        Some(submission) => under_way(state, submission),
        None => Ok(()),
    }
}

fn is_as_judged(state: &State, submission: &Submission) -> bool {
    let Some(todo) = state.get::<Todo>(&submission.todo) else { return false };
    let receipt = submission.checked.as_ref().and_then(|checked| checked.check.as_ref());
    todo.status() == TodoStatus::Open
        && todo.unseen_changes.is_empty()
        && receipt.and_then(|receipt| receipt.check.as_ref()) == state.check_for(todo)
        && !state.index.waits(todo)
        && terms::hold(state, todo, &submission.agent).is_none()
}
