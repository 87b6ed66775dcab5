//! One step of a ServeTurns stream: settle the last turn and begin the next, in one commit.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::begin::{self, Terms};
use super::record::adopt;
use super::runs;
use super::settle::{self, Offer};
use crate::kernel::completion::Proof;
use crate::kernel::input::Problems;
use crate::kernel::limits::{ID_CHARS, RENEWED_TTL};
use crate::kernel::quota::{self, Applicant, Next, Work};
use crate::kernel::views::{contract, decision};
use crate::kernel::{Caller, Decided, State, Stop, Tx, gate, hint, lease, provider_fault};
use crate::proto::serve_turns_request::{Open, Settle};
use crate::proto::*;

/// A host's stream for one agent.
pub struct Session {
    open: Open,
    caller: Caller,
    incarnation: u64,
    /// Never 0, which stands for a turn that no stream holds.
    pub id: u64,
}

/// Whether a session's stream is open, on any daemon.
pub type Connected<'a> = &'a dyn Fn(u64) -> bool;

/// All that a waiting host is told about again when it changes. It holds no text, so it is cheap to compare.
#[derive(Clone, Copy, PartialEq)]
pub struct Gist {
    decision: Option<(QuotaState, HintAction, Option<Timestamp>)>,
    has_work: bool,
    outlook: Outlook,
    questions: usize,
}

pub struct Step {
    /// It is large, and passes through many hands.
    pub response: Box<ServeTurnsResponse>,
    /// Set when the host now waits for work.
    pub waiting: Option<Gist>,
}

impl Gist {
    /// When the decision changes with no commit to say so.
    pub fn changes_at(&self) -> Option<Timestamp> {
        self.decision?.2
    }
}

impl Session {
    pub fn open(state: &State, caller: &Caller, open: &Open) -> Decided<Self> {
        caller.check_current(state, &open.goal)?;
        let agent = caller.agent(state, &open.agent)?;
        let mut problems = Problems::default();
        begin::validate_terms(&mut problems, open.host.as_ref(), open.ttl, &open.log_dir);
        problems.required("session", &open.session, ID_CHARS);
        problems.finish()?;
        let open = Open { agent: agent.id.clone(), settle: None, ..open.clone() };
        Ok(Self {
            id: xxh3_64(open.session.as_bytes()) | 1,
            caller: caller.clone(),
            incarnation: state.goal().incarnation,
            open,
        })
    }

    pub fn agent(&self) -> &str {
        &self.open.agent
    }

    fn applicant<'a>(&'a self, agent: &'a Agent) -> Applicant<'a> {
        Applicant::new(agent, self.open.host.as_ref()).called_by(&self.caller)
    }

    /// The goal or the agent may have been removed since the stream opened.
    pub fn registered(&self, state: &State, caller: &Caller) -> Decided<Arc<Agent>> {
        caller.check_current(state, &self.open.goal)?;
        if state.goal().incarnation != self.incarnation {
            crate::kernel::refusal::refuse!(NotFound, "goal {} was deleted while this stream was open", self.open.goal);
        }
        caller.agent(state, &self.open.agent)
    }

    pub fn step(&self, tx: &mut Tx, settle: Option<&Settle>, connected: Connected) -> Decided<Step> {
        let agent = self.registered(tx, tx.caller)?;
        let mut response = Box::<ServeTurnsResponse>::default();
        if let Some(settle) = settle {
            self.settle(tx, settle, &mut response)?;
            let to_repair = response.refusal.is_some() && self.held(tx).is_some_and(|turn| turn.id == settle.turn);
            if settle.last || to_repair {
                return Ok(Step { response, waiting: None });
            }
        }
        let applicant = self.applicant(&agent);
        response.contract = self.next_contract(tx, applicant, connected, settle.is_some())?;
        let waiting = response.contract.is_none().then(|| {
            response.idle = Some(decision::of(tx, applicant, &applicant.next(tx, tx.now), tx.now));
            self.gist(tx, tx.now)
        });
        Ok(Step { response, waiting })
    }

    fn settle(&self, tx: &mut Tx, settle: &Settle, response: &mut ServeTurnsResponse) -> Decided<()> {
        let start = tx.savepoint();
        let result = settle.result.as_ref();
        let offer = Offer {
            turn: &settle.turn,
            agent: self.agent(),
            epoch: settle.epoch,
            result,
            attestation: settle.attestation.as_ref(),
            streams: true,
            proof: Proof::Required,
        };
        match settle::offer(tx, offer) {
            Ok(settlement) => response.settlement = Some(settlement),
            Err(Stop::Refused(refusal)) => {
                tx.roll_back(start);
                if refusal.reason == Reason::StaleEpoch {
                    runs::charge_late_result(tx, &settle.turn, self.agent(), result.and_then(|result| result.usage))?;
                }
                response.refusal = Some(Refusal { reason: refusal.reason.into(), message: refusal.message });
            }
            Err(load) => return Err(load),
        }
        Ok(())
    }

    fn held<'s>(&self, state: &'s State) -> Option<&'s Arc<Turn>> {
        state.index.turns.get(self.agent()).filter(|turn| turn.session == self.id)
    }

    /// Adopting a turn from a live peer would only have the two take it from each other by turns.
    fn adoptable<'s>(&self, state: &'s State, connected: Connected) -> Option<&'s Arc<Turn>> {
        let turn = state.index.turns.get(self.agent());
        turn.filter(|turn| turn.state() == TurnState::Recorded && !connected(turn.session))
    }

    fn next_contract(
        &self,
        tx: &mut Tx,
        applicant: Applicant,
        connected: Connected,
        has_settled: bool,
    ) -> Decided<Option<Contract>> {
        let ttl = self.open.ttl.unwrap_or(RENEWED_TTL);
        if let Some(turn) = self.held(tx).cloned() {
            // A contract promises a whole TTL.
            let lease = lease::of_epoch(tx, turn.work(), turn.epoch)?.clone();
            return lease::renew(tx, &lease, None).ok().map(|_| contract::of(tx, &turn)).transpose();
        }
        if let Some(turn) = self.adoptable(tx, connected).cloned() {
            return adopt(tx, &turn, ttl, self.id).map(Some);
        }
        // A refusal would undo the settlement, so it is left for the step that follows.
        if let Err(refusal) = begin::check_cost_is_known(tx, applicant) {
            return if has_settled { Ok(None) } else { Err(refusal) };
        }
        provider_fault::let_new_session_try(tx, self.agent(), self.id);
        let Next::Run { work, action, reserve } = begin::next(tx, applicant)? else { return Ok(None) };
        let terms = Terms { id: "", ttl, log_dir: &self.open.log_dir, session: self.id };
        begin::start(tx, applicant, (&work, action, reserve), terms).map(Some)
    }

    /// Whether a step would now bring a contract that no peer should be offered first.
    ///
    /// Other work changes the [`Gist`], which wakes the host a moment later. So a better peer has a head start, and one
    /// that is not connected holds nothing up.
    pub fn is_first_in_line(&self, state: &State, now: Timestamp, connected: Connected) -> bool {
        let Some(agent) = state.get::<Agent>(self.agent()) else { return false };
        let applicant = self.applicant(agent);
        match applicant.next(state, now) {
            Next::Run { work: Work::Todo(todo), .. } => !applicant.seeker().has_better_peer(state, &todo),
            Next::Run { .. } => true,
            _ => self.adoptable(state, connected).is_some(),
        }
    }

    pub fn gist(&self, state: &State, now: Timestamp) -> Gist {
        let outlook = quota::outlook(state);
        let questions = gate::question_count(state);
        let mut gist = Gist { decision: None, has_work: false, outlook, questions };
        if let Some(agent) = state.get::<Agent>(self.agent()) {
            let applicant = self.applicant(agent);
            let next = applicant.next(state, now);
            gist.decision = Some((next.state(), hint::action(state, applicant, &next).0, hint::own_deadline(&next)));
            gist.has_work = matches!(next, Next::Run { .. });
        }
        gist
    }
}
