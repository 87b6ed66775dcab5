//! Applying a plan: only what differs from the last plan applied is changed, so everything else that has happened to
//! the goal since then stands.

mod goal;
mod todos;

use foldhash::{HashMap, HashSet};

use super::{Command, goals};
use crate::kernel::input::{Path, Problems, invalid};
use crate::kernel::landing::{branch, health, submission};
use crate::kernel::operation::{self, Ran};
use crate::kernel::restore;
use crate::kernel::todo::spec::distinct;
use crate::kernel::{Access, Decided, State, Tx};
use crate::proto::apply_plan_response::Changes;
use crate::proto::*;

/// How many ids each list of changes names.
const NAMED: usize = 100;

pub struct ApplyPlan {
    pub request: ApplyPlanRequest,
    /// A random number, used if the goal is created.
    pub incarnation: u64,
    /// [`restore::last_ms`], likewise.
    pub restored_ms: u64,
}

impl ApplyPlan {
    /// Whether the goal needs a place in the engine, if it has none yet.
    pub fn may_create(&self) -> bool {
        let mut problems = Problems::default();
        problems.id("goal.id", self.goal());
        !self.request.dry_run && problems.finish().is_ok()
    }
}

impl Command for ApplyPlan {
    type Response = ApplyPlanResponse;
    const ACCESS: Access = Access::Own;

    fn goal(&self) -> &str {
        self.request.plan.as_ref().and_then(|plan| plan.goal.as_ref()).map_or("", |goal| &goal.id)
    }

    fn execute(&self, tx: &mut Tx) -> Decided<ApplyPlanResponse> {
        let (request, empty) = (&self.request, Plan::default());
        let plan = request.plan.as_ref().unwrap_or(&empty);
        if request.dry_run {
            let start = tx.savepoint();
            let report = apply(tx, plan, self)?;
            tx.roll_back(start);
            return Ok(report);
        }
        let apply = |tx: &mut Tx| submission::keeping_judgements(tx, |tx| apply(tx, plan, self)).map(Ran::Once);
        operation::once::<ApplyPlanRequest>(tx, &request.operation_id, operation::digest(request), apply)
    }
}

impl Changes {
    fn note(list: &mut Option<Self>, id: &str) {
        let list = list.get_or_insert_default();
        list.count += 1;
        if list.ids.len() < NAMED {
            list.ids.push(id.to_owned());
        }
    }
}

fn apply(tx: &mut Tx, plan: &Plan, command: &ApplyPlan) -> Decided<ApplyPlanResponse> {
    let mut report = ApplyPlanResponse { created: !tx.exists(), ..ApplyPlanResponse::default() };
    if report.created {
        create(tx, command);
    }
    if let Some(checkout) = &command.request.checkout {
        branch::check_repository(tx, &checkout.repository)?;
    }
    let previous = tx.find::<Plan>("")?.cloned().unwrap_or_default();
    let start = tx.savepoint();

    // The goal and its agents are written before they are known to be valid, so that todos are checked against them.
    let mut problems = Problems::default();
    apply_agents(tx, &mut problems, &previous, plan, &mut report)?;
    report.goal_changed = goal::apply(tx, &mut problems, &previous, plan)? && !report.created;
    todos::apply(tx, problems, &previous, plan, &mut report)?;
    for (index, agent) in plan.agents.iter().enumerate() {
        goals::check_preset(tx, Path::Root("agents").item(index), agent)?;
    }
    if report.goal_changed {
        check_no_check_is_lost(tx)?;
    }
    apply_branch(tx, &previous, &command.request)?;

    if *previous != *plan {
        tx.close::<Plan>("", plan.clone());
        tx.forget_events(start, &[EventKind::TodoAdded, EventKind::AgentAdded]);
        let count = |changes: &Option<Changes>| changes.as_ref().map_or(0, |changes| changes.count);
        let [added, changed, withdrawn] =
            [&report.todos_added, &report.todos_changed, &report.todos_withdrawn].map(count);
        tx.log(EventKind::PlanApplied, "").saying(format!("{added} added, {changed} changed, {withdrawn} withdrawn"));
    }
    Ok(report)
}

fn apply_branch(tx: &mut Tx, previous: &Plan, request: &ApplyPlanRequest) -> Decided<()> {
    let had_worktrees = previous.goal.as_ref().is_none_or(|goal| goal.worktree != Some(false));
    match &request.checkout {
        Some(checkout) if request.lands => {
            let mut problems = Problems::default();
            branch::validate_checkout(&mut problems, checkout);
            problems.finish()?;
            branch::tie(tx, checkout)?;
            branch::update(tx, |branch| {
                branch.path = checkout.path.clone();
                branch.prefix = checkout.prefix.clone();
            });
        }
        None if request.lands => return invalid("checkout", "is required for a plan whose work lands"),
        _ if had_worktrees && tx.goal().worktree == Some(false) => branch::untie(tx)?,
        _ => {}
    }
    health::follow_plan(tx)
}

/// Takes the items that `after` adds to `before`, and drops those that it removes.
fn merge_list(current: &mut Vec<String>, before: &[String], after: &[String]) {
    let (was, is): (HashSet<_>, HashSet<_>) = (before.iter().collect(), after.iter().collect());
    current.retain(|item| is.contains(item) || !was.contains(item));
    *current = distinct(current.iter().chain(after.iter().filter(|item| !was.contains(item))));
}

fn create(tx: &mut Tx, &ApplyPlan { incarnation, restored_ms, .. }: &ApplyPlan) {
    let before = restore::lifted(tx.head, restored_ms);
    *tx.head_mut() = Head {
        last_epoch: before.last_epoch,
        last_todo_number: before.last_todo_number,
        last_turn_number: before.last_turn_number,
        last_sequence: before.last_sequence,
        newest_operation_ms: before.newest_operation_ms,
        ids_from_ms: before.ids_from_ms,
        restored_ms: before.restored_ms,
        created_position: tx.next_position(),
        work_revision: 1,
        ..Head::default()
    };
    let goal = Goal { state: GoalState::Active.into(), incarnation, created_at: Some(tx.now), ..Goal::default() };
    tx.put::<Goal>("", goal);
}

fn apply_agents(
    tx: &mut Tx,
    problems: &mut Problems,
    previous: &Plan,
    plan: &Plan,
    report: &mut ApplyPlanResponse,
) -> Decided<()> {
    let before: HashMap<_, _> = previous.agents.iter().map(|agent| (&agent.id, agent)).collect();
    let (field, mut ids) = (Path::Root("agents"), HashSet::default());
    for (index, agent) in plan.agents.iter().enumerate() {
        goals::validate_agent(problems, field.item(index), agent);
        if !ids.insert(&agent.id) {
            problems.add(field.item(index).field("id"), format_args!("there is already an agent {:?}", agent.id));
        }
        match tx.get::<Agent>(&agent.id) {
            None => Changes::note(&mut report.agents_added, &agent.id),
            Some(_) if before.get(&agent.id) == Some(&agent) => continue,
            Some(_) => Changes::note(&mut report.agents_changed, &agent.id),
        }
        goals::register(tx, agent)?;
    }
    Ok(())
}

/// A todo whose check was gone would be completed unverified.
fn check_no_check_is_lost(state: &State) -> Decided<()> {
    let mut problems = Problems::default();
    for todo in state.index.by_age.values() {
        let later = todo.monitor.iter().flat_map(|monitor| &monitor.on_change).map(|spec| &spec.check);
        for name in later.chain([&todo.check]).filter(|name| !name.is_empty() && state.check_named(name).is_none()) {
            problems.add("goal.checks", format_args!("todo {} still uses the check {name:?}", todo.id));
        }
    }
    for condition in state
        .goal()
        .acceptance
        .iter()
        .filter(|condition| !condition.check.is_empty() && state.check_named(&condition.check).is_none())
    {
        problems.add(
            "goal.checks",
            format_args!("the condition {} still uses the check {:?}", condition.id, condition.check),
        );
    }
    problems.finish()
}
