//! Whether an agent takes a turn now, and on what. Decide, BeginTurn, hints and status all ask here.

use std::sync::Arc;

use super::budget::{self, Shortfall};
use super::landing::{health, submission};
use super::selection::Seeker;
use super::{Caller, State, closure, intent, obligation, provider_fault, replan, tier};
use crate::proto::{
    Action, Agent, GoalState, Host, Lease, Obligation, ObligationKind, Outlook, QuotaState, Role, Standing, Submission,
    Tally, Timestamp, Todo, Turn,
};

/// An agent on one host.
#[derive(Clone, Copy)]
pub struct Applicant<'a> {
    pub agent: &'a Agent,
    pub host: &'a Host,
    /// Its token can attest checks, without which an audit would be of no use.
    pub attests: bool,
}

#[derive(Clone, Debug)]
pub enum Work {
    Todo(Arc<Todo>),
    Obligation(Arc<Obligation>),
}

/// Holds no text, so that asking for a thousand waiting agents is cheap.
#[derive(Clone, Debug)]
pub enum Next {
    Run {
        work: Work,
        action: Action,
        reserve: Tally,
    },
    InTurn(Arc<Turn>),
    Stopped,
    NoTurnBudget,
    ProviderDown(Timestamp),
    /// All that it could do is held by an unknown effect, or by work that is not current.
    Held(Arc<Todo>),
    /// All other work waits for this todo, which is to make the goal's check pass.
    AwaitsRepair(Arc<Todo>),
    Gated,
    /// A stalled todo waits for its recovery turn.
    Recovering(Arc<Todo>),
    Throttled(Shortfall),
    NoWork,
}

impl Next {
    pub fn state(&self) -> QuotaState {
        match self {
            Self::Stopped | Self::NoTurnBudget => QuotaState::Paused,
            Self::ProviderDown(_) | Self::Held(_) | Self::AwaitsRepair(_) => QuotaState::BlockedHealth,
            Self::Gated => QuotaState::OperatorGate,
            Self::Recovering(_) | Self::Run { action: Action::Recover, .. } => QuotaState::FocusWait,
            Self::InTurn(turn) if turn.action() == Action::Recover => QuotaState::FocusWait,
            Self::Run { .. } | Self::InTurn(_) => QuotaState::Eligible,
            Self::NoWork => QuotaState::Waiting,
            Self::Throttled(_) => QuotaState::Throttled,
        }
    }
}

impl<'a> Applicant<'a> {
    /// A host that the call does not declare is the one registered for the agent.
    pub fn new(agent: &'a Agent, declared: Option<&'a Host>) -> Self {
        static PLAIN: Host = Host { capabilities: Vec::new(), worker: false, reports_no_cost: false };
        Self { agent, host: declared.or(agent.host.as_ref()).unwrap_or(&PLAIN), attests: true }
    }

    pub fn called_by(self, caller: &Caller) -> Self {
        Self { attests: caller.token().role() != Role::Agent, ..self }
    }

    pub fn seeker(&self) -> Seeker<'a> {
        Seeker { agent: &self.agent.id, tier: tier::of(self.agent.tier), capabilities: &self.host.capabilities }
    }

    pub fn next(&self, state: &State, now: Timestamp) -> Next {
        if let Some(stop) = self.stopped_by(state, now) {
            return stop;
        }
        let seeker = self.seeker();
        let standings = [Standing::Ready, Standing::Due, Standing::Candidate];
        let standings = if self.host.worker { &standings[..] } else { &standings[..2] };
        let work = match obligation::next(state, *self) {
            Some(owed) => Some(Work::Obligation(owed)),
            None if self.is_behind(state) => return Next::NoWork,
            None if health::repairs(state).is_empty() => seeker.select(state, standings).cloned().map(Work::Todo),
            None => {
                let repair = health::select_repair(state, seeker, standings);
                repair.or_else(|| seeker.select(state, &[Standing::Due])).cloned().map(Work::Todo)
            }
        };
        let work = work.or_else(|| replan::before_waiting(state, *self).map(Work::Obligation));
        match work.map(|work| self.admit(state, work, now)) {
            Some(Next::Throttled(shortfall)) => match self.work_that_needs_no_slot(state) {
                Some(todo) => self.admit(state, Work::Todo(todo.clone()), now),
                None => Next::Throttled(shortfall),
            },
            Some(run) => run,
            None => self.idle(state),
        }
    }

    /// A submitted change or a due poll goes ahead of work that must wait for the budget.
    fn work_that_needs_no_slot<'s>(&self, state: &'s State) -> Option<&'s Arc<Todo>> {
        if self.is_behind(state) {
            return None;
        }
        let seeker = self.seeker();
        let mut submitted = state.all::<Submission>().into_iter().filter_map(|(id, _)| state.get::<Todo>(id));
        let submitted = submitted.find(|todo| seeker.check_may_start(state, todo).is_ok());
        submitted.or_else(|| seeker.select(state, &[Standing::Due]))
    }

    /// A worker cannot weigh a new intent, so it adopts one by beginning a turn.
    fn is_behind(&self, state: &State) -> bool {
        !self.host.worker && intent::is_stale(state, &self.agent.id)
    }

    /// What keeps the agent from any work at all.
    pub fn stopped_by(&self, state: &State, now: Timestamp) -> Option<Next> {
        let id = self.agent.id.as_str();
        let provider_back_at = provider_fault::waits_until(state, id, now);
        if state.goal().state() == GoalState::Stopped {
            Some(Next::Stopped)
        } else if budget::is_paused(state, self.agent) {
            Some(Next::NoTurnBudget)
        } else if let Some(turn) = state.index.turns.get(id) {
            Some(Next::InTurn(turn.clone()))
        } else if let Some(at) = provider_back_at {
            Some(Next::ProviderDown(at))
        } else {
            state.index.gates.on_agent(id).map(|_| Next::Gated)
        }
    }

    pub fn admit(&self, state: &State, work: Work, now: Timestamp) -> Next {
        let action = match &work {
            Work::Obligation(owed) => match owed.kind() {
                ObligationKind::Rebase => Action::Rebase,
                ObligationKind::Verify => Action::Verify,
                ObligationKind::Answer => Action::Answer,
                ObligationKind::Resume => Action::Resume,
                ObligationKind::Audit => Action::Audit,
                ObligationKind::Replan | ObligationKind::Unspecified => Action::Replan,
            },
            Work::Todo(todo) if todo.monitor.is_some() => Action::Poll,
            Work::Todo(todo) if is_stalled(state, todo) => Action::Recover,
            Work::Todo(_) => Action::Work,
        };
        // A host runs an audit or a monitor's check, and lands submitted work, by itself. That calls no model.
        let is_free = match &work {
            Work::Obligation(_) => action == Action::Audit,
            Work::Todo(todo) if action == Action::Poll => !todo.check.is_empty(),
            Work::Todo(todo) => submission::of(state, &todo.id).is_some(),
        };
        let slots = u64::from(action != Action::Poll);
        let reserve = |()| if is_free { Ok(Tally::default()) } else { budget::admit(state, self.agent, slots, now) };
        match budget::check_room(state).and_then(reserve) {
            Ok(reserve) => Next::Run { work, action, reserve },
            Err(shortfall) => Next::Throttled(shortfall),
        }
    }

    fn idle(&self, state: &State) -> Next {
        if let Some(repair) = health::repairs(state).first().and_then(|id| state.get::<Todo>(id)) {
            return Next::AwaitsRepair(repair.clone());
        }
        let in_lane = |standing| self.seeker().first_in_lane(state, standing);
        // Work that waits only for a peer's write scope or for a retry needs nobody's help.
        let retrying = in_lane(Standing::Retrying);
        match retrying.or_else(|| in_lane(Standing::Ready)) {
            Some(todo) if retrying.is_some() && is_stalled(state, todo) => Next::Recovering(todo.clone()),
            Some(_) => Next::NoWork,
            None => match in_lane(Standing::Held) {
                Some(todo) => Next::Held(todo.clone()),
                None if in_lane(Standing::Gated).is_some() || waits_only_for_gates(state) => Next::Gated,
                None => Next::NoWork,
            },
        }
    }
}

/// Nothing can move until the owner answers, as when todos come `after` a gate or only the gate itself is left.
fn waits_only_for_gates(state: &State) -> bool {
    let count = |standing| state.index.standings.count(standing);
    count(Standing::Asking) > 0 && count(Standing::Asking) + count(Standing::Waiting) == state.count::<Todo>() as u64
}

fn is_stalled(state: &State, todo: &Todo) -> bool {
    todo.history.as_ref().is_some_and(|history| history.needs_recovery(state.settings()))
}

pub fn outlook(state: &State) -> Outlook {
    let retries = state.index.standings.count(Standing::Retrying) > 0 || state.index.retrying_obligations > 0;
    if state.count::<Lease>() > 0 || retries && state.goal().state() == GoalState::Active {
        Outlook::Busy
    } else if closure::is_complete(state) {
        Outlook::Complete
    } else {
        Outlook::Idle
    }
}
