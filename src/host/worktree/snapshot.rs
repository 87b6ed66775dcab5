//! The tree that a directory's files make, without any file that must not be committed.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files::{self, Entry, Files};

/// What may go into a snapshot.
#[derive(Default)]
pub struct Rules<'a> {
    /// The commit or tree whose files count as tracked.
    pub start: &'a str,
    /// No new file that the `.gitignore` files of one of these trees ignore.
    pub ignored_by: Vec<&'a str>,
    /// No new file at or below one of these paths.
    pub never: Vec<PathBuf>,
    /// A file of more ignore rules.
    pub exclude_file: Option<PathBuf>,
    /// Tracked files that stay in the tree though they are not on disk.
    pub hidden: HashSet<PathBuf>,
    /// Tracked files that leave the tree though they are on disk.
    pub untracked: Vec<PathBuf>,
}

pub struct Snapshot {
    pub tree: String,
    /// Files that git would now commit, and that are left out because they were ignored before.
    pub once_ignored: Vec<PathBuf>,
    /// Repositories inside this one, other than its submodules. Their files are left out.
    pub repositories: Vec<PathBuf>,
    /// Submodules whose files are not those of their commit.
    pub changed_submodules: Vec<PathBuf>,
}

impl Files<'_> {
    /// Leaves the index as the tree.
    pub async fn snapshot(&self, rules: &Rules<'_>) -> Result<Snapshot> {
        self.run(self.call(["read-tree", "--reset", rules.start])).await?;
        let (mut removed, modified) = self.differences().await?;
        removed.retain(|path| !rules.hidden.contains(path));
        self.update_index(&["--add", "--replace"], &modified).await?;
        let mut changed_submodules = Vec::new();
        for entry in self.entries().await? {
            let Some(commit) = entry.submodule else { continue };
            if entry.tag == b'S' {
                continue;
            }
            if !self.top.join(&entry.path).is_dir() && !rules.hidden.contains(&entry.path) {
                removed.push(entry.path);
            } else if self.has_changed_submodule(&entry.path, &commit).await {
                changed_submodules.push(entry.path);
            }
        }
        removed.extend_from_slice(&rules.untracked);
        self.update_index(&["--force-remove"], &removed).await?;

        let (repositories, mut added): (Vec<_>, Vec<_>) = self
            .new_paths(rules)
            .await?
            .into_iter()
            .partition(|path| path.as_os_str().as_encoded_bytes().ends_with(b"/"));
        let mut once_ignored = Vec::new();
        for tree in &rules.ignored_by {
            let ignored: HashSet<_> = self.ignored_in(tree, None, &added).await?.into_iter().collect();
            once_ignored.extend(added.extract_if(.., |path| ignored.contains(path)));
        }
        self.update_index(&["--add", "--replace"], &added).await?;
        Ok(Snapshot { tree: self.write_tree().await?, once_ignored, repositories, changed_submodules })
    }

    /// The tracked files that are gone, and those that may have changed.
    async fn differences(&self) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        // To see whether a submodule changed, git would run in it, under a configuration that an agent can write.
        let listing = self.run(self.call(["diff-files", "--name-status", "-z", "--ignore-submodules=all"])).await?;
        let mut removed = Vec::new();
        let mut modified = Vec::new();
        for [status, path] in files::split(&listing).as_chunks::<2>().0 {
            let is_gone =
                status == Path::new("D") || fs::symlink_metadata(self.top.join(path)).is_ok_and(|it| it.is_dir());
            if is_gone { removed.push(path.clone()) } else { modified.push(path.clone()) }
        }
        Ok((removed, modified))
    }

    /// A repository's path ends with a slash.
    async fn new_paths(&self, rules: &Rules<'_>) -> Result<Vec<PathBuf>> {
        let mut listing = self.call(["ls-files", "-z", "--others", "--exclude-standard"]);
        if let Some(file) = &rules.exclude_file {
            listing.command.arg("--exclude-from").arg(file);
        }
        // A rule on the command line outranks any `!` in a `.gitignore`.
        for path in &rules.never {
            listing.command.arg("--exclude").arg(OsString::from_vec(files::ignore_rule(path)));
        }
        Ok(files::split(&self.run(listing).await?))
    }

    /// Those of `paths` that the `.gitignore` files of `tree` ignore, or the rules in `exclude_file`.
    pub async fn ignored_in(&self, tree: &str, exclude_file: Option<&Path>, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let scratch = tempfile::tempdir()?;
        let top = scratch.path().join("rules");
        fs::create_dir(&top)?;
        let then = Files { git: self.git, top: &top, index: scratch.path().join("index"), lock: None };
        then.run(then.call(["read-tree", tree])).await?;
        let rule_files = then.run(then.call(["ls-files", "-z", "--", ":(glob)**/.gitignore"])).await?;
        then.run(then.call(["checkout-index", "-z", "--stdin"]).input(rule_files)).await?;
        then.ignored_among(paths, exclude_file).await
    }

    /// One that was never filled has not changed. One whose commit cannot be read has.
    async fn has_changed_submodule(&self, path: &Path, commit: &str) -> bool {
        let top = self.top.join(path);
        let is_empty = fs::read_dir(&top).is_ok_and(|mut entries| entries.next().is_none());
        !is_empty && top.is_dir() && !self.submodule_matches(&top, commit).await.unwrap_or(false)
    }

    /// Reads only the submodule's objects, and none of its configuration.
    async fn submodule_matches(&self, top: &Path, commit: &str) -> Result<bool> {
        let link = top.join(".git");
        let git_dir = match link.is_file() {
            true => top.join(fs::read_to_string(&link)?.trim_start_matches("gitdir: ").trim_end()),
            false => link,
        };
        let scratch = tempfile::tempdir()?;
        let inside = Files { git: self.git, top, index: scratch.path().join("index"), lock: None };
        let call = |arguments: &[&str]| {
            let mut call = inside.call(arguments);
            call.command.env("GIT_OBJECT_DIRECTORY", git_dir.join("objects"));
            call
        };
        call(&["read-tree", commit]).bytes().await?;
        call(&["update-index", "-q", "--ignore-submodules", "--refresh"]).answer().await?;
        let changed = call(&["diff-files", "--name-only", "--ignore-submodules=all"]).bytes().await?;
        let added = call(&["ls-files", "--others", "--exclude-standard"]).bytes().await?;
        Ok(changed.is_empty() && added.is_empty())
    }

    /// The files of `tree`.
    pub async fn paths_in(&self, tree: &str) -> Result<Vec<PathBuf>> {
        Ok(files::split(&self.run(self.call(["ls-tree", "-r", "-z", "--name-only", tree])).await?))
    }
}

/// Every directory above the entries, with the entries themselves.
pub fn with_parents(entries: &[Entry]) -> HashSet<PathBuf> {
    let mut paths = HashSet::new();
    for entry in entries {
        for path in entry.path.ancestors() {
            if !paths.insert(path.to_owned()) {
                break;
            }
        }
    }
    paths
}
