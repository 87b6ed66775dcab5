//! `rota guard`, which only Rota itself starts. See `host::process`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::host::process::guard;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long)]
    scratch: Vec<PathBuf>,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        guard::main(&self.command, &self.scratch)?;
        Ok(ExitCode::SUCCESS)
    }
}
