//! What it takes to complete a todo, whether by a turn or by hand.

use super::access::Actor;
use super::input::{Path, Problems};
use super::landing::branch;
use super::limits::OUTPUT_CHARS;
use super::refusal::refuse;
use super::selection::explain_wait;
use super::todo::{amend, check_status, lifecycle};
use super::{Decided, State, Tx, effect, requirement, source, terms};
use crate::proto::{Attestation, CheckReceipt, Closing, Evidence, EvidenceKind, Outcome, Reason, Todo, TodoStatus};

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

/// That a todo is complete.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub actor: Actor<'a>,
    /// The agent whose lease it is made under, and that lease's epoch. Empty and 0 for the owner's, on a free todo.
    pub holder: &'a str,
    pub epoch: u64,
    pub summary: &'a str,
    pub evidence: &'a [Evidence],
    pub no_change: &'a str,
    pub attestation: Option<&'a Attestation>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    Required,
    /// It was given when the landing was prepared, and the branch has moved since.
    Landed,
}

/// Why a claim that is well made does not complete its todo.
pub struct Objection {
    pub reason: Reason,
    pub why: String,
    pub check_output: String,
}

impl Objection {
    fn new(reason: Reason, why: String) -> Self {
        Self { reason, why, check_output: String::new() }
    }
}

/// Gives the record of the completion, if it may be written.
pub fn judge(tx: &mut Tx, todo: &Todo, claim: Claim, proof: Proof) -> Decided<Result<Closing, Objection>> {
    let receipt = claim.attestation.and_then(|attestation| attestation.check.as_ref());
    let check = match proof {
        Proof::Required => tx.check_for(todo),
        Proof::Landed => receipt.and_then(|receipt| receipt.check.as_ref()),
    };
    let check = check.map(|check| check.name.clone());
    let under_old_revision = claim.epoch != 0 && claim.epoch == todo.finishing_epoch;
    if proof == Proof::Required
        && let Some(objection) = objection(tx, todo, claim, under_old_revision)?
    {
        return Ok(Err(objection));
    }
    let mut evidence = merge(claim.evidence, claim.attestation.map_or(&[], |attestation| &attestation.anchors));
    if evidence.is_empty() {
        let Some(check) = check.clone() else {
            refuse!(
                EvidenceRequired,
                "{} has no check, so completing it needs evidence, such as a commit or a file",
                todo.id
            );
        };
        evidence.push(Evidence {
            kind: EvidenceKind::Check.into(),
            r#ref: check,
            anchor: String::new(),
            attested: true,
        });
    }
    if under_old_revision {
        // It was not done to the conditions as they are now worded.
        amend(tx, &todo.id, |todo| todo.covers.clear());
    }
    let verified = check.is_some();
    let flaky = verified && receipt.is_some_and(|receipt| receipt.flaky);
    let closing = lifecycle::closing(tx, claim.actor, Outcome::Completed, claim.summary);
    Ok(Ok(Closing { evidence, verified, flaky, ..closing }))
}

/// What needs no check comes first, so that none is run for work that could not be accepted.
fn objection(tx: &mut Tx, todo: &Todo, claim: Claim, under_old_revision: bool) -> Decided<Option<Objection>> {
    check_status(todo, "completed", &[TodoStatus::Open])?;
    if todo.gate.is_some() {
        refuse!(IllegalTransition, "{} is a gate, which is answered and not completed", todo.id);
    }
    if claim.epoch != 0 && !todo.unseen_changes.is_empty() {
        let why = format!("{} was changed after this work began, and must be read again", todo.id);
        return Ok(Some(Objection::new(Reason::TermsChanged, why)));
    }
    let waits = tx.index.waits(todo) && !under_old_revision;
    let hold = if waits { Some(explain_wait(tx, todo)) } else { terms::hold(tx, todo, claim.holder) };
    if let Some(hold) = hold {
        return Ok(Some(Objection::new(Reason::NotSelectable, format!("{} {hold}", todo.id))));
    }
    if let Some(fault) = source_fault(tx, todo, claim.attestation)? {
        return Ok(Some(Objection::new(Reason::SourceInvalid, fault)));
    }
    let receipt = claim.attestation.and_then(|attestation| attestation.check.as_ref());
    let check = tx.check_for(todo);
    match (check, receipt.filter(|receipt| receipt.check.as_ref() == check)) {
        (Some(_), Some(receipt)) if !receipt.passed => return Ok(Some(failed_check(receipt))),
        (Some(check), None) => {
            let who =
                if tx.caller.may_attest() { "run it as it now stands" } else { "a host or the owner must run it" };
            refuse!(ReceiptMissing, "{} needs a passing receipt for its check {}; {who}", todo.id, check.name);
        }
        _ => {}
    }
    effect::check_resolved(tx, &todo.id)?;
    check_is_on_branch(tx, todo, claim)?;
    Ok(None)
}

/// Why what the todo was built on is no longer current, if it is not.
fn source_fault(tx: &mut Tx, todo: &Todo, attestation: Option<&Attestation>) -> Decided<Option<String>> {
    if todo.chain.is_empty() {
        return Ok(None);
    }
    // An agent's empty attestation must not pass for a host's finding that nothing could be read.
    let attestation = if tx.caller.may_attest() { attestation } else { None };
    if attestation.is_none() && !source::recorded(tx, &todo.chain)?.is_empty() {
        refuse!(ReceiptMissing, "{} uses other todos' evidence, which a host must look at again", todo.id);
    }
    source::compare(tx, &todo.chain, attestation.map_or(&[], |attestation| &attestation.sources))?;
    Ok(source::faults(tx, &todo.chain).next().map(|fault| fault.to_string()))
}

fn check_is_on_branch(state: &State, todo: &Todo, claim: Claim) -> Decided<()> {
    if branch::of(state).is_none() || !todo.is_work() {
        return Ok(());
    }
    let id = &todo.id;
    let name = branch::name(state);
    let Some(seen) = claim.attestation.filter(|seen| !seen.repository.is_empty()) else {
        refuse!(NotLanded, "the work of {id} must be on {name}, and only a host in the goal's repository can land it");
    };
    branch::check_repository(state, &seen.repository)?;
    let has_commit = seen.anchors.iter().any(|anchor| anchor.kind() == EvidenceKind::Commit);
    if !has_commit && claim.no_change.trim().is_empty() {
        let begin = state.suggest(format_args!("turn begin --todo {id}"));
        refuse!(
            NotLanded,
            "no work of {id} is on {name}. Do it in a turn, which lands it: `{begin}`. Or name a commit on that branch \
             as its evidence, or say why no file had to change: `--no-change WHY`, or `no_change` in a result"
        );
    }
    Ok(())
}

/// What a host attested, then whatever else was claimed.
pub fn merge(claimed: &[Evidence], anchors: &[Evidence]) -> Vec<Evidence> {
    let is_anchored = |claim: &Evidence| anchors.iter().any(|anchor| anchor.r#ref == claim.r#ref);
    let attested = anchors.iter().map(|anchor| Evidence { attested: true, ..anchor.clone() });
    let claimed = claimed.iter().filter(|claim| !is_anchored(claim));
    attested.chain(claimed.map(|claim| Evidence { attested: false, ..claim.clone() })).collect()
}

fn failed_check(receipt: &CheckReceipt) -> Objection {
    let why = format!("the check {} failed", receipt.check.as_ref().map_or("", |check| &check.name));
    Objection { reason: Reason::ValidationFailed, why, check_output: receipt.output.clone() }
}
