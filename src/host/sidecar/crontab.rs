//! Timers as marked lines of the user's crontab. Every other line is kept byte for byte.

use std::collections::HashMap;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use jiff::tz::TimeZone;
use tokio::process::Command;

use super::{Timers, schedule};
use crate::proto::Hint;

const TIMEOUT: Duration = Duration::from_secs(30);

/// Vixie cron and its heirs read no more of a command.
const MAX_COMMAND_BYTES: usize = 998;

/// A crontab may set `SHELL` to one that cannot read the environment's file, such as fish or csh.
const IN_SH: &str = r#"/bin/sh -c '. "$0" && exec "$@"'"#;

/// What cron runs for one agent.
pub struct CronJob {
    /// A shell file that sets the directory and the environment, which may hold what a crontab should not.
    pub environment: PathBuf,
    pub argv: Vec<String>,
}

pub struct Crontab {
    /// For each agent, its command and the comment that ends it.
    commands: HashMap<String, (String, String)>,
    lock_file: PathBuf,
}

impl Crontab {
    /// `owner` tells these lines from those of other goals and daemons. All the user's sidecars share `lock_file`.
    pub fn new(owner: &str, jobs: HashMap<String, CronJob>, lock_file: PathBuf) -> Result<Self> {
        let mut commands = HashMap::new();
        for (agent, job) in jobs {
            let environment = job.environment.to_str().context("a crontab cannot name a path that is not UTF-8")?;
            let words: Result<Vec<_>> = job.argv.iter().map(|word| schedule::quote(word)).collect();
            let mark = format!(" # rota:{owner}:{agent}");
            // Cron mails whatever is printed, which leaves only errors.
            let command = format!("{IN_SH} {} {} >/dev/null{mark}", schedule::quote(environment)?, words?.join(" "));
            ensure!(command.len() <= MAX_COMMAND_BYTES, "{agent}'s command is too long for cron; put it in a script");
            commands.insert(agent, (command, mark));
        }
        Ok(Self { commands, lock_file })
    }

    async fn rewrite(&self, hint: &Hint) -> Result<()> {
        let (command, mark) = self.commands.get(&hint.agent).context("the agent has no command")?;
        let times = schedule::times(hint, SystemTime::now().into(), &crons_zone()?)?;
        let wanted: Vec<u8> = times.iter().flat_map(|time| format!("{time} {command}\n").into_bytes()).collect();
        let _lock = lock(&self.lock_file).await.with_context(|| format!("cannot lock {}", self.lock_file.display()))?;
        let (ours, mut others) = split(&read().await?, mark);
        if ours != wanted {
            others.extend(&wanted);
            write(&others).await?;
            ensure!(split(&read().await?, mark).0 == wanted, "the crontab reads back without the change");
        }
        Ok(())
    }
}

impl Timers for Crontab {
    fn agents(&self) -> Vec<String> {
        self.commands.keys().cloned().collect()
    }

    async fn apply(&mut self, hint: &Hint) -> Result<()> {
        tokio::time::timeout(TIMEOUT, self.rewrite(hint)).await.context("the crontab could not be changed in time")?
    }
}

/// Cron goes by the machine's zone, whatever `TZ` says here.
fn crons_zone() -> Result<TimeZone> {
    fs::read("/etc/localtime").map_or(Ok(TimeZone::UTC), |zone| Ok(TimeZone::tzif("local", &zone)?))
}

/// `crontab` replaces the whole table, so two writers at once would lose one's change.
async fn lock(path: &Path) -> Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let file = File::create(path)?;
    Ok(tokio::task::spawn_blocking(move || file.lock().map(|()| file)).await??)
}

/// The lines that end with the mark, and the others.
fn split(table: &[u8], mark: &str) -> (Vec<u8>, Vec<u8>) {
    let (mut ours, mut others) = (Vec::new(), Vec::new());
    for line in table.split_inclusive(|&byte| byte == b'\n') {
        let side = if line.trim_ascii_end().ends_with(mark.as_bytes()) { &mut ours } else { &mut others };
        side.extend(line.strip_suffix(b"\n").unwrap_or(line).iter().chain(b"\n"));
    }
    (ours, others)
}

async fn read() -> Result<Vec<u8>> {
    let output = crontab("-l", b"").await?;
    match String::from_utf8_lossy(&output.stderr) {
        _ if output.status.success() => Ok(output.stdout),
        complaint if complaint.contains("no crontab for") => Ok(Vec::new()),
        // Taking any other failure for an empty table would wipe the user's lines.
        complaint => bail!("`crontab -l` failed: {}", complaint.trim()),
    }
}

async fn write(table: &[u8]) -> Result<()> {
    let output = crontab("-", table).await?;
    ensure!(output.status.success(), "`crontab` refused the table: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}

async fn crontab(argument: &str, input: &[u8]) -> Result<Output> {
    // From a file, since `crontab` would install half a table if this process died while writing to a pipe.
    let table = tempfile::tempfile()?;
    table.write_all_at(input, 0)?;
    let mut command = Command::new("crontab");
    command.arg(argument).env("LC_ALL", "C").stdin(Stdio::from(table)).kill_on_drop(true);
    command.output().await.context("cannot run `crontab`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_tables() {
        const MARK: &str = " # rota:1:g:a";
        let seed = b"MAILTO=\"\"\n5 4 * * * backup # rota:1:g:ab\n*/3 * * * * run # rota:1:g:a\r\n# Caf\xe9";
        crate::fuzz::bytes(&[seed], |table| {
            let (ours, others) = split(table, MARK);
            assert_eq!(split(&[&others[..], &ours].concat(), MARK), (ours.clone(), others.clone()));
            let lines = |table: &[u8]| Vec::from_iter(table.split(|byte| *byte == b'\n').map(<[u8]>::to_vec));
            let (ours, others) = (lines(&ours), lines(&others));
            assert!(lines(table).iter().all(|line| others.contains(line) || ours.contains(line)), "a line was changed");
        });
    }

    #[test]
    fn fuzz_words() {
        crate::fuzz::text(&["100% it's $HOME `id` #é", r"a\\b\%c\"], |word| {
            if let Ok(quoted) = schedule::quote(word) {
                assert!(!quoted.replace(r"\%", "").contains(['%', '\n']), "cron would end the command early");
                assert_eq!(shlex::split(&quoted.replace(r"\%", "%")).unwrap(), [word]);
            }
        });
    }
}
