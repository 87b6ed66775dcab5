//! Everything that needs a person, most pressing first.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Asking, status};
use crate::kernel::landing::{branch, health};
use crate::kernel::limits::MAX_COST_USD;
use crate::kernel::quota::{Applicant, Next};
use crate::kernel::selection::explain_standing;
use crate::kernel::{Decided, Id, State, amendment, budget, gate, hint, resume, tier, timers};
use crate::proto::*;

pub(super) const LISTED: usize = 1_000;

pub struct Needs {
    pub attention: Vec<Attention>,
    pub position: u64,
}

pub(super) fn watch(asking: Asking, _: &WatchAttentionRequest) -> Decided<Needs> {
    Ok(Needs { attention: all(asking).take(LISTED).collect(), position: asking.state.position })
}

pub(super) fn all(asking: Asking) -> impl Iterator<Item = Attention> {
    let state = asking.state;
    let (effects, blocked) = (unknown_effects(state), blocked(state));
    let held = effects.chain(invalid_sources(state)).chain(blocked).chain(stuck(state)).chain(stuck_gates(asking));
    let pressing = questions(state, 0).chain(unrunnable_check(asking)).chain(amendments(state));
    pressing.chain(held).chain(unplanned(asking)).chain(agents(asking))
}

fn unrunnable_check(Asking { state, caller, .. }: Asking) -> Option<Attention> {
    let run = health::cannot_run(state)?;
    let check = &state.goal().check;
    let why = if caller.sees_host_details() { format!(": {}", run.cannot_run) } else { String::new() };
    let text = format!("The check {check} cannot run, so no agent was started{why}");
    Some(item(AttentionKind::UnrunnableCheck, check, state.head.work_revision, text, state.suggest("goal show")))
}

/// `occasion` tells one time that the subject needs a person from the next.
pub(super) fn item(kind: AttentionKind, subject: &str, occasion: u64, text: String, command: String) -> Attention {
    let cause = format!("{}:{subject}:{occasion}", kind.short_name());
    Attention { cause, kind: kind.into(), subject: subject.to_owned(), text, command, todo: String::new() }
}

fn show(state: &State, todo: &str) -> String {
    state.suggest(format_args!("todo show {todo}"))
}

pub(super) fn questions(state: &State, skipped: usize) -> impl Iterator<Item = Attention> {
    gate::questions(state, skipped).map(|Question { gate, text }| {
        let (occasion, todo) = match (state.get::<Todo>(&gate), state.index.gates.first_needing(&state.open, &gate)) {
            (Some(asked), _) => (asked.version, String::new()),
            (None, first) => first.map(|todo| (todo.sequence, todo.id.clone())).unwrap_or_default(),
        };
        let quoted = if gate.contains('*') { format!("'{gate}'") } else { gate.clone() };
        let command = state.suggest(format_args!("gate approve {quoted}"));
        Attention { todo, ..item(AttentionKind::Question, &gate, occasion, text, command) }
    })
}

fn unknown_effects(state: &State) -> impl Iterator<Item = Attention> {
    let unknown = state.all::<Effect>().into_iter().filter(|(_, effect)| effect.state() == EffectState::Unknown);
    unknown.map(|(id, effect)| {
        let text = format!("Nobody knows whether {id} happened, so {} is held", effect.todo);
        let command = state.suggest(format_args!("effect show {id}"));
        Attention { todo: effect.todo.clone(), ..item(AttentionKind::UnknownEffect, id, effect.epoch, text, command) }
    })
}

fn blocked(state: &State) -> impl Iterator<Item = Attention> {
    let todos = state.index.standings.queue(Standing::Blocked).todos_where(|_| true);
    todos.filter_map(|todo| {
        let block = todo.block.as_ref().filter(|block| block.cause() != BlockCause::Handoff)?;
        let (text, command) = (format!("{} {}", todo.id, explain_standing(state, todo)), show(state, &todo.id));
        Some(item(AttentionKind::BlockedTodo, &todo.id, block.position, text, command))
    })
}

fn stuck(state: &State) -> impl Iterator<Item = Attention> {
    let stranded = state.index.standings.stranded.iter().filter_map(|age| state.index.by_age.get(age));
    let stranded =
        stranded.map(|todo| (todo, format!("waits for {}, which ended without being completed", todo.unmet[0])));
    let unwanted =
        state.index.standings.queue(Standing::Ready).todos_where(|todo| hint::excludes_everyone(state, todo));
    let unwanted = unwanted.map(|todo| (todo, "excludes every registered agent".to_owned()));
    let unserved = beyond_every_host(state).map(|todo| {
        let wanted = todo.capabilities.join(" and ");
        (todo, format!("needs a host with {wanted}, and no agent that may do it has that in its `capabilities`"))
    });
    let too_hard = above_every_agent(state).map(|todo| {
        let advice = "raise an agent's `tier`, or lower the todo's";
        (todo, format!("needs an agent of tier {}, and none that may do it has that; {advice}", tier::of(todo.tier)))
    });
    stranded.chain(unwanted).chain(too_hard).chain(unserved).map(|(todo, why): (&Arc<Todo>, _)| {
        item(AttentionKind::StuckTodo, &todo.id, todo.sequence, format!("{} {why}", todo.id), show(state, &todo.id))
    })
}

fn above_every_agent(state: &State) -> impl Iterator<Item = &Arc<Todo>> {
    let queues = [Standing::Ready, Standing::Due].map(|standing| state.index.standings.queue(standing));
    let is_above = |todo: &Todo| {
        state.count::<Agent>() > 0 && tier::is_above_everyone(state, todo) && !hint::excludes_everyone(state, todo)
    };
    queues.into_iter().flat_map(move |queue| queue.todos_where(is_above))
}

/// A host may declare more than its agent is registered with, and then takes such work as soon as it is free. So this
/// waits until no turn is open.
fn beyond_every_host(state: &State) -> impl Iterator<Item = &Arc<Todo>> {
    let may_tell = state.index.turns.is_empty() && state.count::<Agent>() > 0;
    let queues = [Standing::Ready, Standing::Due].map(|standing| state.index.standings.queue(standing));
    let is_beyond = |todo: &Todo| {
        let is_listed_already = || hint::excludes_everyone(state, todo) || tier::is_above_everyone(state, todo);
        !todo.capabilities.is_empty() && !is_listed_already() && !suits_a_registered_host(state, todo)
    };
    queues.into_iter().filter(move |_| may_tell).flat_map(move |queue| queue.todos_where(is_beyond))
}

fn suits_a_registered_host(state: &State, todo: &Todo) -> bool {
    if let Some(claimant) = state.get::<Agent>(todo.claimant()) {
        return Applicant::new(claimant, None).seeker().could_do(todo);
    }
    tier::able_agents(state, todo).next().is_some()
}

/// A gate that was put off until some work is done may hold up every agent who could do it. Claims and exclusions
/// decide that, and they change, so it cannot be refused as a cycle.
fn stuck_gates(Asking { state, now, .. }: Asking) -> impl Iterator<Item = Attention> {
    let index = &state.index;
    let is_halted = |agent: &Agent| {
        matches!(
            Applicant::new(agent, None).next(state, now),
            Next::Gated | Next::NoWork | Next::AwaitsRepair(_) | Next::Held(_)
        )
    };
    let nothing_moves = index.standings.deferred_gates > 0
        && gate::question_count(state) == 0
        && timers::next_deadline(state).is_none()
        && state.all::<Agent>().iter().all(|(_, agent)| is_halted(agent));
    let mut holders = BTreeSet::new();
    if nothing_moves {
        // An obligation that waits for an answer may hold up its agent too, as a rebase does.
        holders.extend(state.all::<Obligation>().into_iter().map(|(_, owed)| owed.gate.as_str()));
        holders.extend(index.gates.on_agents().map(|id| id.as_str()));
        // The question about lost work holds every todo that comes after that work.
        holders.extend(branch::of(state).map(|branch| branch.question.as_str()));
    }
    holders.into_iter().filter_map(|id| {
        let gate = state.get::<Todo>(id)?;
        let awaited = resume::named_todo(gate.awaited()?)?;
        let text = format!("{id} was put off until {awaited} moves, and it holds up the agents who would do that");
        Some(item(AttentionKind::StuckTodo, id, gate.version, text, state.suggest(format_args!("gate approve {id}"))))
    })
}

fn amendments(state: &State) -> impl Iterator<Item = Attention> {
    amendment::pending(state).into_iter().filter_map(|proposal| {
        let has_verifier = || {
            state
                .index
                .roster
                .all
                .iter()
                .any(|(id, agent)| !agent.is_worker() && amendment::may_verify(state, &proposal.id, id))
        };
        let why = match proposal.state() {
            ProposalState::Escalated | ProposalState::Blocked => proposal.reason.as_str(),
            ProposalState::Verifying if !has_verifier() => "no registered agent may verify it",
            ProposalState::Approved if !proposal.automatic => "it waits to be committed",
            _ => return None,
        };
        let text =
            format!("{} proposes: {} ({}: {why})", proposal.proposer, proposal.gist(), proposal.state().short_name());
        Some(item(
            AttentionKind::Amendment,
            &proposal.id,
            0,
            text,
            state.suggest(format_args!("amend show {}", proposal.id)),
        ))
    })
}

fn invalid_sources(state: &State) -> impl Iterator<Item = Attention> {
    let faults = state.all::<SourceFault>().into_iter();
    let matters = faults.filter(|(id, fault)| state.index.used_by.has(id) || fault.status() == SourceStatus::Refuted);
    matters.map(|(id, fault)| {
        let text = format!("A recheck or a rollback is needed, since {fault}");
        item(AttentionKind::InvalidSource, id, fault.position, text, show(state, id))
    })
}

/// Obligations that agents have failed at, or that no agent can take. A blocked todo is listed by itself already.
fn unplanned(asking: Asking) -> impl Iterator<Item = Attention> {
    let state = asking.state;
    let is_worker = |id: &str| state.get::<Agent>(id).is_some_and(|agent| agent.is_worker());
    let gapped = state.index.vision_gaps.iter().filter(|id| is_worker(id)).map(|id| id.as_str());
    let derived = state.all::<Obligation>().into_iter().filter(|(_, owed)| owed.derived && owed.escalated);
    let mut agents: Vec<_> = derived.map(|(_, owed)| owed.agent.as_str()).chain(gapped).collect();
    agents.sort_unstable();
    agents.dedup();
    let agents: Vec<_> = agents.into_iter().filter_map(|id| state.get::<Agent>(id)).map(|agent| &**agent).collect();
    let items = status::obligations(asking, &agents).filter_map(|owed| {
        let needs_planner = owed.trigger() != Trigger::BlockedTodo
            && matches!(owed.kind(), ObligationKind::Replan | ObligationKind::Answer);
        let has_none = state.count::<Agent>() > 0 && state.index.planners == 0 || is_worker(&owed.agent);
        let (kind, text) = match owed.escalated {
            true => (AttentionKind::EscalatedObligation, format!("Agents could not settle this: {}", owed.reason)),
            false if needs_planner && has_none => {
                let needed = "an agent that plans (one with a `host`, or with `plans = true`)";
                (AttentionKind::NoPlanner, format!("This needs {needed}, or your decision: {}", owed.reason))
            }
            false => return None,
        };
        let command = match owed.todo.as_str() {
            "" if owed.escalated => state.suggest(format_args!("goal dismiss {}", owed.id)),
            "" if owed.kind() == ObligationKind::Answer => state.suggest(format_args!("request show {}", owed.subject)),
            "" if !owed.derived => state.suggest(format_args!("goal dismiss {}", owed.id)),
            "" if owed.agent.is_empty() => state.suggest("goal close"),
            "" => state.suggest(format_args!("vision show --agent {}", owed.agent)),
            todo => show(state, todo),
        };
        Some(item(kind, &owed.id, 0, text, command))
    });
    items.take(LISTED).collect::<Vec<_>>().into_iter()
}

/// An agent with no budget of its own can run out only as a plain one would.
fn may_need_help(state: &State, now: Timestamp) -> Vec<(&Id, &Arc<Agent>)> {
    let roster = &state.index.roster;
    let is_spent = |agent: &Agent| {
        state.index.turns.is_empty() && budget::admit(state, agent, 1, now).is_err_and(|short| short.is_for_good())
    };
    if is_spent(&Agent::default()) {
        return roster.all.iter().collect();
    }
    let agents = roster.troubled.union(&roster.budgeted).filter_map(|id| Some((id, state.get::<Agent>(id)?)));
    agents.filter(|(id, agent)| roster.troubled.contains(*id) || is_spent(agent)).collect()
}

fn agents(Asking { state, caller, now }: Asking) -> impl Iterator<Item = Attention> {
    let mut told_of_goal_budget = false;
    may_need_help(state, now).into_iter().flat_map(move |(id, agent)| {
        let lane = state.lane(id);
        let timer = lane.and_then(|lane| lane.timer.as_ref()).filter(|timer| timer.raised > 0).map(|timer| {
            let error = if caller.sees_host_details() { format!(": {}", timer.error) } else { String::new() };
            let command = state.suggest(format_args!("hint show --agent {id}"));
            item(AttentionKind::FailedTimer, id, timer.raised, format!("{id}'s timer could not be set{error}"), command)
        });
        let fault = lane.and_then(|lane| provider_failed(state, id, lane));
        let spent = match Applicant::new(agent, None).next(state, now) {
            Next::Throttled(shortfall) if shortfall.is_for_good() && state.index.turns.is_empty() => Some(shortfall),
            _ => None,
        };
        let spent = spent.filter(|spent| spent.is_agents || !std::mem::replace(&mut told_of_goal_budget, true));
        [timer, fault, spent.map(|spent| budget_spent(state, id, spent))].into_iter().flatten()
    })
}

fn provider_failed(state: &State, agent: &str, lane: &Lane) -> Option<Attention> {
    let fault = lane.fault?;
    let reset = fault.resets_at.unwrap_or_default();
    let (text, command) = match fault.kind() {
        FaultKind::Account => {
            let text = format!(
                "{agent}'s account cannot be used, so its work is left to any other agent that can do it. Check its credit, spend cap, plan, \
                 organization and region, then resume the goal or start its runner again"
            );
            (text, "goal resume")
        }
        kind => (format!("{agent}'s provider failed ({}); it waits until {reset}", kind.short_name()), "status"),
    };
    Some(item(AttentionKind::ProviderFault, agent, lane.first_fault, text, state.suggest(command)))
}

fn budget_spent(state: &State, agent: &str, spent: budget::Shortfall) -> Attention {
    let (who, meter, advice, command) = match spent.is_agents {
        // `agent add` could raise it too, but would replace all the agent's other settings.
        true => (agent, agent, "raise it in that agent's `budget` in the plan", "agent list".to_owned()),
        false => (state.goal().id.as_str(), budget::GOAL, "raise it to go on", doubling(state, spent.limit)),
    };
    let text = format!("The budget for {} of {who} allows no more turns; {advice}", spent.limit);
    item(AttentionKind::BudgetSpent, who, budget::lifetime(state, meter).attempts, text, state.suggest(command))
}

/// The command that doubles one of the goal's limits. A limit of 0 becomes 1.
fn doubling(state: &State, limit: &str) -> String {
    let budget = state.goal().budget.unwrap_or_default();
    let count = |most: Option<u64>| most.unwrap_or(0).saturating_mul(2).max(1).to_string();
    // A limit of exactly one turn's reservation would be passed again after the first cent.
    let one_turn = budget.turn_cost_usd.unwrap_or(0.0);
    let usd = |most: Option<f64>| match most.unwrap_or(0.0).max(one_turn) {
        0.0 => 1.0,
        usd => MAX_COST_USD.min(usd * 2.0),
    };
    let (flag, value) = match limit {
        "lifetime_turns" => ("lifetime-turns", count(budget.lifetime_turns)),
        "lifetime_tokens" => ("lifetime-tokens", count(budget.lifetime_tokens)),
        "lifetime_cost_usd" => ("lifetime-cost", usd(budget.lifetime_cost_usd).to_string()),
        "tokens" => ("tokens", count(budget.tokens)),
        "cost_usd" => ("cost", usd(budget.cost_usd).to_string()),
        _ => ("turns", count(budget.turns)),
    };
    format!("goal budget --{flag} {value}")
}
