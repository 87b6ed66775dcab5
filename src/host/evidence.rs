//! The exact version of each piece of evidence, as a host sees it.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path};
use std::process::Stdio;

use sha2::{Digest, Sha256};

use super::worktree::in_repository;
use crate::proto::{Evidence, EvidenceKind};

/// Hashes the files among the evidence.
pub async fn anchors(dir: &Path, evidence: &[Evidence]) -> Vec<Evidence> {
    if evidence.is_empty() {
        return Vec::new();
    }
    let dir = dir.to_owned();
    let evidence = evidence.to_vec();
    let hashing = tokio::task::spawn_blocking(move || evidence.iter().filter_map(|item| anchor(&dir, item)).collect());
    hashing.await.unwrap_or_default()
}

/// Only a regular file under `dir` is an anchor.
pub(super) fn anchor(dir: &Path, evidence: &Evidence) -> Option<Evidence> {
    let may_be_file = matches!(evidence.kind(), EvidenceKind::File | EvidenceKind::Unspecified);
    let inside =
        Path::new(&evidence.r#ref).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let path = dir.join(&evidence.r#ref).canonicalize().ok()?;
    // A link could lead to a secret, whose hash would tell something of it.
    if !(may_be_file && inside && path.is_file() && path.starts_with(dir.canonicalize().ok()?)) {
        return None;
    }
    let file = File::open(path).ok()?;
    // A file that is still growing would otherwise have no end.
    let mut file = (&file).take(file.metadata().ok()?.len());
    let mut hash = Sha256::new();
    let mut chunk = vec![0; 64 << 10];
    while let bytes @ 1.. = file.read(&mut chunk).ok()? {
        hash.update(&chunk[..bytes]);
    }
    let anchor = format!("sha256:{}", hex::encode(hash.finalize()));
    Some(Evidence { kind: EvidenceKind::File.into(), r#ref: evidence.r#ref.clone(), anchor, attested: false })
}

/// The commit that is checked out in `dir`, if it is in a git repository that has one.
pub async fn git_head(dir: &Path) -> Option<Evidence> {
    std::path::absolute(dir).ok().filter(|dir| in_repository(dir))?;
    let commit = rev_parse(dir, "HEAD").await?;
    Some(Evidence::commit(&commit))
}

/// An agent may have written this repository's configuration, in which a fetch would run a program of its choice.
pub(super) async fn rev_parse(dir: &Path, name: &str) -> Option<String> {
    let mut git = super::programs::git();
    git.args(["rev-parse", "--verify", "--quiet", "--end-of-options", name]).current_dir(dir).stdin(Stdio::null());
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "").kill_on_drop(true);
    let output = git.output().await.ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
