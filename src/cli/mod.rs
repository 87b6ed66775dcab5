//! The command line. It translates flags into requests and responses into text, and holds no rule.

mod common;
mod completions;
pub mod output;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

pub use common::{Common, Usage};

/// Keeps a team of AI agents working on a long goal.
#[derive(Parser)]
#[command(name = "rota", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Print a script that completes these commands in a shell
    Completions(completions::Args),
}

impl Command {
    /// Each arm chooses its runtime: `block_on` for most, and the daemon builds its own.
    fn run(self, _common: &Common) -> Result<ExitCode> {
        match self {
            Self::Completions(args) => block_on(async { args.run() }),
        }
    }
}

pub fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    command.run(&common).unwrap_or_else(|error| output::fail(&error))
}

/// Runs a command on this thread alone, which starts far sooner than a pool. It may yield `()` or an `ExitCode`.
fn block_on<T: std::process::Termination>(command: impl Future<Output = Result<T>>) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(command);
    // A blocked read of standard input must not hold up the exit.
    runtime.shutdown_background();
    Ok(result?.report())
}
