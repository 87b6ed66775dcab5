//! `rota ui`: a link that signs one browser in to the dashboard.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::process::Command;

use super::common::variable;
use super::up::daemon;
use super::up::registry::Registry;
use super::{Common, Session, output};
use crate::client::Target;
use crate::proto::{CreateSignInRequest, GetPulseRequest};

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

/// An opener that has not failed by now is the browser itself, and stays.
const OPENER_PATIENCE: Duration = Duration::from_secs(2);

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(clap::Args)]
pub struct Args {
    /// Print the link instead of opening it. It works once, within ten minutes
    #[arg(long)]
    print: bool,
    /// Sign in as a reader, who sees no controls
    #[arg(long)]
    read_only: bool,
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::open(common)?;
        if let Target::Local { dir, token: None } = session.client.target() {
            daemon::ensure(dir, &Registry::create(dir)?, None).await?;
        }
        if !session.goal().is_empty() {
            session.client.call(GetPulseRequest { goal: session.goal() }).await?;
        }
        let request = CreateSignInRequest { operation_id: session.op(), read_only: self.read_only };
        let code = session.client.call(request).await?.code;
        // A browser keeps the fragment to itself, so the code reaches no log on the way.
        let address = address(&session).await?;
        let link = format!("{address}?code={code}");
        if common.json {
            return output::print(serde_json::json!({ "link": link }));
        }
        if self.print {
            return output::print(link);
        }
        match open(&link).await {
            Ok(()) => output::print(format_args!("Opened {address}")),
            Err(error) => {
                output::warn(format_args!("No browser opened ({error}). This link works once, within ten minutes:"));
                output::print(link)
            }
        }
    }
}

/// What `rota up` says. It may end up in a log, so it holds no code.
pub async fn invitation(session: &Session) -> Result<String> {
    Ok(format!("Dashboard: {} (`rota ui` signs you in)", address(session).await?))
}

async fn address(session: &Session) -> Result<String> {
    let url = session.client.url().await?;
    Ok(match session.goal().as_str() {
        "" => format!("{url}#/"),
        goal => format!("{url}#/{}", utf8_percent_encode(goal, ESCAPED)),
    })
}

async fn open(link: &str) -> Result<()> {
    let program = variable("BROWSER").unwrap_or_else(|| OPENER.to_owned());
    let mut opener = Command::new(&program);
    opener.arg(link).env_remove("ROTA_TOKEN").process_group(0);
    let opener = opener.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let mut opener = opener.map_err(|error| anyhow::anyhow!("{program}: {error}"))?;
    if let Ok(status) = tokio::time::timeout(OPENER_PATIENCE, opener.wait()).await {
        ensure!(status?.success(), "{program} failed");
    }
    Ok(())
}
