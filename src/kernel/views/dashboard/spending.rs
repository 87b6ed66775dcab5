//! Spend over time, by agent and by todo.

use std::cmp::Reverse;

use super::{card, find_all};
use crate::kernel::views::Asking;
use crate::kernel::{Decided, budget, ranking};
use crate::proto::get_spending_response::{Period, Share};
use crate::proto::*;

const SHOWN_AGENTS: usize = 20;

pub fn spending(Asking { state, caller, now }: Asking, request: &GetSpendingRequest) -> Decided<GetSpendingResponse> {
    let who = request.agent.as_str();
    if who != budget::GOAL {
        caller.agent(state, who)?;
    }
    let places = state.get::<Ranking>("").map_or(&[][..], |ranking| &ranking.places);
    let todos = find_all(state, places.iter().map(|place| place.todo.as_str()))?;
    // A meter outlives its agent, and so does its share of the goal's spend.
    let mut meters = state.all::<Meter>();
    meters.retain(|(id, _)| *id != budget::GOAL && caller.covers(state, id));
    meters.sort_by_key(|(_, meter)| Reverse(ranking::weight(meter.lifetime)));
    let share = |id: &str| Share { agent: id.to_owned(), spend: Some(budget::spend(state, id, now)) };
    let spend = budget::spend(state, who, now);
    Ok(GetSpendingResponse {
        periods: budget::buckets(state, who).map(|&Bucket { ends_at, tally }| Period { ends_at, tally }).collect(),
        period: spend.budget.map(budget::bucket_width),
        spend: Some(spend),
        agents: meters.into_iter().take(SHOWN_AGENTS).map(|(id, _)| share(id)).collect(),
        todos: todos.into_iter().map(|todo| card(state, todo)).collect(),
    })
}
