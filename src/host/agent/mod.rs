//! Agent CLIs as hosts. An adapter knows one CLI's flags, login and events, and nothing about leases or settlement.
//!
//! To add a host, write a file like `codex.rs`, or an entry in `acp/agents.rs`, and list it in `ADAPTERS`.

pub mod acp;
mod claude;
mod codex;
mod fault;
mod gemini;
mod login;
pub mod prompt;
mod report;
mod text;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde_json::Value;

pub use self::login::{Login, all_logins};
pub use self::report::{Listener, Report};
use super::programs;
use super::sandbox::Enclosure;
use crate::proto::Duration;

pub static ADAPTERS: [&Adapter; 9] = [
    &claude::ADAPTER,
    &codex::ADAPTER,
    &gemini::ADAPTER,
    &acp::OPENCODE,
    &acp::QWEN,
    &acp::COPILOT,
    &acp::GOOSE,
    &acp::ANY,
    &text::ADAPTER,
];

/// The program on an agent's PATH that runs the todo's check.
pub const CHECK_PROGRAM: &str = "rota-check";

pub struct Adapter {
    pub name: &'static str,
    pub program: Program,
    pub reports_cost: bool,
    /// On SIGINT it reports what it has used, and ends.
    pub stops_on_interrupt: bool,
    /// It prints events, from which its own errors can be told from the model's words.
    pub has_events: bool,
    pub login: Login,
    pub invoke: fn(&Request) -> io::Result<Invocation>,
    /// Takes in one line of its standard output.
    pub hear: fn(&[u8], &mut Report),
    /// The HTTP status that an exit code stands for, if any.
    pub status_of_exit: fn(i32) -> Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    /// It has the host's name.
    Named,
    /// So has an unrelated program, so its being on PATH says little.
    NamedLikeAnother,
    /// The owner gives the command.
    Given,
}

/// One run of a CLI.
pub struct Request<'a> {
    pub program: &'a Path,
    /// The owner's own arguments.
    pub args: &'a [OsString],
    pub prompt: &'a str,
    /// Of the result.
    pub schema: &'a Value,
    /// The conversation to go on with.
    pub session: Option<&'a str>,
    pub workspace: &'a Path,
    /// For the adapter's files, until the conversation ends. Commands in the sandbox cannot open it.
    pub scratch: &'a Path,
    pub sandbox: Option<&'a Enclosure>,
    /// How long one of its commands may take.
    pub command_timeout: std::time::Duration,
    /// 0 for no limit.
    pub max_cost_usd: f64,
}

impl Request<'_> {
    pub fn has_network(&self) -> bool {
        self.sandbox.is_none_or(|sandbox| sandbox.policies.commands.has_network())
    }

    /// For a CLI that has no flag for a schema.
    fn prompt_with_schema(&self) -> String {
        format!("{}\nEnd with only a JSON object that fits this schema:\n{}\n", self.prompt, self.schema)
    }

    /// Whether the owner's arguments have one of these flags.
    fn has_flag(&self, flags: &[&str]) -> bool {
        self.args.iter().filter_map(|arg| arg.to_str()?.split('=').next()).any(|name| flags.contains(&name))
    }
}

/// The prompt is always `input`, so no text of a todo becomes part of a command line.
pub struct Invocation {
    pub argv: Vec<OsString>,
    pub variables: Vec<(&'static str, OsString)>,
    pub input: String,
}

impl Invocation {
    fn new(program: &Path, input: String) -> Self {
        Self { argv: vec![program.into()], variables: Vec::new(), input }
    }

    fn push(&mut self, args: impl IntoIterator<Item = impl Into<OsString>>) {
        self.argv.extend(args.into_iter().map(Into::into));
    }

    fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.push((name, value.into()));
    }
}

/// An adapter, with the owner's settings for it.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentCli {
    pub adapter: &'static Adapter,
    /// It is stopped after printing nothing for this long.
    pub silence: Duration,
    /// What the CLI may change, and its commands may not see. Each is absolute, or starts with `~`.
    pub host_paths: Vec<PathBuf>,
    /// Variables that the CLI gets, and its commands do not.
    pub host_env: Vec<String>,
}

impl AgentCli {
    pub fn new(adapter: &'static Adapter) -> Self {
        Self { adapter, silence: Duration::from_mins(15), host_paths: Vec::new(), host_env: Vec::new() }
    }
}

impl Adapter {
    /// In any letter case.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        let found = ADAPTERS.into_iter().find(|adapter| adapter.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("one of {}, not {name:?}", ADAPTERS.map(|adapter| adapter.name).join(", ")))
    }

    /// `None` if the owner gives the command.
    pub fn program_name(&self) -> Option<&'static str> {
        (self.program != Program::Given).then_some(self.name)
    }

    pub fn is_installed(&self) -> bool {
        let is_on_path = programs::find(self.name.as_ref(), &programs::search_path()).is_some();
        match self.program {
            Program::Named => is_on_path,
            Program::NamedLikeAnother => is_on_path && self.login.paths().any(|path| path.exists()),
            Program::Given => false,
        }
    }
}

/// One line of a CLI's output as an event. Any other line is null, which matches no event.
fn event(line: &[u8]) -> Value {
    serde_json::from_slice(line).unwrap_or_default()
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
