//! The daemon: gRPC in front of the engine. It authenticates and translates, and holds no rule.

mod activity;
mod admin;
mod auth;
mod calls;
mod codec;
mod directory;
mod health;
mod serve_turns;
mod services;
mod status;
mod streams;
mod unary;

use std::fs::File;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;

use self::activity::Activity;
use self::auth::Authenticate;
use self::directory::Directories;
use self::serve_turns::Sessions;
use crate::data_dir::DataDir;
use crate::engine::{Clock, Engine};
use crate::kernel::limits::SILENCE;
use crate::store::embedded::{Lock, Recovery};
use crate::store::{EmbeddedStore, PostgresStore, Store};

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7682";

/// How long calls in flight are given to finish once the daemon is stopping.
const DRAIN: Duration = Duration::from_secs(3);
/// A quiet connection is pinged after this long. One that stays silent is closed, which makes its agents unreachable.
const PING_INTERVAL: Duration = Duration::from_secs(5);

pub struct Config {
    pub data: DataDir,
    pub listen: SocketAddr,
    /// The URL of a PostgreSQL database, which may hold a password. Without one, the store is in `data`.
    pub store: Option<String>,
    /// Stop after this long with no client and no lease.
    pub idle_exit: Option<Duration>,
    pub clock: Clock,
}

/// What every call shares.
struct Api {
    engine: Arc<Engine>,
    sessions: Arc<Sessions>,
    directories: Directories,
    activity: Activity,
    recovery: Recovery,
    idle_exit: Option<Duration>,
    stopping: CancellationToken,
}

pub struct Daemon {
    api: Arc<Api>,
    data: DataDir,
    listener: TcpListener,
    /// Local clients trust the address only while this is open.
    address: File,
    /// Keeps the data directory to this daemon, where no embedded store does.
    lock: Option<Lock>,
}

async fn open_store(data: &DataDir, url: Option<String>) -> Result<(Arc<dyn Store>, Recovery, Option<Lock>)> {
    let Some(url) = url else {
        let store = Arc::new(EmbeddedStore::open(data.path())?);
        return Ok((store.clone(), store.recovery().clone(), None));
    };
    let lock = Lock::take(data.path())?;
    let store = tokio::task::spawn_blocking(move || PostgresStore::open(&url)).await??;
    Ok((Arc::new(store), Recovery::default(), Some(lock)))
}

impl Daemon {
    /// Opens the store and the port. Calls are answered once [`Self::serve`] runs.
    pub async fn open(Config { data, listen, store, idle_exit, clock }: Config) -> Result<Self> {
        ensure!(
            listen.ip().is_loopback(),
            "{listen} is not a loopback address, and tokens must not cross a network without TLS"
        );
        data.create().with_context(|| format!("cannot create {}", data.path().display()))?;
        let (store, recovery, lock) = open_store(&data, store).await?;
        let listener = match TcpListener::bind(listen).await {
            Ok(listener) => listener,
            Err(error) => {
                store.close()?;
                return Err(error)
                    .with_context(|| format!("cannot listen on {listen}; choose another port with --listen"));
            }
        };
        let engine = Engine::start(store, clock).await?;
        auth::ensure_owner_token(&engine, &data).await?;
        let address = data.set_address(&listener.local_addr()?.to_string())?;
        let (sessions, activity, stopping) = Default::default();
        let directories = Directories::new(&engine);
        let api = Arc::new(Api { engine, sessions, directories, activity, recovery, idle_exit, stopping });
        Ok(Self { api, data, listener, address, lock })
    }

    pub fn address(&self) -> std::io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until `stop`, a StopDaemon call or the idle exit. Then it drains, and closes the store.
    pub async fn serve(self, stop: impl Future<Output = ()>) -> Result<()> {
        let Self { api, data, listener, address: _address, lock: _lock } = self;
        let (health, routes) = services::standard().await?;
        let server = Server::builder()
            .http2_keepalive_interval(Some(PING_INTERVAL))
            .http2_keepalive_timeout(Some(Duration::from(SILENCE) - PING_INTERVAL))
            .serve_with_incoming_shutdown(
                Authenticate { api: api.clone(), inner: routes },
                TcpIncoming::from(listener).with_nodelay(Some(true)),
                api.stopping.cancelled(),
            );
        let deadline = async {
            tokio::select! {
                () = stop => {}
                () = api.stopping.cancelled() => {}
                () = health::follow(&api, &health) => {}
                () = directory::elsewhere::follow(&api) => {}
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
        data.clear_address().ok();
        api.engine.stop().await?;
        Ok(served?)
    }
}
