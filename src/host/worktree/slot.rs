//! One worktree, used by one turn at a time and kept for the next with all its ignored files.
//!
//! What the runner knows of it, its index included, is kept outside it. The worktree's own `.git`, HEAD and index are
//! only written, for the sake of whoever runs git in there.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::git::Call;
use super::{Branch, Draft, Hold, Worktrees, names};
use crate::proto::Fence;

/// For one agent, or for checks. More than one is needed only while a runner is frozen, or checks run side by side.
const MOST_SLOTS: usize = 1000;
const MOST_NESTED_REPOSITORIES: usize = 100;

/// `git worktree add` fails if it sees another half way.
const TRIES: u32 = 5;

pub struct Slot<'a> {
    branch: &'a Branch,
    tree: PathBuf,
    /// Holds the lock, the index and the notes.
    state: PathBuf,
    lock: File,
    notes: Notes,
}

#[derive(Default, Serialize, Deserialize)]
struct Notes {
    /// Its directory under `.git/worktrees`.
    admin: PathBuf,
    /// The command that has prepared it.
    setup: Option<String>,
    /// Set while it may hold work that is nowhere else.
    lent: Option<Loan>,
}

#[derive(Serialize, Deserialize)]
struct Loan {
    todo: String,
    epoch: u64,
    incarnation: u64,
    base: String,
    tree: String,
}

impl Worktrees {
    pub async fn for_agent(&self, agent: &str) -> Result<Slot<'_>> {
        self.take(&names::private(agent)).await
    }

    /// No agent ever runs in one of these, so a check there sees nothing that was not committed or set up.
    pub async fn for_check(&self) -> Result<Slot<'_>> {
        self.take("@check").await
    }

    async fn take(&self, name: &str) -> Result<Slot<'_>> {
        for number in 1..=MOST_SLOTS {
            let name = if number == 1 { name.to_owned() } else { format!("{name}@{number}") };
            let Some(mut slot) = self.try_lock(name.as_ref())? else { continue };
            slot.rescue().await?;
            if !slot.is_registered() {
                slot.create().await?;
            }
            return Ok(slot);
        }
        bail!("all {MOST_SLOTS} worktrees for {name} are in use")
    }

    /// Saves what killed runners left of their work on `todo`.
    pub async fn rescue(&self, todo: &str) -> Result<()> {
        for entry in fs::read_dir(self.dir.join(".state")).into_iter().flatten().flatten() {
            if Notes::read(&entry.path()).lent.is_some_and(|loan| loan.todo == todo)
                && let Some(mut slot) = self.try_lock(&entry.file_name())?
            {
                slot.rescue().await?;
            }
        }
        Ok(())
    }

    fn try_lock(&self, name: &OsStr) -> Result<Option<Slot<'_>>> {
        let state = self.dir.join(".state").join(name);
        fs::create_dir_all(&state).with_context(|| format!("cannot make {}", state.display()))?;
        let lock = File::options().create(true).append(true).open(state.join("lock"))?;
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        // No git of an earlier user is alive, or it would hold the lock.
        remove(&state.join("index.lock"))?;
        let (tree, notes) = (self.dir.canonicalize()?.join(name), Notes::read(&state));
        Ok(Some(Slot { branch: &self.branch, tree, state, lock, notes }))
    }
}

impl Notes {
    fn read(state: &Path) -> Self {
        serde_json::from_slice(&fs::read(state.join("notes.json")).unwrap_or_default()).unwrap_or_default()
    }
}

impl Slot<'_> {
    /// Where commands run: the same place within the repository as the runner's own directory.
    pub fn workspace(&self) -> Result<PathBuf> {
        let dir: PathBuf = self.tree.join(&self.branch.prefix).components().collect();
        // A sandbox allows writing to whatever this is.
        let is_link = |dir: &Path| dir.starts_with(&self.tree) && dir.is_symlink();
        ensure!(!dir.ancestors().any(is_link), "{} is reached through a symbolic link", dir.display());
        fs::create_dir_all(&dir)?;
        Ok(dir)
    }

    pub fn is_set_up_by(&self, command: &str) -> bool {
        self.notes.setup.as_deref() == Some(command)
    }

    /// Whatever a setup leaves that git does not ignore would pass for an agent's work, so that is an error.
    pub async fn finish_setup(&mut self, command: &str, commit: &str) -> Result<()> {
        let tree = self.snapshot().await?;
        let left = self.branch.git.call(["diff-tree", "--name-only", "-z", commit, &tree]).list().await?;
        ensure!(left.is_empty(), "`setup` may change only files that git ignores, and it changed {}", left.join(", "));
        self.notes.setup = Some(command.to_owned());
        self.write_notes()
    }

    /// Makes the files those of `commit`, with `head` as what git in there compares them to.
    pub async fn check_out(&mut self, commit: &str, head: &str) -> Result<()> {
        self.run(self.call(["read-tree", "--reset", "-u", commit])).await?;
        self.run(self.call(["clean", "-ffdq"])).await?;
        let (link, admin) = (self.tree.join(".git"), &self.notes.admin);
        remove(&link)?;
        fs::write(link, [b"gitdir: ", admin.as_os_str().as_bytes(), b"\n"].concat())?;
        for left in ["index", "index.lock", "HEAD.lock", "MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge"] {
            remove(&admin.join(left))?;
        }
        fs::copy(self.state.join("index"), admin.join("index"))?;
        let name = format!("worktrees/{}/HEAD", admin.file_name().unwrap_or_default().display());
        self.run(self.call(["update-ref", "--no-deref", &name, head])).await.map(drop)
    }

    /// Checks a draft out as uncommitted changes. Until `take_back`, whoever finds the worktree free saves it first.
    pub async fn lend(&mut self, draft: &Draft, fence: &Fence) -> Result<()> {
        self.check_out(&draft.commit, &draft.base).await?;
        let (Fence { todo, epoch, incarnation }, Draft { tree, base, .. }) = (fence.clone(), draft.clone());
        self.notes.lent = Some(Loan { todo, epoch, incarnation, base, tree });
        self.write_notes()
    }

    /// Its work has been saved.
    pub fn take_back(&mut self) -> Result<()> {
        self.notes.lent = None;
        self.write_notes()
    }

    /// Saves what it holds, if it is still lent.
    pub async fn rescue(&mut self) -> Result<()> {
        let Some(Loan { todo, epoch, incarnation, base, tree }) = &self.notes.lent else { return Ok(()) };
        // What git cannot commit would be in the way of every later turn.
        let found = if self.is_registered() { self.snapshot().await.ok() } else { None };
        let Some(found) = found else {
            self.set_aside(&self.tree)?;
            return self.take_back();
        };
        if found != *tree {
            let draft = self.branch.draft(found, base, &format!("Unfinished work on {todo}")).await?;
            let fence = Fence { todo: todo.clone(), epoch: *epoch, incarnation: *incarnation };
            Hold::new(self.branch, &fence).rescue(&draft).await?;
        }
        self.take_back()
    }

    /// The tree of all its files that git does not ignore.
    pub async fn snapshot(&self) -> Result<String> {
        for _ in 0..MOST_NESTED_REPOSITORIES {
            let listed = self.run(self.call(["ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"]));
            let listed = listed.await?;
            let entries = || listed.split(|&byte| byte == 0);
            // Git would record a repository that an agent made inside this one as a link, and none of its files.
            let mut nested = entries().filter_map(|entry| entry.strip_prefix(b"? ")?.strip_suffix(b"/"));
            if let Some(dir) = nested.next() {
                self.set_aside(&self.tree.join(OsStr::from_bytes(dir)).join(".git"))?;
                continue;
            }
            // To see whether a submodule changed, git would run in it, under a configuration that an agent can write.
            let submodules = entries().filter(|entry| entry.starts_with(b"H 160000 "));
            let paths = submodules.filter_map(|entry| entry.splitn(2, |&byte| byte == b'\t').nth(1));
            let pathspecs = paths.flat_map(|path| [b":(exclude,literal)", path, b"\0"]).chain([&b".\0"[..]]);
            let add = self.call(["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"]);
            self.run(add.input(pathspecs.collect::<Vec<_>>().concat())).await?;
            return Ok(String::from_utf8(self.run(self.call(["write-tree"])).await?)?.trim().to_owned());
        }
        bail!("{} holds more than {MOST_NESTED_REPOSITORIES} other repositories", self.tree.display())
    }

    fn is_registered(&self) -> bool {
        let named = fs::read(self.notes.admin.join("gitdir")).unwrap_or_default();
        !self.tree.is_symlink()
            && self.tree.is_dir()
            && Path::new(OsStr::from_bytes(named.trim_ascii_end())).ends_with(self.tail())
    }

    /// Git may name a worktree by a relative path.
    fn tail(&self) -> PathBuf {
        Path::new(self.tree.file_name().unwrap_or_default()).join(".git")
    }

    async fn create(&mut self) -> Result<()> {
        let (head, mut tries) = (self.branch.head().await?, 0);
        loop {
            self.set_aside(&self.tree)?;
            let mut add = self.branch.git.call(["worktree", "add", "-ff", "--quiet", "--detach", "--no-checkout"]);
            add.command.arg(&self.tree).arg(&head);
            tries += 1;
            match self.run(add).await {
                Err(_) if tries < TRIES => tokio::time::sleep(tries * Duration::from_millis(50)).await,
                added => break added.map(drop)?,
            }
        }
        let link = fs::read_to_string(self.tree.join(".git"))?;
        let admin = self.tree.join(link.trim_start_matches("gitdir: ").trim_end_matches('\n')).canonicalize()?;
        remove(&self.state.join("index"))?;
        self.notes = Notes { admin, ..Notes::default() };
        self.write_notes()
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
        let next = self.state.join("notes.next");
        fs::write(&next, serde_json::to_vec(&self.notes)?)?;
        File::open(&next)?.sync_data()?;
        Ok(fs::rename(next, self.state.join("notes.json"))?)
    }

    fn call<const N: usize>(&self, arguments: [&str; N]) -> Call {
        let mut call = self.branch.git.call(arguments).at(&self.tree);
        call.command.env("GIT_WORK_TREE", &self.tree).env("GIT_INDEX_FILE", self.state.join("index"));
        call
    }

    /// With the lock file as its standard error, a git that outlives its runner keeps the worktree until it is done.
    async fn run(&self, mut call: Call) -> Result<Vec<u8>> {
        self.lock.set_len(0)?;
        call.command.stderr(self.lock.try_clone()?);
        call.bytes().await.map_err(|error| {
            let said = fs::read(self.state.join("lock")).unwrap_or_default();
            anyhow::anyhow!("in {}, {error}{}", self.tree.display(), String::from_utf8_lossy(&said).trim())
        })
    }
}

/// Whatever it is, and without following a link.
fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}
