//! The simplest thing that does what a store does for one goal, and random work for it.

use std::collections::BTreeMap;

use bytes::Bytes;
use fastrand::Rng;

use super::{Commit, Reads, Snapshot, Store, Value, Write};

#[derive(Clone, Default)]
pub struct Oracle {
    pub position: u64,
    records: BTreeMap<Bytes, Value>,
    log: Vec<(u64, Bytes)>,
}

fn random_key(rng: &mut Rng) -> Bytes {
    let number = rng.u16(..600);
    let padding = if number.is_multiple_of(100) { 3000 } else { usize::from(number % 40) };
    [&[(number % 3 * 127) as u8, (number / 3) as u8][..], &vec![0xff; padding]].concat().into()
}

fn random_value(rng: &mut Rng) -> Bytes {
    let mut value = vec![0; [0, 10, 100, 300, 1500][rng.usize(..5)]];
    rng.fill(&mut value);
    value.into()
}

impl Oracle {
    /// Makes up the next commit, and applies it.
    pub fn advance(&mut self, goal: &str, rng: &mut Rng) -> Commit {
        // Now and then, empty the goal, so that pages go away as well as split.
        let clear = rng.u8(..100) == 0;
        let mut keys: Vec<_> = (0..rng.usize(..30)).map(|_| random_key(rng)).collect();
        keys.extend(self.records.keys().filter(|_| clear).cloned());
        keys.sort();
        keys.dedup();
        let mut writes = Vec::new();
        for key in keys {
            let value = match rng.u8(..5) {
                _ if clear => Value::Removed,
                0 | 1 => Value::Open(random_value(rng)),
                2 | 3 => Value::Closed(random_value(rng)),
                _ => Value::Removed,
            };
            let old = self.records.insert(key.clone(), value.clone());
            writes.push(Write { key, value, fresh: matches!(old, None | Some(Value::Removed)) && rng.bool() });
        }
        self.position += 1;
        let entry = random_value(rng);
        self.log.extend((!entry.is_empty()).then(|| (self.position, entry.clone())));
        Commit { goal: goal.into(), position: self.position, writes, entry }
    }

    /// Forgets the closed records that compaction would.
    #[allow(dead_code, reason = "only the conformance suite compacts")]
    pub fn sift(&mut self, keeps: fn(&[u8], &[u8]) -> bool) {
        self.records.retain(|key, value| !matches!(value, Value::Closed(value) if !keeps(key, value)));
    }

    fn closed(&self, key: &Bytes) -> Option<Bytes> {
        if let Some(Value::Closed(value)) = self.records.get(key) { Some(value.clone()) } else { None }
    }

    pub fn check_snapshot(&self, mut snapshot: Snapshot) {
        let open = |(key, value): (&Bytes, &Value)| match value {
            Value::Open(value) => Some((key.clone(), value.clone())),
            _ => None,
        };
        snapshot.records.sort();
        assert!(
            snapshot == Snapshot { position: self.position, records: self.records.iter().filter_map(open).collect() }
        );
    }

    /// Compares each kind of read.
    pub fn check(&self, store: &dyn Store, goal: &str, rng: &mut Rng) {
        let keys: Vec<_> = (0..rng.usize(..100)).map(|_| random_key(rng)).collect();
        assert!(
            store.closed_records(goal, &keys).unwrap() == keys.iter().map(|key| self.closed(key)).collect::<Vec<_>>()
        );

        self.check_scans(store, goal, rng);
    }

    pub fn check_scans(&self, store: &dyn Reads, goal: &str, rng: &mut Rng) {
        self.check_snapshot(store.open_records(goal).unwrap());

        let limit = [0, 1, 20, usize::MAX][rng.usize(..4)];
        let prefix = random_key(rng).slice(..rng.usize(..3));
        let after = if rng.bool() { random_key(rng) } else { Bytes::new() };
        let keys = self.records.keys().filter(|key| key.starts_with(&prefix) && **key > after);
        let closed: Vec<_> = keys.filter_map(|key| Some((key.clone(), self.closed(key)?))).take(limit).collect();
        assert!(store.scan_closed(goal, &prefix, &after, limit).unwrap() == closed);

        let after = rng.u64(..self.position + 2);
        let log: Vec<_> = self.log.iter().filter(|(position, _)| *position > after).take(limit).cloned().collect();
        assert!(store.log(goal, after, limit).unwrap() == log);
    }
}
