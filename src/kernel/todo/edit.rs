//! Changing a todo's fields, and what an agent may not weaken.

use super::add::resolve_dependencies;
use super::spec::{self, distinct};
use super::{save, set_body};
use crate::kernel::access::Actor;
use crate::kernel::landing::submission;
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, State, Tx, gate, monitor, resume, terms, tier, write_scope};
use crate::proto::{EventKind, Lease, Todo, TodoSpec};

/// Makes an unfinished todo match a valid spec. The caller looks for cycles.
pub fn revise(tx: &mut Tx, actor: Actor, before: &Todo, wanted: &TodoSpec) -> Decided<()> {
    if !actor.is_owner {
        check_no_weaker(tx, before, wanted)?;
        if let Some(dropped) = spec::covered(tx, before).iter().find(|id| !wanted.covers.contains(id)) {
            refuse!(Forbidden, "only the owner may stop todo {} from covering {dropped}", before.id);
        }
        if before.monitor.as_deref() != wanted.monitor.as_ref() {
            check_agent_made(tx, before, "change what it watches")?;
        }
    }
    if let Some(lease) = tx.get::<Lease>(&before.id).filter(|_| wanted.writes != before.writes) {
        refuse!(LeaseHeld, "{} is working on {}, so its write scopes cannot change yet", lease.agent, before.id);
    }
    let changes = terms::difference(tx, before, wanted)?;
    if !changes.is_empty() {
        submission::check_not_moving(tx, &before.id)?;
    }
    let needs = gate::canonical_needs(&wanted.needs);
    let mut todo = Todo {
        title: wanted.title.clone(),
        priority: spec::priority_of(wanted).into(),
        after: distinct(wanted.after.iter().chain(&before.uses)),
        covers: distinct(&wanted.covers),
        writes: distinct(&wanted.writes),
        granted: before.granted.iter().filter(|need| needs.contains(need)).cloned().collect(),
        needs,
        check: wanted.check.clone(),
        capabilities: distinct(&wanted.capabilities),
        tier: wanted.tier,
        exclude: distinct(&wanted.exclude),
        claim: before.claim.clone().filter(|claim| !wanted.exclude.contains(&claim.agent)),
        gate: wanted.gate.as_ref().map(|gate| Box::new(gate::canonical(gate))),
        monitor: wanted.monitor.as_ref().map(|monitor| Box::new(monitor::fixed_in_time(monitor, tx.now))),
        ..before.clone()
    };
    todo.claim.take_if(|claim| claim.lapses_at.is_some() && tier::is_below(tx, &claim.agent, wanted.tier));
    if tx.body(before)? != wanted.body {
        set_body(tx, &mut todo, &wanted.body);
    }
    save(tx, todo);
    terms::note_changes(tx, actor, &before.id, &changes);
    tx.log(EventKind::TodoEdited, &before.id).by(actor.agent);
    resolve_dependencies(tx, &before.id)?;
    resume::look_now(tx, &before.id)
}

/// Refuses a spec that drops any of a todo's guards.
pub fn check_no_weaker(state: &State, todo: &Todo, wanted: &TodoSpec) -> Decided<()> {
    let keeps = |before: &[String], wanted: &[String]| {
        let wanted: foldhash::HashSet<_> = wanted.iter().collect();
        before.iter().all(|item| wanted.contains(item))
    };
    let keeps_check =
        wanted.check == todo.check || state.check_for(todo).is_none_or(|check| check.name == wanted.check);
    let guards = [
        ("check", keeps_check),
        ("after", keeps(&todo.after, &wanted.after)),
        ("needs", keeps(&todo.needs, &gate::canonical_needs(&wanted.needs))),
        ("writes", write_scope::within(&wanted.writes, &todo.writes)),
        ("capabilities", keeps(&todo.capabilities, &wanted.capabilities)),
        ("tier", tier::of(wanted.tier) >= tier::of(todo.tier)),
        ("exclude", keeps(&spec::registered(state, &todo.exclude), &wanted.exclude)),
    ];
    let weakened: Vec<_> = guards.iter().filter(|(_, kept)| !kept).map(|(name, _)| *name).collect();
    if !weakened.is_empty() {
        refuse!(Forbidden, "only the owner may weaken what guards todo {}: {}", todo.id, weakened.join(", "));
    }
    Ok(())
}

/// What supersedes the owner's todo, or makes up for it, is the owner's work too, whoever wrote it.
pub fn check_agent_made(state: &State, todo: &Todo, verb: &str) -> Decided<()> {
    let mut first = state.todo(&todo.id)?;
    while !first.author.is_empty() {
        let earlier = if first.follows.is_empty() { None } else { Some(state.todo(&first.follows)?) };
        match earlier.filter(|earlier| earlier.replacements().contains(&&first.id)) {
            Some(replaced) => first = replaced,
            None => return Ok(()),
        }
    }
    let stand_in = if first.id == todo.id { String::new() } else { format!(", for which {} stands in", todo.id) };
    refuse!(Forbidden, "the owner added {}{stand_in}, so only the owner may {verb}", first.id)
}
