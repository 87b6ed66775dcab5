//! Drives the kernel: orders each goal's commands, commits them in groups, fires deadlines and wakes streams.

mod clock;
mod codec;
mod committer;
mod goal;
mod history;
mod tasks;
mod waiters;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::RwLock;
use tokio_util::sync::CancellationToken;

pub use self::clock::{Clock, Reading};
use self::committer::Committer;
pub use self::goal::Goal;
pub use self::waiters::Pace;
use crate::kernel::{Caller, Refusal, token};
use crate::proto::Reason;
use crate::store::{Store, StoreError};

pub struct Engine {
    shared: Arc<Shared>,
    goals: RwLock<BTreeMap<String, Arc<Goal>>>,
    tokens: Arc<Goal>,
}

/// What every goal uses.
struct Shared {
    store: Arc<dyn Store>,
    clock: Clock,
    committer: Committer,
    stopping: CancellationToken,
    daemon: Caller,
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "the store failed");
        // The error may name local paths, which only the daemon's own log should show.
        Self::new(Reason::Unavailable, "the store cannot be used just now; the daemon's log says why")
    }
}

impl Engine {
    /// Loads every goal, so that its leases get their grace and its deadlines fire with no call to prompt them.
    pub async fn start(store: Arc<dyn Store>, clock: Clock) -> anyhow::Result<Arc<Self>> {
        let names = store.goals()?;
        let committer = Committer::start(store.clone())?;
        let shared =
            Arc::new(Shared { store, clock, committer, stopping: CancellationToken::new(), daemon: Caller::daemon() });
        let tokens = Goal::start(shared.clone(), token::PARTITION);
        let engine = Arc::new(Self { shared, goals: RwLock::default(), tokens });
        tokio::spawn(tasks::watch_clock(engine.clone()));
        for name in names.iter().filter(|name| *name != token::PARTITION) {
            engine.goal_to_create(name).read(&engine.shared.daemon, |_| Ok(())).await?;
        }
        Ok(engine)
    }

    /// A name that was never used gets an empty stand-in, on which the kernel refuses as it sees fit.
    pub fn goal(&self, name: &str) -> Arc<Goal> {
        let known = self.goals.read().get(name).cloned();
        known.unwrap_or_else(|| Goal::missing(self.shared.clone(), name))
    }

    pub fn goal_to_create(&self, name: &str) -> Arc<Goal> {
        if name == token::PARTITION {
            return self.goal(name);
        }
        self.goals.write().entry(name.to_owned()).or_insert_with(|| Goal::start(self.shared.clone(), name)).clone()
    }

    /// In order of name. Some may have been deleted.
    pub fn goals(&self) -> Vec<Arc<Goal>> {
        self.goals.read().values().cloned().collect()
    }

    pub fn tokens(&self) -> &Arc<Goal> {
        &self.tokens
    }

    /// Commits what is queued and closes the store. Later commands are refused as unavailable.
    pub async fn stop(&self) -> anyhow::Result<()> {
        self.shared.stopping.cancel();
        let shared = self.shared.clone();
        let close = move || {
            shared.committer.stop();
            shared.store.close()
        };
        Ok(tokio::task::spawn_blocking(close).await??)
    }
}
