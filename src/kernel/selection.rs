//! Which todo an agent may take, and why not the others.

use std::sync::Arc;

use super::landing::lost;
use super::todo::check_unclaimed;
use super::write_scope::Step;
use super::{Refusal, State, effect, lease, source, tier};
use crate::proto::{Lease, Reason, ResultKind, Standing, Todo};

/// An agent, with what its host can do.
#[derive(Clone, Copy)]
pub struct Seeker<'a> {
    pub agent: &'a str,
    pub tier: u32,
    pub capabilities: &'a [String],
}

impl Seeker<'_> {
    fn is_excluded(&self, todo: &Todo) -> bool {
        todo.exclude.iter().any(|excluded| excluded == self.agent)
    }

    fn missing_capability<'t>(&self, todo: &'t Todo) -> Option<&'t String> {
        let has = |wanted: &String| self.capabilities.iter().any(|own| own.to_lowercase() == wanted.to_lowercase());
        todo.capabilities.iter().find(|wanted| !has(wanted))
    }

    pub fn could_do(&self, todo: &Todo) -> bool {
        !self.is_excluded(todo) && self.tier >= tier::of(todo.tier) && self.missing_capability(todo).is_none()
    }

    /// Whether a peer with no open turn would be the better one for a todo that this agent could start.
    ///
    /// Best is the agent whose completion was not accepted, since it knows the work. Next is one of a lower tier.
    pub fn has_better_peer(&self, state: &State, todo: &Todo) -> bool {
        if todo.claim.is_some() {
            return false;
        }
        let is_free = |agent: &str| !state.index.turns.contains_key(agent);
        let last_attempt = todo.history.as_ref().and_then(|history| history.attempts.last());
        if let Some(attempt) = last_attempt.filter(|attempt| attempt.kind() == ResultKind::Completed)
            && is_free(&attempt.agent)
            && !tier::is_below(state, &attempt.agent, todo.tier)
        {
            return attempt.agent != self.agent;
        }
        let mut cheaper = tier::able_agents(state, todo).take_while(|peer| peer.tier < self.tier);
        cheaper.any(|peer| is_free(peer.agent))
    }

    /// The first todo of this standing that is in the agent's lane.
    pub fn first_in_lane<'s>(&self, state: &'s State, standing: Standing) -> Option<&'s Arc<Todo>> {
        state.index.standings.queue(standing).first(self.agent, |todo| self.could_do(todo))
    }

    /// The best todo of these standings that it can start now: its own claims first, then by priority and age.
    pub fn select<'s>(&self, state: &'s State, standings: &[Standing]) -> Option<&'s Arc<Todo>> {
        let (suits, is_taken) =
            (|todo: &Todo| self.could_do(todo), |step: Step| state.index.writers.taking(step).is_some());
        let queues = standings.iter().map(|&standing| state.index.standings.queue(standing));
        let firsts = queues.filter_map(|queue| queue.first_free(self.agent, suits, &is_taken));
        firsts.min_by_key(|todo| (todo.claim.is_none(), todo.priority, todo.sequence))
    }

    /// Refuses a todo that [`Self::select`] would pass over.
    pub fn check_may_start(&self, state: &State, todo: &Todo) -> Result<(), Refusal> {
        if let Some(lease) = state.get::<Lease>(&todo.id) {
            return Err(lease::held(lease));
        }
        let why = match state.index.standings.of(&todo.id) {
            Standing::Ready | Standing::Due => match self.misfit(state, todo)? {
                Some(why) => why,
                None => return Ok(()),
            },
            _ => explain_standing(state, todo),
        };
        Err(Refusal::new(Reason::NotSelectable, format!("{} {why}", todo.id)))
    }

    /// Why this agent may not take a todo that another could.
    pub fn misfit(&self, state: &State, todo: &Todo) -> Result<Option<String>, Refusal> {
        check_unclaimed(todo, self.agent)?;
        Ok(if self.is_excluded(todo) {
            Some(format!("excludes {}", self.agent))
        } else if self.tier < tier::of(todo.tier) {
            Some(format!("needs an agent of tier {}, and {} has tier {}", tier::of(todo.tier), self.agent, self.tier))
        } else if let Some(capability) = self.missing_capability(todo) {
            Some(format!("needs a host with the capability {capability}"))
        } else if let Some(gate) = state.index.gates.on_agent(self.agent) {
            Some(format!("waits for gate {gate}, which holds up {}", self.agent))
        } else {
            rival_writer(state, todo).map(|lease| format!("writes where {} does, for {}", lease.agent, lease.work()))
        })
    }
}

/// A live lease on other work whose write scopes overlap this todo's.
fn rival_writer<'s>(state: &'s State, todo: &Todo) -> Option<&'s Arc<Lease>> {
    todo.writes.iter().find_map(|scope| state.index.writers.taking(Step::Scope(scope)))
}

/// Why a todo stands as it does, as the rest of a sentence that begins with its id.
pub fn explain_standing(state: &State, todo: &Todo) -> String {
    let not_before = todo.not_before.unwrap_or_default();
    let condition = todo.resume_when.clone().unwrap_or_default();
    match state.index.standings.of(&todo.id) {
        Standing::Ready => "is ready".into(),
        Standing::Due => "is due for a poll".into(),
        Standing::Running => {
            format!("is leased to {}", state.get::<Lease>(&todo.id).map_or("", |lease| &lease.agent))
        }
        Standing::Waiting => explain_wait(state, todo),
        Standing::Gated => explain_gating(state, todo),
        Standing::Retrying => format!("failed, and is retried at {not_before}"),
        Standing::Held => explain_hold(state, todo),
        Standing::Blocked => format!("is blocked: {}", todo.block.as_ref().map_or("", |block| &block.reason)),
        Standing::Deferred => format!("is deferred until {condition}"),
        Standing::Candidate => format!("was deferred until {condition}, and can be reopened"),
        Standing::Watching => format!("is next polled at {not_before}"),
        Standing::Asking => "is a question for the owner".into(),
        Standing::Done | Standing::Unspecified => "is done".into(),
    }
}

fn explain_hold(state: &State, todo: &Todo) -> String {
    if let Some(fault) = source::faults(state, &todo.chain).next() {
        return format!("is held because {fault}");
    }
    lost::explain_hold(state, todo).unwrap_or_else(|| {
        let effect = effect::unresolved(state, &todo.id).next().map_or("", |effect| &effect.r#ref);
        format!("is held until the outcome of {effect} is known")
    })
}

fn explain_gating(state: &State, todo: &Todo) -> String {
    match (state.index.gates.on_todo(&state.open, todo), todo.ungranted().next()) {
        (Some(gate), _) => format!("waits for gate {gate}"),
        (_, Some(need)) => format!("needs {need}, which the owner has not approved"),
        _ => format!("waits for the proposal {}", state.index.contested.of(&todo.id).next().map_or("", |id| id)),
    }
}

pub fn explain_wait(state: &State, todo: &Todo) -> String {
    if let Some(first) = todo.unmet.first() {
        return format!("waits for {first}, which ended without being completed");
    }
    let after = todo.after.iter().map(String::as_str).filter(|first| state.get::<Todo>(first).is_some());
    let mut firsts = after.chain(state.index.handoffs.of(&todo.id).map(|id| id.as_str()));
    let shown = firsts.by_ref().take(3).collect::<Vec<_>>().join(", ");
    format!("waits for {shown}{}", if firsts.next().is_some() { " and more" } else { "" })
}
