//! Streams, which are pushed their news: a host that serves an agent's turns, and a reader of the log.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use prost::Message;

use super::calls::{Call, Terms, call};
use super::dice::{self, msg, one_in, pick};
use super::nature::sleep_ms;
use super::world::{GOAL, World};
use super::{landings, results, trace};
use crate::engine::{Goal, Pace};
use crate::kernel::serve::{Gist, Session};
use crate::kernel::{Refusal, State, effect};
use crate::proto::serve_turns_request::{Open, Settle};
use crate::proto::*;

const RECONNECT_MS: u64 = 200;

pub fn host(agent: &str) -> Host {
    msg!(Host { worker: agent == "worker", capabilities: [dice::CAPABILITY.to_owned()] })
}

pub fn serve(world: &Arc<World>, agent: &'static str) {
    let world = world.clone();
    tokio::spawn(async move {
        // A settlement that was not answered is sent again on the next stream.
        let mut unanswered = None;
        loop {
            let Err(refusal) = stream(&world, agent, &mut unanswered).await;
            trace::say(format_args!("{agent}'s stream ends: {refusal}"));
            unanswered.take_if(|_| refusal.reason != Reason::Unavailable);
            sleep_ms(RECONNECT_MS).await;
        }
    });
}

async fn stream(world: &World, agent: &str, offer: &mut Option<Settle>) -> Result<Infallible, Refusal> {
    let (daemon, caller) = (world.daemon().await, world.look(|state| dice::caller(state, Role::Host, agent)));
    let open = msg!(Open { goal: GOAL, agent, host: host(agent), ttl: Duration::from_secs(1), session: agent });
    let goal = daemon.engine.goal(GOAL);
    let session =
        Arc::new(daemon.serving(goal.read(&caller, |asking| Session::open(asking.state, &caller, &open))).await?);
    loop {
        let settle = offer.as_ref();
        let terms = Terms::new(GOAL, &caller).attesting(settle.and_then(|settle| settle.attestation.as_ref()));
        if let Some(settle) = settle {
            world.disk.lock().book(GOAL).audit.runs.expect_on_stream(settle);
        }
        let step = world.decide(&daemon, &terms, |tx| session.step(tx, settle, &|id| id == session.id)).await?;
        trace::reach("ServeTurnsRequest");
        trace::digest(&step.response.encode_to_vec());
        trace::say(format_args!("{agent} streams {settle:?} => {:?}", step.response.refusal));
        let offered = offer.take();
        world.busy_hosts.lock().remove(agent);
        match (step.response.contract, step.waiting) {
            (Some(contract), _) => {
                world.busy_hosts.lock().insert(agent.to_owned());
                *offer = work(world, &contract).await;
            }
            (None, Some(gist)) => daemon.serving(wait(&goal, &session, gist)).await?,
            // The result was refused for its content, and the turn is still open.
            (None, None) => {
                let result = Some(results::plain(ResultKind::Failed));
                *offer = offered.filter(|settle| settle.result != result).map(|settle| Settle { result, ..settle });
            }
        }
    }
}

async fn wait(goal: &Goal, session: &Arc<Session>, gist: Gist) -> Result<(), Refusal> {
    let (session, same_session) = (session.clone(), session.clone());
    let is_first = move |state: &_, now| session.is_first_in_line(state, now, &|id| id == session.id);
    tokio::select! {
        biased;
        woken = goal.when(Pace::Prompt, is_first) => woken,
        woken = goal.when(Pace::Lazy, move |state, now| same_session.gist(state, now) != gist) => woken,
        () = goal.until(gist.changes_at()) => Ok(()),
    }
}

async fn work(world: &World, contract: &Contract) -> Option<Settle> {
    let epoch = contract.fence.as_ref()?.epoch;
    sleep_ms(if world.nature.is_rough() { pick(&[20, 200, 200, 1_200]) } else { pick(&[0, 0, 5]) }).await;
    let is_rough = world.nature.is_rough();
    if !is_rough {
        for call in world.look(|state| read_back_effects(state, contract)) {
            world.deliver(&call).await.ok();
        }
    }
    let (result, attestation) = world.look(|state| {
        let turn = state.find::<Turn>(&contract.turn).ok().flatten()?;
        let (check, checks, sources) = (dice::receipt(true), [dice::receipt(true)], contract.sources.clone());
        Some(match is_rough {
            true => (results::wild(state, turn), dice::attestation(state, &turn.todo)),
            false => {
                let checks = if contract.checks.is_empty() { Vec::new() } else { checks.into() };
                (results::honest(state, turn), msg!(Attestation { check, checks, sources }))
            }
        })
    })?;
    let settle = msg!(Settle { turn: &contract.turn, epoch, result, attestation });
    let lands = !contract.wording.is_empty() && settle.result.as_ref()?.kind() == ResultKind::Completed;
    Some(if lands && !(is_rough && one_in(4)) { landings::land(world, contract, settle).await } else { settle })
}

fn read_back_effects(state: &State, contract: &Contract) -> Vec<Call> {
    let (host, epoch) = (dice::caller(state, Role::Host, &contract.agent), contract.fence.as_ref().unwrap().epoch);
    let epoch = if contract.obligation.is_empty() { epoch } else { 0 };
    let state_found = pick(&[EffectState::Committed, EffectState::Committed, EffectState::Absent]);
    let resolve = |r#ref: String| call!(&host, ResolveEffectRequest { r#ref, state: state_found, epoch });
    effect::unresolved(state, &contract.todo).map(|effect| resolve(effect.r#ref.clone())).collect()
}

/// Returns the position up to which it has read.
pub fn follow_log(world: &Arc<World>) -> Arc<AtomicU64> {
    let (world, position) = (world.clone(), Arc::<AtomicU64>::default());
    let read = position.clone();
    tokio::spawn(async move {
        let mut cursor = None;
        loop {
            let daemon = world.daemon().await;
            let Err(refusal) = daemon.serving(read_on(&world, &daemon.engine.goal(GOAL), &mut cursor, &read)).await;
            if refusal.reason == Reason::CursorInvalid {
                let Cursor { incarnation, position } = cursor.take().unwrap();
                let is_lost =
                    |state: &State| incarnation != state.goal().incarnation || position < state.head.log_floor;
                assert!(world.look(is_lost), "a good cursor was refused");
            }
            sleep_ms(RECONNECT_MS).await;
        }
    });
    position
}

async fn read_on(
    world: &World,
    goal: &Goal,
    cursor: &mut Option<Cursor>,
    read: &AtomicU64,
) -> Result<Infallible, Refusal> {
    loop {
        let page = goal.read_log(&dice::owner(), *cursor, pick(&[2, 100, 100])).await?;
        let (next, first) = (page.cursor.unwrap(), page.entries.first().map(|entry| entry.position - 1));
        let after = cursor.map(|cursor| cursor.position).or(first).unwrap_or(next.position);
        {
            let mut disk = world.disk.lock();
            let book = disk.book(GOAL);
            assert!((after..=book.position()).contains(&next.position), "a cursor is not on disk");
            let stored = book.log(after).map(|(position, _)| position).take_while(|at| *at <= next.position);
            assert!(page.entries.iter().map(|entry| entry.position).eq(stored), "the log has a gap or a repeat");
        }
        assert!(cursor.is_none_or(|cursor| cursor.incarnation == next.incarnation), "a cursor outlived its goal");
        *cursor = Some(next);
        read.store(next.position, Ordering::Relaxed);
        sleep_ms(pick(&[0, 30, 300])).await;
        goal.changed_from(Pace::Prompt, next.position, None).await?;
    }
}
