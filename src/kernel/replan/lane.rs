//! What an agent's lane holds. Each answer costs a few look-ups, however much work there is.

use std::sync::Arc;

use crate::kernel::State;
use crate::kernel::budget::GOAL;
use crate::kernel::selection::Seeker;
use crate::kernel::vision::course;
use crate::proto::{Standing, Todo};

fn first<'s>(
    state: &'s State,
    seeker: Seeker,
    standings: &[Standing],
    class: fn(&Todo) -> bool,
) -> Option<&'s Arc<Todo>> {
    let suits = |todo: &Todo| class(todo) && seeker.could_do(todo);
    standings.iter().find_map(|&standing| state.index.standings.queue(standing).first(seeker.agent, suits))
}

/// Whether the todo is open to the agent, now or later.
pub fn holds(seeker: Seeker, todo: &Todo) -> bool {
    seeker.could_do(todo) && [seeker.agent, ""].contains(&todo.claimant())
}

pub fn has_runnable_work(state: &State, seeker: Seeker) -> bool {
    first(state, seeker, &[Standing::Ready, Standing::Retrying, Standing::Candidate], Todo::is_work).is_some()
}

/// Work that will come, or whose hold-up is known, so that planning more would only duplicate it.
pub fn has_work_ahead(state: &State, seeker: Seeker) -> bool {
    let held_up = [Standing::Waiting, Standing::Deferred, Standing::Gated, Standing::Blocked, Standing::Held];
    // What a peer is doing may fail and come back, or leave successors.
    let mut running = state.index.expiries.iter().filter_map(|(_, work)| state.get::<Todo>(work));
    has_runnable_work(state, seeker)
        || first(state, seeker, &held_up, Todo::is_work).is_some()
        || running.any(|todo| todo.is_work() && holds(seeker, todo))
}

/// The deferred successor that lets an open vision stay quiet.
pub fn exact_wait<'s>(state: &'s State, seeker: Seeker) -> Option<&'s Arc<Todo>> {
    first(state, seeker, &[Standing::Deferred], Todo::is_work).filter(|_| !has_runnable_work(state, seeker))
}

pub fn has_monitor(state: &State, seeker: Seeker) -> bool {
    first(state, seeker, &[Standing::Watching, Standing::Due], |todo| todo.monitor.is_some()).is_some()
}

/// The monitor or gate that a replan chose to wait on. It is a stored fact, so polls and accounting cannot hide it: only
/// its change or end, new work or a new intent ends the wait.
pub fn watching<'s>(state: &'s State, who: &str) -> Option<&'s Arc<Todo>> {
    let watching = course(state, who).watching.as_ref()?;
    let is_current = watching.intent_revision == state.basis().revision
        && (who != GOAL || watching.work_revision == state.head.work_revision);
    let todo = state.get::<Todo>(&watching.monitor)?;
    (is_current && todo.generation() == watching.generation && todo.block.is_none()).then_some(todo)
}
