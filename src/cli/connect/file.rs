//! One of the user's own files, which keeps its byte-order mark, line endings, mode and links through an edit.

use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path};

use anyhow::Result;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct File {
    pub path: &'static str,
    pub text: String,
    found: String,
}

impl File {
    pub fn empty(path: &'static str) -> Self {
        Self { path, text: String::new(), found: String::new() }
    }

    pub fn read(path: &'static str) -> Result<Self> {
        match fs::read_to_string(path) {
            Ok(found) => Ok(Self { path, text: found.clone(), found }),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::empty(path)),
            Err(error) => Err(error.into()),
        }
    }

    pub fn edit(self, change: impl FnOnce(&str) -> Result<String>) -> Result<Self> {
        let mark = if self.text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let plain = self.text[mark.len()..].replace("\r\n", "\n");
        Ok(Self { text: format!("{mark}{}", change(&plain)?.replace('\n', newline)), ..self })
    }

    pub fn is_changed(&self) -> bool {
        self.text != self.found
    }

    /// By a rename, so that neither a crash nor a running host meets half of it.
    pub fn write(&self) -> Result<()> {
        let target = fs::canonicalize(self.path).or_else(|_| path::absolute(self.path))?;
        let dir = target.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(dir)?;
        let mut new = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(dir)?;
        if let Ok(old) = fs::metadata(&target) {
            new.as_file().set_permissions(old.permissions())?;
        }
        new.write_all(self.text.as_bytes())?;
        new.as_file().sync_all()?;
        new.persist(target)?;
        Ok(())
    }
}
