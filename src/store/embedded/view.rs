//! Answers reads: what is not yet in sled hides what sled holds.

use std::collections::BTreeMap;

use bytes::Bytes;
use foldhash::HashMap;
use parking_lot::{Mutex, RwLockReadGuard};

use super::error::Result;
use super::frame::{Location, Stored};
use super::heads::{Heads, Range};
use super::layout::{self, Space};
use super::reader::Reader;
use super::state::{Recent, State};
use super::tree::Tree;
use crate::store::Snapshot;

/// One read of one goal. Each takes `recent` once, and so sees the goal at one position.
pub struct View<'a> {
    goal: &'a str,
    heads: RwLockReadGuard<'a, Heads>,
    tree: Tree,
    recent: &'a Mutex<Recent>,
    journal: Reader<'a>,
}

impl<'a> View<'a> {
    pub fn new(state: &'a State, goal: &'a str) -> Self {
        let heads = state.heads.read();
        Self { goal, tree: heads.tree(), heads, recent: &state.recent, journal: Reader::new(&state.journal) }
    }

    /// Of a tree that was pinned, in place of the present one. `None` if sled has been rebuilt since.
    pub fn pinned(self, tree: Tree, recent: &'a Mutex<Recent>) -> Option<Self> {
        self.heads.is_pinned().then_some(Self { tree, recent, ..self })
    }

    pub fn open_records(mut self) -> Result<Snapshot> {
        let (position, recent) = self.recent_records(|_| true);
        let range = Range { space: Space::Open, goal: self.goal, prefix: &[], from: &[] };
        let mut records = Vec::new();
        for (key, value) in self.heads.scan(self.tree, range, usize::MAX, |key| !recent.contains_key(key))?.list() {
            records.push((Bytes::copy_from_slice(key), layout::read_open(value, &mut self.journal)?));
        }
        for (key, value) in recent {
            if let Stored::Open(location) = value {
                records.push((key, self.journal.value(location)?));
            }
        }
        Ok(Snapshot { position, records })
    }

    pub fn closed_records(mut self, keys: &[Bytes]) -> Result<Vec<Option<Bytes>>> {
        let recent: Vec<Option<Stored>> = {
            let recent = self.recent.lock();
            let newest_first = recent.batches(self.goal).rev();
            let find = |key: &Bytes| newest_first.clone().find_map(|batch| batch.records.get(key.as_ref()));
            keys.iter().map(|key| find(key).map(|record| record.value)).collect()
        };
        let unanswered = keys.iter().zip(&recent).filter(|(_, recent)| recent.is_none()).map(|(key, _)| key);
        let older = self.heads.get(Space::Closed, self.goal, unanswered)?;
        let older: HashMap<&[u8], &[u8]> = older.list().into_iter().collect();
        let answer = |(key, recent): (&Bytes, Option<Stored>)| match (recent, older.get(key.as_ref())) {
            (Some(Stored::Closed(location)), _) => self.journal.value(location).map(Some),
            (None, Some(location)) => self.journal.value(layout::parse_location(location)?).map(Some),
            _ => Ok(None),
        };
        keys.iter().zip(recent).map(answer).collect()
    }

    pub fn scan_closed(mut self, prefix: &[u8], after: &[u8], limit: usize) -> Result<Vec<(Bytes, Bytes)>> {
        let (_, recent) = self.recent_records(|key| key.starts_with(prefix) && key > after);
        let range = Range { space: Space::Closed, goal: self.goal, prefix, from: after };
        let mut found = BTreeMap::new();
        for (key, location) in
            self.heads.scan(self.tree, range, limit, |key| key > after && !recent.contains_key(key))?.list()
        {
            found.insert(Bytes::copy_from_slice(key), layout::parse_location(location)?);
        }
        for (key, value) in recent {
            if let Stored::Closed(location) = value {
                found.insert(key, location);
            }
            if found.len() > limit {
                found.pop_last();
            }
        }
        found.into_iter().map(|(key, location)| Ok((key, self.journal.value(location)?))).collect()
    }

    pub fn log(mut self, after: u64, limit: usize) -> Result<Vec<(u64, Bytes)>> {
        let mut recent: Vec<(u64, Location)> = Vec::new();
        for batch in self.recent.lock().batches(self.goal) {
            let start = batch.log.partition_point(|(position, _)| *position <= after);
            recent.extend(batch.log[start..].iter().take(limit - recent.len()));
        }
        let from = after.to_be_bytes();
        let range = Range { space: Space::Log, goal: self.goal, prefix: &[], from: &from };
        let mut found = Vec::new();
        for (position, location) in self.heads.scan(self.tree, range, limit, |position| position != from)?.list() {
            found.push((layout::parse_log_position(position)?, layout::parse_location(location)?));
        }
        let found = found.into_iter().chain(recent).take(limit);
        found.map(|(position, location)| Ok((position, self.journal.value(location)?))).collect()
    }

    /// The goal's position, and the newest value of each wanted key that sled does not have yet.
    fn recent_records(&self, wanted: impl Fn(&[u8]) -> bool) -> (u64, HashMap<Bytes, Stored>) {
        let recent = self.recent.lock();
        let records = recent.batches(self.goal).flat_map(|batch| &batch.records).filter(|(key, _)| wanted(key));
        (recent.position(self.goal), records.map(|(key, record)| (Bytes::copy_from_slice(key), record.value)).collect())
    }
}
