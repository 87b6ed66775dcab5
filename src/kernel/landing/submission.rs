//! A completion between its submission and the move of the branch.
//!
//! Once its landing is prepared, a host may move the branch at any moment. So until the outcome is known, nothing may
//! change what it was judged by.

use std::sync::Arc;

use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, State, Tx, terms};
use crate::proto::{Effect, Lease, Submission, Todo, TodoStatus, Turn};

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

/// Runs `command`, and refuses it if it undoes the judgement of a todo that is being landed.
///
/// A peer's result or a deadline may hold such a todo all the same, since neither can be made to wait. Its check is
/// guarded even then.
pub fn keeping_judgements<T>(tx: &mut Tx, command: impl FnOnce(&mut Tx) -> Decided<T>) -> Decided<T> {
    let before: Vec<_> = moving(tx).map(|submission| (submission.clone(), Grounds::of(tx, submission))).collect();
    let answer = command(tx)?;
    for (submission, was) in before {
        if !tx.index.moving.contains(submission.todo.as_str()) {
            continue;
        }
        let is = Grounds::of(tx, &submission);
        if (was.has_same_check && !is.has_same_check) || (was.may_complete && !is.may_complete) {
            under_way(tx, &submission)?;
        }
    }
    Ok(answer)
}

fn moving(state: &State) -> impl Iterator<Item = &Arc<Submission>> {
    state.index.moving.iter().filter_map(|todo| of(state, todo))
}

/// How much still holds of what a landing was prepared on.
#[derive(Default)]
struct Grounds {
    has_same_check: bool,
    may_complete: bool,
}

impl Grounds {
    fn of(state: &State, submission: &Submission) -> Self {
        let Some(todo) = state.get::<Todo>(&submission.todo) else { return Self::default() };
        let receipt = submission.checked.as_ref().and_then(|checked| checked.check.as_ref());
        let holder = state.get::<Lease>(&todo.id).map_or(&submission.agent, |lease| &lease.agent);
        Self {
            has_same_check: receipt.and_then(|receipt| receipt.check.as_ref()) == state.check_for(todo),
            may_complete: todo.status() == TodoStatus::Open
                && todo.unseen_changes.is_empty()
                && !state.index.waits(todo)
                && terms::hold(state, todo, holder).is_none(),
        }
    }
}
