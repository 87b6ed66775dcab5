//! The directory and presence.

mod output;
mod presence;
mod subscriptions;
mod waits;

use std::time::Instant;

use rota::client::{Client, Provider};
use rota::proto::report_presence_request::{Open, Report};
use rota::proto::*;

use crate::harness::api::GOAL;
use crate::harness::client::{contract, serve};
use crate::harness::{Daemon, PATIENCE, soon};

/// Alice and Bob, and whatever else `more` adds to the plan.
fn team(more: &str) -> Daemon {
    let agents = "[[agent]]\nid = 'alice'\n[[agent]]\nid = 'bob'";
    Daemon::with_plan(&format!("[goal]\nid = '{GOAL}'\nobjective = 'Work together.'\n{more}\n{agents}\n"))
}

fn open(agent: &str, state: PresenceState) -> Open {
    let report = Some(Report { state: state.into(), ..Report::default() });
    let (goal, agent, provider, handle) = (GOAL.into(), agent.into(), "tmux".into(), "%3".into());
    Open { goal, agent, provider, handle, report, ..Open::default() }
}

/// A provider whose first report has arrived.
async fn provide(client: &Client, agent: &str, state: PresenceState) -> Provider {
    let provider = client.provide(open(agent, state), None);
    in_state(client, agent, state).await;
    provider
}

fn completion(contract: &Contract) -> serve_turns_request::Settle {
    let evidence = vec![Evidence { r#ref: "it works".into(), ..Evidence::default() }];
    let result =
        TurnResult { kind: ResultKind::Completed.into(), summary: "Done.".into(), evidence, ..Default::default() };
    serve_turns_request::Settle { turn: contract.turn.clone(), result: Some(result), ..Default::default() }
}

fn presence(peer: &Peer) -> &Presence {
    peer.presence.as_ref().unwrap()
}

async fn row(client: &Client, agent: &str) -> Peer {
    let request = ListPeersRequest { goal: GOAL.into(), agent: agent.into(), page: None };
    client.call(request).await.unwrap().peers.remove(0)
}

async fn row_where(client: &Client, agent: &str, holds: impl Fn(&Peer) -> bool) -> Peer {
    let began = Instant::now();
    loop {
        let peer = row(client, agent).await;
        if holds(&peer) {
            return peer;
        }
        assert!(began.elapsed() < PATIENCE, "the row stayed {peer:?}");
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }
}

async fn in_state(client: &Client, agent: &str, state: PresenceState) -> Peer {
    row_where(client, agent, |peer| presence(peer).state() == state).await
}
