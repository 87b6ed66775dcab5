//! Finds the daemon, and makes single attempts at calls.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, iter};

use bytes::Bytes;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioIo;
use prost::Message;
use tokio::net::TcpStream;
use tokio::sync::Mutex;
use tokio_stream::Stream;
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Uri};
use tonic::{Request, Status, Streaming};
use tonic_prost::ProstCodec;
use tower::{BoxError, ServiceExt, service_fn};

use super::Error;
use crate::data_dir::DataDir;
use crate::proto::{RawCodec, Reason, Unary};
use crate::socket::Gathering;

/// How soon a daemon is given up on. While a call is open, pings find one that has gone silent without closing.
#[derive(Clone, Copy)]
struct Timeouts {
    connect: Duration,
    ping_interval: Duration,
    ping: Duration,
}

const ONLY_DAEMON: Timeouts =
    Timeouts { connect: Duration::from_secs(5), ping_interval: Duration::from_secs(15), ping: Duration::from_secs(20) };
const ONE_OF_SEVERAL: Timeouts =
    Timeouts { connect: Duration::from_secs(2), ping_interval: Duration::from_secs(1), ping: Duration::from_secs(2) };

/// A full page of large records is bigger than any request.
const MAX_RESPONSE_BYTES: usize = 256 << 20;

/// Far above a stream's own, so that streams that nobody reads do not hold up the renewals beside them.
const CONNECTION_WINDOW_BYTES: u32 = 1 << 30;

/// Which daemon to call, and as whom.
#[derive(Clone)]
pub enum Target {
    /// `address` is `host:port`, or several with commas between, for daemons that share a store. They are tried in turn.
    Address { address: String, token: String },
    /// The daemon of this directory, wherever it listens now. With no token, as its owner.
    Local { dir: DataDir, token: Option<String> },
}

impl Target {
    /// Where the daemon listens now.
    pub fn address(&self) -> Result<String, Error> {
        match self {
            Self::Address { address, .. } => Ok(address.clone()),
            Self::Local { dir, .. } => dir.address().map_err(|error| unreadable(dir, &error)),
        }
    }

    /// The same target once for each of its daemons, trying that one first.
    pub fn spread(&self) -> Vec<Self> {
        let Self::Address { address, token } = self else { return vec![self.clone()] };
        let all: Vec<_> = address.split(',').collect();
        let from = |first| [&all[first..], &all[..first]].concat().join(",");
        (0..all.len()).map(|first| Self::Address { address: from(first), token: token.clone() }).collect()
    }

    fn token(&self) -> Result<String, Error> {
        match self {
            Self::Address { token, .. } | Self::Local { token: Some(token), .. } => Ok(token.clone()),
            Self::Local { dir, token: None } => dir.owner_token().map_err(|error| unreadable(dir, &error)),
        }
    }
}

fn unreadable(dir: &DataDir, error: &io::Error) -> Error {
    let dir = dir.path().display();
    if error.kind() == io::ErrorKind::NotFound {
        Error::new(Reason::Unavailable, format!("no daemon is running on {dir}; start one with `rota serve`"))
    } else {
        Error::new(Reason::Unauthenticated, format!("cannot read the daemon's address and token in {dir}: {error}"))
    }
}

/// Keeps one connection, and replaces it once it has failed.
pub(super) struct Dialer {
    target: Target,
    current: Mutex<Option<Arc<Connection>>>,
}

impl Dialer {
    pub fn new(target: Target) -> Self {
        Self { target, current: Mutex::new(None) }
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub async fn connection(&self) -> Result<Arc<Connection>, Error> {
        let mut current = self.current.lock().await;
        match &*current {
            Some(connection) if !connection.failed.load(Ordering::Relaxed) => Ok(connection.clone()),
            failed => {
                let first = failed.as_ref().map_or(0, |failed| failed.place + 1);
                Ok(current.insert(Arc::new(Connection::open(&self.target, first).await?)).clone())
            }
        }
    }
}

pub(super) struct Connection {
    /// All of the target's addresses, and the place among them of the one that answered.
    pub address: String,
    place: usize,
    /// That one as a URL, which ends in a slash.
    pub url: String,
    grpc: Grpc<Channel>,
    authorization: AsciiMetadataValue,
    /// The channel would reconnect by itself, but to an address that a restarted daemon may have left.
    failed: AtomicBool,
}

fn endpoint(address: &str, timeouts: Timeouts) -> Result<Endpoint, Error> {
    let bad_address = || Error::new(Reason::Invalid, format!("the address {address:?} is not HOST:PORT"));
    let (host, _) = address.rsplit_once(':').ok_or_else(bad_address)?;
    let is_loopback =
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    // A token crosses a network in the clear only if the address says so outright.
    let scheme = if address.contains("://") {
        ""
    } else if is_loopback {
        "http://"
    } else {
        "https://"
    };
    let endpoint =
        Endpoint::from_shared(format!("{scheme}{address}")).ok().filter(|endpoint| endpoint.uri().port().is_some());
    let mut endpoint = endpoint.ok_or_else(bad_address)?;
    if endpoint.uri().scheme_str() == Some("https") {
        let unusable = |error| {
            Error::new(Reason::Invalid, format!("no certificate to trust {address} by: {}", root_cause(&error)))
        };
        endpoint = endpoint.tls_config(trust()?).map_err(unusable)?;
    }
    let Timeouts { connect, ping_interval, ping } = timeouts;
    endpoint = endpoint.initial_connection_window_size(CONNECTION_WINDOW_BYTES);
    Ok(endpoint.connect_timeout(connect).http2_keep_alive_interval(ping_interval).keep_alive_timeout(ping))
}

/// A name with several addresses shares the timeout among them.
async fn dial(address: Uri, timeout: Duration) -> Result<TokioIo<Gathering<TcpStream>>, BoxError> {
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector.set_connect_timeout(Some(timeout));
    Ok(TokioIo::new(Gathering::new(connector.oneshot(address).await?.into_inner())))
}

/// The certificates in the file that `ROTA_CA` names, or else the system's.
fn trust() -> Result<ClientTlsConfig, Error> {
    let Some(file) = std::env::var_os("ROTA_CA").filter(|file| !file.is_empty()) else {
        return Ok(ClientTlsConfig::new().with_native_roots());
    };
    let unreadable = |error| Error::new(Reason::Invalid, format!("cannot read ROTA_CA, {}: {error}", file.display()));
    Ok(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(std::fs::read(&file).map_err(unreadable)?)))
}

fn root_cause(error: &dyn std::error::Error) -> String {
    iter::successors(error.source(), |error| error.source()).last().map_or(error.to_string(), ToString::to_string)
}

/// Something did answer, but not with TLS or not with a certificate to trust. rustls reports both as invalid data.
fn is_tls_failure(error: &dyn std::error::Error) -> bool {
    let mut causes = iter::successors(error.source(), |error| error.source());
    causes.any(|cause| cause.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::InvalidData))
}

impl Connection {
    /// Tries each address once, beginning at the place `first`.
    async fn open(target: &Target, first: usize) -> Result<Self, Error> {
        let address = target.address()?;
        let mut authorization = AsciiMetadataValue::try_from(format!("Bearer {}", target.token()?.trim()))
            .map_err(|_| Error::new(Reason::Unauthenticated, "the token has characters that no token has"))?;
        authorization.set_sensitive(true);
        let timeouts = if address.contains(',') { ONE_OF_SEVERAL } else { ONLY_DAEMON };
        let endpoints = address.split(',').map(|one| Ok((one.trim(), endpoint(one.trim(), timeouts)?)));
        let endpoints = endpoints.collect::<Result<Vec<_>, Error>>()?;
        let mut failures = Vec::new();
        for (place, (one, endpoint)) in endpoints.iter().enumerate().cycle().skip(first).take(endpoints.len()) {
            match endpoint.connect_with_connector(service_fn(move |address| dial(address, timeouts.connect))).await {
                Ok(channel) => {
                    let grpc = Grpc::new(channel).max_decoding_message_size(MAX_RESPONSE_BYTES);
                    let (address, failed) = (address.clone(), AtomicBool::new(false));
                    return Ok(Self { address, place, url: endpoint.uri().to_string(), grpc, authorization, failed });
                }
                Err(error) => failures.push((format!("{one}: {}", root_cause(&error)), is_tls_failure(&error))),
            }
        }
        let (failures, of_tls): (Vec<_>, Vec<_>) = failures.into_iter().unzip();
        let advice = match of_tls.contains(&true) {
            true => "TLS failed, so check ROTA_CA, the host's name, and whether that port serves TLS",
            false => "start one with `rota serve`",
        };
        let message = format!("no daemon answers at {}; {advice}", failures.join(", or at "));
        Err(Error::new(Reason::Unavailable, message))
    }

    pub async fn call<R: Unary>(&self, request: &R) -> Result<R::Response, Error> {
        decode(self.unary(R::PATH, request.encode_to_vec().into()).await?)
    }

    pub async fn unary(&self, path: &'static str, request: Bytes) -> Result<Bytes, Error> {
        let response = self.ready().await?.unary(self.signed(request), PathAndQuery::from_static(path), RawCodec).await;
        Ok(response.map_err(|status| self.error(status))?.into_inner())
    }

    /// On the wire, a call that only streams responses is a stream of one request.
    pub async fn stream<Q: Message + 'static, A: Message + Default + 'static>(
        &self,
        path: &'static str,
        requests: impl Stream<Item = Q> + Send + 'static,
    ) -> Result<Streaming<A>, Error> {
        let path = PathAndQuery::from_static(path);
        let response = self.ready().await?.streaming(self.signed(requests), path, ProstCodec::default()).await;
        Ok(response.map_err(|status| self.error(status))?.into_inner())
    }

    /// The next message of a stream that should never end by itself.
    pub async fn receive<A>(&self, responses: &mut Streaming<A>) -> Result<A, Error> {
        let message = responses.message().await.transpose();
        message.unwrap_or_else(|| Err(Status::unavailable("it ended the stream"))).map_err(|status| self.error(status))
    }

    async fn ready(&self) -> Result<Grpc<Channel>, Error> {
        let mut grpc = self.grpc.clone();
        grpc.ready().await.map_err(|error| self.error(Status::unavailable(error.to_string())))?;
        Ok(grpc)
    }

    fn signed<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        request.metadata_mut().insert("authorization", self.authorization.clone());
        request
    }

    fn error(&self, status: Status) -> Error {
        let error = Error::from(status);
        if matches!(error.reason, Reason::Unavailable | Reason::Unauthenticated) {
            self.failed.store(true, Ordering::Relaxed);
        }
        error
    }
}

pub(super) fn decode<M: Message + Default>(response: Bytes) -> Result<M, Error> {
    M::decode(response).map_err(|error| Error::new(Reason::Unspecified, format!("the reply cannot be read: {error}")))
}
