//! Plan files: TOML in, a `Plan` message and each agent's launch settings out.
//!
//! This module knows the file's shape and its lines. Whether a plan makes sense is the daemon's decision.

mod id;
mod launch;
mod presets;
mod problems;
mod sections;
mod table;
mod values;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use toml::de::DeTable;

pub use id::from_title as id_from_title;
pub use problems::PlanError;
use problems::{Problem, SYNTAX_ERRORS_SHOWN, locate};
pub use values::parse_time;

use crate::host::agent::AgentCli;
use crate::host::sandbox::Grants;
use crate::proto::{Duration, Host, Plan};

/// Far more than the largest plan that fits in a request.
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Default)]
pub struct PlanFile {
    pub plan: Plan,
    /// The agents that have a command or a host, in the file's order.
    pub launches: Vec<Launch>,
    /// The program and arguments to run when a person is needed.
    pub notify: Option<Vec<String>>,
    path: PathBuf,
    text: String,
}

/// What `rota up` starts for one agent.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub agent: String,
    /// The program and its arguments. A shell string has become `sh -c STRING`.
    pub command: Vec<String>,
    /// Set if the program is an agent CLI.
    pub cli: Option<AgentCli>,
    pub host: Host,
    pub ttl: Option<Duration>,
    pub placement: Placement,
}

/// Where an agent's turns and checks run.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    /// Whether in git worktrees, if the owner says.
    pub worktree: Option<bool>,
    /// It has a setting, such as `setup`, that only worktrees have a use for.
    pub asks_for_worktrees: bool,
    /// The shell command that prepares each worktree.
    pub setup: Option<String>,
    /// Whether in the sandbox, if the owner says.
    pub confine: Option<bool>,
    pub grants: Grants,
}

impl PlanFile {
    pub fn load(path: &Path) -> Result<Self, PlanError> {
        let unreadable = |error| PlanError::of_file(path, format_args!("cannot read the plan: {error}"));
        // A pipe or a device has no length to ask for.
        let mut bytes = Vec::new();
        File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(PlanError::of_file(path, format_args!("a plan is at most {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Self::parse(path, &io::read_to_string(&bytes[..]).map_err(unreadable)?)
    }

    /// `path` only names the file in errors.
    pub fn parse(path: &Path, text: &str) -> Result<Self, PlanError> {
        // TOML refuses a lone carriage return, and keeps those of a multi-line string, on which a shell would choke.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let (document, syntax_errors) = DeTable::parse_recoverable(&text);
        let shown = syntax_errors.iter().take(SYNTAX_ERRORS_SHOWN);
        let mut problems: Vec<_> = shown.map(|error| Problem::of_syntax(error, &text)).collect();
        if problems.is_empty() {
            let file = sections::read(document.get_ref(), &mut problems);
            if problems.is_empty() {
                drop(document);
                return Ok(Self { path: path.to_owned(), text, ..file });
            }
        }
        Err(PlanError::new(path, &text, problems)
            .and_more(path, syntax_errors.len().saturating_sub(SYNTAX_ERRORS_SHOWN)))
    }

    pub fn goal(&self) -> &str {
        self.plan.goal.as_ref().map_or("", |goal| &goal.id)
    }

    /// Where its commands run.
    pub fn directory(&self) -> io::Result<PathBuf> {
        let mut path = std::path::absolute(&self.path)?;
        path.pop();
        Ok(path)
    }

    /// Puts a line to each of the daemon's field violations, given as a path such as `todos[3].after[0]` and a message.
    /// `unlisted` is how many more it found.
    pub fn explain<'a>(&self, violations: impl IntoIterator<Item = (&'a str, &'a str)>, unlisted: usize) -> PlanError {
        let (document, _) = DeTable::parse_recoverable(&self.text);
        let problems = violations.into_iter().map(|(field, message)| locate(document.get_ref(), field, message));
        PlanError::new(&self.path, &self.text, problems.collect()).and_more(&self.path, unlisted)
    }
}

#[cfg(test)]
mod tests;
