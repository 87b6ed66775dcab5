//! What `rota up` has started, as locked files in the data directory. A lock ends with its process, however that ends,
//! so nothing here goes stale and no other process is ever taken for ours.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::process::Pid;
use tempfile::NamedTempFile;

use crate::data_dir::DataDir;

const ENTRY_EXTENSION: &str = "up";

pub struct Registry(PathBuf);

/// A running `rota up`.
pub struct Entry {
    pub pid: Pid,
    pub goal: String,
    path: PathBuf,
}

impl Registry {
    pub fn open(data: &DataDir) -> Self {
        Self(data.path().join("up"))
    }

    pub fn create(data: &DataDir) -> Result<Self> {
        let registry = Self::open(data);
        let created = data.create().and_then(|()| fs::create_dir_all(&registry.0));
        created.with_context(|| format!("cannot create {}", registry.0.display()))?;
        Ok(registry)
    }

    /// Held by a daemon that `up` started, from its first moment to its last.
    pub fn try_lock_daemon(&self) -> io::Result<Option<File>> {
        try_lock(File::create(self.0.join("daemon.lock"))?)
    }

    /// Held by the `up` that runs the goal's agents.
    pub fn try_lock_team(&self, goal: &str) -> io::Result<Option<File>> {
        try_lock(File::create(self.0.join(format!("{goal}.team.lock")))?)
    }

    pub fn daemon_log(&self) -> PathBuf {
        self.0.join("daemon.log")
    }

    pub fn team_log(&self, goal: &str) -> PathBuf {
        self.0.join(format!("{goal}.team.log"))
    }

    /// Lists this process for as long as the file is kept.
    pub fn enter(&self, goal: &str) -> io::Result<File> {
        self.entries()?;
        let mut file = NamedTempFile::new_in(&self.0)?;
        file.as_file().lock()?;
        file.write_all(goal.as_bytes())?;
        Ok(file.persist(self.entry_path(std::process::id()))?)
    }

    pub fn has_entered(&self, pid: u32) -> bool {
        is_locked(&self.entry_path(pid))
    }

    /// Also removes the files of those that have ended.
    pub fn entries(&self) -> io::Result<Vec<Entry>> {
        let files = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files?,
        };
        let entries = files.filter_map(|file| Entry::read(file.ok()?.path()));
        let (running, ended): (Vec<_>, Vec<_>) = entries.partition(Entry::is_running);
        ended.iter().for_each(|entry| _ = fs::remove_file(&entry.path));
        Ok(running)
    }

    fn entry_path(&self, pid: u32) -> PathBuf {
        self.0.join(format!("{pid}.{ENTRY_EXTENSION}"))
    }
}

impl Entry {
    fn read(path: PathBuf) -> Option<Self> {
        path.extension().filter(|extension| *extension == ENTRY_EXTENSION)?;
        let pid = Pid::from_raw(path.file_stem()?.to_str()?.parse::<i32>().ok()?.max(0))?;
        Some(Self { pid, goal: fs::read_to_string(&path).ok()?, path })
    }

    pub fn is_running(&self) -> bool {
        is_locked(&self.path)
    }
}

/// A shared lock, so that two who look do not take each other for the holder.
fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn try_lock(file: File) -> io::Result<Option<File>> {
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
