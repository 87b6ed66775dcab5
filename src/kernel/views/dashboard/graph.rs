//! As much of the work graph as can be drawn and read.

use std::collections::{BTreeMap, VecDeque};

use super::board::{UNFINISHED, first_of};
use super::{card, find_all};
use crate::kernel::views::Asking;
use crate::kernel::{Decided, State};
use crate::proto::*;

const CARDS: usize = 60;
const LINKS: usize = 4 * CARDS;
/// The rest of the room is for done todos.
const UNFINISHED_CARDS: usize = 45;
/// So that one crowded standing, or one todo with many neighbours, leaves room for the others.
const FAIR_SHARE: usize = 8;
/// How much of one todo's `after` is looked at.
const SCANNED: usize = 1_000;

type Shown<'s> = BTreeMap<&'s str, &'s Todo>;

/// `lately_finished` is newest first.
pub fn graph(Asking { state, .. }: Asking, around: &str, lately_finished: &[&str]) -> Decided<GetGraphResponse> {
    let centre = if around.is_empty() { None } else { Some(state.todo(around)?) };
    let mut shown = match &centre {
        Some(centre) => nearest(state, vec![centre]),
        None if state.count::<Todo>() <= UNFINISHED_CARDS => {
            state.index.by_age.values().map(|todo| (todo.id.as_str(), &**todo)).collect()
        }
        None => nearest(state, UNFINISHED.iter().flat_map(|&of| first_of(state, of, FAIR_SHARE)).collect()),
    };
    let before = shown.values().flat_map(|todo| earlier(state, todo).take(FAIR_SHARE)).map(|(id, _)| id);
    let after = centre.iter().flat_map(|centre| &centre.closing).flat_map(|closing| &closing.successors);
    let lately = lately_finished.iter().copied().filter(|_| centre.is_none());
    let others = before.chain(after.map(String::as_str)).chain(lately);
    let done: Vec<_> = others.filter(|id| state.get::<Todo>(id).is_none()).take(2 * CARDS).collect();
    for todo in find_all(state, done.into_iter())? {
        if shown.len() < CARDS {
            shown.insert(&todo.id, todo);
        }
    }

    let mut todos: Vec<_> = shown.values().copied().collect();
    todos.sort_unstable_by_key(|todo| todo.sequence);
    Ok(GetGraphResponse {
        links: todos.iter().flat_map(|todo| links_to(state, todo, &shown)).take(LINKS).collect(),
        more: (state.count::<Todo>() - todos.iter().filter(|todo| todo.closing.is_none()).count()) as u64,
        cards: todos.into_iter().map(|todo| card(state, todo)).collect(),
    })
}

/// The seeds, then their unfinished neighbours, breadth first.
fn nearest<'s>(state: &'s State, seeds: Vec<&'s Todo>) -> Shown<'s> {
    let (mut shown, mut queue) = (Shown::new(), VecDeque::from(seeds));
    while let Some(todo) = queue.pop_front().filter(|_| shown.len() < UNFINISHED_CARDS) {
        if shown.insert(&todo.id, todo).is_none() {
            let open = |id: &str| state.get::<Todo>(id).map(|todo| &**todo);
            queue.extend(earlier(state, todo).filter_map(|(id, _)| open(id)).take(FAIR_SHARE));
            queue.extend(later(state, todo).filter_map(open).take(FAIR_SHARE));
        }
    }
    shown
}

/// What comes before a todo, whether finished or not.
fn earlier<'s>(state: &'s State, todo: &'s Todo) -> impl Iterator<Item = (&'s str, LinkKind)> {
    let index = &state.index;
    let asked = index.gates.all_on_todo(&state.open, todo).map(|gate| gate.as_str());
    let answered = todo.history.iter().flat_map(|history| &history.answers).map(|answer| answer.gate.as_str());
    let follows = Some(todo.follows.as_str()).filter(|id| !id.is_empty());
    (asked.chain(answered).map(|id| (id, LinkKind::Gate)))
        .chain(index.handoffs.of(&todo.id).map(|id| (id.as_str(), LinkKind::Handoff)))
        .chain(todo.after.iter().map(|id| (id.as_str(), LinkKind::After)))
        .take(SCANNED)
        .chain(follows.map(|id| (id, LinkKind::Successor)))
}

fn later<'s>(state: &'s State, todo: &'s Todo) -> impl Iterator<Item = &'s str> {
    let gated = todo.gate.iter().flat_map(|gate| state.index.gates.reach(gate));
    let successors = todo.closing.iter().flat_map(|closing| &closing.successors);
    let named = gated.chain(successors.chain([&todo.unblocks]).map(String::as_str));
    named.chain(state.index.dependants.of(&todo.id).map(|id| id.as_str()))
}

fn links_to(state: &State, todo: &Todo, shown: &Shown) -> Vec<Link> {
    let mut firsts: Vec<_> = earlier(state, todo).filter(|(id, _)| shown.contains_key(id)).collect();
    firsts.sort_unstable();
    firsts.dedup_by_key(|(id, _)| *id);
    firsts
        .into_iter()
        .map(|(first, kind)| Link { first: first.into(), then: todo.id.clone(), kind: kind.into() })
        .collect()
}
