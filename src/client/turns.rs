//! The `ServeTurns` stream, kept open across disconnects.

use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

use super::{Client, Error, Resumed};
use crate::proto::serve_turns_request::{Next, Open, Request, Settle};
use crate::proto::{Contract, ServeTurnsRequest, ServeTurnsResponse};

/// Each request waits for its answer, so few are ever queued.
const QUEUED_REQUESTS: usize = 4;

/// Hands out each contract once, and sends each settlement until it is answered.
pub struct TurnStream {
    /// Its `settle` is the one that has no answer yet.
    open: Open,
    responses: Resumed<ServeTurnsRequest>,
    /// To the stream that was opened last.
    requests: Option<mpsc::Sender<Request>>,
    /// The turn and epoch of the last contract handed out, which a reconnect brings again.
    delivered: (String, u64),
}

impl Client {
    /// Serves turns for one agent. An empty `session` is filled in. Nothing is sent before the first `next`.
    pub fn serve_turns(&self, mut open: Open) -> TurnStream {
        if open.session.is_empty() {
            open.session = uuid::Uuid::new_v4().to_string();
        }
        TurnStream { open, responses: Resumed::new(self), requests: None, delivered: Default::default() }
    }
}

impl TurnStream {
    /// The next message is then its answer, with a `settlement` or a `refusal`.
    pub fn settle(&mut self, settle: Settle) {
        self.open.settle = Some(settle.clone());
        self.send(Request::Settle(settle));
    }

    /// Asks for another contract, after the last one's lease was lost or released.
    pub fn skip(&mut self) {
        self.send(Request::Next(Next {}));
    }

    /// Cancelling this loses no message. During a turn, a message means that the turn has ended.
    pub async fn next(&mut self) -> Result<ServeTurnsResponse, Error> {
        loop {
            let response = self.receive().await?;
            if let Some(news) = self.news_in(response) {
                return Ok(news);
            }
        }
    }

    /// Ends the stream, and returns a contract that was already on its way. Release it, or it waits out its lease.
    pub async fn close(mut self) -> Option<Contract> {
        let mut responses = self.responses.take()?;
        (self.requests, self.open.settle) = (None, None);
        let mut unread = None;
        while let Ok(Some(response)) = responses.message().await {
            unread = self.news_in(response).and_then(|news| news.contract).or(unread);
        }
        unread
    }

    /// If the link is down, opening the next one says the same thing.
    fn send(&mut self, request: Request) {
        if self.requests.take_if(|requests| requests.try_send(request).is_err()).is_some() {
            self.responses.take();
        }
    }

    fn news_in(&mut self, mut response: ServeTurnsResponse) -> Option<ServeTurnsResponse> {
        let is_answer = response.settlement.is_some() || response.refusal.is_some();
        if is_answer {
            self.open.settle = None;
        } else if self.open.settle.is_some() {
            // It crossed the settlement, whose answer will say what holds now.
            return None;
        }
        if let Some(contract) = &response.contract {
            let epoch = contract.epoch();
            if self.delivered.0 == contract.turn && self.delivered.1 == epoch {
                response.contract = None;
                return is_answer.then_some(response);
            }
            self.delivered = (contract.turn.clone(), epoch);
        }
        Some(response)
    }

    async fn receive(&mut self) -> Result<ServeTurnsResponse, Error> {
        let requests = || {
            let (sender, queue) = mpsc::channel(QUEUED_REQUESTS);
            self.requests = Some(sender);
            let requests = tokio_stream::once(Request::Open(self.open.clone())).chain(ReceiverStream::new(queue));
            requests.map(|request| ServeTurnsRequest { request: Some(request) })
        };
        self.responses.next(requests).await
    }
}
