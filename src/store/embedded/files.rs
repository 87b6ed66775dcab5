//! Files and directories that are private to the user and survive a power loss.
//!
//! Once a store is locked, it creates them only through its `Lock`.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

use super::error::{At, Result};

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
