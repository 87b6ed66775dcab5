//! What a todo's author may write, checked field by field.

use crate::kernel::input::{Path, Problems};
use crate::kernel::limits::{BODY_BYTES, ID_CHARS, OPEN_TODOS, TITLE_CHARS};
use crate::kernel::{Decided, State, gate, monitor, requirement, resume, tier, write_scope};
use crate::proto::{Agent, Priority, Todo, TodoClass, TodoSpec};

/// Checks all but the references to other todos.
pub fn validate(state: &State, problems: &mut Problems, at: Path, spec: &TodoSpec) {
    validate_keeping(state, problems, at, spec, &[]);
}

/// As [`validate`], for a spec that takes over the write scopes of a stored todo. A flaw in one of those is not its
/// author's doing, and must not keep the todo from being edited or followed.
pub fn validate_keeping(state: &State, problems: &mut Problems, at: Path, spec: &TodoSpec, stored_writes: &[String]) {
    if !spec.id.is_empty() {
        problems.id(at.field("id"), &spec.id);
    }
    problems.required(at.field("title"), &spec.title, TITLE_CHARS);
    if spec.body.len() > BODY_BYTES {
        problems.add(at.field("body"), format_args!("has {} bytes; the limit is {BODY_BYTES}", spec.body.len()));
    }
    problems.known::<Priority>(at.field("priority"), spec.priority);
    if spec.after.len() > OPEN_TODOS {
        problems.add(at.field("after"), format_args!("has {} items; the limit is {OPEN_TODOS}", spec.after.len()));
    }
    problems.each(at.field("writes"), &spec.writes, |problems, at, scope| {
        if !stored_writes.contains(scope) {
            write_scope::validate(problems, at, scope);
        }
    });
    problems.each(at.field("needs"), &spec.needs, |problems, at, need| gate::validate_need(problems, at, need));
    problems.each(at.field("capabilities"), &spec.capabilities, |problems, at, name| problems.id(at, name));
    problems.each(at.field("exclude"), &spec.exclude, |problems, at, agent| known_agent(state, problems, at, agent));
    tier::validate(problems, at.field("tier"), spec.tier);
    if !spec.claim.is_empty() {
        known_agent(state, problems, at.field("claim"), &spec.claim);
        if spec.exclude.contains(&spec.claim) {
            problems.add(at.field("claim"), format_args!("{} is excluded from it", spec.claim));
        }
        if tier::is_below(state, &spec.claim, spec.tier) {
            problems.add(at.field("claim"), format_args!("{} has a lower tier than it asks for", spec.claim));
        }
    }
    known_check(state, problems, at.field("check"), &spec.check);
    problems.each(at.field("covers"), &spec.covers, |problems, at, id| {
        if requirement::condition(state, id).is_none() {
            problems.unknown(at, "acceptance condition", id);
        }
    });
    problems.each(at.field("uses"), &spec.uses, |_, _, _| {});
    if let Some(condition) = &spec.resume_when {
        resume::validate(problems, at.field("resume_when"), condition);
    }
    validate_class(state, problems, at, spec);
}

fn validate_class(state: &State, problems: &mut Problems, at: Path, spec: &TodoSpec) {
    problems.known::<TodoClass>(at.field("class"), spec.class);
    match (class_of(spec), &spec.gate, &spec.monitor) {
        (TodoClass::Gate, Some(gate), None) => gate::validate(state, problems, at, spec, gate),
        (TodoClass::Monitor, None, Some(monitor)) => monitor::validate(state, problems, at.field("monitor"), monitor),
        (TodoClass::Gate, None, None) => problems.add(at.field("gate"), "is required for a gate"),
        (TodoClass::Monitor, None, None) => problems.add(at.field("monitor"), "is required for a monitor"),
        (_, None, None) => {}
        _ => problems.add(at.field("class"), "only a gate has `gate`, and only a monitor has `monitor`"),
    }
}

pub fn class_of(spec: &TodoSpec) -> TodoClass {
    match spec.class() {
        TodoClass::Unspecified if spec.gate.is_some() => TodoClass::Gate,
        TodoClass::Unspecified if spec.monitor.is_some() => TodoClass::Monitor,
        TodoClass::Unspecified => TodoClass::Advancement,
        class => class,
    }
}

pub fn priority_of(spec: &TodoSpec) -> Priority {
    match spec.priority() {
        Priority::Unspecified => Priority::P2,
        priority => priority,
    }
}

pub fn known_agent(state: &State, problems: &mut Problems, at: Path, agent: &str) {
    if state.get::<Agent>(agent).is_none() {
        problems.unknown(at, "agent", agent);
    }
}

pub fn known_check(state: &State, problems: &mut Problems, at: Path, name: &str) {
    if !name.is_empty() && state.check_named(name).is_none() {
        let shown = if name.chars().nth(ID_CHARS).is_none() { format!("{name:?}") } else { "of that name".into() };
        let advice = "give the command a name under [checks] in the plan, and use that name";
        problems.add(at, format_args!("there is no check {shown}; {advice}"));
    }
}

/// The spec that would make this todo again.
pub fn of(state: &State, todo: &Todo) -> Decided<TodoSpec> {
    Ok(TodoSpec {
        id: todo.id.clone(),
        title: todo.title.clone(),
        body: state.body(todo)?,
        class: todo.class,
        priority: todo.priority,
        after: todo.after.clone(),
        writes: todo.writes.clone(),
        needs: todo.needs.clone(),
        check: todo.check.clone(),
        capabilities: todo.capabilities.clone(),
        tier: todo.tier,
        exclude: registered(state, &todo.exclude),
        covers: covered(state, todo),
        uses: todo.uses.clone(),
        gate: todo.gate.as_deref().cloned(),
        monitor: todo.monitor.as_deref().cloned(),
        ..TodoSpec::default()
    })
}

/// Leaves out conditions that have been dropped.
pub fn covered(state: &State, todo: &Todo) -> Vec<String> {
    todo.covers.iter().filter(|id| requirement::condition(state, id).is_some()).cloned().collect()
}

/// Leaves out agents that have been removed.
pub fn registered(state: &State, agents: &[String]) -> Vec<String> {
    agents.iter().filter(|agent| state.get::<Agent>(agent).is_some()).cloned().collect()
}

/// Keeps the first of each, in order.
pub fn distinct<'a>(items: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut seen = foldhash::HashSet::default();
    items.into_iter().filter(|item| seen.insert(*item)).cloned().collect()
}
