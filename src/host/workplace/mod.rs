//! Where a host runs a goal's commands, and with which rights.

mod check_tree;
mod diagnosis;
mod environment;
mod goal_branch;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub use check_tree::{CheckTree, Completion};
pub use goal_branch::{GoalBranch, SetupFailed};

use super::confine::Confinement;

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

/// What a check, a poll, a readback or a setup may do.
#[derive(Clone, Debug)]
pub enum Rights {
    /// Change only its workspace and `writable`, and read neither the `private` directories nor the user's logins.
    Confined {
        writable: Vec<PathBuf>,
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
        let Rights::Confined { writable, private } = &self.rights else { return Ok(None) };
        let name = match occupant {
            Occupant::Agent => "agents",
            Occupant::Check => "checks",
        };
        // No goal's id starts with an `@`.
        let caches = self.home.join("@packages").join(goal).join(name);
        let confinement = Confinement::for_checks(writable, private, &caches);
        Ok(Some(confinement.with_context(|| format!("cannot make {}", caches.display()))?))
    }
}
