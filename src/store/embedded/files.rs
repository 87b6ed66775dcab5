//! Files and directories that are private to the user and survive a power loss.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use super::error::{At, Error, Result};

pub fn create_dir(dir: &Path) -> Result<()> {
    if dir.is_dir() {
        return Ok(());
    }
    DirBuilder::new().recursive(true).mode(0o700).create(dir).at(dir)?;
    sync(&dir.join(".."))
}

/// Opens a file for reading and writing, creating it if need be.
pub fn open(path: &Path) -> Result<File> {
    OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(path).at(path)
}

/// After a crash, the file is either whole or not there.
pub fn write_whole(dir: &Path, name: &str, content: &[u8]) -> Result<()> {
    let draft = dir.join("draft");
    let mut file = open(&draft)?;
    file.set_len(0).and_then(|()| file.write_all(content)).and_then(|()| file.sync_all()).at(&draft)?;
    fs::rename(&draft, dir.join(name)).at(&draft)?;
    sync(dir)
}

pub fn sync(path: &Path) -> Result<()> {
    File::open(path).and_then(|file| file.sync_all()).at(path)
}

/// Syncs a directory and those above it, any of which may be new. One that cannot be read was not made here.
pub fn sync_path_to(dir: &Path) -> Result<()> {
    sync(dir)?;
    dir.canonicalize().at(dir)?.ancestors().skip(1).for_each(|above| drop(sync(above)));
    Ok(())
}

/// Visits everything in a directory, and then the directory.
pub fn walk(dir: &Path, visit: &impl Fn(&Path) -> Result<()>) -> Result<()> {
    for entry in fs::read_dir(dir).at(dir)? {
        let path = entry.at(dir)?.path();
        if path.is_dir() { walk(&path, visit) } else { visit(&path) }?;
    }
    visit(dir)
}

pub fn remove_dir(dir: &Path) -> Result<()> {
    match fs::remove_dir_all(dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.at(dir),
    }
}

/// Keeps other daemons out of a data directory until dropped, or until the process ends.
pub struct Lock(File);

impl Lock {
    pub fn take(dir: &Path) -> Result<Self> {
        let path = dir.join("lock");
        let file = open(&path)?;
        match file.try_lock() {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::WouldBlock) => Err(Error::Locked(dir.to_owned())),
            Err(TryLockError::Error(cause)) => Err(cause).at(&path),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing the file is not enough while a child process that is just starting holds a copy of it.
        let _ = self.0.unlock();
    }
}
