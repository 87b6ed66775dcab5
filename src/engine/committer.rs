//! Group commit. One thread hands the store whatever has queued up while its last group was being made durable.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use parking_lot::{Condvar, Mutex};
use tokio::sync::Notify;

use super::Threads;
use super::ledger::Ledger;
use super::trail::{self, Commits};
use crate::store::{Commit, Store, StoreError, Value, Write};

type Group = Vec<(Commit, Arc<Ledger>)>;

/// A call that is cancelled leaves its commit behind, so the calls in flight do not bound the queue.
const QUEUED_BYTES: usize = 32 << 20;

/// A sync costs as much as many commands, so a group waits for those that are ready to run, but for no more than this.
const GATHERED_COMMITS: usize = 16;

#[derive(Default)]
struct Queue {
    bytes: usize,
    commits: Group,
    /// The store may take the commits as soon as it is free.
    is_gathered: bool,
    stopped: bool,
    #[cfg(test)]
    simulated: Option<std::task::Waker>,
}

pub struct Committer {
    queue: Arc<(Mutex<Queue>, Condvar)>,
    /// A group has its first commit.
    begun: Arc<Notify>,
    thread: Mutex<Option<JoinHandle<()>>>,
    pub commits: Arc<Mutex<Commits>>,
}

impl Committer {
    pub fn start(store: Arc<dyn Store>, threads: &Threads) -> std::io::Result<Self> {
        let queue = Arc::<(Mutex<Queue>, Condvar)>::default();
        let commits = Arc::<Mutex<Commits>>::default();
        let (theirs, counted) = (queue.clone(), commits.clone());
        let thread = match threads {
            Threads::Real => Some(thread::Builder::new().name("rota-commit".into()).spawn(move || {
                while let Some(group) = next_group(&theirs) {
                    if let Some((commits, flight)) = Flight::depart(group) {
                        // Without this thread every call would wait for ever, while a restart recovers.
                        let land = AssertUnwindSafe(|| flight.land(store.commit(commits), &counted));
                        catch_unwind(land).unwrap_or_else(|_| std::process::abort());
                    }
                }
            })?),
            #[cfg(test)]
            Threads::Simulated(_) => {
                tokio::spawn(commit_as_task(threads.clone(), store, theirs, counted));
                None
            }
        };
        let begun = Arc::<Notify>::default();
        tokio::spawn(gather(queue.clone(), begun.clone()));
        Ok(Self { queue, begun, thread: Mutex::new(thread), commits })
    }

    /// Says whether the queue is full. The goal must then wait for this commit before it makes another.
    #[must_use]
    pub fn submit(&self, commit: Commit, ledger: Arc<Ledger>) -> bool {
        let mut queue = self.queue.0.lock();
        if queue.stopped {
            ledger.fail(StoreError("the daemon is stopping".into()));
            return false;
        }
        queue.bytes += bytes_of(&commit);
        queue.commits.push((commit, ledger));
        #[cfg(test)]
        queue.simulated.take().into_iter().for_each(std::task::Waker::wake);
        let (is_full, count) = (queue.bytes > QUEUED_BYTES, queue.commits.len());
        queue.is_gathered |= count == GATHERED_COMMITS;
        drop(queue);
        if count == GATHERED_COMMITS {
            self.queue.1.notify_one();
        } else if count == 1 {
            self.begun.notify_one();
        }
        is_full
    }

    /// Blocks until the queue is empty.
    pub fn stop(&self) {
        self.queue.0.lock().stopped = true;
        self.queue.1.notify_one();
        self.begun.notify_one();
        if let Some(thread) = self.thread.lock().take() {
            thread.join().ok();
        }
    }
}

fn bytes_of(commit: &Commit) -> usize {
    let value = |write: &Write| match &write.value {
        Value::Open(value) | Value::Closed(value) => value.len(),
        Value::Removed => 0,
    };
    commit.entry.len()
        + commit.writes.iter().map(|write| size_of::<Write>() + write.key.len() + value(write)).sum::<usize>()
}

/// Lets each group go once the runtime has nothing else to do. No timer is involved, so a lone commit goes at once.
async fn gather(queue: Arc<(Mutex<Queue>, Condvar)>, begun: Arc<Notify>) {
    loop {
        begun.notified().await;
        tokio::task::yield_now().await;
        let mut waiting = queue.0.lock();
        if waiting.stopped {
            return;
        }
        waiting.is_gathered = !waiting.commits.is_empty();
        drop(waiting);
        queue.1.notify_one();
    }
}

fn next_group((queue, wake): &(Mutex<Queue>, Condvar)) -> Option<Group> {
    let mut queue = queue.lock();
    wake.wait_while(&mut queue, |queue| !queue.is_gathered && !queue.stopped);
    let room = queue.commits.len();
    (queue.bytes, queue.is_gathered) = (0, false);
    (room > 0).then(|| mem::replace(&mut queue.commits, Vec::with_capacity(room)))
}

/// The thread's loop, for a simulation. It ends with the runtime.
#[cfg(test)]
async fn commit_as_task(
    threads: Threads,
    store: Arc<dyn Store>,
    queue: Arc<(Mutex<Queue>, Condvar)>,
    counted: Arc<Mutex<Commits>>,
) {
    use std::task::Poll;
    loop {
        let group = std::future::poll_fn(|context| {
            let mut queue = queue.0.lock();
            (queue.simulated, queue.bytes) = (Some(context.waker().clone()), 0);
            if queue.commits.is_empty() { Poll::Pending } else { Poll::Ready(mem::take(&mut queue.commits)) }
        });
        if let Some((commits, flight)) = Flight::depart(group.await) {
            let store = store.clone();
            flight.land(threads.run(move || store.commit(commits)).await, &counted);
        }
    }
}

/// A group that the store has been handed.
struct Flight {
    /// The last position of each run of commits to one goal.
    ends: Vec<(String, u64, Arc<Ledger>)>,
    count: usize,
    entries: Vec<(String, bytes::Bytes)>,
    began: Instant,
}

impl Flight {
    fn depart(mut group: Group) -> Option<(Vec<Commit>, Self)> {
        // These were decided on top of a commit that was lost.
        group.retain(|(_, ledger)| ledger.durable_position().is_some());
        let mut ends: Vec<(String, u64, Arc<Ledger>)> = Vec::new();
        let mut commits = Vec::with_capacity(group.len());
        for (commit, ledger) in group {
            match ends.last_mut().filter(|(_, _, last)| Arc::ptr_eq(last, &ledger)) {
                Some((_, position, _)) => *position = commit.position,
                None => ends.push((commit.goal.clone(), commit.position, ledger)),
            }
            commits.push(commit);
        }
        let flight = Self { ends, count: commits.len(), entries: trail::entries(&commits), began: Instant::now() };
        (flight.count > 0).then_some((commits, flight))
    }

    fn land(self, outcome: Result<Vec<String>, StoreError>, counted: &Mutex<Commits>) {
        counted.lock().note_group(self.count, self.began.elapsed(), outcome.is_err());
        for (goal, position, ledger) in self.ends {
            match &outcome {
                Ok(conflicts) if conflicts.contains(&goal) => ledger.lose(),
                Ok(_) => ledger.advance(position),
                Err(error) => ledger.fail(error.clone()),
            }
        }
        let is_kept = |goal: &String| outcome.as_ref().is_ok_and(|conflicts| !conflicts.contains(goal));
        self.entries.into_iter().filter(|(goal, _)| is_kept(goal)).for_each(|(goal, entry)| trail::log(&goal, entry));
    }
}
