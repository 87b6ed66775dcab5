//! The moves between a todo's four statuses, and what each sets off. Callers have checked who may make them.

use std::sync::Arc;

use super::spec::distinct;
use super::{amend, check_status, cycle, save, succession};
use crate::kernel::access::Actor;
use crate::kernel::lease::{self, Ending};
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, Id, State, Tx, closure, effect, obligation, replan, requirement, resume, source};
use crate::proto::{
    Action, Block, BlockCause, Closing, EventKind, Outcome, ResumeCondition, ShortName, Todo, TodoStatus, Trigger,
};

/// Whether a todo that ended so lets its dependants go on.
pub fn satisfies(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::Completed | Outcome::Approved)
}

/// The todo itself, or the successors of its supersession or rollback, followed to their ends.
pub fn standing_in_for(state: &State, id: &str) -> Decided<Vec<Arc<Todo>>> {
    let (mut found, mut pending) = (Vec::new(), vec![state.todo(id)?]);
    while let Some(todo) = pending.pop() {
        let replacements = todo.replacements();
        for replacement in replacements.iter().rev() {
            pending.push(state.todo(replacement)?);
        }
        if replacements.is_empty() {
            found.push(todo);
        }
    }
    Ok(found)
}

/// Ends the lease and settles the obligations that the old status gave rise to.
fn leave_status(tx: &mut Tx, id: &str, status: TodoStatus) -> Decided<Todo> {
    lease::end(tx, id, Ending::Displaced(status))?;
    obligation::settle_about(tx, id);
    let mut todo = Todo::clone(&*tx.todo(id)?);
    todo.set_status(status);
    (todo.block, todo.resume_when, todo.candidate, todo.not_before) = (None, None, false, None);
    todo.claim.take_if(|claim| claim.lapses_at.is_some());
    Ok(todo)
}

pub fn block(tx: &mut Tx, actor: Actor, id: &str, cause: BlockCause, reason: &str) -> Decided<()> {
    let block = Block { cause: cause.into(), reason: reason.to_owned(), position: tx.next_position() };
    let todo = Todo { block: Some(block), ..leave_status(tx, id, TodoStatus::Blocked)? };
    save(tx, todo);
    tx.log(EventKind::TodoBlocked, id).by(actor.agent).saying(reason);
    // Where agents plan, a dead end is theirs to get round before it is the owner's.
    let is_dead_end = cause == BlockCause::Reported && !actor.is_owner && closure::is_open_ended(tx);
    if cause >= BlockCause::LoopBreaker || is_dead_end {
        let blocked = tx.todo(id)?;
        obligation::open_replan(tx, blocked.claimant(), id, Trigger::BlockedTodo, format!("{id} is blocked: {reason}"));
    }
    // A monitor's `until` may have been settled while it was deferred.
    resume::look_now(tx, id)
}

pub fn defer(tx: &mut Tx, actor: Actor, id: &str, condition: &ResumeCondition) -> Decided<()> {
    let condition = resume::fixed_in_time(condition, tx.now);
    resume::check_reference(tx, &condition)?;
    let todo = leave_status(tx, id, TodoStatus::Deferred)?;
    tx.log(EventKind::TodoDeferred, id).by(actor.agent).saying(format!("until {condition}"));
    save(tx, Todo { resume_when: Some(condition), ..todo });
    if !actor.is_owner {
        replan::check_waits_for_monitor(tx, actor.agent, id);
    }
    resume::look_now(tx, id)?;
    // The obligation would come straight back with a clean slate, for as long as the budget lasts.
    let is_resuming = tx.index.turns.get(actor.agent).is_some_and(|turn| turn.action() == Action::Resume);
    if let Some(holds) = tx.todo(id)?.resume_when.as_ref().filter(|_| is_resuming && !actor.is_owner)
        && tx.todo(id)?.candidate
    {
        refuse!(IllegalTransition, "{id} cannot be deferred until {holds}, which holds already");
    }
    Ok(())
}

/// As [`defer`], for a todo that other work may already wait for.
pub fn defer_existing(tx: &mut Tx, actor: Actor, id: &str, condition: &ResumeCondition) -> Decided<()> {
    defer(tx, actor, id, condition)?;
    cycle::check_one(tx, "resume_when", id)
}

pub fn check_may_reopen(state: &State, actor: Actor, todo: &Todo) -> Decided<()> {
    check_status(todo, "reopened", &[TodoStatus::Blocked, TodoStatus::Deferred])?;
    if actor.is_owner {
        return Ok(());
    }
    if let Some(condition) = todo.resume_when.as_ref().filter(|_| !todo.candidate) {
        refuse!(IllegalTransition, "todo {} is deferred until {condition}", todo.id);
    }
    if todo.block.as_ref().is_some_and(|block| block.cause() >= BlockCause::LoopBreaker) {
        let reopen = state.suggest(format_args!("todo reopen {}", todo.id));
        refuse!(Forbidden, "supersede {} with another approach; only the owner may run `{reopen}`", todo.id);
    }
    Ok(())
}

pub fn reopen(tx: &mut Tx, actor: Actor, id: &str) -> Decided<()> {
    let mut todo = leave_status(tx, id, TodoStatus::Open)?;
    if let Some(history) = &mut todo.history {
        // Only the owner forgives earlier turns, or an agent could block and reopen its way past the loop breaker.
        if actor.is_owner {
            history.forgive();
        }
    }
    save(tx, todo);
    tx.log(EventKind::TodoReopened, id).by(actor.agent);
    resume::look_now(tx, id)
}

pub fn closing(tx: &Tx, actor: Actor, outcome: Outcome, summary: impl Into<String>) -> Closing {
    let (actor, summary) = (actor.name().to_owned(), summary.into());
    Closing { outcome: outcome.into(), summary, actor, time: Some(tx.now), ..Closing::default() }
}

/// The one way in which a todo becomes done.
pub fn finish(tx: &mut Tx, actor: Actor, id: &str, closing: Closing) -> Decided<()> {
    finish_with(tx, actor, id, closing, |_| {})
}

/// `last_change` saves a settlement from storing the todo twice.
pub fn finish_with(
    tx: &mut Tx,
    actor: Actor,
    id: &str,
    mut closing: Closing,
    last_change: impl FnOnce(&mut Todo),
) -> Decided<()> {
    let mut todo = leave_status(tx, id, TodoStatus::Done)?;
    last_change(&mut todo);
    effect::leave_behind(tx, id);
    let outcome = closing.outcome();
    closing.had_dependants = tx.index.dependants.has(id) || tx.index.awaiting.has(&resume::todo_trigger(id));
    count(tx, &todo, &closing);
    if outcome == Outcome::Completed {
        requirement::note_completion(tx, &todo, true);
    }
    log_finish(tx, actor, id, &closing);
    let successors = if outcome == Outcome::Superseded { closing.successors.clone() } else { Vec::new() };
    let is_handoff = !todo.unblocks.is_empty();
    (todo.claim, todo.closing) = (None, Some(Box::new(closing)));
    save(tx, todo);

    if !satisfies(outcome) {
        pass_on_dependants(tx, id, &successors);
    }
    if outcome == Outcome::Superseded {
        source::replaced(tx, id)?;
    }
    if is_handoff {
        succession::end_handoff(tx, actor, id)?;
    }
    resume::todo_finished(tx, id)
}

fn count(tx: &mut Tx, todo: &Todo, closing: &Closing) {
    requirement::work_changed(tx);
    let head = tx.head_mut();
    head.succession_gaps += u64::from(closing.has_succession_gap());
    match closing.outcome() {
        _ if todo.gate.is_some() => {}
        Outcome::Completed if closing.verified => head.verified += 1,
        Outcome::Completed => head.unverified += 1,
        _ => head.closed += 1,
    }
}

fn log_finish(tx: &mut Tx, actor: Actor, id: &str, closing: &Closing) {
    let (kind, detail) = match closing.outcome() {
        Outcome::Completed => (EventKind::TodoCompleted, closing.summary.clone()),
        Outcome::Superseded => (EventKind::TodoSuperseded, format!("by {}", closing.successors.join(", "))),
        Outcome::Approved => (EventKind::GateApproved, closing.summary.clone()),
        Outcome::Rejected => (EventKind::GateRejected, closing.summary.clone()),
        outcome => (EventKind::TodoClosed, format!("{}: {}", outcome.short_name(), closing.summary)),
    };
    tx.log(kind, id).by(actor.agent).under(&closing.turn, 0).saying(detail);
}

/// Makes a todo's dependants wait for its successors instead. With none, they are stranded.
pub fn pass_on_dependants(tx: &mut Tx, id: &str, successors: &[String]) {
    for dependant in tx.index.dependants.of(id).cloned().collect::<Vec<Id>>() {
        amend(tx, &dependant, |todo| match successors {
            [] => todo.unmet.push(id.to_owned()),
            _ => todo.after = distinct(todo.after.iter().filter(|first| *first != id).chain(successors)),
        });
    }
}

/// Undoes what a withdrawal did to the counts and to the todo's dependants.
pub(super) fn take_back_withdrawal(tx: &mut Tx, withdrawn: &Todo) {
    if withdrawn.gate.is_none() {
        tx.head_mut().closed -= 1;
    }
    for dependant in tx.index.dependants.of(&withdrawn.id).cloned().collect::<Vec<Id>>() {
        amend(tx, &dependant, |todo| todo.unmet.retain(|first| *first != withdrawn.id));
    }
}
