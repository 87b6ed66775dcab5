//! One goal in memory: its open records, their indexes, and the closed records that were lately used.

use std::sync::Arc;

use foldhash::HashMap;

use super::closed::{Age, Closed};
use super::index::Index;
use super::limits::Settings;
use super::record::Kind;
use super::refusal::refuse;
use super::views::peers::Touched;
use super::{Decided, Id, Key, Record, Slot, Stop, Stored};
use crate::proto::{Agent, Cursor, Goal, Head, Lane, Lease, Todo, Turn};

#[derive(Default)]
pub struct State {
    pub(super) position: u64,
    pub(super) head: Head,
    pub(super) index: Index,
    pub(super) open: Tables,
    pub(super) closed: Closed,
    /// Unset while contracts find all that they show in memory.
    pub(super) read_ahead_at_epoch: Option<u64>,
    /// Kept only while somebody follows the directory.
    pub(super) touched: Option<Touched>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Tables([HashMap<Id, Record>; Kind::COUNT]);

impl Tables {
    pub fn get<T: Stored>(&self, id: &str) -> Option<&Arc<T>> {
        self.0[T::KIND as usize].get(id).and_then(T::from_record)
    }
}

impl State {
    pub fn restore(position: u64, records: impl IntoIterator<Item = (Key, Record)>) -> Self {
        let mut state = Self { position, ..Self::default() };
        for (key, record) in records {
            match record {
                Record::Head(head) => state.head = *head,
                record => drop(state.set(&key, Some(Slot::Open(record)))),
            }
        }
        state.closed.forgotten.newest_operation_ms = state.head.newest_operation_ms;
        state
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn exists(&self) -> bool {
        self.count::<Goal>() > 0
    }

    pub fn has_leases(&self) -> bool {
        self.count::<Lease>() > 0
    }

    /// Whether [`super::Tx::take_touched`] has news.
    pub fn has_touched(&self) -> bool {
        self.touched.as_ref().is_none_or(|touched| !touched.is_empty())
    }

    /// Bounds the cache. Records that the store has not yet committed stay, since it could not return them.
    pub fn forget_closed(&mut self, durable_position: u64) {
        let now = Age { position: self.position, newest_operation_ms: self.head.newest_operation_ms };
        self.closed.forget(now, durable_position, self.count::<Agent>());
    }

    /// The one way in which records and indexes change, for commits, undo and start-up alike.
    /// `None` stands for a key whose closed record, if any, is not in memory. Returns what the key held.
    pub(super) fn set(&mut self, key: &Key, slot: Option<Slot>) -> Option<Slot> {
        let table = &mut self.open.0[key.kind as usize];
        let (was_open, now_open) = match &slot {
            Some(Slot::Open(record)) => (table.insert(key.id.clone(), record.clone()), Some(record)),
            _ => (table.remove(&key.id), None),
        };
        if was_open.is_some() || now_open.is_some() {
            self.index.update(&self.open, &key.id, was_open.as_ref(), now_open);
        }
        if let Some(touched) = &mut self.touched {
            was_open.iter().chain(now_open).for_each(|record| touched.note(&self.open, &key.id, record));
        }
        if !key.kind.closes() {
            return Some(was_open.map_or(Slot::Empty, Slot::Open));
        }
        let before = match was_open {
            Some(record) => Some(Slot::Open(record)),
            None => self.closed.get(key).map(|record| record.cloned().map_or(Slot::Empty, Slot::Closed)),
        };
        match slot {
            Some(Slot::Open(_)) => {}
            Some(Slot::Closed(record)) => self.closed.insert(key.clone(), Some(record)),
            Some(Slot::Empty) => self.closed.insert(key.clone(), None),
            None => self.closed.remove(key),
        }
        before
    }

    pub(super) fn key<T: Stored>(&self, id: &str) -> Key {
        let outlives_goal = matches!(T::KIND, Kind::Head | Kind::Operation);
        Key { kind: T::KIND, era: if outlives_goal { 0 } else { self.head.created_position }, id: id.into() }
    }

    pub(super) fn get<T: Stored>(&self, id: &str) -> Option<&Arc<T>> {
        self.open.get(id)
    }

    pub(super) fn count<T: Stored>(&self) -> usize {
        self.open.0[T::KIND as usize].len()
    }

    /// The open records of one kind, in order of id.
    pub(super) fn all<T: Stored>(&self) -> Vec<(&Id, &Arc<T>)> {
        let table = &self.open.0[T::KIND as usize];
        let mut all: Vec<_> = table.iter().filter_map(|(id, record)| Some((id, T::from_record(record)?))).collect();
        all.sort_unstable_by_key(|(id, _)| *id);
        all
    }

    pub(super) fn open_records(&self) -> impl Iterator<Item = (Key, &Record)> {
        let era = self.head.created_position;
        let records = self.open.0.iter().flatten();
        records.map(move |(id, record)| (Key { kind: record.kind(), era, id: id.clone() }, record))
    }

    /// An open or closed record. `None` means that there is none, never that it is not in memory.
    pub(super) fn find<T: Stored>(&self, id: &str) -> Decided<Option<&Arc<T>>> {
        if let Some(open) = self.get(id) {
            return Ok(Some(open));
        }
        let key = self.key::<T>(id);
        match self.closed.get(&key) {
            Some(closed) => Ok(closed.and_then(T::from_record)),
            // The goal is being created, so the store holds nothing of it.
            None if key.era > self.position => Ok(None),
            None => Err(Stop::Load(vec![key])),
        }
    }

    /// Asks for many records at once, so that a command need not be run again for each.
    pub(super) fn require<'a, T: Stored>(&self, ids: impl IntoIterator<Item = &'a str>) -> Decided<()> {
        Stop::load(self.unknown::<T>(ids))
    }

    /// The keys of those that may be closed and are not in memory.
    pub(super) fn unknown<'a, T: Stored>(&self, ids: impl IntoIterator<Item = &'a str>) -> Vec<Key> {
        ids.into_iter().filter(|id| self.find::<T>(id).is_err()).map(|id| self.key::<T>(id)).collect()
    }

    /// The goal's own record. Access is checked before any rule runs, and that refuses a missing goal.
    pub(super) fn goal(&self) -> &Goal {
        &self.index.goal
    }

    pub(super) fn settings(&self) -> Settings {
        self.goal().policy.unwrap_or_default().into()
    }

    pub(super) fn cursor(&self) -> Cursor {
        Cursor { incarnation: self.goal().incarnation, position: self.position }
    }

    /// A command line that works as printed, whichever other goals there are.
    pub(super) fn suggest(&self, command: impl std::fmt::Display) -> String {
        format!("rota {command} --goal {}", self.goal().id)
    }

    pub(super) fn todo(&self, id: &str) -> Decided<Arc<Todo>> {
        match self.find::<Todo>(id)? {
            Some(todo) => Ok(todo.clone()),
            None => refuse!(NotFound, "there is no todo {id:?}; see `{}`", self.suggest("todo list")),
        }
    }

    pub(super) fn turn(&self, id: &str) -> Decided<Arc<Turn>> {
        match self.find::<Turn>(id)? {
            Some(turn) => Ok(turn.clone()),
            None => refuse!(NotFound, "there is no turn {id:?}; `{}` shows those begun", self.suggest("log")),
        }
    }

    pub(super) fn agent(&self, id: &str) -> Decided<&Arc<Agent>> {
        match self.get(id) {
            Some(agent) => Ok(agent),
            None => refuse!(NotFound, "there is no agent {id:?}; see `{}`", self.suggest("agent list")),
        }
    }

    pub(super) fn lane(&self, agent: &str) -> Option<&Lane> {
        self.get::<Lane>(agent).map(|lane| &**lane)
    }
}
