//! One goal. Its commands are decided one at a time in memory, and answered only once they are on disk.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::{Mutex, MutexGuard, Notify};

use super::clock::Marks;
use super::committer::{Fault, Ledger};
use super::waiters::Waiters;
use super::{Shared, codec, tasks};
use crate::kernel::{Asking, Caller, Decided, Key, Refusal, State, Stop, Tx, timers};
use crate::proto::Timestamp;
use crate::store::{Store, StoreError};

pub struct Goal {
    pub(super) name: String,
    pub(super) shared: Arc<Shared>,
    inner: Mutex<Inner>,
    /// The deadline task must look again.
    pub(super) rearm: Notify,
    pub(super) waiters: [Waiters; 2],
    /// Rises with every change, before it is durable.
    changes: AtomicU64,
}

struct Inner {
    /// Taken out while a command runs, so that one that panics leaves nothing half changed behind.
    state: Option<Box<State>>,
    ledger: Arc<Ledger>,
    /// The position of the last commit that was queued.
    submitted: u64,
    marks: Marks,
    /// When the deadline task will next wake.
    armed: Option<Timestamp>,
}

/// The goal, locked and brought up to the present.
pub(super) struct Held<'a> {
    goal: &'a Goal,
    inner: MutexGuard<'a, Inner>,
    pub now: Timestamp,
}

impl Goal {
    fn new(shared: Arc<Shared>, name: &str, state: Option<Box<State>>) -> Arc<Self> {
        let inner = Inner { state, ledger: Ledger::new(0), submitted: 0, marks: shared.clock.now().1, armed: None };
        let (rearm, waiters, changes) = Default::default();
        Arc::new(Self { name: name.to_owned(), shared, inner: Mutex::new(inner), rearm, waiters, changes })
    }

    pub(super) fn start(shared: Arc<Shared>, name: &str) -> Arc<Self> {
        let goal = Self::new(shared, name, None);
        tasks::spawn(&goal);
        goal
    }

    pub(super) fn missing(shared: Arc<Shared>, name: &str) -> Arc<Self> {
        Self::new(shared, name, Some(Box::default()))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Tells cheaply whether anything may have changed since an earlier call.
    pub fn changes(&self) -> u64 {
        self.changes.load(Ordering::Acquire)
    }

    /// Runs a command, which may be asked more than once. Whatever it answers, refusals too, rests only on facts that
    /// are on disk by the time this returns.
    pub async fn run<T>(&self, caller: &Caller, mut command: impl FnMut(&mut Tx) -> Decided<T>) -> Result<T, Refusal> {
        loop {
            let mut held = self.hold().await?;
            let answer = held.decide(caller, &mut command).await;
            let (ledger, position) = (held.inner.ledger.clone(), held.inner.submitted);
            drop(held);
            match ledger.reach(position).await {
                Ok(()) => return answer,
                Err(Fault::Conflict) => {}
                Err(Fault::Store(error)) => return Err(error.into()),
            }
        }
    }

    pub async fn read<T>(&self, caller: &Caller, mut view: impl FnMut(Asking) -> Decided<T>) -> Result<T, Refusal> {
        self.run(caller, |tx| view(tx.asking())).await
    }

    /// Time's own commands run first, each as a commit of its own, so that a later refusal does not undo them.
    pub(super) async fn hold(&self) -> Result<Held<'_>, Refusal> {
        let mut inner = self.inner.lock().await;
        match (inner.ledger.durable_position(), &mut inner.state) {
            (Some(durable), Some(state)) => state.forget_closed(durable),
            _ => self.load(&mut inner).await?,
        }
        let (now, marks) = self.shared.clock.now();
        let mut held = Held { goal: self, inner, now };
        if marks != held.inner.marks {
            let disturbance = marks.since(held.inner.marks);
            held.decide(&self.shared.daemon, |tx| timers::ride_out(tx, disturbance)).await?;
            held.inner.marks = marks;
        }
        if held.state().and_then(timers::next_deadline).is_some_and(|deadline| deadline <= now) {
            held.decide(&self.shared.daemon, timers::advance).await?;
        }
        Ok(held)
    }

    async fn load(&self, inner: &mut Inner) -> Result<(), StoreError> {
        // Commits still in flight must land, or fail, before the store is read.
        inner.ledger.reach(inner.submitted).await.ok();
        let name = self.name.clone();
        let state = self.with_store(move |store| codec::state(store.open_records(&name)?)).await?;
        (inner.ledger, inner.submitted) = (Ledger::new(state.position()), state.position());
        (inner.state, inner.marks) = (Some(Box::new(state)), self.shared.clock.now().1.before_an_outage());
        self.rearm.notify_one();
        self.changed();
        Ok(())
    }

    pub(super) async fn with_store<T: Send + 'static>(
        &self,
        read: impl FnOnce(&dyn Store) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        let store = self.shared.store.clone();
        tokio::task::spawn_blocking(move || read(&*store)).await.map_err(|error| StoreError(error.to_string()))?
    }

    /// Has every waiter look again. A commit does this by itself.
    pub fn changed(&self) {
        self.changes.fetch_add(1, Ordering::Release);
        self.waiters.iter().for_each(Waiters::stir);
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

    async fn decide<T>(
        &mut self,
        caller: &Caller,
        mut command: impl FnMut(&mut Tx) -> Decided<T>,
    ) -> Result<T, Refusal> {
        loop {
            match self.attempt(caller, &mut command) {
                Ok(answer) => return Ok(answer),
                Err(Stop::Refused(refusal)) => return Err(*refusal),
                Err(Stop::Load(keys)) => self.load_closed(keys).await?,
            }
        }
    }

    fn attempt<T>(&mut self, caller: &Caller, command: impl FnOnce(&mut Tx) -> Decided<T>) -> Decided<T> {
        let (goal, inner) = (self.goal, &mut *self.inner);
        let mut state = inner.state.take().ok_or_else(|| Refusal::from(StoreError("the goal is not loaded".into())))?;
        let outcome = Tx::run(&mut state, caller, self.now, command);
        let deadline = timers::next_deadline(&state);
        inner.state = Some(state);
        let (answer, change) = outcome?;
        let Some(change) = change else { return Ok(answer) };
        inner.submitted = change.position;
        goal.shared.committer.submit(codec::commit(&goal.name, change), inner.ledger.clone());
        if deadline.is_some_and(|deadline| inner.armed.is_none_or(|armed| deadline < armed)) {
            inner.armed = deadline;
            goal.rearm.notify_one();
        }
        goal.changed();
        Ok(answer)
    }

    async fn load_closed(&mut self, keys: Vec<Key>) -> Result<(), StoreError> {
        let name = self.goal.name.clone();
        let read = move |store: &dyn Store| {
            let values = store.closed_records(&name, &keys.iter().map(codec::key).collect::<Vec<_>>())?;
            let decode = |(key, value): (Key, Option<bytes::Bytes>)| {
                value.map(|value| codec::record(&key, &value)).transpose().map(|record| (key, record))
            };
            keys.into_iter().zip(values).map(decode).collect::<Result<Vec<_>, _>>()
        };
        let records = self.goal.with_store(read).await?;
        if let Some(state) = &mut self.inner.state {
            records.into_iter().for_each(|(key, record)| state.remember(key, record));
        }
        Ok(())
    }
}
