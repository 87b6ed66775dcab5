//! Decides who is to blame for a run of an agent CLI that gave no result: the work, the provider, or the set-up.

use anyhow::anyhow;

use super::result;
use super::work::Work;
use crate::host::Halt;
use crate::host::agent::{AgentCli, Report};
use crate::host::process::guard::Exit;
use crate::host::process::{Ending, Finished};
use crate::proto::*;

/// A shell's codes for a program that it cannot run or find.
const NOT_RUNNABLE: [i32; 2] = [126, 127];

const SHOWN_ERROR_CHARACTERS: usize = 1000;

impl Work<'_> {
    /// The summary quotes none of the CLI's words, since readers see summaries.
    pub(super) fn failure(
        &mut self,
        cli: &AgentCli,
        mut report: Report,
        finished: &Finished,
    ) -> Result<TurnResult, Halt> {
        let name = cli.adapter.name;
        let ending = &finished.ending;
        report.status = report.status.or(ending.code().and_then(cli.adapter.status_of_exit));
        let words = report.error.clone().unwrap_or_else(|| finished.output.tail(SHOWN_ERROR_CHARACTERS));
        let has_exited = matches!(ending, Ending::Exited(Exit::Code(_) | Exit::NotStarted(_)));
        // A CLI without events may print nothing until the model is done, and prints its errors where it likes.
        if !cli.adapter.has_events {
            report.has_output = !has_exited;
            report.has_begun = !has_exited || ending.code().is_some_and(|code| !NOT_RUNNABLE.contains(&code));
        }
        // What a CLI prints may be the model's own words, unless the model has said nothing.
        if !report.has_output {
            report.error = Some(words.clone());
        }
        let is_free = !report.was_paid_for() && self.turn.usage().is_none();

        // Every todo would fail in turn, and no wait would mend it.
        if has_exited && report.is_misconfigured() {
            if is_free {
                self.turn.cancel_run();
            }
            return Err(Halt::Fatal(anyhow!("{name} {ending}; turn {} has its log\n{words}", self.turn.contract.turn)));
        }
        // A repair is run because of the model's own earlier answer, so only a known fault excuses its failure.
        let may_be_excused = !self.model_has_answered || report.names_a_fault();
        let provider_fault = if may_be_excused { report.fault() } else { None };
        // A run that was cut short may have been thinking, which is paid for.
        if provider_fault.is_some() && is_free && (has_exited && cli.adapter.has_events || report.names_a_fault()) {
            self.turn.end_run(Some(Usage::default()));
        }
        let summary = match provider_fault.map(|fault| fault.kind()) {
            Some(FaultKind::RateLimit) => format!("{name} has reached a rate limit"),
            Some(FaultKind::Login) => format!("{name} is not logged in"),
            Some(FaultKind::Account) => format!("{name}'s account cannot be used"),
            Some(FaultKind::Outage | FaultKind::Unspecified) if report.names_a_fault() => {
                format!("{name} cannot get an answer from its provider")
            }
            Some(FaultKind::Outage | FaultKind::Unspecified) => {
                format!("{name} {ending}, and its model had said nothing")
            }
            None => format!("{name} {ending}"),
        };
        self.turn.site.log.note(&summary);
        self.failure_output = words.chars().take(SHOWN_ERROR_CHARACTERS).collect();
        Ok(TurnResult { provider_fault, ..result::failed(&summary, None) })
    }
}
