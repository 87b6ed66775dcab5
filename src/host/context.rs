//! The owner's context provider, which recalls what was said in a host's session.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::check;
use super::process::{Job, Site};
use crate::proto::{Duration, ResolveSessionResponse};

const TIMEOUT: Duration = Duration::from_secs(15);

/// Like a check, it is given no token. It sees the session's scope, and never the link.
pub async fn recall(dir: PathBuf, goal: &str, session: &ResolveSessionResponse) -> Result<String> {
    let provider = session.provider.as_ref().context("the goal names no `context_provider`")?;
    let variables = vec![("ROTA_SESSION", (&session.scope).into())];
    let job =
        Job { variables, reads_stdout: true, spares_daemons: true, ..check::job(&provider.command, Some(TIMEOUT)) };
    let finished = Site::for_todo(dir, goal, "").run(job).await?;
    ensure!(finished.ending.succeeded(), "the provider {} {}", provider.name, finished.explain());
    Ok(finished.output.stdout())
}
