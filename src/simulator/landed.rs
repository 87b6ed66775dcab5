//! The audit of promise 8: which wording each piece of work was done to, and what lets a todo count as done.

use std::sync::Arc;

use foldhash::HashMap;

use super::audit::{Records, Step};
use super::calls::Terms;
use super::trace;
use crate::kernel::landing::{branch, health};
use crate::kernel::{Record, Slot, State, Tx};
use crate::proto::*;

pub const EDIT_WAITS: &str = "an edit waits for a landing";
const LANDS: &str = "a change lands";
const LANDS_WITHOUT_TURN: &str = "a change lands after its turn was lost";
const DOES_NOT_LAND: &str = "a landing is read back as absent";
const GOES_BACK: &str = "work goes back for its terms";
const TAKEN_OVER: &str = "a later turn takes over a submitted change";
const FOUND: &str = "an unfinished todo's work is found on the branch";
const LEAVES: &str = "work leaves the branch";
const COMES_BACK: &str = "work comes back to the branch";
const DONE_AGAIN: &str = "lost work is done again";
const REPAIR: &str = "a repair is asked for";
pub const SITUATIONS: [&str; 11] = [
    EDIT_WAITS,
    LANDS,
    LANDS_WITHOUT_TURN,
    DOES_NOT_LAND,
    GOES_BACK,
    TAKEN_OVER,
    FOUND,
    LEAVES,
    COMES_BACK,
    DONE_AGAIN,
    REPAIR,
];

/// A commit that a host finds on the branch, and that was made for another wording of its todo.
pub const OUTDATED_COMMIT: &str = "outdated";

#[derive(Clone, Debug, PartialEq)]
struct Wording {
    title: String,
    body: String,
    long_body: bool,
    writes: Vec<String>,
}

impl Wording {
    /// All of the simulator's long bodies are the same.
    fn of(todo: &Todo) -> Self {
        Self {
            title: todo.title.clone(),
            body: todo.body.clone(),
            long_body: todo.long_body,
            writes: todo.writes.clone(),
        }
    }
}

#[derive(Default)]
pub struct Landed {
    /// By todo: the wording that its holder's work is done to.
    read: HashMap<String, Wording>,
    /// By todo: the wording that its submitted change was made to.
    submitted: HashMap<String, Wording>,
    verified: u64,
}

impl Landed {
    /// `state` has not taken in the commit yet.
    pub fn check_before(&self, state: &State, steps: &[Step], entry: &LogEntry) {
        let landings: Vec<_> = steps.iter().filter_map(committed_landing).collect();
        for effect in &landings {
            let done = steps.iter().filter_map(completion).find(|todo| todo.id == effect.todo);
            let commit = done.and_then(|todo| todo.closing.as_ref()?.landed_commit());
            assert_eq!(commit, effect.landing(), "a commit landed that does not complete {}", effect.todo);
            trace::reach(if state.get::<Lease>(&effect.todo).is_some() { LANDS } else { LANDS_WITHOUT_TURN });
        }
        for done in steps.iter().filter_map(completion) {
            let todo = state.get::<Todo>(&done.id).unwrap();
            let is_verified = done.closing.as_ref().unwrap().verified;
            assert_eq!(is_verified, state.check_for(todo).is_some(), "{} was not done to its present check", todo.id);
            if landings.iter().any(|effect| effect.todo == todo.id) {
                assert_eq!(self.submitted[&todo.id], Wording::of(todo), "{} landed under other terms", todo.id);
            } else {
                self.check_terms(state, todo);
            }
        }
        for step in steps {
            if let Slot::Open(Record::Submission(new)) = &step.after
                && new.is_moving()
            {
                assert_eq!(new.parent, branch::of(state).unwrap().head, "a landing was prepared on an old head");
                self.check_terms(state, state.get::<Todo>(&new.todo).unwrap());
            }
            note_situation(step, entry);
        }
    }

    fn check_terms(&self, state: &State, todo: &Todo) {
        let id = &todo.id;
        let lease = state.get::<Lease>(id);
        if lease.is_some() {
            assert_eq!(self.read[id], Wording::of(todo), "{id} was done to other terms");
        }
        let is_finishing = lease.is_some_and(|lease| lease.epoch() == todo.finishing_epoch);
        let waits = !todo.unmet.is_empty() || todo.after.iter().any(|first| state.get::<Todo>(first).is_some());
        let is_gated = todo.ungranted().next().is_some() || state.index.gates.on_todo(&state.open, todo).is_some();
        let is_held = (waits && !is_finishing) || is_gated || comes_after_lost_work(state, todo);
        assert!(todo.status() == TodoStatus::Open && !is_held, "{id} was accepted while it had to wait");
    }

    /// `state` has taken in the commit.
    pub fn check_after(&mut self, state: &State, steps: &[Step], entry: &LogEntry) {
        if !state.exists() {
            *self = Self::default();
            return;
        }
        for step in steps {
            self.note_wording(state, step);
            self.verified = self.verified + counts_as_verified(&step.after) - counts_as_verified(&step.before);
        }
        for edit in entry.events.iter().filter(|event| event.kind() == EventKind::TodoEdited) {
            self.note_own_edit(state, edit, steps);
        }
        assert_eq!(state.head.verified, self.verified, "the count of verified todos is wrong");
        check_submissions(state);
        check_branch(state);
    }

    fn note_wording(&mut self, state: &State, step: &Step) {
        let id = step.key.id.to_string();
        let Some(todo) = state.get::<Todo>(&id) else { return };
        match (&step.before, &step.after) {
            (Slot::Open(Record::Lease(old)), Slot::Open(Record::Lease(new))) if old.fence == new.fence => {}
            (_, Slot::Open(Record::Lease(lease))) => match state.get::<Turn>(&lease.turn) {
                Some(turn) if turn.resumed => {}
                Some(turn) if turn.result.is_some() => {
                    trace::reach(TAKEN_OVER);
                    self.read.insert(id.clone(), self.submitted[&id].clone());
                }
                _ => drop(self.read.insert(id, Wording::of(todo))),
            },
            (Slot::Open(Record::Submission(old)), _) if old.is_moving() => {}
            (_, Slot::Open(Record::Submission(found))) if found.turn.is_empty() => {
                assert_ne!(found.commit, OUTDATED_COMMIT, "{id} took work that was done to other terms");
                trace::reach(FOUND);
                self.submitted.insert(id, Wording::of(todo));
            }
            (_, Slot::Open(Record::Submission(_))) => drop(self.submitted.insert(id.clone(), self.read[&id].clone())),
            _ => {}
        }
    }

    /// A holder that had read the todo knows of its own change to it.
    fn note_own_edit(&mut self, state: &State, edit: &Event, steps: &[Step]) {
        if state.get::<Lease>(&edit.todo).is_none_or(|lease| lease.agent != edit.agent) {
            return;
        }
        for step in steps {
            if let (Slot::Open(Record::Todo(old)), Slot::Open(Record::Todo(new))) = (&step.before, &step.after)
                && new.id == edit.todo
                && self.read[&new.id] == Wording::of(old)
            {
                self.read.insert(new.id.clone(), Wording::of(new));
            }
        }
    }
}

fn committed_landing(step: &Step) -> Option<&Arc<Effect>> {
    let Slot::Closed(Record::Effect(effect)) = &step.after else { return None };
    (effect.state() == EffectState::Committed && effect.landing().is_some()).then_some(effect)
}

/// The work that the step completes. A done todo is never open again, so this holds once for each.
fn completion(step: &Step) -> Option<&Arc<Todo>> {
    let (Slot::Open(_), Slot::Closed(Record::Todo(todo))) = (&step.before, &step.after) else { return None };
    (todo.is_work() && todo.outcome() == Outcome::Completed).then_some(todo)
}

fn counts_as_verified(slot: &Slot) -> u64 {
    let Slot::Closed(Record::Todo(todo)) = slot else { return 0 };
    todo.closing.as_ref().is_some_and(|closing| closing.verified && !closing.left_branch).into()
}

fn has_left_branch(todo: &Todo) -> bool {
    todo.closing.as_ref().is_some_and(|closing| closing.left_branch)
}

pub fn comes_after_lost_work(state: &State, todo: &Todo) -> bool {
    branch::of(state).is_some_and(|branch| todo.after.iter().any(|first| branch.lost.contains(first)))
}

fn note_situation(step: &Step, entry: &LogEntry) {
    let has_event = |kind| entry.events.iter().any(|event| event.kind() == kind);
    match (&step.before, &step.after) {
        (Slot::Closed(Record::Todo(old)), Slot::Closed(Record::Todo(new))) => {
            match (has_left_branch(old), has_left_branch(new)) {
                (false, true) => trace::reach(LEAVES),
                (true, false) => trace::reach(COMES_BACK),
                (true, true) if has_event(EventKind::GateApproved) => trace::reach(DONE_AGAIN),
                _ => {}
            }
        }
        (_, Slot::Closed(Record::Effect(effect)))
            if effect.landing().is_some() && effect.state() == EffectState::Absent =>
        {
            trace::reach(DOES_NOT_LAND);
        }
        (_, Slot::Closed(Record::Turn(turn))) if turn.settlement.as_ref().unwrap().reason() == Reason::TermsChanged => {
            trace::reach(GOES_BACK);
        }
        _ => {}
    }
}

/// A landing that is not read back is always that of its todo's one submission, so no todo has two under way.
fn check_submissions(state: &State) {
    let mut moving = Vec::new();
    for (id, submission) in state.all::<Submission>() {
        assert!(branch::of(state).is_some() && state.get::<Todo>(id).is_some(), "{id}'s submission was left behind");
        if submission.is_moving() {
            moving.push((Effect::landing_ref(&submission.commit), submission.todo.clone()));
        }
    }
    moving.sort();
    let landings = state.all::<Effect>().into_iter().filter(|(_, effect)| effect.landing().is_some());
    let unresolved: Vec<_> = landings.map(|(_, effect)| (effect.r#ref.clone(), effect.todo.clone())).collect();
    assert_eq!(moving, unresolved, "a landing and its submission have parted");
}

fn check_branch(state: &State) {
    let Some(branch) = branch::of(state) else { return };
    let is_asked = state.get::<Todo>(&branch.question).is_some();
    assert_eq!(is_asked, !branch.lost.is_empty(), "lost work and the question about it have parted");
    for id in &branch.lost {
        assert!(has_left_branch(&state.todo(id).unwrap()), "{id} is lost, and counts as done");
    }
    for id in health::repairs(state) {
        assert!(state.get::<Todo>(id).is_some(), "work waits for the repair {id}, which has ended");
        trace::reach(REPAIR);
    }
}

/// What a call completed or prepared to land without the proof for it, if anything.
pub fn unearned(terms: &Terms, before: &Records, after: &Tx) -> Option<String> {
    const NO_CHECK: &str = "a todo was verified with no passing check";
    let was_moving = |id: &str| before.open.get::<Submission>(id).filter(|submission| submission.is_moving());
    for id in after.index.moving.iter().filter(|id| was_moving(id).is_none()) {
        if after.check_for(after.get::<Todo>(id).unwrap()).is_some() && !terms.has_passing_check {
            return Some(NO_CHECK.to_owned());
        }
    }
    for id in &before.unfinished {
        let Some(todo) = after.todo(id).ok().filter(|todo| todo.outcome() == Outcome::Completed) else { continue };
        let closing = todo.closing.as_ref().unwrap();
        if was_moving(id).is_some_and(|submission| closing.landed_commit() == Some(&submission.commit)) {
            continue;
        }
        if closing.verified && !terms.has_passing_check {
            return Some(NO_CHECK.to_owned());
        }
        let Some(branch) = branch::of(after) else { continue };
        let result = after.turn(&closing.turn).ok().and_then(|turn| turn.result.clone());
        let has_no_change = terms.has_no_change || result.is_some_and(|result| !result.no_change.is_empty());
        let is_vouched_for = terms.repository.as_ref() == Some(&branch.repository);
        if todo.is_work() && !(is_vouched_for && (closing.landed_commit().is_some() || has_no_change)) {
            return Some(format!("{id} is done, and its work is not on the branch"));
        }
    }
    None
}
