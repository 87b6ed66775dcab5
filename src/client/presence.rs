//! A presence provider, kept connected and heard from for as long as it is held.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

use super::{Client, Connection, Error, Retry};
use crate::proto::Rpc;
use crate::proto::report_presence_request::{Open, Output, Report, Request};
use crate::proto::{PresenceState, Reason, ReportPresenceRequest, ReportPresenceResponse};

/// A third of the silence after which an agent is unreachable.
const HEARTBEAT: Duration = Duration::from_secs(5);
/// How long a provider that leaves waits for the daemon to take note.
const FAREWELL: Duration = Duration::from_secs(2);

/// Gives the end of an agent's output. It is asked for at most so many bytes, and is cut to them. It may block.
pub type OutputSource = Arc<dyn Fn(u32) -> Output + Send + Sync>;

/// Dropping it breaks the stream off. [`Self::leave`] ends it in good order.
pub struct Provider {
    report: watch::Sender<Report>,
    task: JoinSet<Result<(), Error>>,
}

impl Client {
    /// Reports on one agent from a task of its own. An empty `session` is filled in.
    pub fn provide(&self, mut open: Open, output: Option<OutputSource>) -> Provider {
        if open.session.is_empty() {
            open.session = uuid::Uuid::new_v4().to_string();
        }
        open.offers_output = output.is_some();
        let (report, reports) = watch::channel(open.report.take().unwrap_or_default());
        let retry = Retry::new(self.patience);
        let mut task = JoinSet::new();
        task.spawn(Reporter { client: self.clone(), open, reports, output, retry }.run());
        Provider { report, task }
    }
}

impl Provider {
    /// Of reports that come faster than they can be sent, the latest is.
    pub fn report(&self, state: PresenceState, detail: impl Into<String>) {
        self.report.send_replace(Report { state: state.into(), detail: detail.into() });
    }

    /// Waits until the daemon refuses this provider, or the client's patience runs out.
    pub async fn failed(&mut self) -> Error {
        match self.task.join_next().await {
            Some(Ok(Err(error))) => error,
            _ => Error::new(Reason::Unspecified, "the presence provider has stopped"),
        }
    }

    pub async fn leave(self) {
        let Self { report, mut task } = self;
        drop(report);
        timeout(FAREWELL, task.join_next()).await.ok();
    }
}

struct Reporter {
    client: Client,
    open: Open,
    reports: watch::Receiver<Report>,
    output: Option<OutputSource>,
    retry: Retry,
}

impl Reporter {
    async fn run(mut self) -> Result<(), Error> {
        loop {
            // With no stream open, there is nobody to take leave of.
            let mut held = self.reports.clone();
            let connection = tokio::select! {
                biased;
                connection = self.client.connect(&mut self.retry) => connection?,
                _ = held.wait_for(|_| false) => return Ok(()),
            };
            match self.report_on(&connection).await {
                Ok(()) => return Ok(()),
                Err(error) => self.retry.pause(error).await?,
            }
        }
    }

    async fn report_on(&mut self, connection: &Connection) -> Result<(), Error> {
        let (requests, queue) = mpsc::channel(1);
        let open = Open { report: Some(self.reports.borrow_and_update().clone()), ..self.open.clone() };
        let outgoing = tokio_stream::once(Request::Open(open))
            .chain(ReceiverStream::new(queue))
            .map(|request| ReportPresenceRequest { request: Some(request) });
        let mut responses =
            connection.stream::<_, ReportPresenceResponse>(ReportPresenceRequest::PATH, outgoing).await?;
        let mut heartbeat = std::pin::pin!(sleep(HEARTBEAT));
        loop {
            let read = tokio::select! {
                response = connection.receive(&mut responses) => {
                    let Some(read) = response.inspect(|_| self.retry.succeeded())?.read else { continue };
                    Some(read)
                }
                changed = self.reports.changed() => if changed.is_ok() { None } else { break },
                () = &mut heartbeat => None,
            };
            let request = match read {
                Some(read) => Request::Output(Output { read: read.id, ..self.read(read.max_bytes).await }),
                None => {
                    heartbeat.set(sleep(HEARTBEAT));
                    Request::Report(self.reports.borrow_and_update().clone())
                }
            };
            // A stream that has failed says why in its responses.
            requests.send(request).await.ok();
        }
        drop(requests);
        while let Ok(Some(_)) = responses.message().await {}
        Ok(())
    }

    async fn read(&self, max_bytes: u32) -> Output {
        let Some(source) = self.output.clone() else { return Output::default() };
        tokio::task::spawn_blocking(move || source(max_bytes).last(max_bytes)).await.unwrap_or_default()
    }
}
