//! What time does by itself. The engine runs these as commands of their own, before any other.

use super::lease::{self, Ending};
use super::limits::OUTAGE_GRACE;
use super::record::Kind;
use super::todo::amend;
use super::{Decided, Id, State, Tx, amendment, budget, monitor, resume};
use crate::proto::{Duration, EventKind, Lane, Lease, Obligation, Outcome, Proposal, Timestamp, Todo};

pub fn next_deadline(state: &State) -> Option<Timestamp> {
    if amendment::ready(state).is_some() {
        return Some(Timestamp::default());
    }
    let expiry = state.index.expiries.first().map(|expiry| expiry.0);
    expiry.into_iter().chain(state.index.alarms.first().map(|alarm| alarm.0)).min()
}

/// Fires every deadline that has come.
pub fn advance(tx: &mut Tx) -> Decided<()> {
    let now = tx.now;
    while let Some((_, work)) = tx.index.expiries.first().filter(|expiry| expiry.0 <= now).cloned() {
        lease::end(tx, &work, Ending::Expired)?;
    }
    while let Some((_, kind, id)) = tx.index.alarms.first().filter(|alarm| alarm.0 <= now).cloned() {
        match kind {
            Kind::Obligation => tx.update::<Obligation>(&id, |owed| owed.not_before = None),
            Kind::Proposal => amendment::reservation::abort_withdrawn(tx, &id)?,
            _ => ring(tx, &id)?,
        }
    }
    while amendment::ready(tx).is_some() {
        amendment::commit_ready(tx)?;
    }
    Ok(())
}

/// Deals with one of a todo's due times, so that it is no longer due.
fn ring(tx: &mut Tx, id: &str) -> Decided<()> {
    let (todo, now) = (tx.todo(id)?, tx.now);
    let due = |time: Option<Timestamp>| time.is_some_and(|time| time <= now);
    if due(todo.awaited_time()) {
        resume::came_true(tx, id)?;
    } else if due(todo.monitor.as_ref().and_then(|monitor| monitor.expires_at)) {
        monitor::end(tx, id, Outcome::Expired, "it reached its expiry")?;
    } else if due(todo.not_before) {
        amend(tx, id, |todo| todo.not_before = None);
    } else {
        amend(tx, id, |todo| todo.claim = None);
        tx.log(EventKind::TodoUnclaimed, id).by(todo.claimant()).saying("the claim lapsed");
    }
    Ok(())
}

/// How the clock has misbehaved since the goal last looked.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Disturbance {
    /// How far the wall clock was stepped.
    pub step: Duration,
    /// Until this time no daemon was serving, so no holder could renew. Telling of one outage twice changes nothing.
    pub outage_ended: Option<Timestamp>,
}

/// Keeps a step of the clock from shortening or stretching a lease, a delay or a budget's window, and gives grace after an outage.
pub fn ride_out(tx: &mut Tx, disturbance: Disturbance) -> Decided<()> {
    let (now, shift) = (tx.now, |time: Option<Timestamp>| time.map(|time| time + disturbance.step));
    for before in tx.all::<Lease>().into_iter().map(|(_, lease)| lease.clone()).collect::<Vec<_>>() {
        let ttl = before.ttl.unwrap_or_default();
        let mut lease = Lease::clone(&before);
        // The clock may have been set back while the daemon was down, where no step can be seen.
        lease.expires_at = shift(lease.expires_at).min(Some(now + ttl));
        lease.renewable_until = shift(lease.renewable_until);
        let least = disturbance.outage_ended.map(|ended| ended + ttl.min(OUTAGE_GRACE));
        if !lease.graced && lease.expires_at < least {
            (lease.expires_at, lease.graced) = (least, true);
            // A host that slept with the daemon has used none of its turn's time.
            let slept = least.zip(shift(before.expires_at)).map(|(least, was)| least - was).unwrap_or_default();
            lease.renewable_until = lease.renewable_until.map(|until| until + slept);
        }
        if lease != *before {
            tx.put::<Lease>(before.work(), lease);
        }
    }
    if disturbance.step != Duration::ZERO {
        shift_waits(tx, disturbance.step);
        budget::shift(tx, disturbance.step);
    }
    Ok(())
}

/// Delays are spans of time, whatever the clock says. A time that someone named, such as an expiry, stays as named.
fn shift_waits(tx: &mut Tx, step: Duration) {
    let shift = |time: &mut Option<Timestamp>| *time = time.map(|time| time + step);
    let is_delayed = |todo: &Todo| todo.not_before.or(todo.claim.as_ref().and_then(|claim| claim.lapses_at)).is_some();
    for (_, kind, id) in tx.index.alarms.clone() {
        match kind {
            Kind::Obligation => tx.update::<Obligation>(&id, |owed| shift(&mut owed.not_before)),
            Kind::Proposal => tx.update::<Proposal>(&id, |proposal| shift(&mut proposal.abort_at)),
            _ if tx.get::<Todo>(&id).is_some_and(|todo| is_delayed(todo)) => amend(tx, &id, |todo| {
                shift(&mut todo.not_before);
                todo.claim.iter_mut().for_each(|claim| shift(&mut claim.lapses_at));
            }),
            _ => {}
        }
    }
    let waiting = tx.all::<Lane>().into_iter().filter(|(_, lane)| lane.fault.is_some());
    for agent in waiting.map(|(agent, _)| agent.clone()).collect::<Vec<Id>>() {
        tx.update::<Lane>(&agent, |lane| shift(&mut lane.fault.get_or_insert_default().resets_at));
    }
}
