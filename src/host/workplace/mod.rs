//! Where a host runs a goal's commands, and with which rights.

mod check_tree;
mod diagnosis;
mod environment;
mod goal_branch;

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::PathBuf;

use anyhow::{Context, Result};

pub use check_tree::{CheckTree, Completion};
pub use goal_branch::{GoalBranch, SetupFailed};

use super::agent::all_logins;
use super::sandbox::{Confinement, Grants, Sandbox, canary};

#[derive(Clone, Debug)]
pub struct Workplace {
    /// Where the host was started.
    pub dir: PathBuf,
    /// A person may be anywhere in the repository, so their commands run where the goal's plan is.
    pub is_interactive: bool,
    pub agents_place: AgentsPlace,
    /// In place of the goal's.
    pub setup: Option<String>,
    /// Where worktrees and private package caches go.
    pub home: PathBuf,
    pub rights: Rights,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentsPlace {
    /// A goal that has no branch gets one.
    Worktree,
    WorktreeIfGoalHasBranch,
    /// If the goal has a branch, what they change there lands on it.
    Directory,
}

/// What an agent's commands, a check, a poll, a readback or a setup may do.
#[derive(Clone, Debug)]
pub enum Rights {
    /// What the sandbox allows. No grant of a path above them opens Rota's `private` directories.
    Confined {
        grants: Grants,
        private: Vec<PathBuf>,
    },
    /// All that the user may, except that a check on the goal's branch cannot read the user's checkout.
    Users,
    Unconfined,
}

/// Agents do not share package caches with checks, so that none can pass a check by editing a dependency.
#[derive(Clone, Copy)]
pub enum Occupant {
    Agent,
    Check,
}

impl Workplace {
    /// For commands that run outside a worktree.
    pub fn confinement(&self, goal: &str, occupant: Occupant) -> Result<Option<Confinement>> {
        let Rights::Confined { grants, private } = &self.rights else { return Ok(None) };
        let name = match occupant {
            Occupant::Agent => "agents",
            Occupant::Check => "checks",
        };
        // No goal's id starts with an `@`.
        let caches = self.home.join("@packages").join(goal).join(name);
        self.create_home()?;
        let hide = private.iter().cloned().chain(all_logins()).collect();
        Ok(Some(Confinement {
            sandbox: Some(Sandbox { grants: grants.clone(), caches }),
            hide,
            ..Confinement::default()
        }))
    }

    /// Workspaces hold the owner's code and included files, so they are as private as the data directory.
    fn create_home(&self) -> Result<()> {
        let create = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.home)?;
            fs::set_permissions(&self.home, Permissions::from_mode(0o700))
        };
        create().with_context(|| format!("cannot make {}", self.home.display()))
    }

    /// Comes before any agent is started.
    pub async fn prove_sandbox(&self) -> Result<()> {
        if !matches!(self.rights, Rights::Confined { .. }) {
            return Ok(());
        }
        canary::prove().await.context(
            "no agent was started, since the sandbox does not hold on this machine. To give agents all your rights, write \
             `confine = false` under each [[agent]], or pass --unconfined. The cause",
        )
    }
}
