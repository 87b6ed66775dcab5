//! Settling a turn: validate, write back and spend, in that order and in one commit.

use super::record::{check_holder, check_open, own_turn};
use super::writeback::{self, Written};
use super::{mutate, result};
use crate::kernel::breaker::{self, Yield};
use crate::kernel::completion::Proof;
use crate::kernel::input::{Problems, invalid};
use crate::kernel::landing::{branch, health, submission};
use crate::kernel::operation::{self, Ran};
use crate::kernel::turn::LastRun;
use crate::kernel::{Decided, Tx, completion, hint, intent, lease, provider_fault, request, turn};
use crate::proto::*;

/// One attempt to settle a turn.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub turn: &'a str,
    pub agent: &'a str,
    pub epoch: u64,
    pub result: Option<&'a TurnResult>,
    pub attestation: Option<&'a Attestation>,
    /// A host that holds a stream is its own scheduler.
    pub streams: bool,
    pub proof: Proof,
}

impl<'a> Offer<'a> {
    /// On behalf of the open turn's own holder.
    pub fn of(turn: &'a Turn) -> Self {
        Self {
            turn: &turn.id,
            agent: &turn.agent,
            epoch: turn.epoch,
            result: None,
            attestation: None,
            streams: turn.session != 0,
            proof: Proof::Required,
        }
    }
}

pub fn settle(tx: &mut Tx, request: &SettleTurnRequest) -> Decided<SettleTurnResponse> {
    let respond = |tx: &mut Tx| {
        let turn = request.turn.as_str();
        let offered = Offer {
            turn,
            agent: &request.agent,
            epoch: request.epoch,
            result: request.result.as_ref(),
            attestation: request.attestation.as_ref(),
            streams: false,
            proof: Proof::Required,
        };
        let settlement = offer(tx, offered)?;
        let receipt = Receipt { operation_id: turn.to_owned(), position: settlement.position, time: settlement.time };
        let hint = tx.get::<Agent>(&tx.turn(turn)?.agent).map(|agent| hint::for_agent(tx, agent, tx.now));
        Ok(SettleTurnResponse { receipt: Some(receipt), settlement: Some(settlement), hint })
    };
    if request.operation_id.is_empty() {
        return respond(tx);
    }
    let identity = SettleTurnRequest { attestation: None, ..request.clone() };
    mutate(tx, request, &identity, |tx| respond(tx).map(Ran::Once))
}

/// Settles the turn, or returns its settlement if it was settled with the same result before.
pub fn offer(tx: &mut Tx, offer: Offer) -> Decided<Settlement> {
    let open = own_turn(tx, offer.turn, offer.agent)?;
    let digest = offer.result.map(operation::digest);
    check_holder(&open, offer.epoch)?;
    let first = open.settlement.as_ref().filter(|first| first.state() != TurnState::Abandoned);
    if let Some(first) = first
        && digest.is_none_or(|digest| digest == open.result_digest)
    {
        return Ok(first.clone());
    }
    check_open(&open)?;
    let Some(result) = offer.result.or(open.result.as_ref()) else { return invalid("result", "is required") };
    let mut problems = Problems::default();
    completion::validate_attestation(tx, &mut problems, offer.attestation)?;
    result::validate(tx, problems, &open, result)?;

    let result_digest = digest.unwrap_or_else(|| operation::digest(result));
    let mut turn = Turn { result_digest, ..Turn::clone(&open) };
    if turn.state() == TurnState::Running {
        turn.pass(&[Phase::TypedResult], tx.next_position());
    }
    let write_back = |tx: &mut Tx| {
        lease::remove(tx, open.work());
        writeback::attempt(tx, &open, result, offer.attestation, offer.proof)
    };
    let written = match result.kind() {
        ResultKind::Completed => tx.completing(&open.todo, write_back),
        _ => write_back(tx),
    };
    let settlement = match written? {
        Ok(written) => accept(tx, &mut turn, written, offer.streams),
        Err(failure) => reject(tx, &mut turn, result, failure)?,
    };
    follow_on_branch(tx, &open, &settlement, offer.attestation)?;
    update_lane(tx, &turn, result, !offer.streams && settlement.state() == TurnState::Settled);
    turn.result = Some(kept(result));
    turn.check = offer.attestation.and_then(|attestation| attestation.check.as_ref()).map(without_command);
    Ok(turn::end(tx, turn, settlement))
}

fn follow_on_branch(tx: &mut Tx, turn: &Turn, settlement: &Settlement, seen: Option<&Attestation>) -> Decided<()> {
    if branch::of(tx).is_none() {
        return Ok(());
    }
    // Work that only had to wait lands later as it is. A gate on its agent alone would not keep a peer from landing it.
    let waits = settlement.reason() == Reason::NotSelectable
        && tx.index.gates.on_agent(&turn.agent) == tx.index.gates.on_agent("");
    if !waits {
        submission::withdraw(tx, turn.work());
    }
    match seen.and_then(|seen| seen.check.as_ref()) {
        Some(receipt) if settlement.verified || settlement.reason() == Reason::ValidationFailed => {
            health::record_receipt(tx, &turn.todo, receipt)
        }
        _ => Ok(()),
    }
}

fn accept(tx: &mut Tx, turn: &mut Turn, written: Written, streams: bool) -> Settlement {
    turn.pass(&[Phase::Validation, Phase::Writeback, Phase::Spend], tx.next_position());
    if streams {
        turn.pass(&[Phase::SchedulerApply, Phase::SchedulerAck], tx.next_position());
    }
    tx.head_mut().tick_verified = true;
    let Written { verified, created, charged, deltas, checkpoint } = written;
    Settlement {
        state: TurnState::Settled.into(),
        verified,
        created,
        charged: Some(charged),
        deltas,
        checkpoint: checkpoint.into(),
        ..Settlement::default()
    }
}

/// Nothing was written back. The next contract for the work shows why.
fn reject(tx: &mut Tx, turn: &mut Turn, result: &TurnResult, failure: writeback::Failure) -> Decided<Settlement> {
    turn.fail(Phase::Validation, tx.next_position());
    let charged = turn::charge_for(tx, turn, LastRun::of(result), false);
    let attempt = Attempt {
        failure: if failure.why == result.summary { String::new() } else { failure.why.clone() },
        check_output: failure.check_output,
        ..turn::attempt(turn, Some(result))
    };
    let was_overtaken = turn.action() != Action::Rebase && intent::is_stale(tx, &turn.agent);
    let is_others_doing =
        matches!(failure.reason, Reason::SourceInvalid | Reason::TermsChanged | Reason::NotSelectable);
    let outcome = if result.provider_fault.is_some() || is_others_doing || was_overtaken {
        Yield::Blameless
    } else {
        Yield::Failure
    };
    breaker::record(tx, turn.work(), attempt, outcome, charged)?;
    Ok(Settlement {
        state: TurnState::Failed.into(),
        reason: failure.reason.into(),
        failure: failure.why,
        deltas: failure.deltas,
        charged: Some(charged),
        ..Settlement::default()
    })
}

/// Most turns change nothing here, and so write nothing.
fn update_lane(tx: &mut Tx, turn: &Turn, result: &TurnResult, awaits_timer: bool) {
    if let Some(fault) = result.provider_fault {
        return provider_fault::record(tx, turn, fault);
    }
    let before = tx.lane(&turn.agent).cloned().unwrap_or_default();
    let mut lane = before.clone();
    provider_fault::clear(&mut lane);
    if turn.phases.first().is_some_and(|begun| begun.position > lane.last_answer) {
        lane.answers.clear();
        request::forget_shown(&mut lane, turn, result);
    }
    if awaits_timer {
        hint::await_acknowledgement(&mut lane, &turn.id);
    }
    if lane != before {
        tx.put::<Lane>(&turn.agent, lane);
    }
}

/// The todos that a result added are records of their own.
fn kept(result: &TurnResult) -> TurnResult {
    TurnResult {
        kind: result.kind,
        summary: result.summary.clone(),
        next_step: result.next_step.clone(),
        evidence: completion::merge(&result.evidence, &[]),
        no_followup: result.no_followup.clone(),
        no_change: result.no_change.clone(),
        resume_when: result.resume_when.clone(),
        question: result.question.clone(),
        observation: result.observation.clone(),
        usage: result.usage,
        provider_fault: result.provider_fault,
        ..TurnResult::default()
    }
}

fn without_command(receipt: &CheckReceipt) -> CheckReceipt {
    let check = receipt.check.as_ref().map(|check| Check { name: check.name.clone(), command: String::new() });
    CheckReceipt { check, passed: receipt.passed, output: receipt.output.clone(), flaky: receipt.flaky }
}
