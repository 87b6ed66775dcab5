//! gRPC's length-prefixed messages, each counted against its token's allowance for as long as it takes memory.
//!
//! tonic's own framing sets aside whatever length a request claims, keeps a stream's largest buffer until the stream
//! ends, and does not tell when a reply has left.

use std::future::poll_fn;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::{Buf, BufMut, Bytes};
use http_body::{Body as _, Frame};
use prost::Message;
use tokio::sync::mpsc;
use tonic::Status;
use tonic::body::Body;
use tonic::codegen::http;

use super::allowance::{Allowance, Share};
use super::weight;
use crate::kernel::Refusal;
use crate::proto::{MAX_REQUEST_BYTES, Reason, Rpc};

/// Whether the message is compressed, and its length.
pub const PREFIX_BYTES: usize = 5;

/// The messages of one call.
pub struct Inbox {
    body: Body,
    uri: http::Uri,
    allowance: Arc<Allowance>,
    /// What has come and has not been looked at.
    unread: Bytes,
    /// As much as has come of a prefix or a message that spans several frames.
    partial: Vec<u8>,
    /// Of the message whose prefix has been read.
    length: Option<usize>,
    /// For the last message, as bytes and decoded.
    shares: [Option<Share>; 2],
}

/// The requests of a stream. Each counts until the next is asked for.
pub struct Requests<T>(pub Inbox, pub PhantomData<T>);

fn invalid(problem: impl Into<String>) -> Refusal {
    Refusal::new(Reason::Invalid, problem)
}

impl Inbox {
    pub fn new(request: http::Request<Body>, allowance: Arc<Allowance>) -> Self {
        let ((head, body), (unread, partial, length, shares)) = (request.into_parts(), Default::default());
        Self { body, uri: head.uri, allowance, unread, partial, length, shares }
    }

    fn path(&self) -> &str {
        self.uri.path()
    }

    pub fn into_shares(self) -> [Option<Share>; 2] {
        self.shares
    }

    /// The message of a call that has just one. It counts until the inbox's shares are dropped.
    pub async fn only(&mut self) -> Result<Bytes, Refusal> {
        let message = self.next().await?;
        let is_last = self.unread.is_empty() && !self.fill().await?;
        message.filter(|_| is_last).ok_or_else(|| invalid("this call takes exactly one message"))
    }

    /// Cancelling this loses nothing.
    async fn next(&mut self) -> Result<Option<Bytes>, Refusal> {
        let length = match self.length {
            Some(length) => length,
            None => {
                self.shares = Default::default();
                if self.partial.is_empty() && !self.fill().await? {
                    return Ok(None);
                }
                let length = length_in(self.take(PREFIX_BYTES).await?)?;
                self.shares[0] = self.allowance.take_bytes(length)?;
                *self.length.insert(length)
            }
        };
        let message = self.take(length).await?;
        self.length = None;
        self.shares[1] = self.allowance.take_bytes(weight::of_request(self.path(), &message)?)?;
        Ok(Some(message))
    }

    async fn take(&mut self, length: usize) -> Result<Bytes, Refusal> {
        while self.partial.len() < length {
            if !self.fill().await? {
                return Err(invalid("the request ends in the middle of a message"));
            }
            let part = self.unread.split_to(self.unread.len().min(length - self.partial.len()));
            if part.len() == length {
                return Ok(part);
            }
            self.partial.reserve_exact(length - self.partial.len());
            self.partial.put(part);
        }
        Ok(std::mem::take(&mut self.partial).into())
    }

    /// Waits until something is unread, and says whether it is. A call that its client cancelled has simply ended.
    async fn fill(&mut self) -> Result<bool, Refusal> {
        while self.unread.is_empty() {
            // Even an empty slice would keep the connection's buffer alive.
            self.unread = Bytes::new();
            match poll_fn(|context| Pin::new(&mut self.body).poll_frame(context)).await {
                Some(Ok(frame)) => self.unread = frame.into_data().unwrap_or_default(),
                Some(Err(status)) if status.code() != tonic::Code::Cancelled => return Err(invalid(status.message())),
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

fn length_in(mut prefix: Bytes) -> Result<usize, Refusal> {
    match (prefix.get_u8(), prefix.get_u32() as usize) {
        (0, length @ ..=MAX_REQUEST_BYTES) => Ok(length),
        (0, length) => {
            let message = format!("the request has {length} bytes, and the limit is {MAX_REQUEST_BYTES}");
            Err(Refusal::new(Reason::LimitExceeded, message))
        }
        _ => Err(invalid("the request is compressed, or is not gRPC; send it uncompressed")),
    }
}

impl<T: Rpc> Requests<T> {
    /// `None` at the end. Cancelling this loses nothing.
    pub async fn next(&mut self) -> Result<Option<T>, Refusal> {
        self.0.next().await?.map(decode).transpose()
    }
}

pub fn decode<R: Message + Default>(bytes: Bytes) -> Result<R, Refusal> {
    R::decode(bytes).map_err(|error| invalid(error.to_string()))
}

/// With its prefix.
pub fn encode(message: &impl Message) -> Vec<u8> {
    let length = message.encoded_len();
    let mut bytes = Vec::with_capacity(PREFIX_BYTES + length);
    bytes.put_u8(0);
    bytes.put_u32(length as u32);
    message.encode_raw(&mut bytes);
    bytes
}

/// Bytes that hold their shares until the transport has written them.
pub fn counted(bytes: Vec<u8>, allowance: &Arc<Allowance>, call: Option<Share>) -> Result<Bytes, Refusal> {
    struct Counted(Vec<u8>, #[expect(dead_code, reason = "held for its drop")] [Option<Share>; 2]);
    impl AsRef<[u8]> for Counted {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }
    Ok(match [allowance.take_bytes(bytes.len())?, call] {
        [None, None] => bytes.into(),
        shares => Bytes::from_owner(Counted(bytes, shares)),
    })
}

/// A message, or the status that ends its stream.
pub type Sent = Result<Bytes, Status>;

/// The body of a response: its messages, and then its status.
pub enum Reply {
    One(Option<Bytes>),
    Many(mpsc::Receiver<Sent>),
    Ended,
}

impl http_body::Body for Reply {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let next = match &mut *self {
            Self::One(message) => message.take().map(Ok),
            Self::Many(messages) => ready!(messages.poll_recv(context)),
            Self::Ended => return Poll::Ready(None),
        };
        Poll::Ready(Some(next.unwrap_or_else(|| Err(Status::ok(""))).map(Frame::data).or_else(|status| {
            *self = Self::Ended;
            let mut trailers = http::HeaderMap::new();
            status.add_header(&mut trailers).map(|()| Frame::trailers(trailers))
        })))
    }
}

/// A body that keeps a value alive for as long as it is being sent.
pub struct Keeping<B, T>(pub B, pub T);

impl<B: http_body::Body + Unpin, T: Unpin> http_body::Body for Keeping<B, T> {
    type Data = B::Data;
    type Error = B::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Result<Frame<B::Data>, B::Error>>> {
        Pin::new(&mut self.0).poll_frame(context)
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_end_stream()
    }

    fn size_hint(&self) -> http_body::SizeHint {
        self.0.size_hint()
    }
}

pub fn response(body: Body) -> http::Response<Body> {
    let mut response = http::Response::new(body);
    response.headers_mut().insert(http::header::CONTENT_TYPE, tonic::metadata::GRPC_CONTENT_TYPE);
    response
}
