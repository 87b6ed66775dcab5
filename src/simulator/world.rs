//! The daemons: one that has the store to itself, or two that share it. They crash, freeze and start again.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::dice::{below, one_in, pick};
use super::nature::{Nature, sleep_ms, wait_until};
use super::store::{Disk, Link};
use super::trace;
use crate::engine::{Clock, Engine, Reading, Threads};
use crate::kernel::{Refusal, State};
use crate::proto::{Duration, Reason};

pub const GOAL: &str = "g";

pub struct World {
    pub nature: Arc<Nature>,
    pub disk: Arc<Mutex<Disk>>,
    /// `None` while it is down.
    daemons: Mutex<Vec<Option<Arc<Daemon>>>>,
    pub is_shared: bool,
    /// Each call on its way holds a copy.
    pub calls: Arc<()>,
    /// The agents whose hosts have a contract, or a result that has not been answered.
    pub busy_hosts: Mutex<BTreeSet<String>>,
}

pub struct Daemon {
    pub number: usize,
    pub engine: Arc<Engine>,
    /// The position at which its indexes were last checked.
    pub checked_at: AtomicU64,
    link: Link,
    crashed: CancellationToken,
    frozen_until: Arc<Mutex<Instant>>,
}

impl Daemon {
    /// A crash ends all that the daemon was doing for a caller.
    pub async fn serving<T>(&self, work: impl Future<Output = Result<T, Refusal>>) -> Result<T, Refusal> {
        tokio::select! {
            biased;
            () = self.crashed.cancelled() => Err(Refusal::new(Reason::Unavailable, "the daemon crashed")),
            answer = work => answer,
        }
    }
}

impl World {
    pub async fn start() -> Arc<Self> {
        let is_shared = one_in(3);
        let count = 1 + usize::from(is_shared);
        let (nature, daemons) = (Arc::new(Nature::calm()), Mutex::new(vec![None; count]));
        let world = Arc::new(Self {
            nature,
            disk: Arc::default(),
            daemons,
            is_shared,
            calls: Arc::default(),
            busy_hosts: Mutex::default(),
        });
        for number in 0..count {
            world.boot(number).await;
        }
        world
    }

    async fn boot(&self, number: usize) {
        loop {
            let link = Link::new(self.disk.clone(), self.nature.clone(), number, self.is_shared);
            let frozen_until = Arc::new(Mutex::new(Instant::now()));
            let (nature, thaws) = (self.nature.clone(), frozen_until.clone());
            let threads =
                Threads::Simulated(Arc::new(move || nature.store_delay().max(*thaws.lock() - Instant::now())));
            // On a shared store, a daemon's own wall clock must not matter.
            let (nature, skew) = (self.nature.clone(), Duration::from_hours(number as i64));
            let clock = Clock::new(move || {
                let Reading { wall, steady } = nature.read();
                Reading { wall: wall + skew, steady }
            });
            match Engine::start_on(threads, Arc::new(link.clone()), clock).await {
                Ok(engine) => {
                    trace::say(format_args!("daemon {number} is up"));
                    let (crashed, checked_at) = Default::default();
                    let daemon = Daemon { number, engine, link, crashed, checked_at, frozen_until };
                    return self.daemons.lock()[number] = Some(Arc::new(daemon));
                }
                Err(error) => assert!(error.to_string().contains("fail") || error.to_string().contains("the store")),
            }
            link.cut();
            sleep_ms(50).await;
        }
    }

    /// Any that is up, as soon as there is one.
    pub async fn daemon(&self) -> Arc<Daemon> {
        loop {
            let up: Vec<_> = self.daemons.lock().iter().flatten().cloned().collect();
            if !up.is_empty() {
                return pick(&up);
            }
            sleep_ms(100).await;
        }
    }

    /// Returns once no more than `most` calls are on their way.
    pub async fn calls_fall_to(&self, most: usize) {
        wait_until("a call hangs", || Arc::strong_count(&self.calls) <= most + 1).await;
    }

    pub async fn all_are_up(&self) {
        wait_until("a daemon does not start", || self.daemons.lock().iter().all(Option::is_some)).await;
    }

    /// Looks at the goal as it is on disk.
    pub fn look<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.disk.lock().book(GOAL).audit.state)
    }

    pub fn tempt_fate(self: &Arc<Self>) {
        let number = below(1 + usize::from(self.is_shared));
        if self.nature.strikes("a daemon crashes", 35) {
            self.crash(number);
        }
        if self.nature.strikes("a daemon freezes", 80)
            && let Some(daemon) = &self.daemons.lock()[number]
        {
            *daemon.frozen_until.lock() = Instant::now() + std::time::Duration::from_millis(pick(&[50, 1_500]));
        }
        if self.nature.strikes("the store is compacted", 50) {
            let (world, on_its_way) = (self.clone(), self.calls.clone());
            tokio::spawn(async move {
                let (daemon, keep) = (world.daemon().await, Duration::from_millis(pick(&[0, 300])));
                daemon.serving(daemon.engine.compact(keep)).await.ok();
                drop(on_its_way);
            });
        }
        if self.nature.strikes("the machine sleeps", 80) {
            self.nature.skip(Duration::from_secs(pick(&[2, 600])));
        }
        if self.nature.strikes("the clock is stepped", 60) {
            self.nature.step_clock(Duration::from_secs(pick(&[-600, -7, 7, 600])));
            // Until its next beat, a daemon cannot know that a shared store's clock was stepped.
            self.disk.lock().book(GOAL).audit.doubts_clock = self.is_shared;
        }
    }

    fn crash(self: &Arc<Self>, number: usize) {
        let Some(daemon) = self.daemons.lock()[number].take() else { return };
        trace::say(format_args!("daemon {number} is down"));
        daemon.link.cut();
        daemon.crashed.cancel();
        let world = self.clone();
        tokio::spawn(async move {
            // This only ends its tasks. Nothing more of it reaches the store.
            daemon.engine.stop().await.ok();
            sleep_ms(pick(&[0, 20, 20, 1_500])).await;
            world.boot(number).await;
        });
    }
}
