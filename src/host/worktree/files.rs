//! A directory of files and an index for it, which git handles under the user's repository and configuration.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use walkdir::WalkDir;

use super::git::{Call, Git};

const SUBMODULE_MODE: &[u8] = b"160000";
const ERROR_BYTES: usize = 4096;

pub struct Files<'a> {
    pub git: &'a Git,
    pub top: &'a Path,
    pub index: PathBuf,
    /// A locked file. As git's standard error, it stays locked until a git that outlives its host is done.
    pub lock: Option<&'a File>,
}

/// What an index says of one path.
pub struct Entry {
    pub path: PathBuf,
    /// As `git ls-files -t` gives it.
    pub tag: u8,
    /// The commit, if it is a submodule.
    pub submodule: Option<String>,
}

impl Files<'_> {
    pub fn call(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Call {
        let mut call = self.git.call(arguments).at(self.top);
        call.command.env("GIT_WORK_TREE", self.top).env("GIT_INDEX_FILE", &self.index);
        call
    }

    pub async fn run(&self, mut call: Call) -> Result<Vec<u8>> {
        let Some(lock) = self.lock else { return call.bytes().await };
        lock.set_len(0)?;
        call.command.stderr(lock.try_clone()?);
        call.bytes().await.map_err(|error| {
            let mut said = vec![0; ERROR_BYTES];
            let length = lock.read_at(&mut said, 0).unwrap_or(0);
            anyhow!("in {}, {error}{}", self.top.display(), String::from_utf8_lossy(&said[..length]).trim())
        })
    }

    pub async fn entries(&self) -> Result<Vec<Entry>> {
        Ok(Entry::parse_all(&self.run(self.call(Entry::LISTING)).await?))
    }

    /// Runs `git update-index` on these paths.
    pub async fn update_index(&self, flags: &[&str], paths: &[PathBuf]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let arguments = ["update-index"].iter().chain(flags).chain(&["-z", "--stdin"]);
        self.run(self.call(arguments).input(joined(paths))).await.map(drop)
    }

    pub async fn write_tree(&self) -> Result<String> {
        Ok(String::from_utf8(self.run(self.call(["write-tree"])).await?)?.trim().to_owned())
    }

    /// Those of `paths` that the ignore rules match, whether or not they are tracked. `exclude_file` takes the place of
    /// the user's global rules.
    pub async fn ignored_among(&self, paths: &[PathBuf], exclude_file: Option<&Path>) -> Result<Vec<PathBuf>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        // Git reads these as pathspecs, and without the dot a name that starts with a colon would be a special one.
        let dotted: Vec<_> = paths.iter().map(|path| Path::new(".").join(path)).collect();
        let mut arguments = Vec::new();
        if let Some(file) = exclude_file {
            let mut setting = OsString::from("core.excludesFile=");
            setting.push(file);
            arguments.extend(["-c".into(), setting]);
        }
        arguments.extend(["check-ignore", "--no-index", "-z", "--stdin"].map(OsString::from));
        let matching = self.call(arguments).input(joined(&dotted));
        let ignored = split(&matching.bytes_if_any().await?);
        Ok(ignored.iter().map(|path| path.strip_prefix(".").unwrap_or(path).to_owned()).collect())
    }
}

impl Entry {
    pub const LISTING: [&str; 4] = ["ls-files", "-z", "-t", "--stage"];

    /// Each is `TAG MODE OBJECT STAGE`, a tab, and the path.
    pub fn parse_all(listing: &[u8]) -> Vec<Self> {
        let parse = |line: &[u8]| {
            let (facts, path) = line.split_at(line.iter().position(|byte| *byte == b'\t')?);
            let mut facts = facts.split(|byte| *byte == b' ');
            let tag = *facts.next()?.first()?;
            let is_submodule = facts.next()? == SUBMODULE_MODE;
            let object = facts.next()?;
            let submodule = is_submodule.then(|| String::from_utf8_lossy(object).into_owned());
            Some(Self { path: path_from(&path[1..]), tag, submodule })
        };
        listing.split(|byte| *byte == 0).filter_map(parse).collect()
    }
}

pub fn path_from(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// The paths in git's output with `-z`.
pub fn split(listing: &[u8]) -> Vec<PathBuf> {
    listing.split(|byte| *byte == 0).filter(|path| !path.is_empty()).map(path_from).collect()
}

pub fn joined(paths: &[PathBuf]) -> Vec<u8> {
    paths.iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"]).collect::<Vec<_>>().concat()
}

pub fn shown(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

/// The ignore rule that matches exactly this path from the top.
pub fn ignore_rule(path: &Path) -> Vec<u8> {
    let mut rule = vec![b'/'];
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'*' | b'?' | b'[' | b'\\' | b' ' => rule.extend([b'\\', byte]),
            // A rule is one line.
            b'\n' | b'\r' => rule.push(b'?'),
            _ => rule.push(byte),
        }
    }
    rule
}

/// Removes whatever is there, without following a link.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| remove_read_only(path)),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// Go's modules, and many tests, leave directories that their owner may not change.
fn remove_read_only(dir: &Path) -> io::Result<()> {
    for entry in WalkDir::new(dir).into_iter().flatten().filter(|entry| entry.file_type().is_dir()) {
        fs::set_permissions(entry.path(), fs::Permissions::from_mode(0o700))?;
    }
    fs::remove_dir_all(dir)
}
