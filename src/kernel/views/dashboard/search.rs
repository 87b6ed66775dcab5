//! Finds the latest events of some kind. The log reads only forwards, so it is searched backwards in spans of positions.
//!
//! Renewals take positions and leave no entry. So spans widen across a stretch without entries, and narrow again when
//! one holds more than a read returns.

use crate::proto::{Event, EventKind, LogEntry};

const ENTRIES_PER_READ: u64 = 96;
const READS: usize = 48;

pub struct Search {
    pick: fn(&Event) -> Option<&str>,
    wanted: usize,
    /// Newest first.
    found: Vec<String>,
    /// The positions above `floor`, up to and including `top`, are still to be searched.
    floor: u64,
    top: u64,
    span: u64,
    is_narrowing: bool,
    reads: usize,
}

/// The todo that an event finished, if any.
pub fn finished(event: &Event) -> Option<&str> {
    use EventKind::*;
    matches!(event.kind(), TodoCompleted | TodoSuperseded | TodoClosed | GateApproved | GateRejected)
        .then_some(&event.todo)
}

/// The turn that an event began, if any.
pub fn begun(event: &Event) -> Option<&str> {
    (event.kind() == EventKind::TurnBegun).then_some(&event.turn)
}

impl Search {
    pub fn new(pick: fn(&Event) -> Option<&str>, wanted: usize, floor: u64, top: u64) -> Self {
        Self { pick, wanted, found: Vec::new(), floor, top, span: ENTRIES_PER_READ, is_narrowing: false, reads: 0 }
    }

    /// The position to read after, and how many entries. `None` once enough is found, or no more may be read.
    pub fn next_read(&self) -> Option<(u64, u32)> {
        (self.top > self.floor && self.found.len() < self.wanted && self.reads < READS)
            .then(|| (self.bottom(), self.span.min(ENTRIES_PER_READ) as u32))
    }

    fn bottom(&self) -> u64 {
        self.top.saturating_sub(self.span).max(self.floor)
    }

    /// Takes what that read gave, which was all up to the position `reached`.
    pub fn take(&mut self, entries: &[LogEntry], reached: u64) {
        self.reads += 1;
        if reached < self.top {
            (self.span, self.is_narrowing) = ((self.top - self.bottom()).div_ceil(2), true);
            return;
        }
        let entries = &entries[..entries.partition_point(|entry| entry.position <= self.top)];
        self.top = self.bottom();
        for entry in entries.iter().rev() {
            if self.found.len() >= self.wanted {
                self.top = entry.position;
                return;
            }
            for id in entry.events.iter().rev().filter_map(self.pick).take(self.wanted) {
                if !self.found.iter().any(|known| known == id) {
                    self.found.push(id.to_owned());
                }
            }
        }
        self.is_narrowing &= entries.is_empty();
        let span = match entries.len() as u64 {
            _ if self.is_narrowing => self.span / 2,
            0 => self.span.saturating_mul(4),
            count => self.span.saturating_mul(if count < ENTRIES_PER_READ / 4 { 2 } else { 1 }),
        };
        self.span = span.max(ENTRIES_PER_READ);
    }

    pub fn found(&self) -> Vec<&str> {
        self.found.iter().map(String::as_str).collect()
    }

    /// The `top` of a search that goes on from here, unless the log has no more.
    pub fn rest(&self) -> Option<u64> {
        (self.top > self.floor).then_some(self.top)
    }
}

#[cfg(test)]
#[test]
fn the_latest_turns_are_found_behind_any_number_of_renewals() {
    let entry = |position: u64| {
        let event = Event { kind: EventKind::TurnBegun.into(), turn: position.to_string(), ..Event::default() };
        LogEntry { position, events: vec![event], ..LogEntry::default() }
    };
    for (step, renewals) in [1, 7, 1_000].into_iter().flat_map(|step| [0, 95, 20_000, 9_000_000].map(|gap| (step, gap)))
    {
        let log: Vec<_> = (1..=5_000).map(|n| entry(n * step)).collect();
        let end = 5_000 * step + renewals;
        let mut search = Search::new(begun, 60, 0, end);
        while let Some((after, limit)) = search.next_read() {
            let rest = &log[log.partition_point(|entry| entry.position <= after)..];
            let read = &rest[..rest.len().min(limit as usize)];
            search.take(read, if read.len() < limit as usize { end } else { read[read.len() - 1].position });
        }
        let latest: Vec<_> = log.iter().rev().take(60).map(|entry| entry.position.to_string()).collect();
        assert_eq!(search.found(), latest, "{step} apart, behind {renewals}");
    }
}
