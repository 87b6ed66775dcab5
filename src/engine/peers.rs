//! Keeps a daemon in step with the others on a shared store.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio::time::sleep;

use super::clock::TICK;
use super::{Engine, Goal, Shared};
use crate::kernel::Refusal;
use crate::store::{News, Sharing, StoreError};

/// How late any goal is after a lost notification. A lost daemon's deadlines are late by at most twice this.
const POLL: Duration = Duration::from_secs(1);
pub const QUEUED_NEWS: usize = 1_024;
pub const CHECKS_PER_QUERY: usize = 4_096;

/// Asks for a goal's position.
pub type Check = (String, oneshot::Sender<Result<u64, StoreError>>);

impl Shared {
    pub async fn with_sharing<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Sharing) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        self.with_store(|store| call(store.sharing().ok_or_else(|| StoreError("the store is not shared".into()))?))
            .await
    }

    pub async fn beat(&self) -> Result<(), StoreError> {
        let sent = self.clock.steady();
        let beat = self.with_sharing(|store| store.beat()).await;
        self.clock.follow(sent, beat)
    }
}

impl Engine {
    pub(super) fn join_peers(self: &Arc<Self>, checks: mpsc::Receiver<Check>) {
        let Some(sharing) = self.shared.store.sharing() else { return };
        let (engine, stopping) = (Arc::downgrade(self), &self.shared.stopping);
        sharing.listen(Box::new(move |news| drop(Weak::upgrade(&engine).inspect(|engine| engine.hear(news)))));
        tokio::spawn(stopping.clone().run_until_cancelled_owned(keep_beating(self.clone())));
        tokio::spawn(stopping.clone().run_until_cancelled_owned(answer_checks(self.shared.clone(), checks)));
        tokio::spawn(stopping.clone().run_until_cancelled_owned(poll(self.clone())));
    }

    fn hear(&self, news: News) {
        match &news {
            News::Moved { goal, position } => return self.partition(goal).hear(*position),
            News::Noted { goal, .. } => self.goal(goal).changed(),
            News::Regrouped => self.goals().iter().for_each(|goal| goal.changed()),
        }
        self.noted.send(news).ok();
    }

    /// News of the other daemons' notes. A reader that lags must take it as [`News::Regrouped`].
    pub fn follow_notes(&self) -> broadcast::Receiver<News> {
        self.noted.subscribe()
    }

    /// Learns of every goal that another daemon has created by now, and of how far each has come.
    pub async fn discover(&self) -> Result<(), Refusal> {
        if self.shared.is_shared() {
            for (name, position) in self.shared.with_sharing(|store| store.positions(None)).await? {
                self.partition(&name).hear(position);
            }
        }
        Ok(())
    }
}

impl Goal {
    pub fn is_shared(&self) -> bool {
        self.shared.is_shared()
    }

    /// Makes sure that whatever is decided next rests on all that any daemon has acknowledged by now.
    pub async fn refresh(&self) -> Result<(), Refusal> {
        let Some(checks) = &self.shared.checks else { return Ok(()) };
        let (answer, answered) = oneshot::channel();
        checks.send((self.name.clone(), answer)).await.ok();
        self.hear(answered.await.map_err(|_| StoreError("the daemon is stopping".into()))??);
        Ok(())
    }

    /// Shows a few bytes to the other daemons, if there are any, while this one serves. `None` takes them down.
    pub fn note(&self, key: &str, value: Option<Bytes>) {
        self.shared.store.sharing().inspect(|store| store.note(&self.name, key, value));
    }

    /// The other daemons' notes whose keys start with `prefix`, or `None` while some are unknown. When they change,
    /// waiters look again.
    pub fn notes(&self, prefix: &str) -> Option<Vec<(String, Bytes)>> {
        self.shared.store.sharing().map_or(Some(Vec::new()), |store| store.notes(&self.name, prefix))
    }
}

async fn keep_beating(engine: Arc<Engine>) {
    let mut was_lost = false;
    loop {
        sleep(TICK.into()).await;
        let beat = engine.shared.beat().await;
        match (&beat, std::mem::replace(&mut was_lost, beat.is_err())) {
            (Err(error), false) => {
                tracing::error!(%error, "lost the store");
                // Every stream waits on its token, and must not go on waiting here.
                engine.tokens.changed();
            }
            (Ok(()), true) => tracing::info!("the store is back"),
            _ => {}
        }
    }
}

/// One query answers all that were asked while the last was running.
async fn answer_checks(shared: Arc<Shared>, mut queue: mpsc::Receiver<Check>) {
    let mut checks = Vec::new();
    while queue.recv_many(&mut checks, CHECKS_PER_QUERY).await > 0 {
        let mut goals: Vec<_> = checks.iter().map(|(goal, _)| goal.clone()).collect();
        goals.sort_unstable();
        goals.dedup();
        let positions = match shared.clock.fault() {
            Some(fault) => Err(fault),
            None => shared.with_sharing(move |store| store.positions(Some(&goals))).await.map(BTreeMap::from_iter),
        };
        for (goal, answer) in checks.drain(..) {
            let position = positions.as_ref().map(|positions| positions.get(&goal).copied().unwrap_or(0));
            answer.send(position.map_err(StoreError::clone)).ok();
        }
    }
}

/// A notification only wakes a goal's waiters. This has a goal catch up, and so learn of its deadlines, once it has stopped
/// moving. Until then the daemon that moves it fires them, and following would only repeat that daemon's work.
async fn poll(engine: Arc<Engine>) {
    let mut before = BTreeMap::new();
    loop {
        sleep(POLL).await;
        if engine.is_serving() && engine.discover().await.is_ok() {
            for goal in engine.goals().iter().chain([engine.tokens()]).filter(|goal| goal.is_behind()) {
                let heard = goal.heard.load(Ordering::Acquire);
                if before.insert(goal.name.clone(), heard) == Some(heard) {
                    goal.rearm.notify_one();
                }
            }
        }
    }
}
