//! The daemon that `rota up` starts in the background when none is running, and that other commands bring back.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use super::registry::Registry;
use crate::cli::common::{Common, variable};
use crate::client::{Client, Target};
use crate::data_dir::DataDir;
use crate::proto::{GetDaemonRequest, GetDaemonResponse};
use crate::server::DEFAULT_ADDRESS;

const FREE_PORT: &str = "127.0.0.1:0";
const IDLE_EXIT: &str = "10m";

const LOG_BYTES: u64 = 1 << 20;

const POLL: Duration = Duration::from_millis(5);
const WATCH_INTERVAL: Duration = Duration::from_millis(500);
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

/// Rebuilding a large store takes a while.
const START_TIMEOUT: Duration = Duration::from_secs(600);

/// Returns once the directory's daemon answers, whoever started it.
pub async fn ensure(dir: &DataDir, registry: &Registry, listen: Option<&str>) -> Result<()> {
    // Another program may take the default port between this look and the daemon's start.
    let default = || TcpListener::bind(DEFAULT_ADDRESS).is_ok().then_some(DEFAULT_ADDRESS);
    let addresses = listen.map_or_else(|| default().into_iter().chain([FREE_PORT]).collect(), |listen| vec![listen]);
    start_on_one_of(&addresses, dir, registry).await
}

/// The owner's own background daemon, which has exited. A directory that `rota serve` used last has none, since a stray
/// daemon would take the lock from the service that is meant to come back.
pub struct Dormant {
    dir: DataDir,
    address: String,
}

impl Dormant {
    pub fn find(common: &Common) -> Option<Self> {
        let dir = common.data_dir().ok().filter(|dir| common.named_address().is_none() && dir.address().is_err())?;
        let is_owner = matches!(common.target(), Ok(Target::Local { token: None, .. }));
        let has_own_settings = ["ROTA_STORE", "ROTA_CONFIG"].into_iter().any(|name| variable(name).is_some());
        let address = dir.on_demand_address().filter(|_| is_owner && !has_own_settings)?;
        Some(Self { dir, address })
    }

    /// On its old port if that is free, where open dashboards and running commands look for it.
    pub async fn wake(self) -> Result<()> {
        start_on_one_of(&[&self.address, FREE_PORT], &self.dir, &Registry::create(&self.dir)?).await
    }
}

/// Starts a background daemon again if it crashes. One that was stopped, or that a person started, is left alone.
pub async fn keep_alive(client: &Client, registry: &Registry) -> Result<()> {
    let Target::Local { dir, .. } = client.target() else { return Ok(()) };
    if registry.try_lock_daemon()?.is_some() {
        return Ok(());
    }
    loop {
        sleep(WATCH_INTERVAL).await;
        let has_ended = registry.try_lock_daemon()?.is_some();
        // Only a crash leaves the address behind. Commands that are running know the daemon by it.
        if let Some(address) = dir.last_address().ok().filter(|_| has_ended) {
            start_on_one_of(&[&address, FREE_PORT], dir, registry).await?;
        }
    }
}

async fn start_on_one_of(addresses: &[&str], dir: &DataDir, registry: &Registry) -> Result<()> {
    let (mut addresses, log, began) = (addresses.iter(), registry.daemon_log(), Instant::now());
    while probe(dir).await.is_none() {
        if let Some(lock) = registry.try_lock_daemon()? {
            let Some(address) = addresses.next() else { bail!("the daemon did not start: {}", last_words(&log)) };
            // Not on every start, or starts that fail would wipe out the crash that caused them.
            if fs::metadata(&log).is_ok_and(|log| log.len() > LOG_BYTES) {
                set_aside(&log);
            }
            let mut serve = in_background(dir, &log)?;
            serve.args(["serve", "--listen", address, "--idle-exit", IDLE_EXIT]).current_dir(dir.path());
            // As its standard input, the lock lasts exactly as long as the daemon.
            serve.env_remove("ROTA_TOKEN").stdin(lock).spawn()?;
        }
        if began.elapsed() > START_TIMEOUT {
            bail!("the daemon does not answer; see {}", log.display());
        }
        sleep(POLL.max(began.elapsed() / 20).min(WATCH_INTERVAL)).await;
    }
    Ok(())
}

/// The directory's own daemon, if it answers.
pub async fn probe(dir: &DataDir) -> Option<GetDaemonResponse> {
    let client = Client::new(Target::Local { dir: dir.clone(), token: None });
    timeout(PROBE_TIMEOUT, client.call(GetDaemonRequest {})).await.ok()?.ok()
}

/// This program, out of reach of the terminal's signals, with its output added to `log`.
pub fn in_background(dir: &DataDir, log: &Path) -> Result<Command> {
    let log = File::options().append(true).create(true).open(log)?;
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("--data").arg(dir.path()).process_group(0).stdout(log.try_clone()?).stderr(log);
    Ok(command)
}

pub fn set_aside(log: &Path) {
    let _ = fs::rename(log, log.with_extension("log.old"));
}

pub fn last_words(log: &Path) -> String {
    let text = fs::read_to_string(log).unwrap_or_default();
    format!("{} (see {})", text.lines().last().unwrap_or_default().trim_start_matches("error: "), log.display())
}
