//! What each kind of result does to the goal. It has an agent's authority, whoever's token delivered it.

use super::planning::{self, Planned};
use super::todos::apply_change;
use crate::kernel::access::Actor;
use crate::kernel::breaker::{self, Yield};
use crate::kernel::completion::{self, Objection, Proof};
use crate::kernel::landing::submission;
use crate::kernel::limits::TITLE_CHARS;
use crate::kernel::refusal::refuse;
use crate::kernel::todo::add::Batch;
use crate::kernel::todo::{amend, lifecycle, succession};
use crate::kernel::turn::LastRun;
use crate::kernel::{Decided, Stop, Tx, intent, monitor, ranking, tier, turn};
use crate::proto::*;

/// The reason for no follow-up that a worker's checked completion is given.
const WORKER_FOLLOWUP: &str = "checked";

pub struct Written {
    pub verified: bool,
    pub created: Vec<String>,
    pub charged: Tally,
    pub deltas: Vec<Delta>,
    pub checkpoint: CheckpointDecision,
}

/// The result was well formed, but nothing of it is written.
pub struct Failure {
    pub reason: Reason,
    pub why: String,
    pub check_output: String,
    pub deltas: Vec<Delta>,
}

pub fn attempt(
    tx: &mut Tx,
    turn: &Turn,
    result: &TurnResult,
    attestation: Option<&Attestation>,
    proof: Proof,
) -> Decided<Result<Written, Failure>> {
    let charged = turn::charge_for(tx, turn, LastRun::of(result), true);
    let holder = turn.agent.as_str();
    let authors = if result.kind() == ResultKind::Completed { submission::as_authors_turn(tx, turn) } else { None };
    let turn = authors.as_ref().unwrap_or(turn);
    intent::check_result(tx, turn, result)?;
    let fail = |reason, why, check_output| Ok(Err(Failure { reason, why, check_output, deltas: Vec::new() }));
    let closing = match result.kind() {
        ResultKind::Failed => return fail(Reason::Unspecified, result.summary.clone(), String::new()),
        ResultKind::Completed => {
            let claim = completion::Claim {
                actor: Actor::agent(&turn.agent),
                holder,
                epoch: turn.epoch,
                summary: &result.summary,
                evidence: &result.evidence,
                no_change: &result.no_change,
                attestation,
            };
            let todo = tx.todo(&turn.todo)?;
            match completion::judge(tx, &todo, claim, proof)? {
                Ok(closing) => Some(closing),
                Err(Objection { reason, why, check_output }) => return fail(reason, why, check_output),
            }
        }
        _ => None,
    };

    let start = tx.savepoint();
    planning::answer(tx, turn, result, attestation)?;
    let anchors = attestation.map_or(&[][..], |attestation| &attestation.anchors);
    let written = write(tx, turn, result, closing, anchors, charged)
        .map_err(|stop: Stop| stop.because(Reason::WritebackRejected))?;
    if written.is_err() {
        tx.roll_back(start);
    }
    Ok(written)
}

fn write(
    tx: &mut Tx,
    turn: &Turn,
    result: &TurnResult,
    closing: Option<Closing>,
    anchors: &[Evidence],
    charged: Tally,
) -> Decided<Result<Written, Failure>> {
    let actor = Actor::agent(&turn.agent);
    let verified = closing.as_ref().is_some_and(|closing| closing.verified);
    let is_completion = closing.is_some();
    let owed = tx.get::<Obligation>(&turn.obligation).cloned();
    let mut created = match closing {
        Some(closing) => complete(tx, turn, result, closing, charged)?,
        None => leave_unfinished(tx, turn, result)?,
    };
    created.extend(Batch::new(actor, "result.todos").add(tx, &result.todos)?.ids);
    for change in &result.changes {
        if change.todo == turn.work() && !matches!(change.change, Some(todo_change::Change::Supersede(_))) {
            refuse!(WritebackRejected, "the result's kind, not a change, says what becomes of {}", change.todo);
        }
        created.extend(apply_change(tx, actor, change, 0)?);
    }
    if let Some(owed) = owed.filter(|owed| planning::comes_back(tx, owed, &created)) {
        return Ok(Err(planning::noop(&owed, Vec::new())));
    }
    let Planned { created: exchanged, deltas, checkpoint, fell_short } =
        match planning::write(tx, turn, result, &created)? {
            Ok(planned) => planned,
            Err(noop) => return Ok(Err(noop)),
        };
    created.extend(exchanged);
    if !is_completion {
        let outcome = match result.kind() {
            ResultKind::Progress => Yield::Progress(anchors),
            ResultKind::Observed => Yield::Poll,
            _ if fell_short => Yield::Progress(&[]),
            _ => Yield::Pause,
        };
        breaker::record(tx, turn.work(), turn::attempt(turn, Some(result)), outcome, charged)?;
    }
    Ok(Ok(Written { verified, created, charged, deltas, checkpoint }))
}

fn complete(
    tx: &mut Tx,
    turn: &Turn,
    result: &TurnResult,
    mut closing: Closing,
    charged: Tally,
) -> Decided<Vec<String>> {
    let (actor, todo) = (Actor::agent(&turn.agent), tx.todo(&turn.todo)?);
    let successors = succession::add_successors(tx, actor, &todo, &result.successors)?.ids;
    (closing.turn, closing.successors) = (turn.id.clone(), successors.clone());
    closing.no_followup = match result.no_followup.as_str() {
        "" if turn.worker && closing.verified && successors.is_empty() => WORKER_FOLLOWUP.to_owned(),
        reason => reason.to_owned(),
    };
    let spent = Some(ranking::charge(tx, &todo, charged));
    lifecycle::finish_with(tx, actor, &todo.id, closing, |todo| todo.spent = spent)?;
    Ok(successors)
}

fn leave_unfinished(tx: &mut Tx, turn: &Turn, result: &TurnResult) -> Decided<Vec<String>> {
    let (actor, id) = (Actor::agent(&turn.agent), turn.todo.as_str());
    match result.kind() {
        ResultKind::Progress if tx.todo(id)?.claim.as_ref().is_none_or(|claim| claim.lapses_at.is_some()) => {
            let claim = Claim { agent: turn.agent.clone(), lapses_at: Some(tx.now + tx.settings().claim_timeout) };
            let todo = tx.todo(id)?;
            let may_go_on = !todo.exclude.contains(&turn.agent) && !tier::is_below(tx, &turn.agent, todo.tier);
            amend(tx, id, |todo| todo.claim = may_go_on.then_some(claim));
        }
        ResultKind::Blocked => lifecycle::block(tx, actor, id, BlockCause::Reported, &result.summary)?,
        ResultKind::Deferred => {
            lifecycle::defer_existing(tx, actor, id, &result.resume_when.clone().unwrap_or_default())?
        }
        ResultKind::NeedsUser => return ask(tx, turn, result),
        ResultKind::Observed => {
            let (todo, seen) = (tx.todo(id)?, result.observation.clone().unwrap_or_default());
            return Ok(monitor::observe(tx, actor, &todo, &seen, &result.successors)?.unwrap_or_default());
        }
        _ => {}
    }
    Ok(Vec::new())
}

/// Opens a gate on the turn's own work, and on nothing else.
fn ask(tx: &mut Tx, turn: &Turn, result: &TurnResult) -> Decided<Vec<String>> {
    let (title, body) = match result.question.trim() {
        "" if result.summary.chars().count() <= TITLE_CHARS => (result.summary.clone(), String::new()),
        "" => (format!("{} has a question about {}", turn.agent, turn.work()), result.summary.clone()),
        question => (question.to_owned(), result.summary.clone()),
    };
    let gate = Some(match turn.todo.as_str() {
        // A scope that no todo needs, so that only the obligation waits.
        "" => Gate { scope: format!("obligation:action:{}", turn.epoch), ..Gate::default() },
        todo => Gate { todos: vec![todo.to_owned()], ..Gate::default() },
    });
    let spec = TodoSpec { title, body, gate, ..TodoSpec::default() };
    let gates = Batch::new(Actor::agent(&turn.agent), "result.question").add(tx, &[spec])?.ids;
    if tx.get::<Obligation>(&turn.obligation).is_some() {
        tx.update::<Obligation>(&turn.obligation, |owed| owed.gate = gates.concat());
    }
    Ok(gates)
}
