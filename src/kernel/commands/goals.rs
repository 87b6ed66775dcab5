//! The owner's changes to a goal and its agents.

use crate::kernel::input::{Path, Problems};
use crate::kernel::lease::{self, Ending};
use crate::kernel::limits::AGENTS;
use crate::kernel::refusal::refuse;
use crate::kernel::todo::amend;
use crate::kernel::{Decided, Id, Slot, Tx, budget, quota};
use crate::proto::*;

pub fn update(tx: &mut Tx, request: &UpdateGoalRequest) -> Decided<UpdateGoalResponse> {
    let mut problems = Problems::default();
    problems.known::<GoalState>("state", request.state);
    budget::validate(&mut problems, Path::Root("budget"), &request.budget.unwrap_or_default());
    problems.finish()?;

    let (mut goal, mut changes) = (tx.goal().clone(), Vec::new());
    if request.state() != GoalState::Unspecified && request.state != goal.state {
        goal.state = request.state;
        changes.push(goal.state().short_name());
    }
    if let Some(off) = request.automation_off.filter(|off| *off != goal.automation_off) {
        goal.automation_off = off;
        changes.push(format!("automation {}", if off { "off" } else { "on" }));
    }
    if let Some(limits) = request.budget {
        goal.budget = Some(budget::merge(goal.budget.unwrap_or_default(), Budget::default(), limits));
        changes.push("budget set".into());
    }
    if !changes.is_empty() {
        tx.put::<Goal>("", goal.clone());
        tx.log(EventKind::GoalUpdated, "").saying(changes.join(", "));
    }
    Ok(UpdateGoalResponse { receipt: None, goal: Some(goal) })
}

pub fn delete(tx: &mut Tx, _: &DeleteGoalRequest) -> Decided<DeleteGoalResponse> {
    if tx.goal().state() == GoalState::Active && quota::outlook(tx) != Outlook::Complete {
        refuse!(IllegalTransition, "the goal has unfinished work; run `{}` first", tx.suggest("goal stop"));
    }
    if tx.has_leases() {
        refuse!(
            IllegalTransition,
            "work is still leased; wait for it or revoke it. See `{}`",
            tx.suggest("lease list")
        );
    }
    let mut keys = tx.open_keys();
    keys.sort_unstable();
    keys.into_iter().for_each(|key| tx.write(key, Slot::Empty));
    tx.log(EventKind::GoalDeleted, "");
    Ok(DeleteGoalResponse::default())
}

pub fn add_agent(tx: &mut Tx, request: &AddAgentRequest) -> Decided<AddAgentResponse> {
    let agent = request.agent.clone().unwrap_or_default();
    let mut problems = Problems::default();
    validate_agent(&mut problems, Path::Root("agent"), &agent);
    problems.finish()?;
    Ok(AddAgentResponse { receipt: None, agent: Some(register(tx, &agent)?) })
}

pub fn validate_agent(problems: &mut Problems, at: Path, agent: &Agent) {
    problems.id(at.field("id"), &agent.id);
    budget::validate(problems, at.field("budget"), &agent.budget.unwrap_or_default());
    if let Some(host) = &agent.host {
        problems.each(at.field("host").field("capabilities"), &host.capabilities, |problems, at, name| {
            problems.id(at, name)
        });
    }
}

/// Adds an agent or replaces its settings. Either way, its tokens and its spend stay as they are.
pub fn register(tx: &mut Tx, agent: &Agent) -> Decided<Agent> {
    let registered = tx.get::<Agent>(&agent.id).map(|known| known.registered);
    if registered.is_none() {
        if tx.count::<Agent>() >= AGENTS {
            refuse!(LimitExceeded, "a goal may have {AGENTS} agents");
        }
        tx.log(EventKind::AgentAdded, "").by(&agent.id);
    }
    let agent = Agent { registered: registered.unwrap_or(tx.next_position()), ..agent.clone() };
    tx.put::<Agent>(&agent.id, agent.clone());
    Ok(agent)
}

pub fn remove_agent(tx: &mut Tx, request: &RemoveAgentRequest) -> Decided<RemoveAgentResponse> {
    let agent = tx.agent(&request.agent)?.id.clone();
    let leases = tx.all::<Lease>().into_iter().filter(|(_, lease)| lease.agent == agent);
    for work in leases.map(|(work, _)| work.clone()).collect::<Vec<_>>() {
        lease::end(tx, &work, Ending::Revoked)?;
    }
    let claims = tx.index.by_age.values().filter(|todo| todo.claimant() == agent);
    for id in claims.map(|todo| Id::from(&todo.id)).collect::<Vec<_>>() {
        amend(tx, &id, |todo| todo.claim = None);
    }
    let owed = tx.index.obligations.values().filter(|owed| owed.agent == agent);
    for id in owed.map(|owed| Id::from(&owed.id)).collect::<Vec<_>>() {
        tx.update::<Obligation>(&id, |owed| owed.agent.clear());
    }
    // Its meter stays, or removing and adding an agent would reset its budget.
    tx.remove::<Lane>(&agent);
    tx.remove::<Agent>(&agent);
    tx.log(EventKind::AgentRemoved, "").by(&agent);
    Ok(RemoveAgentResponse::default())
}
