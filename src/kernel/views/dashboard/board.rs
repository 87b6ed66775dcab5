//! Todos by standing.

use std::collections::BTreeMap;

use super::{card, find_all};
use crate::kernel::views::{Asking, todos};
use crate::kernel::{Decided, State};
use crate::proto::get_board_response::Column;
use crate::proto::*;

const CARDS_PER_COLUMN: usize = 20;

/// What is happening or needs a person comes first.
pub(super) const UNFINISHED: [Standing; 12] = {
    use Standing::*;
    [Running, Asking, Blocked, Held, Gated, Retrying, Candidate, Due, Ready, Watching, Deferred, Waiting]
};

/// Up to `count` todos that the index files under a standing, by priority and age.
pub(super) fn first_of(state: &State, standing: Standing, count: usize) -> Vec<&Todo> {
    let (index, queue) = (&state.index, state.index.standings.queue(standing));
    let mut todos: Vec<_> = match standing {
        Standing::Running => index.expiries.iter().filter_map(|(_, work)| state.get::<Todo>(work)).collect(),
        Standing::Asking => index.standings.asking.iter().filter_map(|age| index.by_age.get(age)).take(count).collect(),
        _ => queue.kinds().take(count).flat_map(|first| queue.of_kind(first).take(count)).collect(),
    };
    todos.sort_unstable_by_key(|todo| (todo.priority, todo.sequence));
    todos.into_iter().take(count).map(|todo| &**todo).collect()
}

/// `lately_finished` is newest first.
pub fn board(Asking { state, .. }: Asking, lately_finished: &[&str]) -> Decided<GetBoardResponse> {
    let mut columns = BTreeMap::<Standing, Column>::new();
    for standing in UNFINISHED {
        let is_gated_globally = standing == Standing::Ready && state.index.gates.on_agent("").is_some();
        let counted_as = if is_gated_globally { Standing::Gated } else { standing };
        columns.entry(counted_as).or_default().count += state.index.standings.count(standing);
        for todo in first_of(state, standing, CARDS_PER_COLUMN) {
            columns.entry(counted_as).or_default().cards.push(card(state, todo));
        }
    }
    let mut done = find_all(state, lately_finished.iter().copied())?;
    done.retain(|todo| todo.gate.is_none() && todos::standing(state, todo) == Standing::Done);
    let (head, cards) = (&state.head, done.into_iter().map(|todo| card(state, todo)).collect());
    columns.insert(Standing::Done, Column { standing: 0, count: head.verified + head.unverified + head.closed, cards });

    let columns = columns.into_iter().filter(|(_, column)| column.count > 0).map(|(standing, mut column)| {
        column.cards.truncate(CARDS_PER_COLUMN);
        Column { standing: standing.into(), ..column }
    });
    Ok(GetBoardResponse { columns: columns.collect() })
}
