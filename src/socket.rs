//! A socket that sends many messages in one system call.
//!
//! HTTP/2 flushes after each message, and a send costs a fifth as much as a turn. So on a busy connection a flush keeps
//! a few bytes back, and has the connection's task run again, behind the tasks that are ready now. The bytes go when
//! that task next reads, or keeps flushing with nothing to add. That suits only a protocol that does one or the other.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};

use bytes::{Buf, BytesMut};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

const WORTH_A_SEND_BYTES: usize = 2 << 10;
/// HTTP/2 flushes twice after a large message.
const FLUSHES_PUT_OFF: u8 = 2;
/// A connection is busy for this many sends after a large read. On any other, waiting would only add delay.
const BUSY_SENDS: u8 = 32;
const GATHERED_BYTES: usize = 32 << 10;

pub struct Gathering<S: AsyncWrite + Unpin> {
    pub socket: S,
    unsent: BytesMut,
    /// Since the last write.
    flushes: u8,
    busy_sends: u8,
    /// The last read left more behind.
    is_backlogged: bool,
}

impl<S: AsyncWrite + Unpin> Gathering<S> {
    pub fn new(socket: S) -> Self {
        Self { socket, unsent: BytesMut::new(), flushes: 0, busy_sends: 0, is_backlogged: false }
    }

    fn poll_send(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        while !self.unsent.is_empty() {
            match ready!(Pin::new(&mut self.socket).poll_write(context, &self.unsent))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                sent => self.unsent.advance(sent),
            }
            self.busy_sends = self.busy_sends.saturating_sub(1);
        }
        // Most connections are idle, and should hold no buffer.
        self.unsent = BytesMut::new();
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncRead for Gathering<S> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        // A peer that is slow to read must still be heard.
        let _ = self.poll_send(context)?;
        // What has been read is worked on first, so that answers flow back while the rest waits.
        if std::mem::take(&mut self.is_backlogged) {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        let room = buffer.remaining();
        ready!(Pin::new(&mut self.socket).poll_read(context, buffer))?;
        if room - buffer.remaining() >= WORTH_A_SEND_BYTES {
            self.busy_sends = BUSY_SENDS;
        }
        self.is_backlogged = buffer.remaining() == 0;
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Gathering<S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        if self.unsent.len() >= GATHERED_BYTES {
            ready!(self.poll_send(context))?;
        }
        self.flushes = 0;
        let room = GATHERED_BYTES - self.unsent.len();
        self.unsent.extend_from_slice(&bytes[..bytes.len().min(room)]);
        Poll::Ready(Ok(bytes.len().min(room)))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        let is_little = (1..WORTH_A_SEND_BYTES).contains(&self.unsent.len());
        if is_little && self.busy_sends > 0 && self.flushes < FLUSHES_PUT_OFF {
            self.flushes += 1;
            context.waker().wake_by_ref();
        } else {
            let _ = self.poll_send(context)?;
        }
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        ready!(self.poll_send(context))?;
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}

/// TLS says why a handshake failed, and then drops the socket.
impl<S: AsyncWrite + Unpin> Drop for Gathering<S> {
    fn drop(&mut self) {
        let _ = self.poll_send(&mut Context::from_waker(Waker::noop()));
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};

    use super::*;

    async fn busy() -> (Gathering<DuplexStream>, DuplexStream) {
        let (near, mut far) = tokio::io::duplex(WORTH_A_SEND_BYTES);
        let mut near = Gathering::new(near);
        far.write_all(&[0; WORTH_A_SEND_BYTES]).await.unwrap();
        near.read_exact(&mut [0; WORTH_A_SEND_BYTES]).await.unwrap();
        (near, far)
    }

    #[tokio::test]
    async fn a_quiet_connection_sends_at_once() {
        let (near, mut far) = tokio::io::duplex(64);
        let mut near = Gathering::new(near);
        near.write_u8(7).await.unwrap();
        near.flush().await.unwrap();
        assert!(near.unsent.is_empty());
        assert_eq!(far.read_u8().await.unwrap(), 7);
    }

    #[tokio::test]
    async fn messages_leave_together_once_it_reads() {
        let (mut near, mut far) = busy().await;
        for message in ["one", "two"] {
            near.write_all(message.as_bytes()).await.unwrap();
            near.flush().await.unwrap();
        }
        assert_eq!(near.unsent, "onetwo");
        let answer = async {
            let mut heard = [0; 64];
            let length = far.read(&mut heard).await.unwrap();
            assert_eq!(&heard[..length], b"onetwo");
            far.write_u8(7).await.unwrap();
        };
        assert_eq!(tokio::join!(answer, near.read_u8()).1.unwrap(), 7);
    }

    /// As HTTP/1.1 does, while it holds a request that came early.
    #[tokio::test]
    async fn a_task_that_only_flushes_is_run_until_its_bytes_have_left() {
        let (mut near, mut far) = busy().await;
        near.write_u8(7).await.unwrap();
        tokio::spawn(std::future::poll_fn(move |context| {
            assert!(Pin::new(&mut near).poll_flush(context).is_ready());
            Poll::<()>::Pending
        }));
        assert_eq!(far.read_u8().await.unwrap(), 7);
    }

    #[tokio::test]
    async fn a_slow_reader_gets_every_byte_and_the_buffer_stays_bounded() {
        let (near, mut far) = tokio::io::duplex(1_000);
        let (mut near, mut heard) = (Gathering::new(near), Vec::new());
        let sent: Vec<u8> = (0..5 * GATHERED_BYTES).map(|at| (at % 251) as u8).collect();
        let send = async {
            for part in sent.chunks(50_000) {
                near.write_all(part).await.unwrap();
                assert!(near.unsent.len() <= GATHERED_BYTES);
            }
            near.shutdown().await.unwrap();
        };
        tokio::join!(send, far.read_to_end(&mut heard)).1.unwrap();
        assert_eq!(heard, sent);
    }
}
