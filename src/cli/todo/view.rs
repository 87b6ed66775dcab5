//! Todos as text.

use crate::cli::output::one_line;
use crate::cli::text::{self, Fields};
use crate::cli::{gate, lease};
use crate::proto::*;

pub fn table<'a>(todos: impl IntoIterator<Item = &'a Todo>, if_empty: &str) -> String {
    let row = |todo: &Todo| {
        let claimant = todo.claim.as_ref().map(|claim| &claim.agent);
        let agent = todo.lease.as_ref().map(|lease| &lease.agent).or(claimant).cloned().unwrap_or_default();
        [todo.id.clone(), standing(todo), text::words(todo.priority()), agent, todo.title.clone()]
    };
    text::table(["TODO", "STATE", "PRIORITY", "AGENT", "TITLE"], todos.into_iter().map(row), if_empty)
}

pub fn standing(todo: &Todo) -> String {
    match &todo.closing {
        Some(closing) if closing.outcome() == Outcome::Completed => format!("done, {}", ending(closing)),
        Some(closing) => ending(closing),
        None => text::words(todo.standing()),
    }
}

pub fn ending(closing: &Closing) -> String {
    match closing.outcome() {
        Outcome::Completed if !closing.compensations.is_empty() => "rolled back".into(),
        Outcome::Completed if closing.left_branch => "no longer on the branch".into(),
        Outcome::Completed if closing.flaky => "verified, after a flaky check".into(),
        Outcome::Completed if closing.verified => "verified".into(),
        Outcome::Completed => "unverified".into(),
        outcome => text::words(outcome),
    }
}

/// Where a todo stands after a change.
pub fn sentence(todo: &Todo) -> String {
    let until = todo.resume_when.as_ref().map(|when| format!(" until {}", text::condition(when)));
    let claim = todo.claim.as_ref().map(|claim| format!(", and claimed by {}", claim.agent));
    let successors = todo.closing.as_ref().map(|closing| closing.successors.join(", ")).filter(|ids| !ids.is_empty());
    let successors = successors.map(|ids| format!("; next comes {ids}"));
    let details: String = [until, claim, successors].into_iter().flatten().collect();
    format!("Todo {} is {}{details}.", todo.id, standing(todo))
}

pub fn describe(response: &GetTodoResponse) -> String {
    let Some(todo) = &response.todo else { return String::new() };
    let mut fields = Fields::default();
    fields
        .add("todo", &todo.id)
        .add("title", &todo.title)
        .add("state", standing(todo))
        .add("why", &response.why)
        .add("class", text::when(todo.class() != TodoClass::Advancement, text::words(todo.class())))
        .add("priority", text::words(todo.priority()))
        .add("body", &todo.body)
        .each("check", response.check.as_ref().map(text::check));
    add_guards(&mut fields, todo);
    add_watch(&mut fields, todo);
    if let Some(closing) = &todo.closing {
        add_closing(&mut fields, closing);
    }
    fields
        .each("not current", response.faults.iter().map(super::sources::fault))
        .add("follow-up", text::when(todo.succession_gap, "not recorded"))
        .each("attempts", todo.history.iter().flat_map(|history| &history.attempts).map(attempt))
        .each("answers", todo.history.iter().flat_map(|history| &history.answers).map(answer))
        .each("spent", todo.spent.iter().filter(|spent| **spent != Tally::default()).map(text::tally))
        .add("added by", &todo.author)
        .add("version", todo.version)
        .to_string()
}

fn add_guards(fields: &mut Fields, todo: &Todo) {
    fields
        .list("after", &todo.after)
        .list("uses", &todo.uses)
        .list("never done", &todo.unmet)
        .add("follows", &todo.follows)
        .list("writes", &todo.writes)
        .list("covers", &todo.covers)
        .list("needs", &todo.needs)
        .list("granted", &todo.granted)
        .list("capabilities", &todo.capabilities)
        .each("tier", todo.tier)
        .list("not for", &todo.exclude)
        .add("unblocks", &todo.unblocks)
        .add("handoff", text::words(todo.handoff()))
        .each("holds", todo.gate.as_deref().map(gate::holds))
        .each("claimed by", todo.claim.as_ref().map(|claim| &claim.agent))
        .each("lease", todo.lease.as_deref().map(lease::describe))
        .each("blocked", todo.block.as_ref().map(|block| &block.reason))
        .each("resume when", todo.resume_when.as_ref().map(text::condition))
        .each("not before", todo.not_before.map(text::moment));
}

fn add_watch(fields: &mut Fields, todo: &Todo) {
    let Some(monitor) = &todo.monitor else { return };
    let quiet_end = format!("after {}", text::count(monitor.max_unchanged, "unchanged poll"));
    let ends = [monitor.expires_at.map(text::moment), monitor.until.as_ref().map(text::condition)];
    let seen = |watch: &Watch| {
        format!("generation {}, then {}", watch.generation, text::count(watch.unchanged_polls, "unchanged poll"))
    };
    fields
        .each("cadence", monitor.cadence)
        .each("ends", ends.into_iter().flatten().chain((monitor.max_unchanged > 0).then_some(quiet_end)))
        .each("on change", monitor.on_change.iter().map(|spec| &spec.title))
        .each("seen", todo.watch.as_deref().map(seen));
}

fn add_closing(fields: &mut Fields, closing: &Closing) {
    let undone = |undone: &Compensation| format!("{} (see {})", one_line(&undone.reason), undone.successor);
    fields
        .each("ended", closing.time.map(|time| format!("{}, by {}", text::moment(time), closing.actor)))
        .add("turn", &closing.turn)
        .add("summary", &closing.summary)
        .each("evidence", closing.evidence.iter().map(text::evidence))
        .list("successors", &closing.successors)
        .add("no follow-up", &closing.no_followup)
        .each("rolled back", closing.compensations.iter().map(undone));
}

pub fn attempt(attempt: &Attempt) -> String {
    let ending = match attempt.kind() {
        ResultKind::Unspecified => "abandoned".into(),
        kind => format!("reported {} in", text::words(kind)),
    };
    let next_step = text::when(!attempt.next_step.is_empty(), format_args!("next: {}", attempt.next_step));
    let details = text::join("\n", [&attempt.summary, &next_step, &attempt.failure, &attempt.check_output]);
    text::join("\n", [format!("{} {ending} turn {}", attempt.agent, attempt.turn), text::indent(&details)])
}

pub fn answer(answer: &Answer) -> String {
    let verdict = if answer.approved { "approved" } else { "rejected" };
    one_line(&text::join(": ", [&format!("{} ({verdict})", answer.question), &answer.note]))
}
