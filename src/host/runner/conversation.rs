//! A turn's runs of an agent CLI, which are one conversation, so that a repair needs no new context.

use std::ffi::OsString;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;
use std::sync::Arc;
use std::{env, io, mem};

use anyhow::{Context, anyhow};
use parking_lot::Mutex;
use tempfile::TempDir;

use super::result;
use super::work::Work;
use crate::host::Halt;
use crate::host::agent::{AgentCli, CHECK_PROGRAM, Listener, Report, Request, prompt};
use crate::host::confine;
use crate::host::process::guard::Exit;
use crate::host::process::{Ending, Finished, Job, shell_argv};
use crate::proto::*;

const SHOWN_ERROR_CHARACTERS: usize = 1000;

pub(super) struct Conversation {
    /// In the data directory, where no agent can change the files that say what it may run.
    scratch: TempDir,
    last: Report,
}

impl Work<'_> {
    /// A malformed result is sent back once.
    pub async fn converse(&mut self, cli: &AgentCli, repair: Option<&str>) -> Result<TurnResult, Halt> {
        if self.conversation.is_none() {
            let data = &self.runner.settings.private_dirs[0];
            let scratch =
                make_scratch(&data.join("tmp")).with_context(|| format!("cannot write to {}", data.display()))?;
            self.conversation = Some(Conversation { scratch, last: Report::default() });
        }
        let why = match self.ask(cli, repair).await? {
            Ok(result) => return Ok(result),
            Err(why) => format!("the result is malformed: {why}"),
        };
        self.turn.site.log.note(format_args!("sent back for repair: {why}"));
        let again = self.ask(cli, Some(&why)).await?;
        Ok(again.unwrap_or_else(|why| result::failed(&format!("the result is malformed: {why}"), None)))
    }

    /// One run. It gives a result, or what is wrong with the answer.
    async fn ask(&mut self, cli: &AgentCli, repair: Option<&str>) -> Result<Result<TurnResult, String>, Halt> {
        let variables = self.childs_variables().await?;
        if let Some(refused) = self.start_run(repair).await? {
            return Ok(Ok(refused));
        }
        let conversation = self.conversation.as_ref().context("no conversation was begun")?;
        let mut job = self.job(cli, conversation, repair)?;
        let listener = Arc::new(Mutex::new(Listener::new(cli.adapter, &conversation.last)));
        let before = conversation.last.usage;
        let ear = listener.clone();
        job.variables.extend(variables);
        job.listen = Some(Box::new(move |bytes| ear.lock().hear(bytes)));

        let finished = self.turn.site.run_or_halt(job).await;
        let report = mem::take(&mut listener.lock().report);
        let used =
            Usage { tokens: report.usage.tokens - before.tokens, cost_usd: report.usage.cost_usd - before.cost_usd };
        // Some CLIs tell what they used only at a run's proper end, so nothing is not the same as none.
        let is_known = if cli.adapter.reports_cost { used.cost_usd > 0.0 } else { used != Usage::default() };
        self.turn.end_run(is_known.then_some(used));
        if let Some(conversation) = &mut self.conversation {
            conversation.last = report.clone();
        }
        let finished = finished?;
        if finished.ending.succeeded() && report.error.is_none() {
            return Ok(report.result());
        }
        self.failure(cli, report, &finished).map(Ok)
    }

    fn job(&self, cli: &AgentCli, conversation: &Conversation, repair: Option<&str>) -> anyhow::Result<Job> {
        let (scratch, session) = (conversation.scratch.path(), conversation.last.session.as_deref());
        let brief = session.map_or_else(|| prompt::brief(&self.turn.contract, cli.adapter), |_| Ok(String::new()))?;
        let (program, args) = self.runner.settings.command.split_first().context("the command is empty")?;
        let confinement = self.turn.site.confinement.as_ref();
        let mut writable = confine::expanded(&cli.writable);
        writable.extend(confinement.and_then(|confinement| confinement.package_caches.clone()));
        let request = Request {
            prompt: &(brief + &repair.map(prompt::repair).unwrap_or_default()),
            schema: &schema::result(&self.turn.contract),
            session,
            args,
            workspace: &self.turn.site.dir,
            scratch,
            private: &self.runner.settings.private_dirs,
            writable: &writable,
            max_cost_usd: self.turn.contract.cap.unwrap_or_default().cost_usd,
        };
        let mut run = (cli.adapter.invoke)(&request)?;
        if cli.adapter.has_sandbox {
            // Its sandbox has no network, so it needs the packages that `setup` fetched.
            run.variables.extend(confinement.iter().flat_map(|confinement| confinement.package_variables.clone()));
        } else if let Some(check) = &self.turn.contract.check {
            run.variables.push(("PATH", self.offer_check(check, scratch)?));
        }
        Ok(Job {
            argv: [program.clone()].into_iter().chain(run.args).collect(),
            variables: run.variables,
            input: run.input,
            timeout: self.time_left(),
            silence: Some(cli.silence.into()),
            reads_stdout: true,
            scratch: Some(scratch.to_owned()),
            ..Job::default()
        })
    }

    /// Writes the one program that the agent may run, and gives a PATH that finds it.
    fn offer_check(&self, check: &Check, scratch: &Path) -> anyhow::Result<OsString> {
        let bin = scratch.join("bin");
        let mut argv = shell_argv(&check.command);
        if let Some(confinement) = &self.turn.site.confinement {
            argv =
                [env::current_exe()?.into()].into_iter().chain(confinement.wrap(&argv, &scratch.join("tmp"))).collect();
        }
        let quote = |word: &OsString| shlex::bytes::try_quote(word.as_encoded_bytes()).map(|word| word.into_owned());
        let words = argv.iter().map(quote).collect::<Result<Vec<_>, _>>()?.join(&b' ');
        let (dir, file) = (quote(&self.turn.site.dir.clone().into())?, bin.join(CHECK_PROGRAM));
        fs::write(&file, [b"#!/bin/sh\nunset ROTA_TOKEN\ncd ", &dir[..], b" && exec ", &words, b"\n"].concat())?;
        fs::set_permissions(&file, fs::Permissions::from_mode(0o700))?;
        let inherited = env::var_os("PATH").unwrap_or_default();
        Ok(env::join_paths([bin].into_iter().chain(env::split_paths(&inherited)))?)
    }

    /// The summary quotes none of the CLI's words, since readers see summaries.
    fn failure(&mut self, cli: &AgentCli, mut report: Report, finished: &Finished) -> Result<TurnResult, Halt> {
        let (name, ending) = (cli.adapter.name, &finished.ending);
        report.status = report.status.or(ending.code().and_then(cli.adapter.status_of_exit));
        let words = report.error.clone().unwrap_or_else(|| finished.output.tail(SHOWN_ERROR_CHARACTERS));
        let provider_fault = report.fault();
        let used_nothing = self.turn.usage().is_none() && report.usage.tokens == 0;
        if provider_fault.is_some() && !report.has_output && used_nothing {
            self.turn.end_run(Some(Usage::default()));
        }
        let summary = match (provider_fault.map(|fault| fault.kind()), ending) {
            (Some(FaultKind::RateLimit), _) => format!("{name} has reached a rate limit"),
            (Some(FaultKind::Login), _) => format!("{name} is not logged in, or its account was refused"),
            (Some(_), _) => format!("{name} cannot get an answer from its provider"),
            // Every todo would fail in turn.
            (None, Ending::Exited(Exit::Code(_) | Exit::NotStarted(_))) if report.is_misconfigured() => {
                if !report.has_output && used_nothing {
                    self.turn.cancel_run();
                }
                return Err(Halt::Fatal(anyhow!(
                    "{name} {ending}; turn {} has its log\n{words}",
                    self.turn.contract.turn
                )));
            }
            (None, _) => format!("{name} {ending}"),
        };
        self.turn.site.log.note(&summary);
        self.failure_output = words.chars().take(SHOWN_ERROR_CHARACTERS).collect();
        Ok(TurnResult { provider_fault, ..result::failed(&summary, None) })
    }
}

fn make_scratch(parent: &Path) -> io::Result<TempDir> {
    DirBuilder::new().recursive(true).mode(0o700).create(parent)?;
    let scratch = tempfile::Builder::new().prefix("").tempdir_in(parent)?;
    ["bin", "tmp"].iter().try_for_each(|name| fs::create_dir(scratch.path().join(name)))?;
    Ok(scratch)
}
