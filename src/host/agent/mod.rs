//! Vendors' agent CLIs as hosts. An adapter knows one CLI's flags and events, and nothing about leases or settlement.
//!
//! To add a host, write a file like `codex.rs` and list it in `ADAPTERS`.

mod claude;
mod codex;
mod fault;
mod gemini;
pub mod prompt;
mod report;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fmt, io};

use serde_json::Value;

use crate::proto::Duration;
pub use report::{Listener, Report};

pub static ADAPTERS: [&Adapter; 3] = [&claude::ADAPTER, &codex::ADAPTER, &gemini::ADAPTER];

/// The program on an agent's PATH that runs the todo's check, confined.
pub const CHECK_PROGRAM: &str = "rota-check";

pub struct Adapter {
    /// Of the host, its program, and the directory `~/.NAME` that holds its login.
    pub name: &'static str,
    pub reports_cost: bool,
    /// It runs commands in a sandbox of its own. Any other may run only `CHECK_PROGRAM`.
    pub has_sandbox: bool,
    /// The variables that may hold its credentials, which no check inherits.
    pub secrets: &'static [&'static str],
    /// Where its login is instead, if a variable says so.
    pub moved_login: fn() -> Option<PathBuf>,
    pub invoke: fn(&Request) -> io::Result<Invocation>,
    /// Takes in one line of its standard output.
    pub hear: fn(&Value, &mut Report),
    /// The HTTP status that an exit code stands for, if any.
    pub status_of_exit: fn(i32) -> Option<u64>,
}

/// One run of a CLI.
pub struct Request<'a> {
    pub prompt: &'a str,
    /// Of the result.
    pub schema: &'a Value,
    /// The conversation to go on with.
    pub session: Option<&'a str>,
    /// The owner's own arguments.
    pub args: &'a [OsString],
    pub workspace: &'a Path,
    /// For the adapter's files. The agent cannot write to it.
    pub scratch: &'a Path,
    /// Rota's data directories, which the agent must not read.
    pub private: &'a [PathBuf],
    /// What the owner lets commands write outside the workspace.
    pub writable: &'a [PathBuf],
    /// 0 for no limit.
    pub max_cost_usd: f64,
}

/// The prompt is always `input`, so no text of a todo becomes part of a command line.
#[derive(Default)]
pub struct Invocation {
    pub args: Vec<OsString>,
    pub variables: Vec<(&'static str, OsString)>,
    pub input: String,
}

impl Invocation {
    fn push(&mut self, args: impl IntoIterator<Item = impl Into<OsString>>) {
        self.args.extend(args.into_iter().map(Into::into));
    }
}

/// An adapter, with the owner's settings for it.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentCli {
    pub adapter: &'static Adapter,
    /// It is stopped after printing nothing for this long.
    pub silence: Duration,
    /// Absolute, or starting with `~`.
    pub writable: Vec<PathBuf>,
}

impl AgentCli {
    pub fn new(adapter: &'static Adapter) -> Self {
        Self { adapter, silence: Duration::from_mins(15), writable: Vec::new() }
    }
}

impl Adapter {
    /// In any letter case.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        let found = ADAPTERS.into_iter().find(|adapter| adapter.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("one of {}, not {name:?}", ADAPTERS.map(|adapter| adapter.name).join(", ")))
    }

    pub fn is_on_path(&self) -> bool {
        let is_runnable =
            |file: PathBuf| file.is_file() && rustix::fs::access(&file, rustix::fs::Access::EXEC_OK).is_ok();
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|dir| is_runnable(dir.join(self.name)))
    }
}

impl PartialEq for Adapter {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
