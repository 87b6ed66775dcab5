//! The repository that git finds inside a worktree. It borrows the user's objects, and shares nothing else: no stash,
//! branch, remote or configuration. It is made anew with each checkout.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt::Write;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::Branch;
use super::files::{self, Entry};
use super::git::IDENTITY;

/// The user's settings that say what their files and commits look like.
const COPIED_SETTINGS: [&str; 9] = [
    "user.name",
    "user.email",
    "core.autocrlf",
    "core.eol",
    "core.filemode",
    "core.symlinks",
    "core.ignorecase",
    "core.precomposeunicode",
    "core.excludesfile",
];

/// Submodules' repositories, which `setup` makes.
const MODULES: &str = "modules";

/// An agent can make git wait for ever, as on a pipe in place of a file.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct OwnRepository<'a> {
    pub branch: &'a Branch,
    pub dir: PathBuf,
    pub tree: &'a Path,
}

/// What an agent has done with its git.
#[derive(Default)]
pub struct GitState {
    /// The newest commit that both its HEAD and the commit that it was given have.
    pub start: Option<String>,
    /// It has moved HEAD in a way that need not move its files, as with `git commit --amend` or `git reset`.
    pub has_rewritten: bool,
    pub has_stash: bool,
    /// Commits that it made on no branch, and then left.
    pub abandoned_commits: Vec<String>,
    /// Branches with commits that its HEAD lacks.
    pub other_branches: Vec<String>,
    pub index: Vec<Entry>,
}

impl OwnRepository<'_> {
    /// With `head` checked out on a branch of the goal's name. It has no index yet.
    pub async fn create(&self, head: &str) -> Result<()> {
        if self.dir.is_symlink() {
            files::remove(&self.dir)?;
        }
        for entry in
            fs::read_dir(&self.dir).into_iter().flatten().flatten().filter(|entry| entry.file_name() != MODULES)
        {
            files::remove(&entry.path())?;
        }
        for dir in ["objects/info", "refs/heads", "refs/tags", "info"] {
            fs::create_dir_all(self.dir.join(dir))?;
        }
        let Branch { git, repository, .. } = self.branch;
        // Tools work out versions from tags. One outside this history would only let an agent check out other work.
        let listing = ["for-each-ref", "--format=%(objectname) %(refname)", "--merged", head, "refs/tags"];
        let tags = git.call(listing).bytes().await?;
        let name = self.branch.full_name();
        fs::write(self.dir.join("packed-refs"), [format!("{head} {name}\n").as_bytes(), &tags].concat())?;
        fs::write(self.dir.join("HEAD"), format!("ref: {name}\n"))?;
        fs::write(self.dir.join("objects/info/alternates"), line(repository.objects().as_os_str()))?;
        fs::write(self.dir.join("config"), self.config()?)?;
        for name in ["shallow", "info/attributes"] {
            if git.dir.join(name).is_file() {
                fs::copy(git.dir.join(name), self.dir.join(name))?;
            }
        }
        let link = self.tree.join(".git");
        files::remove(&link)?;
        Ok(fs::write(link, [b"gitdir: ", &line(self.dir.as_os_str())[..]].concat())?)
    }

    fn config(&self) -> Result<String> {
        // `setup` changes every file's ctime, by the way in which its reads are noticed.
        let mut config =
            "[core]\nrepositoryformatversion = 1\nbare = false\ntrustctime = false\n[gc]\nauto = 0\n".to_owned();
        writeln!(config, "[extensions]\nobjectformat = {}", self.branch.repository.object_format)?;
        let is_copied = |key: &str| {
            COPIED_SETTINGS.contains(&key)
                || key.starts_with("filter.lfs.")
                || key.starts_with("submodule.") && key.ends_with(".url")
        };
        let users = self.branch.git.config.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        // With two values for a key, `git config` refuses to set it.
        let settings: BTreeMap<_, _> = IDENTITY.into_iter().chain(users.filter(|(key, _)| is_copied(key))).collect();
        for (key, value) in settings {
            let Some((table, name)) = key.rsplit_once('.') else { continue };
            match table.split_once('.') {
                Some((section, subsection)) => writeln!(config, "[{section} {}]", quoted(subsection))?,
                None => writeln!(config, "[{table}]")?,
            }
            writeln!(config, "{name} = {}", quoted(value))?;
        }
        Ok(config)
    }

    pub fn forget_submodules(&self) -> Result<()> {
        Ok(files::remove(&self.dir.join(MODULES))?)
    }

    /// Has git in the worktree ignore these paths, besides those that the user's does.
    pub fn exclude(&self, paths: &[PathBuf]) -> Result<()> {
        let mut rules = fs::read(self.branch.git.dir.join("info/exclude")).unwrap_or_default();
        for path in paths {
            rules.push(b'\n');
            rules.extend(files::ignore_rule(path));
        }
        rules.push(b'\n');
        // `setup` runs an agent's code, which may have left a link here.
        let info = self.dir.join("info");
        if info.is_symlink() || !info.is_dir() {
            files::remove(&info)?;
            fs::create_dir(&info)?;
        }
        files::remove(&info.join("exclude"))?;
        Ok(fs::write(info.join("exclude"), rules)?)
    }

    /// Does nothing if a command has put something else in the index's place.
    pub fn set_index_time(&self, time: SystemTime) -> Result<()> {
        let index = self.dir.join("index");
        if index.symlink_metadata().is_ok_and(|index| index.is_file()) {
            fs::File::options().write(true).open(index)?.set_modified(time)?;
        }
        Ok(())
    }

    pub fn exclude_file(&self) -> Option<PathBuf> {
        Some(self.dir.join("info/exclude")).filter(|file| file.is_file())
    }

    /// Whatever cannot be read counts as untouched, since the files are what matters.
    pub async fn inspect(&self, given: &str) -> GitState {
        let text = |output: Vec<u8>| String::from_utf8_lossy(&output).trim().to_owned();
        let other_work = [
            "for-each-ref",
            "--format=%(refname)",
            "--no-merged=HEAD",
            "--no-merged",
            given,
            "refs/heads",
            "refs/stash",
        ];
        let (start, refs, index) =
            tokio::join!(self.read(["merge-base", "HEAD", given]), self.read(other_work), self.read(Entry::LISTING));
        let refs = text(refs.unwrap_or_default());
        let moves = self.head_moves();
        GitState {
            start: start.map(text),
            has_rewritten: moves.iter().any(HeadMove::rewrites),
            abandoned_commits: self.abandoned_commits(&moves, given).await,
            has_stash: refs.lines().any(|name| name == "refs/stash"),
            other_branches: refs
                .lines()
                .filter_map(|name| name.strip_prefix("refs/heads/"))
                .map(str::to_owned)
                .collect(),
            index: Entry::parse_all(&index.unwrap_or_default()),
        }
    }

    /// The reflog is read as a file, since `git reflog` may run programs that the agent has configured.
    fn head_moves(&self) -> Vec<HeadMove> {
        let reflog = self.dir.join("logs/HEAD");
        let text = if reflog.is_file() { fs::read(reflog).unwrap_or_default() } else { Vec::new() };
        String::from_utf8_lossy(&text).lines().filter_map(HeadMove::parse).collect()
    }

    async fn abandoned_commits(&self, moves: &[HeadMove], given: &str) -> Vec<String> {
        let mut abandoned = Vec::new();
        for commit in moves.iter().filter_map(HeadMove::detached_commit_left) {
            let own_commits = self.read(["rev-list", "-1", commit, "--not", "HEAD", "--branches", given]).await;
            if own_commits.is_some_and(|listed| !listed.is_empty()) {
                abandoned.push(commit.to_owned());
            }
        }
        abandoned
    }

    /// An agent can write this configuration. These commands run no hook or filter, and here they fetch nothing.
    async fn read<const N: usize>(&self, arguments: [&str; N]) -> Option<Vec<u8>> {
        let mut call = self.branch.git.call(arguments).at(self.tree);
        call.command.env("GIT_DIR", &self.dir).env("GIT_WORK_TREE", self.tree);
        call.command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "").kill_on_drop(true);
        tokio::time::timeout(PATIENCE, call.bytes()).await.ok()?.ok()
    }
}

/// One line of HEAD's reflog.
struct HeadMove {
    from: String,
    to: String,
    action: String,
}

impl HeadMove {
    fn parse(line: &str) -> Option<Self> {
        let (facts, action) = line.split_once('\t')?;
        let mut ids = facts.split(' ').filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())).map(str::to_owned);
        Some(Self { from: ids.next()?, to: ids.next()?, action: action.to_owned() })
    }

    fn rewrites(&self) -> bool {
        self.from != self.to && ["commit (amend)", "reset", "rebase"].iter().any(|verb| self.action.starts_with(verb))
    }

    fn detached_commit_left(&self) -> Option<&str> {
        self.action.strip_prefix("checkout: moving from ")?.starts_with(&self.from).then_some(&self.from)
    }
}

fn line(text: &OsStr) -> Vec<u8> {
    [text.as_bytes(), b"\n"].concat()
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
