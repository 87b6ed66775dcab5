//! What needs a person, with what only presence can tell put first. It assigns nothing.

use super::{Reports, leases, row};
use crate::kernel::views::attention::{self, LISTED, item};
use crate::kernel::{Asking, Decided, State};
use crate::proto::*;

pub fn list(asking: Asking, request: &ListAttentionRequest, reports: Reports) -> Decided<ListAttentionResponse> {
    let Asking { state, caller, .. } = asking;
    caller.check_current(state, &request.goal)?;
    let holds_work = |id: &str| leases(state, id).next().is_some() || !state.index.claims.of(id).is_empty();
    let holders = state.all::<Agent>().into_iter().filter(|(id, _)| holds_work(id));
    let rows = holders.map(|(_, agent)| row(state, agent, reports(agent)));
    let away: Vec<_> = rows.filter(|peer| matches!(peer.gap(), CoverageGap::Lost | CoverageGap::Left)).collect();
    let stranded = away.iter().flat_map(|peer| stranded_work(state, peer));
    let stale = away.iter().flat_map(|peer| stale_claims(state, peer));
    let mut all = stranded.chain(stale).chain(attention::all(asking));
    let attention = all.by_ref().take(LISTED).collect();
    Ok(ListAttentionResponse { attention, more: all.next().is_some(), cursor: Some(state.cursor()) })
}

fn stranded_work(state: &State, peer: &Peer) -> impl Iterator<Item = Attention> {
    leases(state, &peer.agent).map(|lease| {
        let (agent, work, until) = (&peer.agent, lease.work(), lease.expires_at.unwrap_or_default());
        let text = format!("{agent} is unreachable, and holds {work} until {until}");
        let command = state.suggest(format_args!("lease revoke {work}"));
        item(AttentionKind::UnreachableWithWork, agent, lease.epoch(), text, command)
    })
}

fn stale_claims(state: &State, peer: &Peer) -> impl Iterator<Item = Attention> {
    let since = peer.presence.as_ref().and_then(|presence| presence.observed_at).unwrap_or_default();
    let unleased = state.index.claims.of(&peer.agent).iter().filter(|todo| state.get::<Lease>(todo).is_none());
    unleased.map(move |todo| {
        let text = format!("{todo} is claimed by {}, which has been unreachable since {since}", peer.agent);
        let command = state.suggest(format_args!("todo claim {todo} --release"));
        item(AttentionKind::StaleClaim, todo, since.millis() as u64, text, command)
    })
}
