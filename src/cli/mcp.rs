//! `rota mcp`, and the hook that goes with it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::signal::unix::{SignalKind, signal};

use super::common::variable;
use super::stop::Stop;
use super::{Common, flags, output, workplace};
use crate::client::Client;
use crate::host::sandbox::Grants;
use crate::host::workplace::{Rights, Workplace};
use crate::mcp::{self, Settings};
use crate::proto::{Duration, MAX_REQUEST_BYTES};

/// The host waits for a hook, so a daemon that does not answer is soon given up on.
const HOOK_PATIENCE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    hook: Option<Hook>,
    #[command(flatten)]
    checks: CheckFlags,
    /// How long the lease outlasts a server that was killed
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = flags::duration)]
    ttl: Duration,
    /// How long a tool may take before it tells the model to call `wait`
    #[arg(long, value_name = "DURATION", default_value = "45s", value_parser = flags::duration)]
    answer_within: Duration,
}

#[derive(clap::Subcommand)]
enum Hook {
    /// Answer the host's hook whose event is on standard input
    Hook,
}

#[derive(clap::Args)]
pub struct CheckFlags {
    /// Let checks read this too, beside the project and the toolchains
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    pub readable: Vec<String>,
    /// Let checks have this variable
    #[arg(long, value_name = "NAME")]
    pub env: Vec<String>,
    /// Let checks write here too, beside the project
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub writable: Vec<String>,
    /// Run checks, and so the agent's code, with all your rights
    #[arg(long, conflicts_with_all = ["readable", "writable", "env"])]
    pub unconfined: bool,
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<()> {
        // A host that a runner started reads the project's configuration too.
        let under_runner = variable("ROTA_TURN").is_some();
        match (&self.hook, under_runner) {
            (Some(Hook::Hook), true) => output::print(json!({})),
            (Some(Hook::Hook), false) => hook(common).await,
            (None, true) => mcp::serve_nothing().await,
            (None, false) => self.serve(common).await,
        }
    }

    async fn serve(self, common: &Common) -> Result<()> {
        let grants = Grants {
            readable: self.checks.readable.iter().map(PathBuf::from).collect(),
            writable: self.checks.writable.iter().map(PathBuf::from).collect(),
            env: self.checks.env,
            network: true,
        };
        let rights = if self.checks.unconfined {
            Rights::Unconfined
        } else {
            Rights::Confined { grants, private: common.private_dirs()? }
        };
        let settings = Settings {
            goal: common.named_goal().unwrap_or_default().to_owned(),
            agent: common.agent()?,
            workplace: Workplace { rights, ..workplace::here(common)? },
            ttl: self.ttl,
            answer_within: self.answer_within,
        };
        let (stop, mut hangup) = (Stop::on_signal()?.token, signal(SignalKind::hangup())?);
        let on_hangup = stop.clone();
        tokio::spawn(async move {
            hangup.recv().await;
            on_hangup.cancel();
        });
        mcp::serve(Client::new(common.target()?), settings, stop).await
    }
}

/// Whatever goes wrong, it lets the host go on.
async fn hook(common: &Common) -> Result<()> {
    let answer = async {
        let mut input = Vec::new();
        tokio::io::stdin().take(MAX_REQUEST_BYTES as u64).read_to_end(&mut input).await?;
        let event: Value = serde_json::from_slice(&input).context("the hook's event is not JSON")?;
        let (client, goal) = (Client::new(common.target()?), common.named_goal().unwrap_or_default());
        mcp::hook::answer(&client, goal, &common.agent()?, &event).await
    };
    let answer = tokio::time::timeout(HOOK_PATIENCE.into(), answer).await.context("no answer in time").flatten();
    let answer = answer.inspect_err(|error| output::warn(format_args!("rota: {error:#}")));
    output::print(answer.ok().flatten().unwrap_or_else(|| json!({})))
}
