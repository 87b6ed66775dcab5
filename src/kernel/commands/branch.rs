//! What a host reports of the goal's branch.

use super::landing::{check_is_host, follow_readback};
use crate::kernel::input::{Path, Problems, invalid};
use crate::kernel::landing::{branch, health, lost, submission};
use crate::kernel::limits::{ID_CHARS, OUTPUT_CHARS, SUMMARY_CHARS};
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, Tx, effect, terms};
use crate::proto::*;

pub fn report(tx: &mut Tx, request: &ReportBranchRequest) -> Decided<ReportBranchResponse> {
    check_is_host(tx)?;
    let Some(checkout) = &request.checkout else { return invalid("checkout", "is required") };
    let mut problems = Problems::default();
    branch::validate_checkout(&mut problems, checkout);
    if let Some(comparison) = &request.comparison {
        validate_comparison(&mut problems, comparison);
    }
    if let Some(run) = &request.base_check {
        validate_base_check(&mut problems, run);
    }
    problems.finish()?;

    branch::tie(tx, checkout)?;
    if let Some(comparison) = &request.comparison {
        compare(tx, comparison)?;
    }
    if let Some(run) = &request.base_check {
        health::record_base_check(tx, run)?;
    }
    Ok(ReportBranchResponse::default())
}

fn validate_comparison(problems: &mut Problems, comparison: &Comparison) {
    let at = Path::Root("comparison");
    problems.required(at.field("head"), &comparison.head, ID_CHARS);
    let mut named = foldhash::HashSet::default();
    for (index, work) in comparison.found.iter().enumerate() {
        if !named.insert(&work.todo) {
            problems.add(at.field("found").item(index).field("todo"), "is named twice");
        }
        problems.required(at.field("found").item(index).field("commit"), &work.commit, ID_CHARS);
    }
}

fn validate_base_check(problems: &mut Problems, run: &BaseCheck) {
    let at = Path::Root("base_check");
    problems.required(at.field("commit"), &run.commit, ID_CHARS);
    problems.text(at.field("cannot_run"), &run.cannot_run, SUMMARY_CHARS);
    match &run.receipt {
        Some(receipt) => problems.text(at.field("receipt").field("output"), &receipt.output, OUTPUT_CHARS),
        None => problems.add(at.field("receipt"), "is required"),
    }
}

fn compare(tx: &mut Tx, comparison: &Comparison) -> Decided<()> {
    if branch::of(tx).is_none_or(|branch| branch.head != comparison.known_head) {
        refuse!(NeedsRebase, "{} has moved since it was read; compare it again", branch::name(tx));
    }
    let found_ids = comparison.found.iter().map(|work| work.todo.as_str());
    tx.require::<Todo>(found_ids.chain(comparison.missing.iter().map(String::as_str)))?;

    // The branch may hold the work of an earlier goal of this name, whose todos this one does not have.
    let mut done = Vec::new();
    for work in &comparison.found {
        match tx.find::<Todo>(&work.todo)?.cloned() {
            Some(todo) if todo.closing.is_some() => done.push((todo, work.commit.as_str())),
            Some(todo) => take_found_work(tx, &todo, work)?,
            None => {}
        }
    }
    let missing = comparison.missing.iter().map(|id| tx.todo(id)).collect::<Decided<Vec<_>>>()?;
    lost::compare(tx, &done, &missing)?;
    branch::update(tx, |branch| branch.head = comparison.head.clone());
    Ok(())
}

/// An unfinished todo whose work is on the branch needs no agent. One that is leased is left to its holder.
fn take_found_work(tx: &mut Tx, todo: &Todo, work: &FoundWork) -> Decided<()> {
    if tx.get::<Lease>(&todo.id).is_some() {
        return Ok(());
    }
    if let Some(submission) = submission::of(tx, &todo.id) {
        if submission.is_moving() && submission.commit == work.commit {
            let prepared = tx.effect(&Effect::landing_ref(&work.commit))?;
            let committed = effect::resolve(tx, &prepared, EffectState::Committed, &work.commit)?;
            follow_readback(tx, &committed)?;
        }
        return Ok(());
    }
    let is_same_work = work.wording == terms::wording(&todo.title, &tx.body(todo)?);
    if is_same_work && todo.is_work() && todo.status() == TodoStatus::Open {
        let summary = format!("Its work was on {} already.", branch::name(tx));
        let result = TurnResult { kind: ResultKind::Completed.into(), summary, ..TurnResult::default() };
        let found = Submission {
            todo: todo.id.clone(),
            result: Some(result),
            commit: work.commit.clone(),
            ..Submission::default()
        };
        tx.put::<Submission>(&todo.id, found);
    }
    Ok(())
}
