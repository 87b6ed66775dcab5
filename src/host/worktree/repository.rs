//! The user's repository, the checkout of it that a host was started in, and what tells it from every other.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::git::{Call, Git};
use super::names;
use crate::proto::Checkout;

/// Under the git directory. No goal's id has an `@`.
const IDENTITY_FILE: &str = "rota/@identity";

#[derive(Clone, Debug)]
pub struct Repository {
    pub(super) git: Git,
    /// The top of the checkout.
    pub top: PathBuf,
    /// Where commands run, from the top.
    pub prefix: PathBuf,
    /// `sha1` or `sha256`.
    pub(super) object_format: String,
}

/// Cloning does not copy it. Copying the directory does, and `git_dir` then shows that this is a copy.
#[derive(Serialize, Deserialize)]
struct Identity {
    id: String,
    git_dir: String,
}

/// An empty `.git` is none: Codex's sandbox puts one in `/tmp` while it runs a command.
pub fn in_repository(dir: &Path) -> bool {
    dir.ancestors().any(|dir| dir.join(".git").is_file() || dir.join(".git/HEAD").exists())
}

impl Repository {
    /// The one that holds `dir`.
    pub async fn find(dir: &Path) -> Result<Self> {
        Git::check_version().await?;
        let ask = async |question| Call::new(["rev-parse", "--path-format=absolute", question]).at(dir).text().await;
        let answers = tokio::try_join!(
            ask("--git-common-dir"),
            ask("--show-toplevel"),
            ask("--show-prefix"),
            ask("--show-object-format"),
        );
        let (git_dir, top, prefix, object_format) =
            answers.with_context(|| format!("worktrees need a git repository at {}", dir.display()))?;
        Ok(Self { git: Git::open(git_dir.into()).await?, top: top.into(), prefix: prefix.into(), object_format })
    }

    /// Where commands run in the user's checkout.
    pub fn dir(&self) -> PathBuf {
        self.top.join(&self.prefix).components().collect()
    }

    /// Where it keeps the objects that every worktree reads.
    pub(super) fn objects(&self) -> PathBuf {
        self.git.dir.join("objects")
    }

    /// Those, and the ones that it borrows from other repositories.
    pub fn object_directories(&self) -> Vec<PathBuf> {
        let objects = self.objects();
        let borrowed = fs::read_to_string(objects.join("info/alternates")).unwrap_or_default();
        borrowed
            .lines()
            .filter(|line| !line.is_empty())
            .map(|line| objects.join(line))
            .chain([objects.clone()])
            .collect()
    }

    /// The repositories on this machine from which the user's own configuration says to clone submodules.
    pub fn local_submodule_sources(&self) -> impl Iterator<Item = PathBuf> {
        let urls = self.git.config.iter().filter(|(key, _)| key.starts_with("submodule.") && key.ends_with(".url"));
        let paths = urls.map(|(_, url)| PathBuf::from(url.trim_start_matches("file://")));
        paths
            .filter(|path| path.is_absolute())
            .map(|path| if path.join(".git").is_dir() { path.join(".git") } else { path })
    }

    /// Git as the user would run it in their checkout, but with no program of theirs.
    pub(super) fn in_checkout(&self, arguments: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>) -> Call {
        let mut call = self.git.call(arguments).at(&self.top);
        call.command.env_remove("GIT_DIR").env("GIT_OPTIONAL_LOCKS", "0");
        call
    }

    /// What the user has checked out, unless that has no commit yet.
    pub(super) async fn users_head(&self) -> Result<Option<String>> {
        self.in_checkout(["rev-parse", "--verify", "--quiet", "HEAD"]).line_if_any().await
    }

    /// Empty if HEAD is detached.
    pub(super) async fn current_branch(&self) -> Result<String> {
        let name = self.in_checkout(["symbolic-ref", "--quiet", "HEAD"]).line_if_any().await?.unwrap_or_default();
        Ok(name.strip_prefix("refs/heads/").unwrap_or_default().to_owned())
    }

    pub async fn has_branch(&self, name: &str) -> Result<bool> {
        Ok(self.git.resolve(&format!("refs/heads/{name}")).await?.is_some())
    }

    /// The top of each of the user's checkouts.
    pub async fn checkouts(&self) -> Result<Vec<PathBuf>> {
        let fields = self.git.call(["worktree", "list", "--porcelain", "-z"]).list().await?;
        let others = fields.iter().filter_map(|field| field.strip_prefix("worktree ")).map(PathBuf::from);
        Ok([self.top.clone()].into_iter().chain(others.filter(|path| *path != self.top)).collect())
    }

    /// The files that differ from the last commit, and those that git neither tracks nor ignores, from the top. A directory
    /// with no tracked file stands for all that is in it.
    pub async fn uncommitted(&self) -> Result<Vec<String>> {
        let arguments =
            ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"];
        let entries = self.in_checkout(arguments).list().await?;
        Ok(entries.iter().filter_map(|entry| entry.get("XY ".len()..)).map(str::to_owned).collect())
    }

    /// The ignore rules that are in no `.gitignore`: the user's global ones, and then this repository's.
    pub(super) async fn excludes(&self) -> Result<String> {
        let configured = self.in_checkout(["config", "--path", "core.excludesFile"]).line_if_any().await?;
        let config_home = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
        let config_home = config_home.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".config"));
        let global = configured.map_or_else(|| config_home.join("git/ignore"), |file| self.top.join(file));
        let rules = [global, self.git.dir.join("info/exclude")].map(|file| fs::read(file).unwrap_or_default());
        Ok(String::from_utf8_lossy(&rules.join(&b'\n')).into_owned())
    }

    /// For the daemon, with the id that [`Self::id`] or [`Self::make_id`] gave.
    pub async fn describe(&self, id: Option<String>, goal: &str) -> Result<Checkout> {
        Ok(Checkout {
            repository: id.unwrap_or_else(|| "unknown".to_owned()),
            path: self.dir().to_string_lossy().into_owned(),
            prefix: self.prefix.to_string_lossy().into_owned(),
            default_branch: names::branch(goal),
            current_branch: self.current_branch().await?,
        })
    }

    /// `None` if no goal was ever tied to it.
    pub fn id(&self) -> Result<Option<String>> {
        let file = self.git.dir.join(IDENTITY_FILE);
        let Some(stored) = Identity::read(&file)? else { return Ok(None) };
        let git_dir = self.git.dir.to_string_lossy().into_owned();
        if stored.git_dir == git_dir {
            return Ok(Some(stored.id));
        }
        let original = Path::new(&stored.git_dir).join(IDENTITY_FILE);
        let inode = |path: &Path| fs::metadata(path).map(|file| (file.dev(), file.ino())).ok();
        if inode(&original) == inode(&file) {
            return Ok(Some(stored.id));
        }
        let is_copy = Identity::read(&original).ok().flatten().is_some_and(|original| original.id == stored.id);
        // Hosts that start together in a new copy must all arrive at one id.
        let id = if is_copy {
            names::hash(&[stored.id.as_bytes(), self.git.dir.as_os_str().as_bytes()].concat())
        } else {
            stored.id
        };
        Identity { id: id.clone(), git_dir }.write_beside(&file)?.persist(&file)?;
        Ok(Some(id))
    }

    pub fn make_id(&self) -> Result<String> {
        if let Some(id) = self.id()? {
            return Ok(id);
        }
        let file = self.git.dir.join(IDENTITY_FILE);
        let id = names::hash(uuid::Uuid::new_v4().as_bytes());
        let identity = Identity { id, git_dir: self.git.dir.to_string_lossy().into_owned() };
        match identity.write_beside(&file)?.persist_noclobber(&file) {
            Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.into()),
            _ => self.id()?.with_context(|| format!("{} is gone", file.display())),
        }
    }
}

impl Identity {
    fn read(file: &Path) -> Result<Option<Self>> {
        let identity = match fs::read(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            bytes => serde_json::from_slice(&bytes?),
        };
        Ok(Some(identity.with_context(|| format!("cannot read {}", file.display()))?))
    }

    fn write_beside(&self, file: &Path) -> Result<NamedTempFile> {
        let dir = file.parent().unwrap_or(file);
        fs::create_dir_all(dir).with_context(|| format!("cannot make {}", dir.display()))?;
        let mut next = NamedTempFile::new_in(dir)?;
        next.write_all(&serde_json::to_vec(self)?)?;
        next.as_file().sync_data()?;
        Ok(next)
    }
}
