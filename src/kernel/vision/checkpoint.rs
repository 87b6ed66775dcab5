//! The decision about its vision that an agent owes at every material closeout.

use super::{course, update_course};
use crate::kernel::{Tx, intent};
use crate::proto::{Checkpoint, CheckpointDecision, Vision};

/// How many turns an agent's evidence log keeps.
const EVIDENCE_TURNS: usize = 20;

#[derive(Clone, Copy, Default)]
pub struct Closeout<'a> {
    /// Empty outside a turn.
    pub turn: &'a str,
    /// The position at which its turn began. A decision that the agent made since then, by a call of its own, counts.
    pub since: Option<u64>,
    /// It delivered, replanned or named a next step.
    pub material: bool,
    /// It wrote the vision, which is stored already.
    pub patched: bool,
    pub unchanged_reason: &'a str,
    pub no_followup: &'a str,
}

pub fn record(tx: &mut Tx, agent: &str, closeout: Closeout) -> CheckpointDecision {
    use CheckpointDecision::*;
    let written = tx.get::<Vision>(agent);
    let decided_already = course(tx, agent).checkpoint.as_ref().filter(|last| {
        closeout.since.is_some_and(|since| last.position > since)
            && matches!(last.decision(), Patched | UnchangedWithReason | RetiredOrSuperseded)
    });
    let (decision, reason) = match (written, decided_already) {
        (Some(vision), _) if closeout.patched && vision.is_closed() => (RetiredOrSuperseded, vision.closed_by.as_str()),
        (Some(vision), _) if closeout.patched => (Patched, vision.last_patch()),
        (Some(_), _) if !closeout.unchanged_reason.trim().is_empty() => {
            (UnchangedWithReason, closeout.unchanged_reason)
        }
        (_, Some(last)) => (last.decision(), last.reason.as_str()),
        _ if !closeout.no_followup.trim().is_empty() => (RetiredOrSuperseded, ""),
        _ if closeout.material || !closeout.unchanged_reason.is_empty() => (MissingRequired, ""),
        _ => (NotRequired, ""),
    };
    let (position, revision) = (tx.next_position(), intent::adopted_revision(tx, agent));
    let (reason, turn) = (reason.to_owned(), closeout.turn.to_owned());
    update_course(tx, agent, |course| {
        course.checkpoint = Some(Checkpoint { decision: decision.into(), reason, turn, position });
        match decision {
            MissingRequired if course.missing_since == 0 => course.missing_since = position,
            MissingRequired | NotRequired | Unspecified => {}
            _ => (course.missing_since, course.vision_revision) = (0, revision),
        }
        if !closeout.turn.is_empty() {
            course.recent_turns.insert(0, closeout.turn.to_owned());
            course.recent_turns.truncate(EVIDENCE_TURNS);
        }
    });
    decision
}
