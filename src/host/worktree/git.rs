//! Calls git so that nothing in a worktree can make it run a program.
//!
//! The runner is outside the agent's sandbox. So git is always told where the repository is, and never follows a
//! worktree's `.git`; and hooks, filters and configured merge drivers are off, since any of them may name a file that
//! an agent can edit.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

/// For `merge-tree --write-tree`.
const OLDEST_VERSION: [u32; 2] = [2, 38];

const SETTINGS: [(&str, &str); 11] = [
    ("core.hooksPath", "/dev/null"),
    ("core.fsmonitor", "false"),
    ("submodule.recurse", "false"),
    // These describe the user's own checkout.
    ("core.sparseCheckout", "false"),
    ("core.splitIndex", "false"),
    ("core.untrackedCache", "false"),
    ("core.ignoreStat", "false"),
    ("core.safecrlf", "false"),
    ("i18n.commitEncoding", "UTF-8"),
    // The daemon is about to be told that a commit has landed.
    ("core.fsync", "committed,reference"),
    ("merge.directoryRenames", "true"),
];

pub const IDENTITY: [(&str, &str); 2] = [("user.name", "Rota"), ("user.email", "rota@localhost")];

/// A runner that a hook or an alias started inherits some of these.
const UNWANTED_VARIABLES: [&str; 12] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
    "GIT_CONFIG_PARAMETERS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "ROTA_TOKEN",
];

/// One repository.
#[derive(Clone, Debug)]
pub struct Git {
    /// The directory that all its worktrees share.
    pub dir: PathBuf,
    /// Its configuration at every level, in git's order.
    pub config: Arc<[(String, String)]>,
    overrides: Arc<[(String, String)]>,
}

impl Git {
    pub async fn check_version() -> Result<()> {
        let version = Call::new(["version"]).text().await.context("worktrees need git")?;
        let numbers = version.split([' ', '.']).filter_map(|part| part.parse().ok());
        if numbers.collect::<Vec<u32>>()[..] < OLDEST_VERSION[..] {
            bail!("worktrees need git {}.{} or later, and this is {version}", OLDEST_VERSION[0], OLDEST_VERSION[1]);
        }
        Ok(())
    }

    pub async fn open(dir: PathBuf) -> Result<Self> {
        let mut git = Self { dir, config: Arc::default(), overrides: Arc::default() };
        let entries = git.call(["config", "--list", "-z"]).list().await?;
        // A key with no value is a boolean that is true.
        let pairs = entries.iter().map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
        git.config = pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        git.overrides = overrides(&git.config).into();
        Ok(git)
    }

    pub fn call(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Call {
        let mut call = Call::new(arguments).at(&self.dir);
        call.command.env("GIT_DIR", &self.dir).env("GIT_CONFIG_COUNT", self.overrides.len().to_string());
        for (index, (key, value)) in self.overrides.iter().enumerate() {
            call.command.env(format!("GIT_CONFIG_KEY_{index}"), key).env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        call
    }

    /// The object that `name` stands for, if there is one.
    pub async fn resolve(&self, name: &str) -> Result<Option<String>> {
        self.call(["rev-parse", "--verify", "--quiet", "--end-of-options", name]).line_if_any().await
    }

    pub async fn tree_of(&self, commit: &str) -> Result<String> {
        self.resolve(&format!("{commit}^{{tree}}")).await?.with_context(|| format!("{commit} has no tree"))
    }

    pub async fn empty_tree(&self) -> Result<String> {
        self.call(["mktree"]).text().await
    }

    /// Whether `commit` is in the history of `head`.
    pub async fn contains(&self, head: &str, commit: &str) -> Result<bool> {
        Ok(self.call(["merge-base", "--is-ancestor", commit, head]).answer().await?.0)
    }

    pub async fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>> {
        self.call(["merge-base", one, other]).line_if_any().await
    }

    pub async fn commit(&self, tree: &str, parent: Option<&str>, message: &str) -> Result<String> {
        let parent = parent.into_iter().flat_map(|parent| ["-p", parent]);
        self.call(["commit-tree", "--no-gpg-sign", tree].into_iter().chain(parent)).input(message).text().await
    }
}

fn overrides(config: &[(String, String)]) -> Vec<(String, String)> {
    let mut overrides: Vec<_> = SETTINGS.map(|(key, value)| (key.to_owned(), value.to_owned())).into();
    for (key, value) in IDENTITY {
        if config.iter().all(|(set, _)| set != key) {
            overrides.push((key.to_owned(), value.to_owned()));
        }
    }
    overrides.extend(config.iter().filter_map(|(key, _)| without_program(key)));
    overrides
}

/// The setting that switches off the program which `key` names, if it names one.
fn without_program(key: &str) -> Option<(String, String)> {
    let (table, name) = key.rsplit_once('.')?;
    let (section, _) = table.split_once('.')?;
    match (section, name) {
        // Git LFS runs nothing from the worktree, and without it large files would be committed whole.
        ("filter", "clean" | "smudge" | "process") if table != "filter.lfs" => Some((key.to_owned(), String::new())),
        ("merge", "driver") => Some((key.to_owned(), "git merge-file -L %X -L %S -L %Y %A %O %B".to_owned())),
        // Newer git runs a hook that is defined in its configuration whatever `core.hooksPath` says.
        ("hook", "command" | "event") => Some((format!("{table}.enabled"), "false".to_owned())),
        _ => None,
    }
}

/// One run of git.
pub struct Call {
    pub command: Command,
    input: Vec<u8>,
}

impl Call {
    pub fn new(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut command = crate::host::programs::git();
        for name in UNWANTED_VARIABLES {
            command.env_remove(name);
        }
        command.envs([("LC_ALL", "C"), ("GIT_NO_REPLACE_OBJECTS", "1"), ("GIT_TERMINAL_PROMPT", "0")]);
        // In a group of its own, it is not cut off half way by the Ctrl-C that stops its runner.
        command.args(arguments).process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { command, input: Vec::new() }
    }

    pub fn at(mut self, dir: &Path) -> Self {
        self.command.current_dir(dir);
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// Standard output, without its last line break.
    pub async fn text(self) -> Result<String> {
        let text = String::from_utf8_lossy(&self.bytes().await?).into_owned();
        Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
    }

    /// Standard output, as `-z` divides it.
    pub async fn list(self) -> Result<Vec<String>> {
        Ok(self.text().await?.split_terminator('\0').map(str::to_owned).collect())
    }

    pub async fn bytes(self) -> Result<Vec<u8>> {
        Ok(self.run(&[0]).await?.stdout)
    }

    /// For a command that prints one line, or exits with 1 if it has none.
    pub async fn line_if_any(self) -> Result<Option<String>> {
        let (found, line) = self.answer().await?;
        Ok(found.then(|| line.trim_end_matches('\n').to_owned()))
    }

    /// For a command that exits with 1 when it prints nothing.
    pub async fn bytes_if_any(self) -> Result<Vec<u8>> {
        Ok(self.run(&[0, 1]).await?.stdout)
    }

    /// For a command that says no by exiting with 1.
    pub async fn answer(self) -> Result<(bool, String)> {
        let output = self.run(&[0, 1]).await?;
        Ok((output.status.success(), String::from_utf8_lossy(&output.stdout).into_owned()))
    }

    async fn run(mut self, expected: &[i32]) -> Result<Output> {
        let mut child = self.command.spawn().context("cannot run git")?;
        let stdin = child.stdin.take();
        // If git does not read it all, its exit code says why.
        let feed = async { stdin?.write_all(&self.input).await.ok() };
        let output = tokio::join!(child.wait_with_output(), feed).0?;
        if !output.status.code().is_some_and(|code| expected.contains(&code)) {
            let name = self.command.as_std().get_args().next().unwrap_or_default().display();
            bail!("git {name} failed ({}): {}", output.status, String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(output)
    }
}
