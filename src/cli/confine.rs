//! `rota confine`, which only Rota itself starts. See `host::confine`.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use super::output;
use crate::host::confine::Confinement;

/// A shell's code for a command that cannot be run. A readback would take 1 for an answer.
const EXIT_NOT_RUN: u8 = 126;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    confinement: Confinement,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Err(error) = self.become_command();
        output::warn(format_args!("the check cannot be run confined: {error:#}"));
        Ok(EXIT_NOT_RUN.into())
    }

    fn become_command(&self) -> Result<std::convert::Infallible> {
        let (program, arguments) = self.command.split_first().context("the command is empty")?;
        let mut command = Command::new(program);
        command.args(arguments).envs(self.confinement.variables());
        for name in &self.confinement.unset {
            command.env_remove(name);
        }
        self.confinement.enter()?;
        Err(command.exec().into())
    }
}
