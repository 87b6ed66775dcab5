//! The directory: what each agent holds, joined with what its providers say. Presence is an argument, and decides nothing.

pub mod provider;
pub mod rollup;
mod touched;
mod wait;

use std::cmp::Reverse;
use std::sync::Arc;

pub use self::touched::Touched;
pub use self::wait::Wait;
use super::Asking;
use crate::kernel::{Caller, Decided, Id, State, input};
use crate::proto::*;

const SHOWN_CLAIMS: usize = 10;

/// What the providers of an agent say of it now.
pub type Reports<'a> = &'a dyn Fn(&Agent) -> Vec<Presence>;

pub fn list(asking: Asking, request: &ListPeersRequest, reports: Reports) -> Decided<ListPeersResponse> {
    let Asking { state, caller, .. } = asking;
    caller.check_current(state, &request.goal)?;
    let (agents, next_page_token) = match request.agent.as_str() {
        "" => input::page_in(&state.index.roster.all, &request.page)?,
        named => (vec![state.agent(named)?], String::new()),
    };
    let peers = agents.into_iter().map(|agent| shown(caller, row(state, agent, reports(agent)))).collect();
    Ok(ListPeersResponse { peers, next_page_token, cursor: Some(state.cursor()) })
}

/// The goal's incarnation, which a subscription must not outlive.
pub(super) fn watch(asking: Asking, _: &WatchPeersRequest) -> Decided<u64> {
    Ok(asking.state.goal().incarnation)
}

/// The row of each agent named, or of every agent for `None`. An agent that is not registered has none.
pub fn rows(state: &State, named: Option<Vec<Id>>, reports: Reports) -> Vec<(Id, Option<Peer>)> {
    let ids = named.unwrap_or_else(|| state.index.roster.all.keys().cloned().collect());
    let row = |id: &str| state.get::<Agent>(id).map(|agent| row(state, agent, reports(agent)));
    ids.into_iter().map(|id| (id.clone(), row(&id))).collect()
}

/// A provider's own words could be anything, so readers are not shown them.
pub fn shown(caller: &Caller, mut peer: Peer) -> Peer {
    if !caller.sees_host_details() {
        peer.presence.iter_mut().chain(&mut peer.others).for_each(|presence| presence.detail.clear());
    }
    peer
}

pub(super) fn row(state: &State, agent: &Agent, reports: Vec<Presence>) -> Peer {
    let id = agent.id.as_str();
    let (presence, others) = most_telling(reports);
    let (lease, claims) = (current_work(state, id), state.index.claims.of(id));
    let turn = state.index.turns.get(id);
    let todo = turn.map(|turn| turn.todo.as_str()).or(lease.map(|lease| lease.work()));
    let timer = state.lane(id).and_then(|lane| lane.timer.as_ref());
    let wakes_every = timer.filter(|timer| timer.raised == 0).and_then(|timer| timer.interval);
    Peer {
        agent: agent.id.clone(),
        gap: gap(&presence, lease.is_some(), wakes_every.is_some()).into(),
        presence: Some(presence),
        others,
        lease: lease.map(|lease| Lease { writes: Vec::new(), ..Lease::clone(lease) }),
        title: todo.and_then(|todo| state.get::<Todo>(todo)).map(|todo| todo.title.clone()).unwrap_or_default(),
        lease_count: state.index.leased_by_hand.of(id).len() as u32 + u32::from(turn.is_some()),
        claims: claims.iter().take(SHOWN_CLAIMS).map(Id::to_string).collect(),
        claim_count: claims.len() as u32,
        wakes_every,
    }
}

/// The lease of its open turn, then those taken by hand.
pub(super) fn leases<'s>(state: &'s State, agent: &str) -> impl Iterator<Item = &'s Arc<Lease>> + use<'s> {
    let by_hand = state.index.leased_by_hand.of(agent).iter().map(Id::as_str);
    state.index.turns.get(agent).map(|turn| turn.work()).into_iter().chain(by_hand).filter_map(|work| state.get(work))
}

/// The agents that hold a lease, in no order and perhaps twice.
pub(super) fn workers(state: &State) -> impl Iterator<Item = &Id> {
    state.index.turns.keys().chain(state.index.leased_by_hand.holders())
}

pub(super) fn current_work<'s>(state: &'s State, agent: &str) -> Option<&'s Arc<Lease>> {
    leases(state, agent).next()
}

/// One provider that sees the agent outweighs any number that have lost it.
fn most_telling(mut reports: Vec<Presence>) -> (Presence, Vec<Presence>) {
    use PresenceState::*;
    let rank = |state| [Working, Blocked, Idle, Unknown, Unreachable].iter().position(|ranked| *ranked == state);
    reports.sort_by_key(|report| (rank(report.state()), Reverse(report.observed_at)));
    let mut reports = reports.into_iter();
    (reports.next().unwrap_or(Presence { state: Unknown.into(), ..Presence::default() }), reports.collect())
}

fn gap(presence: &Presence, has_work: bool, has_timer: bool) -> CoverageGap {
    let waits_as_hinted = has_timer && !has_work;
    match presence.state() {
        PresenceState::Working | PresenceState::Idle | PresenceState::Blocked => CoverageGap::Unspecified,
        PresenceState::Unreachable if has_work || !presence.left => CoverageGap::Lost,
        _ if waits_as_hinted && (presence.left || presence.provider.is_empty()) => CoverageGap::OnTimer,
        PresenceState::Unreachable => CoverageGap::Left,
        _ if presence.provider.is_empty() => CoverageGap::NoProvider,
        _ => CoverageGap::Unclassified,
    }
}
