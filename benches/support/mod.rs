//! A daemon of the benchmark's own, on loopback. What it reads of the process is Linux's.
#![allow(dead_code, reason = "a toolbox: each benchmark uses a part")]

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use rota::client::{Client, Target};
use rota::data_dir::DataDir;
use rota::proto::{Agent, ApplyPlanRequest, GetDaemonRequest, Plan};
use tempfile::TempDir;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub struct Daemon {
    process: Child,
    dir: TempDir,
}

impl Daemon {
    pub async fn start() -> Result<Self> {
        let dir = TempDir::new()?;
        // The idle exit ends it even if this program is killed.
        let process = rota(dir.path()).args(["serve", "--listen", "127.0.0.1:0", "--idle-exit", "1m"]).spawn()?;
        let daemon = Self { process, dir };
        daemon.client().with_patience(Duration::from_secs(10)).call(GetDaemonRequest {}).await?;
        Ok(daemon)
    }

    pub async fn with_plan(plan: Plan) -> Result<Self> {
        let daemon = Self::start().await?;
        daemon.apply(plan).await?;
        Ok(daemon)
    }

    pub async fn apply(&self, plan: Plan) -> Result<()> {
        self.client().call(ApplyPlanRequest { plan: Some(plan), ..Default::default() }).await?;
        Ok(())
    }

    /// With a connection of its own.
    pub fn client(&self) -> Client {
        Client::new(Target::Local { dir: DataDir::new(self.dir.path()), token: None })
    }

    /// The command line, as this daemon's owner.
    pub fn command(&self) -> Command {
        rota(self.dir.path())
    }

    pub fn resident_mb(&self) -> Result<u64> {
        Ok(self.counter("status", "VmRSS:")? * 1024 / 1_000_000)
    }

    pub fn bytes_written(&self) -> Result<u64> {
        self.counter("io", "write_bytes:")
    }

    /// Of the threads that are alive, to the nanosecond.
    pub fn cpu_time(&self) -> Result<Duration> {
        let mut nanos = 0;
        for thread in std::fs::read_dir(format!("/proc/{}/task", self.process.id()))? {
            let stat = std::fs::read_to_string(thread?.path().join("schedstat"))?;
            nanos += stat.split(' ').next().unwrap_or_default().parse::<u64>()?;
        }
        Ok(Duration::from_nanos(nanos))
    }

    fn counter(&self, file: &str, name: &str) -> Result<u64> {
        let text = std::fs::read_to_string(format!("/proc/{}/{file}", self.process.id()))?;
        let value = text.lines().find_map(|line| line.strip_prefix(name)).with_context(|| format!("no {name}"))?;
        Ok(value.trim_end_matches("kB").trim().parse()?)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

fn rota(data: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rota"));
    command.env("ROTA_DATA", data).env("ROTA_LOG", "warn").stdin(Stdio::null());
    command
}

pub fn agent_name(number: usize) -> String {
    format!("agent-{number:05}")
}

pub fn agents(count: usize) -> Vec<Agent> {
    (0..count).map(|number| Agent { id: agent_name(number), ..Agent::default() }).collect()
}

pub fn percentiles(mut delays: Vec<Duration>) -> String {
    delays.sort_unstable();
    format!("p50 {:.2?}, p99 {:.2?}", delays[delays.len() / 2], delays[delays.len() * 99 / 100])
}
