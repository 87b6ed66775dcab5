//! WatchPeers. One task for each goal works out the rows that changed, and every subscriber reads those at its own pace.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot, watch};
use tokio::time::{Instant, sleep, sleep_until};

use super::Directory;
use crate::engine::{Goal, Pace};
use crate::kernel::{Caller, Refusal, Tx, peers};
use crate::presence::{Feed, Place, Update};
use crate::proto::{Reason, WatchPeersRequest, WatchPeersResponse};
use crate::server::auth::Bearer;
use crate::server::streams::{Outbox, Stream};
use crate::server::{Answer, Api};

/// Changes that come faster than this are sent together.
const SHORTEST_ROUND: Duration = Duration::from_millis(5);
/// How long a goal whose store has failed is left alone.
const RETRY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Publisher {
    feed: watch::Sender<Feed>,
    /// New subscribers, each waiting for a round that began after its call. `None` until the task has been started.
    newcomers: Mutex<Option<Vec<oneshot::Sender<()>>>>,
    joined: Notify,
}

impl Api {
    pub async fn watch_peers(
        self: &Arc<Self>,
        bearer: Bearer,
        request: WatchPeersRequest,
    ) -> Answer<Stream<WatchPeersResponse>> {
        Ok(self.stream(bearer, |api, outbox| subscribe(api, outbox, request)))
    }

    /// The feed, once it shows all that happened before this call.
    async fn join(&self, goal: &str) -> watch::Receiver<Feed> {
        let (directory, (welcome, welcomed)) = (self.directories.of(goal), oneshot::channel());
        let feed = directory.publisher.feed.subscribe();
        let start = || {
            let publish = directory.clone().publish(self.engine.goal(goal));
            tokio::spawn(self.stopping.clone().run_until_cancelled_owned(publish));
            Vec::new()
        };
        {
            let mut newcomers = directory.publisher.newcomers.lock();
            let newcomers = newcomers.get_or_insert_with(start);
            // While the store is down no round takes them, and subscribers come and go.
            if newcomers.len() == newcomers.capacity() {
                newcomers.retain(|welcome| !welcome.is_closed());
            }
            newcomers.push(welcome);
        }
        directory.publisher.joined.notify_one();
        welcomed.await.ok();
        feed
    }
}

async fn subscribe(api: Arc<Api>, mut outbox: Outbox<WatchPeersResponse>, request: WatchPeersRequest) -> Answer<()> {
    let incarnation = api.ask(&outbox.bearer, &request).await?;
    let (mut feed, mut place, mut checked_roster) = (api.join(&request.goal).await, Place::default(), None);
    loop {
        let (message, roster) = {
            let feed = feed.borrow_and_update();
            (feed.read(&mut place), Some(feed.roster))
        };
        if mem::replace(&mut checked_roster, roster) != roster
            && api.ask(&outbox.bearer, &request).await? != incarnation
        {
            let message = format!("goal {} was deleted while this stream was open", request.goal);
            return Err(Refusal::new(Reason::NotFound, message));
        }
        match message {
            Some(mut message) => {
                message.peers = message.peers.into_iter().map(|row| peers::shown(&outbox.bearer.caller, row)).collect();
                outbox.send(message).await?;
            }
            None if feed.changed().await.is_err() => return Ok(()),
            None => {}
        }
    }
}

impl Directory {
    async fn publish(self: Arc<Self>, goal: Arc<Goal>) {
        let Publisher { feed, newcomers, joined } = &self.publisher;
        loop {
            let began = Instant::now();
            let waiting = newcomers.lock().replace(Vec::new());
            while self.round(&goal).await.is_err() {
                sleep(RETRY).await;
            }
            waiting.into_iter().flatten().for_each(|welcome| _ = welcome.send(()));
            sleep_until(began + SHORTEST_ROUND).await;
            tokio::select! {
                () = self.board.stirred() => {}
                _ = goal.when(Pace::Lazy, |state, _| state.has_touched()) => {}
                () = joined.notified() => {}
                () = feed.closed() => {}
            }
            if feed.is_closed() {
                self.pause(&goal).await;
            }
        }
    }

    async fn round(&self, goal: &Goal) -> Answer<()> {
        // It may run more than once, and what it takes is gone.
        let (mut changed, mut is_complete, mut roster_changed) = (self.board.take_changed(), false, false);
        let changes = |tx: &mut Tx| {
            let touched = tx.take_touched();
            is_complete |= touched.is_none();
            roster_changed |= touched.as_ref().is_none_or(|touched| touched.roster);
            changed.extend(touched.into_iter().flat_map(|touched| touched.agents));
            let agents = (!is_complete).then(|| changed.iter().cloned().collect());
            let rows = peers::rows(tx, agents, &|agent| self.board.reports(agent));
            Ok(Update { rows, is_complete, roster_changed })
        };
        let update = goal.run(&Caller::daemon(), changes).await?;
        self.publisher.feed.send_if_modified(|feed| feed.update(update));
        Ok(())
    }

    /// With no subscriber, nothing notes changes and no row is kept.
    async fn pause(&self, goal: &Goal) {
        self.board.stop_noting();
        self.publisher.feed.send_replace(Feed::default());
        let stop_noting = |tx: &mut Tx| {
            tx.stop_noting();
            Ok(())
        };
        // A goal that cannot be read now is loaded anew, which stops its noting too.
        goal.run(&Caller::daemon(), stop_noting).await.ok();
        self.publisher.joined.notified().await;
    }
}
