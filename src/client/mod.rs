//! The Rust client. It makes operation ids, retries, pages, renews leases and resumes streams, so its users need not.
//!
//! ```no_run
//! # use rota::{client::{Client, Target}, data_dir::DataDir, proto::GetStatusRequest};
//! # async fn example() -> Result<(), rota::client::Error> {
//! let client = Client::new(Target::Local { dir: DataDir::new("/var/lib/rota"), token: None });
//! let status = client.call(GetStatusRequest { goal: "release".into() }).await?;
//! # Ok(()) }
//! ```

mod backup;
mod connection;
mod error;
mod lease;
mod presence;
mod resumed;
mod retry;
mod rpc;
mod turns;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;

pub use crate::proto::Unary;
pub use connection::Target;
use connection::{Connection, Dialer};
pub use error::Error;
pub use lease::{LeaseKeeper, Proof, Uptime};
pub use presence::{OutputSource, Provider};
use resumed::Resumed;
use retry::Retry;
pub use rpc::{Paged, Watched};
pub use turns::TurnStream;
pub use watch::Watcher;

use crate::proto::{MAX_REQUEST_BYTES, Page, Reason};

const LARGEST_PAGE: u32 = 1000;

/// Connects on first use. Clones share one connection.
#[derive(Clone)]
pub struct Client {
    dialer: Arc<Dialer>,
    patience: Duration,
}

impl Client {
    /// A call fails at once if no daemon is there. One that reached a daemon and lost it retries for a few seconds.
    pub fn new(target: Target) -> Self {
        Self { dialer: Arc::new(Dialer::new(target)), patience: Duration::ZERO }
    }

    /// Keeps trying a daemon that is unavailable for this long. `Duration::MAX` never gives up.
    pub fn with_patience(&self, patience: Duration) -> Self {
        Self { dialer: self.dialer.clone(), patience }
    }

    pub fn target(&self) -> &Target {
        self.dialer.target()
    }

    /// Where the daemon was last reached, as `host:port`, or all the addresses of several.
    pub async fn address(&self) -> Result<String, Error> {
        Ok(self.connect(&mut Retry::new(self.patience)).await?.address.clone())
    }

    /// Where a browser finds the daemon that answers now.
    pub async fn url(&self) -> Result<String, Error> {
        Ok(self.connect(&mut Retry::new(self.patience)).await?.url.clone())
    }

    /// Makes any unary call. A mutation with no operation id is given one, so that a retry cannot run it twice.
    pub async fn call<R: Unary>(&self, mut request: R) -> Result<R::Response, Error> {
        if let Some(id) = request.operation_id_mut().filter(|id| id.is_empty()) {
            *id = uuid::Uuid::now_v7().to_string();
        }
        connection::decode(self.call_raw(R::PATH, request.encode_to_vec().into()).await?)
    }

    async fn call_raw(&self, path: &'static str, request: Bytes) -> Result<Bytes, Error> {
        if request.len() > MAX_REQUEST_BYTES {
            let message = format!("the request has {} bytes, and the limit is {MAX_REQUEST_BYTES}", request.len());
            return Err(Error::new(Reason::LimitExceeded, message));
        }
        let mut retry = Retry::new(self.patience);
        loop {
            let connection = self.connect(&mut retry).await?;
            match connection.unary(path, request.clone()).await {
                Ok(response) => return Ok(response),
                Err(error) => retry.pause(error).await?,
            }
        }
    }

    /// Fetches the page that `request` names, and leaves it naming the next. Says whether there is one.
    pub async fn next_page<R: Paged>(&self, request: &mut R) -> Result<(Vec<R::Item>, bool), Error> {
        request.page().get_or_insert(Page { size: LARGEST_PAGE, token: String::new() });
        let (items, token) = R::split(self.call(request.clone()).await?);
        let more = !token.is_empty();
        request.page().get_or_insert_default().token = token;
        Ok((items, more))
    }

    /// Every item of a list, through all its pages.
    pub async fn list<R: Paged>(&self, mut request: R) -> Result<Vec<R::Item>, Error> {
        let mut all = Vec::new();
        loop {
            let (items, more) = self.next_page(&mut request).await?;
            all.extend(items);
            if !more {
                return Ok(all);
            }
        }
    }

    async fn connect(&self, retry: &mut Retry) -> Result<Arc<Connection>, Error> {
        loop {
            match self.dialer.connection().await {
                Ok(connection) => {
                    retry.reached_daemon();
                    return Ok(connection);
                }
                Err(error) => retry.pause(error).await?,
            }
        }
    }
}
