//! Completed work that has left the branch. It holds its dependants until it is back, or the owner has decided.

use std::sync::Arc;

use super::branch;
use crate::kernel::access::Actor;
use crate::kernel::todo::add::Batch;
use crate::kernel::todo::{lifecycle, save, succession};
use crate::kernel::{Decided, State, Tx, requirement, source};
use crate::proto::{Closing, EventKind, Gate, Outcome, Todo, TodoSpec};

const NAMED_IN_TITLE: usize = 2;
const NAMED_IN_BODY: usize = 100;

/// The rest of a sentence that begins with the todo's id.
pub fn explain_hold(state: &State, todo: &Todo) -> Option<String> {
    let first = state.index.lost_predecessor(todo)?;
    Some(format!("is held because the work of {first} has left {}", branch::name(state)))
}

/// Whether the todo counts as done because of a commit on the branch.
fn rests_on_a_commit(todo: &Todo) -> bool {
    source::stands(todo) && todo.closing.as_ref().is_some_and(|closing| closing.landed_commit().is_some())
}

/// Takes in where a host found the work of completed todos: in these commits, or for `missing` nowhere.
pub fn compare(tx: &mut Tx, found: &[(Arc<Todo>, &str)], missing: &[Arc<Todo>]) -> Decided<()> {
    let before = branch::of(tx).map(|branch| branch.lost.clone()).unwrap_or_default();
    let mut back = foldhash::HashSet::default();
    for (todo, commit) in found.iter().filter(|(todo, _)| rests_on_a_commit(todo)) {
        let todo = tx.todo(&todo.id)?;
        set_commit(tx, &todo, Some(commit));
        back.insert(todo.id.clone());
    }
    let mut lost: Vec<_> = before.iter().filter(|id| !back.contains(*id)).cloned().collect();
    for todo in missing.iter().filter(|todo| rests_on_a_commit(todo)) {
        let todo = tx.todo(&todo.id)?;
        if todo.closing.as_ref().is_some_and(|closing| !closing.left_branch) {
            set_commit(tx, &todo, None);
            lost.push(todo.id.clone());
        }
    }
    if lost == before { Ok(()) } else { set_lost(tx, lost) }
}

/// `None` says that its work is not on the branch. Then it no longer counts as done.
fn set_commit(tx: &mut Tx, todo: &Todo, commit: Option<&str>) {
    let mut changed = todo.clone();
    let closing = changed.closing.get_or_insert_default();
    let had_left = std::mem::replace(&mut closing.left_branch, commit.is_none());
    if let Some(commit) = commit {
        closing.set_landed_commit(commit);
    }
    if had_left != closing.left_branch {
        let head = tx.head_mut();
        let done = if closing.verified { &mut head.verified } else { &mut head.unverified };
        if had_left {
            *done += 1;
            head.closed -= 1;
        } else {
            *done -= 1;
            head.closed += 1;
        }
        requirement::note_completion(tx, todo, had_left);
        let news = if had_left { "its work is back on" } else { "its work has left" };
        let news = format!("{news} {}", branch::name(tx));
        tx.log(EventKind::BranchChanged, &todo.id).saying(news);
    }
    if changed != *todo {
        save(tx, changed);
    }
}

/// An answer is bound to the list that the owner saw, so another list gets another question.
fn set_lost(tx: &mut Tx, lost: Vec<String>) -> Decided<()> {
    close_question(tx, "the work that it asked about has changed")?;
    requirement::work_changed(tx);
    let question = if lost.is_empty() { String::new() } else { ask(tx, &lost)? };
    branch::update(tx, |branch| {
        branch.lost = lost;
        branch.question = question;
    });
    Ok(())
}

pub(super) fn close_question(tx: &mut Tx, why: &str) -> Decided<()> {
    let question = branch::of(tx).map(|branch| branch.question.clone()).unwrap_or_default();
    if tx.get::<Todo>(&question).is_none() {
        return Ok(());
    }
    let closing = Closing { actor: "rota".into(), ..lifecycle::closing(tx, Actor::OWNER, Outcome::Dropped, why) };
    lifecycle::finish(tx, Actor::OWNER, &question, closing)
}

fn ask(tx: &mut Tx, lost: &[String]) -> Decided<String> {
    let head = branch::of(tx).map_or("", |branch| &branch.head);
    let name = branch::name(tx);
    let title = format!(
        "The branch no longer has the work of {}. Approve to have it done again, or reject to go on without it",
        some_of(lost, NAMED_IN_TITLE)
    );
    let body = format!(
        "{name} was at {head} when it was last seen. If you put the work back on it, this question goes away; `git \
         for-each-ref refs/rota` shows the last commit that landed. The todos: {}.",
        some_of(lost, NAMED_IN_BODY)
    );
    // No todo needs this scope. The dependants are held by the list itself, which also reaches those added later.
    let gate = Gate { scope: format!("branch:action:{}", tx.next_position()), ..Gate::default() };
    let spec = TodoSpec { title, body, gate: Some(gate), ..TodoSpec::default() };
    let batch = Batch { reuse_twins: false, ..Batch::new(Actor::OWNER, "question") };
    Ok(batch.add(tx, &[spec])?.ids.concat())
}

fn some_of(ids: &[String], most: usize) -> String {
    let named = ids[..ids.len().min(most)].join(", ");
    if ids.len() > most { format!("{named} and {} more", ids.len() - most) } else { named }
}

/// Acts on the owner's answer, if `gate` is the question about lost work.
pub fn follow_answer(tx: &mut Tx, gate: &str, do_again: bool) -> Decided<()> {
    let Some(lost) = branch::of(tx).filter(|branch| branch.question == gate).map(|branch| branch.lost.clone()) else {
        return Ok(());
    };
    if do_again {
        tx.require::<Todo>(lost.iter().map(String::as_str))?;
        let mut todos = lost.iter().map(|id| tx.todo(id)).collect::<Decided<Vec<_>>>()?;
        // Each successor then waits for the successors of those that its todo came after.
        todos.sort_by_key(|todo| todo.closing.as_ref().and_then(|closing| closing.time));
        let reason = format!("its work left {}", branch::name(tx));
        for todo in todos {
            let body = tx.body(&todo)?;
            let again = TodoSpec { title: todo.title.clone(), body, after: todo.after.clone(), ..TodoSpec::default() };
            succession::roll_back(tx, Actor::OWNER, &todo, (&reason, Vec::new()), Some(&again))?;
        }
    }
    set_lost(tx, Vec::new())
}

/// A todo that was rolled back has a successor, so nothing is left to ask about it.
pub fn follow_rollback(tx: &mut Tx, id: &str) -> Decided<()> {
    let lost = branch::of(tx).map_or(&[][..], |branch| &branch.lost);
    let rest: Vec<_> = lost.iter().filter(|todo| *todo != id).cloned().collect();
    if rest.len() == lost.len() { Ok(()) } else { set_lost(tx, rest) }
}
