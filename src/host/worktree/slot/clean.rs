//! Bringing a worktree to exactly one commit, what `setup` made for it, and the caches.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use tokio::task::spawn_blocking;
use xxhash_rust::xxh3::xxh3_64;

use super::{Slot, Worktrees, read_state, write_state};
use crate::host::worktree::files;
use crate::host::worktree::include::Included;
use crate::host::worktree::setup::{Layout, Made, Record};

const RECORD: &str = "setup.json";

/// A worktree that holds only a commit, the included files and the caches, and waits for `setup`.
pub struct PendingSetup {
    record: Record,
    included: Vec<PathBuf>,
    notices_reads: bool,
}

impl Slot {
    /// Makes the files those of `commit`, with `head` as what git in there compares them to.
    ///
    /// If `setup` must run, the caller runs it and then calls [`Self::finish_setup`].
    pub async fn check_out(&mut self, commit: &str, head: &str) -> Result<Option<PendingSetup>> {
        self.switch_files(commit).await?;
        let included = Included::find(&self.branch().repository).await?;
        let Worktrees { setup, caches, has_private_packages, .. } = &self.worktrees;
        let recipe = xxh3_64(format!("{:?}", (setup, caches, has_private_packages, included.digest)).as_bytes());
        let record: Option<Record> = read_state(&self.state.join(RECORD));
        if let Some(record) = record.filter(|record| record.recipe == recipe)
            && self.still_holds(&record, commit).await
            && self.remove_all_but(record.made).await?
        {
            self.make_own_repository(head).await?;
            return Ok(None);
        }
        files::remove(&self.state.join(RECORD))?;
        self.remove_all_but(Made::default()).await?;
        self.own_repository().forget_submodules()?;
        included.copy(&self.branch().repository.top, &self.tree)?;
        self.make_own_repository(head).await?;
        let record = Record { recipe, commit: commit.to_owned(), ..Record::default() };
        let mut pending = PendingSetup { record, included: included.paths, notices_reads: true };
        if self.worktrees.setup.is_empty() {
            self.finish_setup(pending).await?;
            return Ok(None);
        }
        // Git reads a file that is as new as its index, so a setup that runs `git status` would seem to need them all.
        self.own_repository().set_index_time(SystemTime::now() + Duration::from_secs(1))?;
        let layout = self.layout().await?;
        pending.notices_reads = spawn_blocking(move || layout.forget_reads()).await??;
        Ok(Some(pending))
    }

    /// Notes what `setup` made. If it changed tracked files, it notes nothing, and gives those.
    pub async fn finish_setup(&mut self, pending: PendingSetup) -> Result<Vec<String>> {
        let PendingSetup { mut record, included, notices_reads } = pending;
        let layout = self.layout().await?;
        let has_command = !self.worktrees.setup.is_empty();
        let survey = move || {
            let inputs = if has_command { layout.reads() } else { Default::default() };
            layout.untracked(&included).map(|made| (inputs, made))
        };
        let (inputs, made) = spawn_blocking(survey).await??;
        record.inputs = notices_reads.then_some(inputs);
        record.made = made;

        // From now on git must notice every edit, so it trusts no entry until it has read the file once.
        if has_command {
            self.own_repository().set_index_time(SystemTime::UNIX_EPOCH + Duration::from_secs(1))?;
        }
        let files = self.files();
        files.call(["update-index", "-q", "--ignore-submodules", "--refresh"]).answer().await?;
        let changed = files.run(files.call(["diff-files", "--name-only", "-z", "--ignore-submodules=all"])).await?;
        let changed = files::shown(&files::split(&changed));
        if changed.is_empty() {
            write_state(&self.state.join(RECORD), &record)?;
            self.own_repository().exclude(&self.never_committed())?;
        }
        Ok(changed)
    }

    /// As [`Self::check_out`], but it keeps what was set up for another commit.
    pub async fn check_out_without_setup(&mut self, commit: &str, head: &str) -> Result<()> {
        self.switch_files(commit).await?;
        self.make_own_repository(head).await
    }

    /// The caches, the included files and what `setup` made.
    pub(super) fn never_committed(&self) -> Vec<PathBuf> {
        let record: Record = read_state(&self.state.join(RECORD)).unwrap_or_default();
        record.made.roots().chain(self.worktrees.caches.iter().cloned()).collect()
    }

    async fn switch_files(&mut self, commit: &str) -> Result<()> {
        if self.notes.has_other_work {
            self.set_aside(&self.own_repository().dir)?;
            files::remove(&self.state.join(RECORD))?;
            self.notes.has_other_work = false;
            self.write_notes()?;
        }
        if !self.is_directory() {
            self.set_aside(&self.tree)?;
            files::remove(&self.state.join("index"))?;
            fs::create_dir(&self.tree)?;
        }
        let files = self.files();
        files.run(files.call(["read-tree", "--reset", "-u", commit])).await.map(drop)
    }

    /// A draft then shows as changes that are not staged, which `git diff` shows and `git restore` undoes.
    async fn make_own_repository(&self, head: &str) -> Result<()> {
        let own = self.own_repository();
        own.create(head).await?;
        own.exclude(&self.never_committed())?;
        let files = self.files();
        let mut index = files.call(["read-tree", "--reset", head]);
        fs::copy(&files.index, own.dir.join("index"))?;
        // Git trusts no entry that is as new as its index, so the copy must be no newer.
        own.set_index_time(fs::metadata(&files.index)?.modified()?)?;
        index.command.env("GIT_INDEX_FILE", own.dir.join("index"));
        files.run(index).await.map(drop)
    }

    /// Whether `setup` would make the same for `commit`. If the commit that it ran on is gone, nobody can tell.
    async fn still_holds(&self, record: &Record, commit: &str) -> bool {
        let arguments = ["diff-tree", "-r", "-z", "--name-status", "--no-renames", &record.commit, commit];
        let Ok(listing) = self.branch().git.call(arguments).bytes().await else { return false };
        let fields = files::split(&listing);
        !fields.as_chunks::<2>().0.iter().any(|[status, path]| record.depends_on(path, status == Path::new("A")))
    }

    async fn remove_all_but(&self, made: Made) -> Result<bool> {
        let layout = self.layout().await?;
        Ok(spawn_blocking(move || layout.remove_all_but(&made)).await??)
    }

    async fn layout(&self) -> Result<Layout> {
        let entries = self.files().entries().await?;
        Ok(Layout { top: self.tree.clone(), entries, caches: self.worktrees.caches.clone() })
    }
}
