//! The owner's changes to a goal and its agents.

use crate::kernel::input::{Path, Problems};
use crate::kernel::landing::submission;
use crate::kernel::lease::{self, Ending};
use crate::kernel::limits::AGENTS;
use crate::kernel::refusal::refuse;
use crate::kernel::todo::amend;
use crate::kernel::{
    Decided, Id, Slot, State, Tx, amendment, budget, intent, obligation, provider_fault, request, tier, vision,
};
use crate::proto::*;

pub fn update(tx: &mut Tx, request: &UpdateGoalRequest) -> Decided<UpdateGoalResponse> {
    let mut problems = Problems::default();
    problems.known::<GoalState>("state", request.state);
    let set = request.budget.unwrap_or_default();
    budget::validate(&mut problems, Path::Root("budget"), &set);
    problems.each(Path::Root("removed_limits"), &request.removed_limits, |problems, at, limit| {
        match budget::without(set, limit) {
            None => problems.unknown(at, "limit", limit),
            Some(rest) if rest != set => problems.add(at, format_args!("{limit} is also set in `budget`")),
            Some(_) => {}
        }
    });
    problems.finish()?;

    let (mut goal, mut changes) = (tx.goal().clone(), Vec::new());
    if request.state() != GoalState::Unspecified && request.state != goal.state {
        goal.state = request.state;
        changes.push(goal.state().short_name());
    }
    if request.state() == GoalState::Active {
        let agents = provider_fault::let_all_try(tx);
        changes.extend(agents.iter().map(|agent| format!("{agent} may try its provider again")));
    }
    if let Some(off) = request.automation_off.filter(|off| *off != goal.automation_off) {
        goal.automation_off = off;
        changes.push(format!("automation {}", if off { "off" } else { "on" }));
    }
    if request.budget.is_some() || !request.removed_limits.is_empty() {
        let merged = budget::merge(goal.budget.unwrap_or_default(), Budget::default(), set);
        goal.budget = request.removed_limits.iter().try_fold(merged, |rest, limit| budget::without(rest, limit));
        changes.push("budget set".into());
    }
    if !changes.is_empty() {
        tx.put::<Goal>("", goal.clone());
        tx.log(EventKind::GoalUpdated, "").saying(changes.join(", "));
    }
    Ok(UpdateGoalResponse { receipt: None, goal: Some(goal) })
}

pub fn delete(tx: &mut Tx, _: &DeleteGoalRequest) -> Decided<DeleteGoalResponse> {
    if tx.goal().state() == GoalState::Active && tx.count::<Todo>() > 0 {
        refuse!(IllegalTransition, "the goal has unfinished work; run `{}` first", tx.suggest("goal stop"));
    }
    if tx.has_leases() {
        refuse!(
            IllegalTransition,
            "work is still leased; wait for it or revoke it. See `{}`",
            tx.suggest("lease list")
        );
    }
    let mut keys: Vec<_> = tx.open_records().map(|(key, _)| key).collect();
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
    check_preset(tx, Path::Root("agent"), &agent)?;
    Ok(AddAgentResponse { receipt: None, agent: Some(register(tx, &agent)?) })
}

pub fn validate_agent(problems: &mut Problems, at: Path, agent: &Agent) {
    problems.id(at.field("id"), &agent.id);
    tier::validate(problems, at.field("tier"), agent.tier);
    budget::validate(problems, at.field("budget"), &agent.budget.unwrap_or_default());
    if agent.budget.is_some_and(|budget| budget.concurrent_turns > Some(1)) {
        let problem = "cannot be above 1: an agent takes one turn at a time. Add agents to run more at once";
        problems.add(at.field("budget").field("concurrent_turns"), problem);
    }
    agent.preset.iter().for_each(|preset| vision::validate(problems, at.field("preset"), preset));
    if let Some(host) = &agent.host {
        problems.each(at.field("host").field("capabilities"), &host.capabilities, |problems, at, name| {
            problems.id(at, name)
        });
    }
}

pub fn check_preset(state: &State, at: Path, agent: &Agent) -> Decided<()> {
    agent.preset.iter().try_for_each(|preset| vision::check_budget(state, at.field("preset"), preset))
}

/// Adds an agent or replaces its settings. Either way, its tokens and its spend stay as they are.
pub fn register(tx: &mut Tx, agent: &Agent) -> Decided<Agent> {
    let registered = tx.get::<Agent>(&agent.id).map(|known| known.registered);
    if registered.is_none() {
        if tx.count::<Agent>() >= AGENTS {
            refuse!(LimitExceeded, "a goal may have {AGENTS} agents");
        }
        tx.log(EventKind::AgentAdded, "").by(&agent.id);
        if intent::is_stale(tx, &agent.id) {
            let revision = tx.basis().revision;
            tx.update::<Lane>(&agent.id, |lane| lane.adopted_revision = revision);
        }
    }
    let agent = Agent { registered: registered.unwrap_or(tx.next_position()), ..agent.clone() };
    tx.put::<Agent>(&agent.id, agent.clone());
    Ok(agent)
}

pub fn remove_agent(tx: &mut Tx, request: &RemoveAgentRequest) -> Decided<RemoveAgentResponse> {
    let agent = tx.agent(&request.agent)?.id.clone();
    let leases = tx.all::<Lease>().into_iter().filter(|(_, lease)| lease.agent == agent);
    for work in leases.map(|(work, _)| work.clone()).collect::<Vec<_>>() {
        submission::check_not_moving(tx, &work)?;
        lease::end(tx, &work, Ending::Revoked)?;
    }
    for id in tx.index.claims.of(&agent).iter().cloned().collect::<Vec<Id>>() {
        amend(tx, &id, |todo| todo.claim = None);
    }
    for unanswered in request::inbox(tx, &agent).cloned().collect::<Vec<_>>() {
        request::cancel(tx, unanswered)?;
    }
    for proposal in amendment::pending(tx).into_iter().filter(|proposal| proposal.proposer == agent) {
        amendment::end(tx, proposal, ProposalState::Aborted, "its proposer was removed")?;
    }
    // What it owed about a todo passes to its peers. What it owed about itself goes with it.
    let owed = tx.all::<Obligation>().into_iter().map(|(_, owed)| owed.clone()).filter(|owed| owed.agent == agent);
    for owed in owed.collect::<Vec<_>>() {
        match owed.todo.as_str() {
            "" => obligation::settle(tx, &owed.id),
            _ => tx.update::<Obligation>(&owed.id, |owed| owed.agent.clear()),
        }
    }
    tx.remove::<Vision>(&agent);
    tx.remove::<Dream>(&agent);
    tx.remove::<Course>(&agent);
    // Its meter stays, or removing and adding an agent would reset its budget.
    tx.remove::<Lane>(&agent);
    tx.remove::<Agent>(&agent);
    tx.log(EventKind::AgentRemoved, "").by(&agent);
    Ok(RemoveAgentResponse::default())
}
