//! Conditions that todos wait for. When one comes true, a deferred todo becomes a candidate and a monitor ends.

use std::collections::VecDeque;
use std::fmt;

use compact_str::format_compact;

use super::access::Actor;
use super::input::{Path, Problems, invalid};
use super::todo::spec::distinct;
use super::todo::{amend, lifecycle};
use super::{Decided, Id, State, Tx, monitor, obligation};
use crate::proto::resume_condition::When;
use crate::proto::{BlockCause, Duration, EventKind, Mark, Outcome, ResumeCondition, Timestamp, Todo, TodoStatus};

impl fmt::Display for ResumeCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.when {
            Some(When::Todo(id)) => write!(f, "{id} is done"),
            Some(When::Monitor(id)) => write!(f, "{id} sees a change"),
            Some(When::Time(time)) => write!(f, "{time}"),
            Some(When::Delay(delay)) => write!(f, "{delay} from now"),
            Some(When::Signal(name)) => write!(f, "the signal {name}"),
            None => f.write_str("no condition"),
        }
    }
}

pub fn validate(problems: &mut Problems, at: Path, condition: &ResumeCondition) {
    match &condition.when {
        Some(When::Todo(id) | When::Monitor(id)) => problems.id(at, id),
        Some(When::Time(time)) => problems.time(at, Some(*time)),
        Some(When::Delay(delay)) => problems.span(at, Some(*delay), Duration::ZERO),
        Some(When::Signal(name)) => problems.label(at, name),
        None => problems.add(at, "needs a todo, a monitor, a time or a signal"),
    }
}

pub fn check_reference(state: &State, condition: &ResumeCondition) -> Decided<()> {
    match &condition.when {
        Some(When::Monitor(id)) if state.todo(id)?.monitor.is_none() => {
            invalid("resume_when", format_args!("{id} is not a monitor"))
        }
        Some(When::Todo(id)) => state.todo(id).map(drop),
        _ => Ok(()),
    }
}

pub fn fixed_in_time(condition: &ResumeCondition, now: Timestamp) -> ResumeCondition {
    match condition.when {
        Some(When::Delay(delay)) => ResumeCondition { when: Some(When::Time(now + delay)) },
        _ => condition.clone(),
    }
}

pub fn named_todo(condition: &ResumeCondition) -> Option<&str> {
    match &condition.when {
        Some(When::Todo(id) | When::Monitor(id)) => Some(id),
        _ => None,
    }
}

/// The name under which the index files a condition. A time is filed as an alarm instead.
pub fn trigger(condition: &ResumeCondition) -> Option<Id> {
    match condition.when.as_ref()? {
        When::Todo(id) => Some(todo_trigger(id)),
        When::Monitor(id) => Some(monitor_trigger(id)),
        When::Signal(name) => Some(signal_trigger(name)),
        When::Time(_) | When::Delay(_) => None,
    }
}

pub fn todo_trigger(id: &str) -> Id {
    format_compact!("todo {id}")
}

pub fn monitor_trigger(id: &str) -> Id {
    format_compact!("monitor {id}")
}

/// Also the id of the mark that says the signal was raised.
pub fn signal_trigger(name: &str) -> Id {
    format_compact!("signal {name}")
}

pub fn signal_mark(condition: &ResumeCondition) -> Option<String> {
    matches!(condition.when, Some(When::Signal(_))).then(|| trigger(condition))?.map(String::from)
}

/// A signal stays raised. Returns how many todos were waiting for it.
pub fn raise(tx: &mut Tx, signal: &str) -> Decided<usize> {
    let trigger = signal_trigger(signal);
    tx.close::<Mark>(&trigger, Mark {});
    fire(tx, &trigger)
}

/// A todo that is deferred from now on waits for it to be raised again.
pub fn lower(tx: &mut Tx, signal: &str) {
    tx.remove::<Mark>(&signal_trigger(signal));
}

/// Wakes all that wait for `trigger`, and returns how many they were.
pub fn fire(tx: &mut Tx, trigger: &str) -> Decided<usize> {
    let waiting: Vec<Id> = tx.index.awaiting.of(trigger).cloned().collect();
    waiting.iter().try_for_each(|id| came_true(tx, id))?;
    Ok(waiting.len())
}

pub fn todo_finished(tx: &mut Tx, id: &str) -> Decided<()> {
    let awaiting = &tx.index.awaiting;
    let waiting: Vec<Id> = awaiting.of(&todo_trigger(id)).chain(awaiting.of(&monitor_trigger(id))).cloned().collect();
    waiting.iter().try_for_each(|id| look_now(tx, id))
}

/// Acts on a todo's condition if it already holds, or no longer can.
///
/// That may end a monitor, which settles the conditions of others, in a chain as long as the goal has todos. So a call
/// that is made from inside another only queues its todo, and the outermost call works through the queue.
pub fn look_now(tx: &mut Tx, id: &str) -> Decided<()> {
    if let Some(pending) = &mut tx.pending_conditions {
        pending.push_back(Id::from(id));
        return Ok(());
    }
    tx.pending_conditions = Some(VecDeque::from([Id::from(id)]));
    let outcome = look_at_pending(tx);
    tx.pending_conditions = None;
    outcome
}

fn look_at_pending(tx: &mut Tx) -> Decided<()> {
    while let Some(id) = tx.pending_conditions.as_mut().and_then(VecDeque::pop_front) {
        look_at(tx, &id)?;
    }
    Ok(())
}

fn look_at(tx: &mut Tx, id: &str) -> Decided<()> {
    let Some(todo) = tx.get::<Todo>(id).cloned() else { return Ok(()) };
    match todo.awaited().and_then(|condition| condition.when.as_ref()) {
        Some(When::Time(time)) if *time <= tx.now => came_true(tx, id),
        Some(When::Signal(name)) if tx.find::<Mark>(&signal_trigger(name))?.is_some() => came_true(tx, id),
        Some(When::Todo(first)) => follow(tx, &todo, first, When::Todo),
        Some(When::Monitor(watched)) => follow(tx, &todo, watched, When::Monitor),
        _ => Ok(()),
    }
}

/// Follows an awaited todo through its successors.
fn follow(tx: &mut Tx, todo: &Todo, awaited: &str, condition: fn(String) -> When) -> Decided<()> {
    let ends = lifecycle::standing_in_for(tx, awaited)?;
    let waits_for_change = matches!(condition(String::new()), When::Monitor(_));
    match ends.iter().rfind(|end| end.closing.is_none()) {
        Some(open) if open.id == awaited => Ok(()),
        Some(open) => {
            let condition = Some(ResumeCondition { when: Some(condition(open.id.clone())) });
            amend(tx, &todo.id, |todo| match &mut todo.monitor {
                Some(monitor) if todo.resume_when.is_none() => monitor.until = condition,
                _ => {
                    // A condition names one todo, so the other successors become dependencies.
                    let others = ends.iter().filter(|end| end.closing.is_none() && end.id != open.id);
                    todo.after = distinct(todo.after.iter().chain(others.map(|end| &end.id)));
                    todo.resume_when = condition;
                }
            });
            Ok(())
        }
        None if !waits_for_change && ends.iter().all(|end| lifecycle::satisfies(end.outcome())) => {
            came_true(tx, &todo.id)
        }
        None => lost(tx, todo, &format!("{awaited} ended without what it was waiting for")),
    }
}

pub fn came_true(tx: &mut Tx, id: &str) -> Decided<()> {
    let Some(todo) = tx.get::<Todo>(id).cloned() else { return Ok(()) };
    let Some(condition) = todo.awaited() else { return Ok(()) };
    if todo.status() != TodoStatus::Deferred {
        return monitor::end(tx, id, Outcome::Completed, &format!("it was to watch until {condition}"));
    }
    amend(tx, id, |todo| todo.candidate = true);
    tx.log(EventKind::TodoResumable, id).saying(condition.to_string());
    if todo.gate.is_none() {
        obligation::open_resume(tx, &todo, format!("{id} was deferred until {condition}, which now holds"));
    }
    Ok(())
}

fn lost(tx: &mut Tx, todo: &Todo, reason: &str) -> Decided<()> {
    match todo.status() {
        TodoStatus::Deferred if todo.gate.is_some() => came_true(tx, &todo.id),
        TodoStatus::Deferred => lifecycle::block(tx, Actor::OWNER, &todo.id, BlockCause::ConditionLost, reason),
        _ => monitor::end(tx, &todo.id, Outcome::Expired, reason),
    }
}
