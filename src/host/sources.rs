//! Looks again at the files and commits that completed todos rest on.

use std::path::Path;
use std::time::Duration;

use super::evidence;
use crate::client::{self, Client};
use crate::proto::*;

const BUDGET: Duration = Duration::from_secs(15);

/// What `dir` holds now of each source. If time runs out it reports none, since an early finding may no longer hold.
pub async fn look(dir: &Path, sources: &[Source]) -> Vec<Source> {
    if sources.is_empty() {
        return Vec::new();
    }
    let all = async {
        let mut seen = Vec::new();
        for source in sources {
            let mut evidence = Vec::new();
            for recorded in &source.evidence {
                evidence.extend(find(dir, recorded).await);
            }
            seen.push(Source { todo: source.todo.clone(), evidence });
        }
        seen
    };
    tokio::time::timeout(BUDGET, all).await.unwrap_or_default()
}

async fn find(dir: &Path, recorded: &Evidence) -> Option<Evidence> {
    if recorded.kind() == EvidenceKind::Commit {
        return evidence::rev_parse(dir, &format!("{}^{{commit}}", recorded.r#ref)).await.map(|_| recorded.clone());
    }
    let (dir, file) = (dir.to_owned(), recorded.clone());
    tokio::task::spawn_blocking(move || evidence::anchor(&dir, &file)).await.ok()?
}

/// Tells the daemon what a turn's sources are before its work starts. Gives the reason if the work must not.
pub async fn objection(client: &Client, dir: &Path, contract: &Contract) -> Result<Option<String>, client::Error> {
    if contract.recorded.is_some() {
        return Ok(None);
    }
    let seen = look(dir, &contract.sources).await;
    let attestation = Some(Attestation { sources: seen, ..Attestation::default() });
    let (goal, todo) = (contract.goal.clone(), contract.todo.clone());
    let checked = client.call(CheckSourcesRequest { goal, todo, attestation, ..Default::default() }).await?;
    Ok(checked.faults.first().map(SourceFault::to_string))
}
