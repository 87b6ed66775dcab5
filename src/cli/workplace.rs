//! Where a host works, from flags or from a plan.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Common;
use crate::host::agent::AgentCli;
use crate::host::sandbox::Grants;
use crate::host::workplace::{AgentsPlace, Rights, Workplace};
use crate::host::worktree::in_repository;
use crate::plan::Placement;

#[derive(clap::Args)]
pub struct WorktreeArgs {
    /// Run each turn in a git worktree, and land its work on the branch rota/GOAL
    #[arg(long)]
    worktree: bool,
    /// Run in this directory, even where worktrees are the default
    #[arg(long, conflicts_with_all = ["worktree", "setup"])]
    no_worktree: bool,
    /// A shell command that prepares each worktree [default: the goal's]
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
    /// Run the command and its checks in the sandbox, as a --host's are
    #[arg(long, conflicts_with = "unconfined")]
    confine: bool,
    /// Run the agent and its checks with all your rights, and let them read your checkout
    #[arg(long)]
    unconfined: bool,
}

impl WorktreeArgs {
    /// As they were typed.
    pub fn flags(&self) -> impl Iterator<Item = String> {
        let switches = [
            (self.worktree, "--worktree"),
            (self.no_worktree, "--no-worktree"),
            (self.confine, "--confine"),
            (self.unconfined, "--unconfined"),
        ];
        let switches = switches.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_owned());
        switches.chain(self.setup.as_ref().map(|setup| format!("--setup={setup}")))
    }
}

impl From<WorktreeArgs> for Placement {
    fn from(WorktreeArgs { worktree, no_worktree, setup, confine, unconfined }: WorktreeArgs) -> Self {
        let asks_for_worktrees = setup.is_some();
        Self {
            worktree: (worktree || no_worktree).then_some(worktree),
            asks_for_worktrees,
            setup,
            confine: (confine || unconfined).then_some(confine),
            grants: Grants::default(),
        }
    }
}

/// Unless the owner says, a coding agent in a repository gets worktrees, and so does any agent that is given a setup.
pub fn agents_place(dir: &Path, placement: &Placement, cli: Option<&AgentCli>) -> AgentsPlace {
    match placement.worktree {
        Some(true) => AgentsPlace::Worktree,
        Some(false) => AgentsPlace::Directory,
        None if placement.asks_for_worktrees || cli.is_some() && in_repository(dir) => AgentsPlace::Worktree,
        None => AgentsPlace::WorktreeIfGoalHasBranch,
    }
}

pub fn for_runner(common: &Common, dir: PathBuf, placement: Placement, cli: Option<&AgentCli>) -> Result<Workplace> {
    let rights = match (placement.confine, cli) {
        (Some(false), _) => Rights::Unconfined,
        (None, None) => Rights::Users,
        (Some(true), _) | (None, Some(_)) => {
            Rights::Confined { grants: placement.grants.clone(), private: common.private_dirs()? }
        }
    };
    Ok(Workplace {
        agents_place: agents_place(&dir, &placement, cli),
        is_interactive: false,
        setup: placement.setup,
        home: worktrees_home(common)?,
        dir,
        rights,
    })
}

/// For a person in the current directory.
pub fn here(common: &Common) -> Result<Workplace> {
    Ok(Workplace {
        dir: env::current_dir()?,
        is_interactive: true,
        agents_place: AgentsPlace::Directory,
        setup: None,
        home: worktrees_home(common)?,
        rights: Rights::Users,
    })
}

/// Beside the data directory, which a sandbox hides; and outside the repository, where tools would find its files.
fn worktrees_home(common: &Common) -> Result<PathBuf> {
    let mut home = common.data_dir()?.path().components().collect::<PathBuf>().into_os_string();
    home.push("-worktrees");
    Ok(home.into())
}
