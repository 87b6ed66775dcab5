//! The daemon's ports. Tokens cross a network only under TLS.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tonic::service::Routes;
use tonic::transport::{Server, ServerTlsConfig};
use tower::service_fn;

use super::allowance::CALLS_PER_OWNER_TOKEN;
use super::auth::Authenticate;
use super::{Api, Config, services};
use crate::kernel::limits::SILENCE;

/// A quiet connection is pinged after this long. One that stays silent is closed, which makes its agents unreachable.
const PING_INTERVAL: Duration = Duration::from_secs(5);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Past this a client would queue its calls unseen, renewals too, so it is above what any token may have open.
const STREAMS_PER_CONNECTION: u32 = 2 * CALLS_PER_OWNER_TOKEN as u32;
/// Streams that break the rules of HTTP/2, after which their connection is closed.
const BROKEN_STREAMS: usize = 1_024;

pub struct Ports {
    /// Plain, on loopback, for the clients that find it in the data directory. Without TLS it is `listen`.
    local: TcpListener,
    secure: Option<(TcpListener, Server)>,
    metrics: Option<TcpListener>,
}

async fn bind(address: SocketAddr, flag: &str) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}; choose another port with {flag}"))
}

fn server() -> Server {
    let timeout = Duration::from(SILENCE) - PING_INTERVAL;
    Server::builder()
        // Browsers speak HTTP/1.1 unless they have TLS.
        .accept_http1(true)
        // tonic lifts the limits that hyper has for both.
        .max_concurrent_streams(STREAMS_PER_CONNECTION)
        .http2_max_local_error_reset_streams(Some(BROKEN_STREAMS))
        .http2_keepalive_interval(Some(PING_INTERVAL))
        .http2_keepalive_timeout(Some(timeout))
}

impl Ports {
    pub async fn bind(Config { listen, tls, metrics_listen, .. }: &Config) -> Result<Self> {
        ensure!(
            listen.ip().is_loopback() || tls.is_some(),
            "{listen} is not a loopback address, and tokens must not cross a network without TLS; give --tls-cert and --tls-key"
        );
        let listener = bind(*listen, "--listen").await?;
        let metrics = match metrics_listen {
            Some(address) => Some(bind(*address, "--metrics-listen").await?),
            None => None,
        };
        let Some(identity) = tls.clone() else { return Ok(Self { local: listener, secure: None, metrics }) };
        let server = server().tls_config(ServerTlsConfig::new().identity(identity).timeout(HANDSHAKE_TIMEOUT));
        let server = server.context("--tls-cert and --tls-key are not a PEM certificate and its key")?;
        let local = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        Ok(Self { local, secure: Some((listener, server)), metrics })
    }

    pub fn local_address(&self) -> std::io::Result<SocketAddr> {
        self.local.local_addr()
    }

    /// Returns once the daemon is stopping and every connection has drained.
    pub async fn serve(self, api: &Arc<Api>, standard: Routes, open: Routes) -> Result<()> {
        let address = |listener: &TcpListener| listener.local_addr().ok().map(tracing::field::display);
        let tls = self.secure.as_ref().and_then(|(listener, _)| address(listener));
        tracing::info!(
            address = address(&self.local),
            tls,
            metrics = self.metrics.as_ref().and_then(address),
            "serving"
        );

        let incoming = |listener| api.connections.accept(listener);
        let (stopped, mut servers) = (|| api.stopping.clone().cancelled_owned(), JoinSet::new());
        for (listener, server) in self.secure.into_iter().chain([(self.local, server())]) {
            let service = Authenticate { api: api.clone(), inner: standard.clone() };
            servers.spawn(server.serve_with_incoming_shutdown(service, incoming(listener), stopped()));
        }
        if let Some(listener) = self.metrics {
            let open = service_fn(move |request| services::standard(open.clone(), request));
            servers.spawn(server().serve_with_incoming_shutdown(open, incoming(listener), stopped()));
        }
        while let Some(served) = servers.join_next().await {
            served??;
        }
        Ok(())
    }
}
