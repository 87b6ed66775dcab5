//! Beginning a turn: decide, bind, lease and reserve, in one commit.

use std::sync::Arc;

use super::mutate;
use crate::kernel::access::Actor;
use crate::kernel::input::{Path, Problems};
use crate::kernel::landing::submission;
use crate::kernel::limits::{MANUAL_TTL, REF_CHARS};
use crate::kernel::operation::Ran;
use crate::kernel::quota::{Applicant, Next, Work};
use crate::kernel::refusal::refuse;
use crate::kernel::todo::lifecycle;
use crate::kernel::views::{contract, decision};
use crate::kernel::{Decided, Refusal, State, Tx, budget, intent, lease, obligation, request, retention, terms};
use crate::proto::*;

const MADE_ID_PREFIX: &str = "turn-";

/// What a host asks of the turns that it begins.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    /// Empty to have one made.
    pub id: &'a str,
    pub ttl: Duration,
    pub log_dir: &'a str,
    pub session: u64,
}

pub fn validate_terms(problems: &mut Problems, host: Option<&Host>, ttl: Option<Duration>, log_dir: &str) {
    let capabilities = host.map_or(&[][..], |host| &host.capabilities);
    problems.each(Path::Root("host.capabilities"), capabilities, |problems, at, name| problems.id(at, name));
    problems.ttl(ttl);
    problems.text("log_dir", log_dir, REF_CHARS);
}

pub fn check_cost_is_known(state: &State, applicant: Applicant) -> Decided<()> {
    if applicant.host.reports_no_cost && budget::needs_reported_cost(state, applicant.agent) {
        refuse!(CostUnknown, "a cost budget applies, but this host reports no cost; set usd_per_million_tokens in it");
    }
    Ok(())
}

pub fn begin(tx: &mut Tx, request: &BeginTurnRequest) -> Decided<BeginTurnResponse> {
    mutate(tx, request, request, |tx| begin_once(tx, request))
}

fn begin_once(tx: &mut Tx, request: &BeginTurnRequest) -> Decided<Ran<BeginTurnResponse>> {
    let agent = tx.caller.agent(tx, &request.agent)?;
    let mut problems = Problems::default();
    validate_terms(&mut problems, request.host.as_ref(), request.ttl, &request.log_dir);
    if !request.turn.is_empty() {
        problems.id("turn", &request.turn);
    }
    problems.finish()?;
    if let Some(turn) = if request.turn.is_empty() { None } else { tx.find::<Turn>(&request.turn)? } {
        return begun_before(tx, turn, &agent.id, &request.todo).map(Ran::WithoutReceipt);
    }
    retention::check_not_forgotten(tx, &request.turn)?;

    let applicant = Applicant::new(&agent, request.host.as_ref()).called_by(tx.caller);
    check_cost_is_known(tx, applicant)?;
    let next = if request.todo.is_empty() { next(tx, applicant)? } else { chosen(tx, applicant, &request.todo)? };
    match next {
        Next::Run { work, action, reserve } => {
            let ttl = request.ttl.unwrap_or(MANUAL_TTL);
            let terms = Terms { id: &request.turn, ttl, log_dir: &request.log_dir, session: 0 };
            let contract = Some(start(tx, applicant, (&work, action, reserve), terms)?);
            Ok(Ran::Once(BeginTurnResponse { contract, ..BeginTurnResponse::default() }))
        }
        Next::InTurn(turn) => {
            let show = tx.suggest(format_args!("turn show {}", turn.id));
            let message = format!("{} has not settled turn {} yet; see `{show}`", agent.id, turn.id);
            Err(Refusal::new(Reason::TurnOpen, message).with("turn", &turn.id).into())
        }
        idle => {
            let idle = Some(decision::of(tx, applicant, &idle, tx.now));
            Ok(Ran::WithoutReceipt(BeginTurnResponse { idle, ..BeginTurnResponse::default() }))
        }
    }
}

fn begun_before(state: &State, turn: &Turn, agent: &str, todo: &str) -> Decided<BeginTurnResponse> {
    if turn.agent != agent || !todo.is_empty() && turn.todo != todo {
        refuse!(IdentityMismatch, "turn {} is bound to another agent or other work; choose a new id", turn.id);
    }
    if turn.resumed && turn.settlement.is_none() {
        refuse!(StaleEpoch, "turn {} was adopted by another holder", turn.id);
    }
    let contract = if turn.settlement.is_none() { Some(contract::of(state, turn)?) } else { None };
    Ok(BeginTurnResponse { contract, settlement: turn.settlement.clone(), ..BeginTurnResponse::default() })
}

/// A worker reopens the candidate that it is given. That may end it, as with a monitor whose `until` holds by now.
pub fn next(tx: &mut Tx, applicant: Applicant) -> Decided<Next> {
    loop {
        match applicant.next(tx, tx.now) {
            Next::Run { work: Work::Todo(todo), .. } if todo.candidate => {
                lifecycle::reopen(tx, Actor::agent(&applicant.agent.id), &todo.id)?
            }
            next => return Ok(next),
        }
    }
}

fn chosen(tx: &Tx, applicant: Applicant, todo: &str) -> Decided<Next> {
    let todo = tx.todo(todo)?;
    if let Some(stop) = applicant.stopped_by(tx, tx.now) {
        return Ok(stop);
    }
    if !applicant.host.worker {
        intent::check_adopted(tx, &applicant.agent.id)?;
    }
    applicant.seeker().check_may_start(tx, &todo)?;
    Ok(applicant.admit(tx, Work::Todo(todo), tx.now))
}

/// Opens a turn that has been admitted.
pub fn start(
    tx: &mut Tx,
    applicant: Applicant,
    (work, action, reserve): (&Work, Action, Tally),
    terms: Terms,
) -> Decided<Contract> {
    let agent = applicant.agent.id.as_str();
    let (todo, obligation, subject) = match work {
        Work::Todo(todo) => (todo.id.clone(), String::new(), String::new()),
        Work::Obligation(owed) => {
            obligation::bind(tx, owed);
            let is_about_record = matches!(action, Action::Answer | Action::Verify);
            (owed.todo.clone(), owed.id.clone(), if is_about_record { owed.subject.clone() } else { String::new() })
        }
    };
    if applicant.host.worker && intent::is_stale(tx, agent) {
        intent::adopt(tx, agent, tx.basis().revision);
    }
    let id = name(tx, terms.id)?;
    let mut turn = Turn {
        log: if terms.log_dir.is_empty() { String::new() } else { format!("{}/{id}.log", terms.log_dir) },
        id,
        agent: agent.to_owned(),
        todo,
        obligation,
        subject,
        action: action.into(),
        state: TurnState::Running.into(),
        begun_at: Some(tx.now),
        reserved: Some(reserve),
        worker: applicant.host.worker,
        session: terms.session,
        ..Turn::default()
    };
    turn.epoch = lease::grant(tx, turn.work(), agent, terms.ttl, &turn.id).epoch();
    request::show_to(tx, &mut turn);
    turn.pass(&[Phase::HostExecute], tx.next_position());
    turn.changed = terms::take_unseen(tx, turn.work());
    if let Some(submitted) = submission::of(tx, turn.work()) {
        turn.result = submitted.result.clone();
        turn.set_state(TurnState::Recorded);
        turn.pass(&[Phase::TypedResult], tx.next_position());
    }
    tx.log(EventKind::TurnBegun, turn.work()).by(agent).under(&turn.id, turn.epoch);
    let turn = Arc::new(turn);
    tx.put::<Turn>(&turn.id, turn.clone());
    contract::of(tx, &turn)
}

/// Made ids stay above every `turn-N` of 32 bits that a host chose, so until they are larger they need no look-up.
fn name(tx: &mut Tx, chosen: &str) -> Decided<String> {
    if !chosen.is_empty() {
        let number = chosen.strip_prefix(MADE_ID_PREFIX).and_then(|rest| rest.split('-').next()?.parse::<u32>().ok());
        tx.head_mut().last_turn_number = tx.head.last_turn_number.max(number.map_or(0, u64::from));
        return Ok(chosen.to_owned());
    }
    loop {
        tx.head_mut().last_turn_number += 1;
        let id = match tx.head.restored_ms {
            0 => format!("{MADE_ID_PREFIX}{}", tx.head.last_turn_number),
            // The same number may have been given out after the backup was taken.
            restored_ms => format!("{MADE_ID_PREFIX}{}-{:08x}", tx.head.last_turn_number, restored_ms as u32),
        };
        if u32::try_from(tx.head.last_turn_number).is_ok() || tx.find::<Turn>(&id)?.is_none() {
            return Ok(id);
        }
    }
}
