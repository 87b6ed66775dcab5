//! Steps for tests that use the async client itself.

use rota::client::{Client, TurnStream};
use rota::proto::serve_turns_request::Open;
use rota::proto::{Contract, Host, LogEntry, ReadLogRequest};

use super::api::GOAL;
use super::soon;

pub fn serve(client: &Client, agent: &str) -> TurnStream {
    let host = Some(Host { worker: true, ..Host::default() });
    client.serve_turns(Open { goal: GOAL.into(), agent: agent.into(), host, ..Open::default() })
}

pub async fn contract(stream: &mut TurnStream) -> Contract {
    loop {
        if let Some(contract) = soon(stream.next()).await.unwrap().contract {
            return contract;
        }
    }
}

pub async fn whole_log(client: &Client, goal: &str) -> Vec<LogEntry> {
    let (mut log, mut after) = (Vec::new(), None);
    loop {
        let page = client.call(ReadLogRequest { goal: goal.into(), after, limit: 1000 }).await.unwrap();
        if page.entries.is_empty() {
            return log;
        }
        log.extend(page.entries);
        after = page.cursor;
    }
}
