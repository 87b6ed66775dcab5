//! Which todos have spent most. It is kept as turns are charged, since ranking later would read the whole history.

use std::cmp::Reverse;

use super::Tx;
use super::limits::RANKED_TODOS;
use crate::proto::ranking::Place;
use crate::proto::{Ranking, Tally, Todo};

pub type Weight = (u64, u64, u64);

/// Orders spend by cost, then tokens, then turns. Costs are never negative, so their bits sort as they do.
pub fn weight(spent: Option<Tally>) -> Weight {
    let Tally { cost_usd, tokens, attempts, .. } = spent.unwrap_or_default();
    (cost_usd.abs().to_bits(), tokens, attempts)
}

/// What the todo has spent once `charged` is added. The ranking is written only if that earns it a place.
pub fn charge(tx: &mut Tx, todo: &Todo, charged: Tally) -> Tally {
    let spent = todo.spent.unwrap_or_default() + charged;
    let last = tx.get::<Ranking>("").and_then(|ranking| ranking.places.get(RANKED_TODOS - 1));
    if charged != Tally::default() && weight(Some(spent)) > weight(last.and_then(|last| last.spent)) {
        tx.update::<Ranking>("", |Ranking { places }| {
            places.retain(|place| place.todo != todo.id);
            places.push(Place { todo: todo.id.clone(), spent: Some(spent) });
            places.sort_by_key(|place| Reverse(weight(place.spent)));
            places.truncate(RANKED_TODOS);
        });
    }
    spent
}
