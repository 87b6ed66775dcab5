//! What a turn's result must look like before anything is made of it.

use super::amendments::validate_review;
use super::todos::validate_change;
use crate::kernel::amendment::policy;
use crate::kernel::input::{Path, Problems};
use crate::kernel::limits::{ID_CHARS, SUMMARY_CHARS, TITLE_CHARS};
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, Tx, budget, monitor, request, resume, vision};
use crate::proto::{Action, DeltaKind, Duration, FaultKind, Reason, ResultKind, ShortName, Turn, TurnResult};

const AT: Path = Path::Root("result");

/// Adds the result's bad fields to `problems`, and refuses them all together.
pub fn validate(tx: &Tx, mut problems: Problems, turn: &Turn, result: &TurnResult) -> Decided<()> {
    validate_fields(&mut problems, result);
    validate_planning(tx, &mut problems, result);
    validate_for_kind(&mut problems, turn, result);
    problems.finish()?;

    let kinds = turn.action().result_kinds();
    if !kinds.contains(&result.kind()) {
        let kinds: Vec<_> = kinds.iter().map(|kind| kind.short_name()).collect();
        let (action, kinds) = (turn.action().short_name(), kinds.join(", "));
        refuse!(IdentityMismatch, "turn {} is to {action}, so its result is one of {kinds}", turn.id);
    }
    if result.provider_fault.is_some() && !tx.caller.may_attest() {
        refuse!(Forbidden, "only a host or the owner may report a provider's fault");
    }
    let mut problems = Problems::default();
    budget::validate_usage(&mut problems, AT.field("usage"), result.usage);
    problems.finish().map_err(|stop| stop.because(Reason::QuotaSpendRejected))
}

fn validate_fields(problems: &mut Problems, result: &TurnResult) {
    problems.choice::<ResultKind>(AT.field("kind"), result.kind);
    problems.required(AT.field("summary"), &result.summary, SUMMARY_CHARS);
    problems.text(AT.field("next_step"), &result.next_step, SUMMARY_CHARS);
    problems.text(AT.field("no_followup"), &result.no_followup, SUMMARY_CHARS);
    problems.text(AT.field("no_change"), &result.no_change, SUMMARY_CHARS);
    problems.text(AT.field("question"), &result.question, TITLE_CHARS);
    problems.evidence(AT.field("evidence"), &result.evidence);
    problems.each(AT.field("successors"), &result.successors, |_, _, _| {});
    problems.each(AT.field("todos"), &result.todos, |_, _, _| {});
    problems.each(AT.field("changes"), &result.changes, validate_change);
    if let Some(fault) = result.provider_fault {
        let at = AT.field("provider_fault");
        problems.choice::<FaultKind>(at.field("kind"), fault.kind);
        problems.time(at.field("resets_at"), fault.resets_at);
        problems.span(at.field("retry_after"), fault.retry_after, Duration::ZERO);
    }
}

fn validate_planning(tx: &Tx, problems: &mut Problems, result: &TurnResult) {
    result.vision.iter().for_each(|patch| vision::validate(problems, AT.field("vision"), patch));
    problems.text(AT.field("vision_unchanged"), &result.vision_unchanged, vision::budget::NOTE_CHARS);
    problems.each(AT.field("deltas"), &result.deltas, |problems, at, delta| {
        problems.choice::<DeltaKind>(at.field("kind"), delta.kind);
        problems.text(at.field("todo"), &delta.todo, ID_CHARS);
    });
    problems.each(AT.field("citations"), &result.citations, |_, _, _| {});
    problems.each(AT.field("requests"), &result.requests, |problems, at, brief| {
        request::validate_brief(tx, problems, at, brief)
    });
    problems.each(AT.field("replies"), &result.replies, request::validate_reply);
    result.amendment.iter().for_each(|content| policy::validate(tx, problems, AT.field("amendment"), content));
    result.review.iter().for_each(|review| validate_review(problems, AT.field("review"), review));
}

/// A field that the kind would ignore is refused, so that nothing is dropped in silence.
fn validate_for_kind(problems: &mut Problems, turn: &Turn, result: &TurnResult) {
    use ResultKind::*;
    let kind = result.kind();
    match kind {
        Deferred => {
            resume::validate(problems, AT.field("resume_when"), &result.resume_when.clone().unwrap_or_default())
        }
        Observed => monitor::validate_observation(problems, AT.field("observation"), result.observation.as_ref()),
        _ => {}
    }
    let stray = [
        ("successors", !result.successors.is_empty() && !matches!(kind, Completed | Observed)),
        ("no_change", !result.no_change.trim().is_empty() && kind != Completed),
        ("todos", !result.todos.is_empty() && kind == Failed),
        ("changes", !result.changes.is_empty() && kind == Failed),
        ("vision", result.vision.is_some() && kind == Failed),
        ("citations", !result.citations.is_empty() && kind == Failed),
        ("requests", !result.requests.is_empty() && kind == Failed),
        ("replies", !result.replies.is_empty() && kind == Failed),
        ("amendment", result.amendment.is_some() && kind == Failed),
        ("deltas", !result.deltas.is_empty() && kind != Replanned),
        ("review", result.review.is_some() && (kind, turn.action()) != (Answered, Action::Verify)),
        ("resume_when", result.resume_when.is_some() && kind != Deferred),
        ("question", !result.question.is_empty() && kind != NeedsUser),
        ("observation", result.observation.is_some() && kind != Observed),
        ("provider_fault", result.provider_fault.is_some() && kind != Failed),
    ];
    for (field, _) in stray.into_iter().filter(|(_, is_stray)| *is_stray) {
        problems.add(AT.field(field), format_args!("has no meaning in a {} result", kind.short_name()));
    }
}
