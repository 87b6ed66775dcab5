//! Runs of an agent that a settlement alone would not count: a further one within a turn, and that of a lost turn.

use super::record::{check_holder, check_open, own_turn};
use crate::kernel::input::{Path, Problems};
use crate::kernel::landing::submission;
use crate::kernel::quota::{Applicant, Next};
use crate::kernel::refusal::refuse;
use crate::kernel::turn::{self, LastRun};
use crate::kernel::views::decision;
use crate::kernel::{Decided, Tx, budget};
use crate::proto::*;

fn check_usage(usage: Option<Usage>) -> Decided<()> {
    let mut problems = Problems::default();
    budget::validate_usage(&mut problems, Path::Root("usage"), usage);
    problems.finish()
}

pub fn rerun(tx: &mut Tx, request: &RerunAgentRequest) -> Decided<RerunAgentResponse> {
    check_usage(request.usage)?;
    let open = own_turn(tx, &request.turn, "")?;
    check_open(&open)?;
    check_holder(&open, request.epoch)?;
    submission::check_not_moving(tx, open.work())?;
    let agent = tx.agent(&open.agent)?.clone();

    // The next run is admitted against what this turn has really used, not against what was reserved for it.
    let start = tx.savepoint();
    let used = turn::charge_for(tx, &open, LastRun::reported(request.usage), false);
    let held = Tally { turns: used.attempts, attempts: 0, ..used };
    let mut turn = Turn { earlier_runs: Some(used), reserved: Some(held), result: None, ..Turn::clone(&open) };
    turn.set_state(TurnState::Running);
    turn.phases.retain(|receipt| receipt.phase() == Phase::HostExecute);
    tx.put::<Turn>(&open.id, turn.clone());
    let slots = u64::from(turn.action() != Action::Poll);
    match budget::admit(tx, &agent, slots, tx.now) {
        Ok(reserve) => turn.reserved = Some(held + reserve),
        Err(shortfall) => {
            tx.roll_back(start);
            let refused = decision::why(tx, Applicant::new(&agent, None), &Next::Throttled(shortfall));
            return Ok(RerunAgentResponse { receipt: None, refused });
        }
    }
    submission::withdraw(tx, open.work());
    tx.log(EventKind::AgentRerun, open.work()).by(&open.agent).under(&open.id, open.epoch);
    tx.put::<Turn>(&open.id, turn);
    Ok(RerunAgentResponse::default())
}

pub fn report_usage(tx: &mut Tx, request: &ReportUsageRequest) -> Decided<ReportUsageResponse> {
    check_usage(request.usage)?;
    let lost = own_turn(tx, &request.turn, "")?;
    if lost.state() != TurnState::Abandoned {
        refuse!(IllegalTransition, "turn {} was not abandoned, so its result carries its usage", lost.id);
    }
    let charged = turn::charge_late(tx, &lost, request.usage.unwrap_or_default());
    Ok(ReportUsageResponse { receipt: None, charged: Some(charged) })
}

/// A result that comes after its turn was abandoned is refused, but its run was paid for all the same.
pub fn charge_late_result(tx: &mut Tx, turn: &str, agent: &str, usage: Option<Usage>) -> Decided<()> {
    let Some(usage) = usage.filter(|usage| check_usage(Some(*usage)).is_ok()) else { return Ok(()) };
    let lost = tx.find::<Turn>(turn)?.filter(|turn| turn.agent == agent && turn.state() == TurnState::Abandoned);
    if let Some(lost) = lost.cloned() {
        turn::charge_late(tx, &lost, usage);
    }
    Ok(())
}
