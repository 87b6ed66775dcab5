//! Todos as callers see them, with what is derived filled in.

use std::sync::Arc;

use super::Asking;
use crate::kernel::input::{self, Problems};
use crate::kernel::selection::explain_standing;
use crate::kernel::todo::succession::handoff_state;
use crate::kernel::{Caller, Decided, Key, State, Tx, source};
use crate::proto::*;

/// Marks a page token as a place among the done todos. The others are ages.
const DONE_PAGES: &str = "done:";

/// How many todos a filtered page looks at, so that one call's work is bounded.
const SCANNED: usize = 10_000;

fn present(caller: &Caller, todo: &Todo, standing: Standing, lease: Option<&Arc<Lease>>) -> Todo {
    let mut todo = todo.clone();
    todo.set_standing(standing);
    todo.set_handoff(handoff_state(&todo));
    todo.succession_gap = todo.closing.as_ref().is_some_and(|closing| closing.has_succession_gap());
    if let Some(lease) = lease {
        // A turn's claim is its lease, until the turn ends.
        if todo.claim.is_none() && !lease.turn.is_empty() {
            todo.claim = Some(Claim { agent: lease.agent.clone(), lapses_at: lease.expires_at });
        }
        todo.lease = Some(Box::new(Lease::clone(lease)));
    }
    if let Some(history) = &mut todo.history {
        present_history(caller, history);
    }
    todo
}

pub(super) fn present_history(caller: &Caller, history: &mut History) {
    history.anchors.clear();
    if !caller.sees_host_details() {
        history.attempts.iter_mut().for_each(|attempt| attempt.check_output.clear());
    }
}

/// Unlike the index, this counts a gate on the todo's claimant or on the whole goal.
pub(super) fn standing(state: &State, todo: &Todo) -> Standing {
    match state.index.standings.of(&todo.id) {
        Standing::Ready if state.index.gates.on_agent(todo.claimant()).is_some() => Standing::Gated,
        standing => standing,
    }
}

pub(super) fn why(state: &State, todo: &Todo) -> String {
    match (state.index.standings.of(&todo.id), state.index.gates.on_agent(todo.claimant())) {
        (Standing::Ready, Some(gate)) => format!("waits for gate {gate}"),
        _ => explain_standing(state, todo),
    }
}

fn present_in(state: &State, caller: &Caller, todo: &Todo) -> Todo {
    present(caller, todo, standing(state, todo), state.get(&todo.id))
}

/// For a mutation's response.
pub(in crate::kernel) fn shown(tx: &Tx, id: &str) -> Decided<Option<Todo>> {
    Ok(Some(present_in(tx, tx.caller, &*tx.todo(id)?)))
}

pub(super) fn get(Asking { state, caller, .. }: Asking, request: &GetTodoRequest) -> Decided<GetTodoResponse> {
    let todo = state.todo(&request.todo)?;
    let sources = source::to_look_at(&todo);
    Ok(GetTodoResponse {
        todo: Some(Todo { body: state.body(&todo)?, ..present_in(state, caller, &todo) }),
        check: state.check_for(&todo).map(|check| present_check(caller, check)),
        why: why(state, &todo),
        sources: source::recorded(state, &sources)?,
        faults: source::faults(state, &sources).cloned().collect(),
        cursor: Some(state.cursor()),
    })
}

pub(super) fn present_check(caller: &Caller, check: &Check) -> Check {
    Check {
        name: check.name.clone(),
        command: if caller.sees_host_details() { check.command.clone() } else { String::new() },
    }
}

fn first_age(token: &str) -> Decided<u64> {
    Ok(input::page_number(token)?.unwrap_or(0).saturating_add(1))
}

fn from_age(state: &State, age: u64) -> impl Iterator<Item = &Todo> {
    state.index.by_age.range(age..).map(|(_, todo)| &**todo)
}

/// The todos that a page of `size` might show, and one more, oldest first.
fn candidates<'s>(
    state: &'s State,
    request: &ListTodosRequest,
    age: u64,
    size: usize,
) -> Box<dyn Iterator<Item = &'s Todo> + 's> {
    if matches(request, TodoStatus::Open.into(), TodoClass::Advancement.into()) {
        return Box::new(from_age(state, age));
    }
    let sorts =
        TodoStatus::values().flat_map(|status| TodoClass::values().map(move |class| (status.into(), class.into())));
    let first_of =
        |(status, class)| state.index.unusual.range((status, class, age)..=(status, class, u64::MAX)).take(size + 1);
    let wanted = sorts.filter(|&(status, class)| matches(request, status, class));
    let mut ages: Vec<_> = wanted.flat_map(first_of).map(|(.., age)| age).collect();
    ages.sort_unstable();
    Box::new(ages.into_iter().filter_map(|age| state.index.by_age.get(age)).map(|todo| &**todo))
}

/// One page of the unfinished todos, oldest first, and the token for the next.
pub(super) fn by_age<'s>(state: &'s State, page: &Option<Page>) -> Decided<(Vec<&'s Todo>, String)> {
    let (size, token) = input::page(page)?;
    let mut rest = from_age(state, first_age(token)?);
    let todos: Vec<_> = rest.by_ref().take(size).collect();
    let next = rest.next().and(todos.last()).map(|last| last.sequence.to_string());
    Ok((todos, next.unwrap_or_default()))
}

/// A page of todos. Done ones are not in memory, so the engine reads them and hands them to [`Listing::add_done`].
pub struct Listing {
    pub response: ListTodosResponse,
    /// The closed todos above this key, and how many of them, are still to be read.
    pub done: Option<(Key, usize)>,
}

pub(super) fn list(Asking { state, caller, .. }: Asking, request: &ListTodosRequest) -> Decided<Listing> {
    let mut problems = Problems::default();
    problems.known::<TodoStatus>("status", request.status);
    problems.known::<TodoClass>("class", request.class);
    problems.finish()?;
    let (size, token) = input::page(&request.page)?;
    let mut response = ListTodosResponse { cursor: Some(state.cursor()), ..ListTodosResponse::default() };

    let done_after = token.strip_prefix(DONE_PAGES).or((request.status() == TodoStatus::Done).then_some(""));
    if done_after.is_none() {
        let mut last_seen = 0;
        for (scanned, todo) in candidates(state, request, first_age(token)?, size).enumerate() {
            if response.todos.len() == size || scanned == SCANNED {
                response.next_page_token = last_seen.to_string();
                return Ok(Listing { response, done: None });
            }
            last_seen = todo.sequence;
            response.todos.extend(matches(request, todo.status, todo.class).then(|| present_in(state, caller, todo)));
        }
    }
    let wants_done = matches!(request.status(), TodoStatus::Unspecified | TodoStatus::Done);
    let done = wants_done.then(|| (state.key::<Todo>(done_after.unwrap_or("")), size - response.todos.len() + 1));
    Ok(Listing { response, done })
}

fn matches(request: &ListTodosRequest, status: i32, class: i32) -> bool {
    [0, status].contains(&request.status) && [0, class].contains(&request.class)
}

impl Listing {
    /// One more than fits was asked for, to learn whether another page follows.
    pub fn add_done(
        mut self,
        caller: &Caller,
        request: &ListTodosRequest,
        mut done: Vec<Arc<Todo>>,
    ) -> ListTodosResponse {
        if let Some((after, _)) = self.done.filter(|(_, asked)| done.len() == *asked) {
            done.pop();
            let last = done.last().map_or(after.id.as_str(), |last| &last.id);
            self.response.next_page_token = format!("{DONE_PAGES}{last}");
        }
        // A todo may have been finished between the two reads.
        let finished: foldhash::HashSet<_> = done.iter().map(|todo| &todo.id).collect();
        self.response.todos.retain(|todo| !finished.contains(&todo.id));
        let done = done.iter().filter(|todo| matches(request, todo.status, todo.class));
        self.response.todos.extend(done.map(|todo| present(caller, todo, Standing::Done, None)));
        self.response
    }
}
