//! Compares what a store returns with what its history wrote. It holds about 40 bytes for each record and entry.

use std::collections::BTreeMap;

use foldhash::HashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::upkeep::dump;
use super::{Piece, Reads, StoreError, Value, Write};

/// Only this many faults are listed for a goal.
const FAULTS_PER_GOAL: usize = 20;

// These seed the hash of a value, so that the same bytes in another role do not match.
const OPEN: u64 = 1;
const CLOSED: u64 = 2;
const ENTRY: u64 = 3;

#[derive(Default)]
pub struct Audit(BTreeMap<String, History>);

/// What one goal's history says.
#[derive(Default)]
pub struct History {
    /// `None` if none of it is left.
    position: Option<u64>,
    /// By the hash of each key: the hash of its last value unless it was removed, and the position of that write.
    written: HashMap<u64, (Option<u64>, u64)>,
    /// Its oldest writes were compacted away, so it knows nothing of some records.
    pub is_partial: bool,
    faults: Vec<String>,
}

impl Audit {
    pub fn of(&mut self, goal: &str) -> &mut History {
        self.0.entry(goal.to_owned()).or_default()
    }

    pub fn compare(mut self, store: &dyn Reads, inspect: &mut dyn FnMut(&Piece)) -> Result<Vec<String>, StoreError> {
        for goal in store.goals()? {
            self.of(&goal);
        }
        let mut faults = Vec::new();
        for (goal, mut history) in self.0 {
            let check = |piece| {
                history.check(&piece);
                inspect(&piece);
                Ok(())
            };
            match store.open_records(&goal).and_then(|snapshot| dump(store, &goal, snapshot, 0, check)) {
                Ok(()) => history.note_missing(),
                Err(StoreError(unreadable)) => history.fault(unreadable),
            }
            faults.extend(history.faults.iter().map(|fault| format!("goal {goal:?}: {fault}")));
        }
        Ok(faults)
    }
}

impl History {
    pub fn reach(&mut self, position: u64) {
        self.position = Some(position);
    }

    pub fn write(&mut self, position: u64, Write { key, value, .. }: &Write) {
        let print = match value {
            Value::Open(value) => Some(xxh3_64_with_seed(value, OPEN)),
            Value::Closed(value) => Some(xxh3_64_with_seed(value, CLOSED)),
            Value::Removed => None,
        };
        self.written.insert(xxh3_64(key), (print, position));
    }

    pub fn log(&mut self, position: u64, entry: &[u8]) {
        self.written.insert(entry_key(position), (Some(xxh3_64_with_seed(entry, ENTRY)), position));
    }

    pub fn fault(&mut self, fault: String) {
        if self.faults.len() < FAULTS_PER_GOAL {
            self.faults.push(fault);
        }
    }

    fn check(&mut self, piece: &Piece) {
        let (records, role) = match piece {
            Piece::Open(records) => (records, OPEN),
            Piece::Closed(records) => (records, CLOSED),
            Piece::Goal { position, .. } => {
                if let Some(reached) = self.position.filter(|reached| reached != position) {
                    self.fault(format!("it is at position {position}, but its history ends at {reached}"));
                }
                return;
            }
            Piece::Log(entries) => {
                for (position, entry) in entries {
                    let print = xxh3_64_with_seed(entry, ENTRY);
                    self.expect(entry_key(*position), print, || format!("the log entry at position {position}"));
                }
                return;
            }
        };
        for (key, value) in records {
            self.expect(xxh3_64(key), xxh3_64_with_seed(value, role), || format!("the record {key:?}"));
        }
    }

    fn expect(&mut self, key: u64, print: u64, name: impl Fn() -> String) {
        match self.written.remove(&key) {
            Some((written, _)) if written == Some(print) => {}
            Some((_, position)) => self.fault(format!("{} is not what position {position} wrote", name())),
            None if self.is_partial => {}
            None => self.fault(format!("{} was never written", name())),
        }
    }

    fn note_missing(&mut self) {
        let mut missing: Vec<_> = self.written.drain().filter_map(|(_, (print, at))| print.and(Some(at))).collect();
        missing.sort_unstable();
        missing.dedup();
        missing.into_iter().for_each(|at| self.fault(format!("something that position {at} wrote is missing")));
    }
}

fn entry_key(position: u64) -> u64 {
    xxh3_64_with_seed(&position.to_le_bytes(), ENTRY)
}
