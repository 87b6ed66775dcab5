//! Several daemons on one PostgreSQL.

mod database;
mod faults;
mod sharing;
mod streams;
mod time;

use std::time::{Duration, Instant};

use rota::client::{Client, Target, TurnStream};
use rota::proto::serve_turns_request::{Open, Settle};
use rota::proto::{Contract, Evidence, Host, ResultKind, TurnResult};

use crate::harness::{Daemon, PATIENCE, Postgres};

const GOAL: &str = "g";
const PLAN: &str = r#"
    goal = { id = "g", objective = "Share the work.", budget = { turns = 1000000 } }
    agent = [{ id = "alice" }, { id = "bob" }]
    todo = [{ id = "a", title = "First" }, { id = "b", title = "Second", after = ["a"] }]"#;

/// The first daemon has applied `PLAN`.
fn team<const DAEMONS: usize>() -> (Postgres, [Daemon; DAEMONS]) {
    let database = Postgres::start();
    let daemons: [Daemon; DAEMONS] = std::array::from_fn(|_| Daemon::on(&database));
    daemons[0].apply(PLAN).ok();
    (database, daemons)
}

/// It tries the daemons in this order, and waits out any outage.
fn client<'a>(daemons: impl IntoIterator<Item = &'a Daemon>) -> Client {
    let daemons: Vec<_> = daemons.into_iter().collect();
    let address = daemons.iter().map(|daemon| daemon.address()).collect::<Vec<_>>().join(",");
    Client::new(Target::Address { address, token: daemons[0].owner_token() }).with_patience(PATIENCE)
}

fn serve(client: &Client, agent: &str) -> TurnStream {
    let host = Some(Host { worker: true, ..Host::default() });
    client.serve_turns(Open { goal: GOAL.into(), agent: agent.into(), host, ..Open::default() })
}

async fn contract(stream: &mut TurnStream) -> Contract {
    loop {
        if let Some(contract) = soon(stream.next()).await.unwrap().contract {
            return contract;
        }
    }
}

fn completed() -> TurnResult {
    let evidence = vec![Evidence { r#ref: "it works".into(), ..Evidence::default() }];
    TurnResult { kind: ResultKind::Completed.into(), summary: "Done.".into(), evidence, ..TurnResult::default() }
}

fn settlement(contract: &Contract, result: TurnResult) -> Settle {
    let epoch = contract.fence.as_ref().unwrap().epoch;
    Settle { turn: contract.turn.clone(), epoch, result: Some(result), ..Settle::default() }
}

async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("it never happened")
}

async fn until(mut condition: impl AsyncFnMut() -> bool) {
    let began = Instant::now();
    while !condition().await {
        assert!(began.elapsed() < PATIENCE, "the condition never held");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
