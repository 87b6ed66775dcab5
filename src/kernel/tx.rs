//! A command's view of a goal. It sees its own writes, and leaves no trace unless it finishes.

use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::Arc;

use super::limits::EVENTS_PER_ENTRY;
use super::record::Kind;
use super::views::peers::Touched;
use super::{Asking, Caller, Decided, Id, Key, Slot, State, Stored};
use crate::proto::{Event, EventKind, Head, LogEntry, Timestamp};

/// Those of settling one turn and beginning the next.
const USUAL_WRITES: usize = 12;

/// What one commit must make durable. The state already shows it.
#[derive(Debug)]
pub struct Change {
    pub position: u64,
    /// One for each key.
    pub writes: Vec<Write>,
    pub entry: Option<LogEntry>,
}

#[derive(Debug)]
pub struct Write {
    pub key: Key,
    pub slot: Slot,
    pub(super) before: Option<Slot>,
}

impl Write {
    /// The key held nothing. A record is opened, or a receipt stored, without a look-up only under a new id.
    pub fn is_fresh(&self) -> bool {
        match &self.before {
            Some(before) => *before == Slot::Empty,
            None => matches!(self.slot, Slot::Open(_)) || self.key.kind == Kind::Operation,
        }
    }
}

pub struct Tx<'a> {
    state: &'a mut State,
    pub(super) caller: &'a Caller,
    pub(super) now: Timestamp,
    writes: Vec<Write>,
    events: Vec<Event>,
    /// While `resume::look_now` runs, the todos whose conditions it has yet to look at.
    pub(super) pending_conditions: Option<VecDeque<Id>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Savepoint {
    head: Head,
    writes: usize,
    events: usize,
}

impl Deref for Tx<'_> {
    type Target = State;
    fn deref(&self) -> &State {
        self.state
    }
}

impl<'a> Tx<'a> {
    /// Runs `command` as one commit. If it stops, the state is as it was. If it writes nothing, there is no change.
    pub fn run<T>(
        state: &'a mut State,
        caller: &'a Caller,
        now: Timestamp,
        command: impl FnOnce(&mut Self) -> Decided<T>,
    ) -> Decided<(T, Option<Change>)> {
        let mut tx = Self {
            state,
            caller,
            now,
            writes: Vec::with_capacity(USUAL_WRITES),
            events: Vec::new(),
            pending_conditions: None,
        };
        let start = tx.savepoint();
        match command(&mut tx) {
            Ok(answer) => Ok((answer, tx.finish(start.head))),
            Err(stop) => {
                tx.roll_back(start);
                Err(stop)
            }
        }
    }

    fn finish(mut self, head_before: Head) -> Option<Change> {
        if self.head != head_before {
            let (key, slot) = (self.key::<Head>(""), Slot::Open(Head::into_record(Arc::new(self.head))));
            self.writes.push(Write { key, slot, before: Some(Slot::Open(Head::into_record(head_before.into()))) });
        }
        if self.writes.is_empty() {
            return None;
        }
        // The sort is stable, so each key keeps its first `before` and its last `slot`.
        self.writes.sort_by(|a, b| a.key.cmp(&b.key));
        self.writes.dedup_by(|later, earlier| {
            let same = later.key == earlier.key;
            if same {
                std::mem::swap(&mut later.slot, &mut earlier.slot);
            }
            same
        });
        self.state.position += 1;
        let position = self.position;
        let more_events = self.events.len().saturating_sub(EVENTS_PER_ENTRY) as u32;
        self.events.truncate(EVENTS_PER_ENTRY);
        let entry = (!self.events.is_empty()).then(|| LogEntry {
            position,
            time: Some(self.now),
            actor: self.caller.name().to_owned(),
            events: self.events,
            more_events,
        });
        Some(Change { position, writes: self.writes, entry })
    }

    pub fn asking(&self) -> Asking<'_> {
        Asking { state: self.state, caller: self.caller, now: self.now }
    }

    /// Whose rows in the directory have changed since the last call, or `None` if anyone's may have. It writes nothing.
    pub fn take_touched(&mut self) -> Option<Touched> {
        self.state.touched.replace(Touched::default())
    }

    /// Undoes the cost of [`Self::take_touched`], until its next call.
    pub fn stop_noting(&mut self) {
        self.state.touched = None;
    }

    pub(super) fn savepoint(&self) -> Savepoint {
        Savepoint { head: self.head, writes: self.writes.len(), events: self.events.len() }
    }

    pub(super) fn roll_back(&mut self, to: Savepoint) {
        for write in self.writes.drain(to.writes..).rev() {
            self.state.set(&write.key, write.before);
        }
        self.events.truncate(to.events);
        self.state.head = to.head;
    }

    /// Keeps a todo out of the queue for selection while `settle` ends its lease, since it will most likely be done.
    pub(super) fn completing<T>(&mut self, todo: &str, settle: impl FnOnce(&mut Self) -> T) -> T {
        self.state.index.set_completing(&self.state.open, todo);
        let settled = settle(self);
        self.state.index.set_completing(&self.state.open, "");
        settled
    }

    /// Drops the events since `savepoint`, for a command that sums them up in one.
    pub(super) fn forget_events(&mut self, savepoint: Savepoint, kinds: &[EventKind]) {
        let later = self.events.split_off(savepoint.events);
        self.events.extend(later.into_iter().filter(|event| !kinds.contains(&event.kind())));
    }

    /// The position that this commit will have.
    pub(super) fn next_position(&self) -> u64 {
        self.position + 1
    }

    pub(super) fn head_mut(&mut self) -> &mut Head {
        &mut self.state.head
    }

    pub(super) fn next_sequence(&mut self) -> u64 {
        self.state.head.last_sequence += 1;
        self.head.last_sequence
    }

    pub(super) fn put<T: Stored>(&mut self, id: &str, record: impl Into<Arc<T>>) {
        self.write(self.key::<T>(id), Slot::Open(T::into_record(record.into())));
    }

    pub(super) fn close<T: Stored>(&mut self, id: &str, record: impl Into<Arc<T>>) {
        self.write(self.key::<T>(id), Slot::Closed(T::into_record(record.into())));
    }

    pub(super) fn remove<T: Stored>(&mut self, id: &str) {
        self.write(self.key::<T>(id), Slot::Empty);
    }

    /// Changes an open record, which starts from its default if it is missing.
    pub(super) fn update<T: Stored + Default>(&mut self, id: &str, change: impl FnOnce(&mut T)) {
        let mut record = self.get::<T>(id).map(|record| T::clone(record)).unwrap_or_default();
        change(&mut record);
        self.put::<T>(id, record);
    }

    pub(super) fn write(&mut self, key: Key, slot: Slot) {
        let before = self.state.set(&key, Some(slot.clone()));
        self.writes.push(Write { key, slot, before });
    }

    /// Adds an event to this commit's log entry, and returns it so that more can be filled in.
    pub(super) fn log(&mut self, kind: EventKind, todo: &str) -> &mut Event {
        self.events.push_mut(Event { kind: kind.into(), todo: todo.to_owned(), ..Event::default() })
    }
}

impl Event {
    pub(super) fn by(&mut self, agent: &str) -> &mut Self {
        self.agent = agent.to_owned();
        self
    }

    pub(super) fn under(&mut self, turn: &str, epoch: u64) -> &mut Self {
        (self.turn, self.epoch) = (turn.to_owned(), epoch);
        self
    }

    pub(super) fn saying(&mut self, detail: impl Into<String>) {
        self.detail = detail.into();
    }
}
