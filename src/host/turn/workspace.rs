//! Where the agent works, and how what it leaves there becomes the todo's draft.

use anyhow::{Context, Result};

use super::{HostedTurn, Notice, Repair};
use crate::host::workplace::{AgentsPlace, GoalBranch, Occupant, SetupFailed};
use crate::host::worktree::{CheckoutWork, Draft, Left, Slot, message};
use crate::host::{Halt, evidence};
use crate::proto::*;

pub(super) enum Workspace {
    Unopened,
    /// Nothing of it lands. `head` is the commit that it had when the turn began.
    Directory {
        head: Option<Evidence>,
    },
    /// The same, in a turn that another process began.
    ResumedDirectory,
    /// `is_saved` says that no agent has run since its files were last read.
    Worktree {
        slot: Box<Slot>,
        is_saved: bool,
    },
    Checkout {
        work: Box<CheckoutWork>,
        is_saved: bool,
    },
}

impl Workspace {
    pub fn note_run(&mut self) {
        if let Self::Worktree { is_saved, .. } | Self::Checkout { is_saved, .. } = self {
            *is_saved = false;
        }
    }
}

impl HostedTurn {
    /// Gives the agent its files, with the todo's draft on top. Says what it must be told of them.
    pub(super) async fn open_workspace(&mut self) -> Result<Option<String>, Halt> {
        self.check_base().await?;
        let mut note = None;
        match (self.branch.clone(), &self.landing) {
            (Some(branch), _) if self.has_worktree() => note = self.lend_worktree(&branch).await?,
            (Some(branch), Some(_)) => note = self.begin_in_checkout(&branch).await?,
            _ => self.workspace = Workspace::Directory { head: evidence::git_head(&self.agents_dir).await },
        }
        self.return_to_agent();
        Ok(note)
    }

    /// Takes up a turn that another process began in this directory, as `rota turn settle` does.
    pub async fn resume(&mut self) -> Result<(), Halt> {
        self.attach().await?;
        self.workspace = match &self.branch {
            Some(branch) if self.landing.is_some() => {
                let work = Box::new(CheckoutWork::new(&branch.worktrees, &self.contract));
                if work.has_begun().await? {
                    Workspace::Checkout { work, is_saved: false }
                } else {
                    Workspace::Unopened
                }
            }
            _ => Workspace::ResumedDirectory,
        };
        Ok(())
    }

    /// Makes the workspace ready for a repair, and gives what to tell the agent.
    pub async fn send_back(&mut self, repair: Repair) -> Result<String, Halt> {
        let is_earlier_turns_work = matches!(self.workspace, Workspace::Unopened);
        let must_open = match self.workspace {
            Workspace::Unopened => true,
            Workspace::Worktree { .. } => matches!(repair, Repair::Conflict(_)),
            Workspace::Directory { .. } | Workspace::ResumedDirectory | Workspace::Checkout { .. } => false,
        };
        let about_files = if must_open { self.open_workspace().await? } else { None };
        self.workspace.note_run();
        self.return_to_agent();
        let note = match (repair, about_files) {
            (Repair::Conflict(_), Some(conflict)) if self.has_worktree() => conflict,
            (Repair::Conflict(paths), _) => self.explain_conflict_in_checkout(paths, is_earlier_turns_work),
            (repair, about_files) => {
                [Some(repair.to_string()), about_files].into_iter().flatten().collect::<Vec<_>>().join("\n\n")
            }
        };
        self.site.log.note(format_args!("sent back for repair: {note}"));
        (self.host.tell)(Notice::SentBack(&note));
        Ok(note)
    }

    pub(super) fn has_worktree(&self) -> bool {
        self.branch.is_some() && self.host.workplace.agents_place != AgentsPlace::Directory
    }

    pub(super) fn return_to_agent(&mut self) {
        self.site.dir = self.agents_dir.clone();
        self.site.confinement = self.agents_confinement.clone();
        if !matches!(self.workspace, Workspace::Worktree { .. }) {
            self.site.overrides.clear();
        }
    }

    async fn lend_worktree(&mut self, branch: &GoalBranch) -> Result<Option<String>, Halt> {
        let mut slot = match std::mem::replace(&mut self.workspace, Workspace::Unopened) {
            Workspace::Worktree { mut slot, .. } => slot.take_back().map(|()| slot)?,
            _ => Box::new(branch.worktrees.for_agent(&self.contract.agent).await?),
        };
        let (draft, conflict) = self.catch_up(branch).await?;
        let mut notes = Vec::from_iter(conflict);
        match branch.enter(&mut self.site, &mut slot, (&draft.commit, &draft.base), Occupant::Agent).await {
            // The draft may be what breaks the setup, and then only the agent can mend it.
            Err(Halt::Fatal(error)) if error.is::<SetupFailed>() && !branch.git().changed(&draft).await?.is_empty() => {
                branch.enter(&mut self.site, &mut slot, (&draft.base, &draft.base), Occupant::Agent).await?;
                slot.check_out_without_setup(&draft.commit, &draft.base).await?;
                notes.push(format!("With the changes that your files hold, {error}"));
            }
            entered => entered?,
        }
        slot.lend(&draft, &self.contract.fence.clone().unwrap_or_default())?;
        self.agents_dir = self.site.dir.clone();
        self.agents_confinement = self.site.confinement.clone();
        self.workspace = Workspace::Worktree { slot, is_saved: false };
        Ok((!notes.is_empty()).then(|| notes.join("\n\n")))
    }

    /// Moves the todo's draft to the branch's head. Also gives what to tell the agent if that conflicts.
    async fn catch_up(&mut self, branch: &GoalBranch) -> Result<(Draft, Option<String>)> {
        let git = branch.git();
        let message = message::write(&self.contract, "");
        let Some(landing) = &self.landing else { return Ok((git.blank(&message).await?, None)) };
        let Some(saved) = landing.hold.load().await? else { return Ok((git.blank(&message).await?, None)) };
        let (mut draft, conflicts) = git.rebase(&saved, &git.head().await?, &message).await?;
        let mut note = None;
        if let Some(paths) = conflicts {
            landing.hold.keep(&saved).await?;
            let advice = if self.host.is_worker {
                draft = git.blank(&message).await?;
                "The files are now those of the branch: make the change again."
            } else {
                "The files now hold both, with the branch's side first between conflict markers: resolve them."
            };
            note = Some(format!(
                "{} {advice} `git show {:.12}` shows it as it was.",
                Repair::Conflict(paths),
                saved.commit
            ));
        }
        landing.hold.save(&draft).await?;
        Ok((draft, note))
    }

    /// What the agent has left, if it was given a workspace whose changes land.
    pub(super) async fn read_workspace(&mut self) -> Result<Option<Left>> {
        match &mut self.workspace {
            Workspace::Worktree { slot, .. } => slot.left().await.map(Some),
            Workspace::Checkout { work, .. } => work.left().await,
            Workspace::Directory { .. } | Workspace::ResumedDirectory | Workspace::Unopened => Ok(None),
        }
    }

    /// Saves it as the todo's draft. Also says whether it differs from the last one.
    pub(super) async fn save_draft(&mut self, left: &Left, summary: &str) -> Result<(Draft, bool)> {
        let branch = self.goal_branch()?;
        let landing = self.landing.as_ref().context("this turn lands nothing")?;
        let git = branch.git();
        let draft = git.draft(left.tree.clone(), &left.base, &message::write(&self.contract, summary)).await?;
        let saved = landing.hold.load().await?;
        let is_new = match &saved {
            Some(saved) => saved.tree != draft.tree,
            None => !git.changed(&draft).await?.is_empty(),
        };
        if is_new || saved.is_some() {
            landing.hold.save(&draft).await?;
        }
        match &mut self.workspace {
            Workspace::Worktree { slot, is_saved } => {
                slot.note_saved(&draft.tree)?;
                *is_saved = true;
            }
            Workspace::Checkout { work, is_saved } => {
                work.note_saved(&draft).await?;
                *is_saved = true;
            }
            Workspace::Directory { .. } | Workspace::ResumedDirectory | Workspace::Unopened => {}
        }
        Ok((draft, is_new))
    }

    pub(super) async fn close_workspace(&mut self) -> Result<()> {
        if let Workspace::Checkout { is_saved: false, .. } = self.workspace
            && let Some(left) = self.read_workspace().await?
        {
            self.save_draft(&left, "").await?;
        }
        match std::mem::replace(&mut self.workspace, Workspace::Unopened) {
            Workspace::Worktree { mut slot, is_saved: true } => slot.take_back(),
            Workspace::Worktree { mut slot, is_saved: false } => {
                if slot.rescue().await? && self.landing.is_none() {
                    self.warn("changed files in a turn that lands nothing; `rota report` shows where they are kept");
                }
                Ok(())
            }
            Workspace::Checkout { work, .. } => work.end().await,
            Workspace::Directory { .. } | Workspace::ResumedDirectory | Workspace::Unopened => Ok(()),
        }
    }
}

impl std::fmt::Display for Repair {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Conflict(paths) => {
                write!(f, "Your change conflicts with what has landed since, in {}.", some_of(paths))
            }
            Self::Change(why) => f.write_str(why),
            Self::Result(refusal) => f.write_str(&refusal.message),
        }
    }
}
