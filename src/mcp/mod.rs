//! `rota mcp`: one agent's turns as tools, for a model in an interactive host.
//!
//! The server is the turn's host: it renews the lease, runs checks and attests them. The model has an agent's authority.

mod bearings;
mod desk;
mod errands;
mod held;
pub mod hook;
mod reply;
mod seat;
mod stdio;
mod tools;
mod turns;

use tokio_util::sync::CancellationToken;

use crate::client::Client;
use crate::host::workplace::Workplace;
use crate::proto::Duration;

/// Begins the id of each turn taken here, by which a hook tells it from a runner's.
const TURN_PREFIX: &str = "mcp-";

pub struct Settings {
    /// Empty for the only one that the token covers.
    pub goal: String,
    /// Empty for the token's only one.
    pub agent: String,
    pub workplace: Workplace,
    pub ttl: Duration,
    /// How long a tool may take before it says to call `wait`.
    pub answer_within: Duration,
}

/// Serves on standard input and output until the host closes them, or `stop`. It needs no daemon until a tool is called.
pub async fn serve(client: Client, settings: Settings, stop: CancellationToken) -> anyhow::Result<()> {
    let desk = desk::Desk::new(client, settings);
    let served = stop.run_until_cancelled(stdio::serve(Some(desk.clone()))).await;
    desk.close().await;
    served.unwrap_or(Ok(()))
}

/// For a host that a runner started. The runner holds that turn, so there are no tools.
pub async fn serve_nothing() -> anyhow::Result<()> {
    stdio::serve(None).await
}
