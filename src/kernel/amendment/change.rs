//! What an amendment does to the goal, through the same rules as any other change.

use super::policy;
use crate::kernel::access::Actor;
use crate::kernel::budget::GOAL;
use crate::kernel::input::invalid;
use crate::kernel::landing::submission;
use crate::kernel::lease::{self, Ending};
use crate::kernel::limits::LIST_ITEMS;
use crate::kernel::refusal::refuse;
use crate::kernel::todo::add::Batch;
use crate::kernel::todo::spec::{self, distinct};
use crate::kernel::todo::{UNFINISHED, amend, check_may_change, check_status, cycle, edit};
use crate::kernel::vision::update_course;
use crate::kernel::{Decided, State, Tx};
use crate::proto::*;

/// The goal with its intent changed.
pub fn amended(goal: &Goal, amendment: &Amendment) -> Goal {
    let mut goal = goal.clone();
    if !amendment.objective.is_empty() {
        goal.objective = amendment.objective.clone();
    }
    goal.acceptance.retain(|condition| !amendment.drop_acceptance.contains(&condition.id));
    for condition in &amendment.acceptance {
        // Only the owner's freezing makes anything root intent.
        let condition = Condition { amendable: true, ..condition.clone() };
        match goal.acceptance.iter_mut().find(|known| known.id == condition.id) {
            Some(known) => *known = condition,
            None => goal.acceptance.push(condition),
        }
    }
    let intent = goal.intent.get_or_insert_default();
    let kept = intent.non_goals.iter().filter(|text| !amendment.drop_non_goals.contains(text));
    intent.non_goals = distinct(kept.chain(&amendment.add_non_goals));
    intent.stop_conditions.retain(|text| !amendment.drop_stop_conditions.contains(text));
    if !intent.permissions.is_empty() {
        intent.permissions = distinct(intent.permissions.iter().chain(&amendment.add_permissions));
    }
    goal
}

/// Those that it declares, and those whose dependencies or covered conditions it changes.
pub fn affected(state: &State, amendment: &Amendment) -> Vec<String> {
    let conditions = amendment.acceptance.iter().map(|condition| &condition.id).chain(&amendment.drop_acceptance);
    let covering: Vec<_> = conditions.flat_map(|id| state.index.covering.of(id)).map(|todo| todo.to_string()).collect();
    let waiting = amendment.dependencies.iter().map(|dependency| &dependency.todo);
    distinct(amendment.affected_todos.iter().chain(waiting).chain(&covering))
}

/// Refuses to drop what is not there, which would pass for a change.
pub fn check_references(state: &State, amendment: &Amendment) -> Decided<()> {
    let (goal, intent) = (state.goal(), state.frozen().cloned().unwrap_or_default());
    let conditions: Vec<_> = goal.acceptance.iter().map(|condition| condition.id.clone()).collect();
    for (field, dropped, known) in [
        ("drop_acceptance", &amendment.drop_acceptance, &conditions),
        ("drop_non_goals", &amendment.drop_non_goals, &intent.non_goals),
        ("drop_stop_conditions", &amendment.drop_stop_conditions, &intent.stop_conditions),
    ] {
        if let Some(unknown) = dropped.iter().find(|item| !known.contains(item)) {
            return invalid(format_args!("amendment.{field}"), format_args!("the goal has no {unknown:?}"));
        }
    }
    if !amendment.template.is_empty() && policy::template(state, &amendment.template).is_none() {
        return invalid("amendment.template", "is not one of the policy's templates");
    }
    let next = amended(goal, amendment);
    let longest = next.intent.map_or(0, |intent| intent.non_goals.len().max(intent.permissions.len()));
    if longest.max(next.acceptance.len()) > LIST_ITEMS {
        refuse!(LimitExceeded, "that would leave the intent with a list of over {LIST_ITEMS} items");
    }
    state.require::<Todo>(amendment.affected_todos.iter().map(String::as_str))?;
    amendment.affected_todos.iter().try_for_each(|id| state.todo(id).map(drop))
}

/// Changes the work graph, once the intent has changed. Returns the todos that are new, and whether anything is.
pub fn apply_to_work(tx: &mut Tx, proposer: &str, amendment: &Amendment) -> Decided<(Vec<String>, bool)> {
    let added = match policy::template(tx, &amendment.template).and_then(|template| template.todo.clone()) {
        Some(todo) => {
            update_course(tx, GOAL, |course| *course.template_uses.entry(amendment.template.clone()).or_default() += 1);
            // The owner wrote it but did not add it, so it must not turn an open-ended goal into a finite plan.
            tx.head_mut().has_had_work |= todo.gate.is_none();
            Batch::new(Actor::OWNER, "amendment.template").add(tx, &[todo])?
        }
        None => Batch::new(Actor::agent(proposer), "amendment.todos").add(tx, &amendment.todos)?,
    };
    let created: Vec<_> = added.ids.into_iter().filter(|id| !added.twins.contains(id)).collect();
    let mut changed = !created.is_empty();
    for Dependency { todo, after } in &amendment.dependencies {
        let todo = tx.todo(todo)?;
        check_status(&todo, "given a dependency", &UNFINISHED)?;
        if todo.gate.is_some() {
            return invalid("amendment.dependencies", format_args!("{} is a gate", todo.id));
        }
        let mut wanted = spec::of(tx, &todo)?;
        wanted.after.push(tx.todo(after)?.id.clone());
        edit::revise(tx, Actor::agent(proposer), &todo, &wanted)?;
        cycle::check_one(tx, "amendment.dependencies", &todo.id)?;
        changed |= !todo.after.contains(after);
    }
    for Reorder { todo, priority } in &amendment.reorder {
        let todo = tx.todo(todo)?;
        check_status(&todo, "reordered", &UNFINISHED)?;
        check_may_change(tx, Actor::agent(proposer), &todo, 0)?;
        if todo.claimant() != proposer && todo.author != proposer {
            refuse!(Forbidden, "{} is not {proposer}'s own step: it neither added nor claimed it", todo.id);
        }
        amend(tx, &todo.id, |todo| todo.priority = *priority);
        changed |= todo.priority != *priority;
    }
    Ok((created, changed))
}

/// A lease on an affected todo that the policy makes the amendment wait for.
pub fn blocking_lease<'a>(state: &'a State, amendment: &Amendment) -> Option<&'a Lease> {
    if policy::of(state).in_flight() != LeaseImpact::Block {
        return None;
    }
    affected(state, amendment).iter().find_map(|todo| state.get::<Lease>(todo)).map(|lease| &**lease)
}

/// Gives every live lease a disposition, so that no work in flight is invalidated in silence.
pub fn dispose_of_leases(tx: &mut Tx, amendment: &Amendment) -> Decided<Vec<LeaseDisposition>> {
    let cancels = policy::of(tx).in_flight() == LeaseImpact::Cancel;
    // Work may have come to cover a changed condition since the proposal was admitted.
    let affected = affected(tx, amendment);
    for todo in &affected {
        if tx.get::<Lease>(todo).is_none() {
            submission::withdraw(tx, todo);
        }
    }
    let mut dispositions = Vec::new();
    for lease in tx.all::<Lease>().into_iter().map(|(_, lease)| lease.clone()).collect::<Vec<_>>() {
        let (impact, new_epoch) = match affected.iter().any(|todo| todo == lease.work()) {
            false => (LeaseImpact::Unaffected, 0),
            true if cancels => {
                lease::end(tx, lease.work(), Ending::Cancelled)?;
                tx.head_mut().last_epoch += 1;
                (LeaseImpact::Cancel, tx.head.last_epoch)
            }
            true => {
                amend(tx, lease.work(), |todo| todo.finishing_epoch = lease.epoch());
                (LeaseImpact::Finish, 0)
            }
        };
        dispositions.push(LeaseDisposition {
            fence: lease.fence.clone(),
            agent: lease.agent.clone(),
            impact: impact.into(),
            new_epoch,
        });
    }
    Ok(dispositions)
}
