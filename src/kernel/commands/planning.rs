//! The part of a result that is about the goal and the team rather than the turn's todo: its vision, its messages, its
//! amendment, and whether it settled the obligation that it was bound to.

use super::writeback::Failure;
use crate::kernel::access::Actor;
use crate::kernel::input::Path;
use crate::kernel::refusal::refuse;
use crate::kernel::replan::delta::{self, Replan};
use crate::kernel::vision::checkpoint::{self, Closeout};
use crate::kernel::{Decided, Tx, amendment, intent, obligation, replan, request, requirement, vision};
use crate::proto::*;

const RESULT: Path = Path::Root("result");

#[derive(Default)]
pub struct Planned {
    /// The requests and the proposal that it made.
    pub created: Vec<String>,
    pub deltas: Vec<Delta>,
    pub checkpoint: CheckpointDecision,
    /// It changed something, though not what its obligation asked for.
    pub fell_short: bool,
}

/// What an obligation's own answer must write before the rest of the result, which it may make possible.
pub fn answer(tx: &mut Tx, turn: &Turn, result: &TurnResult, attestation: Option<&Attestation>) -> Decided<()> {
    let Some(owed) = tx.get::<Obligation>(&turn.obligation).cloned().filter(|_| result.kind() == ResultKind::Answered)
    else {
        return Ok(());
    };
    match (owed.kind(), &result.review) {
        (ObligationKind::Rebase, _) => intent::adopt(tx, &turn.agent, owed.sequence),
        (ObligationKind::Verify, Some(review)) => {
            let proposal = tx.proposal(&owed.subject)?;
            let digest = if review.digest.is_empty() { proposal.digest.clone() } else { review.digest.clone() };
            amendment::verify(tx, proposal, &turn.agent, &Review { digest, ..review.clone() })?;
        }
        (ObligationKind::Audit, _) => {
            audit(tx, turn, &owed, attestation.map_or(&[], |attestation| &attestation.checks))?
        }
        _ => {}
    }
    Ok(())
}

fn audit(tx: &mut Tx, turn: &Turn, owed: &Obligation, receipts: &[CheckReceipt]) -> Decided<()> {
    // Findings about work that has since changed would prove nothing, and another audit is owed by now.
    if owed.sequence == tx.head.work_revision {
        let has_receipt = |check: &&Check| receipts.iter().any(|receipt| receipt.check.as_ref() == Some(*check));
        if let Some(missing) = requirement::checks(tx).find(|check| !has_receipt(check)) {
            refuse!(
                ReceiptMissing,
                "an audit needs a host's receipt for every check, and has none for {}",
                missing.name
            );
        }
        requirement::record_checks(tx, Actor::agent(&turn.agent), receipts, owed.sequence)?;
    }
    obligation::settle(tx, &owed.id);
    Ok(())
}

/// Runs after the result's todos are written, whose ids are `created`.
pub fn write(tx: &mut Tx, turn: &Turn, result: &TurnResult, created: &[String]) -> Decided<Result<Planned, Failure>> {
    let (agent, is_replan) = (turn.agent.as_str(), result.kind() == ResultKind::Replanned);
    let owed = tx.get::<Obligation>(&turn.obligation).cloned();
    if let Some(patch) = &result.vision {
        vision::write(tx, RESULT.field("vision"), agent, patch, turn.action() == Action::Replan)?;
    }
    for (index, citation) in result.citations.iter().enumerate() {
        requirement::cite(tx, Actor::agent(agent), RESULT.field("citations").item(index), citation)?;
    }
    let mut planned = Planned { created: exchange(tx, turn, result)?, ..Planned::default() };
    if is_replan {
        let touched =
            created.iter().chain(result.changes.iter().map(|change| &change.todo)).map(String::as_str).collect();
        planned.deltas = delta::verify(tx, owed.as_deref(), &Replan { turn, result, touched })?;
    }
    planned.checkpoint = close_out(tx, turn, result, &planned.deltas);

    let claims_settled = is_replan || result.kind() == ResultKind::Answered;
    match tx.get::<Obligation>(&turn.obligation).cloned().filter(|_| claims_settled) {
        Some(owed) if is_replan && delta::settles(tx, &owed, &planned.deltas) => delta::acknowledge(tx, &owed, agent),
        Some(owed) if tx.get::<Proposal>(&owed.gate).is_some() => {}
        Some(owed) if is_replan && moved_something(&owed, result, &planned) => planned.fell_short = true,
        Some(owed) => return Ok(Err(noop(&owed, planned.deltas))),
        None => owed.iter().filter(|_| is_replan).for_each(|owed| delta::acknowledge(tx, owed, agent)),
    }
    replan::check_chain(tx, agent);
    Ok(Ok(planned))
}

/// A replan about one todo must deal with that todo. Any other keeps what it did write, and is asked again.
fn moved_something(owed: &Obligation, result: &TurnResult, planned: &Planned) -> bool {
    let wrote = planned.deltas.iter().any(Delta::holds) || !result.citations.is_empty() || !result.changes.is_empty();
    result.amendment.is_some() || wrote && owed.todo.is_empty()
}

/// Whether the result only traded an obligation about a todo for its like, on that todo or on one of `created`. That
/// one would have a clean slate, out of the loop breaker's reach.
pub fn comes_back(tx: &Tx, owed: &Obligation, created: &[String]) -> bool {
    let is_like =
        |new: &Obligation| new.sequence > owed.sequence && (new.kind, new.trigger) == (owed.kind, owed.trigger);
    let mut open = created.iter().chain([&owed.todo]).flat_map(|todo| tx.index.owed_on.of(todo));
    !owed.derived
        && !owed.todo.is_empty()
        && tx.get::<Obligation>(&owed.id).is_none()
        && open.any(|id| tx.get::<Obligation>(id).is_some_and(|new| is_like(new)))
}

pub fn noop(owed: &Obligation, deltas: Vec<Delta>) -> Failure {
    let rejected = deltas.iter().filter(|delta| !delta.holds());
    let rejected: String =
        rejected.take(5).map(|delta| format!("; {}: {}", delta.kind().short_name(), delta.rejected)).collect();
    let why = format!("nothing in the result settles {}{rejected}", owed.id);
    Failure { reason: Reason::ReplanNoop, why, check_output: String::new(), deltas }
}

/// Replies, requests and an amendment. Returns the ids of those that are new.
fn exchange(tx: &mut Tx, turn: &Turn, result: &TurnResult) -> Decided<Vec<String>> {
    let (agent, mut created) = (turn.agent.as_str(), Vec::new());
    if let Some(content) = result.amendment.as_deref() {
        let mut content = content.clone();
        content.basis.get_or_insert_with(|| tx.basis().clone());
        created.push(amendment::propose(tx, agent, &content, true)?.id);
    }
    for reply in &result.replies {
        let request = tx.request(if reply.request.is_empty() { &turn.subject } else { &reply.request })?;
        if request.receiver != agent {
            refuse!(Forbidden, "{} was sent to another agent", request.id);
        }
        request::answer(tx, request, reply)?;
    }
    for brief in &result.requests {
        created.push(request::send(tx, Actor::agent(agent), brief)?.id);
    }
    Ok(created)
}

fn close_out(tx: &mut Tx, turn: &Turn, result: &TurnResult, deltas: &[Delta]) -> CheckpointDecision {
    let delivers =
        matches!(result.kind(), ResultKind::Completed | ResultKind::Progress) && turn.action() != Action::Poll;
    if delivers {
        replan::count_turn(tx, turn);
    }
    // A poll or an audit is neutral accounting, and leaves the agent's course as it was.
    let is_neutral = matches!(turn.action(), Action::Poll | Action::Audit) && result.vision.is_none();
    if turn.worker || is_neutral || !vision::guides(tx, &turn.agent) {
        return CheckpointDecision::Unspecified;
    }
    if delivers {
        let position = tx.next_position();
        vision::update_course(tx, &turn.agent, |course| (course.last_material, course.watching) = (position, None));
    }
    let disproved = deltas.iter().any(|delta| delta.kind() == DeltaKind::NoFollowup && !delta.holds());
    let closeout = Closeout {
        turn: &turn.id,
        since: Some(turn.begun_position()),
        material: delivers || result.kind() == ResultKind::Replanned || !result.next_step.is_empty(),
        patched: result.vision.is_some(),
        unchanged_reason: &result.vision_unchanged,
        no_followup: if disproved { "" } else { &result.no_followup },
    };
    checkpoint::record(tx, &turn.agent, closeout)
}
