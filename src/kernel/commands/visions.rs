//! Visions, dreams and acceptance, outside a turn's result.

use super::mutate;
use crate::kernel::input::{Path, Problems, invalid};
use crate::kernel::limits::SUMMARY_CHARS;
use crate::kernel::operation::Ran;
use crate::kernel::refusal::refuse;
use crate::kernel::replan::delta;
use crate::kernel::views::{route, visions};
use crate::kernel::vision::budget::NOTE_CHARS;
use crate::kernel::vision::checkpoint::{self, Closeout};
use crate::kernel::{Decided, Tx, intent, obligation, requirement, vision};
use crate::proto::*;

const PATCH: Path = Path::Root("patch");

pub fn set(tx: &mut Tx, request: &SetVisionRequest) -> Decided<SetVisionResponse> {
    let agent = tx.caller.agent(tx, &request.agent)?;
    intent::check_adopted(tx, &agent.id)?;
    let mut problems = Problems::default();
    problems.text("unchanged_reason", &request.unchanged_reason, NOTE_CHARS);
    request.patch.iter().for_each(|patch| vision::validate(&mut problems, PATCH, patch));
    if request.patch.is_some() != request.unchanged_reason.trim().is_empty() {
        problems.add(PATCH, "give either a patch or a reason why the vision is unchanged");
    }
    problems.finish()?;

    match &request.patch {
        Some(patch) => {
            let in_replan = tx.index.turns.get(agent.id.as_str()).is_some_and(|turn| turn.action() == Action::Replan);
            vision::write(tx, PATCH, &agent.id, patch, in_replan)?;
        }
        None if tx.get::<Vision>(&agent.id).is_none() => {
            return invalid("unchanged_reason", "cannot stand in for the first vision; write one");
        }
        None => {}
    }
    let closeout = Closeout {
        patched: request.patch.is_some(),
        unchanged_reason: &request.unchanged_reason,
        ..Closeout::default()
    };
    checkpoint::record(tx, &agent.id, closeout);
    Ok(SetVisionResponse { receipt: None, vision: Some(visions::of(tx, &agent)) })
}

pub fn propose_dream(tx: &mut Tx, request: &ProposeDreamRequest) -> Decided<ProposeDreamResponse> {
    let author = tx.caller.acting(tx, &request.agent)?;
    let agent = if request.for_agent.is_empty() { author.actor().agent } else { &request.for_agent };
    let (agent, patch) = (tx.agent(agent)?.id.clone(), request.patch.clone().unwrap_or_default());
    let mut problems = Problems::default();
    problems.required("summary", &request.summary, NOTE_CHARS);
    vision::validate(&mut problems, PATCH, &patch);
    problems.finish()?;
    let Some(current) = vision::of(tx, &agent).filter(|vision| vision.allows_dreams()) else {
        refuse!(Forbidden, "{agent}'s vision has no dreaming policy, so it takes no dreams");
    };
    vision::check_budget(tx, PATCH, &vision::merged(Some(current), &patch))?;
    if let Some(earlier) = tx.get::<Dream>(&agent) {
        refuse!(AlreadyExists, "{agent} has yet to deal with {}", earlier.id);
    }
    let (id, author) = (format!("dream-{}", tx.next_sequence()), author.actor().name().to_owned());
    let dream = Dream { id, summary: request.summary.clone(), patch: Some(patch), author, approved: false };
    tx.put::<Dream>(&agent, dream.clone());
    tx.log(EventKind::DreamProposed, "").by(&agent).saying(format!("{}: {}", dream.id, dream.summary));
    Ok(ProposeDreamResponse { receipt: None, dream: Some(dream) })
}

pub fn answer_dream(tx: &mut Tx, request: &AnswerDreamRequest) -> Decided<AnswerDreamResponse> {
    let agent = tx.caller.agent(tx, &request.agent)?.id.clone();
    let Some(dream) = tx.get::<Dream>(&agent).filter(|dream| dream.id == request.dream).cloned() else {
        refuse!(NotFound, "{agent} has no dream {:?}", request.dream);
    };
    let subject = format!("dream:{agent}");
    if request.approve {
        tx.update::<Dream>(&agent, |dream| dream.approved = true);
        let reason = format!("{} was approved, and needs a route: {}", dream.id, dream.summary);
        obligation::open_replan_once(tx, &agent, &subject, Trigger::DreamApproved, reason);
    } else {
        tx.remove::<Dream>(&agent);
        obligation::settle_subject(tx, &subject);
    }
    Ok(AnswerDreamResponse::default())
}

pub fn verify_acceptance(tx: &mut Tx, request: &VerifyAcceptanceRequest) -> Decided<VerifyAcceptanceResponse> {
    let identity = VerifyAcceptanceRequest { checks: Vec::new(), work_revision: 0, ..request.clone() };
    mutate(tx, request, &identity, |tx| verify_acceptance_once(tx, request).map(Ran::Once))
}

fn verify_acceptance_once(tx: &mut Tx, request: &VerifyAcceptanceRequest) -> Decided<VerifyAcceptanceResponse> {
    let (citations, mut problems) = (Path::Root("citations"), Problems::default());
    requirement::validate_receipts(&mut problems, Path::Root("checks"), &request.checks);
    problems.each(citations, &request.citations, |_, _, _| {});
    problems.text("no_followup", &request.no_followup, SUMMARY_CHARS);
    problems.finish()?;
    if !request.checks.is_empty() && !tx.caller.may_attest() || !request.no_followup.is_empty() && !tx.caller.is_owner()
    {
        refuse!(
            Forbidden,
            "only a host or the owner attests a check, and only the owner or a replan ends the planning"
        );
    }
    if !tx.caller.may_attest() {
        intent::check_adopted(tx, &tx.caller.agent(tx, "")?.id)?;
    }
    if request.work_revision != tx.head.work_revision {
        refuse!(NeedsRebase, "the work has changed since it was tested; test it again");
    }
    let caller = tx.caller;
    let actor = crate::kernel::access::Actor {
        agent: if caller.is_owner() { "" } else { caller.name() },
        is_owner: caller.is_owner(),
    };
    requirement::record_checks(tx, actor, &request.checks, request.work_revision)?;
    for (index, citation) in request.citations.iter().enumerate() {
        requirement::cite(tx, actor, citations.item(index), citation)?;
    }
    if !request.no_followup.trim().is_empty() {
        delta::declare_no_followup(tx, &request.no_followup);
    }
    Ok(VerifyAcceptanceResponse { receipt: None, route: Some(route::of(tx, None)) })
}

pub fn dismiss(tx: &mut Tx, request: &DismissObligationRequest) -> Decided<DismissObligationResponse> {
    let Some(owed) = tx.get::<Obligation>(&request.obligation).cloned() else {
        let (id, status) = (&request.obligation, tx.suggest("status"));
        refuse!(NotFound, "no obligation {id:?} is stored; one that only shows in `{status}` lapses with its cause");
    };
    if owed.kind() == ObligationKind::Replan && !owed.derived {
        delta::waive(tx, &owed);
        return Ok(DismissObligationResponse { receipt: None, waived: true });
    }
    // What gave rise to it still holds, so agents get it again with a clean slate.
    tx.update::<Obligation>(&owed.id, |owed| {
        let History { attempts, answers, .. } = owed.history.take().unwrap_or_default();
        (owed.escalated, owed.not_before) = (false, None);
        owed.history = Some(History { attempts, answers, ..History::default() });
    });
    tx.log(EventKind::ObligationOpened, &owed.id).saying("the owner asked for another try");
    Ok(DismissObligationResponse { receipt: None, waived: false })
}
