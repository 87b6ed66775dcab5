//! Acceptance conditions as requirements: what covers each, and whether its proof is still about the present work.

use super::access::Actor;
use super::input::{Path, Problems, invalid};
use super::limits::OUTPUT_CHARS;
use super::refusal::refuse;
use super::{Decided, State, Tx, obligation};
use crate::proto::*;

/// How many completed todos a condition remembers.
const REMEMBERED: usize = 20;
/// The subject of the obligation to run the checks.
pub const AUDIT: &str = "audit";

pub fn condition<'a>(state: &'a State, id: &str) -> Option<&'a Condition> {
    state.goal().acceptance.iter().find(|condition| condition.id == id)
}

pub fn required(state: &State) -> impl Iterator<Item = &Condition> {
    state.goal().acceptance.iter().filter(|condition| !condition.optional)
}

pub fn status(state: &State, condition: &Condition) -> RequirementStatus {
    let coverage = state.get::<Coverage>(&condition.id);
    match coverage.and_then(|coverage| coverage.finding.as_ref()) {
        Some(finding) if finding.work_revision != state.head.work_revision => RequirementStatus::Stale,
        Some(finding) if finding.passed => RequirementStatus::Passed,
        Some(_) => RequirementStatus::Failed,
        None if coverage.is_some_and(|coverage| !coverage.completed.is_empty()) => RequirementStatus::Partial,
        None => RequirementStatus::Untested,
    }
}

/// Whether its check has yet to run on the work as it stands.
pub fn awaits_check(state: &State, condition: &Condition) -> bool {
    !condition.check.is_empty()
        && !matches!(status(state, condition), RequirementStatus::Passed | RequirementStatus::Failed)
}

/// Each check that some condition names, once.
pub fn checks(state: &State) -> impl Iterator<Item = &Check> {
    let goal = state.goal();
    goal.checks.iter().filter(|check| goal.acceptance.iter().any(|condition| condition.check == check.name))
}

/// Makes every finding stale.
pub fn work_changed(tx: &mut Tx) {
    tx.head_mut().work_revision += 1;
}

/// A model that plans may also have touched the workspace, so checks that passed must run again before closure,
/// and an audit that is running now proves nothing.
pub fn expire_passed_checks(tx: &mut Tx) {
    if obligation::is_leased(tx, AUDIT) {
        obligation::settle_subject(tx, AUDIT);
    }
    let passed =
        |condition: &&Condition| !condition.check.is_empty() && status(tx, condition) == RequirementStatus::Passed;
    for id in tx.goal().acceptance.iter().filter(passed).map(|condition| condition.id.clone()).collect::<Vec<_>>() {
        tx.update::<Coverage>(&id, |coverage| coverage.finding.get_or_insert_default().work_revision = 0);
    }
}

/// Notes that a todo which covers conditions was completed, or else that it no longer counts.
pub fn note_completion(tx: &mut Tx, todo: &Todo, counts: bool) {
    for id in &todo.covers {
        if condition(tx, id).is_some() {
            tx.update::<Coverage>(id, |coverage| {
                coverage.completed.retain(|completed| *completed != todo.id);
                coverage.completed.extend(counts.then(|| todo.id.clone()));
                coverage.completed.drain(..coverage.completed.len().saturating_sub(REMEMBERED));
            });
        }
    }
}

pub fn validate_receipts(problems: &mut Problems, at: Path, receipts: &[CheckReceipt]) {
    problems
        .each(at, receipts, |problems, at, receipt| problems.text(at.field("output"), &receipt.output, OUTPUT_CHARS));
}

/// Tests each condition whose check has a receipt, as of `work_revision`.
pub fn record_checks(tx: &mut Tx, actor: Actor, receipts: &[CheckReceipt], work_revision: u64) -> Decided<()> {
    for receipt in receipts {
        let check = receipt.check.clone().unwrap_or_default();
        if !checks(tx).any(|known| *known == check) {
            refuse!(ReceiptMissing, "no acceptance condition has the check {:?} as it was run", check.name);
        }
        let evidence = Evidence {
            kind: EvidenceKind::Check.into(),
            r#ref: check.name.clone(),
            attested: true,
            ..Evidence::default()
        };
        let finding = Finding {
            passed: receipt.passed,
            verified: true,
            evidence: vec![evidence],
            output: receipt.output.clone(),
            work_revision,
            ..Finding::default()
        };
        let tested = tx.goal().acceptance.iter().filter(|condition| condition.check == check.name);
        for id in tested.map(|condition| condition.id.clone()).collect::<Vec<_>>() {
            record(tx, actor, &id, finding.clone());
        }
    }
    Ok(())
}

/// Passes a condition that has no check. An agent's word is not enough: it cites completed work that covers it.
pub fn cite(tx: &mut Tx, actor: Actor, at: Path, citation: &Citation) -> Decided<()> {
    match condition(tx, &citation.condition) {
        None => return invalid(at.field("condition"), "is not one of the goal's acceptance conditions"),
        Some(condition) if !condition.check.is_empty() => {
            return invalid(at.field("condition"), format_args!("is proved only by its check, {}", condition.check));
        }
        Some(_) => {}
    }
    let completed =
        tx.get::<Coverage>(&citation.condition).map(|coverage| coverage.completed.clone()).unwrap_or_default();
    let counts = |todo: &String| completed.contains(todo) && tx.get::<SourceFault>(todo).is_none();
    if citation.todos.is_empty() && !actor.is_owner || !citation.todos.iter().all(counts) {
        let problem = "must be completed todos that cover the condition as it now stands, with current evidence";
        return invalid(at.field("todos"), problem);
    }
    tx.require::<Todo>(citation.todos.iter().map(String::as_str))?;
    let is_verified =
        |id: &String| tx.todo(id).is_ok_and(|todo| todo.closing.as_ref().is_some_and(|closing| closing.verified));
    let evidence = citation.todos.iter().map(|todo| Evidence { r#ref: format!("todo:{todo}"), ..Evidence::default() });
    let finding = Finding {
        passed: true,
        verified: actor.is_owner || citation.todos.iter().all(is_verified),
        evidence: evidence.collect(),
        work_revision: tx.head.work_revision,
        ..Finding::default()
    };
    record(tx, actor, &citation.condition, finding);
    Ok(())
}

fn record(tx: &mut Tx, actor: Actor, condition: &str, finding: Finding) {
    let detail = format!("{condition} {}", if finding.passed { "passed" } else { "failed" });
    let finding = Finding { actor: actor.name().to_owned(), time: Some(tx.now), ..finding };
    tx.update::<Coverage>(condition, |coverage| {
        if coverage.finding.as_ref().is_none_or(|known| known.work_revision <= finding.work_revision) {
            coverage.finding = Some(finding);
        }
    });
    tx.log(EventKind::AcceptanceTested, "").by(actor.agent).saying(detail);
}
