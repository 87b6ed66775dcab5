//! `rota serve`: the daemon, in the foreground.

mod settings;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use self::settings::{LogFormat, Settings};
use super::Common;
use crate::server::{Config, Daemon};

/// `OPEN_MAX`, which every version accepts.
const MACOS_OPEN_FILES: u64 = 10_240;

#[derive(clap::Args)]
pub struct Args {
    /// A TOML file of these settings; flags and the environment come before it
    #[arg(long, value_name = "FILE", env = "ROTA_CONFIG")]
    config: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    /// Exit after this long with no client and no lease
    #[arg(long, hide = true, value_parser = humantime::parse_duration)]
    idle_exit: Option<Duration>,
}

impl Args {
    pub fn run(self, common: &Common) -> Result<ExitCode> {
        let settings = match &self.config {
            Some(file) => self.settings.or(Settings::read(file)?),
            None => self.settings,
        };
        start_log(settings.log_format.unwrap_or_default());
        let config = Config { idle_exit: self.idle_exit, ..settings.into_config(common)? };
        // Each connection is a file, and the usual soft limit allows only a thousand.
        let files = getrlimit(Resource::Nofile);
        // macOS refuses a soft limit that is as high as its unlimited hard one.
        let most = files.maximum.or(Some(MACOS_OPEN_FILES).max(files.current));
        setrlimit(Resource::Nofile, Rlimit { current: most, ..files }).ok();
        // The thread that commits needs a core of its own.
        let workers = std::thread::available_parallelism().map_or(1, |cores| cores.get() - 1).max(1);
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        // Tasks that a commit wakes go ahead of new requests, so that clients and the daemon work at the same time.
        runtime.worker_threads(workers).global_queue_interval(1).enable_all().build()?.block_on(serve(config))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// A line for every event is for a collector, and would only bury the rest in a terminal.
fn start_log(format: LogFormat) {
    let usual = if format == LogFormat::Json { "warn,rota=info" } else { "warn,rota=info,rota::events=off" };
    let filter = EnvFilter::try_from_env("ROTA_LOG").unwrap_or_else(|_| EnvFilter::new(usual));
    // It would report a failed write with `eprintln!`, which panics, and the log may share a full disk with the store.
    let log = tracing_subscriber::fmt().log_internal_errors(false).with_env_filter(filter).with_writer(std::io::stderr);
    match format {
        LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
}

async fn serve(config: Config) -> Result<()> {
    // Taken over first, so that a signal during start-up still ends in a clean close.
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let daemon = Daemon::open(config).await?;
    let stop = async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    daemon.serve(stop).await
}
