//! Submitting a completion, preparing its landing, and completing its todo once the branch has moved.
//!
//! Each judgement is a settlement that is undone again, so nothing lands that a settlement would refuse.

use std::sync::Arc;

use super::record::{self, check_holder, check_open, own_turn};
use super::settle::{self, Offer};
use super::writeback;
use crate::kernel::completion::Proof;
use crate::kernel::effect::Readback;
use crate::kernel::input::{Problems, invalid};
use crate::kernel::landing::{branch, health, submission};
use crate::kernel::limits::ID_CHARS;
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, State, Stop, Tx, effect, lease, source, write_scope};
use crate::proto::*;

pub fn check_is_host(tx: &Tx) -> Decided<()> {
    if !tx.caller.may_attest() {
        refuse!(Forbidden, "only a host or the owner may say what is in a commit, or on the goal's branch");
    }
    Ok(())
}

fn held_turn(tx: &Tx, id: &str, epoch: u64) -> Decided<Arc<Turn>> {
    check_is_host(tx)?;
    let turn = own_turn(tx, id, "")?;
    check_open(&turn)?;
    check_holder(&turn, epoch)?;
    Ok(turn)
}

/// Whether the turn would complete its todo. It refuses what a settlement would, and changes nothing.
fn would_complete(tx: &mut Tx, turn: &Turn, result: &TurnResult, seen: &Attestation) -> Decided<bool> {
    let start = tx.savepoint();
    let offer = Offer { result: Some(result), attestation: Some(seen), ..Offer::of(turn) };
    let settlement = settle::offer(tx, offer)?;
    tx.roll_back(start);
    Ok(settlement.state() == TurnState::Settled)
}

/// What the host saw, as it will be once the branch has moved to `commit`.
fn with_commit_on_branch(state: &State, seen: &Attestation, commit: &str) -> Attestation {
    let mut landed = seen.clone();
    landed.repository = branch::of(state).map(|branch| branch.repository.clone()).unwrap_or_default();
    landed.anchors.insert(0, Evidence::commit(commit));
    landed
}

pub fn submit(tx: &mut Tx, request: &SubmitChangeRequest) -> Decided<SubmitChangeResponse> {
    let turn = held_turn(tx, &request.turn, request.epoch)?;
    let Some(result) = request.result.as_ref().filter(|result| result.kind() == ResultKind::Completed) else {
        return invalid("result", "must be a completion");
    };
    super::result::validate(tx, Problems::default(), &turn, result)?;
    let todo = tx.todo(&turn.todo)?;
    let check = tx.check_for(&todo).cloned();
    let receipt =
        check.clone().map(|check| CheckReceipt { check: Some(check), passed: true, ..CheckReceipt::default() });
    let sources = source::recorded(tx, &todo.chain)?;
    let mut supposed = Attestation { check: receipt, sources, ..Attestation::default() };
    match (&request.change, branch::of(tx)) {
        (Some(_), Some(_)) if !todo.is_work() => return invalid("change", "has no meaning for a monitor"),
        (Some(change), Some(_)) => {
            branch::check_repository(tx, &change.repository)?;
            // Work that was done to other terms goes back with the difference, whatever else is wrong with it.
            if todo.unseen_changes.is_empty() {
                check_change(&todo, result, change)?;
            }
            supposed = with_commit_on_branch(tx, &supposed, &change.commit);
        }
        (Some(_), None) => return invalid("change", "has no meaning in a goal with no branch"),
        (None, _) => {}
    }
    submission::check_not_moving(tx, &todo.id)?;
    let ends_turn = !would_complete(tx, &turn, result, &supposed)?;
    if let Some(change) = &request.change
        && todo.unseen_changes.is_empty()
    {
        keep(tx, &turn, result, change);
    }
    if turn.result.as_ref() != Some(result) {
        record::keep(tx, &turn, result);
    }
    Ok(SubmitChangeResponse { receipt: None, ends_turn, check })
}

fn check_change(todo: &Todo, result: &TurnResult, change: &Change) -> Decided<()> {
    let mut problems = Problems::default();
    problems.required("change.commit", &change.commit, ID_CHARS);
    problems.text("change.parent", &change.parent, ID_CHARS);
    problems.finish()?;
    if change.is_on_branch {
        return Ok(());
    }
    let outside = write_scope::outside(&todo.writes, &change.paths);
    if !outside.is_empty() {
        let scopes = some_of(&todo.writes);
        refuse!(ChangeRejected, "This todo may change only {scopes}. Undo your changes to {}.", some_of(&outside));
    }
    if change.paths.is_empty() && result.no_change.trim().is_empty() {
        refuse!(
            ChangeRejected,
            "No file differs from the branch, apart from those that git ignores. Make the change, or say in the \
             result's `no_change` why none is needed."
        );
    }
    Ok(())
}

fn keep(tx: &mut Tx, turn: &Turn, result: &TurnResult, change: &Change) {
    let result = Some(TurnResult { usage: None, ..result.clone() });
    let (agent, worker) = match submission::of(tx, &turn.todo) {
        Some(earlier) if earlier.result == result && !earlier.agent.is_empty() => {
            (earlier.agent.clone(), earlier.worker)
        }
        _ => (turn.agent.clone(), turn.worker),
    };
    let submission = Submission {
        todo: turn.todo.clone(),
        agent,
        turn: turn.id.clone(),
        worker,
        result,
        commit: change.commit.clone(),
        parent: if change.is_on_branch { String::new() } else { change.parent.clone() },
        checked: None,
    };
    tx.put::<Submission>(&turn.todo, submission);
}

pub fn prepare(tx: &mut Tx, request: &PrepareLandingRequest) -> Decided<PrepareLandingResponse> {
    let turn = held_turn(tx, &request.turn, request.epoch)?;
    let todo = tx.todo(&turn.todo)?;
    if !todo.unseen_changes.is_empty() {
        return Ok(PrepareLandingResponse::default());
    }
    let is_named = |submission: &&Arc<Submission>| submission.commit == request.commit && submission.turn == turn.id;
    let Some(submission) = submission::of(tx, &turn.todo).filter(is_named).cloned() else {
        refuse!(IllegalTransition, "turn {} has not submitted that commit", turn.id);
    };
    if submission.parent.is_empty() || branch::of(tx).is_none_or(|branch| branch.head != submission.parent) {
        refuse!(NeedsRebase, "the commit's parent is not the head of {}; compare it again", branch::name(tx));
    }
    let mut checked = with_commit_on_branch(tx, &request.attestation.clone().unwrap_or_default(), &request.commit);
    if tx.check_for(&todo).is_none() {
        // The owner may have taken the check away while it ran. A receipt that is kept makes the todo verified.
        checked.check = None;
    }
    if !would_complete(tx, &turn, &submitted_result(&submission, Some(&turn)), &checked)? {
        return Ok(PrepareLandingResponse::default());
    }
    let lease = lease::of_epoch(tx, &turn.todo, turn.epoch)?.clone();
    let effect = effect::prepare(tx, &lease, &Effect::landing_ref(&request.commit), Readback::Host)?;
    if effect.state() == EffectState::Committed {
        refuse!(IllegalTransition, "{} landed before, and does not land again", request.commit);
    }
    tx.put::<Submission>(&turn.todo, Submission { checked: Some(checked), ..Submission::clone(&submission) });
    Ok(PrepareLandingResponse { receipt: None, effect: Some(effect) })
}

/// With the usage that the open turn has recorded.
fn submitted_result(submission: &Submission, turn: Option<&Turn>) -> TurnResult {
    let usage = turn.and_then(|turn| turn.result.as_ref()?.usage);
    TurnResult { usage, ..submission.result.clone().unwrap_or_default() }
}

/// Acts on a readback, if the effect that it resolved is a landing.
pub fn follow_readback(tx: &mut Tx, effect: &Effect) -> Decided<()> {
    let Some(submission) = submission::moved_by(tx, effect).cloned() else { return Ok(()) };
    check_is_host(tx)?;
    match effect.state() {
        EffectState::Committed => complete(tx, &submission)?,
        EffectState::Absent => {
            tx.update::<Submission>(&submission.todo, |submission| submission.checked = None);
            if !tx.todo(&submission.todo)?.unseen_changes.is_empty() {
                submission::withdraw(tx, &submission.todo);
            }
        }
        EffectState::Prepared | EffectState::Unknown | EffectState::Unspecified => {}
    }
    Ok(())
}

/// The work is on the branch, so its todo is completed whatever has happened since it was judged.
fn complete(tx: &mut Tx, submission: &Submission) -> Decided<()> {
    branch::update(tx, |branch| {
        if branch.head == submission.parent {
            branch.head = submission.commit.clone();
        }
    });
    let turn = tx.get::<Lease>(&submission.todo).and_then(|lease| tx.get::<Turn>(&lease.turn)).cloned();
    let result = submitted_result(submission, turn.as_deref());
    let start = tx.savepoint();
    // A peer's work or a deadline may have made the rest of the result impossible, as by taking a successor's id.
    let refusal = match write_back(tx, submission, turn.as_deref(), &result) {
        Err(Stop::Refused(refusal)) => refusal,
        written => return written,
    };
    tx.roll_back(start);
    let TurnResult { kind, summary, evidence, usage, .. } = result;
    let bare = TurnResult { kind, summary, evidence, usage, ..TurnResult::default() };
    write_back(tx, submission, turn.as_deref(), &bare)?;
    let news = format!("it landed, and what else its result asked for was refused: {refusal}");
    tx.log(EventKind::TodoEdited, &submission.todo).saying(news);
    Ok(())
}

fn write_back(tx: &mut Tx, submission: &Submission, turn: Option<&Turn>, result: &TurnResult) -> Decided<()> {
    let attestation = submission.checked.as_ref();
    if let Some(turn) = turn {
        let offer = Offer { result: Some(result), attestation, proof: Proof::Landed, ..Offer::of(turn) };
        return settle::offer(tx, offer).map(drop);
    }
    // The turn that prepared the landing was abandoned, and has been charged.
    let abandoned = Turn {
        id: submission.turn.clone(),
        agent: submission.agent.clone(),
        todo: submission.todo.clone(),
        action: Action::Work.into(),
        worker: submission.worker || tx.get::<Agent>(&submission.agent).is_none(),
        ..Turn::default()
    };
    drop(writeback::attempt(tx, &abandoned, result, attestation, Proof::Landed)?);
    match attestation.and_then(|attestation| attestation.check.as_ref()) {
        Some(receipt) => health::record_receipt(tx, &submission.todo, receipt),
        None => Ok(()),
    }
}
