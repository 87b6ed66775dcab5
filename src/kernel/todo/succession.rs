//! What follows a todo: successors, supersession, handoffs and rollback.

use std::sync::Arc;

use super::add::{Added, Batch};
use super::edit::{check_agent_made, check_no_weaker};
use super::spec::{self, distinct};
use super::{amend, cycle, lifecycle, save};
use crate::kernel::access::Actor;
use crate::kernel::input::invalid;
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, Id, State, Tx, effect, obligation, requirement, source};
use crate::proto::{
    BlockCause, Closing, Compensation, EventKind, Evidence, HandoffState, Outcome, Todo, TodoClass, TodoSpec,
    TodoStatus, Trigger,
};

/// A successor's spec, with the guards of the todo that it follows.
fn inherit(state: &State, actor: Actor, from: &Todo, spec: &TodoSpec) -> Decided<TodoSpec> {
    let mut spec = spec.clone();
    if spec.check.is_empty() {
        spec.check = from.check.clone();
    }
    if spec.writes.is_empty() {
        spec.writes = from.writes.clone();
    }
    if spec.priority == 0 {
        spec.priority = from.priority;
    }
    if spec.tier.is_none() {
        spec.tier = from.tier;
    }
    for (own, inherited) in [
        (&mut spec.after, &from.after),
        (&mut spec.needs, &from.needs),
        (&mut spec.capabilities, &from.capabilities),
        (&mut spec.exclude, &spec::registered(state, &from.exclude)),
    ] {
        own.extend(inherited.iter().cloned());
    }
    if !actor.is_owner {
        check_no_weaker(state, from, &spec)?;
    }
    // What is done already holds nothing up.
    let own = spec.after.len() - from.after.len();
    let pending = from.after.iter().filter(|id| state.get::<Todo>(id).is_some() || from.unmet.contains(id));
    spec.after.splice(own.., pending.cloned());
    Ok(spec)
}

fn is_work(class: TodoClass) -> bool {
    matches!(class, TodoClass::Advancement | TodoClass::Blocker)
}

/// Adds what follows a completion. A gate or a monitor does none of the work, so it takes none of the guards.
pub fn add_successors(tx: &mut Tx, actor: Actor, from: &Todo, specs: &[TodoSpec]) -> Decided<Added> {
    let guarded = |spec: &TodoSpec| match is_work(from.class()) && is_work(spec::class_of(spec)) {
        true => inherit(tx, actor, from, spec),
        false => Ok(spec.clone()),
    };
    let specs = specs.iter().map(guarded).collect::<Decided<Vec<_>>>()?;
    Batch { follows: &from.id, ..Batch::new(actor, "successors") }.add(tx, &specs)
}

/// Replaces an unfinished todo. Its successors take over all that held it up and all that waited for it.
pub fn supersede(tx: &mut Tx, actor: Actor, todo: &Todo, specs: &[TodoSpec]) -> Decided<Vec<String>> {
    if specs.is_empty() {
        return invalid("successors", "needs at least one todo");
    }
    if todo.gate.is_some() {
        refuse!(IllegalTransition, "{} is a gate; answer it or edit it", todo.id);
    }
    if !actor.is_owner && !is_work(todo.class()) {
        check_agent_made(tx, todo, "supersede it")?;
    }
    effect::check_resolved(tx, &todo.id)?;
    let specs = specs.iter().map(|spec| replacement(tx, actor, todo, spec)).collect::<Decided<Vec<_>>>()?;
    let batch = Batch { follows: &todo.id, reuse_twins: false, ..Batch::new(actor, "successors") };
    let successors = batch.add(tx, &specs)?.ids;

    for gate in tx.index.gates.naming(&todo.id).cloned().collect::<Vec<Id>>() {
        amend(tx, &gate, |gate| {
            let Some(gate) = &mut gate.gate else { return };
            gate.todos = distinct(gate.todos.iter().filter(|id| **id != todo.id).chain(&successors));
        });
    }
    let closing = lifecycle::closing(tx, actor, Outcome::Superseded, "");
    lifecycle::finish(tx, actor, &todo.id, Closing { successors: successors.clone(), ..closing })?;
    cycle::check(tx, batch.field, successors.iter().map(String::as_str).zip(specs.iter().enumerate()))?;
    Ok(successors)
}

fn replacement(state: &State, actor: Actor, todo: &Todo, spec: &TodoSpec) -> Decided<TodoSpec> {
    if is_work(todo.class()) && !is_work(spec::class_of(spec)) {
        refuse!(IllegalTransition, "a gate or a monitor cannot stand in for the work of {}", todo.id);
    }
    let mut spec = inherit(state, actor, todo, spec)?;
    spec.covers.extend(spec::covered(state, todo));
    spec.uses.extend(todo.uses.iter().cloned());
    spec.after.extend(state.index.handoffs.of(&todo.id).map(Id::to_string));
    if state.get::<Todo>(&todo.unblocks).is_some() {
        if !spec.unblocks.is_empty() && spec.unblocks != todo.unblocks {
            let problem = format_args!("must be left out: what replaces {} unblocks {} too", todo.id, todo.unblocks);
            return invalid("unblocks", problem);
        }
        spec.unblocks = todo.unblocks.clone();
    }
    if !actor.is_owner && todo.status() == TodoStatus::Deferred && !todo.candidate {
        if spec.resume_when.is_some() && spec.resume_when != todo.resume_when {
            refuse!(Forbidden, "only the owner may change what {} waits for; leave `resume_when` out", todo.id);
        }
        spec.resume_when = todo.resume_when.clone();
    }
    Ok(spec)
}

/// Appends a compensation to a completed todo, and opens the successor that makes up for it.
pub fn roll_back(
    tx: &mut Tx,
    actor: Actor,
    todo: &Todo,
    (reason, evidence): (&str, Vec<Evidence>),
    spec: Option<&TodoSpec>,
) -> Decided<String> {
    let Some(closing) = todo.closing.as_ref().filter(|_| todo.outcome() == Outcome::Completed && is_work(todo.class()))
    else {
        refuse!(IllegalTransition, "only completed work can be rolled back, and {} is not that", todo.id);
    };
    if let Some(earlier) = closing.compensations.last() {
        refuse!(IllegalTransition, "{} was rolled back already; its successor is {}", todo.id, earlier.successor);
    }
    let again = TodoSpec { title: todo.title.clone(), body: tx.body(todo)?, ..TodoSpec::default() };
    let spec = replacement(tx, actor, todo, spec.unwrap_or(&again))?;
    let batch = Batch { follows: &todo.id, reuse_twins: false, ..Batch::new(actor, "successor") };
    let successors = batch.add(tx, &[spec])?.ids;
    lifecycle::pass_on_dependants(tx, &todo.id, &successors);
    let successor = successors.concat();
    cycle::check_one(tx, "successor", &successor)?;

    let compensation = Compensation {
        reason: reason.to_owned(),
        evidence,
        successor: successor.clone(),
        actor: actor.name().to_owned(),
        time: Some(tx.now),
    };
    append(tx, todo, |closing| closing.compensations.push(compensation));
    requirement::note_completion(tx, todo, false);
    source::replaced(tx, &todo.id)?;
    tx.log(EventKind::TodoRolledBack, &todo.id).by(actor.agent).saying(reason);
    Ok(successor)
}

/// Records what follows a todo that was completed with nothing named.
pub fn follow_up(tx: &mut Tx, actor: Actor, todo: &Todo, successor: &str, no_followup: &str) -> Decided<()> {
    if !todo.closing.as_ref().is_some_and(|closing| closing.has_succession_gap()) {
        refuse!(IllegalTransition, "{} has no succession gap to fill", todo.id);
    }
    if successor.is_empty() == no_followup.trim().is_empty() {
        return invalid("follow_up", "needs either a successor or a reason for no follow-up");
    }
    if !successor.is_empty() && tx.get::<Todo>(successor).is_none() {
        return invalid("follow_up.successor", "must be an unfinished todo");
    }
    append(tx, todo, |closing| match successor {
        "" => closing.no_followup = no_followup.to_owned(),
        _ => closing.successors.push(successor.to_owned()),
    });
    obligation::settle_about(tx, &todo.id);
    tx.head_mut().succession_gaps = tx.head.succession_gaps.saturating_sub(1);
    tx.log(EventKind::TodoEdited, &todo.id).by(actor.agent).saying("follow-up recorded");
    Ok(())
}

/// A done todo is only ever added to.
fn append(tx: &mut Tx, todo: &Todo, addition: impl FnOnce(&mut Closing)) {
    let mut todo = todo.clone();
    addition(todo.closing.get_or_insert_default());
    save(tx, todo);
}

/// Keeps the blocked agent from doing its own handoff, and lets the handoff's completion lift a block.
pub(super) fn start_handoff(tx: &mut Tx, actor: Actor, id: &str, blocked: &Arc<Todo>) -> Decided<()> {
    let handoff = tx.todo(id)?;
    let replaced = if handoff.follows.is_empty() { None } else { Some(tx.todo(&handoff.follows)?) };
    let agent = match replaced.filter(|replaced| replaced.unblocks == blocked.id) {
        Some(replaced) => replaced.blocked_agent.clone(),
        None if blocked.claim.is_some() => blocked.claimant().to_owned(),
        None => actor.agent.to_owned(),
    };
    if !agent.is_empty() && handoff.claimant() == agent {
        return invalid("claim", format_args!("{agent} is the one that {id} unblocks, so it may not do it"));
    }
    amend(tx, id, |handoff| {
        handoff.exclude = distinct(handoff.exclude.iter().chain([&agent]).filter(|agent| !agent.is_empty()));
        handoff.blocked_agent = agent;
    });
    // An agent may not reopen what the loop breaker blocked, and so neither may its handoff.
    let liftable = if actor.is_owner { BlockCause::LoopBreaker } else { BlockCause::Handoff };
    match blocked.block.as_ref().filter(|block| block.cause() <= liftable) {
        Some(block) => lifecycle::block(tx, actor, &blocked.id, BlockCause::Handoff, &block.reason),
        None => Ok(()),
    }
}

pub(super) fn end_handoff(tx: &mut Tx, actor: Actor, id: &str) -> Decided<()> {
    let handoff = tx.todo(id)?;
    let blocked = tx.get::<Todo>(&handoff.unblocks).cloned();
    let waiting = blocked.filter(|todo| todo.block.as_ref().is_some_and(|block| block.cause() == BlockCause::Handoff));
    match (handoff.outcome(), waiting) {
        (Outcome::Superseded, _) => {}
        (outcome, Some(blocked)) if !lifecycle::satisfies(outcome) => {
            let reason = format!("its handoff {id} ended without being completed");
            lifecycle::block(tx, actor, &blocked.id, BlockCause::ConditionLost, &reason)?;
        }
        (_, Some(blocked)) => {
            append(tx, &handoff, |closing| closing.successors.push(blocked.id.clone()));
            if !tx.index.handoffs.has(&blocked.id) {
                lifecycle::reopen(tx, Actor::agent(actor.agent), &blocked.id)?;
            }
        }
        (_, None) if handoff_state(&handoff) == HandoffState::ClearedWithoutSuccessor => {
            let reason = format!("handoff {id} is done, and names no successor or reason for no follow-up");
            obligation::open_replan(tx, &handoff.blocked_agent, id, Trigger::HandoffWithoutSuccessor, reason);
        }
        (_, None) => {}
    }
    Ok(())
}

pub fn handoff_state(todo: &Todo) -> HandoffState {
    match todo.closing.as_deref() {
        _ if todo.unblocks.is_empty() => HandoffState::Unspecified,
        None if todo.status() == TodoStatus::Deferred => HandoffState::Deferred,
        None => HandoffState::Blocking,
        Some(closing) if closing.outcome() == Outcome::Superseded => HandoffState::Superseded,
        Some(closing) if closing.has_succession_gap() => HandoffState::ClearedWithoutSuccessor,
        Some(closing) if !closing.successors.is_empty() || closing.had_dependants => HandoffState::ClearedWithSuccessor,
        Some(_) => HandoffState::ClearedNoFollowup,
    }
}
