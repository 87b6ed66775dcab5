//! Streams from the daemon that go on where they left off after a disconnect.

use std::sync::Arc;

use tonic::Streaming;

use super::{Client, Connection, Error, Retry, Watched};

pub struct Watcher<R: Watched> {
    client: Client,
    request: R,
    retry: Retry,
    link: Option<(Arc<Connection>, Streaming<R::Response>)>,
    received_on_link: u64,
}

impl Client {
    /// Follows the log, hints, attention or peers. Nothing is sent before the first `next`.
    pub fn watch<R: Watched>(&self, request: R) -> Watcher<R> {
        Watcher { client: self.clone(), request, retry: Retry::new(self.patience), link: None, received_on_link: 0 }
    }
}

impl<R: Watched> Watcher<R> {
    /// Cancelling this loses no message. It fails on a refusal, or when the client's patience runs out.
    pub async fn next(&mut self) -> Result<R::Response, Error> {
        loop {
            let error = match &mut self.link {
                Some((connection, responses)) => match connection.receive(responses).await {
                    Ok(response) => {
                        self.request.advance(&response);
                        self.received_on_link += 1;
                        self.retry.succeeded();
                        return Ok(response);
                    }
                    Err(error) => error,
                },
                None => {
                    let connection = self.client.connect(&mut self.retry).await?;
                    match connection.stream(R::PATH, tokio_stream::once(self.request.clone())).await {
                        Ok(responses) => {
                            self.link = Some((connection, responses));
                            self.received_on_link = 0;
                            continue;
                        }
                        Err(error) => error,
                    }
                }
            };
            self.link = None;
            self.retry.pause(error).await?;
        }
    }

    /// The last message was the first since connecting. For hints, that one replaces all that came before.
    pub fn started_over(&self) -> bool {
        self.received_on_link == 1
    }
}
