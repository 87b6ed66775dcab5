//! What it takes to complete a todo, whether by a turn or by hand.

use super::access::Actor;
use super::input::{Path, Problems};
use super::limits::OUTPUT_CHARS;
use super::refusal::refuse;
use super::selection::explain_wait;
use super::todo::{amend, check_status, lifecycle};
use super::{Decided, Tx, effect, requirement, source};
use crate::proto::{Attestation, CheckReceipt, Closing, Evidence, EvidenceKind, Outcome, Todo, TodoStatus};

pub fn validate_attestation(tx: &Tx, problems: &mut Problems, attestation: Option<&Attestation>) -> Decided<()> {
    let Some(attestation) = attestation else { return Ok(()) };
    if !tx.caller.may_attest() && *attestation != Attestation::default() {
        refuse!(Forbidden, "only a host or the owner may attest a check or an anchor");
    }
    let at = Path::Root("attestation");
    problems.evidence(at.field("anchors"), &attestation.anchors);
    requirement::validate_receipts(problems, at.field("checks"), &attestation.checks);
    source::validate(problems, at.field("sources"), &attestation.sources);
    let output = attestation.check.as_ref().map_or("", |receipt| &receipt.output);
    problems.text(at.field("check").field("output"), output, OUTPUT_CHARS);
    Ok(())
}

pub enum Proof<'a> {
    /// The record of a completion that may be written.
    Accepted(Closing),
    CheckFailed(&'a CheckReceipt),
    /// What it was built on is no longer current.
    SourceInvalid(String),
}

/// Weighs a claim that `todo` is complete, made under the lease of `epoch`.
pub fn prove<'a>(
    tx: &mut Tx,
    (actor, epoch): (Actor, u64),
    todo: &Todo,
    (summary, evidence): (&str, &[Evidence]),
    attestation: Option<&'a Attestation>,
) -> Decided<Proof<'a>> {
    check_status(todo, "completed", &[TodoStatus::Open])?;
    if todo.gate.is_some() {
        refuse!(IllegalTransition, "{} is a gate, which is answered and not completed", todo.id);
    }
    if !todo.chain.is_empty() {
        // An agent's empty attestation must not pass for a host's finding that nothing could be read.
        let attestation = attestation.filter(|_| tx.caller.may_attest());
        if attestation.is_none() && !source::recorded(tx, &todo.chain)?.is_empty() {
            refuse!(ReceiptMissing, "{} uses other todos' evidence, which a host must look at again", todo.id);
        }
        source::compare(tx, &todo.chain, attestation.map_or(&[], |attestation| &attestation.sources))?;
        if let Some(fault) = source::faults(tx, &todo.chain).next() {
            return Ok(Proof::SourceInvalid(fault.to_string()));
        }
    }
    let receipt = attestation.and_then(|attestation| attestation.check.as_ref());
    let check = tx.check_for(todo);
    match (check, receipt.filter(|receipt| receipt.check.as_ref() == check)) {
        (Some(_), Some(receipt)) if !receipt.passed => return Ok(Proof::CheckFailed(receipt)),
        (Some(check), None) => {
            let who =
                if tx.caller.may_attest() { "run it as it now stands" } else { "a host or the owner must run it" };
            refuse!(ReceiptMissing, "{} needs a passing receipt for its check {}; {who}", todo.id, check.name);
        }
        _ => {}
    }
    effect::check_resolved(tx, &todo.id)?;
    let under_old_revision = epoch != 0 && epoch == todo.finishing_epoch;
    if tx.index.waits(todo) && !under_old_revision {
        refuse!(NotSelectable, "{} {}", todo.id, explain_wait(tx, todo));
    }
    let mut evidence = merge(evidence, attestation.map_or(&[], |attestation| &attestation.anchors));
    if evidence.is_empty() {
        let Some(check) = check else {
            refuse!(
                EvidenceRequired,
                "{} has no check, so completing it needs evidence, such as a commit or a file",
                todo.id
            );
        };
        let (kind, r#ref) = (EvidenceKind::Check.into(), check.name.clone());
        evidence.push(Evidence { kind, r#ref, anchor: String::new(), attested: true });
    }
    let verified = check.is_some();
    if under_old_revision {
        // It was not done to the conditions as they are now worded.
        amend(tx, &todo.id, |todo| todo.covers.clear());
    }
    let closing = lifecycle::closing(tx, actor, Outcome::Completed, summary);
    Ok(Proof::Accepted(Closing { evidence, verified, ..closing }))
}

/// What a host attested, then whatever else was claimed.
pub fn merge(claimed: &[Evidence], anchors: &[Evidence]) -> Vec<Evidence> {
    let is_anchored = |claim: &Evidence| anchors.iter().any(|anchor| anchor.r#ref == claim.r#ref);
    let attested = anchors.iter().map(|anchor| Evidence { attested: true, ..anchor.clone() });
    let claimed = claimed.iter().filter(|claim| !is_anchored(claim));
    attested.chain(claimed.map(|claim| Evidence { attested: false, ..claim.clone() })).collect()
}

pub fn failure(receipt: &CheckReceipt) -> String {
    format!("the check {} failed", receipt.check.as_ref().map_or("", |check| &check.name))
}
