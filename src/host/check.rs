//! What a host sees for itself: whether a check passes, and the exact version of each piece of evidence.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path};
use std::process::Stdio;

use sha2::{Digest, Sha256};
use tokio::process::Command;

use super::process::{Finished, Job};
pub use super::process::{Interrupted, Site};
use super::worktree::in_repository;
use crate::proto::{Attestation, Check, CheckReceipt, Duration, Effect, EffectState, Evidence, EvidenceKind};

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(30);

/// `CheckReceipt.output` holds 4,096 characters, which must leave room to say how the check ended.
const OUTPUT_CHARACTERS: usize = 3800;
const PAYLOAD_CHARACTERS: usize = 2000;

/// Runs the check, if there is one, and hashes the files among the evidence. The check gets no token.
///
/// `timeout` is the contract's `check_timeout` or the goal's; 30 minutes if unset.
pub async fn attest(
    site: &mut Site,
    check: Option<&Check>,
    timeout: Option<Duration>,
    evidence: &[Evidence],
) -> Result<Attestation, Interrupted> {
    let receipt = match check {
        Some(check) => Some(run(site, check, timeout).await?),
        None => None,
    };
    let (dir, evidence) = (site.dir.clone(), evidence.to_vec());
    let hashing = tokio::task::spawn_blocking(move || evidence.iter().filter_map(|item| anchor(&dir, item)).collect());
    Ok(Attestation { check: receipt, anchors: hashing.await.unwrap_or_default(), ..Attestation::default() })
}

/// Runs every one of a goal's acceptance checks, also after one has failed.
pub async fn audit(site: &mut Site, checks: &[Check], timeout: Option<Duration>) -> Result<Attestation, Interrupted> {
    let mut attestation = Attestation::default();
    for check in checks {
        attestation.checks.push(run(site, check, timeout).await?);
    }
    Ok(attestation)
}

/// Runs a monitor's check, whose standard output is what it observed.
pub async fn poll(site: &mut Site, check: &Check, timeout: Option<Duration>) -> Result<Finished, Interrupted> {
    site.run(Job { reads_stdout: true, ..job(check, timeout) }).await
}

/// Finds out whether an interrupted effect happened, and gives its payload if it did.
pub async fn read_back(
    site: &mut Site,
    effect: &Effect,
    timeout: Option<Duration>,
) -> Result<(EffectState, String), Interrupted> {
    let Some(readback) = &effect.readback else { return Ok((EffectState::Unknown, String::new())) };
    site.log.note(format_args!("reading back {}: {}", effect.r#ref, readback.command));
    let variables = vec![("ROTA_EFFECT", (&effect.r#ref).into())];
    let Finished { ending, output } = site.run(Job { variables, reads_stdout: true, ..job(readback, timeout) }).await?;
    Ok(match ending.code() {
        Some(0) => (EffectState::Committed, output.stdout().chars().take(PAYLOAD_CHARACTERS).collect()),
        Some(1) => (EffectState::Absent, String::new()),
        _ => (EffectState::Unknown, String::new()),
    })
}

pub(super) fn job(check: &Check, timeout: Option<Duration>) -> Job {
    Job { confined: true, ..Job::shell(&check.command, timeout.unwrap_or(DEFAULT_TIMEOUT).into()) }
}

async fn run(site: &mut Site, check: &Check, timeout: Option<Duration>) -> Result<CheckReceipt, Interrupted> {
    site.log.note(format_args!("check {}: {}", check.name, check.command));
    let finished = site.run(job(check, timeout)).await?;
    let ending = format!("the check {}", finished.ending);
    site.log.note(&ending);
    let passed = finished.ending.succeeded();
    let output =
        if passed { String::new() } else { format!("{}\n({ending})", finished.output.tail(OUTPUT_CHARACTERS)) };
    Ok(CheckReceipt { check: Some(check.clone()), passed, output: output.trim_start().to_owned() })
}

/// Only a regular file under `dir` is an anchor.
pub(super) fn anchor(dir: &Path, evidence: &Evidence) -> Option<Evidence> {
    let may_be_file = matches!(evidence.kind(), EvidenceKind::File | EvidenceKind::Unspecified);
    let inside =
        Path::new(&evidence.r#ref).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let path = dir.join(&evidence.r#ref);
    if !(may_be_file && inside && path.is_file()) {
        return None;
    }
    let file = File::open(path).ok()?;
    // A file that is still growing would otherwise have no end.
    let mut file = (&file).take(file.metadata().ok()?.len());
    let (mut hash, mut chunk) = (Sha256::new(), vec![0; 64 << 10]);
    while let bytes @ 1.. = file.read(&mut chunk).ok()? {
        hash.update(&chunk[..bytes]);
    }
    let anchor = format!("sha256:{}", hex::encode(hash.finalize()));
    Some(Evidence { kind: EvidenceKind::File.into(), r#ref: evidence.r#ref.clone(), anchor, attested: false })
}

/// The commit that is checked out in `dir`, if it is in a git repository that has one.
pub async fn git_head(dir: &Path) -> Option<Evidence> {
    std::path::absolute(dir).ok().filter(|dir| in_repository(dir))?;
    let mut git = Command::new("git");
    git.args(["rev-parse", "--verify", "--quiet", "HEAD"]).current_dir(dir).stdin(Stdio::null());
    let output = git.output().await.ok().filter(|output| output.status.success())?;
    let commit = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    Some(Evidence { kind: EvidenceKind::Commit.into(), r#ref: commit, ..Evidence::default() })
}
