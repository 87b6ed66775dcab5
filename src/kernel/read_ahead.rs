//! Which closed records to fetch before they are asked for. A miss holds up the whole goal for a trip to the store.

use super::record::Kind;
use super::views::contract;
use super::{Key, Record, State};
use crate::proto::{Agent, Standing};

/// A turn brings up to four records into memory, and what was fetched for it must not be pushed out first.
const RECORDS_PER_TURN: usize = 4;

impl State {
    /// Answers a [`super::Stop::Load`]. If a contract had to wait, the next ones would too.
    pub fn remember(&mut self, key: Key, record: Option<Record>) {
        if matches!(key.kind, Kind::Todo | Kind::Text) {
            self.read_ahead_at_epoch.get_or_insert(self.head.last_epoch + 1);
        }
        self.closed.insert(key, record);
    }

    pub fn should_read_ahead(&self) -> bool {
        self.read_ahead_at_epoch.is_some_and(|epoch| epoch <= self.head.last_epoch)
    }

    /// What the next contracts will show. It asks again half way through them, unless they needed nothing.
    pub fn keys_ahead(&mut self) -> Vec<Key> {
        let turns = super::closed::generation_size(self.count::<Agent>()) / RECORDS_PER_TURN;
        let next = self.index.standings.queue(Standing::Ready).todos_where(|_| true).take(turns);
        let keys: Vec<_> = next.flat_map(|todo| contract::unknown_records(self, todo)).collect();
        self.read_ahead_at_epoch = (!keys.is_empty()).then_some(self.head.last_epoch + turns as u64 / 2);
        keys
    }

    /// Takes what [`Self::keys_ahead`] named at `position`. Commands have run since, and what they wrote is newer.
    pub fn remember_ahead(&mut self, position: u64, records: Vec<(Key, Option<Record>)>) {
        if self.closed.forgotten.position <= position {
            for (key, record) in records {
                if self.closed.get(&key).is_none() {
                    self.closed.insert(key, record);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::kernel::{Caller, Tx};
    use crate::proto::{Text, Timestamp};

    fn write(state: &mut State, id: &str, text: &str) {
        let close = |tx: &mut Tx| {
            tx.close::<Text>(id, Text { text: text.into() });
            Ok(())
        };
        Tx::run(state, &Caller::daemon(), Timestamp::default(), close).unwrap();
        state.forget_closed(state.position());
    }

    #[test]
    fn what_was_fetched_never_hides_a_later_write() {
        for later_writes in 0..40 {
            let (mut state, fetched) = (State::default(), Record::Text(Arc::new(Text { text: "old".into() })));
            write(&mut state, "edited", "new");
            (0..later_writes).for_each(|number| write(&mut state, &number.to_string(), ""));
            let records = ["edited", "untouched"].map(|id| (state.key::<Text>(id), Some(fetched.clone())));
            state.remember_ahead(0, records.into());
            let text = |id| state.find::<Text>(id).ok().flatten().map(|found| found.text.as_str());
            assert_ne!(text("edited"), Some("old"));
            assert_eq!(text("untouched").is_some(), text("edited").is_some());
        }
    }
}
