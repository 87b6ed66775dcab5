//! Adding todos: a batch is checked as a whole, so its members may name each other.

use std::sync::Arc;

use foldhash::HashMap;

use super::spec::{self, distinct};
use super::{UNFINISHED, check_may_change, check_status, cycle, lifecycle, save, set_body, twin};
use crate::kernel::access::Actor;
use crate::kernel::input::{Path, Problems};
use crate::kernel::limits::OPEN_TODOS;
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, State, Tx, intent, monitor, replan, requirement, resume, source};
use crate::proto::resume_condition::When;
use crate::proto::{Claim, EventKind, Mark, Outcome, Todo, TodoClass, TodoSpec, TodoStatus};

/// A spec with its place in the request.
pub type Listed<'a> = (usize, &'a TodoSpec);

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub actor: Actor<'a>,
    /// The request's list of specs.
    pub field: Path<'a>,
    /// The todo that they succeed, if any.
    pub follows: &'a str,
    /// A [`twin`] stands in for a spec with no id.
    pub reuse_twins: bool,
}

#[derive(Default)]
pub struct Added {
    /// One for each spec.
    pub ids: Vec<String>,
    pub twins: Vec<String>,
}

impl<'a> Batch<'a> {
    pub fn new(actor: Actor<'a>, field: &'static str) -> Self {
        Self { actor, field: Path::Root(field), follows: "", reuse_twins: true }
    }

    pub fn add(self, tx: &mut Tx, specs: &[TodoSpec]) -> Decided<Added> {
        if specs.is_empty() {
            return Ok(Added::default());
        }
        let listed: Vec<_> = specs.iter().enumerate().collect();
        let mut problems = Problems::default();
        self.validate(tx, &mut problems, &listed)?;
        problems.finish()?;
        let added = self.insert(tx, &listed)?;
        cycle::check(tx, self.field, added.ids.iter().map(String::as_str).zip(listed))?;
        Ok(added)
    }

    pub fn validate(self, state: &State, problems: &mut Problems, specs: &[Listed]) -> Decided<()> {
        if state.count::<Todo>() + specs.len() > OPEN_TODOS + usize::from(!self.follows.is_empty()) {
            refuse!(LimitExceeded, "a goal may hold {OPEN_TODOS} unfinished todos; finish some first");
        }
        let own_ids = specs.iter().map(|(_, spec)| spec.id.as_str()).filter(|id| !id.is_empty());
        state.require::<Todo>(own_ids.chain(specs.iter().flat_map(|(_, spec)| references(spec))))?;
        let signals: Vec<_> = specs.iter().filter_map(|(_, spec)| resume::signal_mark(condition(spec)?)).collect();
        state.require::<Mark>(signals.iter().map(String::as_str))?;

        let stored_writes = self.followed(state)?.map(|todo| writes_handed_on(&todo)).unwrap_or_default();
        let mut batch = HashMap::default();
        for &(index, spec) in specs {
            let at = self.field.item(index);
            spec::validate_keeping(state, problems, at, spec, &stored_writes);
            if spec.id.is_empty() {
                continue;
            }
            let taken = |todo: &&Arc<Todo>| !self.actor.is_owner || todo.outcome() != Outcome::Withdrawn;
            if batch.insert(spec.id.as_str(), spec).is_some() || state.find::<Todo>(&spec.id)?.filter(taken).is_some() {
                problems.add(at.field("id"), format_args!("there is already a todo {:?}", spec.id));
            }
        }
        specs
            .iter()
            .try_for_each(|&(index, spec)| validate_references(state, problems, self.field.item(index), spec, &batch))
    }

    /// Writes specs that are valid, without looking for cycles.
    pub fn insert(self, tx: &mut Tx, specs: &[Listed]) -> Decided<Added> {
        let chosen = specs.iter().filter_map(|(_, spec)| spec.id.strip_prefix('t')?.parse::<u32>().ok()).max();
        tx.head_mut().last_todo_number = tx.head.last_todo_number.max(chosen.map_or(0, u64::from));

        let mut added = Added::default();
        let mut new = Vec::new();
        let mut unlinked = twin::Unlinked::default();
        for &(_, spec) in specs {
            let draft = self.draft(tx, spec)?;
            if self.reuse_twins
                && spec.id.is_empty()
                && let Some(twin) = twin::find(tx, &draft, spec, &unlinked)?
            {
                added.twins.push(twin.clone());
                added.ids.push(twin);
                continue;
            }
            let id = self.create(tx, draft, &spec.body, specs)?;
            if let Some(condition) = &spec.resume_when {
                unlinked.insert(id.clone(), condition);
            }
            added.ids.push(id.clone());
            new.push((id, spec));
        }
        // Only now does every member of the batch exist.
        for (id, spec) in new {
            self.link(tx, &id, spec)?;
        }
        Ok(added)
    }

    /// The todo that a spec describes, before it has a body, an age or a made id.
    fn draft(self, tx: &Tx, spec: &TodoSpec) -> Decided<Todo> {
        let mut todo = Todo {
            id: spec.id.clone(),
            title: spec.title.clone(),
            class: spec::class_of(spec).into(),
            priority: spec::priority_of(spec).into(),
            status: TodoStatus::Open.into(),
            after: distinct(spec.after.iter().chain(&spec.uses)),
            uses: distinct(&spec.uses),
            covers: distinct(&spec.covers),
            writes: distinct(&spec.writes),
            needs: crate::kernel::gate::canonical_needs(&spec.needs),
            check: spec.check.clone(),
            capabilities: distinct(&spec.capabilities),
            tier: spec.tier,
            exclude: distinct(&spec.exclude),
            claim: (!spec.claim.is_empty()).then(|| Claim { agent: spec.claim.clone(), lapses_at: None }),
            unblocks: spec.unblocks.clone(),
            gate: spec.gate.as_ref().map(|gate| Box::new(crate::kernel::gate::canonical(gate))),
            monitor: spec.monitor.as_ref().map(|monitor| Box::new(monitor::fixed_in_time(monitor, tx.now))),
            author: if self.actor.is_owner { String::new() } else { self.actor.agent.to_owned() },
            follows: self.follows.to_owned(),
            ..Todo::default()
        };
        if todo.is_work() && !self.actor.is_owner && !self.inherits_writes(tx)? {
            todo.writes = intent::permitted_writes(tx, todo.writes)?;
        }
        Ok(todo)
    }

    fn create(self, tx: &mut Tx, mut todo: Todo, body: &str, batch: &[Listed]) -> Decided<String> {
        todo.sequence = tx.next_sequence();
        if todo.id.is_empty() {
            todo.id = made_id(tx, batch)?;
        } else if let Some(withdrawn) = tx.find::<Todo>(&todo.id)?.cloned() {
            (todo.version, todo.spent) = (withdrawn.version, withdrawn.spent);
            lifecycle::take_back_withdrawal(tx, &withdrawn);
        }
        if todo.gate.is_none() {
            let head = tx.head_mut();
            head.planned_by_owner |= self.actor.is_owner && !head.has_had_work;
            head.has_had_work = true;
            requirement::work_changed(tx);
        }
        set_body(tx, &mut todo, body);
        let kind = if todo.gate.is_some() { EventKind::GateOpened } else { EventKind::TodoAdded };
        tx.log(kind, &todo.id).by(self.actor.agent).saying(&todo.title);
        let id = todo.id.clone();
        save(tx, todo);
        Ok(id)
    }

    /// A successor keeps within the write scopes of the work that it follows, if that has any.
    fn inherits_writes(self, state: &State) -> Decided<bool> {
        Ok(self.followed(state)?.is_some_and(|todo| todo.is_work() && !todo.writes.is_empty()))
    }

    fn followed(self, state: &State) -> Decided<Option<Arc<Todo>>> {
        if self.follows.is_empty() { Ok(None) } else { state.todo(self.follows).map(Some) }
    }

    fn link(self, tx: &mut Tx, id: &str, spec: &TodoSpec) -> Decided<()> {
        // A monitor has ended by now if it was to watch until an earlier member of the batch ended.
        if tx.get::<Todo>(id).is_none() {
            return Ok(());
        }
        resolve_dependencies(tx, id)?;
        if !spec.uses.is_empty() {
            source::trace(tx, id)?;
        }
        if !spec.unblocks.is_empty() {
            let blocked = tx.todo(&spec.unblocks)?;
            check_status(&blocked, "handed off", &UNFINISHED)?;
            if self.follows.is_empty() || tx.todo(self.follows)?.unblocks != spec.unblocks {
                check_may_change(tx, self.actor, &blocked, 0)?;
            }
            super::succession::start_handoff(tx, self.actor, id, &blocked)?;
        }
        match &spec.resume_when {
            Some(condition) => lifecycle::defer(tx, self.actor, id, condition)?,
            None if spec.monitor.is_some() => resume::look_now(tx, id)?,
            None if !self.actor.is_owner => replan::check_waits_for_monitor(tx, self.actor.agent, id),
            None => {}
        }
        Ok(())
    }
}

/// The scopes that a todo's successors may get from it: its own, and for a monitor those of the todos that it adds.
fn writes_handed_on(todo: &Todo) -> Vec<String> {
    let on_change = todo.monitor.iter().flat_map(|monitor| &monitor.on_change);
    todo.writes.iter().chain(on_change.flat_map(|spec| &spec.writes)).cloned().collect()
}

/// Made ids stay above every `tN` of 32 bits that anyone chose, so until they are larger they need no look-up.
fn made_id(tx: &mut Tx, batch: &[Listed]) -> Decided<String> {
    loop {
        tx.head_mut().last_todo_number += 1;
        let id = format!("t{}", tx.head.last_todo_number);
        let is_small = u32::try_from(tx.head.last_todo_number).is_ok();
        if is_small || tx.find::<Todo>(&id)?.is_none() && batch.iter().all(|(_, spec)| spec.id != id) {
            return Ok(id);
        }
    }
}

fn condition(spec: &TodoSpec) -> Option<&crate::proto::ResumeCondition> {
    spec.resume_when.as_ref().or_else(|| spec.monitor.as_ref()?.until.as_ref())
}

/// Every todo that a spec names.
pub fn references(spec: &TodoSpec) -> impl Iterator<Item = &str> {
    let conditions = spec.resume_when.iter().chain(spec.monitor.iter().flat_map(|monitor| &monitor.until));
    let gated = spec.gate.iter().flat_map(|gate| &gate.todos);
    let named = spec
        .after
        .iter()
        .chain(&spec.uses)
        .chain(gated)
        .chain([&spec.unblocks].into_iter().filter(|id| !id.is_empty()));
    named.map(String::as_str).chain(conditions.filter_map(resume::named_todo))
}

pub fn validate_references(
    state: &State,
    problems: &mut Problems,
    at: Path,
    spec: &TodoSpec,
    batch: &HashMap<&str, &TodoSpec>,
) -> Decided<()> {
    let mut check = |at: Path, id: &str, monitor: bool| -> Decided<()> {
        let class = match batch.get(id) {
            Some(spec) => Some(spec::class_of(spec)),
            None => state.find::<Todo>(id)?.map(|todo| todo.class()),
        };
        if class.is_none() || monitor && class != Some(TodoClass::Monitor) {
            problems.unknown(at, if monitor { "monitor" } else { "todo" }, id);
        }
        Ok(())
    };
    for (index, first) in spec.after.iter().enumerate() {
        check(at.field("after").item(index), first, false)?;
    }
    for (index, gated) in spec.gate.iter().flat_map(|gate| &gate.todos).enumerate() {
        check(at.field("gate").field("todos").item(index), gated, false)?;
    }
    for (index, source) in spec.uses.iter().enumerate() {
        check(at.field("uses").item(index), source, false)?;
    }
    if !spec.unblocks.is_empty() {
        check(at.field("unblocks"), &spec.unblocks, false)?;
    }
    let monitor = at.field("monitor");
    let until = spec.monitor.as_ref().and_then(|monitor| monitor.until.as_ref());
    for (at, condition) in [(at.field("resume_when"), spec.resume_when.as_ref()), (monitor.field("until"), until)] {
        match condition.and_then(|condition| condition.when.as_ref()) {
            Some(When::Todo(id)) => check(at, id, false)?,
            Some(When::Monitor(id)) => check(at, id, true)?,
            _ => {}
        }
    }
    Ok(())
}

/// Points a todo's `after` at whatever has replaced a finished todo, and notes those that were never completed.
pub fn resolve_dependencies(tx: &mut Tx, id: &str) -> Decided<()> {
    let todo = tx.todo(id)?;
    if todo.unmet.is_empty() && todo.after.iter().all(|first| tx.get::<Todo>(first).is_some()) {
        return Ok(());
    }
    tx.require::<Todo>(todo.after.iter().map(String::as_str))?;
    let (mut after, mut unmet) = (Vec::new(), Vec::new());
    for first in &todo.after {
        for first in lifecycle::standing_in_for(tx, first)? {
            if first.closing.is_some() && !lifecycle::satisfies(first.outcome()) {
                unmet.push(first.id.clone());
            }
            after.push(first.id.clone());
        }
    }
    let (after, unmet) = (distinct(&after), distinct(&unmet));
    if (&after, &unmet) != (&todo.after, &todo.unmet) {
        save(tx, Todo { after, unmet, ..Todo::clone(&todo) });
    }
    Ok(())
}
