//! The lock on a data directory, through which every file in it is created, renamed or removed.
//!
//! Someone may remove the directory and start a new store at the same path while this process runs. A file that is open
//! stays the old store's, but a path now leads into the new one. So each change by path first checks that the lock file
//! there is still the one that is held.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{At, Error, Result};
use super::files;

const LOCK_FILE: &str = "lock";

/// Keeps other daemons out of a data directory until its last clone is dropped, or until the process ends.
#[derive(Clone)]
pub struct Lock(Arc<LockedFile>);

struct LockedFile {
    dir: PathBuf,
    /// While it is open, no other file can be given its inode.
    file: File,
    device: u64,
    inode: u64,
}

impl Lock {
    pub fn take(dir: &Path) -> Result<Self> {
        let path = dir.join(LOCK_FILE);
        let file = files::open(&path)?;
        let metadata = file.metadata().at(&path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(Error::Locked(dir.to_owned())),
            Err(TryLockError::Error(cause)) => return Err(cause).at(&path),
        }
        Ok(Self(Arc::new(LockedFile { dir: dir.to_owned(), file, device: metadata.dev(), inode: metadata.ino() })))
    }

    pub fn dir(&self) -> &Path {
        &self.0.dir
    }

    /// Fails with [`Error::Replaced`] if the directory at this path is no longer the one that was locked.
    pub fn ensure_held(&self) -> Result<()> {
        let path = self.0.dir.join(LOCK_FILE);
        match fs::metadata(&path) {
            Ok(found) if found.dev() == self.0.device && found.ino() == self.0.inode => Ok(()),
            Err(cause) if !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Err(cause).at(&path)
            }
            _ => Err(Error::Replaced(self.0.dir.clone())),
        }
    }

    pub(super) fn create_dir(&self, dir: &Path) -> Result<()> {
        self.ensure_held()?;
        files::create_dir(dir)
    }

    /// Opens a file for reading and writing, creating it if need be.
    pub(super) fn open(&self, path: &Path) -> Result<File> {
        self.ensure_held()?;
        let file = files::open(path)?;
        // The caller may keep the file for long, so it must be certain to be this store's.
        self.ensure_held()?;
        Ok(file)
    }

    /// After a crash, the file is either whole or not there.
    pub(super) fn write_whole(&self, dir: &Path, name: &str, content: &[u8]) -> Result<()> {
        let draft = dir.join("draft");
        let mut file = self.open(&draft)?;
        file.set_len(0).and_then(|()| file.write_all(content)).and_then(|()| file.sync_all()).at(&draft)?;
        self.rename(&draft, &dir.join(name))?;
        files::sync(dir)
    }

    pub(super) fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        self.ensure_held()?;
        fs::rename(from, to).at(from)
    }

    pub(super) fn remove_file(&self, path: &Path) -> Result<()> {
        self.ensure_held()?;
        fs::remove_file(path).at(path)
    }

    /// Does nothing if it is not there.
    pub(super) fn remove_dir(&self, dir: &Path) -> Result<()> {
        self.ensure_held()?;
        match fs::remove_dir_all(dir) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.at(dir),
        }
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        // Closing the file is not enough while a child process that is just starting holds a copy of it.
        let _ = self.file.unlock();
    }
}
