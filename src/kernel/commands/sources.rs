//! Looking at completed todos' evidence again, outside a turn.

use super::mutate;
use crate::kernel::input::{Path, Problems};
use crate::kernel::limits::SUMMARY_CHARS;
use crate::kernel::operation::Ran;
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, Tx, completion, source};
use crate::proto::*;

pub fn check(tx: &mut Tx, request: &CheckSourcesRequest) -> Decided<CheckSourcesResponse> {
    let identity = CheckSourcesRequest { attestation: None, ..request.clone() };
    mutate(tx, request, &identity, |tx| check_once(tx, request).map(Ran::Once))
}

fn check_once(tx: &mut Tx, request: &CheckSourcesRequest) -> Decided<CheckSourcesResponse> {
    if !tx.caller.may_attest() {
        refuse!(Forbidden, "only a host or the owner may say what a source is now");
    }
    let (todo, attestation) = (tx.todo(&request.todo)?, request.attestation.clone().unwrap_or_default());
    let mut problems = Problems::default();
    completion::validate_attestation(tx, &mut problems, Some(&attestation))?;
    problems.finish()?;

    if let Some(receipt) = &attestation.check {
        if !tx.caller.is_owner() {
            refuse!(Forbidden, "only the owner may lift a refutation");
        }
        let is_own_check = receipt.check.is_some() && receipt.check.as_ref() == tx.check_for(&todo);
        let is_refuted = tx.get::<SourceFault>(&todo.id).is_some_and(|fault| fault.status() == SourceStatus::Refuted);
        if is_refuted && is_own_check && receipt.passed {
            source::clear(tx, &todo.id);
        }
    }
    let todos = source::to_look_at(&todo);
    source::compare(tx, &todos, &attestation.sources)?;
    Ok(CheckSourcesResponse { receipt: None, faults: source::faults(tx, &todos).cloned().collect() })
}

pub fn refute(tx: &mut Tx, request: &RefuteSourceRequest) -> Decided<RefuteSourceResponse> {
    let (at, mut problems) = (Path::Root("counterevidence"), Problems::default());
    problems.required("reason", &request.reason, SUMMARY_CHARS);
    problems.evidence(at, &request.counterevidence);
    if request.counterevidence.is_empty() {
        problems.add(at, "is required");
    }
    problems.finish()?;
    let todo = tx.todo(&request.todo)?;
    if !source::stands(&todo) {
        refuse!(
            IllegalTransition,
            "only completed work that was not rolled back can be refuted, and {} is not that",
            todo.id
        );
    }
    let counterevidence = completion::merge(&request.counterevidence, &[]);
    source::set_fault(tx, &todo.id, SourceStatus::Refuted, request.reason.clone(), counterevidence);
    Ok(RefuteSourceResponse::default())
}
