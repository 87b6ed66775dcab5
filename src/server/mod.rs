//! The daemon: gRPC in front of the engine. It authenticates and translates, and holds no rule.

mod activity;
mod admin;
mod allowance;
mod auth;
mod browser;
mod calls;
mod connections;
mod dashboard;
mod data_lock;
mod directory;
mod health;
mod metrics;
mod ports;
mod serve_turns;
mod services;
mod status;
mod streams;
mod tokens;
mod unary;
mod upkeep;
mod weight;
mod wire;

use std::fs::File;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;
use tonic::transport::Identity;

use self::activity::Activity;
use self::allowance::Allowances;
use self::connections::Connections;
use self::directory::Directories;
use self::metrics::Calls;
use self::ports::Ports;
use self::serve_turns::Sessions;
use crate::data_dir::DataDir;
use crate::engine::{Clock, Engine};
use crate::kernel::Refusal;
use crate::store::embedded::{Lock, Recovery};
use crate::store::{EmbeddedStore, PostgresStore, Store};

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7682";

/// How long calls in flight are given to finish once the daemon is stopping.
const DRAIN: Duration = Duration::from_secs(3);

type Answer<T> = Result<T, Refusal>;

pub struct Config {
    pub data: DataDir,
    pub listen: SocketAddr,
    /// The URL of a PostgreSQL database, which may hold a password. Without one, the store is in `data`.
    pub store: Option<String>,
    /// The certificate and key for `listen`.
    pub tls: Option<Identity>,
    /// Where metrics and health are served with no token, if anywhere.
    pub metrics_listen: Option<SocketAddr>,
    /// Stop after this long with no client and no lease.
    pub idle_exit: Option<Duration>,
    pub clock: Clock,
}

impl Config {
    pub fn new(data: DataDir, listen: SocketAddr) -> Self {
        Self { data, listen, store: None, tls: None, metrics_listen: None, idle_exit: None, clock: Clock::default() }
    }
}

/// What every call shares.
struct Api {
    engine: Arc<Engine>,
    sessions: Arc<Sessions>,
    directories: Directories,
    connections: Arc<Connections>,
    allowances: Allowances,
    activity: Activity,
    calls: Calls,
    recovery: Recovery,
    idle_exit: Option<Duration>,
    stopping: CancellationToken,
}

pub struct Daemon {
    api: Arc<Api>,
    data: DataDir,
    ports: Ports,
    /// Local clients trust the address only while this is open.
    address: File,
    /// Keeps the data directory to this daemon.
    lock: Lock,
}

/// The database at `url`, or else the store in `data`.
pub async fn open_store(data: &DataDir, url: Option<String>) -> Result<(Arc<dyn Store>, Recovery)> {
    let Some(url) = url else {
        return Ok(with_recovery(EmbeddedStore::open(data.path())?));
    };
    open_database(url).await
}

async fn open_database(url: String) -> Result<(Arc<dyn Store>, Recovery)> {
    let store = tokio::task::spawn_blocking(move || PostgresStore::open(&url)).await??;
    Ok((Arc::new(store), Recovery::default()))
}

fn with_recovery(store: EmbeddedStore) -> (Arc<dyn Store>, Recovery) {
    let recovery = store.recovery().clone();
    (Arc::new(store), recovery)
}

impl Daemon {
    /// Opens the store and the port. Calls are answered once [`Self::serve`] runs.
    pub async fn open(config: Config) -> Result<Self> {
        config.data.create().with_context(|| format!("cannot create {}", config.data.path().display()))?;
        let is_on_demand = config.idle_exit.is_some() && config.store.is_none();
        // The lock comes first, so that a second daemon is told of the first and not of a busy port.
        let lock = Lock::take(config.data.path())?;
        let (store, recovery) = match config.store.clone() {
            Some(url) => open_database(url).await?,
            None => with_recovery(EmbeddedStore::open_locked(lock.clone())?),
        };
        let ports = match Ports::bind(&config).await {
            Ok(ports) => ports,
            Err(error) => {
                return tokio::task::spawn_blocking(move || store.close()).await?.map_err(Into::into).and(Err(error));
            }
        };
        let Config { data, idle_exit, clock, .. } = config;
        let engine = Engine::start(store, clock).await?;
        tokens::ensure_owner_token(&engine, &data, &lock).await?;
        let address = ports.local_address()?.to_string();
        // Only now is the start certain. One that is refused must leave the last daemon's marker as it was.
        lock.ensure_held()?;
        data.set_on_demand_address(is_on_demand.then_some(&address))?;
        lock.ensure_held()?;
        let address = data.set_address(&address)?;
        let (sessions, activity, calls, stopping) = Default::default();
        let (directories, connections) = (Directories::new(&engine), Connections::new());
        let allowances = Allowances::new(connections.limit);
        let api = Arc::new(Api {
            engine,
            sessions,
            directories,
            connections,
            allowances,
            activity,
            calls,
            recovery,
            idle_exit,
            stopping,
        });
        Ok(Self { api, data, ports, address, lock })
    }

    /// Serves until `stop`, a StopDaemon call, the idle exit or the loss of its store. Then it drains, and closes the store.
    pub async fn serve(self, stop: impl Future<Output = ()>) -> Result<()> {
        let Self { api, data, ports, address: _address, lock } = self;
        let (health, only_health) = health::service().await;
        let server = ports.serve(
            &api,
            services::with_reflection(only_health.clone())?,
            metrics::route(api.clone(), only_health),
        );
        let deadline = async {
            tokio::select! {
                () = stop => {}
                () = api.stopping.cancelled() => {}
                () = health::follow(&api, &health) => {}
                () = api.connections.sweep() => {}
                () = directory::elsewhere::follow(&api) => {}
                () = data_lock::lost(&api, &lock) => {}
                () = activity::idle(&api) => tracing::info!("nobody has needed the daemon for a while"),
            }
            health::set(&health, false).await;
            api.stopping.cancel();
            tokio::time::sleep(DRAIN).await;
        };
        let served = tokio::select! {
            served = server => served,
            () = deadline => Ok(()),
        };
        if lock.ensure_held().is_ok() {
            data.clear_address().ok();
        }
        api.engine.stop().await?;
        served
    }
}
