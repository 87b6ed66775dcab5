//! The closed records that are in memory: those that the store does not have yet, and those that were lately used.

use std::mem;

use foldhash::HashMap;

use super::record::Kind;
use super::{Key, Record};

const RECORDS_PER_AGENT: usize = 4;
const FEWEST_RECORDS: usize = 128;
/// A simulated run is short, and must forget too.
const MOST_RECORDS: usize = if cfg!(test) { 8 } else { 1_024 };
const TURNS: usize = 8;

#[derive(Default)]
pub struct Closed {
    /// They are the largest records and are seldom read again. Keeping them would push the rest out of the CPU's cache.
    turns: Generations,
    others: Generations,
    /// Turns aside, every record that was closed after this is still in memory, as is every receipt with a newer id.
    pub forgotten: Age,
}

/// How far a goal has come.
#[derive(Clone, Copy, Default)]
pub struct Age {
    pub position: u64,
    pub newest_operation_ms: u64,
}

/// `None` is known to hold no closed record. A key that is missing is not known.
#[derive(Default)]
struct Generations {
    young: HashMap<Key, Option<Record>>,
    old: HashMap<Key, Option<Record>>,
    /// When the old one was full.
    old_since: Age,
}

/// It goes by the agents, so that many small goals stay small.
pub fn generation_size(agents: usize) -> usize {
    MOST_RECORDS.min(FEWEST_RECORDS.max(agents * RECORDS_PER_AGENT))
}

impl Closed {
    pub fn get(&self, key: &Key) -> Option<Option<&Record>> {
        let Generations { young, old, .. } = if key.kind == Kind::Turn { &self.turns } else { &self.others };
        young.get(key).or_else(|| old.get(key)).map(Option::as_ref)
    }

    pub fn insert(&mut self, key: Key, record: Option<Record>) {
        self.holding(&key).young.insert(key, record);
    }

    pub fn remove(&mut self, key: &Key) {
        let Generations { young, old, .. } = self.holding(key);
        young.remove(key);
        old.remove(key);
    }

    fn holding(&mut self, key: &Key) -> &mut Generations {
        if key.kind == Kind::Turn { &mut self.turns } else { &mut self.others }
    }

    /// Records above `durable_position` stay, since the store could not return them.
    pub fn forget(&mut self, now: Age, durable_position: u64, agents: usize) {
        self.turns.advance(now, durable_position, TURNS);
        if let Some(Age { position, newest_operation_ms }) =
            self.others.advance(now, durable_position, generation_size(agents))
        {
            self.forgotten =
                Age { position, newest_operation_ms: newest_operation_ms.max(self.forgotten.newest_operation_ms) };
        }
    }
}

impl Generations {
    /// Drops the old generation once the young one is full, and says when it was filled.
    fn advance(&mut self, now: Age, durable_position: u64, size: usize) -> Option<Age> {
        let is_full = self.young.len() >= size || self.old.len() > (4 * size).max(MOST_RECORDS);
        (is_full && self.old_since.position <= durable_position).then(|| {
            self.old.clear();
            self.old.shrink_to(2 * size.max(self.young.len().min(MOST_RECORDS)));
            mem::swap(&mut self.old, &mut self.young);
            mem::replace(&mut self.old_since, now)
        })
    }
}
