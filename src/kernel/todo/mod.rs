//! Todos: what they are, and who may change one.

pub mod add;
pub mod cycle;
pub mod edit;
pub mod lifecycle;
pub mod spec;
pub mod succession;
mod twin;

use super::access::Actor;
use super::limits::INLINE_BODY_BYTES;
use super::refusal::refuse;
use super::{Decided, Refusal, State, Tx, lease};
use crate::proto::resume_condition::When;
use crate::proto::{
    Check, Closing, Lease, Outcome, Reason, ResumeCondition, ShortName, Text, Timestamp, Todo, TodoStatus,
};

impl Todo {
    pub(super) fn claimant(&self) -> &str {
        self.claim.as_ref().map_or("", |claim| &claim.agent)
    }

    /// As opposed to a gate or a monitor.
    pub(super) fn is_work(&self) -> bool {
        self.gate.is_none() && self.monitor.is_none()
    }

    pub(super) fn generation(&self) -> u64 {
        self.watch.as_ref().map_or(0, |watch| watch.generation)
    }

    pub(super) fn ungranted(&self) -> impl Iterator<Item = &String> {
        self.needs.iter().filter(|need| !self.granted.contains(need))
    }

    /// The condition that makes it a candidate or, for a monitor, ends it.
    pub(super) fn awaited(&self) -> Option<&ResumeCondition> {
        match self.status() {
            TodoStatus::Deferred => self.resume_when.as_ref().filter(|_| !self.candidate),
            _ => self.monitor.as_ref()?.until.as_ref(),
        }
    }

    pub(super) fn awaited_time(&self) -> Option<Timestamp> {
        match self.awaited()?.when {
            Some(When::Time(time)) => Some(time),
            _ => None,
        }
    }

    /// When it next changes by itself.
    pub(super) fn alarm(&self) -> Option<Timestamp> {
        let lapse = self.claim.as_ref().and_then(|claim| claim.lapses_at);
        let expiry = self.monitor.as_ref().and_then(|monitor| monitor.expires_at);
        [self.not_before, self.awaited_time(), lapse, expiry].into_iter().flatten().min()
    }

    /// The successors of its supersession or rollback.
    fn replacements(&self) -> Vec<&String> {
        match self.closing.as_deref() {
            Some(closing) if closing.outcome() == Outcome::Superseded => closing.successors.iter().collect(),
            Some(closing) => closing.compensations.iter().map(|compensation| &compensation.successor).collect(),
            None => Vec::new(),
        }
    }

    pub(super) fn outcome(&self) -> Outcome {
        self.closing.as_ref().map_or(Outcome::Unspecified, |closing| closing.outcome())
    }
}

impl Closing {
    pub(super) fn has_succession_gap(&self) -> bool {
        self.outcome() == Outcome::Completed
            && self.successors.is_empty()
            && self.no_followup.is_empty()
            && !self.had_dependants
    }
}

impl State {
    /// The todo's own check, or else the goal's. Gates and monitors have only their own.
    pub(super) fn check_for(&self, todo: &Todo) -> Option<&Check> {
        let inherits = todo.check.is_empty() && todo.is_work();
        self.check_named(if inherits { &self.goal().check } else { &todo.check })
    }

    pub(super) fn check_named(&self, name: &str) -> Option<&Check> {
        self.goal().checks.iter().find(|check| check.name == name)
    }

    pub(super) fn body(&self, todo: &Todo) -> Decided<String> {
        if !todo.long_body {
            return Ok(todo.body.clone());
        }
        Ok(self.find::<Text>(&todo.id)?.map(|body| body.text.clone()).unwrap_or_default())
    }
}

fn set_body(tx: &mut Tx, todo: &mut Todo, body: &str) {
    todo.long_body = body.len() > INLINE_BODY_BYTES;
    if todo.long_body {
        todo.body.clear();
        tx.close::<Text>(&todo.id, Text { text: body.to_owned() });
    } else {
        todo.body = body.to_owned();
    }
}

/// Stores the next version of a todo.
pub fn save(tx: &mut Tx, mut todo: Todo) {
    todo.version += 1;
    let id = super::Id::from(&todo.id);
    super::landing::follow_status(tx, &todo);
    if todo.status() == TodoStatus::Done {
        return tx.close::<Todo>(&id, todo);
    }
    super::obligation::follow_claim(tx, &todo);
    tx.put::<Todo>(&id, todo);
}

/// Changes a todo, if it is unfinished.
pub fn amend(tx: &mut Tx, id: &str, change: impl FnOnce(&mut Todo)) {
    if let Some(mut todo) = tx.get::<Todo>(id).map(|todo| Todo::clone(todo)) {
        change(&mut todo);
        save(tx, todo);
    }
}

pub fn check_status(todo: &Todo, verb: &str, allowed: &[TodoStatus]) -> Decided<()> {
    if !allowed.contains(&todo.status()) {
        let allowed: Vec<_> = allowed.iter().map(|status| status.short_name()).collect();
        let (id, status, allowed) = (&todo.id, todo.status().short_name(), allowed.join(" or "));
        refuse!(IllegalTransition, "todo {id} is {status}; only one that is {allowed} can be {verb}");
    }
    Ok(())
}

pub const UNFINISHED: [TodoStatus; 3] = [TodoStatus::Open, TodoStatus::Blocked, TodoStatus::Deferred];

/// Refuses a change to a gate, to a peer's claim, or to leased work without its epoch. The owner may make any of
/// these, but not under an epoch that has ended.
pub fn check_may_change(state: &State, actor: Actor, todo: &Todo, epoch: u64) -> Decided<()> {
    let held = match epoch {
        0 => state.get::<Lease>(&todo.id),
        _ => Some(lease::of_epoch(state, &todo.id, epoch)?),
    };
    if actor.is_owner {
        return Ok(());
    }
    if todo.gate.is_some() {
        refuse!(Forbidden, "{} is a gate, which only the owner may answer or change", todo.id);
    }
    match held {
        Some(lease) if epoch == 0 || lease.agent != actor.agent => Err(lease::held(lease).into()),
        Some(_) => Ok(()),
        None => Ok(check_unclaimed(todo, actor.agent)?),
    }
}

pub fn check_unclaimed(todo: &Todo, agent: &str) -> Result<(), Refusal> {
    match todo.claimant() {
        holder if holder.is_empty() || holder == agent => Ok(()),
        holder => {
            let message = format!("todo {} is claimed by {holder}; take other work", todo.id);
            Err(Refusal::new(Reason::Claimed, message).with("holder", holder))
        }
    }
}
