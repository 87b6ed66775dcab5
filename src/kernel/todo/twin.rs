//! Twins: a spec with no id adds nothing if the very same work is waiting to be begun.

use foldhash::{HashMap, HashSet};

use crate::kernel::limits::INLINE_BODY_BYTES;
use crate::kernel::{Decided, Tx, resume, tier};
use crate::proto::{Lease, ResumeCondition, Text, Todo, TodoSpec, TodoStatus};

/// The resume conditions of the batch's earlier members, which are deferred only once the whole batch exists.
pub type Unlinked<'a> = HashMap<String, &'a ResumeCondition>;

/// The oldest twin of `draft`, which is the todo that `spec` would add.
pub fn find(tx: &Tx, draft: &Todo, spec: &TodoSpec, unlinked: &Unlinked) -> Decided<Option<String>> {
    let fixed_in_time = |condition: &ResumeCondition| resume::fixed_in_time(condition, tx.now);
    let resume_when = spec.resume_when.as_ref().map(fixed_in_time);
    let has_same_condition = |todo: &Todo| match unlinked.get(&todo.id) {
        Some(condition) => Some(fixed_in_time(condition)) == resume_when,
        None => todo.resume_when == resume_when,
    };
    // A long body is stored apart, and is read only once all else agrees.
    let may_have_same_body = |todo: &Todo| match spec.body.len() > INLINE_BODY_BYTES {
        true => todo.long_body,
        false => !todo.long_body && todo.body == spec.body,
    };
    // An agent's draft gets the goal's permissions as its scopes if the spec names none, and the owner's todo did not.
    let has_same_writes =
        |todo: &Todo| has_same_items(&todo.writes, &draft.writes) || todo.writes.is_empty() && spec.writes.is_empty();
    let candidates: Vec<_> = (tx.index.titled(draft.class, &draft.title))
        .filter(|todo| todo.id != draft.follows && may_have_same_body(todo) && has_same_terms(todo, draft))
        .filter(|todo| has_same_writes(todo))
        .filter(|todo| has_same_condition(todo) && is_waiting_to_begin(tx, todo))
        .collect();

    tx.require::<Text>(candidates.iter().filter(|todo| todo.long_body).map(|todo| todo.id.as_str()))?;
    for todo in candidates {
        if tx.body(todo)? == spec.body {
            return Ok(Some(todo.id.clone()));
        }
    }
    Ok(None)
}

/// Work that has begun may already be past whatever made someone ask for it again.
fn is_waiting_to_begin(tx: &Tx, todo: &Todo) -> bool {
    // Every turn that ends leaves a tally in `spent`, even an empty one.
    todo.status() != TodoStatus::Blocked && todo.spent.is_none() && tx.get::<Lease>(&todo.id).is_none()
}

/// Compares what a spec sets, apart from the class, the title, the body, the write scopes and the resume condition.
fn has_same_terms(todo: &Todo, draft: &Todo) -> bool {
    todo.priority == draft.priority
        && tier::of(todo.tier) == tier::of(draft.tier)
        && todo.check == draft.check
        && todo.claim == draft.claim
        && todo.unblocks == draft.unblocks
        && todo.gate == draft.gate
        && todo.monitor == draft.monitor
        && has_same_items(&todo.after, &draft.after)
        && has_same_items(&todo.uses, &draft.uses)
        && has_same_items(&todo.needs, &draft.needs)
        && has_same_items(&todo.covers, &draft.covers)
        && has_same_items(&todo.capabilities, &draft.capabilities)
        && excludes_the_same(todo, draft)
}

/// A handoff also excludes the agent that it unblocks, whether or not its spec said so.
fn excludes_the_same(todo: &Todo, draft: &Todo) -> bool {
    draft.exclude.iter().all(|agent| todo.exclude.contains(agent))
        && todo.exclude.iter().all(|agent| *agent == todo.blocked_agent || draft.exclude.contains(agent))
}

/// In any order. Neither list repeats an item.
fn has_same_items(a: &[String], b: &[String]) -> bool {
    match a.len() {
        length if length != b.len() => false,
        0 | 1 => a == b,
        _ => HashSet::from_iter(a) == HashSet::from_iter(b),
    }
}
