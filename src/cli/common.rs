//! The flags that commands share, and how they lead to a daemon. `unused_flags.rs` says which command takes which.

use std::env;
use std::ffi::OsString;
use std::path::{self, PathBuf};

use anyhow::{Context, Result, bail};

use super::output;
use super::unused_flags::Typed;
use crate::client::Target;
use crate::data_dir::DataDir;
use crate::proto::json;

/// A mistake in the command line that clap cannot see. It exits 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Print the response as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// The daemon's data directory [default: ~/.local/share/rota]
    #[arg(long, global = true, env = "ROTA_DATA", value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    data: Option<OsString>,
    /// The daemon's HOST:PORT, or several with commas, with a token in ROTA_TOKEN [default: the one in the data directory]
    #[arg(long, global = true, env = "ROTA_ADDR")]
    addr: Option<String>,
    /// The goal [default: the only one]
    #[arg(long, global = true, env = "ROTA_GOAL")]
    goal: Option<String>,
    /// The agent to act as [default: the token's]
    #[arg(long, global = true, env = "ROTA_AGENT")]
    agent: Vec<String>,
    /// An operation id for a change: repeating the command with it returns the first answer
    #[arg(long, global = true, value_name = "ID")]
    op: Option<String>,
    #[arg(skip)]
    pub(super) typed: Typed,
}

impl Common {
    /// Absolute, and by default outside any workspace, where agents and `git clean` do not reach.
    pub fn data_dir(&self) -> Result<DataDir> {
        if let Some(data) = self.data.as_ref().filter(|data| !data.is_empty()) {
            return Ok(DataDir::new(path::absolute(data)?));
        }
        Ok(DataDir::new(default_data_dir().context("there is no home directory; pass --data DIR")?))
    }

    /// Where owners' tokens may be: the data directory, and the default one if that is another.
    pub fn private_dirs(&self) -> Result<Vec<PathBuf>> {
        let own = self.data_dir()?.path().to_owned();
        let other = default_data_dir().filter(|other| *other != own && other.exists());
        Ok([own].into_iter().chain(other).collect())
    }

    pub fn names_data_dir(&self) -> bool {
        self.data.as_ref().is_some_and(|data| !data.is_empty())
    }

    /// As given by `--addr`.
    pub fn named_address(&self) -> Option<&str> {
        given(self.addr.as_deref())
    }

    /// As given by `--goal`.
    pub fn named_goal(&self) -> Option<&str> {
        given(self.goal.as_deref())
    }

    /// For a command that learns its goal from `source`, which comes before `ROTA_GOAL` but must agree with `--goal`.
    pub fn ensure_goal_is(&self, goal: &str, source: &str) -> Result<()> {
        match self.named_goal() {
            Some(named) if self.typed.has("goal") && named != goal => {
                bail!(Usage(format!("--goal names {named}, but {source} names {goal}")))
            }
            _ => Ok(()),
        }
    }

    /// As if `--goal` had named this one.
    pub fn for_goal(&self, goal: &str) -> Self {
        Self { goal: Some(goal.to_owned()), ..self.clone() }
    }

    /// Every `--agent`. Only a token takes more than one.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.agent.iter().flat_map(|list| list.split(',')).filter(|agent| !agent.is_empty())
    }

    /// Empty if none is named, which the daemon reads as the token's own.
    pub fn agent(&self) -> Result<String> {
        if self.agents().count() > 1 {
            bail!(Usage("this command takes one --agent".into()));
        }
        Ok(self.agents().collect())
    }

    /// Empty if none is named, so that the client makes one.
    pub fn operation_id(&self) -> String {
        self.op.clone().unwrap_or_default()
    }

    /// Prints the response with `--json`, and otherwise the text.
    pub fn show(&self, response: &impl prost::Name, text: impl FnOnce() -> String) -> Result<()> {
        let text = if self.json { json::to_json(response)? } else { text() };
        if text.is_empty() { Ok(()) } else { output::print(text) }
    }

    /// Which daemon to call, and with which token.
    pub fn target(&self) -> Result<Target> {
        let token = variable("ROTA_TOKEN");
        if token.is_none() && variable("ROTA_TURN").is_some() {
            bail!("UNAUTHENTICATED: set ROTA_TOKEN; inside a turn (ROTA_TURN is set) the owner's token is never used");
        }
        if let (Some(address), Some(token)) = (self.named_address(), &token) {
            return Ok(Target::Address { address: address.to_owned(), token: token.clone() });
        }
        let dir = self.data_dir()?;
        let is_own = |named: &str| dir.address().is_ok_and(|own| own == named.trim_start_matches("http://"));
        if let Some(address) = self.named_address().filter(|named| !is_own(named)) {
            let dir = dir.path().display();
            bail!(
                "UNAUTHENTICATED: set ROTA_TOKEN; {address} is not the daemon of {dir}, so its owner token stays here"
            );
        }
        Ok(Target::Local { dir, token })
    }
}

fn default_data_dir() -> Option<PathBuf> {
    let data_home = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|home| home.is_absolute());
    Some(data_home.or_else(|| Some(env::home_dir()?.join(".local/share")))?.join("rota"))
}

/// An environment variable. An empty one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn given(value: Option<&str>) -> Option<&str> {
    value.filter(|value| !value.is_empty())
}
