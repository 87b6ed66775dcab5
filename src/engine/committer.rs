//! Group commit. One thread hands the store whatever has queued up while its last group was being made durable.

use std::mem;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use parking_lot::{Condvar, Mutex};
use tokio::sync::watch;

use super::trail::{self, Commits};
use crate::store::{Commit, Store, StoreError};

/// How much of one goal, as it stands in memory, is on disk. After a fault, the goal catches up and has a new ledger.
pub struct Ledger(watch::Sender<Durable>);

#[derive(Clone)]
struct Durable {
    position: u64,
    fault: Option<Fault>,
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// Another daemon wrote first. Nothing above the durable position was kept.
    Conflict {
        durable: u64,
    },
    Store(StoreError),
}

impl Ledger {
    pub fn new(position: u64) -> Arc<Self> {
        Arc::new(Self(watch::Sender::new(Durable { position, fault: None })))
    }

    /// `None` after a fault.
    pub fn durable_position(&self) -> Option<u64> {
        let durable = self.0.borrow();
        durable.fault.is_none().then_some(durable.position)
    }

    pub async fn reach(&self, position: u64) -> Result<(), Fault> {
        let outcome = |durable: &Durable| match &durable.fault {
            _ if durable.position >= position => Some(Ok(())),
            fault => fault.clone().map(Err),
        };
        let mut changes = self.0.subscribe();
        loop {
            if let Some(outcome) = outcome(&changes.borrow_and_update()) {
                return outcome;
            }
            // `self` holds the sender, so this cannot fail.
            changes.changed().await.ok();
        }
    }

    fn lose(&self) {
        self.0.send_modify(|durable| durable.fault = Some(Fault::Conflict { durable: durable.position }));
    }

    fn fail(&self, fault: Fault) {
        self.0.send_modify(|durable| durable.fault = Some(fault));
    }
}

/// Its length is bounded by the calls in flight, since each waits for its own commit.
#[derive(Default)]
struct Queue {
    commits: Vec<(Commit, Arc<Ledger>)>,
    stopped: bool,
}

pub struct Committer {
    queue: Arc<(Mutex<Queue>, Condvar)>,
    thread: Mutex<Option<JoinHandle<()>>>,
    pub commits: Arc<Mutex<Commits>>,
}

impl Committer {
    pub fn start(store: Arc<dyn Store>) -> std::io::Result<Self> {
        let queue = Arc::<(Mutex<Queue>, Condvar)>::default();
        let commits = Arc::<Mutex<Commits>>::default();
        let (theirs, counted) = (queue.clone(), commits.clone());
        let thread = thread::Builder::new().name("rota-commit".into()).spawn(move || {
            while let Some(group) = next_group(&theirs) {
                commit(&*store, group, &counted);
            }
        })?;
        Ok(Self { queue, thread: Mutex::new(Some(thread)), commits })
    }

    pub fn submit(&self, commit: Commit, ledger: Arc<Ledger>) {
        let mut queue = self.queue.0.lock();
        if queue.stopped {
            return ledger.fail(Fault::Store(StoreError("the daemon is stopping".into())));
        }
        queue.commits.push((commit, ledger));
        drop(queue);
        self.queue.1.notify_one();
    }

    /// Blocks until the queue is empty.
    pub fn stop(&self) {
        self.queue.0.lock().stopped = true;
        self.queue.1.notify_one();
        if let Some(thread) = self.thread.lock().take() {
            thread.join().ok();
        }
    }
}

fn next_group((queue, wake): &(Mutex<Queue>, Condvar)) -> Option<Vec<(Commit, Arc<Ledger>)>> {
    let mut queue = queue.lock();
    wake.wait_while(&mut queue, |queue| queue.commits.is_empty() && !queue.stopped);
    let room = queue.commits.len();
    (room > 0).then(|| mem::replace(&mut queue.commits, Vec::with_capacity(room)))
}

fn commit(store: &dyn Store, mut group: Vec<(Commit, Arc<Ledger>)>, counted: &Mutex<Commits>) {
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
    if commits.is_empty() {
        return;
    }
    let (count, entries, began) = (commits.len(), trail::entries(&commits), Instant::now());
    let outcome = store.commit(commits);
    counted.lock().note_group(count, began.elapsed(), outcome.is_err());
    for (goal, position, ledger) in ends {
        match &outcome {
            Ok(conflicts) if conflicts.contains(&goal) => ledger.lose(),
            Ok(_) => ledger.0.send_modify(|durable| durable.position = position),
            Err(error) => ledger.fail(Fault::Store(error.clone())),
        }
    }
    let kept =
        entries.into_iter().filter(|(goal, _)| outcome.as_ref().is_ok_and(|conflicts| !conflicts.contains(goal)));
    kept.for_each(|(goal, entry)| trail::log(&goal, entry));
}
