//! A stream of responses that is opened again whenever it breaks.

use std::sync::Arc;

use tokio_stream::Stream;
use tonic::Streaming;

use super::{Client, Connection, Error, Retry};
use crate::proto::Rpc;

pub(super) struct Resumed<R: Rpc> {
    client: Client,
    retry: Retry,
    link: Option<(Arc<Connection>, Streaming<R::Response>)>,
}

impl<R: Rpc> Resumed<R> {
    pub fn new(client: &Client) -> Self {
        Self { client: client.clone(), retry: Retry::new(client.patience), link: None }
    }

    /// `requests` gives those of each new stream. Cancelling this loses no message.
    pub async fn next<S>(&mut self, mut requests: impl FnMut() -> S) -> Result<R::Response, Error>
    where
        S: Stream<Item = R> + Send + 'static,
    {
        loop {
            let error = match &mut self.link {
                Some((connection, responses)) => match connection.receive(responses).await {
                    Ok(response) => {
                        self.retry.succeeded();
                        return Ok(response);
                    }
                    Err(error) => error,
                },
                None => {
                    let connection = self.client.connect(&mut self.retry).await?;
                    match connection.stream(R::PATH, requests()).await {
                        Ok(responses) => {
                            self.link = Some((connection, responses));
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

    /// Gives up the stream that is open, if one is.
    pub fn take(&mut self) -> Option<Streaming<R::Response>> {
        self.link.take().map(|(_, responses)| responses)
    }
}
