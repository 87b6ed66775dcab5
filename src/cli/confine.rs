//! `rota confine` and `rota canary`, which only Rota itself starts. See `host::sandbox`.

use std::convert::Infallible;
use std::ffi::OsString;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use rustix::process::Pid;

use super::output;
use crate::host::sandbox::{self, CommandRules, canary};

/// A shell's code for a command that cannot be run.
const EXIT_NOT_RUN: u8 = 126;

#[derive(clap::Args)]
pub struct Args {
    rules: PathBuf,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Err(error) = self.become_command();
        output::warn(format_args!("the command cannot be run in the sandbox: {error:#}"));
        Ok(EXIT_NOT_RUN.into())
    }

    fn become_command(&self) -> Result<Infallible> {
        let rules: CommandRules = serde_json::from_slice(&fs::read(&self.rules)?)?;
        let (program, arguments) = self.command.split_first().context("the command is empty")?;
        let mut command = Command::new(program);
        command.args(arguments);
        if arguments.first().is_some_and(|script| rules.is_installed_script(script.as_ref())) {
            return Err(command.exec().into());
        }
        command.env_clear().envs(rules.variables());
        sandbox::exec(&rules.policy, command)
    }
}

#[derive(clap::Args)]
pub struct CanaryArgs {
    /// The runner's process id. Without it, this is the process that the canary detaches
    runner: Option<u32>,
}

impl CanaryArgs {
    pub fn run(self) -> Result<ExitCode> {
        match self.runner.and_then(|pid| Pid::from_raw(pid.try_into().ok()?)) {
            Some(runner) => output::print(canary::try_to_escape(runner)?.join("\n"))?,
            None => canary::detach()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
