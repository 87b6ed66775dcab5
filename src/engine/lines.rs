//! Fair turns at a goal. A token's calls queue behind each other, and only the first of them queues for the goal.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use tokio::sync::{Mutex, MutexGuard};

use crate::kernel::Id;

/// After deciding for this long, a goal lets the calls that have come meanwhile take their places.
const SLICE: Duration = Duration::from_millis(20);
/// Time enough to read them from their sockets, and nothing beside a command that took a whole slice.
const PAUSE: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct Lines(parking_lot::Mutex<HashMap<Id, Arc<Mutex<()>>>>);

impl Lines {
    /// The empty name, which the daemon's own work and renewals have, waits in no line.
    pub async fn lock<'a, T>(&self, name: &str, goal: &'a Mutex<T>) -> MutexGuard<'a, T> {
        if let Ok(free) = goal.try_lock() {
            return free;
        }
        if name.is_empty() {
            return goal.lock().await;
        }
        let line = self.named(name);
        let _first = line.lock().await;
        goal.lock().await
    }

    fn named(&self, name: &str) -> Arc<Mutex<()>> {
        let mut lines = self.0.lock();
        if lines.len() == lines.capacity() {
            lines.retain(|_, line| Arc::strong_count(line) > 1);
        }
        lines.entry(name.into()).or_default().clone()
    }
}

/// How long a goal has been deciding since it last gave way.
#[derive(Default)]
pub struct Busy {
    in_all: Duration,
    was_slow: bool,
}

impl Busy {
    pub fn note(&mut self, took: Duration) {
        self.in_all += took;
        self.was_slow |= took >= SLICE;
    }

    /// Call it with the goal locked. Calls that are ready to run would otherwise each find it free, and never queue.
    pub async fn give_way(&mut self) {
        if self.in_all >= SLICE {
            match std::mem::take(self).was_slow {
                true => Box::pin(tokio::time::sleep(PAUSE)).await,
                false => tokio::task::yield_now().await,
            }
        }
    }
}
