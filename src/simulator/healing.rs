//! Once faults stop, the goal must finish. Its owner deals only with what is raised for attention, so work that
//! waits in silence fails the run.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::calls::{Call, call};
use super::commands::{self, Mix};
use super::dice::{self, AGENTS, msg, owner};
use super::nature::{sleep_ms, wait_until};
use super::world::{GOAL, World};
use super::{hosts, trace};
use crate::kernel::quota::{Applicant, Next};
use crate::kernel::todo::cycle;
use crate::kernel::{Asking, Query, State, closure, effect, intent, source, timers};
use crate::proto::todo_change::{Change, Reopen};
use crate::proto::*;

/// Within this, a daemon has tried its store again and has heard of its peer's commits.
const SETTLING_MS: u64 = 3_000;
const GLANCE_MS: u64 = 40;
const MOST_ROUNDS: usize = 400;

/// Ends the faults, and undoes what the owner did to halt the goal.
pub async fn restore(world: &World, mix: &Mix) {
    world.nature.calm_down();
    world.calls_fall_to(0).await;
    world.all_are_up().await;
    // A commit that was reported as failed may yet land.
    sleep_ms(if world.is_shared { 200 } else { 0 }).await;
    if !world.look(State::exists) {
        insist(world, mix.apply(Plan { todos: Vec::new(), ..mix.plan() })).await;
    }
    let calls = world.look(|state| {
        let removed = AGENTS.into_iter().filter(|id| state.get::<Agent>(id).is_none());
        let mut calls: Vec<_> =
            removed.map(|id| call!(&owner(), AddAgentRequest { agent: commands::agent(id) })).collect();
        let budget = msg!(Budget { turns: 10_000_u64, tokens: 1_000_000_u64 });
        let removed_limits = ["lifetime_turns".to_owned()];
        calls.push(call!(&owner(), UpdateGoalRequest { state: GoalState::Active, budget, removed_limits }));
        calls
    });
    for call in calls {
        insist(world, call).await;
    }
}

async fn insist(world: &World, call: Call) {
    for _ in 0..MOST_ROUNDS {
        match world.deliver(&call).await {
            Err(refusal) if refusal.reason == Reason::Unavailable => sleep_ms(100).await,
            _ => return,
        }
    }
    panic!("no daemon serves");
}

pub async fn finish(world: &World) {
    for _ in 0..MOST_ROUNDS {
        trace::stop_if_failed();
        if moves_within(world, GLANCE_MS).await {
            continue;
        }
        if world.look(|state| is_finished(state, world.nature.wall())) {
            // The result of a lost turn may still be on its way, and its usage is charged when it comes.
            return wait_until("a host hangs", || world.busy_hosts.lock().is_empty()).await;
        }
        let calls = world.look(|state| errands(state, world.nature.wall()));
        let position = world.look(State::position);
        for call in calls {
            insist(world, call).await;
        }
        if world.look(State::position) == position && !moves_within(world, SETTLING_MS).await {
            let now = world.nature.wall();
            world.nature.skip(world.look(|state| next_change(state, now)) - now);
        }
    }
    world.look(|state| panic!("the goal goes round in circles: {}", describe(state)));
}

/// An agent that is behind on the intent still gets one turn to adopt it.
fn is_finished(state: &State, now: Timestamp) -> bool {
    let is_idle = |agent: &Agent| matches!(Applicant::new(agent, None).next(state, now), Next::NoWork);
    let has_adopted = |agent: &Agent| agent.is_worker() || is_idle(agent) || !intent::is_stale(state, &agent.id);
    closure::is_complete(state) && state.all::<Agent>().iter().all(|(_, agent)| has_adopted(agent))
}

async fn moves_within(world: &World, millis: u64) -> bool {
    let position = world.look(State::position);
    let (mut waited, mut glance) = (0, GLANCE_MS);
    while waited < millis && world.look(State::position) == position {
        sleep_ms(glance).await;
        (waited, glance) = (waited + glance, 200.min(glance * 2));
    }
    world.look(State::position) != position
}

/// Nothing has happened for a good while. That is right only if all is waiting for a later time.
fn next_change(state: &State, now: Timestamp) -> Timestamp {
    let long_ago = now + Duration::from_millis(-1_500);
    let deadline = timers::next_deadline(state);
    assert!(deadline.is_none_or(|deadline| deadline > long_ago), "a deadline did not fire by itself");
    let waits = state.all::<Agent>().into_iter().filter_map(|(id, agent)| {
        match Applicant::new(agent, Some(&hosts::host(id))).next(state, long_ago) {
            Next::Run { .. } => panic!("{id} has work, and was not woken"),
            Next::ProviderDown(until) => Some(until),
            _ => None,
        }
    });
    let next = waits.chain(deadline).min();
    next.unwrap_or_else(|| panic!("the goal waits in silence: {}", describe(state))).max(now)
}

fn describe(state: &State) -> String {
    trace::say(format_args!("{:?}\n{:?}", state.all::<Todo>(), state.all::<Obligation>()));
    let cycles = state.index.by_age.values().find_map(|todo| cycle::check_one(state, "todo", &todo.id).err());
    let obstacles: Vec<_> = closure::obstacles(state).map(|obstacle| obstacle.to_string()).collect();
    format!("{obstacles:?} {cycles:?}")
}

/// What the owner does about all that needs a person, and the signals that the world outside still owes.
fn errands(state: &State, now: Timestamp) -> Vec<Call> {
    let asking = Asking { state, caller: &owner(), now };
    let attention = msg!(WatchAttentionRequest { goal: GOAL }).answer(asking).unwrap().attention;
    let awaited = dice::SIGNALS.into_iter().filter(|signal| state.index.awaiting.has(&format!("signal {signal}")));
    let signals = awaited.map(|signal| call!(&owner(), RaiseSignalRequest { signal }));
    attention.iter().flat_map(|item| deal_with(state, item)).chain(signals).collect()
}

fn deal_with(state: &State, item: &Attention) -> Vec<Call> {
    let (owner, subject) = (&owner(), item.subject.as_str());
    let approve = || vec![call!(owner, AnswerGateRequest { gate: subject, verdict: Verdict::Approve })];
    match item.kind() {
        AttentionKind::Question => approve(),
        AttentionKind::StuckTodo if state.todo(subject).unwrap().gate.is_some() => approve(),
        // Every host declares the capability, so it must take such work with no help.
        AttentionKind::StuckTodo if item.text.contains("needs a host with") => Vec::new(),
        AttentionKind::StuckTodo if item.text.contains("needs an agent of tier") => {
            let todo = msg!(TodoSpec { id: subject });
            vec![call!(owner, EditTodoRequest { todo, fields: ["tier".to_owned()] })]
        }
        AttentionKind::BlockedTodo => vec![change(subject, Change::Reopen(Reopen {}))],
        AttentionKind::UnknownEffect => vec![resolve(subject)],
        AttentionKind::StuckTodo => give_up(state, subject),
        AttentionKind::Amendment => vec![call!(owner, AbortAmendmentRequest { proposal: subject })],
        AttentionKind::InvalidSource if source::stands(&state.todo(subject).unwrap()) => {
            vec![call!(owner, RollBackTodoRequest { todo: subject, reason: "it is wrong" })]
        }
        AttentionKind::InvalidSource => state.index.used_by.of(subject).flat_map(|user| give_up(state, user)).collect(),
        AttentionKind::EscalatedObligation | AttentionKind::NoPlanner => match state.get::<Obligation>(subject) {
            Some(owed) if owed.kind() == ObligationKind::Answer => {
                vec![call!(owner, CancelRequestRequest { request: &owed.subject })]
            }
            Some(owed) if owed.trigger() == Trigger::MonitorOnly && state.index.monitors > 0 => {
                let monitors = state.index.by_age.values().filter(|todo| todo.monitor.is_some());
                monitors.flat_map(|monitor| give_up(state, &monitor.id)).collect()
            }
            None if let Some(agent) = subject.split(':').nth(1).filter(|agent| AGENTS.contains(agent)) => {
                let patch = msg!(Vision { state: "retired", closed_by: "the owner" });
                let adopt = call!(owner, AdoptIntentRequest { agent, basis: state.basis().clone() });
                vec![adopt, call!(owner, SetVisionRequest { agent, patch })]
            }
            _ => vec![call!(owner, DismissObligationRequest { obligation: subject })],
        },
        _ => Vec::new(),
    }
}

fn change(todo: &str, change: Change) -> Call {
    call!(&owner(), ChangeTodoRequest { change: msg!(TodoChange { todo, change }) })
}

fn resolve(effect: &str) -> Call {
    call!(&owner(), ResolveEffectRequest { r#ref: effect, state: EffectState::Absent })
}

fn give_up(state: &State, todo: &str) -> Vec<Call> {
    let effects = effect::unresolved(state, todo).map(|effect| resolve(&effect.r#ref));
    effects.chain([Change::Block("no".into()), Change::Close("no".into())].map(|ending| change(todo, ending))).collect()
}

/// A finished team that waits and looks writes nothing, its readers have seen it all, and memory holds no history.
pub async fn stays_idle(world: &World, reader: Option<Arc<AtomicU64>>) {
    let (position, agent) = (world.look(State::position), dice::pick(&AGENTS));
    insist(world, call!(&owner(), BeginTurnRequest { agent })).await;
    sleep_ms(1_100).await;
    let has_read_all = || reader.as_ref().is_none_or(|read| read.load(Ordering::Relaxed) >= position);
    wait_until("the log's reader was not woken", has_read_all).await;
    world.look(|state| {
        assert_eq!(state.position, position, "an idle team wrote");
        let kept = state.open_records().find(|(key, _)| key.kind.closes());
        assert!(kept.is_none(), "a finished goal keeps {kept:?} in memory");
    });
}
