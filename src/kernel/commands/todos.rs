//! Changes to the work graph that are made outside a turn's result, and the changes that a result can carry too.

use super::mutate;
use crate::kernel::access::Actor;
use crate::kernel::completion::{self, Proof};
use crate::kernel::input::{Path, Problems, invalid};
use crate::kernel::landing::{health, lost};
use crate::kernel::limits::SUMMARY_CHARS;
use crate::kernel::operation::Ran;
use crate::kernel::refusal::refuse;
use crate::kernel::selection::explain_standing;
use crate::kernel::todo::add::{self, Batch};
use crate::kernel::todo::{
    UNFINISHED, amend, check_may_change, check_status, cycle, edit, lifecycle, spec, succession,
};
use crate::kernel::views::todos::shown;
use crate::kernel::vision::checkpoint::{self, Closeout};
use crate::kernel::{Decided, Refusal, Tx, effect, lease, replan, resume, tier, vision};
use crate::proto::todo_change::Change;
use crate::proto::*;

pub fn add(tx: &mut Tx, request: &AddTodosRequest) -> Decided<AddTodosResponse> {
    let acting = tx.caller.acting(tx, &request.agent)?;
    let added = Batch::new(acting.actor(), "todos").add(tx, &request.todos)?;
    replan::check_chain(tx, acting.actor().agent);
    Ok(AddTodosResponse { receipt: None, ids: added.ids, twins: added.twins })
}

pub fn edit(tx: &mut Tx, request: &EditTodoRequest) -> Decided<EditTodoResponse> {
    let acting = tx.caller.acting(tx, &request.agent)?;
    let (at, given) = (Path::Root("todo"), request.todo.clone().unwrap_or_default());
    let todo = tx.todo(&given.id)?;
    check_status(&todo, "edited", &UNFINISHED)?;
    check_may_change(tx, acting.actor(), &todo, request.epoch)?;
    if request.version != 0 && request.version != todo.version {
        refuse!(NeedsRebase, "{} is at version {}, not {}; read it again", todo.id, todo.version, request.version);
    }

    let (mut wanted, mut problems) = (spec::of(tx, &todo)?, Problems::default());
    macro_rules! take_named {
        ($($field:ident)*) => {
            problems.each(Path::Root("fields"), &request.fields, |problems, at, field| match field.as_str() {
                $(stringify!($field) => wanted.$field.clone_from(&given.$field),)*
                _ => problems.add(at, concat!("must be one of:", $(" ", stringify!($field)),*)),
            })
        };
    }
    take_named!(title body priority after writes needs check capabilities exclude monitor gate covers tier);
    if request.fields.is_empty() {
        problems.add("fields", "names nothing to change");
    }
    tx.require::<Todo>(add::references(&wanted))?;
    spec::validate_keeping(tx, &mut problems, at, &wanted, &todo.writes);
    add::validate_references(tx, &mut problems, at, &wanted, &Default::default())?;
    problems.finish()?;

    edit::revise(tx, acting.actor(), &todo, &wanted)?;
    cycle::check_one(tx, "todo.after", &todo.id)?;
    Ok(EditTodoResponse { receipt: None, todo: shown(tx, &todo.id)? })
}

pub fn claim(tx: &mut Tx, request: &ClaimTodoRequest) -> Decided<ClaimTodoResponse> {
    let acting = tx.caller.acting(tx, &request.agent)?;
    let (actor, todo) = (acting.actor(), tx.todo(&request.todo)?);
    check_status(&todo, "claimed", &UNFINISHED)?;
    if let Some(lease) = tx.get::<Lease>(&todo.id).filter(|lease| !request.release && lease.agent != actor.agent) {
        return Err(lease::held(lease).into());
    }
    // The owner takes a claim over in two steps, so that racing claims under one owner token still have one winner.
    if !(request.release && actor.is_owner) {
        crate::kernel::todo::check_unclaimed(&todo, actor.agent)?;
    }
    if request.release {
        amend(tx, &todo.id, |todo| todo.claim = None);
        tx.log(EventKind::TodoUnclaimed, &todo.id).by(todo.claimant());
    } else {
        let agent = tx.caller.agent(tx, &request.agent)?.id.clone();
        if todo.gate.is_some() || todo.exclude.contains(&agent) {
            refuse!(NotSelectable, "{} is not open to {agent}", todo.id);
        }
        if tier::is_below(tx, &agent, todo.tier) {
            refuse!(
                NotSelectable,
                "{} needs an agent of tier {}, and {agent}'s is lower",
                todo.id,
                tier::of(todo.tier)
            );
        }
        tx.log(EventKind::TodoClaimed, &todo.id).by(&agent);
        amend(tx, &todo.id, |todo| todo.claim = Some(Claim { agent, lapses_at: None }));
    }
    Ok(ClaimTodoResponse { receipt: None, todo: shown(tx, &todo.id)? })
}

pub fn complete(tx: &mut Tx, request: &CompleteTodoRequest) -> Decided<CompleteTodoResponse> {
    let identity = CompleteTodoRequest { attestation: None, ..request.clone() };
    mutate(tx, request, &identity, |tx| complete_once(tx, request).map(Ran::Once))
}

fn complete_once(tx: &mut Tx, request: &CompleteTodoRequest) -> Decided<CompleteTodoResponse> {
    let mut problems = Problems::default();
    problems.text("summary", &request.summary, SUMMARY_CHARS);
    problems.text("no_followup", &request.no_followup, SUMMARY_CHARS);
    problems.text("no_change", &request.no_change, SUMMARY_CHARS);
    problems.evidence(Path::Root("evidence"), &request.evidence);
    problems.each(Path::Root("successors"), &request.successors, |_, _, _| {});
    completion::validate_attestation(tx, &mut problems, request.attestation.as_ref())?;
    problems.finish()?;

    let todo = tx.todo(request.fence.as_ref().map_or("", |fence| &fence.todo))?;
    let holder = holder_by_hand(tx, &todo, request.fence.as_ref())?;
    let actor = Actor { agent: &holder, is_owner: tx.caller.is_owner() };
    let claim = completion::Claim {
        actor,
        holder: &holder,
        epoch: request.fence.as_ref().map_or(0, |fence| fence.epoch),
        summary: &request.summary,
        evidence: &request.evidence,
        no_change: &request.no_change,
        attestation: request.attestation.as_ref(),
    };
    let mut closing = match completion::judge(tx, &todo, claim, Proof::Required)? {
        Ok(closing) => closing,
        Err(objection) => {
            return Err(Refusal::new(objection.reason, format!("{}, so {} stays open", objection.why, todo.id)).into());
        }
    };
    closing.successors = succession::add_successors(tx, actor, &todo, &request.successors)?.ids;
    closing.no_followup = request.no_followup.clone();
    let is_verified = closing.verified;
    lifecycle::finish(tx, actor, &todo.id, closing)?;
    if is_verified && let Some(receipt) = request.attestation.as_ref().and_then(|seen| seen.check.as_ref()) {
        health::record_receipt(tx, &todo.id, receipt)?;
    }
    if tx.get::<Agent>(&holder).is_some_and(|agent| !agent.is_worker()) && vision::guides(tx, &holder) {
        checkpoint::record(
            tx,
            &holder,
            Closeout { material: true, no_followup: &request.no_followup, ..Closeout::default() },
        );
    }
    Ok(CompleteTodoResponse { receipt: None, todo: shown(tx, &todo.id)? })
}

/// The agent that holds the todo by hand, or nobody when the owner completes a todo that is free to be started.
fn holder_by_hand(tx: &Tx, todo: &Todo, fence: Option<&Fence>) -> Decided<String> {
    let is_of_another_goal = |fence: &Fence| ![0, tx.goal().incarnation].contains(&fence.incarnation);
    if fence.is_some_and(|fence| fence.epoch != 0 || is_of_another_goal(fence)) {
        let lease = lease::fenced(tx, fence)?;
        if !lease.turn.is_empty() {
            let turn = tx.suggest(format_args!("turn show {}", lease.turn));
            refuse!(TurnOpen, "{} is leased to a turn, which must be settled instead; see `{turn}`", todo.id);
        }
        return Ok(lease.agent.clone());
    }
    if let Some(lease) = tx.get::<Lease>(&todo.id) {
        return Err(lease::held(lease).into());
    }
    if !tx.caller.is_owner() {
        refuse!(StaleEpoch, "completing {} needs its lease; acquire it, and name the epoch", todo.id);
    }
    if tx.index.standings.of(&todo.id) == Standing::Gated {
        return Err(Refusal::new(Reason::NotSelectable, format!("{} {}", todo.id, explain_standing(tx, todo))).into());
    }
    Ok(String::new())
}

pub fn change(tx: &mut Tx, request: &ChangeTodoRequest) -> Decided<ChangeTodoResponse> {
    let acting = tx.caller.acting(tx, &request.agent)?;
    let change = request.change.clone().unwrap_or_default();
    let mut problems = Problems::default();
    validate_change(&mut problems, Path::Root("change"), &change);
    problems.finish()?;
    apply_change(tx, acting.actor(), &change, request.epoch)?;
    Ok(ChangeTodoResponse { receipt: None, todo: shown(tx, &change.todo)? })
}

pub fn validate_change(problems: &mut Problems, at: Path, change: &TodoChange) {
    problems.id(at.field("todo"), &change.todo);
    match &change.change {
        Some(Change::Block(reason)) => problems.required(at.field("block"), reason, SUMMARY_CHARS),
        Some(Change::Close(reason)) => problems.required(at.field("close"), reason, SUMMARY_CHARS),
        Some(Change::Defer(condition)) => resume::validate(problems, at.field("defer"), condition),
        Some(Change::FollowUp(follow_up)) => {
            problems.text(at.field("follow_up"), &follow_up.no_followup, SUMMARY_CHARS)
        }
        Some(Change::Supersede(supersede)) => problems.each(at.field("supersede"), &supersede.successors, |_, _, _| {}),
        Some(Change::Reopen(_)) => {}
        None => problems.add(at, "needs one of block, defer, reopen, supersede, close and follow_up"),
    }
}

/// Returns the todos that the change added.
pub fn apply_change(tx: &mut Tx, actor: Actor, change: &TodoChange, epoch: u64) -> Decided<Vec<String>> {
    let todo = tx.todo(&change.todo)?;
    check_may_change(tx, actor, &todo, epoch)?;
    match &change.change {
        Some(Change::Block(_) | Change::Close(_)) if todo.gate.is_some() => {
            refuse!(IllegalTransition, "{} is a gate; approve, reject or defer it", todo.id);
        }
        Some(Change::Block(reason)) => {
            check_status(&todo, "blocked", &[TodoStatus::Open])?;
            lifecycle::block(tx, actor, &todo.id, BlockCause::Reported, reason)?;
        }
        Some(Change::Defer(condition)) => {
            check_status(&todo, "deferred", &[TodoStatus::Open])?;
            lifecycle::defer_existing(tx, actor, &todo.id, condition)?;
        }
        Some(Change::Reopen(_)) => {
            lifecycle::check_may_reopen(tx, actor, &todo)?;
            lifecycle::reopen(tx, actor, &todo.id)?;
        }
        Some(Change::Supersede(supersede)) => {
            check_status(&todo, "superseded", &UNFINISHED)?;
            return succession::supersede(tx, actor, &todo, &supersede.successors);
        }
        Some(Change::Close(reason)) => close(tx, actor, &todo, reason)?,
        Some(Change::FollowUp(next)) => succession::follow_up(tx, actor, &todo, &next.successor, &next.no_followup)?,
        None => return invalid("change", "is required"),
    }
    Ok(Vec::new())
}

fn close(tx: &mut Tx, actor: Actor, todo: &Todo, reason: &str) -> Decided<()> {
    check_status(todo, "closed", &[TodoStatus::Blocked, TodoStatus::Deferred])?;
    if !actor.is_owner {
        edit::check_agent_made(tx, todo, "close it undone")?;
    }
    effect::check_resolved(tx, &todo.id)?;
    let closing = Closing { no_followup: reason.to_owned(), ..lifecycle::closing(tx, actor, Outcome::Dropped, reason) };
    lifecycle::finish(tx, actor, &todo.id, closing)
}

pub fn roll_back(tx: &mut Tx, request: &RollBackTodoRequest) -> Decided<RollBackTodoResponse> {
    let acting = tx.caller.acting(tx, &request.agent)?;
    let mut problems = Problems::default();
    problems.required("reason", &request.reason, SUMMARY_CHARS);
    problems.evidence(Path::Root("evidence"), &request.evidence);
    problems.finish()?;
    let (todo, finding) =
        (tx.todo(&request.todo)?, (request.reason.as_str(), completion::merge(&request.evidence, &[])));
    let successor = succession::roll_back(tx, acting.actor(), &todo, finding, request.successor.as_ref())?;
    lost::follow_rollback(tx, &todo.id)?;
    Ok(RollBackTodoResponse { receipt: None, successor: shown(tx, &successor)? })
}
