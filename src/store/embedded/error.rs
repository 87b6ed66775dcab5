//! What can go wrong in the embedded store.

use std::io;
use std::path::{Path, PathBuf};

use crate::store::StoreError;

pub type Result<T> = std::result::Result<T, Error>;

/// Why the embedded store could not be opened, read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("another daemon is using {}; stop it, or choose another data directory", .0.display())]
    Locked(PathBuf),
    #[error("{} was removed or replaced while it was in use, so nothing more is written there", .0.display())]
    Replaced(PathBuf),
    #[error("{} has format version {version}, which is newer than this build reads; upgrade rota", file.display())]
    NewerFormat { file: PathBuf, version: u32 },
    #[error("the journal is damaged in {} at offset {offset}: {problem}; restore it from a backup", file.display())]
    Damaged { file: PathBuf, offset: u64, problem: &'static str },
    #[error(
        "the journal is damaged in {} at offset {offset}: it can be read up to frame {found}, but frame {expected} \
         was synced; restore it from a backup, or delete {} to accept the loss", file.display(), heads.display()
    )]
    FramesLost { file: PathBuf, offset: u64, found: u64, expected: u64, heads: PathBuf },
    /// Rebuilding sled from the journal mends this, so callers see it only if that failed too.
    #[error("sled is unusable: {0}")]
    Heads(String),
    #[error("sled was damaged, and has been rebuilt from the journal; run this again")]
    Rebuilt,
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("the store is closed")]
    Closed,
}

impl From<Error> for StoreError {
    fn from(error: Error) -> Self {
        Self(error.to_string())
    }
}

/// Names the file in an I/O error.
pub trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }
}
