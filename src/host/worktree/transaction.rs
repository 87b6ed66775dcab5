//! Changes refs all or nothing, and gets past the lock files of a git that was killed or frozen half way.
//!
//! Removing the lock of a git that may yet wake would let it finish a transaction that has since been fenced. So each
//! git that writes refs holds a file lock on an entry that names it, and is killed before its locks are removed.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, sleep};

use super::Branch;

/// A transaction holds its locks for milliseconds.
const STALE_AFTER: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(50);

/// Each `old` is what the ref must hold; empty if it must not exist.
#[derive(Default)]
pub struct Transaction {
    commands: String,
    refs: Vec<String>,
}

impl Transaction {
    pub fn update(self, name: &str, new: &str, old: &str) -> Self {
        self.add("update", name, format_args!("{new} {old}"))
    }

    pub fn set(self, name: &str, new: &str) -> Self {
        self.add("update", name, format_args!("{new}"))
    }

    pub fn verify(self, name: &str, old: &str) -> Self {
        self.add("verify", name, format_args!("{old}"))
    }

    pub fn delete(self, name: &str, old: &str) -> Self {
        self.add("delete", name, format_args!("{old}"))
    }

    fn add(mut self, verb: &str, name: &str, values: std::fmt::Arguments<'_>) -> Self {
        let _ = writeln!(self.commands, "{verb} {name} {values}");
        self.refs.push(name.to_owned());
        self
    }

    /// After an error nothing is certain, since git may have been killed: read the refs again.
    pub async fn commit(self, branch: &Branch) -> Result<()> {
        let (writers, start) = (branch.shared.join("writers"), Instant::now());
        // A repository with the reftable format has one lock for all refs.
        let names = self.refs.iter().map(String::as_str).chain(["reftable/tables.list"]);
        let locks: Vec<_> = names.map(|name| branch.git.dir.join(format!("{name}.lock"))).collect();
        fs::create_dir_all(&writers)?;
        while let Some(complaint) = self.attempt(branch, &writers).await? {
            let is_locked =
                ["File exists", "is locked", "cannot lock references"].iter().any(|it| complaint.contains(it));
            if !is_locked || start.elapsed() > PATIENCE {
                bail!("git cannot update {}: {}", self.refs.join(" and "), complaint.trim());
            }
            break_stale(&locks, &writers)?;
            sleep(PAUSE).await;
        }
        Ok(())
    }

    /// Gives what git said, if it failed.
    async fn attempt(&self, branch: &Branch, writers: &Path) -> Result<Option<String>> {
        let entry = tempfile::Builder::new().tempfile_in(writers)?;
        let held = entry.reopen()?;
        held.lock()?;
        // As its standard output, the lock lasts exactly as long as git does. All that it writes there comes at its
        // start and after its end, so the entry is older than any ref lock that it holds.
        let arguments = ["update-ref", "--no-deref", "-m", "rota", "--stdin"];
        let mut child = branch.git.call(arguments).command.stdout(held).spawn().context("cannot run git")?;
        // It locks no ref until it has read its input, and by then it can be found.
        let named = writers.join(format!("{}@{}", child.id().unwrap_or_default(), process_space()));
        entry.persist(&named)?;
        let _removal = tempfile::TempPath::try_from_path(named)?;
        if let Some(mut stdin) = child.stdin.take() {
            // Without the last line, as when the runner is killed while writing, git does nothing.
            let _ = stdin.write_all(format!("start\n{}commit\n", self.commands).as_bytes()).await;
        }
        let output = child.wait_with_output().await?;
        let complaint = || format!("{} ({})", String::from_utf8_lossy(&output.stderr).trim(), output.status);
        Ok((!output.status.success()).then(complaint))
    }
}

/// Names the processes among which an id means the same as it does here.
fn process_space() -> String {
    let namespace = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    let machine = rustix::system::uname().nodename().to_string_lossy().into_owned();
    super::names::hash(format!("{machine} {}", namespace.display()).as_bytes())
}

fn is_stale(path: &Path) -> bool {
    let modified = fs::metadata(path).and_then(|file| file.modified());
    modified.is_ok_and(|time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()) > STALE_AFTER)
}

fn break_stale(locks: &[PathBuf], writers: &Path) -> Result<()> {
    // Of two at once, the slower could remove a lock that was taken after the faster had finished.
    let alone = File::create(writers.with_extension("lock"))?;
    if alone.try_lock().is_err() {
        return Ok(());
    }
    let stale: Vec<_> = locks.iter().filter(|lock| is_stale(lock)).collect();
    if stale.is_empty() {
        return Ok(());
    }
    let mut all_gone = true;
    for entry in fs::read_dir(writers)? {
        all_gone &= is_harmless(&entry?.path());
    }
    // One that was alive a moment ago may have given up its lock, so the age is read again.
    for lock in stale.into_iter().filter(|lock| all_gone && is_stale(lock)) {
        fs::remove_file(lock)?;
    }
    Ok(())
}

/// Whether this writer certainly holds no stale lock. One that might is killed, for the next look to find it gone.
fn is_harmless(entry: &Path) -> bool {
    let name = entry.file_name().unwrap_or_default().to_string_lossy();
    let Some((pid, space)) = name.split_once('@') else { return true };
    if File::open(entry).is_ok_and(|file| file.try_lock().is_ok()) {
        let _ = fs::remove_file(entry);
    }
    if !is_stale(entry) {
        return true;
    }
    if let Some(group) = pid.parse().ok().and_then(Pid::from_raw).filter(|_| space == process_space()) {
        let _ = kill_process_group(group, Signal::KILL);
    }
    false
}
