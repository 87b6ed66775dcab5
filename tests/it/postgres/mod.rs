//! Several daemons on one PostgreSQL.

mod database;
mod faults;
mod sharing;
mod streams;
mod time;

use std::time::{Duration, Instant};

use rota::client::{Client, Target};
use rota::proto::serve_turns_request::Settle;
use rota::proto::{Contract, Evidence, ResultKind, TurnResult};

use crate::harness::api::GOAL;
use crate::harness::client::{contract, serve};
use crate::harness::{Daemon, PATIENCE, Postgres, soon};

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

fn completed() -> TurnResult {
    let evidence = vec![Evidence { r#ref: "it works".into(), ..Evidence::default() }];
    TurnResult { kind: ResultKind::Completed.into(), summary: "Done.".into(), evidence, ..TurnResult::default() }
}

fn settlement(contract: &Contract, result: TurnResult) -> Settle {
    let epoch = contract.fence.as_ref().unwrap().epoch;
    Settle { turn: contract.turn.clone(), epoch, result: Some(result), ..Settle::default() }
}

async fn until(mut condition: impl AsyncFnMut() -> bool) {
    let began = Instant::now();
    while !condition().await {
        assert!(began.elapsed() < PATIENCE, "the condition never held");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
