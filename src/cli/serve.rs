//! `rota serve`: the daemon, in the foreground.

use std::io::IsTerminal;
use std::net::ToSocketAddrs;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use super::Common;
use crate::engine::Clock;
use crate::server::{Config, DEFAULT_ADDRESS, Daemon};

#[derive(clap::Args)]
pub struct Args {
    /// A loopback address; port 0 picks a free one
    #[arg(long, value_name = "HOST:PORT", default_value = DEFAULT_ADDRESS)]
    listen: String,
    /// A PostgreSQL database that several daemons may share, instead of the store in the data directory
    #[arg(long, value_name = "postgres://…", env = "ROTA_STORE", hide_env_values = true)]
    store: Option<String>,
    /// Exit after this long with no client and no lease
    #[arg(long, hide = true, value_parser = humantime::parse_duration)]
    idle_exit: Option<Duration>,
}

impl Args {
    pub fn run(self, common: &Common) -> Result<ExitCode> {
        let filter = EnvFilter::try_from_env("ROTA_LOG").unwrap_or_else(|_| EnvFilter::new("warn,rota=info"));
        let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
        log.with_ansi(std::io::stderr().is_terminal()).init();

        let listen = self.listen.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
        let listen = listen.with_context(|| format!("--listen {} is not a HOST:PORT", self.listen))?;
        let (data, store) = (common.data_dir()?, self.store.filter(|url| !url.is_empty()));
        let config = Config { data, listen, store, idle_exit: self.idle_exit, clock: Clock::default() };
        // The thread that commits needs a core of its own.
        let workers = std::thread::available_parallelism().map_or(1, |cores| cores.get() - 1).max(1);
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
        runtime.block_on(serve(config))?;
        Ok(ExitCode::SUCCESS)
    }
}

async fn serve(config: Config) -> Result<()> {
    // Taken over first, so that a signal during start-up still ends in a clean close.
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let data = config.data.clone();
    let daemon = Daemon::open(config).await?;
    tracing::info!(address = %daemon.address()?, data = %data.path().display(), "serving");
    let stop = async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    daemon.serve(stop).await
}
