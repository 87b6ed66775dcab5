//! A plan's todos, compared with those of the last plan applied.

use foldhash::{HashMap, HashSet};

use super::{Changes, merge_list};
use crate::kernel::access::Actor;
use crate::kernel::input::{Path, Problems};
use crate::kernel::refusal::refuse;
use crate::kernel::todo::add::{self, Batch, Listed};
use crate::kernel::todo::{amend, cycle, edit, lifecycle, spec};
use crate::kernel::{Decided, State, Tx, effect};
use crate::proto::*;

const FIELD: Path = Path::Root("todos");

#[derive(Default)]
struct Difference<'a> {
    added: Vec<Listed<'a>>,
    /// Each with what the last plan said of it.
    changed: Vec<(Listed<'a>, Option<&'a TodoSpec>)>,
    withdrawn: Vec<&'a str>,
}

pub fn apply(
    tx: &mut Tx,
    mut problems: Problems,
    previous: &Plan,
    plan: &Plan,
    report: &mut ApplyPlanResponse,
) -> Decided<()> {
    let batch = Batch::new(Actor::OWNER, "todos");
    let Difference { added, changed, withdrawn } = compare(tx, &mut problems, previous, plan, report)?;
    batch.validate(tx, &mut problems, &added)?;
    validate_changed(tx, &mut problems, plan, &changed)?;
    validate_withdrawn(&mut problems, plan, &withdrawn);
    problems.finish()?;

    batch.insert(tx, &added)?;
    for &((_, wanted), before) in &changed {
        change(tx, before, wanted)?;
    }
    for id in withdrawn {
        withdraw(tx, id, report)?;
    }
    let touched = added.iter().chain(changed.iter().map(|(listed, _)| listed));
    cycle::check(tx, FIELD, touched.map(|listed| (listed.1.id.as_str(), *listed)))
}

fn compare<'a>(
    state: &State,
    problems: &mut Problems,
    previous: &'a Plan,
    plan: &'a Plan,
    report: &mut ApplyPlanResponse,
) -> Decided<Difference<'a>> {
    let before: HashMap<_, _> = previous.todos.iter().map(|spec| (spec.id.as_str(), spec)).collect();
    let differs = |spec: &TodoSpec| before.get(spec.id.as_str()) != Some(&spec);
    state.require::<Todo>(plan.todos.iter().filter(|spec| differs(spec)).map(|spec| spec.id.as_str()))?;

    let (mut difference, mut ids) = (Difference::default(), HashSet::default());
    for (index, spec) in plan.todos.iter().enumerate() {
        let (item, earlier) = (FIELD.item(index), before.get(spec.id.as_str()).copied());
        if spec.id.is_empty() {
            problems.add(item.field("id"), "is required");
        } else if !ids.insert(spec.id.as_str()) {
            problems.add(item.field("id"), format_args!("there is already a todo {:?}", spec.id));
        } else if differs(spec) {
            match state.find::<Todo>(&spec.id)?.filter(|todo| todo.outcome() != Outcome::Withdrawn) {
                Some(todo) if !todo.author.is_empty() => {
                    problems.add(item.field("id"), format_args!("{} has added a todo {:?}", todo.author, spec.id));
                }
                Some(todo) if todo.closing.is_some() => {
                    spec::validate(state, problems, item, spec);
                    Changes::note(&mut report.todos_kept, &spec.id);
                }
                Some(_) => {
                    Changes::note(&mut report.todos_changed, &spec.id);
                    difference.changed.push(((index, spec), earlier));
                }
                None => {
                    Changes::note(&mut report.todos_added, &spec.id);
                    difference.added.push((index, spec));
                }
            }
        }
    }
    let gone = previous.todos.iter().map(|spec| spec.id.as_str()).filter(|id| !ids.contains(id));
    difference.withdrawn = gone.filter(|id| state.get::<Todo>(id).is_some()).collect();
    Ok(difference)
}

fn validate_changed(
    state: &State,
    problems: &mut Problems,
    plan: &Plan,
    changed: &[(Listed, Option<&TodoSpec>)],
) -> Decided<()> {
    if changed.is_empty() {
        return Ok(());
    }
    state.require::<Todo>(changed.iter().flat_map(|((_, spec), _)| add::references(spec)))?;
    state.require::<Text>(changed.iter().map(|((_, spec), _)| spec.id.as_str()))?;
    let planned = plan.todos.iter().map(|spec| (spec.id.as_str(), spec)).collect();
    for &((index, wanted), _) in changed {
        let (at, todo) = (FIELD.item(index), state.todo(&wanted.id)?);
        spec::validate(state, problems, at, wanted);
        add::validate_references(state, problems, at, wanted, &planned)?;
        for (field, same) in [
            ("class", spec::class_of(wanted) == todo.class()),
            ("unblocks", wanted.unblocks == todo.unblocks),
            ("uses", spec::distinct(&wanted.uses) == todo.uses),
        ] {
            if !same {
                problems.add(at.field(field), "cannot change; give the todo a new id");
            }
        }
    }
    Ok(())
}

fn validate_withdrawn(problems: &mut Problems, plan: &Plan, withdrawn: &[&str]) {
    let withdrawn: HashSet<_> = withdrawn.iter().copied().collect();
    for (index, spec) in plan.todos.iter().enumerate().filter(|_| !withdrawn.is_empty()) {
        for id in add::references(spec).filter(|id| withdrawn.contains(id)) {
            problems.add(FIELD.item(index), format_args!("names {id:?}, which is no longer in the plan"));
        }
    }
}

/// Takes from `after` only the fields, and the items of lists, in which it differs from `before`.
fn change(tx: &mut Tx, before: Option<&TodoSpec>, after: &TodoSpec) -> Decided<()> {
    let Some(todo) = tx.get::<Todo>(&after.id).cloned() else { return Ok(()) };
    let mut merged = spec::of(tx, &todo)?;
    let before = before.cloned().unwrap_or_else(|| merged.clone());
    macro_rules! take_changed {
        ($($field:ident)*) => {$(if before.$field != after.$field { merged.$field.clone_from(&after.$field) })*};
    }
    take_changed!(title body priority tier check writes gate monitor);
    merge_list(&mut merged.needs, &lower(&before.needs), &lower(&after.needs));
    merge_list(&mut merged.capabilities, &before.capabilities, &after.capabilities);
    merge_list(&mut merged.covers, &before.covers, &after.covers);
    merge_list(&mut merged.exclude, &before.exclude, &after.exclude);
    merge_list(&mut merged.after, &stand_ins(tx, &before.after)?, &stand_ins(tx, &after.after)?);
    edit::revise(tx, Actor::OWNER, &todo, &merged)?;

    if before.claim != after.claim {
        let claim = (!after.claim.is_empty()).then(|| Claim { agent: after.claim.clone(), lapses_at: None });
        amend(tx, &todo.id, |todo| todo.claim = claim);
    }
    match (&after.resume_when, tx.todo(&todo.id)?.status()) {
        _ if before.resume_when == after.resume_when => Ok(()),
        (Some(condition), TodoStatus::Open | TodoStatus::Deferred) => {
            check_not_running(tx, &todo.id, "deferred")?;
            lifecycle::defer(tx, Actor::OWNER, &todo.id, condition)
        }
        (Some(_), TodoStatus::Blocked) => {
            let reopen = tx.suggest(format_args!("todo reopen {}", todo.id));
            refuse!(IllegalTransition, "{} is blocked, so `resume_when` cannot defer it; run `{reopen}` first", todo.id)
        }
        (None, TodoStatus::Deferred) => lifecycle::reopen(tx, Actor::OWNER, &todo.id),
        _ => Ok(()),
    }
}

fn lower(needs: &[String]) -> Vec<String> {
    crate::kernel::gate::canonical_needs(needs)
}

/// A plan goes on naming a todo after agents have superseded it.
fn stand_ins(state: &State, ids: &[String]) -> Decided<Vec<String>> {
    state.require::<Todo>(ids.iter().map(String::as_str))?;
    let ends = ids.iter().map(|id| lifecycle::standing_in_for(state, id)).collect::<Decided<Vec<_>>>()?;
    Ok(ends.iter().flatten().map(|todo| todo.id.clone()).collect())
}

fn withdraw(tx: &mut Tx, id: &str, report: &mut ApplyPlanResponse) -> Decided<()> {
    if tx.get::<Todo>(id).is_none() {
        return Ok(());
    }
    check_not_running(tx, id, "withdrawn")?;
    effect::check_resolved(tx, id)?;
    Changes::note(&mut report.todos_withdrawn, id);
    let closing = lifecycle::closing(tx, Actor::OWNER, Outcome::Withdrawn, "it was taken out of the plan");
    lifecycle::finish(tx, Actor::OWNER, id, closing)
}

/// Editing a file must not throw away a turn that is being paid for.
fn check_not_running(state: &State, id: &str, verb: &str) -> Decided<()> {
    if let Some(lease) = state.get::<Lease>(id) {
        let leases = state.suggest("lease list");
        refuse!(LeaseHeld, "{} is working on {id}, so it cannot be {verb} yet; see `{leases}`", lease.agent);
    }
    Ok(())
}
