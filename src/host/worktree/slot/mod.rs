//! One worktree, used by one turn at a time and kept for the next.
//!
//! What the host knows of it is kept outside it, in its state directory: a lock, an index, notes, the record of its
//! setup, and the repository that git finds inside it.

mod clean;
mod loan;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::clean::PendingSetup;
pub use self::loan::Left;
use self::loan::Loan;
use super::files::{self, Files};
use super::own_repository::OwnRepository;
use super::{Branch, names};

/// For one agent, or for checks. More than one is needed only while a host is frozen, or checks run side by side.
const MOST_SLOTS: usize = 1000;

const NOTES: &str = "notes.json";

/// A goal's worktrees on this machine.
#[derive(Clone, Debug)]
pub struct Worktrees {
    pub branch: Branch,
    /// Holds them all.
    pub dir: PathBuf,
    /// A shell command that prepares each one; empty for none.
    pub setup: String,
    /// From the top of a worktree.
    pub(super) caches: Vec<PathBuf>,
    /// What `setup` put in the user's package caches is missing from private ones, and the other way round.
    pub has_private_packages: bool,
}

pub struct Slot {
    worktrees: Worktrees,
    tree: PathBuf,
    state: PathBuf,
    lock: File,
    notes: Notes,
}

#[derive(Default, Serialize, Deserialize)]
struct Notes {
    /// Set while it may hold work that is nowhere else.
    lent: Option<Loan>,
    /// Its own repository has a stash or a branch that is in no draft.
    has_other_work: bool,
}

impl Worktrees {
    /// `home` is where the worktrees of all goals go. `caches` are relative to where commands run.
    pub fn new(branch: Branch, repository_id: &str, home: &Path, setup: String, caches: &[String]) -> Self {
        let dir = home.join(format!("{}@{repository_id}", names::private(&branch.goal)));
        let from_top = |cache: &String| {
            let parts = branch.repository.prefix.join(cache);
            parts.components().filter(|part| *part != std::path::Component::CurDir).collect()
        };
        Self { caches: caches.iter().map(from_top).collect(), branch, dir, setup, has_private_packages: false }
    }

    pub async fn for_agent(&self, agent: &str) -> Result<Slot> {
        self.take(&names::private(agent)).await
    }

    /// No agent ever runs in one of these.
    pub async fn for_check(&self) -> Result<Slot> {
        self.take("@check").await
    }

    async fn take(&self, name: &str) -> Result<Slot> {
        for number in 1..=MOST_SLOTS {
            let name = if number == 1 { name.to_owned() } else { format!("{name}@{number}") };
            if let Some(mut slot) = self.try_lock(name.as_ref())? {
                slot.rescue().await?;
                return Ok(slot);
            }
        }
        bail!("all {MOST_SLOTS} worktrees for {name} are in use")
    }

    /// Saves what killed hosts left of their work on `todo`.
    pub async fn rescue(&self, todo: &str) -> Result<()> {
        for entry in fs::read_dir(self.dir.join(".state")).into_iter().flatten().flatten() {
            let notes: Notes = read_state(&entry.path().join(NOTES)).unwrap_or_default();
            if notes.lent.is_some_and(|loan| loan.todo == todo)
                && let Some(mut slot) = self.try_lock(&entry.file_name())?
            {
                slot.rescue().await?;
            }
        }
        Ok(())
    }

    fn try_lock(&self, name: &OsStr) -> Result<Option<Slot>> {
        let state = self.dir.join(".state").join(name);
        fs::create_dir_all(&state).with_context(|| format!("cannot make {}", state.display()))?;
        let lock = File::options().create(true).read(true).append(true).open(state.join("lock"))?;
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        // No git of an earlier user is alive, or it would hold the lock.
        files::remove(&state.join("index.lock"))?;
        Ok(Some(Slot {
            worktrees: self.clone(),
            tree: self.dir.canonicalize()?.join(name),
            notes: read_state(&state.join(NOTES)).unwrap_or_default(),
            state: state.canonicalize()?,
            lock,
        }))
    }
}

impl Slot {
    /// Where commands run: the same place within the repository as in the user's checkout.
    pub fn workspace(&self) -> Result<PathBuf> {
        let dir: PathBuf = self.tree.join(&self.branch().repository.prefix).components().collect();
        // A sandbox allows writing to whatever this is.
        let is_link = |dir: &Path| dir.starts_with(&self.tree) && dir.is_symlink();
        ensure!(!dir.ancestors().any(is_link), "{} is reached through a symbolic link", dir.display());
        fs::create_dir_all(&dir)?;
        Ok(dir)
    }

    /// All that commands in it may change: its files, and its own repository.
    pub fn own_paths(&self) -> [PathBuf; 2] {
        [self.tree.clone(), self.own_repository().dir]
    }

    fn branch(&self) -> &Branch {
        &self.worktrees.branch
    }

    fn files(&self) -> Files<'_> {
        Files { git: &self.branch().git, top: &self.tree, index: self.state.join("index"), lock: Some(&self.lock) }
    }

    fn own_repository(&self) -> OwnRepository<'_> {
        OwnRepository { branch: self.branch(), dir: self.state.join("git"), tree: &self.tree }
    }

    fn is_directory(&self) -> bool {
        !self.tree.is_symlink() && self.tree.is_dir()
    }

    /// Moves what is in the way to a place beside the worktrees, since it may be someone's work.
    fn set_aside(&self, path: &Path) -> Result<()> {
        if path.symlink_metadata().is_err() {
            return Ok(());
        }
        let aside = self.tree.with_file_name("@aside");
        fs::create_dir_all(&aside)?;
        Ok(fs::rename(path, aside.join(uuid::Uuid::now_v7().to_string()))?)
    }

    fn write_notes(&self) -> Result<()> {
        write_state(&self.state.join(NOTES), &self.notes)
    }
}

fn read_state<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

fn write_state(file: &Path, state: &impl Serialize) -> Result<()> {
    let next = file.with_extension("next");
    fs::write(&next, serde_json::to_vec(state)?)?;
    File::open(&next)?.sync_data()?;
    Ok(fs::rename(next, file)?)
}
