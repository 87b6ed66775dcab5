//! Brings a goal in memory back in line with the store.

use std::sync::atomic::Ordering;

use super::Goal;
use super::codec;
use super::goal::Inner;
use super::ledger::{Fault, Ledger};
use crate::store::StoreError;

impl Goal {
    /// Takes note that the store holds the goal at this position or a later one.
    pub(super) fn hear(&self, position: u64) {
        if self.heard.fetch_max(position, Ordering::AcqRel) < position && self.is_behind() {
            self.changed();
        }
    }

    pub(super) fn is_behind(&self) -> bool {
        self.heard.load(Ordering::Acquire) > self.submitted()
    }

    /// Takes in what other daemons wrote, in place of any commits here that lost to them.
    pub(super) async fn catch_up(&self, inner: &mut Inner) -> Result<(), StoreError> {
        let name = self.name.clone();
        let durable = match inner.ledger.reach(self.submitted()).await {
            Ok(()) => self.submitted(),
            Err(Fault::Conflict { durable }) if self.shared.is_shared() => {
                let name = name.clone();
                let wait = self.shared.with_sharing(move |store| store.book(&name)).await?;
                if !wait.is_zero() {
                    tokio::time::sleep(wait).await;
                }
                durable
            }
            Err(_) => return self.load(inner).await,
        };
        if inner.state.is_none() || !self.shared.is_shared() {
            return self.load(inner).await;
        }
        let heard = self.heard.load(Ordering::Acquire);
        let read =
            self.shared.with_sharing(move |store| store.changes(&name, durable)?.map(codec::changes).transpose());
        let Some((position, writes)) = read.await?.filter(|(position, _)| *position >= heard) else {
            return self.load(inner).await;
        };
        let Some(mut state) = inner.state.take() else { return Ok(()) };
        inner.unsynced.drain(..).rev().filter(|change| change.position > durable).for_each(|lost| state.undo(lost));
        if inner.rode_out_at > durable {
            inner.marks = None;
        }
        state.catch_up(position, writes);
        self.stand_on(inner, state);
        Ok(())
    }

    pub(super) async fn load(&self, inner: &mut Inner) -> Result<(), StoreError> {
        // Commits still in flight must land, or fail, before the store is read.
        inner.ledger.reach(self.submitted()).await.ok();
        let (name, heard, marks) = (self.name.clone(), self.heard.load(Ordering::Acquire), self.shared.clock.now().1);
        let state = self.shared.with_store(move |store| codec::state(store.open_records(&name)?)).await?;
        // It is lower if the database was restored.
        self.heard.compare_exchange(heard, state.position(), Ordering::AcqRel, Ordering::Acquire).ok();
        (inner.marks, inner.loaded_at) = (None, marks);
        inner.unsynced.clear();
        self.stand_on(inner, Box::new(state));
        Ok(())
    }

    fn stand_on(&self, inner: &mut Inner, state: Box<crate::kernel::State>) {
        inner.ledger = Ledger::new(state.position());
        inner.rode_out_at = 0;
        inner.state = Some(state);
        self.moved(inner);
    }
}
