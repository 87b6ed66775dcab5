//! Spend over time, by agent and by todo.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{card, find_all};
use crate::kernel::views::Asking;
use crate::kernel::{Caller, Decided, State, budget, ranking};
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
    let share = |id: &str| Share { agent: id.to_owned(), spend: Some(budget::spend(state, id, now)) };
    let spend = budget::spend(state, who, now);
    Ok(GetSpendingResponse {
        periods: budget::buckets(state, who).map(|&Bucket { ends_at, tally }| Period { ends_at, tally }).collect(),
        period: spend.budget.map(budget::bucket_width),
        spend: Some(spend),
        agents: top_spenders(state, caller).into_iter().map(share).collect(),
        todos: todos.into_iter().map(|todo| card(state, todo)).collect(),
    })
}

/// Of the agents that the caller may see. A meter outlives its agent, and so does its share of the goal's spend.
fn top_spenders<'a>(state: &'a State, caller: &'a Caller) -> Vec<&'a str> {
    let named = &caller.token().agents;
    if named.is_empty() {
        return state.index.spenders.iter().take(SHOWN_AGENTS).map(|(_, id)| id.as_str()).collect();
    }
    let metered =
        named.iter().filter(|id| caller.covers(state, id)).filter_map(|id| Some((state.get::<Meter>(id)?, id)));
    let ranked: BTreeSet<_> = metered.map(|(meter, id)| (Reverse(ranking::weight(meter.lifetime)), id)).collect();
    ranked.into_iter().take(SHOWN_AGENTS).map(|(_, id)| id.as_str()).collect()
}
