//! Streams that only report. Each is a task that reads, sends and waits, so a slow reader holds up nobody else.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use prost::Message;
use tokio::sync::mpsc;

use super::Api;
use super::allowance::Allowance;
use super::auth::Bearer;
use super::wire::{self, Reply, Sent};
use crate::engine::Pace;
use crate::kernel::{Access, Refusal, hints};
use crate::proto::*;

/// How many log entries one message carries at most.
const LOG_BATCH: u32 = 256;

pub struct Stream<T>(mpsc::Receiver<Sent>, PhantomData<T>);

impl<T> Stream<T> {
    pub fn into_reply(self) -> Reply {
        Reply::Many(self.0)
    }
}

pub struct Outbox<T> {
    sender: mpsc::Sender<Sent>,
    allowance: Arc<Allowance>,
    pub bearer: Bearer,
    message: PhantomData<T>,
}

impl<T: Message> Outbox<T> {
    /// Waits until the reader has room. A reader that has gone ends the task from outside.
    pub async fn send(&mut self, message: T) -> Result<(), Refusal> {
        self.bearer.check().await?;
        self.answer(&message).await
    }

    /// For the answer to a request whose token was checked when it came.
    pub fn answer(&mut self, message: &T) -> impl Future<Output = Result<(), Refusal>> + use<'_, T> {
        let message = wire::counted(wire::encode(message), &self.allowance, None);
        async {
            self.sender.send(Ok(message?)).await.ok();
            Ok(())
        }
    }
}

impl Api {
    /// Ends a long call.
    pub async fn stopped(&self) -> Refusal {
        self.stopping.cancelled().await;
        Refusal::new(Reason::Unavailable, "the daemon is stopping")
    }

    /// Runs `feed` until it ends, its reader goes, its token is revoked or the daemon stops.
    ///
    /// It has a task of its own because the transport stops polling a stream whose reader is slow, and a future that
    /// is not polled while it queues for a goal's lock would stall that goal.
    pub fn stream<T: Send + 'static, F>(
        self: &Arc<Self>,
        bearer: Bearer,
        feed: impl FnOnce(Arc<Self>, Outbox<T>) -> F,
    ) -> Stream<T>
    where
        F: Future<Output = Result<(), Refusal>> + Send + 'static,
    {
        let (sender, receiver) = mpsc::channel(1);
        let allowance = self.allowances.of(&bearer.caller);
        let outbox = Outbox { sender: sender.clone(), allowance, bearer: bearer.clone(), message: PhantomData };
        let feed = tokio::spawn(feed(self.clone(), outbox));
        let (api, active, feeder) = (self.clone(), self.activity.note_stream(), feed.abort_handle());
        // Apart from the feed, so that its every wake-up does not poll all of these.
        tokio::spawn(async move {
            let end = tokio::select! {
                fed = feed => fed.unwrap_or_else(|_| Err(Refusal::new(Reason::Unavailable, "the stream failed"))),
                refusal = bearer.revoked() => Err(refusal),
                refusal = api.stopped() => Err(refusal),
                () = sender.closed() => Ok(()),
            };
            feeder.abort();
            drop((api, active));
            if let Err(refusal) = end {
                sender.send(Err(refusal.into())).await.ok();
            }
        });
        Stream(receiver, PhantomData)
    }

    pub async fn watch_log(
        self: &Arc<Self>,
        bearer: Bearer,
        request: WatchLogRequest,
    ) -> Result<Stream<WatchLogResponse>, Refusal> {
        bearer.caller.check(Access::Read, &request.goal)?;
        Ok(self.stream(bearer, |api, mut outbox| async move {
            let (goal, mut after, mut first) = (api.engine.goal(&request.goal), request.after, true);
            loop {
                let read = goal.read_log(&outbox.bearer.caller, after, LOG_BATCH);
                let ReadLogResponse { entries, cursor } = outbox.allowance.read_history(read).await?;
                after = cursor;
                // The first message is sent even if empty, so that the reader has a cursor to resume from.
                if std::mem::take(&mut first) || !entries.is_empty() {
                    outbox.send(WatchLogResponse { entries, cursor }).await?;
                }
                goal.changed_from(Pace::Prompt, cursor.unwrap_or_default().position, None).await?;
            }
        }))
    }

    pub async fn watch_hints(
        self: &Arc<Self>,
        bearer: Bearer,
        request: WatchHintsRequest,
    ) -> Result<Stream<WatchHintsResponse>, Refusal> {
        Ok(self.stream(bearer, |api, mut outbox| async move {
            let mut sent: Option<BTreeMap<String, Hint>> = None;
            loop {
                let now = api.ask(&outbox.bearer, &request).await?;
                let (first, mut before) = (sent.is_none(), sent.take().unwrap_or_default());
                let differs =
                    |hint: &&Hint| before.remove(&hint.agent).is_none_or(|before| hints::differ(&before, hint));
                let changed: Vec<_> = now.hints.iter().filter(differs).cloned().collect();
                if first || !changed.is_empty() || !before.is_empty() {
                    outbox.send(WatchHintsResponse { hints: changed, removed: before.into_keys().collect() }).await?;
                }
                sent = Some(now.hints.into_iter().map(|hint| (hint.agent.clone(), hint)).collect());
                api.engine.goal(&request.goal).changed_from(Pace::Lazy, now.position, now.changes_at).await?;
            }
        }))
    }

    pub async fn watch_attention(
        self: &Arc<Self>,
        bearer: Bearer,
        request: WatchAttentionRequest,
    ) -> Result<Stream<WatchAttentionResponse>, Refusal> {
        Ok(self.stream(bearer, |api, mut outbox| async move {
            let mut sent = None;
            loop {
                let now = api.ask(&outbox.bearer, &request).await?;
                if sent.as_ref() != Some(&now.attention) {
                    outbox.send(WatchAttentionResponse { attention: now.attention.clone() }).await?;
                    sent = Some(now.attention);
                }
                api.engine.goal(&request.goal).changed_from(Pace::Lazy, now.position, None).await?;
            }
        }))
    }
}
