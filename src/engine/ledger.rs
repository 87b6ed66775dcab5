//! How much of one goal, as it stands in memory, is on disk. After a fault, the goal catches up and has a new ledger.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Poll, Waker};

use parking_lot::Mutex;

use crate::store::StoreError;

pub struct Ledger(Mutex<Durable>);

struct Durable {
    position: u64,
    fault: Option<Fault>,
    /// Each with the position that it waits for, so that a group wakes none of the next group's callers.
    waiting: Vec<(u64, Waker)>,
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
        Arc::new(Self(Mutex::new(Durable { position, fault: None, waiting: Vec::new() })))
    }

    /// `None` after a fault.
    pub fn durable_position(&self) -> Option<u64> {
        let durable = self.0.lock();
        durable.fault.is_none().then_some(durable.position)
    }

    pub fn reach(&self, position: u64) -> impl Future<Output = Result<(), Fault>> {
        let mut registered: Option<Waker> = None;
        poll_fn(move |context| {
            let mut durable = self.0.lock();
            if durable.position >= position {
                return Poll::Ready(Ok(()));
            }
            if let Some(fault) = &durable.fault {
                return Poll::Ready(Err(fault.clone()));
            }
            if registered.as_ref().is_none_or(|waker| !waker.will_wake(context.waker())) {
                durable.waiting.push((position, registered.insert(context.waker().clone()).clone()));
            }
            Poll::Pending
        })
    }

    pub fn advance(&self, position: u64) {
        self.change(|durable| durable.position = position);
    }

    pub fn lose(&self) {
        self.change(|durable| durable.fault = Some(Fault::Conflict { durable: durable.position }));
    }

    pub fn fail(&self, error: StoreError) {
        self.change(|durable| durable.fault = Some(Fault::Store(error)));
    }

    fn change(&self, change: impl FnOnce(&mut Durable)) {
        let mut durable = self.0.lock();
        change(&mut durable);
        let answered = if durable.fault.is_some() { u64::MAX } else { durable.position };
        let woken: Vec<_> = durable.waiting.extract_if(.., |(position, _)| *position <= answered).collect();
        drop(durable);
        woken.into_iter().for_each(|(_, waker)| waker.wake());
    }
}
