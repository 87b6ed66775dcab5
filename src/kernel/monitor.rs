//! Monitors: todos that watch something outside, at a cadence and for a bounded time.

use super::access::Actor;
use super::input::{Path, Problems, invalid};
use super::limits::{REF_CHARS, doubled};
use super::todo::add::Batch;
use super::todo::{amend, lifecycle, spec};
use super::{Decided, State, Tx, requirement, resume};
use crate::proto::{Closing, Duration, EventKind, Monitor, Observation, Outcome, Timestamp, Todo, TodoSpec};

/// The wait grows to at most 8 times the cadence.
const MOST_DOUBLINGS: u32 = 3;

pub fn validate(state: &State, problems: &mut Problems, at: Path, monitor: &Monitor) {
    let least = Duration::from_secs(1);
    problems.span(at.field("cadence"), Some(monitor.cadence.unwrap_or_default()), least);
    problems.time(at.field("expires_at"), monitor.expires_at);
    problems.span(at.field("expires_after"), monitor.expires_after, least);
    if let Some(until) = &monitor.until {
        resume::validate(problems, at.field("until"), until);
    }
    match (monitor.expires_at, monitor.expires_after) {
        (Some(_), Some(_)) => problems.add(at.field("expires_after"), "cannot be given with expires_at"),
        (None, None) if monitor.until.is_none() && monitor.max_unchanged == 0 => {
            problems.add(at, "needs a way to end: an expiry, `until` or `max_unchanged`");
        }
        _ => {}
    }
    problems.each(at.field("on_change"), &monitor.on_change, |problems, at, successor| {
        spec::validate(state, problems, at, successor);
        if !successor.id.is_empty() || crate::kernel::todo::add::references(successor).next().is_some() {
            problems.add(at, "is added at every change, so it can have no id and name no other todo");
        }
    });
}

pub fn fixed_in_time(monitor: &Monitor, now: Timestamp) -> Monitor {
    Monitor {
        expires_at: monitor.expires_after.map(|after| now + after).or(monitor.expires_at),
        expires_after: None,
        until: monitor.until.as_ref().map(|until| resume::fixed_in_time(until, now)),
        ..monitor.clone()
    }
}

pub fn validate_observation(problems: &mut Problems, at: Path, observation: Option<&Observation>) {
    let hash = observation.map_or("", |observation| &observation.result_hash);
    problems.required(at.field("result_hash"), hash, REF_CHARS);
}

/// Records a poll of an open monitor. Returns the successors that it added, if the generation rose.
pub fn observe(
    tx: &mut Tx,
    actor: Actor,
    todo: &Todo,
    seen: &Observation,
    successors: &[TodoSpec],
) -> Decided<Option<Vec<String>>> {
    if !seen.material && !successors.is_empty() {
        return invalid("successors", "follow only a material change");
    }
    let monitor = todo.monitor.as_deref().cloned().unwrap_or_default();
    let mut watch = todo.watch.as_deref().cloned().unwrap_or_default();
    let changed = seen.material && seen.result_hash != watch.last_hash && seen.result_hash != watch.generation_hash;
    // Or polling too often would hurry the monitor's backoff and its end.
    if !changed && todo.not_before.is_some() && watch.last_polled_at.is_some() {
        return Ok(None);
    }
    if changed {
        (watch.generation, watch.unchanged_polls) = (watch.generation + 1, 0);
        watch.generation_hash = seen.result_hash.clone();
    } else if watch.last_polled_at.is_some() {
        watch.unchanged_polls = watch.unchanged_polls.saturating_add(1);
    }
    (watch.last_hash, watch.last_polled_at) = (seen.result_hash.clone(), Some(tx.now));
    let (generation, unchanged) = (watch.generation, watch.unchanged_polls);
    let next_poll = tx.now + doubled(monitor.cadence.unwrap_or_default(), unchanged, MOST_DOUBLINGS);
    amend(tx, &todo.id, |todo| (todo.watch, todo.not_before) = (Some(Box::new(watch)), Some(next_poll)));

    if !changed {
        if monitor.max_unchanged > 0 && unchanged >= monitor.max_unchanged {
            end(tx, &todo.id, Outcome::Expired, &format!("{unchanged} polls in a row saw no change"))?;
        }
        return Ok(None);
    }
    requirement::work_changed(tx);
    tx.log(EventKind::MonitorChanged, &todo.id).by(actor.agent).saying(format!("generation {generation}"));
    // What the monitor's author wrote keeps its author's authority.
    let (author, specs) = match successors {
        [] if todo.author.is_empty() => (Actor::OWNER, monitor.on_change.as_slice()),
        [] => (Actor::agent(&todo.author), monitor.on_change.as_slice()),
        named => (actor, named),
    };
    let added = Batch { follows: &todo.id, ..Batch::new(author, "successors") }.add(tx, specs)?;
    resume::fire(tx, &resume::monitor_trigger(&todo.id))?;
    Ok(Some(added.ids))
}

/// Ends a monitor that has reached its own bound, which is also why nothing follows it.
pub fn end(tx: &mut Tx, id: &str, outcome: Outcome, why: &str) -> Decided<()> {
    let closing =
        Closing { actor: "rota".into(), no_followup: why.into(), ..lifecycle::closing(tx, Actor::OWNER, outcome, why) };
    lifecycle::finish(tx, Actor::OWNER, id, closing)
}
