//! When a timer should wake an agent. A hint is derived; only what the timer acknowledged is stored.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use super::limits::doubled;
use super::quota::{self, Applicant, Next};
use super::{Decided, State, Tx, budget};
use crate::proto::{
    Agent, BlockCause, Duration, EventKind, Hint, HintAction, HintDelivery, Lane, Outlook, Phase, ShortName, Standing,
    StopReason, Timer, Timestamp, Todo, Turn,
};

/// The first attempt to apply a hint, and three retries.
const ATTEMPTS: u32 = 4;
/// How many settled turns can wait for one acknowledgement.
const UNSCHEDULED_TURNS: usize = 32;

fn minutes(action: HintAction) -> &'static [i64] {
    match action {
        HintAction::RunNow => &[3],
        HintAction::WaitForUser | HintAction::WaitForChange => &[30, 60, 120],
        HintAction::WaitForReassignment => &[10, 20, 30, 60],
        HintAction::WaitForTransition => &[15, 30, 60],
        HintAction::WaitForEvidence => &[60, 120, 240],
        HintAction::Stop | HintAction::Unspecified => &[],
    }
}

pub fn action(state: &State, applicant: Applicant, next: &Next) -> (HintAction, StopReason) {
    let stop = |reason| (HintAction::Stop, reason);
    let action = match next {
        Next::Stopped => return stop(StopReason::Stopped),
        Next::NoTurnBudget => return stop(StopReason::Paused),
        _ if quota::outlook(state) == Outlook::Complete => return stop(StopReason::Terminal),
        _ if state.goal().automation_off => return stop(StopReason::AutomationOff),
        Next::NoWork if waits_for_nobody(state, &applicant.agent.id) => {
            return stop(StopReason::PeerCoordinationBlocked);
        }
        Next::Run { .. } | Next::InTurn(_) => HintAction::RunNow,
        Next::Gated | Next::Held(_) => HintAction::WaitForUser,
        Next::Recovering(_) => HintAction::WaitForEvidence,
        Next::ProviderDown(_) | Next::Throttled(_) | Next::AwaitsRepair(_) => HintAction::WaitForChange,
        Next::NoWork => idle_action(state, applicant),
    };
    (action, StopReason::Unspecified)
}

fn idle_action(state: &State, applicant: Applicant) -> HintAction {
    let count = |standing| state.index.standings.count(standing);
    let in_lane = |standing| applicant.seeker().first_in_lane(state, standing);
    let cause = in_lane(Standing::Blocked).and_then(|todo| todo.block.as_ref()).map(|block| block.cause());
    if state.index.blocking.has(&applicant.agent.id) || count(Standing::Ready) > 0 && in_lane(Standing::Ready).is_none()
    {
        HintAction::WaitForReassignment
    } else if count(Standing::Watching) + count(Standing::Deferred) > 0 {
        HintAction::WaitForTransition
    } else if cause == Some(BlockCause::LoopBreaker) {
        HintAction::WaitForEvidence
    } else {
        HintAction::WaitForChange
    }
}

fn waits_for_nobody(state: &State, agent: &str) -> bool {
    let handoffs = state.index.blocking.of(agent).filter_map(|id| state.get::<Todo>(id));
    handoffs.into_iter().any(|handoff| excludes_everyone(state, handoff))
}

pub fn excludes_everyone(state: &State, todo: &Todo) -> bool {
    let excluded = todo.exclude.iter().filter(|agent| state.get::<Agent>(agent).is_some()).count();
    excluded > 0 && excluded == state.count::<Agent>()
}

/// The next known time at which a waiting agent may have work. Leases are left out: every renewal moves them.
pub fn deadline(state: &State, next: &Next) -> Option<Timestamp> {
    match next {
        Next::Run { .. } | Next::InTurn(_) | Next::Stopped | Next::NoTurnBudget => None,
        Next::ProviderDown(until) => Some(*until),
        _ => [own_deadline(next), state.index.alarms.first().map(|alarm| alarm.0)].into_iter().flatten().min(),
    }
}

/// When `next` changes with no commit to say so.
pub fn own_deadline(next: &Next) -> Option<Timestamp> {
    match next {
        Next::ProviderDown(until) => Some(*until),
        Next::Throttled(shortfall) => shortfall.frees_at,
        _ => None,
    }
}

/// Polls, notes and acknowledgements change none of these facts, and neither does a peer's work that leaves the agent
/// waiting as it was.
fn reset_token(state: &State, agent: &str, next: &Next, action: (HintAction, StopReason)) -> String {
    let mut hasher = Xxh3Default::new();
    (state.goal().incarnation, agent, action, next.state(), budget::lifetime(state, agent).turns).hash(&mut hasher);
    if action.0 == HintAction::WaitForUser {
        let standings = &state.index.standings;
        (standings.asking.last(), standings.asking.len(), standings.uncovered.len()).hash(&mut hasher);
    }
    format!("{:016x}", hasher.finish())
}

pub fn current(state: &State, applicant: Applicant, next: &Next, now: Timestamp) -> Hint {
    let agent = applicant.agent.id.as_str();
    let (action, stop_reason) = action(state, applicant, next);
    let reset_token = reset_token(state, agent, next, (action, stop_reason));
    let lane = state.lane(agent);
    let timer = lane.and_then(|lane| lane.timer.as_ref());
    let acknowledged = timer.filter(|timer| timer.reset_token == reset_token);
    let backs_off = acknowledged.and_then(|timer| next_step_at(timer, action)).is_some_and(|at| at <= now);
    let step = acknowledged.map_or(0, |timer| timer.step) + u32::from(backs_off);

    let minutes = minutes(action).get(step as usize).copied();
    let interval = minutes.map(Duration::from_mins);
    let deadline = interval.and(deadline(state, next));
    let id = format!("{reset_token}-{step}-{:x}", deadline.map_or(0, Timestamp::millis));
    let failed = timer.filter(|timer| timer.failed_hint == id);
    let delivery = match failed {
        Some(timer) if timer.failures >= ATTEMPTS => HintDelivery::Failed,
        Some(timer) if timer.retry_at.is_some_and(|at| at > now) => HintDelivery::BackingOff,
        _ if lane.is_some_and(|lane| !lane.unscheduled_turns.is_empty()) => HintDelivery::Pending,
        None if timer.is_some_and(|timer| timer.acknowledged_hint == id) => HintDelivery::Acknowledged,
        _ => HintDelivery::Pending,
    };
    Hint {
        id,
        agent: agent.to_owned(),
        action: action.into(),
        stop_reason: stop_reason.into(),
        reset_token,
        step,
        interval,
        rrule: minutes.map(|minutes| format!("FREQ=MINUTELY;INTERVAL={minutes}")).unwrap_or_default(),
        wake_at: interval.map(|interval| deadline.unwrap_or(Timestamp::MAX).min(now + interval)),
        deadline,
        delivery: delivery.into(),
        failures: failed.map_or(0, |timer| timer.failures),
    }
}

pub fn for_agent(state: &State, agent: &Agent, now: Timestamp) -> Hint {
    let applicant = Applicant::new(agent, None);
    current(state, applicant, &applicant.next(state, now), now)
}

/// When the acknowledged interval has passed, if there is a longer one to go on to.
fn next_step_at(timer: &Timer, action: HintAction) -> Option<Timestamp> {
    let steps = minutes(action).get(timer.step as usize..).filter(|steps| steps.len() > 1)?;
    Some(timer.step_began_at? + Duration::from_mins(steps[0]))
}

/// When the hint changes with no commit to say so.
pub fn changes_at(state: &State, hint: &Hint, now: Timestamp) -> Option<Timestamp> {
    let timer = state.lane(&hint.agent).and_then(|lane| lane.timer.as_ref());
    let step = timer.and_then(|timer| next_step_at(timer, hint.action()));
    [step, timer.and_then(|timer| timer.retry_at), hint.deadline].into_iter().flatten().filter(|at| *at > now).min()
}

/// Notes a settled turn whose host is woken by a timer.
pub fn await_acknowledgement(lane: &mut Lane, turn: &str) {
    lane.unscheduled_turns.push(turn.to_owned());
    lane.unscheduled_turns.drain(..lane.unscheduled_turns.len().saturating_sub(UNSCHEDULED_TURNS));
}

/// Records that the timer now matches `hint`. Repeating it leaves the step's start alone.
pub fn acknowledge(tx: &mut Tx, hint: &Hint) -> Decided<()> {
    let (now, position) = (tx.now, tx.next_position());
    add_phases(tx, &hint.agent, |turn| turn.pass(&[Phase::SchedulerApply, Phase::SchedulerAck], position))?;
    tx.update::<Lane>(&hint.agent, |lane| {
        let same_step =
            lane.timer.take().filter(|timer| (&timer.reset_token, timer.step) == (&hint.reset_token, hint.step));
        lane.timer = Some(Timer {
            acknowledged_hint: hint.id.clone(),
            reset_token: hint.reset_token.clone(),
            step: hint.step,
            interval: hint.interval,
            step_began_at: same_step.map_or(Some(now), |timer| timer.step_began_at),
            ..Timer::default()
        });
        lane.unscheduled_turns.clear();
    });
    tx.head_mut().timer_installed |= hint.action() != HintAction::Stop;
    tx.log(EventKind::HintAcknowledged, "").by(&hint.agent).saying(format!(
        "{} {}",
        hint.action().short_name(),
        hint.rrule
    ));
    Ok(())
}

/// Advances nothing. The timer now holds an old hint, so the present one must be applied even if it was before.
pub fn acknowledge_replaced(tx: &mut Tx, agent: &str, hint: &str) {
    tx.update::<Lane>(agent, |lane| lane.timer.get_or_insert_default().acknowledged_hint = hint.to_owned());
    tx.log(EventKind::HintAcknowledged, "").by(agent).saying("a hint that had been replaced");
}

/// Records that the timer could not be made to match `hint`.
pub fn fail(tx: &mut Tx, hint: &Hint, error: &str) -> Decided<()> {
    let (now, position, delay) = (tx.now, tx.next_position(), tx.settings().hint_retry_delay);
    add_phases(tx, &hint.agent, |turn| {
        if turn.phases.last().is_some_and(|last| !last.failed) {
            turn.fail(Phase::SchedulerApply, position);
        }
    })?;
    tx.update::<Lane>(&hint.agent, |lane| {
        let timer = lane.timer.get_or_insert_default();
        (timer.failed_hint, timer.error) = (hint.id.clone(), error.to_owned());
        timer.failures = hint.failures + 1;
        timer.retry_at = (timer.failures < ATTEMPTS).then(|| now + doubled(delay, hint.failures, ATTEMPTS));
        if timer.failures >= ATTEMPTS && timer.raised == 0 {
            timer.raised = position;
        }
    });
    Ok(())
}

fn add_phases(tx: &mut Tx, agent: &str, add: impl Fn(&mut Turn)) -> Decided<()> {
    let ids = tx.lane(agent).map(|lane| lane.unscheduled_turns.clone()).unwrap_or_default();
    tx.require::<Turn>(ids.iter().map(String::as_str))?;
    for id in ids {
        let Some(mut turn) = tx.find::<Turn>(&id)?.map(|turn| Turn::clone(turn)) else { continue };
        add(&mut turn);
        tx.close::<Turn>(&id, turn);
    }
    Ok(())
}
