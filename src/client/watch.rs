use super::{Client, Error, Resumed, Watched};

pub struct Watcher<R: Watched> {
    request: R,
    responses: Resumed<R>,
    received_on_link: u64,
}

impl Client {
    /// Follows the log, hints, attention or peers. Nothing is sent before the first `next`.
    pub fn watch<R: Watched>(&self, request: R) -> Watcher<R> {
        Watcher { request, responses: Resumed::new(self), received_on_link: 0 }
    }
}

impl<R: Watched> Watcher<R> {
    /// Cancelling this loses no message. It fails on a refusal, or when the client's patience runs out.
    pub async fn next(&mut self) -> Result<R::Response, Error> {
        let request = || {
            self.received_on_link = 0;
            tokio_stream::once(self.request.clone())
        };
        let response = self.responses.next(request).await?;
        self.request.advance(&response);
        self.received_on_link += 1;
        Ok(response)
    }

    /// The last message was the first since connecting. For hints, that one replaces all that came before.
    pub fn started_over(&self) -> bool {
        self.received_on_link == 1
    }
}
