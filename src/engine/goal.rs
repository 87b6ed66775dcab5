//! One goal. Its commands are decided one at a time in memory, and answered only once they are on disk.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::{Mutex, MutexGuard, Notify};
use tokio::time::Instant;

use super::clock::Marks;
use super::ledger::{Fault, Ledger};
use super::lines::{Busy, Lines};
use super::waiters::Waiters;
use super::{Shared, codec};
use crate::kernel::{Asking, Caller, Change, Decided, Key, Refusal, State, Stop, Tx, timers};
use crate::proto::Timestamp;
use crate::store::StoreError;

pub struct Goal {
    pub(super) name: String,
    pub(super) shared: Arc<Shared>,
    inner: Mutex<Inner>,
    lines: Lines,
    /// The deadline task must look again.
    pub(super) rearm: Notify,
    pub(super) wants_read_ahead: Notify,
    pub(super) waiters: [Waiters; 2],
    /// Rises with every change, before it is durable.
    changes: AtomicU64,
    /// The position of the last commit that was queued. It is set only under the lock.
    submitted: AtomicU64,
    /// The highest position that a shared store is known to hold.
    pub(super) heard: AtomicU64,
}

pub(super) struct Inner {
    /// Taken out while it is being changed, so that a panic leaves nothing half changed behind.
    pub state: Option<Box<State>>,
    pub ledger: Arc<Ledger>,
    /// On a shared store, the changes that may yet lose to another daemon's and be undone.
    pub unsynced: VecDeque<Change>,
    /// The disturbances that have been dealt with, and at which position. `None` if the last outage has not.
    pub marks: Option<Marks>,
    pub rode_out_at: u64,
    pub loaded_at: Marks,
    /// When the deadline task will next wake.
    armed: Option<Timestamp>,
    busy: Busy,
    /// Its last commit filled the queue to the store.
    must_drain: bool,
}

/// The goal, locked and brought up to the present.
pub(super) struct Held<'a> {
    goal: &'a Goal,
    pub inner: MutexGuard<'a, Inner>,
    pub now: Timestamp,
    has_written: bool,
}

impl Goal {
    /// Without a state, it is loaded when it is first held.
    pub(super) fn new(shared: Arc<Shared>, name: &str, state: Option<Box<State>>) -> Arc<Self> {
        let marks = shared.clock.now().1;
        let inner = Mutex::new(Inner {
            state,
            ledger: Ledger::new(0),
            unsynced: VecDeque::new(),
            marks: None,
            rode_out_at: 0,
            loaded_at: marks,
            armed: None,
            busy: Busy::default(),
            must_drain: false,
        });
        let (lines, rearm, wants_read_ahead, waiters, changes, submitted, heard) = Default::default();
        Arc::new(Self {
            name: name.to_owned(),
            shared,
            inner,
            lines,
            rearm,
            wants_read_ahead,
            waiters,
            changes,
            submitted,
            heard,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Tells cheaply whether anything may have changed since an earlier call.
    pub fn changes(&self) -> u64 {
        self.changes.load(Ordering::Acquire) + self.heard.load(Ordering::Acquire)
    }

    pub(super) fn submitted(&self) -> u64 {
        self.submitted.load(Ordering::Acquire)
    }

    /// Runs a command, which may be asked more than once. Whatever it answers, refusals too, rests only on facts that
    /// are on disk by the time this returns, and on all that any daemon had acknowledged when it was called.
    pub async fn run<T>(&self, caller: &Caller, command: impl FnMut(&mut Tx) -> Decided<T>) -> Result<T, Refusal> {
        self.answer(caller, self.shared.is_shared(), command).await
    }

    /// As [`Self::run`], but not behind the caller's other calls. For a renewal, which is cheap and cannot wait.
    pub async fn run_ahead<T>(
        &self,
        caller: &Caller,
        command: impl FnMut(&mut Tx) -> Decided<T>,
    ) -> Result<T, Refusal> {
        self.answer_in("", caller, self.shared.is_shared(), command).await
    }

    pub async fn read<T>(&self, caller: &Caller, mut view: impl FnMut(Asking) -> Decided<T>) -> Result<T, Refusal> {
        self.refresh().await?;
        self.answer(caller, false, |tx| view(tx.asking())).await
    }

    pub(super) fn answer<'a, T>(
        &'a self,
        caller: &'a Caller,
        may_be_stale: bool,
        command: impl FnMut(&mut Tx) -> Decided<T>,
    ) -> impl Future<Output = Result<T, Refusal>> {
        self.answer_in(&caller.token().id, caller, may_be_stale, command)
    }

    async fn answer_in<T>(
        &self,
        line: &str,
        caller: &Caller,
        mut may_be_stale: bool,
        mut command: impl FnMut(&mut Tx) -> Decided<T>,
    ) -> Result<T, Refusal> {
        loop {
            let mut held = self.hold_in(line).await?;
            let answer = held.decide(caller, &mut command).await;
            let (ledger, position, has_written) = (held.inner.ledger.clone(), self.submitted(), held.has_written);
            held.inner.busy.give_way().await;
            drop(held);
            // A commit is accepted only at the latest position, so only an answer without one needs the check.
            if may_be_stale && !has_written {
                may_be_stale = false;
                self.refresh().await?;
                if self.heard.load(Ordering::Acquire) > position {
                    continue;
                }
            }
            match ledger.reach(position).await {
                Ok(()) => return answer,
                Err(Fault::Conflict { .. }) => {}
                Err(Fault::Store(error)) => return Err(error.into()),
            }
        }
    }

    pub(super) fn hold(&self) -> impl Future<Output = Result<Held<'_>, Refusal>> {
        self.hold_in("")
    }

    async fn hold_in(&self, line: &str) -> Result<Held<'_>, Refusal> {
        let mut inner = self.lines.lock(line, &self.inner).await;
        if inner.must_drain {
            inner.ledger.reach(self.submitted()).await.ok();
            inner.must_drain = false;
        }
        inner.forget_what_is_synced();
        let mut held = Held { goal: self, inner, now: Timestamp::default(), has_written: false };
        held.prepare().await?;
        Ok(held)
    }

    /// Brings the state up to all that is known of the store, and then reads the clock.
    async fn update(&self, inner: &mut Inner) -> Result<(Timestamp, Marks), StoreError> {
        let clock = &self.shared.clock;
        if inner.state.is_none() || inner.ledger.durable_position().is_none() || self.is_behind() {
            clock.sure_now().await?;
            self.catch_up(inner).await?;
        }
        loop {
            let (now, marks) = clock.sure_now().await?;
            if !self.shared.is_shared() || marks == inner.loaded_at {
                return Ok((now, marks));
            }
            // After an outage, the database may be a replica or a backup with another history.
            self.load(inner).await?;
        }
    }

    /// Tells everyone who must know that the state has a new position.
    pub(super) fn moved(&self, inner: &mut Inner) {
        let Some(state) = &inner.state else { return };
        self.submitted.store(state.position(), Ordering::Release);
        let deadline = timers::next_deadline(state);
        if deadline.is_some_and(|deadline| inner.armed.is_none_or(|armed| deadline < armed)) {
            inner.armed = deadline;
            self.rearm.notify_one();
        }
        if state.should_read_ahead() {
            self.wants_read_ahead.notify_one();
        }
        self.changed();
    }

    /// Has every waiter look again. A commit does this by itself.
    pub fn changed(&self) {
        self.changes.fetch_add(1, Ordering::Release);
        self.waiters.iter().for_each(Waiters::stir);
    }
}

impl Inner {
    fn forget_what_is_synced(&mut self) {
        if let (Some(durable), Some(state)) = (self.ledger.durable_position(), &mut self.state) {
            state.forget_closed(durable);
            while self.unsynced.pop_front_if(|change| change.position <= durable).is_some() {}
        }
    }
}

impl Held<'_> {
    pub fn state(&self) -> Option<&State> {
        self.inner.state.as_deref()
    }

    /// For the deadline task, which will wake at the time returned.
    pub fn arm(&mut self) -> Option<Timestamp> {
        self.inner.armed = self.state().and_then(timers::next_deadline);
        self.inner.armed
    }

    /// Time's own commands run first, each as a commit of its own, so that a later refusal does not undo them.
    async fn prepare(&mut self) -> Result<(), Refusal> {
        loop {
            let (now, marks) = self.goal.update(&mut self.inner).await?;
            (self.now, self.has_written) = (now, false);
            let outcome = self.pass_time(marks);
            if self.conclude(outcome).await?.is_some() {
                return Ok(());
            }
        }
    }

    fn pass_time(&mut self, marks: Marks) -> Decided<()> {
        let (goal, now) = (self.goal, self.now);
        if self.inner.marks != Some(marks) {
            // Alone, a daemon loads a goal only when it could not serve it until now.
            let served_since = if goal.shared.is_shared() { marks.served_since } else { now };
            let disturbance = self.inner.marks.map_or(Marks::after_outage(served_since), |dealt| marks.since(dealt));
            self.attempt(&goal.shared.daemon, |tx| timers::ride_out(tx, disturbance))?;
            (self.inner.marks, self.inner.rode_out_at) = (Some(marks), goal.submitted());
        }
        if self.state().and_then(timers::next_deadline).is_some_and(|deadline| deadline <= now) {
            self.attempt(&goal.shared.daemon, timers::advance)?;
        }
        Ok(())
    }

    async fn decide<T>(
        &mut self,
        caller: &Caller,
        mut command: impl FnMut(&mut Tx) -> Decided<T>,
    ) -> Result<T, Refusal> {
        loop {
            let outcome = self.attempt(caller, &mut command);
            if let Some(answer) = self.conclude(outcome).await? {
                return Ok(answer);
            }
            // What was loaded may be newer than the rest of the state, which must then follow.
            if self.goal.is_behind() {
                self.prepare().await?;
            }
        }
    }

    /// `None` if the command asked for closed records, and can now be tried again.
    async fn conclude<T>(&mut self, outcome: Decided<T>) -> Result<Option<T>, Refusal> {
        match outcome {
            Ok(answer) => Ok(Some(answer)),
            Err(Stop::Refused(refusal)) => Err(*refusal),
            Err(Stop::Load(keys)) => Ok(self.load_closed(keys).await.map(|()| None)?),
        }
    }

    fn attempt<T>(&mut self, caller: &Caller, command: impl FnOnce(&mut Tx) -> Decided<T>) -> Decided<T> {
        let (goal, inner) = (self.goal, &mut *self.inner);
        let mut state = inner.state.take().ok_or_else(|| Refusal::from(StoreError("the goal is not loaded".into())))?;
        let began = Instant::now();
        let outcome = Tx::run(&mut state, caller, self.now, command);
        inner.busy.note(began.elapsed());
        inner.state = Some(state);
        let (answer, change) = outcome?;
        let Some(change) = change else { return Ok(answer) };
        inner.must_drain = goal.shared.committer.submit(codec::commit(&goal.name, &change), inner.ledger.clone());
        if goal.shared.is_shared() {
            inner.unsynced.push_back(change);
        }
        goal.moved(inner);
        self.has_written = true;
        Ok(answer)
    }

    async fn load_closed(&mut self, keys: Vec<Key>) -> Result<(), StoreError> {
        let (position, records) = self.goal.read_closed(keys).await?;
        if let Some(state) = &mut self.inner.state {
            records.into_iter().for_each(|(key, record)| state.remember(key, record));
        }
        self.goal.hear(position);
        Ok(())
    }
}
