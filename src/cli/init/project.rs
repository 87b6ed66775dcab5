//! The directory that a plan is written for: its files, what git knows of them, and the programs that can build it.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use rustix::fs::Access;

use crate::host::worktree::{in_repository, message};

/// How far to look for files where there is no git to list them.
const LISTING_DEPTH: usize = 3;

#[derive(Clone)]
pub struct Project {
    dir: PathBuf,
    /// The top of the checkout, if the directory is in a git repository.
    top: Option<PathBuf>,
}

impl Project {
    pub fn open(dir: &Path) -> Result<Self> {
        let mut project = Self { dir: dir.to_owned(), top: None };
        if in_repository(dir) {
            let top = project.git(&["rev-parse", "--show-toplevel"])?;
            project.top = Some(std::ffi::OsStr::from_bytes(top.strip_suffix(b"\n").unwrap_or(&top)).into());
        }
        Ok(project)
    }

    pub fn is_repository(&self) -> bool {
        self.top.is_some()
    }

    pub fn has_branch(&self, name: &str) -> bool {
        self.git(&["show-ref", "--verify", "--quiet", &format!("refs/heads/{name}")]).is_ok()
    }

    /// The ids of the goals whose work is in this repository, on any branch.
    pub fn goals_with_work(&self) -> Vec<String> {
        let pattern = format!("--grep={}", message::GOAL);
        let messages = self.git(&["rev-list", "--all", "--format=%B", "--fixed-strings", &pattern]).unwrap_or_default();
        let messages = String::from_utf8_lossy(&messages);
        messages.lines().filter_map(|line| line.trim().strip_prefix(message::GOAL)).map(str::to_owned).collect()
    }

    pub fn has_submodules(&self) -> bool {
        self.top.as_ref().is_some_and(|top| top.join(".gitmodules").exists())
    }

    /// The nearest directory above this one, within the repository, that `is_root` accepts. A member of a Cargo, npm or
    /// uv workspace has its lock file there.
    pub fn enclosing(&self, is_root: impl Fn(&Self) -> bool) -> Option<Self> {
        let top = self.top.as_ref()?;
        let parents = self.dir.ancestors().skip(1).take_while(|dir| dir.starts_with(top));
        parents.map(|dir| Self { dir: dir.to_owned(), top: self.top.clone() }).find(is_root)
    }

    pub fn has(&self, name: &str) -> bool {
        self.dir.join(name).exists()
    }

    /// Whether a workspace will have this lock file. If the manifest is not committed yet either, the two are expected
    /// to be committed together.
    pub fn commits_lock(&self, lock: &str, manifest: &str) -> bool {
        if !self.has(lock) {
            return false;
        }
        self.is_tracked(lock) || !(self.is_tracked(manifest) || self.is_ignored(lock))
    }

    fn is_tracked(&self, name: &str) -> bool {
        self.git(&["ls-files", "--error-unmatch", name]).is_ok()
    }

    fn is_ignored(&self, name: &str) -> bool {
        self.git(&["check-ignore", "--quiet", name]).is_ok()
    }

    /// A file's text without its byte-order mark. It is empty if the file is missing.
    pub fn text(&self, name: &str) -> String {
        let bytes = fs::read(self.dir.join(name)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()
    }

    /// Null if the file is missing or malformed. The project's own tools explain a malformed manifest better.
    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.text(name)).unwrap_or_default()
    }

    /// As [`Self::json`], and as the same type, since indexing it with a missing key gives null.
    pub fn toml(&self, name: &str) -> serde_json::Value {
        toml::from_str(&self.text(name)).unwrap_or_default()
    }

    /// The relative paths of the project's own files, sorted. Ignored files and installed packages are left out.
    pub fn files(&self) -> Vec<String> {
        let mut files = if self.is_repository() { self.files_in_git() } else { self.files_on_disk() };
        files.retain(|path| !path.split('/').any(is_hidden_or_installed));
        files.sort();
        files
    }

    fn files_in_git(&self) -> Vec<String> {
        let listing = self.git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).unwrap_or_default();
        String::from_utf8_lossy(&listing).split_terminator('\0').map(str::to_owned).collect()
    }

    fn files_on_disk(&self) -> Vec<String> {
        let mut files = Vec::new();
        let mut folders = vec![PathBuf::new()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(self.dir.join(&folder)).into_iter().flatten().flatten() {
                let path = folder.join(entry.file_name());
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    files.push(path.to_string_lossy().into_owned());
                } else if path.iter().count() < LISTING_DEPTH {
                    folders.push(path);
                }
            }
        }
        files
    }

    pub fn is_executable(&self, name: &str) -> bool {
        is_executable(&self.dir.join(name))
    }

    /// Whether a check will find this program on `PATH`. One inside the checkout, as in an activated `.venv`, does not
    /// count, because checks cannot read the checkout.
    pub fn is_installed(&self, program: &str) -> bool {
        let is_in_checkout = |dir: &Path| self.top.as_ref().is_some_and(|top| dir.starts_with(top));
        let path = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&path)
            .any(|dir| dir.is_absolute() && !is_in_checkout(&dir) && is_executable(&dir.join(program)))
    }

    fn git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut git = Command::new("git");
        git.args(["-c", "core.fsmonitor=false"]).args(arguments).current_dir(&self.dir);
        let output = git.output().context("this is a git repository, but git cannot be run; install it")?;
        if !output.status.success() {
            bail!("git cannot read this repository: {}", String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(output.stdout)
    }
}

fn is_hidden_or_installed(name: &str) -> bool {
    name.starts_with('.') || ["node_modules", "site-packages", "venv"].contains(&name)
}

fn is_executable(file: &Path) -> bool {
    file.is_file() && rustix::fs::access(file, Access::EXEC_OK).is_ok()
}
