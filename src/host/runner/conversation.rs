//! A turn's runs of an agent CLI, which are one conversation, so that a repair needs no new context.

use std::ffi::OsString;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{io, mem};

use anyhow::Context;
use parking_lot::Mutex;
use tempfile::TempDir;

use super::result;
use super::work::Work;
use crate::host::agent::{AgentCli, CHECK_PROGRAM, Listener, Report, Request, prompt};
use crate::host::process::{Job, RunEnvironment};
use crate::host::{Halt, programs};
use crate::proto::*;

/// Providers keep a conversation cached for about this long, and charge a tenth for it. After that, sending it all again
/// costs more than a new start does.
const CACHE_LIFETIME: std::time::Duration = std::time::Duration::from_mins(5);

pub(super) struct Conversation {
    /// In the data directory, where no command can change the files that say what it may run.
    scratch: TempDir,
    workspace: PathBuf,
    last: Report,
    /// The last turn whose contract the model has been given.
    briefed_on: String,
    last_run_ended: SystemTime,
}

impl Conversation {
    fn begin(parent: &Path, workspace: &Path) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(parent)?;
        Ok(Self {
            scratch: tempfile::Builder::new().prefix("").tempdir_in(parent)?,
            workspace: workspace.to_owned(),
            last: Report::default(),
            briefed_on: String::new(),
            last_run_ended: SystemTime::now(),
        })
    }

    /// Whether it made the todo's last attempt, and is still cheap to go on with.
    fn suits(&self, contract: &Contract, workspace: &Path) -> bool {
        let is_cached = self.last_run_ended.elapsed().is_ok_and(|age| age < CACHE_LIFETIME);
        let made_last_attempt = contract.attempts.last().is_some_and(|attempt| attempt.turn == self.briefed_on);
        is_cached && made_last_attempt && self.workspace == workspace
    }
}

impl Work<'_> {
    /// A malformed result is sent back once.
    pub async fn converse(&mut self, cli: &AgentCli, repair: Option<&str>) -> Result<TurnResult, Halt> {
        if self.conversation.is_none() {
            self.conversation = Some(self.open_conversation()?);
        }
        let why = match self.ask(cli, repair).await? {
            Ok(result) => return Ok(result),
            Err(why) => format!("the result is malformed: {why}"),
        };
        self.turn.site.log.note(format_args!("sent back for repair: {why}"));
        let again = self.ask(cli, Some(&why)).await?;
        Ok(again.unwrap_or_else(|why| result::failed(&format!("the result is malformed: {why}"), None)))
    }

    fn open_conversation(&self) -> anyhow::Result<Conversation> {
        let workspace = &self.turn.site.dir;
        let earlier = self.runner.failed_conversation.lock().take();
        if let Some(earlier) = earlier.filter(|earlier| earlier.suits(&self.turn.contract, workspace)) {
            return Ok(earlier);
        }
        let parent = &self.runner.settings.scratch_dir;
        Conversation::begin(parent, workspace).with_context(|| format!("cannot write to {}", parent.display()))
    }

    /// One run. It gives a result, or what is wrong with the answer.
    async fn ask(&mut self, cli: &AgentCli, repair: Option<&str>) -> Result<Result<TurnResult, String>, Halt> {
        let variables = self.childs_variables().await?;
        let (mut job, environment) = self.job(cli, &variables, repair)?;
        if let Some(refused) = self.start_run(repair).await? {
            return Ok(Ok(refused));
        }
        let conversation = self.conversation.as_mut().context("no conversation was begun")?;
        let listener = Arc::new(Mutex::new(Listener::new(cli.adapter, &conversation.last)));
        let ear = listener.clone();
        job.listen = Some(Box::new(move |bytes| ear.lock().hear(bytes)));

        let finished = self.turn.site.run_or_halt(job).await;
        let mut report = listener.lock().finish();
        report.error = report.error.map(|error| environment.secrets.blank(&error));
        let before = mem::replace(&mut conversation.last, report.clone());
        conversation.briefed_on = self.turn.contract.turn.clone();
        conversation.last_run_ended = SystemTime::now();
        // Some CLIs tell what they used only at a run's proper end, so nothing is not the same as none.
        let used = report.usage_since(&before);
        let is_known = if cli.adapter.reports_cost { used.cost_usd > 0.0 } else { used != Usage::default() };
        self.turn.end_run(is_known.then_some(used));

        let finished = finished?;
        self.report_refusals(&finished);
        if !finished.ending.succeeded() || report.error.is_some() || !report.has_answered() {
            return self.failure(cli, report, &finished).map(Ok);
        }
        self.model_has_answered = true;
        let result = report.result().map(|result| result::blanked(result, &environment.secrets));
        Ok(result.map_err(|why| environment.secrets.blank(&why)))
    }

    fn job(
        &mut self,
        cli: &AgentCli,
        variables: &[(&'static str, OsString)],
        repair: Option<&str>,
    ) -> anyhow::Result<(Job, Arc<RunEnvironment>)> {
        let timeout = self.time_left();
        let conversation = self.conversation.as_ref().context("no conversation was begun")?;
        let scratch = conversation.scratch.path();
        let command = self.command()?;
        let needs = cli.needs(&command, scratch).context("cannot prepare the agent's login")?;
        let environment =
            Arc::new(self.turn.site.prepare(variables, Some(&needs)).context("cannot prepare the agent")?);
        let contract = &self.turn.contract;
        if let Some(check) = &contract.check {
            offer_check(check, &self.turn.site.dir, &environment)?;
        }

        let session = conversation.last.session.as_deref();
        let mut text = String::new();
        if session.is_none() || conversation.briefed_on != contract.turn {
            text = prompt::brief(contract, &self.turn.site.dir, environment.enclosure.as_ref())?;
        }
        text += &repair.map(prompt::repair).unwrap_or_default();
        let silence: std::time::Duration = cli.silence.into();
        let request = Request {
            program: command[0].as_ref(),
            args: &command[1..],
            prompt: &text,
            schema: &schema::result(contract),
            session,
            workspace: &self.turn.site.dir,
            scratch,
            sandbox: environment.enclosure.as_ref(),
            // The CLI must end a command that hangs before Rota ends the CLI.
            command_timeout: silence.mul_f32(0.9),
            max_cost_usd: contract.cap.unwrap_or_default().cost_usd,
        };
        let run = (cli.adapter.invoke)(&request)?;
        let job = Job {
            argv: run.argv,
            variables: run.variables,
            input: run.input,
            environment: Some(environment.clone()),
            timeout,
            silence: Some(silence),
            reads_stdout: true,
            scratch: Some(scratch.to_owned()),
            stops_on_interrupt: cli.adapter.stops_on_interrupt,
            ..Job::default()
        };
        Ok((job, environment))
    }

    /// With the program's full path. On the CLI's own PATH, `sh` is the one that confines a command.
    fn command(&self) -> anyhow::Result<Vec<OsString>> {
        let mut command = self.runner.settings.command.clone();
        let program = command.first_mut().context("the command is empty")?;
        if !program.as_encoded_bytes().contains(&b'/') {
            let found = programs::find(program, &programs::search_path());
            *program = found.with_context(|| format!("`{}` is not on PATH", program.display()))?.into();
        }
        Ok(command)
    }
}

/// Puts a program on the agent's PATH that runs the check in its workspace.
fn offer_check(check: &Check, workspace: &Path, environment: &RunEnvironment) -> io::Result<()> {
    let workspace = programs::quoted(workspace.as_os_str())?;
    let command = programs::quoted(check.command.as_ref())?;
    let mut script = b"#!/bin/sh\nunset ROTA_TOKEN\n".to_vec();
    // The real check does not have the project's `.venv` on its PATH, as the agent has.
    if let Some(enclosure) = &environment.enclosure {
        script.extend([b"unset VIRTUAL_ENV\nPATH=", &programs::quoted(&enclosure.commands_path)?[..], b"\n"].concat());
    }
    script.extend([b"cd ", &workspace[..], b" && exec /bin/sh -c -- ", &command, b"\n"].concat());
    let file = environment.bin().join(CHECK_PROGRAM);
    fs::write(&file, script)?;
    fs::set_permissions(&file, fs::Permissions::from_mode(0o700))
}
