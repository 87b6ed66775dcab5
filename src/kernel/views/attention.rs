//! Everything that needs a person, most pressing first.

use std::sync::Arc;

use super::Asking;
use crate::kernel::quota::{Applicant, Next};
use crate::kernel::selection::explain_standing;
use crate::kernel::{Decided, State, gate, hint};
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
    questions(state).chain(effects).chain(blocked).chain(stuck(state)).chain(escalated(state)).chain(agents(asking))
}

/// `occasion` tells one time that the subject needs a person from the next.
pub(super) fn item(kind: AttentionKind, subject: &str, occasion: u64, text: String, command: String) -> Attention {
    let cause = format!("{}:{subject}:{occasion}", kind.short_name());
    Attention { cause, kind: kind.into(), subject: subject.to_owned(), text, command }
}

fn show(state: &State, todo: &str) -> String {
    state.suggest(format_args!("todo show {todo}"))
}

fn questions(state: &State) -> impl Iterator<Item = Attention> {
    gate::questions(state).map(|Question { gate, text }| {
        let occasion = match state.get::<Todo>(&gate) {
            Some(asked) => asked.version,
            None => state.index.gates.first_needing(&state.open, &gate).map_or(0, |todo| todo.sequence),
        };
        let quoted = if gate.contains('*') { format!("'{gate}'") } else { gate.clone() };
        item(AttentionKind::Question, &gate, occasion, text, state.suggest(format_args!("gate approve {quoted}")))
    })
}

fn unknown_effects(state: &State) -> impl Iterator<Item = Attention> {
    let unknown = state.all::<Effect>().into_iter().filter(|(_, effect)| effect.state() == EffectState::Unknown);
    unknown.map(|(id, effect)| {
        let text = format!("Nobody knows whether {id} happened, so {} is held", effect.todo);
        item(AttentionKind::UnknownEffect, id, effect.epoch, text, state.suggest(format_args!("effect show {id}")))
    })
}

fn blocked(state: &State) -> impl Iterator<Item = Attention> {
    let todos = state.index.standings.queue(Standing::Blocked).todos();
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
    let ready = state.index.standings.queue(Standing::Ready).kinds();
    let unwanted = ready.filter(|todo| hint::excludes_everyone(state, todo));
    let unwanted = unwanted.map(|todo| (todo, "excludes every registered agent".to_owned()));
    stranded.chain(unwanted).map(|(todo, why): (&Arc<Todo>, _)| {
        item(AttentionKind::StuckTodo, &todo.id, todo.sequence, format!("{} {why}", todo.id), show(state, &todo.id))
    })
}

fn escalated(state: &State) -> impl Iterator<Item = Attention> {
    state.index.obligations.values().filter(|owed| owed.escalated).map(|owed| {
        let text = format!("Agents could not settle this: {}", owed.reason);
        item(AttentionKind::EscalatedObligation, &owed.id, 0, text, show(state, &owed.todo))
    })
}

fn agents(Asking { state, caller, now }: Asking) -> impl Iterator<Item = Attention> {
    let mut told_of_goal_budget = false;
    state.all::<Agent>().into_iter().flat_map(move |(id, agent)| {
        let (lane, status) = (state.lane(id), || state.suggest("status"));
        let timer = lane.and_then(|lane| lane.timer.as_ref()).filter(|timer| timer.raised > 0).map(|timer| {
            let error = if caller.sees_host_details() { format!(": {}", timer.error) } else { String::new() };
            let command = state.suggest(format_args!("hint show --agent {id}"));
            item(AttentionKind::FailedTimer, id, timer.raised, format!("{id}'s timer could not be set{error}"), command)
        });
        let fault = lane.and_then(|lane| Some((lane.fault?, lane.first_fault))).map(|(fault, first)| {
            let text = format!(
                "{id}'s provider failed ({}); it waits until {}",
                fault.kind().short_name(),
                fault.resets_at.unwrap_or_default()
            );
            item(AttentionKind::ProviderFault, id, first, text, status())
        });
        let spent = match Applicant::new(agent, None).next(state, now) {
            Next::Throttled(shortfall) if shortfall.is_for_good() && state.index.turns.is_empty() => Some(shortfall),
            _ => None,
        };
        let spent = spent.filter(|spent| spent.is_agents || !std::mem::replace(&mut told_of_goal_budget, true));
        let spent = spent.map(|spent| {
            let (who, meter) =
                if spent.is_agents { (id.as_str(), id.as_str()) } else { (state.goal().id.as_str(), "") };
            let occasion = crate::kernel::budget::lifetime(state, meter).attempts;
            item(
                AttentionKind::BudgetSpent,
                who,
                occasion,
                format!("The budget for {} of {who} allows no more turns", spent.limit),
                status(),
            )
        });
        [timer, fault, spent].into_iter().flatten()
    })
}
