//! What the owner does to a todo while it runs. Work that was done to other terms does not complete it.

use xxhash_rust::xxh3::xxh3_64;

use super::access::Actor;
use super::landing::{lost, submission};
use super::limits::SUMMARY_CHARS;
use super::todo::amend;
use super::{Decided, State, Tx, tier};
use crate::proto::{Lease, Todo, TodoSpec};

/// How much of an earlier title, body or answer is quoted.
const QUOTED_CHARS: usize = 600;

/// Tells one wording of a todo from another, in a commit's trailer.
pub fn wording(title: &str, body: &str) -> String {
    format!("{:016x}", xxh3_64(format!("{title}\0{body}").as_bytes()))
}

/// What the todo's holder would have to read again if `wanted` replaced it.
pub fn difference(state: &State, todo: &Todo, wanted: &TodoSpec) -> Decided<Vec<String>> {
    let mut changes = Vec::new();
    if wanted.title != todo.title {
        changes.push(format!("Its title was {}.", quoted(&todo.title)));
    }
    let body = state.body(todo)?;
    if wanted.body != body {
        changes.push(format!("Its body was {}.", quoted(&body)));
    }
    if wanted.writes != todo.writes {
        changes.push("Its write scopes have changed.".to_owned());
    }
    if wanted.capabilities.iter().any(|capability| !todo.capabilities.contains(capability)) {
        changes.push("It needs more capabilities.".to_owned());
    }
    let holder = state.get::<Lease>(&todo.id).map(|lease| &lease.agent);
    let worker = holder.or(submission::of(state, &todo.id).map(|submission| &submission.agent));
    if let Some(agent) = worker.filter(|agent| wanted.exclude.contains(agent) && !todo.exclude.contains(agent)) {
        changes.push(format!("It now excludes {agent}."));
    }
    let is_raised = tier::of(wanted.tier) > tier::of(todo.tier);
    if is_raised && worker.is_some_and(|agent| tier::is_below(state, agent, wanted.tier)) {
        changes.push(format!("It now needs tier {}.", tier::of(wanted.tier)));
    }
    Ok(changes)
}

pub fn note_answer(tx: &mut Tx, todo: &str, note: &str) {
    if !note.is_empty() {
        note_changes(tx, Actor::OWNER, todo, &[format!("The owner answered {}.", quoted(note))]);
    }
}

/// Keeps work that is under way, or submitted, from completing the todo. The holder knows of its own changes.
pub fn note_changes(tx: &mut Tx, actor: Actor, id: &str, changes: &[String]) {
    if changes.is_empty() {
        return;
    }
    let is_unseen = match tx.get::<Lease>(id) {
        Some(lease) => lease.agent != actor.agent,
        None => submission::of(tx, id).is_some(),
    };
    submission::withdraw(tx, id);
    if !is_unseen {
        return;
    }
    amend(tx, id, |todo| {
        let all = format!("{} {}", todo.unseen_changes, changes.join(" "));
        todo.unseen_changes = shortened(all.trim_start(), SUMMARY_CHARS);
    });
}

/// For a new holder, who reads the todo as it is now. Returns what had changed.
pub fn take_unseen(tx: &mut Tx, id: &str) -> String {
    // The holder of a submitted change only lands it, so the changes are left for the one who does the work again.
    if submission::of(tx, id).is_some() {
        return String::new();
    }
    let unseen = tx.get::<Todo>(id).map(|todo| todo.unseen_changes.clone()).unwrap_or_default();
    if !unseen.is_empty() {
        amend(tx, id, |todo| todo.unseen_changes.clear());
    }
    unseen
}

/// Why `agent`'s work on the todo must wait, other than for unfinished todos, as the rest of a sentence.
pub fn hold(state: &State, todo: &Todo, agent: &str) -> Option<String> {
    let gates = &state.index.gates;
    let on_agent = if agent.is_empty() { None } else { gates.on_agent(agent) };
    if let Some(gate) = gates.on_todo(&state.open, todo).or(on_agent) {
        return Some(format!("waits for gate {gate}"));
    }
    if let Some(need) = todo.ungranted().next() {
        return Some(format!("needs {need}, which the owner has not approved"));
    }
    lost::explain_hold(state, todo)
}

fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text, QUOTED_CHARS))
}

fn shortened(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
