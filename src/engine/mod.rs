//! Drives the kernel: orders each goal's commands, commits them in groups, fires deadlines and wakes streams.

mod backup;
mod catch_up;
mod clock;
mod closed;
mod codec;
mod committer;
mod goal;
mod history;
mod import;
mod ledger;
mod lines;
mod peers;
mod tasks;
mod threads;
mod trail;
mod upkeep;
mod waiters;

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};
use tokio::runtime::Handle;
use tokio::sync::{broadcast, mpsc};
use tokio_util::sync::CancellationToken;

pub use self::backup::MAGIC as BACKUP_MAGIC;
pub use self::clock::{Clock, Reading};
use self::committer::Committer;
pub use self::goal::Goal;
pub use self::threads::Threads;
pub use self::trail::Commits;
pub use self::upkeep::{export, verify};
pub use self::waiters::Pace;
use crate::kernel::{Caller, Refusal, token};
use crate::proto::Reason;
use crate::store::{News, Store, StoreError};

/// No goal can have this name either.
const NO_PARTITION: &str = " ";

/// Never zero, which stands for "any" in a fence.
pub fn new_incarnation() -> u64 {
    uuid::Uuid::new_v4().as_u64_pair().1 | 1
}

pub struct Engine {
    shared: Arc<Shared>,
    goals: RwLock<BTreeMap<String, Arc<Goal>>>,
    /// Names that calls in flight have asked for, and that another daemon may turn out to have created.
    strangers: Mutex<HashMap<String, Weak<Goal>>>,
    tokens: Arc<Goal>,
    noted: broadcast::Sender<News>,
}

/// What every goal uses.
struct Shared {
    store: Arc<dyn Store>,
    clock: Clock,
    threads: Threads,
    committer: Committer,
    stopping: CancellationToken,
    daemon: Caller,
    runtime: Handle,
    /// Only on a store that other daemons share.
    checks: Option<mpsc::Sender<peers::Check>>,
}

impl Shared {
    fn is_shared(&self) -> bool {
        self.checks.is_some()
    }

    async fn with_store<T: Send + 'static>(
        &self,
        call: impl FnOnce(&dyn Store) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let store = self.store.clone();
        self.threads.run(move || call(&*store)).await
    }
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
        Self::start_on(Threads::Real, store, clock).await
    }

    pub async fn start_on(threads: Threads, store: Arc<dyn Store>, clock: Clock) -> anyhow::Result<Arc<Self>> {
        let (checks, check_queue) = mpsc::channel(peers::CHECKS_PER_QUERY);
        let shared = Arc::new(Shared {
            committer: Committer::start(store.clone(), &threads)?,
            checks: store.sharing().map(|_| checks),
            store,
            clock,
            threads,
            stopping: CancellationToken::new(),
            daemon: Caller::daemon(),
            runtime: Handle::current(),
        });
        if shared.is_shared() {
            shared.beat().await?;
        }
        let tokens = Goal::new(shared.clone(), token::PARTITION, None);
        tasks::spawn(&tokens);
        let noted = broadcast::Sender::new(peers::QUEUED_NEWS);
        let engine = Arc::new(Self { shared, noted, goals: RwLock::default(), strangers: Mutex::default(), tokens });
        engine.join_peers(check_queue);
        tokio::spawn(tasks::watch_clock(engine.clone()));
        for name in engine.shared.with_store(|store| store.goals()).await? {
            engine.partition(&name).read(&engine.shared.daemon, |_| Ok(())).await?;
        }
        Ok(engine)
    }

    /// A name that is not known here gets an empty stand-in, on which the kernel refuses as it sees fit.
    pub fn goal(&self, name: &str) -> Arc<Goal> {
        let goals = self.goals.read();
        if let Some(known) = goals.get(name) {
            return known.clone();
        }
        let mut strangers = self.strangers.lock();
        strangers.get(name).and_then(Weak::upgrade).unwrap_or_else(|| {
            // The tokens' name is no goal's, so its stand-in must never find them.
            let stored_as = if name == token::PARTITION { NO_PARTITION } else { name };
            let stand_in = Goal::new(self.shared.clone(), stored_as, Some(Box::default()));
            strangers.retain(|_, stranger| stranger.strong_count() > 0);
            strangers.insert(name.to_owned(), Arc::downgrade(&stand_in));
            stand_in
        })
    }

    pub fn goal_to_create(&self, name: &str) -> Arc<Goal> {
        if name == token::PARTITION || self.goals.read().contains_key(name) {
            return self.goal(name);
        }
        let start = || {
            let stand_in = self.strangers.lock().remove(name).and_then(|stranger| stranger.upgrade());
            let goal = stand_in.unwrap_or_else(|| Goal::new(self.shared.clone(), name, None));
            tasks::spawn(&goal);
            goal
        };
        self.goals.write().entry(name.to_owned()).or_insert_with(start).clone()
    }

    /// A goal or the tokens, by the name that the store has for it.
    fn partition(&self, name: &str) -> Arc<Goal> {
        if name == token::PARTITION { self.tokens.clone() } else { self.goal_to_create(name) }
    }

    /// False while a shared store cannot be reached, or the embedded one cannot be written.
    pub fn is_serving(&self) -> bool {
        self.shared.clock.fault().is_none() && (self.shared.is_shared() || !self.commits().is_failing)
    }

    pub fn commits(&self) -> Commits {
        *self.shared.committer.commits.lock()
    }

    /// In order of name. Some may have been deleted, and on a shared store the newest are known after [`Self::discover`].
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
        Ok(self.shared.threads.run(close).await?)
    }
}
