//! The one way to the terminal. Whatever could move the cursor or reorder text is escaped here.

use std::fmt::{Display, Write as _};
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;

use super::Usage;
use crate::client;
use crate::kernel::Refusal;
use crate::plan::PlanError;

/// Whoever read the output has gone, as `head` does.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
struct ClosedPipe;

/// Writes text and a newline to standard output.
pub fn print(text: impl Display) -> Result<()> {
    match io::stdout().write_all(escape(&format!("{text}\n"), &['\n', '\t']).as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
        result => Ok(result?),
    }
}

/// Writes text and a newline to standard error. If that fails there is nowhere left to say so.
pub fn warn(text: impl Display) {
    let _ = io::stderr().write_all(escape(&format!("{text}\n"), &['\n', '\t']).as_bytes());
}

/// A user's text on one line, so that it cannot pass for a line of ours.
pub fn one_line(text: &str) -> String {
    escape(&text.split_whitespace().collect::<Vec<_>>().join(" "), &[])
}

/// The escapes are JSON's, so that JSON which passes through keeps its meaning.
fn escape(text: &str, keep: &[char]) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (c.is_control() || reorders) && !keep.contains(&c) {
            let _ = write!(safe, "\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// Says why a command failed, and gives its exit code.
pub fn fail(error: &anyhow::Error) -> ExitCode {
    if error.is::<ClosedPipe>() {
        return ExitCode::SUCCESS;
    }
    match error.downcast_ref::<client::Error>() {
        Some(refusal) => {
            warn(format_args!("error: {}: {error:#}{}", refusal.reason.code(), unmentioned_fields(refusal)))
        }
        // Editors jump to a line that starts with `FILE:LINE:`.
        None if error.is::<PlanError>() => warn(error),
        None => match error.downcast_ref::<Refusal>() {
            Some(refusal) => warn(format_args!("error: {}: {error:#}", refusal.reason.code())),
            None => warn(format_args!("error: {error:#}")),
        },
    }
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

/// A message has room for only the first few bad fields.
fn unmentioned_fields(refusal: &client::Error) -> String {
    let unmentioned = refusal.violations.iter().filter(|bad| !refusal.message.contains(&bad.description));
    unmentioned.map(|bad| format!("\n  {}: {}", bad.field, one_line(&bad.description))).collect()
}
