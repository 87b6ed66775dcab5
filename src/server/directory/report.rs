//! ReportPresence, and TailPeer, which asks a provider over that stream. The daemon keeps no output.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until, timeout};

use crate::kernel::limits::SILENCE;
use crate::kernel::peers::provider;
use crate::kernel::{Access, Asking, Refusal};
use crate::presence::Read;
use crate::proto::report_presence_request::{Output, Request};
use crate::proto::*;
use crate::server::auth::Bearer;
use crate::server::streams::{Outbox, Stream};
use crate::server::wire::Requests;
use crate::server::{Answer, Api};

/// How long a provider has to answer a read.
const READ_TIMEOUT: Duration = Duration::from_secs(5);
/// How many reads a provider is asked at once. Others wait their turn.
const OPEN_READS: usize = 16;

impl Api {
    pub async fn report_presence(
        self: &Arc<Self>,
        bearer: Bearer,
        requests: Requests<ReportPresenceRequest>,
    ) -> Answer<Stream<ReportPresenceResponse>> {
        Ok(self.stream(bearer, |api, outbox| listen(api, outbox, requests)))
    }

    pub async fn tail_peer(&self, bearer: Bearer, request: TailPeerRequest) -> Answer<TailPeerResponse> {
        let (agent, max_bytes) = self.ask(&bearer, &request).await?;
        let missing = |why| Refusal::new(Reason::NotFound, format!("there is no live output of {}: {why}", agent.id));
        let board = &self.directories.of(&request.goal).board;
        let offer = board.output(&agent);
        if offer.is_none() && board.reports(&agent).iter().any(|report| report.offers_output) {
            // A client that knows the other daemons tries those next.
            let message = format!("the output of {} is offered on another daemon; give that one's address", agent.id);
            return Err(Refusal::new(Reason::Unavailable, message));
        }
        let (source, reads) = offer.ok_or_else(|| missing("no provider that offers it is connected"))?;
        let read = async move {
            let (reply, answer) = oneshot::channel();
            reads.send(Read { max_bytes, reply }).await.ok()?;
            // Holding it would keep a provider from learning that it was replaced.
            drop(reads);
            answer.await.ok()
        };
        let output = timeout(READ_TIMEOUT, read).await.ok().flatten();
        let Output { text, truncated, .. } =
            output.ok_or_else(|| missing("its provider did not answer"))?.last(max_bytes);
        Ok(TailPeerResponse { text, truncated, source: Some(source) })
    }
}

fn out_of_order() -> Refusal {
    Refusal::new(Reason::Invalid, "send `open` first and only once, then `report` or `output`")
}

async fn listen(
    api: Arc<Api>,
    mut outbox: Outbox<ReportPresenceResponse>,
    mut requests: Requests<ReportPresenceRequest>,
) -> Answer<()> {
    let first = requests.next().await?.and_then(|message| message.request);
    let Some(Request::Open(open)) = first else { return Err(out_of_order()) };
    let caller = outbox.bearer.caller.clone();
    caller.check(Access::Act, &open.goal)?;
    let (goal, (asker, mut reads)) = (api.engine.goal(&open.goal), mpsc::channel(1));
    let admit = |asking: Asking| Ok((provider::open(asking, &open)?, api.directories.board(&open.goal, asking.state)));
    let mut checked_at = goal.changes();
    let ((agent, presence), board) = goal.read(&caller, admit).await?;
    let mut post = board.post(&agent, presence, Some(asker));
    outbox.send(ReportPresenceResponse::default()).await?;

    let (mut asked, mut silent_at) = (Asked::default(), Instant::now() + SILENCE.into());
    loop {
        tokio::select! {
            biased;
            message = requests.next() => match message?.map(|message| message.request) {
                Some(Some(Request::Report(report))) => {
                    post.report(provider::report(&report)?, &report.detail);
                    silent_at = Instant::now() + SILENCE.into();
                }
                Some(Some(Request::Output(output))) => asked.answer(output),
                Some(_) => return Err(out_of_order()),
                None => break,
            },
            () = sleep_until(silent_at) => {
                post.report(PresenceState::Unreachable, "");
                silent_at += SILENCE.into();
            }
            read = reads.recv(), if asked.has_room() => {
                let read = Some(asked.add(read.ok_or_else(replaced)?));
                timeout(READ_TIMEOUT, outbox.send(ReportPresenceResponse { read })).await.unwrap_or(Ok(()))?;
            }
        }
        if checked_at != goal.changes() {
            checked_at = goal.changes();
            goal.read(&caller, |asking| provider::check_registered(asking, &open.goal, &agent)).await?;
        }
    }
    post.leave();
    Ok(())
}

fn replaced() -> Refusal {
    Refusal::new(Reason::AlreadyExists, "a newer stream reports on this agent in this one's place")
}

/// The reads that a provider has yet to answer.
#[derive(Default)]
struct Asked {
    last_id: u64,
    replies: Vec<(u64, oneshot::Sender<Output>)>,
}

impl Asked {
    fn has_room(&mut self) -> bool {
        self.replies.retain(|(_, reply)| !reply.is_closed());
        self.replies.len() < OPEN_READS
    }

    fn add(&mut self, Read { max_bytes, reply }: Read) -> report_presence_response::Read {
        self.last_id += 1;
        self.replies.push((self.last_id, reply));
        report_presence_response::Read { id: self.last_id, max_bytes }
    }

    /// An answer that comes too late has nobody waiting for it.
    fn answer(&mut self, output: Output) {
        if let Some(at) = self.replies.iter().position(|(id, _)| *id == output.read) {
            self.replies.swap_remove(at).1.send(output).ok();
        }
    }
}
