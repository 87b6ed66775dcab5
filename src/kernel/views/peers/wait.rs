//! A bounded wait. It pins a process and its work, and only their own later movement satisfies it.

use std::sync::Arc;

use super::{Reports, current_work, leases, most_telling, provider, row, shown};
use crate::kernel::input::{Path, Problems};
use crate::kernel::limits::{DEFAULT_WAIT, MAX_WAIT};
use crate::kernel::{Asking, Decided, State, budget};
use crate::proto::wait_for_peer_request::Pin;
use crate::proto::*;

#[derive(Clone)]
pub struct Wait {
    pub agent: Arc<Agent>,
    pub timeout: Duration,
    goal: String,
    until: Vec<PresenceState>,
    pin: Pin,
    /// The pinned lease, unless it was over before the wait began.
    lease: Option<Arc<Lease>>,
    /// The pinned process as it was last seen. After a restart of the daemon it may not have reported yet.
    seen: Option<PresenceState>,
    /// A turn can begin and end between two looks, but it leaves this higher.
    attempts: u64,
}

/// What has become of the pinned work.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// It is still held, or none was pinned.
    Unchanged,
    Finished,
    /// Another process resumed it.
    Adopted,
    Dropped,
}

impl Pin {
    /// The process and the work that a row shows.
    pub fn of(peer: &Peer) -> Self {
        let live = peer.presence.as_ref().filter(|presence| is_live(presence));
        let occupant = live.map(|presence| presence.occupant.clone()).unwrap_or_default();
        Self { occupant, epoch: peer.lease.as_ref().map_or(0, Lease::epoch) }
    }
}

fn is_live(presence: &Presence) -> bool {
    presence.state() != PresenceState::Unreachable
}

impl Wait {
    pub fn begin(
        Asking { state, caller, .. }: Asking,
        request: &WaitForPeerRequest,
        reports: Reports,
    ) -> Decided<Self> {
        caller.check_current(state, &request.goal)?;
        let mut problems = Problems::default();
        problems.each(Path::Root("until"), &request.until, |problems, field, state| {
            problems.choice::<PresenceState>(field, *state);
        });
        problems.span_within("timeout", request.timeout, Duration::from_millis(1), MAX_WAIT);
        problems.finish()?;
        let agent = state.agent(&request.agent)?.clone();
        let reports = reports(&agent);
        let present = Pin::of(&row(state, &agent, reports.clone()));
        let mut pin = request.pin.clone().unwrap_or_else(|| present.clone());
        // A process that is there already has not arrived during the wait.
        if pin == Pin::default() {
            pin.occupant = present.occupant;
        }
        Ok(Self {
            timeout: request.timeout.unwrap_or(DEFAULT_WAIT),
            goal: request.goal.clone(),
            until: request.until().collect(),
            lease: leases(state, &agent.id).find(|lease| lease.epoch() == pin.epoch).cloned(),
            seen: reports.iter().find(|report| report.occupant == pin.occupant).map(Presence::state),
            attempts: budget::lifetime(state, &agent.id).attempts,
            pin,
            agent,
        })
    }

    /// The wait as it stands after one look, and its outcome if it has ended.
    pub fn look(&self, asking: Asking, reports: &[Presence]) -> Decided<(Self, Option<WaitOutcome>)> {
        provider::check_registered(asking, &self.goal, &self.agent)?;
        let mut wait = self.clone();
        let entered = wait.follow(reports);
        let outcome = wait.outcome(asking.state, reports, entered)?;
        Ok((wait, outcome))
    }

    pub fn answer(&self, asking: Asking, outcome: WaitOutcome, reports: Vec<Presence>) -> WaitForPeerResponse {
        let peer = shown(asking.caller, row(asking.state, &self.agent, reports));
        WaitForPeerResponse { outcome: outcome.into(), peer: Some(peer) }
    }

    /// A test for when the goal's own records call for another look.
    pub fn stirred_after(&self, state: &State) -> impl Fn(&State, Timestamp) -> bool + Send + use<> {
        let (agent, epoch) = (self.agent.id.clone(), self.pin.epoch);
        let facts = move |state: &State| {
            let registered = state.get::<Agent>(&agent).map(|agent| agent.registered);
            let is_held = leases(state, &agent).any(|lease| lease.epoch() == epoch);
            let work = current_work(state, &agent).map(|lease| lease.epoch());
            (registered, is_held, work, budget::lifetime(state, &agent).attempts)
        };
        let before = facts(state);
        move |state, _| facts(state) != before
    }

    /// The state that the pinned process has entered since the last look. With nothing pinned, the first to arrive is.
    fn follow(&mut self, reports: &[Presence]) -> Option<PresenceState> {
        if self.pin == Pin::default() {
            let (first, _) = most_telling(reports.to_vec());
            if is_live(&first) && first.state() != PresenceState::Unknown {
                (self.pin.occupant, self.seen) = (first.occupant, Some(PresenceState::Unknown));
            }
        }
        let reported = reports.iter().find(|report| report.occupant == self.pin.occupant).map(Presence::state);
        let now = reported.or(self.seen.and(Some(PresenceState::Unreachable)));
        std::mem::replace(&mut self.seen, now).filter(|before| Some(*before) != now).and(now)
    }

    fn outcome(
        &self,
        state: &State,
        reports: &[Presence],
        entered: Option<PresenceState>,
    ) -> Decided<Option<WaitOutcome>> {
        let fate = self.fate(state)?;
        let is_gone = self.seen.is_none_or(|seen| seen == PresenceState::Unreachable);
        let is_successor =
            |report: &Presence| is_live(report) && report.provider == provider::of_occupant(&self.pin.occupant);
        let has_work = current_work(state, &self.agent.id).is_some();
        Ok(Some(if fate == Fate::Adopted || is_gone && reports.iter().any(is_successor) {
            WaitOutcome::Replaced
        } else if fate == Fate::Dropped {
            WaitOutcome::WorkChanged
        } else if self.is_satisfied(state, fate, entered) {
            WaitOutcome::Moved
        } else if self.seen == Some(PresenceState::Unreachable) {
            WaitOutcome::Unreachable
        } else if fate == Fate::Finished && (has_work || self.pin.occupant.is_empty()) {
            WaitOutcome::WorkChanged
        } else {
            return Ok(None);
        }))
    }

    fn is_satisfied(&self, state: &State, fate: Fate, entered: Option<PresenceState>) -> bool {
        let agent = self.agent.id.as_str();
        match entered {
            // It is at work on something else.
            Some(PresenceState::Working) if fate == Fate::Finished && !self.until.is_empty() => false,
            _ if !self.until.is_empty() => entered.is_some_and(|entered| self.until.contains(&entered)),
            _ if self.pin.epoch != 0 => fate == Fate::Finished,
            Some(entered) => entered != PresenceState::Unreachable,
            // With no process to watch, only the records can show that work began.
            None if self.pin.occupant.is_empty() => {
                current_work(state, agent).is_some() || budget::lifetime(state, agent).attempts != self.attempts
            }
            None => false,
        }
    }

    fn fate(&self, state: &State) -> Decided<Fate> {
        let Some(pinned) = &self.lease else {
            return Ok(if self.pin.epoch == 0 { Fate::Unchanged } else { Fate::Dropped });
        };
        if state.get::<Lease>(pinned.work()).is_some_and(|lease| lease.epoch() == self.pin.epoch) {
            return Ok(Fate::Unchanged);
        }
        let is_finished = if pinned.turn.is_empty() {
            let todo = state.todo(pinned.work())?;
            todo.closing.as_ref().is_some_and(|closing| closing.actor == self.agent.id && closing.turn.is_empty())
        } else {
            let turn = state.turn(&pinned.turn)?;
            if turn.epoch != self.pin.epoch {
                return Ok(Fate::Adopted);
            }
            matches!(turn.state(), TurnState::Settled | TurnState::Failed)
        };
        Ok(if is_finished { Fate::Finished } else { Fate::Dropped })
    }
}
