//! The daemon's connections: how many there may be, and which are closed to make room.

use std::collections::BTreeMap;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::{Resource::Nofile, getrlimit};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_stream::{Stream, StreamExt};
use tonic::codegen::http;
use tonic::transport::server::{Connected, TcpIncoming};

use super::allowance::{Allowance, Resource, Share};
use crate::kernel::Refusal;
use crate::proto::Reason;
use crate::socket::Gathering;

const MOST: u64 = 65_536;
/// File descriptors that connections leave to the store, which could not commit without.
const SPARE_FILES: u64 = 128;
const STANDARD_CALLS: usize = 16;
const SWEEP_EVERY: Duration = Duration::from_secs(5);
/// Sweeps are counted and not seconds, so that a daemon that was suspended blames nobody.
const QUIET_SWEEPS: u8 = 4;
/// The transport would try again at once, and spin.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(50);

pub struct Connections {
    pub limit: usize,
    table: Mutex<Table>,
}

/// Each by its number, so oldest first.
#[derive(Default)]
struct Table {
    /// No token has been shown on these.
    strangers: BTreeMap<u64, Arc<Link>>,
    known: BTreeMap<u64, Arc<Link>>,
    last_number: u64,
}

/// One connection, as its calls see it.
pub struct Link {
    number: u64,
    state: Mutex<State>,
    standard_calls: Arc<Semaphore>,
}

struct State {
    socket: Option<TcpStream>,
    /// Of the task that serves the socket.
    waker: Waker,
    quiet_sweeps: u8,
    counted: Option<Share>,
}

/// One connection, as the transport sees it.
pub struct Connection {
    link: Arc<Link>,
    all: Arc<Connections>,
}

impl Connections {
    pub fn new() -> Arc<Self> {
        let files = getrlimit(Nofile).current.unwrap_or(u64::MAX);
        let limit = (files - SPARE_FILES.min(files / 2)).min(MOST) as usize;
        Arc::new(Self { limit, table: Mutex::default() })
    }

    pub fn accept(
        self: &Arc<Self>,
        listener: TcpListener,
    ) -> impl Stream<Item = io::Result<Gathering<Connection>>> + use<> {
        let all = self.clone();
        let accepted = TcpIncoming::from(listener).with_nodelay(Some(true));
        accepted.map(move |socket| socket.map(|socket| Gathering::new(all.add(socket)))).then(|accepted| async {
            if let Err(error) = &accepted {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(PAUSE_AFTER_ERROR).await;
            }
            accepted
        })
    }

    /// Tokens cannot fill the table, so there is always a stranger to give way.
    fn add(self: &Arc<Self>, socket: TcpStream) -> Connection {
        let mut table = self.table.lock();
        let is_full = table.strangers.len() + table.known.len() >= self.limit;
        if is_full && let Some((_, oldest)) = table.strangers.pop_first() {
            oldest.state.lock().close();
        }
        table.last_number += 1;
        let state = State { socket: Some(socket), waker: Waker::noop().clone(), quiet_sweeps: 0, counted: None };
        let standard_calls = Arc::new(Semaphore::new(STANDARD_CALLS));
        let link = Arc::new(Link { number: table.last_number, state: Mutex::new(state), standard_calls });
        table.strangers.insert(link.number, link.clone());
        Connection { link, all: self.clone() }
    }

    /// A connection counts against the first token that is shown on it.
    pub fn claim(&self, link: &Link, allowance: &Arc<Allowance>) -> Result<(), Refusal> {
        if link.state.lock().counted.is_none() {
            let (share, mut table) = (allowance.take(Resource::Connections, 1)?, self.table.lock());
            link.state.lock().counted = Some(share);
            let stranger = table.strangers.remove_entry(&link.number);
            table.known.extend(stranger);
        }
        Ok(())
    }

    /// Closes connections on which no byte moves. The transport's pings miss those that never begin to speak, and
    /// those whose buffers are too full for a ping. It never returns.
    pub async fn sweep(&self) {
        loop {
            tokio::time::sleep(SWEEP_EVERY).await;
            let table = self.table.lock();
            for link in table.strangers.values().chain(table.known.values()) {
                let mut state = link.state.lock();
                state.quiet_sweeps = state.quiet_sweeps.saturating_add(1);
                if state.quiet_sweeps >= QUIET_SWEEPS {
                    state.close();
                }
            }
        }
    }
}

impl Link {
    pub fn of<B>(request: &http::Request<B>) -> Option<&Arc<Self>> {
        request.extensions().get()
    }

    /// For health, metrics and reflection, which no token's allowance bounds.
    pub fn standard_call(&self) -> Result<OwnedSemaphorePermit, Refusal> {
        self.standard_calls.clone().try_acquire_owned().map_err(|_| {
            Refusal::new(Reason::Unavailable, format!("a connection may have {STANDARD_CALLS} such calls open"))
        })
    }
}

impl State {
    fn close(&mut self) {
        (self.socket, self.counted) = (None, None);
        self.waker.wake_by_ref();
    }
}

impl Connection {
    fn poll<T>(
        &self,
        context: &mut Context,
        transfer: impl FnOnce(Pin<&mut TcpStream>, &mut Context) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let mut state = self.link.state.lock();
        let Some(socket) = &mut state.socket else { return Poll::Ready(Err(io::ErrorKind::ConnectionAborted.into())) };
        let polled = transfer(Pin::new(socket), context);
        match polled {
            Poll::Ready(_) => state.quiet_sweeps = 0,
            Poll::Pending => state.waker.clone_from(context.waker()),
        }
        polled
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut table = self.all.table.lock();
        table.strangers.remove(&self.link.number);
        table.known.remove(&self.link.number);
        self.link.state.lock().close();
    }
}

impl Connected for Gathering<Connection> {
    type ConnectInfo = Arc<Link>;

    fn connect_info(&self) -> Arc<Link> {
        self.socket.link.clone()
    }
}

impl AsyncRead for Connection {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        self.poll(context, |socket, context| socket.poll_read(context, buffer))
    }
}

impl AsyncWrite for Connection {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll(context, |socket, context| socket.poll_write(context, bytes))
    }

    /// A socket has nothing to flush.
    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.poll(context, AsyncWrite::poll_shutdown)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_connection_on_which_nothing_moves_is_closed() {
        let (all, listener) = (Connections::new(), TcpListener::bind("127.0.0.1:0").await.unwrap());
        let connect = async || {
            let peer = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
            (all.add(listener.accept().await.unwrap().0), peer)
        };
        let ((mut silent, _silent), (mut stuck, _stuck), (mut busy, _busy)) =
            (connect().await, connect().await, connect().await);
        let (mut byte, mut endless) = ([0], tokio::io::repeat(0));
        let ended = async { tokio::join!(silent.read(&mut byte), tokio::io::copy(&mut endless, &mut stuck)) };
        let keep_busy = async {
            while busy.write_all(b".").await.is_ok() {
                tokio::time::sleep(SWEEP_EVERY).await;
            }
        };
        tokio::select! {
            (read, written) = ended => assert!(read.is_err() && written.is_err()),
            () = keep_busy => panic!("a busy connection was closed"),
            () = all.sweep() => {}
        }
    }
}
