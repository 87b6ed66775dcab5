//! Leases: at most one on any work, each under an epoch that has never been used before.

use std::sync::Arc;

use super::breaker::{self, Yield};
use super::landing::{branch, submission};
use super::limits::RENEWED_TTL;
use super::refusal::refuse;
use super::turn::LastRun;
use super::{Decided, Refusal, State, Tx, effect, provider_fault, requirement, source, turn};
use crate::proto::{
    Attempt, Duration, EventKind, Fence, Lease, Obligation, ObligationKind, Reason, Settlement, ShortName, Timestamp,
    Todo, TodoStatus, Turn, TurnState,
};

/// How many commands a turn may run beside its agent, each for as long as a check: the check and its rerun.
const COMMANDS_IN_PLACE: i64 = 2;
/// With a branch there are also the check on the base, and a setup.
const COMMANDS_WITH_BRANCH: i64 = 4;

impl Lease {
    /// The leased todo or obligation.
    pub(super) fn work(&self) -> &str {
        self.fence.as_ref().map_or("", |fence| &fence.todo)
    }

    pub(super) fn epoch(&self) -> u64 {
        self.fence.as_ref().map_or(0, |fence| fence.epoch)
    }
}

/// Why a lease ends, other than by its turn's settlement.
#[derive(Clone, Copy)]
pub enum Ending {
    Released {
        last_run: LastRun,
        blameless: bool,
    },
    Transferred,
    Revoked,
    /// By an amendment.
    Cancelled,
    Expired,
    /// Its todo moved to this status.
    Displaced(TodoStatus),
}

/// Replaces any lease on the work.
pub fn grant(tx: &mut Tx, work: &str, agent: &str, ttl: Duration, turn: &str) -> Arc<Lease> {
    tx.head_mut().last_epoch += 1;
    let settings = tx.settings();
    // A hung host that still renews must not hold its todo for ever. The last TTL leaves it time to settle.
    let checks = if branch::of(tx).is_some() { COMMANDS_WITH_BRANCH } else { COMMANDS_IN_PLACE };
    let turn_span = settings.turn_timeout + settings.check_timeout * checks + ttl.min(RENEWED_TTL);
    let renewable_until = (!turn.is_empty()).then(|| tx.now + turn_span);
    let ttl = within_turn(ttl, renewable_until, tx.now);
    let lease = Arc::new(Lease {
        fence: Some(Fence { todo: work.to_owned(), epoch: tx.head.last_epoch, incarnation: tx.goal().incarnation }),
        agent: agent.to_owned(),
        ttl: Some(ttl),
        expires_at: Some(tx.now + ttl),
        turn: turn.to_owned(),
        writes: tx.get::<Todo>(work).map(|todo| todo.writes.clone()).unwrap_or_default(),
        graced: false,
        renewable_until,
    });
    tx.put::<Lease>(work, lease.clone());
    lease
}

/// A long TTL would carry a turn's lease far past the turn's timeout.
fn within_turn(ttl: Duration, renewable_until: Option<Timestamp>, now: Timestamp) -> Duration {
    renewable_until.map_or(ttl, |until| ttl.min((until - now).max(RENEWED_TTL)))
}

pub fn held(lease: &Lease) -> Refusal {
    let (work, holder, until) = (lease.work(), &lease.agent, lease.expires_at.unwrap_or_default());
    let message = format!("{work} is leased to {holder} until {until}; its holder names the epoch, and others wait");
    Refusal::new(Reason::LeaseHeld, message).with("holder", holder).with("epoch", lease.epoch())
}

/// The live lease on `work`, if it is the one of this epoch. Expired leases are gone before any command runs.
pub fn of_epoch<'a>(state: &'a State, work: &str, epoch: u64) -> Decided<&'a Arc<Lease>> {
    match state.get::<Lease>(work) {
        Some(lease) if lease.epoch() == epoch => Ok(lease),
        Some(lease) => refuse!(StaleEpoch, "epoch {epoch} does not hold {work}; {} does. Stop work on it", lease.agent),
        None => refuse!(StaleEpoch, "epoch {epoch} does not hold {work:?}, which is not leased. Stop work on it"),
    }
}

/// The live lease that a request's fence names, if it is the caller's.
pub fn fenced(tx: &Tx, fence: Option<&Fence>) -> Decided<Arc<Lease>> {
    let Some(fence) = fence else { return super::input::invalid("fence", "is required") };
    if fence.incarnation != 0 && fence.incarnation != tx.goal().incarnation {
        refuse!(
            StaleEpoch,
            "this lease was taken in an earlier goal of the same name, or before a restore. Stop work on it"
        );
    }
    let lease = of_epoch(tx, &fence.todo, fence.epoch)?;
    tx.caller.check_covers(tx, &lease.agent)?;
    Ok(lease.clone())
}

pub fn renew(tx: &mut Tx, lease: &Lease, ttl: Option<Duration>) -> Decided<Lease> {
    if lease.renewable_until.is_some_and(|until| until <= tx.now) {
        refuse!(StaleEpoch, "turn {} has timed out; settle it at once, or it will be abandoned", lease.turn);
    }
    let ttl = ttl.or(lease.ttl).map(|ttl| within_turn(ttl, lease.renewable_until, tx.now));
    let renewed = Lease { ttl, expires_at: Some(tx.now + ttl.unwrap_or_default()), graced: false, ..lease.clone() };
    tx.put::<Lease>(lease.work(), renewed.clone());
    Ok(renewed)
}

/// Removes a lease whose turn, if it has one, the caller ends.
pub fn remove(tx: &mut Tx, work: &str) {
    // Whatever its holder did, the workspace may no longer be as it was tested.
    match tx.get::<Todo>(work) {
        Some(todo) if todo.is_work() => requirement::work_changed(tx),
        None if tx.get::<Obligation>(work).is_none_or(|owed| owed.kind() != ObligationKind::Audit) => {
            requirement::expire_passed_checks(tx)
        }
        _ => {}
    }
    effect::orphan(tx, work);
    tx.remove::<Lease>(work);
}

/// Ends the lease on `work`, if there is one, and abandons its turn.
pub fn end(tx: &mut Tx, work: &str, ending: Ending) -> Decided<()> {
    let Some(lease) = tx.get::<Lease>(work).cloned() else { return Ok(()) };
    remove(tx, work);
    // Only this lease may complete work that was done before an amendment.
    let is_finishing = tx.get::<Todo>(work).is_some_and(|todo| todo.finishing_epoch == lease.epoch());
    if is_finishing || matches!(ending, Ending::Revoked | Ending::Cancelled | Ending::Transferred) {
        submission::withdraw(tx, work);
    }
    let why = match ending {
        Ending::Released { blameless: true, .. } => "was released when its host stopped".to_owned(),
        Ending::Released { .. } => "was released".to_owned(),
        Ending::Transferred => "was transferred".to_owned(),
        Ending::Revoked => "was revoked".to_owned(),
        Ending::Cancelled => "was cancelled by an amendment".to_owned(),
        Ending::Expired if lease.expires_at == Some(Timestamp::default()) => "ended with the restore".to_owned(),
        Ending::Expired if lease.graced => "ran out after the daemon was down".to_owned(),
        Ending::Expired => "ran out".to_owned(),
        Ending::Displaced(status) => format!("ended when the todo became {}", status.short_name()),
    };
    match tx.get::<Turn>(&lease.turn).cloned() {
        Some(turn) => abandon(tx, &turn, &lease, ending, format!("its lease {why}")),
        None => {
            tx.log(EventKind::LeaseEnded, work).by(&lease.agent).under("", lease.epoch()).saying(why);
            Ok(())
        }
    }
}

fn abandon(tx: &mut Tx, turn: &Turn, lease: &Lease, ending: Ending, failure: String) -> Decided<()> {
    let recorded = turn.result.as_ref();
    let last_run = match ending {
        Ending::Released { last_run: known @ (LastRun::Used(_) | LastRun::Free), .. } => known,
        _ => recorded.map_or(LastRun::Unknown, LastRun::of),
    };
    let charged = turn::charge_for(tx, turn, last_run, false);
    let fault = tx.get::<Todo>(lease.work()).and_then(|todo| source::faults(tx, &todo.chain).next());
    let failure = fault.map_or(failure.clone(), |fault| format!("{failure}; {fault}"));
    let providers_fault = recorded.and_then(|result| result.provider_fault);
    let outcome = match ending {
        Ending::Expired if lease.graced => Yield::Blameless,
        Ending::Displaced(_) | Ending::Cancelled | Ending::Released { blameless: true, .. } => Yield::Blameless,
        _ if fault.is_some() || providers_fault.is_some() => Yield::Blameless,
        _ => Yield::Abandoned,
    };
    let attempt = Attempt { failure: format!("abandoned: {failure}"), ..turn::attempt(turn, recorded) };
    let settlement =
        Settlement { state: TurnState::Abandoned.into(), failure, charged: Some(charged), ..Settlement::default() };
    turn::end(tx, turn.clone(), settlement);
    if let Some(fault) = providers_fault {
        provider_fault::record(tx, turn, fault);
    }
    breaker::record(tx, lease.work(), Attempt { kind: 0, ..attempt }, outcome, charged)
}
