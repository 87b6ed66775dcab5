//! What one token may hold of the daemon at a time, so that a greedy or stalled client leaves room for the others.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::kernel::{Caller, Id, Refusal};
use crate::proto::Reason;

const CALLS_PER_TOKEN: usize = 4_096;
/// Enough for each of a goal's agents to have a stream of turns, one of presence, and a call.
pub const CALLS_PER_OWNER_TOKEN: usize = 32_768;
const CALLS: usize = 131_072;
const BYTES_PER_TOKEN: usize = 128 << 20;
const BYTES: usize = 1 << 30;
/// A message this small is bounded well enough by the count of calls, and is never refused for want of memory.
const FREE_BYTES: usize = 16 << 10;
const BACKUPS: usize = 8;
const RUNNING_PER_TOKEN: usize = 256;
const HISTORY_READS_PER_TOKEN: usize = 4;

#[derive(Clone, Copy)]
pub enum Resource {
    /// Open calls and streams.
    Calls,
    /// Counted apart, so that a token's other calls cannot cost it a lease.
    Renewals,
    /// Of large messages, from their first byte until they have been dealt with or sent.
    Bytes,
    Connections,
    /// Exports and imports, each of which holds a pipe while it waits for the others.
    Backups,
}

/// By [`Resource`].
struct Counts {
    used: [AtomicUsize; 5],
    limits: [usize; 5],
}

pub struct Allowances {
    by_token: Mutex<HashMap<Id, Arc<Allowance>>>,
    daemon: Arc<Counts>,
    connections: usize,
}

pub struct Allowance {
    token: Counts,
    daemon: Arc<Counts>,
    running: Semaphore,
    history: Semaphore,
}

/// Gives back what was taken when it is dropped.
pub struct Share {
    allowance: Arc<Allowance>,
    resource: Resource,
    amount: usize,
}

impl Allowances {
    /// Some of the `connections` are kept from all tokens, so that a newcomer can be told why it is refused.
    pub fn new(connections: usize) -> Self {
        let limits = [CALLS, CALLS, BYTES, connections - connections / 16, BACKUPS];
        Self { by_token: Mutex::default(), daemon: Arc::new(Counts { used: Default::default(), limits }), connections }
    }

    pub fn of(&self, caller: &Caller) -> Arc<Allowance> {
        let (mut by_token, id) = (self.by_token.lock(), caller.token().id.as_str());
        if let Some(known) = by_token.get(id) {
            return known.clone();
        }
        if by_token.len() == by_token.capacity() {
            by_token.retain(|_, allowance| Arc::strong_count(allowance) > 1);
        }
        let calls = if caller.is_owner() { CALLS_PER_OWNER_TOKEN } else { CALLS_PER_TOKEN };
        let limits = [calls, calls, BYTES_PER_TOKEN, self.connections - self.connections / 4, BACKUPS];
        let allowance = Allowance {
            token: Counts { used: Default::default(), limits },
            daemon: self.daemon.clone(),
            running: Semaphore::new(RUNNING_PER_TOKEN),
            history: Semaphore::new(HISTORY_READS_PER_TOKEN),
        };
        by_token.entry(id.into()).or_insert(Arc::new(allowance)).clone()
    }
}

impl Allowance {
    /// Refused only once a limit has been reached, so that the largest message fits whatever it weighs.
    pub fn take(self: &Arc<Self>, resource: Resource, amount: usize) -> Result<Share, Refusal> {
        let at = resource as usize;
        let add = |counts: &Counts| counts.used[at].fetch_add(amount, Ordering::Relaxed) >= counts.limits[at];
        let is_full = (add(&self.token), add(&self.daemon));
        let share = Share { allowance: self.clone(), resource, amount };
        let (whose, limit) = match is_full {
            (true, _) => ("this token", self.token.limits[at]),
            (_, true) => ("the daemon", self.daemon.limits[at]),
            _ => return Ok(share),
        };
        let limit = match resource {
            Resource::Calls => format!("{limit} open calls and streams"),
            Resource::Renewals => format!("{limit} renewals at once"),
            Resource::Bytes => format!("{} MiB of large messages that are unread or under way", limit >> 20),
            Resource::Backups => format!("{limit} exports and imports"),
            Resource::Connections => format!("{limit} connections"),
        };
        Err(Refusal::new(Reason::Unavailable, format!("{whose} is at its limit of {limit}; end some, and try again")))
    }

    pub fn take_bytes(self: &Arc<Self>, bytes: usize) -> Result<Option<Share>, Refusal> {
        (bytes > FREE_BYTES).then(|| self.take(Resource::Bytes, bytes)).transpose()
    }

    /// Waits until few enough of the token's calls are being answered.
    pub async fn run(&self) -> Option<SemaphorePermit<'_>> {
        self.running.acquire().await.ok()
    }

    /// Likewise for reads of the store, each of which takes a thread and may bring megabytes.
    pub async fn read_history<T>(&self, read: impl Future<Output = T>) -> T {
        let _permit = self.history.acquire().await;
        read.await
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        for counts in [&self.allowance.token, &self.allowance.daemon] {
            counts.used[self.resource as usize].fetch_sub(self.amount, Ordering::Relaxed);
        }
    }
}
