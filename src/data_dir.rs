//! The files through which a local client finds the daemon.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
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

    /// Where the daemon that last started here listens, as `host:port`.
    pub fn address(&self) -> io::Result<String> {
        self.read("address")
    }

    pub fn owner_token(&self) -> io::Result<String> {
        self.read("owner.token")
    }

    pub fn set_address(&self, address: &str) -> io::Result<()> {
        self.replace("address", address)
    }

    /// Once the daemon is gone, its port may belong to another program, which must not be sent the token.
    pub fn clear_address(&self) -> io::Result<()> {
        fs::remove_file(self.0.join("address"))
    }

    pub fn set_owner_token(&self, token: &str) -> io::Result<()> {
        self.replace("owner.token", token)
    }

    fn read(&self, name: &str) -> io::Result<String> {
        Ok(fs::read_to_string(self.0.join(name))?.trim().to_owned())
    }

    /// A temporary file has mode 0600, and the rename keeps readers from seeing half of it.
    fn replace(&self, name: &str, line: &str) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(&self.0)?;
        writeln!(file, "{line}")?;
        file.as_file().sync_all()?;
        file.persist(self.0.join(name))?;
        Ok(())
    }
}
