//! Fetches closed records for the kernel: when a command has asked, and ahead of that with the goal unlocked.

use std::sync::Arc;

use super::{Goal, codec};
use crate::kernel::{Key, Record, Refusal};
use crate::store::{Store, StoreError};

impl Goal {
    /// Also gives the position that a shared store was at.
    pub(super) async fn read_closed(&self, keys: Vec<Key>) -> Result<(u64, Vec<(Key, Option<Record>)>), StoreError> {
        let name = self.name.clone();
        let read = move |store: &dyn Store| {
            let encoded: Vec<_> = keys.iter().map(codec::key).collect();
            let (position, values) = match store.sharing() {
                Some(store) => store.closed_records_at(&name, &encoded)?,
                None => (0, store.closed_records(&name, &encoded)?),
            };
            let decode = |(key, value): (Key, Option<bytes::Bytes>)| {
                value.map(|value| codec::record(&key, &value)).transpose().map(|record| (key, record))
            };
            Ok((position, keys.into_iter().zip(values).map(decode).collect::<Result<Vec<_>, _>>()?))
        };
        self.shared.with_store(read).await
    }

    pub(super) async fn keep_reading_ahead(self: Arc<Self>) {
        loop {
            self.wants_read_ahead.notified().await;
            // A command that needs these records meets the same failure, and reports it.
            Box::pin(self.read_ahead()).await.ok();
        }
    }

    async fn read_ahead(&self) -> Result<(), Refusal> {
        let mut held = self.hold().await?;
        let Some(state) = held.inner.state.as_mut().filter(|state| state.should_read_ahead()) else { return Ok(()) };
        let (keys, asked_at, ledger) = (state.keys_ahead(), state.position(), held.inner.ledger.clone());
        drop(held);
        if keys.is_empty() {
            return Ok(());
        }
        let (position, records) = self.read_closed(keys).await?;
        let inner = &mut *self.hold().await?.inner;
        // With another ledger, the goal has since been reloaded or has taken in another daemon's commits.
        if let Some(state) = inner.state.as_mut().filter(|_| Arc::ptr_eq(&inner.ledger, &ledger)) {
            state.remember_ahead(asked_at, records);
            self.hear(position);
        }
        Ok(())
    }
}
