//! Leases that are taken, kept and given up by hand.

use crate::kernel::input::{Path, Problems, invalid};
use crate::kernel::landing::submission;
use crate::kernel::lease::{self, Ending};
use crate::kernel::limits::MANUAL_TTL;
use crate::kernel::quota::Applicant;
use crate::kernel::refusal::refuse;
use crate::kernel::selection::Seeker;
use crate::kernel::todo::amend;
use crate::kernel::turn::LastRun;
use crate::kernel::{Decided, Tx, budget, intent, terms};
use crate::proto::*;

pub fn check_ttl(ttl: Option<Duration>) -> Decided<()> {
    let mut problems = Problems::default();
    problems.ttl(ttl);
    problems.finish()
}

pub fn acquire(tx: &mut Tx, request: &AcquireLeaseRequest) -> Decided<AcquireLeaseResponse> {
    check_ttl(request.ttl)?;
    let agent = tx.caller.agent(tx, &request.agent)?;
    let mut seeker = Applicant::new(&agent, None).seeker();
    if !request.capabilities.is_empty() {
        seeker.capabilities = &request.capabilities;
    }
    let lease = take(tx, seeker, &request.todo, request.ttl.unwrap_or(MANUAL_TTL))?;
    Ok(AcquireLeaseResponse { receipt: None, lease: Some(lease) })
}

fn take(tx: &mut Tx, seeker: Seeker, todo: &str, ttl: Duration) -> Decided<Lease> {
    if tx.goal().state() == GoalState::Stopped {
        refuse!(Paused, "the goal is stopped; `{}` starts it again", tx.suggest("goal resume"));
    }
    intent::check_adopted(tx, seeker.agent)?;
    seeker.check_may_start(tx, &*tx.todo(todo)?)?;
    terms::take_unseen(tx, todo);
    let lease = lease::grant(tx, todo, seeker.agent, ttl, "");
    tx.log(EventKind::LeaseAcquired, todo).by(seeker.agent).under("", lease.epoch());
    Ok(Lease::clone(&lease))
}

pub fn renew(tx: &mut Tx, request: &RenewLeaseRequest) -> Decided<RenewLeaseResponse> {
    check_ttl(request.ttl)?;
    let lease = lease::fenced(tx, request.fence.as_ref())?;
    Ok(RenewLeaseResponse { lease: Some(lease::renew(tx, &lease, request.ttl)?) })
}

pub fn release(tx: &mut Tx, request: &ReleaseLeaseRequest) -> Decided<ReleaseLeaseResponse> {
    let mut problems = Problems::default();
    budget::validate_usage(&mut problems, Path::Root("usage"), request.usage);
    if request.not_run && request.usage.is_some_and(|usage| usage != Usage::default()) {
        problems.add("usage", "must be empty if the agent was not run");
    }
    problems.finish()?;
    if (request.blameless || request.not_run) && !tx.caller.may_attest() {
        refuse!(Forbidden, "only a host or the owner may say that a turn was blameless, or was not run");
    }
    let lease = lease::fenced(tx, request.fence.as_ref())?;
    if lease.turn.is_empty() && request.usage.is_some() {
        return invalid("usage", "is charged to a turn, and this lease was taken by hand");
    }
    let last_run = if request.not_run { LastRun::Free } else { LastRun::reported(request.usage) };
    lease::end(tx, lease.work(), Ending::Released { last_run, blameless: request.blameless })?;
    Ok(ReleaseLeaseResponse::default())
}

pub fn transfer(tx: &mut Tx, request: &TransferLeaseRequest) -> Decided<TransferLeaseResponse> {
    check_ttl(request.ttl)?;
    let (old, receiver) = (lease::fenced(tx, request.fence.as_ref())?, tx.agent(&request.to_agent)?.clone());
    lease::end(tx, old.work(), Ending::Transferred)?;
    if tx.todo(old.work())?.claim.is_some() {
        amend(tx, old.work(), |todo| todo.claim.get_or_insert_default().agent = receiver.id.clone());
    }
    let lease = take(tx, Applicant::new(&receiver, None).seeker(), old.work(), request.ttl.unwrap_or(MANUAL_TTL))?;
    Ok(TransferLeaseResponse { receipt: None, lease: Some(lease) })
}

pub fn revoke(tx: &mut Tx, request: &RevokeLeaseRequest) -> Decided<RevokeLeaseResponse> {
    if tx.get::<Lease>(&request.todo).is_none() {
        refuse!(NotFound, "{:?} is not leased; see `{}`", request.todo, tx.suggest("lease list"));
    }
    submission::check_not_moving(tx, &request.todo)?;
    lease::end(tx, &request.todo, Ending::Revoked)?;
    Ok(RevokeLeaseResponse::default())
}
