//! What a replan changed. A claim counts only if the goal, as the result leaves it, bears it out.

use super::{chain, frontier, lane, periodic};
use crate::kernel::budget::GOAL;
use crate::kernel::closure::{self, Obstacle};
use crate::kernel::quota::Applicant;
use crate::kernel::selection::explain_standing;
use crate::kernel::vision::{self, course, update_course};
use crate::kernel::{Decided, State, Tx, obligation};
use crate::proto::*;

/// A replan's result, once it is written.
pub struct Replan<'a> {
    pub turn: &'a Turn,
    pub result: &'a TurnResult,
    /// The todos that it added, reopened or deferred.
    pub touched: Vec<&'a str>,
}

impl Replan<'_> {
    /// In its result, or by a call of its own during the turn.
    fn changed_vision(&self, state: &State) -> bool {
        course(state, &self.turn.agent).vision_changed_at > self.turn.begun_position()
    }
}

impl Delta {
    pub(in crate::kernel) fn holds(&self) -> bool {
        self.rejected.is_empty()
    }
}

/// Checks every claim, with those that the result implies, and keeps the acknowledgements among them.
pub fn verify(tx: &mut Tx, owed: Option<&Obligation>, replan: &Replan) -> Decided<Vec<Delta>> {
    let agent = tx.agent(&replan.turn.agent)?.clone();
    let lane_of = owed.is_some_and(|owed| !owed.agent.is_empty()).then(|| Applicant::new(&agent, None));
    let mut deltas: Vec<Delta> = Vec::new();
    for (kind, todo) in claims(tx, replan) {
        if !deltas.iter().any(|delta| delta.kind() == kind && delta.todo == todo) {
            let rejected = objection(tx, lane_of, replan, kind, &todo)?.unwrap_or_default();
            deltas.push(Delta { kind: kind.into(), todo, rejected });
        }
    }
    for delta in deltas.iter().filter(|delta| delta.holds()) {
        match delta.kind() {
            DeltaKind::WatchLane | DeltaKind::ExactWait => {
                // A lane's wait answers for that lane alone.
                for who in [agent.id.as_str()].into_iter().chain(lane_of.is_none().then_some(GOAL)) {
                    wait_on(tx, who, &delta.todo)?;
                }
            }
            DeltaKind::NoFollowup => {
                vision::retire(tx, &agent.id, &replan.turn.id);
                declare_no_followup(tx, &replan.result.no_followup);
            }
            _ => {}
        }
    }
    Ok(deltas)
}

fn claims(state: &State, replan: &Replan) -> Vec<(DeltaKind, String)> {
    let claimed = replan.result.deltas.iter().map(|delta| (delta.kind(), delta.todo.clone()));
    let touched = replan.touched.iter().filter_map(|id| state.get::<Todo>(id)).map(|todo| {
        let kind = match todo.status() {
            _ if todo.monitor.is_some() => DeltaKind::WatchLane,
            TodoStatus::Open if todo.is_work() => DeltaKind::RunnableTodo,
            _ => DeltaKind::ExactWait,
        };
        (kind, todo.id.clone())
    });
    let others = [
        (DeltaKind::VisionPatch, replan.result.vision.is_some() || replan.changed_vision(state)),
        (DeltaKind::NoFollowup, !replan.result.no_followup.is_empty()),
    ];
    let others = others.into_iter().filter(|(_, implied)| *implied).map(|(kind, _)| (kind, String::new()));
    claimed.chain(touched).chain(others).collect()
}

/// Why a claim does not hold, if it does not. A claim for an agent's own obligation must be about its own lane.
fn objection(
    state: &State,
    lane_of: Option<Applicant>,
    replan: &Replan,
    kind: DeltaKind,
    id: &str,
) -> Decided<Option<String>> {
    let in_lane = |todo: &Todo| lane_of.is_none_or(|applicant| lane::holds(applicant.seeker(), todo));
    let is_open_work = |todo: &Todo| todo.is_work() && todo.status() == TodoStatus::Open && todo.unmet.is_empty();
    let todo = match kind {
        DeltaKind::VisionPatch => {
            return Ok((!replan.changed_vision(state)).then(|| "the vision says nothing new".into()));
        }
        DeltaKind::NoFollowup => return Ok(objection_to_no_followup(state, replan.result)),
        _ => match state.find::<Todo>(id)? {
            Some(todo) => todo,
            None => return Ok(Some(format!("there is no todo {id:?}"))),
        },
    };
    let objection = match kind {
        DeltaKind::Successor => {
            let successors = todo.closing.iter().flat_map(|closing| &closing.successors);
            let mut successors = successors.filter_map(|id| state.get::<Todo>(id));
            (!successors.any(|next| is_open_work(next) && in_lane(next)))
                .then(|| "has no open successor in the lane".into())
        }
        _ if todo.closing.is_none() && !in_lane(todo) => Some("is not open to this agent".into()),
        DeltaKind::RunnableTodo if todo.closing.is_none() && !todo.is_work() => Some("is not work".into()),
        DeltaKind::RunnableTodo => (!is_open_work(todo)).then(|| explain_standing(state, todo)),
        DeltaKind::WatchLane => objection_to_watch(state, &replan.turn.agent, todo).map(String::from),
        _ => {
            let waits = todo.closing.is_none() && (todo.gate.is_some() || todo.is_work() && todo.awaited().is_some());
            (!waits).then(|| "is neither an open gate nor work that waits for a condition".into())
        }
    };
    Ok(objection.map(|objection| format!("{id} {objection}")))
}

fn objection_to_watch(state: &State, agent: &str, todo: &Todo) -> Option<&'static str> {
    match todo.monitor.as_ref().filter(|_| todo.status() == TodoStatus::Open) {
        None => Some("is not an open monitor"),
        Some(monitor) if monitor.expires_at.is_none() && monitor.until.is_none() => {
            Some("has no expiry and no `until`")
        }
        Some(_) if course(state, agent).vision_open && vision::of(state, agent).is_some_and(Vision::repeats) => {
            Some("cannot stand in for work while the vision is repeat_until_closed")
        }
        Some(_) => None,
    }
}

/// Peers' gaps and checks that have yet to run still keep the goal open, but they are not this agent's to answer for.
fn objection_to_no_followup(state: &State, result: &TurnResult) -> Option<String> {
    if result.no_followup.trim().is_empty() {
        return Some("the result gives no reason in `no_followup`".into());
    }
    let stands = |obstacle: &Obstacle| obstacle.is_unfinished_business();
    closure::obstacles(state).find(stands).map(|obstacle| obstacle.to_string())
}

/// Work that waits needs no record: it is in the lane.
fn wait_on(tx: &mut Tx, who: &str, id: &str) -> Decided<()> {
    let (todo, intent_revision, work_revision) = (tx.todo(id)?, tx.basis().revision, tx.head.work_revision);
    if !todo.is_work() {
        let watching =
            Watching { monitor: id.to_owned(), generation: todo.generation(), intent_revision, work_revision };
        update_course(tx, who, |course| course.watching = Some(watching));
    }
    Ok(())
}

pub fn declare_no_followup(tx: &mut Tx, reason: &str) {
    let revision = tx.head.work_revision;
    update_course(tx, GOAL, |course| (course.no_followup, course.no_followup_revision) = (reason.to_owned(), revision));
}

/// Whether the result did what this obligation asked for. One that follows from a state is settled only if the state
/// is gone, or it would come straight back with a clean slate, out of the loop breaker's reach.
pub fn settles(state: &State, owed: &Obligation, deltas: &[Delta]) -> bool {
    match owed.trigger() {
        Trigger::CheckpointMissing => course(state, &owed.agent).missing_since == 0,
        Trigger::FrontierExhausted | Trigger::MonitorOnly | Trigger::AcceptanceFailed => {
            match state.get::<Agent>(&owed.agent) {
                Some(agent) => frontier::starved_vision(state, Applicant::new(agent, None)).is_none(),
                None => frontier::for_goal(state).is_none(),
            }
        }
        Trigger::LongChain | Trigger::Periodic | Trigger::IntentChanged | Trigger::DreamApproved => {
            deltas.iter().any(Delta::holds)
        }
        _ => false,
    }
}

/// A replan that moved something answers for the turns, the chain and the succession gaps that came before it.
pub fn acknowledge(tx: &mut Tx, owed: &Obligation, agent: &str) {
    waive(tx, owed);
    let position = tx.next_position();
    update_course(tx, agent, |course| course.last_material = position);
    forgive_chain(tx, agent);
    forgive_turns(tx, agent);
    if owed.agent == GOAL && closure::is_open_ended(tx) {
        forgive_turns(tx, GOAL);
        // With no next step, only a no-follow-up can fill them.
        if tx.count::<Todo>() > 0 {
            tx.head_mut().succession_gaps = 0;
        }
    }
}

/// Settles a replan, and forgets what would only bring it straight back.
pub fn waive(tx: &mut Tx, owed: &Obligation) {
    obligation::settle(tx, &owed.id);
    match owed.trigger() {
        Trigger::Periodic => forgive_turns(tx, &owed.agent),
        Trigger::LongChain => forgive_chain(tx, &owed.agent),
        Trigger::DreamApproved => tx.remove::<Dream>(&owed.agent),
        _ => {}
    }
}

fn forgive_turns(tx: &mut Tx, who: &str) {
    update_course(tx, who, |course| course.turns_since_replan = 0);
    obligation::settle_subject(tx, &periodic(who));
}

fn forgive_chain(tx: &mut Tx, agent: &str) {
    let queued = tx.index.own_todos.get(agent).map_or(0, |(_, all)| *all);
    update_course(tx, agent, |course| course.chain_seen = queued);
    obligation::settle_subject(tx, &chain(agent));
}
