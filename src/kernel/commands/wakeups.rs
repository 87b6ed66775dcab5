//! What waiting work waits for: the owner's answers, monitors' observations and signals.

use crate::kernel::access::Actor;
use crate::kernel::input::{Path, Problems};
use crate::kernel::landing::lost;
use crate::kernel::limits::SUMMARY_CHARS;
use crate::kernel::refusal::refuse;
use crate::kernel::todo::add::Batch;
use crate::kernel::todo::{check_may_change, check_status, lifecycle};
use crate::kernel::views::todos::shown;
use crate::kernel::{Decided, Tx, gate, monitor, resume};
use crate::proto::*;

pub fn answer_gate(tx: &mut Tx, request: &AnswerGateRequest) -> Decided<AnswerGateResponse> {
    let mut problems = Problems::default();
    problems.choice::<Verdict>("verdict", request.verdict);
    problems.text("note", &request.note, SUMMARY_CHARS);
    let condition = request.resume_when.clone().unwrap_or_default();
    if request.verdict() == Verdict::Defer {
        resume::validate(&mut problems, Path::Root("resume_when"), &condition);
    } else if request.resume_when.is_some() {
        problems.add("resume_when", "goes only with the verdict defer");
    }
    problems.finish()?;

    let id = gate_for(tx, &request.gate)?;
    let asked = match tx.find::<Todo>(&id)?.filter(|todo| todo.gate.is_some()) {
        Some(todo) if todo.closing.is_some() => {
            refuse!(IllegalTransition, "gate {id} is {} already", todo.outcome().short_name())
        }
        Some(todo) => todo.clone(),
        None => refuse!(NotFound, "there is no gate {id:?}; see `{}`", tx.suggest("gate list")),
    };
    let covered = match request.verdict() {
        Verdict::Defer => {
            lifecycle::defer_existing(tx, Actor::OWNER, &id, &condition)?;
            if !request.note.is_empty() {
                tx.log(EventKind::TodoEdited, &id).saying(&request.note);
            }
            0
        }
        verdict => {
            let approved = verdict == Verdict::Approve;
            let covered = gate::answer(tx, &asked, approved, &request.note)?;
            lost::follow_answer(tx, &id, approved)?;
            covered
        }
    };
    Ok(AnswerGateResponse { receipt: None, gate: shown(tx, &id)?, covered: covered as u32 })
}

/// A need that no gate covers gets one as it is answered, so that the answer has a record.
fn gate_for(tx: &mut Tx, named: &str) -> Decided<String> {
    let need = named.to_lowercase();
    if !tx.index.standings.uncovered.contains_key(&need) {
        return Ok(named.to_owned());
    }
    let (title, gate) = (gate::question_about(&need), Some(Gate { scope: need, ..Gate::default() }));
    Ok(Batch::new(Actor::OWNER, "gate").add(tx, &[TodoSpec { title, gate, ..TodoSpec::default() }])?.ids.concat())
}

pub fn observe(tx: &mut Tx, request: &ObserveMonitorRequest) -> Decided<ObserveMonitorResponse> {
    let acting = tx.caller.acting(tx, &request.agent)?;
    let mut problems = Problems::default();
    monitor::validate_observation(&mut problems, Path::Root("observation"), request.observation.as_ref());
    problems.each(Path::Root("successors"), &request.successors, |_, _, _| {});
    problems.finish()?;

    let (actor, todo) = (acting.actor(), tx.todo(&request.monitor)?);
    if todo.monitor.is_none() {
        refuse!(IllegalTransition, "{} is not a monitor", todo.id);
    }
    check_status(&todo, "polled", &[TodoStatus::Open])?;
    check_may_change(tx, actor, &todo, 0)?;
    if todo.exclude.iter().any(|excluded| excluded == actor.agent) {
        refuse!(NotSelectable, "{} excludes {}", todo.id, actor.agent);
    }
    let seen = request.observation.clone().unwrap_or_default();
    let added = monitor::observe(tx, actor, &todo, &seen, &request.successors)?;
    let (changed, successors) = (added.is_some(), added.unwrap_or_default());
    Ok(ObserveMonitorResponse { receipt: None, monitor: shown(tx, &todo.id)?, changed, successors })
}

pub fn raise_signal(tx: &mut Tx, request: &RaiseSignalRequest) -> Decided<RaiseSignalResponse> {
    let mut problems = Problems::default();
    problems.label("signal", &request.signal);
    problems.finish()?;
    tx.log(EventKind::SignalRaised, "").saying(&request.signal);
    Ok(RaiseSignalResponse { receipt: None, woken: resume::raise(tx, &request.signal)? as u32 })
}
