//! Changes to a goal that no command makes: taking back commits that were lost, and taking in other daemons'.

use super::{Change, Key, Record, Slot, State};

impl State {
    /// Takes back the last change.
    pub fn undo(&mut self, change: Change) {
        self.replay(change.position - 1, change.writes.into_iter().map(|write| (write.key, write.before)).collect());
    }

    /// Takes in the last write to each key of all the commits up to `position`.
    pub fn catch_up(&mut self, position: u64, writes: Vec<(Key, Slot)>) {
        self.replay(position, writes.into_iter().map(|(key, slot)| (key, Some(slot))).collect());
    }

    fn replay(&mut self, position: u64, mut writes: Vec<(Key, Option<Slot>)>) {
        // Records leave before others come, since one may take another's place in an index, as an agent's turns do.
        writes.sort_by_key(|(_, slot)| matches!(slot, Some(Slot::Open(_))));
        for (key, slot) in writes {
            match slot {
                Some(Slot::Open(Record::Head(head))) => self.head = *head,
                slot => drop(self.set(&key, slot)),
            }
        }
        self.position = position;
    }
}
