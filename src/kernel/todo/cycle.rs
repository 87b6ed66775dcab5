//! Refuses work that waits for itself, through dependencies, handoffs, gates or resume conditions.

use foldhash::HashMap;

use super::add::Listed;
use crate::kernel::input::{Path, invalid};
use crate::kernel::{Decided, State, resume};
use crate::proto::Todo;

/// How many of a cycle's todos are shown.
const SHOWN: usize = 12;

/// Looks for a cycle through the todos that a request added or changed, and blames the spec that closes it.
pub fn check<'a>(
    state: &State,
    field: Path,
    changed: impl Iterator<Item = (&'a str, Listed<'a>)> + Clone,
) -> Decided<()> {
    let Some(mut cycle) = find(state, changed.clone().map(|(id, _)| id)) else { return Ok(()) };
    let specs: HashMap<_, _> = changed.collect();
    let next = |at: usize| cycle[(at + 1) % cycle.len()];
    let edges = (0..cycle.len()).filter_map(|at| {
        let (index, spec) = specs.get(cycle[at])?;
        Some((spec.after.iter().position(|first| first == next(at)), *index, at))
    });
    let (edge, index, start) = edges.max_by_key(|(edge, index, _)| (edge.is_some(), *index)).unwrap_or_default();
    cycle.rotate_left(start);
    let spec = field.item(index);
    match edge {
        Some(edge) => invalid(spec.field("after").item(edge), describe(&cycle)),
        None => invalid(spec, describe(&cycle)),
    }
}

/// For a change that is not a spec.
pub fn check_one(state: &State, field: &str, id: &str) -> Decided<()> {
    find(state, [id].into_iter()).map_or(Ok(()), |cycle| invalid(field, describe(&cycle)))
}

fn describe(cycle: &[&str]) -> String {
    let shown = cycle[..cycle.len().min(SHOWN)].join(" -> ");
    let rest = if cycle.len() > SHOWN { format!(" -> ({} more)", cycle.len() - SHOWN) } else { String::new() };
    format!("makes a cycle: {shown}{rest} -> {}", cycle[0])
}

/// A depth-first search with its own stack, since a chain may be 100,000 long.
fn find<'s, 'r>(state: &'s State, roots: impl Iterator<Item = &'r str>) -> Option<Vec<&'s str>> {
    let mut on_path: HashMap<&str, bool> = HashMap::default();
    for root in roots.filter_map(|id| state.get::<Todo>(id)).filter(|todo| is_awaited(state, todo)) {
        if on_path.contains_key(root.id.as_str()) {
            continue;
        }
        on_path.insert(&root.id, true);
        let mut path = vec![(root.id.as_str(), waits_for(state, root))];
        while let Some((id, firsts)) = path.last_mut() {
            let Some(first) = firsts.next() else {
                on_path.insert(id, false);
                path.pop();
                continue;
            };
            match on_path.get(first.id.as_str()) {
                Some(true) => return Some(path.iter().map(|(id, _)| *id).skip_while(|id| *id != first.id).collect()),
                Some(false) => {}
                None => {
                    on_path.insert(&first.id, true);
                    path.push((&first.id, waits_for(state, first)));
                }
            }
        }
    }
    None
}

/// A todo that nothing waits for is on no cycle, so adding to the end of a long chain searches nothing.
fn is_awaited(state: &State, todo: &Todo) -> bool {
    state.index.dependants.has(&todo.id)
        || !todo.unblocks.is_empty()
        || todo.gate.is_some()
        || state.index.awaiting.has(&resume::todo_trigger(&todo.id))
        || state.index.awaiting.has(&resume::monitor_trigger(&todo.id))
}

fn waits_for<'s>(state: &'s State, todo: &'s Todo) -> impl Iterator<Item = &'s Todo> {
    let handoffs = state.index.handoffs.of(&todo.id).map(|id| id.as_str());
    let gates = state.index.gates.all_on_todo(&state.open, todo).map(|id| id.as_str());
    let resumed_by = todo.resume_when.as_ref().filter(|_| !todo.candidate).and_then(resume::named_todo);
    let ids = todo.after.iter().map(String::as_str).chain(handoffs).chain(gates).chain(resumed_by);
    ids.filter_map(|id| state.get::<Todo>(id)).map(|todo| &**todo)
}
