//! What timers and notifiers report back.

use crate::kernel::input::Problems;
use crate::kernel::limits::{REF_CHARS, SUMMARY_CHARS};
use crate::kernel::{Decided, Tx, hint};
use crate::proto::*;

fn validate(hint: &str, error: &str) -> Decided<()> {
    let mut problems = Problems::default();
    problems.required("hint", hint, REF_CHARS);
    problems.text("error", error, SUMMARY_CHARS);
    problems.finish()
}

pub fn acknowledge(tx: &mut Tx, request: &AcknowledgeHintRequest) -> Decided<AcknowledgeHintResponse> {
    validate(&request.hint, "")?;
    let agent = tx.caller.agent(tx, &request.agent)?;
    let current = hint::for_agent(tx, &agent, tx.now);
    let replaced = current.id != request.hint;
    if replaced {
        hint::acknowledge_replaced(tx, &agent.id, &request.hint);
    } else {
        hint::acknowledge(tx, &current)?;
    }
    Ok(AcknowledgeHintResponse { receipt: None, replaced, hint: Some(hint::for_agent(tx, &agent, tx.now)) })
}

pub fn fail(tx: &mut Tx, request: &FailHintRequest) -> Decided<FailHintResponse> {
    validate(&request.hint, &request.error)?;
    let agent = tx.caller.agent(tx, &request.agent)?;
    let current = hint::for_agent(tx, &agent, tx.now);
    if current.id == request.hint {
        hint::fail(tx, &current, &request.error)?;
    }
    tx.log(EventKind::HintFailed, "").by(&agent.id).saying(&request.hint);
    Ok(FailHintResponse { receipt: None, hint: Some(hint::for_agent(tx, &agent, tx.now)) })
}

pub fn claim_notice(tx: &mut Tx, request: &ClaimNoticeRequest) -> Decided<ClaimNoticeResponse> {
    let mut problems = Problems::default();
    problems.required("cause", &request.cause, REF_CHARS);
    problems.finish()?;
    let mark = format!("notice {}", request.cause);
    let announced = tx.find::<Mark>(&mark)?.is_some();
    match (announced, request.release) {
        (true, true) => tx.remove::<Mark>(&mark),
        (false, false) => tx.close::<Mark>(&mark, Mark {}),
        _ => {}
    }
    Ok(ClaimNoticeResponse { receipt: None, claimed: !announced && !request.release })
}
