//! gRPC by hand, for what no client library would send or leave unread.

use bytes::Bytes;
use h2::client::{ResponseFuture, SendRequest};
use h2::{RecvStream, SendStream};
use prost::Message;
use tonic::Status;
use tonic::codegen::http;

use super::*;

/// One connection, with one token or none.
pub struct Raw {
    sender: SendRequest<Bytes>,
    token: String,
}

/// Dropping it cancels it.
pub struct Call {
    pub requests: SendStream<Bytes>,
    head: Option<ResponseFuture>,
    begun: Option<Result<http::Response<RecvStream>, h2::Error>>,
    responses: Option<RecvStream>,
    unread: Vec<u8>,
}

pub fn prefix(length: u32) -> Vec<u8> {
    [&[0][..], &length.to_be_bytes()].concat()
}

pub fn framed(message: &[u8]) -> Vec<u8> {
    [&prefix(message.len() as u32), message].concat()
}

impl Raw {
    pub fn connect(daemon: &Daemon, token: &str) -> Self {
        Self::with_window(daemon, token, 1 << 24)
    }

    /// The daemon may send `window` bytes on each stream before they are read.
    pub fn with_window(daemon: &Daemon, token: &str, window: u32) -> Self {
        let (sender, connection) = block_on(async {
            let socket = tokio::net::TcpStream::connect(daemon.address()).await.unwrap();
            socket.set_nodelay(true).unwrap();
            let mut builder = h2::client::Builder::new();
            builder.initial_window_size(window).initial_connection_window_size(1 << 30).handshake(socket).await.unwrap()
        });
        RUNTIME.spawn(connection);
        Self { sender, token: token.to_owned() }
    }

    /// Sends `bytes` as they are, and then ends the request if `is_all`.
    pub fn open(&self, path: &str, bytes: Vec<u8>, is_all: bool) -> Call {
        let mut request =
            http::Request::post(format!("http://localhost{path}")).header("content-type", "application/grpc");
        if !self.token.is_empty() {
            request = request.header("authorization", format!("Bearer {}", self.token));
        }
        let mut sender = block_on(self.sender.clone().ready()).unwrap();
        let (head, mut requests) = sender.send_request(request.body(()).unwrap(), false).unwrap();
        // It may have been refused already.
        requests.send_data(bytes.into(), is_all).ok();
        Call { requests, head: Some(head), begun: None, responses: None, unread: Vec::new() }
    }

    pub fn send<R: Rpc>(&self, request: &R) -> Call {
        self.open(R::PATH, framed(&request.encode_to_vec()), true)
    }

    pub fn send_json<R: Rpc>(&self, request: &R) -> Call {
        self.open(&format!("/api{}", R::PATH), json::to_json(request).unwrap().into(), true)
    }
}

impl Call {
    /// For a call in JSON.
    pub fn http_status(self) -> u16 {
        block_on(self.head.unwrap()).unwrap().status().as_u16()
    }

    /// Reads nothing.
    pub fn begins_within(&mut self, patience: std::time::Duration) -> bool {
        let head = self.head.as_mut().unwrap();
        let Ok(begun) = block_on(async { tokio::time::timeout(patience, head).await }) else { return false };
        (self.head, self.begun) = (None, Some(begun));
        true
    }

    /// Waits for the response to begin, and reads none of it.
    pub fn accepted(&mut self) -> Result<(), Status> {
        let Some(begun) = self.head.take().map(block_on).or(self.begun.take()) else { return Ok(()) };
        let (head, responses) = begun.map_err(|error| Status::unknown(error.to_string()))?.into_parts();
        self.responses = Some(responses);
        Status::from_header_map(&head.headers).map_or(Ok(()), Err)
    }

    /// `None` once the call has ended well.
    pub fn next(&mut self) -> Result<Option<Vec<u8>>, Status> {
        self.accepted()?;
        let responses = self.responses.as_mut().unwrap();
        loop {
            let end = self.unread.get(1..5).map(|length| 5 + u32::from_be_bytes(length.try_into().unwrap()) as usize);
            if let Some(end) = end.filter(|end| *end <= self.unread.len()) {
                return Ok(Some(self.unread.drain(..end).skip(5).collect()));
            }
            let Some(data) = block_on(responses.data()) else {
                let status = Status::from_header_map(&block_on(responses.trailers()).unwrap().unwrap()).unwrap();
                return if status.code() == tonic::Code::Ok { Ok(None) } else { Err(status) };
            };
            let data = data.map_err(|error| Status::unknown(error.to_string()))?;
            responses.flow_control().release_capacity(data.len()).unwrap();
            self.unread.extend(data);
        }
    }

    #[track_caller]
    pub fn reply<M: Message + Default>(&mut self) -> M {
        M::decode(&*self.next().unwrap().unwrap()).unwrap()
    }

    #[track_caller]
    pub fn refusal(&mut self) -> rota::client::Error {
        self.next().expect_err("it was not refused").into()
    }
}
