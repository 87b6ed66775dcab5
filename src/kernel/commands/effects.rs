//! Preparing and resolving outside effects.

use crate::kernel::effect::Readback;
use crate::kernel::input::{Path, Problems};
use crate::kernel::limits::OUTPUT_CHARS;
use crate::kernel::refusal::refuse;
use crate::kernel::todo::spec::known_check;
use crate::kernel::{Decided, Tx, effect, lease};
use crate::proto::*;

pub fn prepare(tx: &mut Tx, request: &PrepareEffectRequest) -> Decided<PrepareEffectResponse> {
    let mut problems = Problems::default();
    problems.label("ref", &request.r#ref);
    known_check(tx, &mut problems, Path::Root("readback"), &request.readback);
    if request.host_reads_back && !request.readback.is_empty() {
        problems.add("readback", "must be empty if the host reads the effect back");
    }
    problems.finish()?;
    if request.host_reads_back && !tx.caller.may_attest() {
        refuse!(Forbidden, "only a host or the owner may promise to read an effect back; name a check instead");
    }
    let lease = lease::fenced(tx, request.fence.as_ref())?;
    if tx.get::<Todo>(lease.work()).is_none() {
        refuse!(IdentityMismatch, "an effect belongs to a todo, and {} is an obligation", lease.work());
    }
    let readback = match tx.check_named(&request.readback) {
        Some(check) => Readback::Check(check.clone()),
        None if request.host_reads_back => Readback::Host,
        None => Readback::Person,
    };
    Ok(PrepareEffectResponse { receipt: None, effect: Some(effect::prepare(tx, &lease, &request.r#ref, readback)?) })
}

pub fn resolve(tx: &mut Tx, request: &ResolveEffectRequest) -> Decided<ResolveEffectResponse> {
    let mut problems = Problems::default();
    if !matches!(request.state(), EffectState::Committed | EffectState::Absent | EffectState::Unknown) {
        problems.add("state", "must be committed, absent or unknown");
    }
    problems.text("payload", &request.payload, OUTPUT_CHARS);
    problems.finish()?;

    let effect = tx.effect(&request.r#ref)?;
    match tx.get::<Lease>(&effect.todo) {
        _ if request.epoch != 0 => {
            tx.caller.check_covers(tx, &lease::of_epoch(tx, &effect.todo, request.epoch)?.agent)?
        }
        _ if tx.caller.is_owner() => {}
        Some(lease) => return Err(lease::held(lease).into()),
        None if tx.caller.may_attest() => {}
        None => refuse!(Forbidden, "an agent resolves an effect only under its todo's lease; name the epoch"),
    }
    let effect = effect::resolve(tx, &effect, request.state(), &request.payload)?;
    super::landing::follow_readback(tx, &effect)?;
    Ok(ResolveEffectResponse { receipt: None, effect: Some(effect) })
}
