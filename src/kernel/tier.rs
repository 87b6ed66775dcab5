//! Tiers: how hard a todo is, and how hard a todo an agent is given.

use super::State;
use super::input::{Path, Problems};
use super::limits::HIGHEST_TIER;
use super::selection::Seeker;
use crate::proto::{Agent, Todo};

/// Of every todo and agent that names none, so that without tiers any agent may do any todo.
pub const LOWEST: u32 = 1;

pub fn of(named: Option<u32>) -> u32 {
    named.unwrap_or(LOWEST)
}

pub fn validate(problems: &mut Problems, at: Path, named: Option<u32>) {
    if !(LOWEST..=HIGHEST_TIER).contains(&of(named)) {
        problems.add(at, format_args!("must be from {LOWEST} to {HIGHEST_TIER}"));
    }
}

/// Whether the agent is registered with a tier that is too low for a todo that names this one.
pub fn is_below(state: &State, agent: &str, needed: Option<u32>) -> bool {
    state.get::<Agent>(agent).is_some_and(|agent| of(agent.tier) < of(needed))
}

/// The registered agents that could do the todo, whoever has claimed it. Lower tiers come first.
pub fn able_agents<'s>(state: &'s State, todo: &'s Todo) -> impl Iterator<Item = Seeker<'s>> {
    let groups = state.index.roster.alike().filter(|(group, _)| group.could_do(todo));
    let agents = groups.flat_map(|(group, agents)| agents.iter().map(move |agent| Seeker { agent, ..group }));
    agents.filter(|agent| agent.could_do(todo))
}

/// The tier that a todo moves up to once this agent has failed at it, if a stronger agent could take it over.
pub fn next_up(state: &State, todo: &Todo, failed_agent: &str) -> Option<u32> {
    let is_reserved = todo.claim.as_ref().is_some_and(|claim| claim.lapses_at.is_none());
    if is_reserved {
        return None;
    }
    let failed_tier = of(state.get::<Agent>(failed_agent)?.tier);
    able_agents(state, todo).map(|agent| agent.tier).find(|tier| *tier > failed_tier)
}

/// Whether no agent that may do the todo has its tier, whatever their capabilities.
pub fn is_above_everyone(state: &State, todo: &Todo) -> bool {
    if todo.claim.is_some() {
        return is_below(state, todo.claimant(), todo.tier);
    }
    let strong_enough = state.index.roster.alike().filter(|(group, _)| group.tier >= of(todo.tier));
    let mut agents = strong_enough.flat_map(|(_, agents)| agents);
    of(todo.tier) > LOWEST && !agents.any(|agent| !todo.exclude.iter().any(|excluded| excluded == agent.as_str()))
}
