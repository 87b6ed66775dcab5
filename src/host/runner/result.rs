//! From how a command ended, and what it wrote to `ROTA_RESULT`, to a typed result.
//!
//! A summary made here quotes none of the command's output, since readers see summaries.

use std::path::Path;
use std::{fs, io};

use prost::Message;
use serde_json::Value;

use crate::host::process::{Finished, Secrets};
use crate::proto::*;

/// Leaves room in a request for the attestation.
const MAX_RESULT_BYTES: usize = MAX_REQUEST_BYTES / 2;

const SUMMARY_CHARACTERS: usize = 2000;

/// These members name a todo, an agent or a path, in which a granted value such as `postgres` is there by chance.
const NAMES: [&str; 8] = ["id", "todo", "after", "unblocks", "writes", "claim", "check", "capabilities"];

const COMMAND: &str = "the command ";

/// What the command wrote, or `None` if it wrote no file. A file that cannot be used is a failure that says why.
pub(super) fn read(path: &Path) -> Option<TurnResult> {
    let malformed = |why: &str, usage| Some(failed(&format!("the result file is malformed: {why}"), usage));
    let text = match read_text(path) {
        Ok(text) => text,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
        Err(error) => return malformed(&error.to_string(), None),
    };
    match json::from_json::<TurnResult>(&text) {
        Ok(result) if result.encoded_len() <= MAX_RESULT_BYTES => Some(result),
        Ok(result) => malformed(&too_large().to_string(), result.usage),
        Err(error) => malformed(&error.to_string(), salvage_usage(&text)),
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    match fs::symlink_metadata(path)? {
        // Reading a pipe could take for ever, and a link could lead out of the sandbox.
        file if !file.is_file() => Err(io::Error::other("it is not a regular file")),
        file if file.len() > MAX_RESULT_BYTES as u64 => Err(too_large()),
        _ => fs::read_to_string(path),
    }
}

fn too_large() -> io::Error {
    io::Error::other(format!("it is larger than {} MiB", MAX_RESULT_BYTES >> 20))
}

/// The model was paid for, whatever else is wrong with the file.
fn salvage_usage(text: &str) -> Option<Usage> {
    let value: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    json::from_value(value.get("usage")?.clone()).ok()
}

/// With no secret in any of its text.
pub(super) fn blanked(result: TurnResult, secrets: &Secrets) -> TurnResult {
    if secrets.is_empty() {
        return result;
    }
    let blank = || {
        let mut value: Value = serde_json::from_str(&json::to_json(&result).ok()?).ok()?;
        secrets.blank_strings(&mut value, &NAMES);
        json::from_value(value).ok()
    };
    blank()
        .unwrap_or_else(|| failed("the result cannot be stored without the value of a granted variable", result.usage))
}

/// Without a cost that the daemon would refuse to charge.
pub(super) fn usage(result: Option<&TurnResult>) -> Option<Usage> {
    result?.usage.map(chargeable)
}

fn chargeable(usage: Usage) -> Usage {
    Usage { cost_usd: if usage.cost_usd.is_finite() { usage.cost_usd.max(0.0) } else { 0.0 }, ..usage }
}

/// A written kind outranks the exit code, but not a timeout or a signal. With none, exit 0 claims what was asked for.
pub(super) fn conclude(written: Option<TurnResult>, finished: &Finished, contract: &Contract) -> TurnResult {
    let mut result = written.unwrap_or_default();
    let ending = format!("{COMMAND}{}", finished.ending);
    match (finished.ending.code(), result.kind(), contract.action()) {
        (None, _, _) => return failed(&ending, result.usage),
        (Some(0), ResultKind::Unspecified, _) if result.provider_fault.is_some() => result.set_kind(ResultKind::Failed),
        (Some(0), ResultKind::Unspecified, Action::Poll) => {
            result.set_kind(ResultKind::Observed);
            result.observation = result.observation.or(observed("command", finished, &contract.last_hash).observation);
        }
        (Some(0), ResultKind::Unspecified, Action::Replan) => result.set_kind(ResultKind::Replanned),
        (Some(0), ResultKind::Unspecified, _) if !contract.obligation.is_empty() => {
            result.set_kind(ResultKind::Answered)
        }
        (Some(0), ResultKind::Unspecified, _) => {
            result.set_kind(ResultKind::Completed);
            if result.evidence.is_empty() {
                let kind = EvidenceKind::Output.into();
                result.evidence.push(Evidence { kind, r#ref: "exit 0".into(), ..Evidence::default() });
            }
        }
        (Some(_), ResultKind::Unspecified, _) => result.set_kind(ResultKind::Failed),
        _ => {}
    }
    if result.summary.is_empty() {
        result.summary = ending;
    }
    result
}

/// Any exit code is an observation. The first is a baseline, and each later one that differs is material.
pub fn observed(subject: &str, finished: &Finished, last_hash: &str) -> TurnResult {
    let summary = format!("the {subject} {}", finished.ending);
    let Some(code) = finished.ending.code() else { return failed(&summary, None) };
    let result_hash = format!("{code}:{}", &finished.output.stdout_hash()[..32]);
    let material = !last_hash.is_empty() && result_hash != last_hash;
    let observation = Some(Observation { result_hash, material });
    TurnResult { kind: ResultKind::Observed.into(), summary, observation, ..TurnResult::default() }
}

/// A check that fails is an audit's finding, not its failure.
pub fn audited(receipts: &[CheckReceipt]) -> TurnResult {
    let passed = receipts.iter().filter(|receipt| receipt.passed).count();
    let summary = format!("acceptance checks passed: {passed} of {}", receipts.len());
    TurnResult { kind: ResultKind::Answered.into(), summary, ..TurnResult::default() }
}

/// The summary, unless the runner wrote it for a command that gave none.
pub fn own_words(result: &TurnResult) -> &str {
    if result.summary.starts_with(COMMAND) { "" } else { &result.summary }
}

pub fn failed(why: &str, usage: Option<Usage>) -> TurnResult {
    let mut summary: String = why.chars().take(SUMMARY_CHARACTERS - 1).collect();
    if summary.len() < why.len() {
        summary.push('…');
    }
    TurnResult { kind: ResultKind::Failed.into(), summary, usage: usage.map(chargeable), ..TurnResult::default() }
}
