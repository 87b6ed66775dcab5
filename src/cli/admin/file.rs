//! A backup's file. A new one takes its name only once it is whole and on disk.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::os::fd::AsFd;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use crate::cli::Usage;
use crate::engine::BACKUP_MAGIC;

pub const STANDARD: &str = "-";

pub fn input(path: &Path) -> Result<File> {
    if path == STANDARD {
        return Ok(io::stdin().as_fd().try_clone_to_owned()?.into());
    }
    File::open(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn standard_output() -> Result<File> {
    if io::stdout().is_terminal() {
        bail!(Usage("a backup is not text; name a file, or redirect the output".into()));
    }
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

pub struct Draft {
    /// Private to the user, and deleted unless it is kept.
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    pub fn beside(path: &Path) -> Result<Self> {
        let path = path::absolute(path)?;
        if path.exists() && !is_replaceable(&path) {
            bail!("{} exists and is not a backup, so it is left alone; choose another name", path.display());
        }
        let file = NamedTempFile::new_in(directory(&path));
        Ok(Self { file: file.with_context(|| format!("cannot write {}", path.display()))?, path })
    }

    pub fn output(&self) -> io::Result<File> {
        self.file.as_file().try_clone()
    }

    pub fn keep(self) -> Result<()> {
        let Self { file, path } = self;
        let keep = || {
            file.as_file().sync_all()?;
            file.persist(&path)?;
            File::open(directory(&path))?.sync_all()
        };
        keep().with_context(|| format!("cannot write {}", path.display()))
    }
}

fn directory(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// An earlier backup, or an empty file such as `mktemp` makes.
fn is_replaceable(path: &Path) -> bool {
    let mut start = Vec::new();
    let mut read = || File::open(path)?.take(BACKUP_MAGIC.len() as u64).read_to_end(&mut start);
    path.is_file() && read().is_ok() && (start.is_empty() || start == BACKUP_MAGIC)
}
