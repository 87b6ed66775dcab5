//! Runs the owner's commands: checks, polls and readbacks. None of them gets a token.

use super::Halt;
use super::process::{Ending, Finished, Job, Site};
use crate::proto::{Check, CheckReceipt, Duration, Effect, EffectState};

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(30);

/// `CheckReceipt.output` holds 4,096 characters, which must leave room to say how the check ended, and for advice.
const OUTPUT_CHARACTERS: usize = 3600;
const PAYLOAD_CHARACTERS: usize = 2000;

pub struct CheckRun {
    pub receipt: CheckReceipt,
    /// `None` if it timed out, or a signal ended it.
    pub code: Option<i32>,
    pub has_timed_out: bool,
}

/// `timeout` is the contract's `check_timeout` or the goal's; 30 minutes if unset.
pub async fn run(site: &mut Site, check: &Check, timeout: Option<Duration>) -> Result<CheckRun, Halt> {
    site.log.note(format_args!("check {}: {}", check.name, check.command));
    let finished = site.run_or_halt(job(&check.command, timeout)).await?;
    let ending = format!("the check {}", finished.ending);
    site.log.note(&ending);
    let passed = finished.ending.succeeded();
    let advice: String = finished.refusals.iter().map(|refusal| format!("\n({refusal:.300})")).collect();
    let room = OUTPUT_CHARACTERS.saturating_sub(advice.chars().count());
    let output = if passed { String::new() } else { format!("{}\n({ending}){advice}", finished.output.tail(room)) };
    let receipt =
        CheckReceipt { check: Some(check.clone()), passed, output: output.trim_start().to_owned(), flaky: false };
    Ok(CheckRun {
        receipt,
        code: finished.ending.code(),
        has_timed_out: matches!(finished.ending, Ending::TimedOut(_)),
    })
}

/// Runs a monitor's check, whose standard output is what it observed.
pub async fn poll(site: &mut Site, check: &Check, timeout: Option<Duration>) -> Result<Finished, Halt> {
    site.run_or_halt(Job { reads_stdout: true, ..job(&check.command, timeout) }).await
}

/// Finds out whether an interrupted effect happened, and gives its payload if it did.
pub async fn read_back(
    site: &mut Site,
    effect: &Effect,
    timeout: Option<Duration>,
) -> Result<(EffectState, String), Halt> {
    let Some(readback) = &effect.readback else { return Ok((EffectState::Unknown, String::new())) };
    site.log.note(format_args!("reading back {}: {}", effect.r#ref, readback.command));
    let variables = vec![("ROTA_EFFECT", (&effect.r#ref).into())];
    let reading = Job { variables, reads_stdout: true, ..job(&readback.command, timeout) };
    let Finished { ending, output, .. } = site.run_or_halt(reading).await?;
    Ok(match ending.code() {
        Some(0) => (EffectState::Committed, output.stdout().chars().take(PAYLOAD_CHARACTERS).collect()),
        Some(1) => (EffectState::Absent, String::new()),
        _ => (EffectState::Unknown, String::new()),
    })
}

pub(super) fn job(command: &str, timeout: Option<Duration>) -> Job {
    Job::shell(command, timeout.unwrap_or(DEFAULT_TIMEOUT).into())
}
