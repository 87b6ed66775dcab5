//! What a fault of its model's provider does to an agent: how long it waits, and what lets it try again sooner.

use super::breaker::keep_latest;
use super::limits::doubled;
use super::todo::amend;
use super::{Id, State, Tx};
use crate::proto::{Claim, Duration, EventKind, FaultKind, Lane, ProviderFault, Timestamp, Todo, Turn};

const FIRST_WAIT: Duration = Duration::from_secs(30);
const LONGEST_WAIT: Duration = Duration::from_mins(30);
const MOST_DOUBLINGS: u32 = 6;
/// A spend cap may lift by itself, so even an account is tried again in the end.
const ACCOUNT_WAIT: Duration = Duration::from_hours(6);

const NEAR_RESET: Duration = Duration::from_mins(15);
/// A provider whose quota is spent for the day may say "retry in a minute" each time.
const NEAR_RESETS_IN_A_ROW: u32 = 10;

/// More than the runners that one agent would have at once, or they would let each other try for ever.
const KEPT_SESSIONS: usize = 64;

impl ProviderFault {
    fn needs_a_person(&self) -> bool {
        matches!(self.kind(), FaultKind::Login | FaultKind::Account)
    }
}

/// When the agent may try again, if that is still to come.
pub fn waits_until(state: &State, agent: &str, now: Timestamp) -> Option<Timestamp> {
    state.lane(agent)?.fault?.resets_at.filter(|reset| *reset > now)
}

/// When the agent may try again, if a run that would otherwise end should wait for that.
pub fn near_reset(state: &State, agent: &str, now: Timestamp) -> Option<Timestamp> {
    let lane = state.lane(agent)?;
    if lane.fault?.needs_a_person() || lane.faults > NEAR_RESETS_IN_A_ROW {
        return None;
    }
    waits_until(state, agent, now).filter(|reset| *reset <= now + NEAR_RESET)
}

/// Makes the turn's agent wait.
pub fn record(tx: &mut Tx, turn: &Turn, fault: ProviderFault) {
    let mut lane = tx.lane(&turn.agent).cloned().unwrap_or_default();
    let is_account = fault.kind() == FaultKind::Account;
    // A notice of an outage asked nothing of the owner, so the account gets a notice of its own.
    let is_news = lane.fault.is_none_or(|last| is_account && last.kind() != FaultKind::Account);
    if is_news {
        lane.first_fault = tx.next_position();
    }

    let usual_wait = match is_account {
        true => ACCOUNT_WAIT,
        false => doubled(FIRST_WAIT, lane.faults, MOST_DOUBLINGS).min(LONGEST_WAIT),
    };
    let stated = fault.resets_at.or(fault.retry_after.map(|wait| tx.now + wait));
    let reset = stated.filter(|reset| *reset > tx.now).unwrap_or(tx.now + usual_wait);
    lane.fault = Some(ProviderFault { resets_at: Some(reset), retry_after: None, ..fault });
    lane.faults += 1;
    if fault.needs_a_person() && turn.session != 0 && !lane.tried_sessions.contains(&turn.session) {
        keep_latest(&mut lane.tried_sessions, turn.session, KEPT_SESSIONS);
    }
    tx.put::<Lane>(&turn.agent, lane);

    if is_account {
        release_claims_of_turns(tx, &turn.agent);
    }
}

/// For an agent whose provider has answered.
pub fn clear(lane: &mut Lane) {
    lane.fault = None;
    lane.faults = 0;
    lane.first_fault = 0;
    lane.tried_sessions.clear();
}

/// A claim that was made explicitly stays, since someone chose this agent for that todo.
fn release_claims_of_turns(tx: &mut Tx, agent: &str) {
    let lapses = |claim: &Claim| claim.lapses_at.is_some();
    let is_of_turn = |id: &&Id| tx.get::<Todo>(id).is_some_and(|todo| todo.claim.as_ref().is_some_and(lapses));
    let claimed: Vec<Id> = tx.index.claims.of(agent).iter().filter(is_of_turn).cloned().collect();
    for id in claimed {
        amend(tx, &id, |todo| todo.claim = None);
        tx.log(EventKind::TodoUnclaimed, &id).by(agent).saying("its account cannot be used");
    }
}

fn waits_for_a_person(tx: &Tx, agent: &str) -> bool {
    let fault = tx.lane(agent).and_then(|lane| lane.fault);
    fault.is_some_and(|fault| fault.needs_a_person()) && waits_until(tx, agent, tx.now).is_some()
}

/// The fault stays until a turn gets an answer, so a try that fails brings no second notice.
fn end_wait(tx: &mut Tx, agent: &str) {
    let now = tx.now;
    tx.update::<Lane>(agent, |lane| lane.fault.get_or_insert_default().resets_at = Some(now));
}

/// Whoever started a new runner may have mended the login or the account, so each session gets one try.
pub fn let_new_session_try(tx: &mut Tx, agent: &str, session: u64) {
    let has_tried = tx.lane(agent).is_some_and(|lane| lane.tried_sessions.contains(&session));
    if !has_tried && waits_for_a_person(tx, agent) {
        end_wait(tx, agent);
        tx.update::<Lane>(agent, |lane| keep_latest(&mut lane.tried_sessions, session, KEPT_SESSIONS));
    }
}

/// Gives one try to each agent whose login or account was refused, and returns them.
pub fn let_all_try(tx: &mut Tx) -> Vec<Id> {
    let troubled = tx.index.roster.troubled.iter();
    let waiting: Vec<Id> = troubled.filter(|agent| waits_for_a_person(tx, agent)).cloned().collect();
    for agent in &waiting {
        end_wait(tx, agent);
    }
    waiting
}
