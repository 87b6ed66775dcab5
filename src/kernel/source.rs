//! Declared source chains. That a todo was completed is history; whether its evidence can be used is asked anew.

use super::input::{Path, Problems, invalid};
use super::limits::{CHAIN_DEPTH, CHAIN_TODOS};
use super::todo::{amend, lifecycle};
use super::{Decided, Id, State, Tx, requirement};
use crate::proto::*;

/// Works out every todo that `id` uses, directly or not, through whatever has replaced one.
pub fn trace(tx: &mut Tx, id: &str) -> Decided<()> {
    let (mut chain, mut level) = (Vec::<String>::new(), tx.todo(id)?.uses.clone());
    let mut foundations = Vec::new();
    for _ in 0..CHAIN_DEPTH {
        tx.require::<Todo>(level.iter().map(String::as_str))?;
        let mut next = Vec::new();
        for named in &level {
            for source in lifecycle::standing_in_for(tx, named)? {
                if source.id != id && !chain.contains(&source.id) {
                    chain.push(source.id.clone());
                    next.extend(source.uses.iter().cloned());
                    foundations.extend(source.chain.iter().filter(|_| stands(&source)).cloned());
                }
            }
        }
        level = next;
        if chain.len() > CHAIN_TODOS {
            break;
        }
    }
    if chain.len() > CHAIN_TODOS || level.iter().any(|deeper| !chain.contains(deeper)) {
        return invalid(
            "uses",
            format_args!("{id} would rest on more than {CHAIN_TODOS} todos, or more than {CHAIN_DEPTH} deep"),
        );
    }
    tx.require::<Todo>(foundations.iter().map(String::as_str))?;
    for foundation in foundations {
        if !chain.contains(&foundation) && is_rolled_back(&*tx.todo(&foundation)?) {
            note_rollback(tx, &foundation);
            chain.push(foundation);
        }
    }
    amend(tx, id, |todo| todo.chain = chain);
    Ok(())
}

/// A successor replaces a source only for work that is still to do. What was built on the old one must be redone too.
fn note_rollback(tx: &mut Tx, id: &str) {
    if tx.get::<SourceFault>(id).is_none() {
        let detail = "it was rolled back, so the completed work that uses it must be too".to_owned();
        set_fault(tx, id, SourceStatus::Changed, detail, Vec::new());
    }
}

/// A todo was superseded or rolled back: what used it now uses its successors, and its own fault is moot.
pub fn replaced(tx: &mut Tx, id: &str) -> Decided<()> {
    if tx.get::<SourceFault>(id).is_some() {
        tx.remove::<SourceFault>(id);
    }
    tx.index.used_by.of(id).cloned().collect::<Vec<Id>>().iter().try_for_each(|user| trace(tx, user))
}

pub fn faults<'a>(state: &'a State, todos: &'a [String]) -> impl Iterator<Item = &'a SourceFault> {
    todos.iter().filter_map(|todo| state.get::<SourceFault>(todo)).map(|fault| &**fault)
}

impl std::fmt::Display for SourceFault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the evidence of {} is {}: {}", self.todo, self.status().short_name(), self.detail)
    }
}

/// What a host can look at again: the attested files and commits of those of `todos` that have any.
pub fn recorded(state: &State, todos: &[String]) -> Decided<Vec<Source>> {
    state.require::<Todo>(todos.iter().map(String::as_str))?;
    let is_anchor =
        |item: &&Evidence| item.attested && matches!(item.kind(), EvidenceKind::File | EvidenceKind::Commit);
    let mut sources = Vec::new();
    for id in todos {
        let todo = state.todo(id)?;
        let evidence: Vec<_> =
            todo.closing.iter().flat_map(|closing| &closing.evidence).filter(is_anchor).cloned().collect();
        sources.extend((stands(&todo) && !evidence.is_empty()).then(|| Source { todo: id.clone(), evidence }));
    }
    Ok(sources)
}

pub fn validate(problems: &mut Problems, at: Path, seen: &[Source]) {
    problems.each(at, seen, |problems, at, source| problems.evidence(at.field("evidence"), &source.evidence));
}

/// Compares what a host sees now with what was recorded. No earlier success counts, and bytes never undo a refutation.
pub fn compare(tx: &mut Tx, todos: &[String], seen: &[Source]) -> Decided<()> {
    for source in recorded(tx, todos)? {
        let seen = || seen.iter().filter(|seen| seen.todo == source.todo).flat_map(|seen| &seen.evidence);
        let fault = source.evidence.iter().find_map(|was| {
            match seen().find(|now| (now.kind, &now.r#ref) == (was.kind, &was.r#ref)) {
                None => Some((SourceStatus::Unavailable, format!("{} could not be read", was.r#ref))),
                Some(now) => (now.anchor != was.anchor)
                    .then(|| (SourceStatus::Changed, format!("{} is in another version", was.r#ref))),
            }
        });
        match (tx.get::<SourceFault>(&source.todo).map(|known| known.status()), fault) {
            (Some(SourceStatus::Refuted), _) | (None, None) => {}
            (known, Some((status, _))) if known == Some(status) => {}
            (_, Some((status, detail))) => set_fault(tx, &source.todo, status, detail, Vec::new()),
            (Some(_), None) => clear(tx, &source.todo),
        }
    }
    Ok(())
}

pub fn set_fault(tx: &mut Tx, todo: &str, status: SourceStatus, detail: String, counterevidence: Vec<Evidence>) {
    let position = tx.next_position();
    let fault = SourceFault { todo: todo.to_owned(), status: status.into(), detail, counterevidence, position };
    tx.log(EventKind::SourceChecked, todo).saying(fault.to_string());
    tx.put::<SourceFault>(todo, fault);
    requirement::work_changed(tx);
}

pub fn clear(tx: &mut Tx, todo: &str) {
    tx.remove::<SourceFault>(todo);
    tx.log(EventKind::SourceChecked, todo).saying("its evidence is current again");
}

fn is_rolled_back(todo: &Todo) -> bool {
    todo.closing.as_ref().is_some_and(|closing| !closing.compensations.is_empty())
}

/// Whether it is completed work that nothing has replaced.
pub fn stands(todo: &Todo) -> bool {
    todo.is_work() && todo.outcome() == Outcome::Completed && !is_rolled_back(todo)
}

/// A todo's chain and, once it is a source in its own right, the todo.
pub fn to_look_at(todo: &Todo) -> Vec<String> {
    todo.chain.iter().chain(stands(todo).then_some(&todo.id)).cloned().collect()
}
