//! The files through which a local client finds the daemon.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

impl DataDir {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Creates the directory, private to this user, if it is missing.
    pub fn create(&self) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.0)
    }

    /// Where this directory's daemon listens, as `host:port`. It is not found unless that daemon is running: the port of
    /// one that was killed may belong to another program by now, which must not be sent a token.
    pub fn address(&self) -> io::Result<String> {
        let file = File::open(self.0.join("address"))?;
        match file.try_lock_shared() {
            Ok(()) => Err(io::ErrorKind::NotFound.into()),
            Err(TryLockError::WouldBlock) => Ok(io::read_to_string(file)?.trim().to_owned()),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// Also that of a daemon that crashed, for starting the next on the same port.
    pub fn last_address(&self) -> io::Result<String> {
        self.read("address")
    }

    pub fn owner_token(&self) -> io::Result<String> {
        self.read("owner.token")
    }

    /// The address counts for as long as the returned file is open.
    pub fn set_address(&self, address: &str) -> io::Result<File> {
        self.replace("address", address)
    }

    pub fn clear_address(&self) -> io::Result<()> {
        fs::remove_file(self.0.join("address"))
    }

    /// Where the last daemon listened, if this user started it on demand and its store is in the directory.
    pub fn on_demand_address(&self) -> Option<String> {
        let file = File::open(self.0.join("on-demand")).ok()?;
        let is_own = file.metadata().ok()?.uid() == rustix::process::geteuid().as_raw();
        Some(io::read_to_string(file).ok().filter(|_| is_own)?.trim().to_owned())
    }

    pub fn set_on_demand_address(&self, address: Option<&str>) -> io::Result<()> {
        match address {
            Some(address) => self.replace("on-demand", address).map(drop),
            None => match fs::remove_file(self.0.join("on-demand")) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
                removed => removed,
            },
        }
    }

    pub fn set_owner_token(&self, token: &str) -> io::Result<()> {
        self.replace("owner.token", token).map(drop)
    }

    fn read(&self, name: &str) -> io::Result<String> {
        Ok(fs::read_to_string(self.0.join(name))?.trim().to_owned())
    }

    /// A temporary file has mode 0600, and the rename keeps readers from seeing half of it.
    fn replace(&self, name: &str, line: &str) -> io::Result<File> {
        let mut file = NamedTempFile::new_in(&self.0)?;
        writeln!(file, "{line}")?;
        file.as_file().sync_all()?;
        file.as_file().lock()?;
        Ok(file.persist(self.0.join(name))?)
    }
}
