//! `rota acp`, which only Rota itself starts. See `host::agent::acp`.

use std::process::ExitCode;

use anyhow::Result;

use crate::host::agent::acp::Bridge;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    bridge: Bridge,
}

impl Args {
    pub async fn run(self) -> Result<ExitCode> {
        Ok(if self.bridge.run().await? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
