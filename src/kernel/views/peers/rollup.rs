//! What needs a person, with what only presence can tell put first. It assigns nothing.

use std::collections::BTreeMap;

use super::{Reports, leases, row, workers};
use crate::kernel::input::{self, Problems};
use crate::kernel::views::attention::{self, LISTED, item};
use crate::kernel::{Asking, Decided, State, gate};
use crate::proto::*;

pub fn list(asking: Asking, request: &ListAttentionRequest, reports: Reports) -> Decided<ListAttentionResponse> {
    asking.caller.check_current(asking.state, &request.goal)?;
    let mut problems = Problems::default();
    problems.known::<AttentionKind>("kind", request.kind);
    problems.finish()?;
    let (size, token) = if request.page.is_some() { input::page(&request.page)? } else { (LISTED, "") };
    let start = input::page_number(token)?.unwrap_or(0) as usize;
    let end = start.saturating_add(size);

    // There may be a question for each todo, so a later page of them must not word all the earlier ones again.
    let (mut seen, wanted): (_, Box<dyn Iterator<Item = Attention> + '_>) = match request.kind() {
        AttentionKind::Question => {
            (start.min(gate::question_count(asking.state)), Box::new(attention::questions(asking.state, start)))
        }
        _ => (0, Box::new(all(asking, reports).filter(|item| [0, item.kind].contains(&request.kind)))),
    };
    let mut attention = Vec::new();
    for item in wanted.take(end.saturating_add(1).max(LISTED) - seen) {
        attention.extend((start..end).contains(&seen).then_some(item));
        seen += 1;
    }
    Ok(ListAttentionResponse {
        attention,
        more: seen > end,
        next_page_token: if seen > end { end.to_string() } else { String::new() },
        count: seen.min(LISTED) as u32,
        cursor: Some(asking.state.cursor()),
    })
}

pub(in crate::kernel::views) fn all(asking: Asking, reports: Reports) -> impl Iterator<Item = Attention> {
    let state = asking.state;
    let holders = workers(state).chain(state.index.claims.holders()).filter_map(|id| state.get::<Agent>(id));
    let agents = holders.map(|agent| (&agent.id, (agent, reports(agent))));
    let seen: BTreeMap<_, _> = agents.filter(|(_, (_, reports))| !reports.is_empty()).collect();
    let rows = seen.into_values().map(|(agent, reports)| row(state, agent, reports));
    let away: Vec<_> = rows.filter(|peer| matches!(peer.gap(), CoverageGap::Lost | CoverageGap::Left)).collect();
    let stranded = away.clone().into_iter().flat_map(|peer| stranded_work(state, peer));
    stranded.chain(away.into_iter().flat_map(|peer| stale_claims(state, peer))).chain(attention::all(asking))
}

fn stranded_work(state: &State, peer: Peer) -> impl Iterator<Item = Attention> {
    leases(state, &peer.agent).map(move |lease| {
        let (agent, work, until) = (&peer.agent, lease.work(), lease.expires_at.unwrap_or_default());
        let text = format!("{agent} is unreachable, and holds {work} until {until}");
        let command = state.suggest(format_args!("lease revoke {work}"));
        Attention {
            todo: work.to_owned(),
            ..item(AttentionKind::UnreachableWithWork, agent, lease.epoch(), text, command)
        }
    })
}

fn stale_claims(state: &State, peer: Peer) -> impl Iterator<Item = Attention> {
    let since = peer.presence.as_ref().and_then(|presence| presence.observed_at).unwrap_or_default();
    let unleased = state.index.claims.of(&peer.agent).iter().filter(|todo| state.get::<Lease>(todo).is_none());
    unleased.map(move |todo| {
        let text = format!("{todo} is claimed by {}, which has been unreachable since {since}", peer.agent);
        let command = state.suggest(format_args!("todo claim {todo} --release"));
        item(AttentionKind::StaleClaim, todo, since.millis() as u64, text, command)
    })
}
