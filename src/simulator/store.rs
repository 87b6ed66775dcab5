//! A store in memory that fails in every way that the trait allows. Each commit that it keeps is audited.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use parking_lot::Mutex;

use super::audit::Audit;
use super::dice::{one_in, pick};
use super::nature::{Nature, sleep_ms};
use crate::proto::{Duration, Timestamp};
use crate::store::*;

const BOOKING: Duration = Duration::from_millis(10);
/// A daemon that has not beaten for this long is not serving.
const SILENCE_MS: i64 = 1_000;

type Listener = Arc<dyn Fn(News) + Send + Sync>;

/// What outlives a crash.
#[derive(Default)]
pub struct Disk {
    books: BTreeMap<String, Book>,
    /// By daemon, as are the listeners.
    beats: BTreeMap<usize, Beat>,
    listeners: BTreeMap<usize, Listener>,
}

/// One goal.
#[derive(Default)]
pub struct Book {
    records: BTreeMap<Bytes, Value>,
    commits: Vec<Commit>,
    compacted_to: u64,
    booked_until: Timestamp,
    pub audit: Audit,
}

impl Disk {
    pub fn book(&mut self, goal: &str) -> &mut Book {
        self.books.entry(goal.to_owned()).or_default()
    }
}

impl Book {
    pub fn position(&self) -> u64 {
        self.commits.len() as u64
    }

    fn closed(&self, key: &Bytes) -> Option<Bytes> {
        if let Some(Value::Closed(value)) = self.records.get(key) { Some(value.clone()) } else { None }
    }

    fn snapshot(&self) -> Snapshot {
        let open = self.records.iter().filter_map(|(key, value)| match value {
            Value::Open(value) => Some((key.clone(), value.clone())),
            _ => None,
        });
        let mut records: Vec<_> = open.collect();
        fastrand::shuffle(&mut records);
        Snapshot { position: self.position(), records }
    }

    /// With the entries that compaction took.
    pub fn log(&self, after: u64) -> impl Iterator<Item = (u64, Bytes)> {
        let logged = self.commits.iter().skip(after as usize).filter(|commit| !commit.entry.is_empty());
        logged.map(|commit| (commit.position, commit.entry.clone()))
    }
}

/// One daemon's connection, from its start to its crash.
#[derive(Clone)]
pub struct Link {
    disk: Arc<Mutex<Disk>>,
    nature: Arc<Nature>,
    daemon: usize,
    is_shared: bool,
    is_cut: Arc<AtomicBool>,
    has_booked: Arc<AtomicBool>,
}

impl Link {
    pub fn new(disk: Arc<Mutex<Disk>>, nature: Arc<Nature>, daemon: usize, is_shared: bool) -> Self {
        Self { disk, nature, daemon, is_shared, is_cut: Arc::default(), has_booked: Arc::default() }
    }

    pub fn cut(&self) {
        self.is_cut.store(true, Ordering::Relaxed);
        let mut disk = self.disk.lock();
        disk.beats.remove(&self.daemon);
        disk.listeners.remove(&self.daemon);
    }

    fn check(&self, fault: &str, odds: usize) -> Result<(), StoreError> {
        let fails = self.is_cut.load(Ordering::Relaxed) || self.nature.strikes(fault, odds);
        if fails { Err(StoreError(fault.to_owned())) } else { Ok(()) }
    }

    fn read<T>(&self, read: impl FnOnce(&mut Disk) -> T) -> Result<T, StoreError> {
        self.check("a read fails", 80)?;
        Ok(read(&mut self.disk.lock()))
    }

    /// Returns the goals that were turned away.
    fn keep(&self, group: Vec<Commit>) -> Vec<String> {
        let (mut disk, mut refused) = (self.disk.lock(), Vec::new());
        let has_booked = self.has_booked.swap(false, Ordering::Relaxed);
        let mut moved = BTreeMap::new();
        for commit in group {
            let book = disk.book(&commit.goal);
            let is_booked = !has_booked && self.nature.steady() < book.booked_until;
            if refused.contains(&commit.goal) || commit.position != book.position() + 1 || is_booked {
                assert!(self.is_shared, "a daemon that is alone committed at the wrong position");
                assert!(!moved.contains_key(&commit.goal), "a group has a gap");
                refused.push(commit.goal);
                continue;
            }
            book.audit.take(&commit, self.nature.steady());
            book.records.extend(commit.writes.iter().map(|write| (write.key.clone(), write.value.clone())));
            moved.insert(commit.goal.clone(), commit.position);
            book.commits.push(commit);
        }
        for (_, listener) in disk.listeners.iter().filter(|(daemon, _)| **daemon != self.daemon) {
            for (goal, position) in moved.clone().into_iter().filter(|_| !self.nature.strikes("news is lost", 4)) {
                let listener = listener.clone();
                tokio::spawn(async move {
                    sleep_ms(pick(&[0, 2, 15])).await;
                    listener(News::Moved { goal, position });
                });
            }
        }
        refused
    }
}

impl Store for Link {
    fn commit(&self, group: Vec<Commit>) -> Result<Vec<String>, StoreError> {
        self.check("a commit fails", 50)?;
        if self.is_shared && self.nature.strikes("a commit lands after it was reported as failed", 50) {
            let link = self.clone();
            tokio::spawn(async move {
                sleep_ms(pick(&[2, 10, 200])).await;
                link.keep(group);
            });
            return Err(StoreError("the connection was lost".into()));
        }
        let refused = self.keep(group);
        self.check("a commit is kept, but reported as failed", 50).map(|()| refused)
    }

    fn closed_records(&self, goal: &str, keys: &[Bytes]) -> Result<Vec<Option<Bytes>>, StoreError> {
        Ok(self.closed_records_at(goal, keys)?.1)
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        self.is_shared.then_some(self)
    }

    fn close(&self) -> Result<(), StoreError> {
        Ok(())
    }
}

impl Reads for Link {
    fn goals(&self) -> Result<Vec<String>, StoreError> {
        Ok(self.positions(None)?.into_iter().map(|(goal, _)| goal).collect())
    }

    fn open_records(&self, goal: &str) -> Result<Snapshot, StoreError> {
        self.read(|disk| disk.book(goal).snapshot())
    }

    fn scan_closed(
        &self,
        goal: &str,
        prefix: &[u8],
        after: &[u8],
        limit: usize,
    ) -> Result<Vec<(Bytes, Bytes)>, StoreError> {
        self.read(|disk| {
            let book = disk.book(goal);
            let keys = book.records.keys().filter(|key| key.starts_with(prefix) && key[..] > *after);
            keys.filter_map(|key| Some((key.clone(), book.closed(key)?))).take(limit).collect()
        })
    }

    fn log(&self, goal: &str, after: u64, limit: usize) -> Result<Vec<(u64, Bytes)>, StoreError> {
        self.read(|disk| {
            let book = disk.book(goal);
            book.log(after.max(book.compacted_to)).take(limit).collect()
        })
    }
}

impl Upkeep for Link {
    fn compact(&self, sieve_for: SieveFor) -> Result<u64, StoreError> {
        self.check("a commit fails", 10)?;
        for book in self.disk.lock().books.values_mut().filter(|book| book.position() > 0) {
            let Sieve { log_after, keeps_closed } = sieve_for(&book.snapshot())?;
            book.records.retain(|key, value| !matches!(value, Value::Closed(value) if !keeps_closed(key, value)));
            book.compacted_to = book.compacted_to.max(log_after);
        }
        Ok(0)
    }

    fn freeze(&self) -> Result<Box<dyn Reads + '_>, StoreError> {
        Err(no_backups())
    }

    fn restore(&self, _: &BTreeMap<String, u64>, _: Pieces) -> Result<(), StoreError> {
        Err(no_backups())
    }

    fn verify(&self, _: &mut dyn FnMut(&Piece)) -> Result<Vec<String>, StoreError> {
        Err(no_backups())
    }
}

/// An import waits for the runtime from a thread of its own, which a run on one thread cannot do.
fn no_backups() -> StoreError {
    StoreError("backups are not simulated".into())
}

impl Sharing for Link {
    fn beat(&self) -> Result<Beat, StoreError> {
        let now_ms = self.nature.wall().millis();
        self.read(|disk| {
            let serving = disk.beats.values().filter(|beat| (now_ms - beat.now_ms).abs() <= SILENCE_MS);
            let served_since_ms = serving.map(|beat| beat.served_since_ms).max().unwrap_or(now_ms);
            *disk.beats.entry(self.daemon).insert_entry(Beat { now_ms, served_since_ms }).get()
        })
    }

    fn positions(&self, goals: Option<&[String]>) -> Result<Vec<(String, u64)>, StoreError> {
        self.read(|disk| {
            let books = disk.books.iter().filter(|(goal, _)| goals.is_none_or(|goals| goals.contains(goal)));
            books.map(|(goal, book)| (goal.clone(), book.position())).filter(|(_, position)| *position > 0).collect()
        })
    }

    fn changes(&self, goal: &str, after: u64) -> Result<Option<Changes>, StoreError> {
        self.read(|disk| {
            let book = disk.book(goal);
            let writes = book.commits[after as usize..].iter().flat_map(|commit| &commit.writes);
            let last: BTreeMap<_, _> = writes.map(|write| (&write.key, write.clone())).collect();
            let mut writes: Vec<_> = last.into_values().collect();
            fastrand::shuffle(&mut writes);
            (!one_in(30)).then_some(Changes { position: book.position(), writes })
        })
    }

    fn closed_records_at(&self, goal: &str, keys: &[Bytes]) -> Result<(u64, Vec<Option<Bytes>>), StoreError> {
        self.read(|disk| {
            let book = disk.book(goal);
            (book.position(), keys.iter().map(|key| book.closed(key)).collect())
        })
    }

    fn book(&self, goal: &str) -> Result<std::time::Duration, StoreError> {
        let now = self.nature.steady();
        self.read(|disk| {
            let book = disk.book(goal);
            let begins = book.booked_until.max(now);
            book.booked_until = begins + BOOKING;
            self.has_booked.store(true, Ordering::Relaxed);
            (begins - now).into()
        })
    }

    fn listen(&self, hear: Box<dyn Fn(News) + Send + Sync>) {
        self.disk.lock().listeners.insert(self.daemon, hear.into());
    }

    // Notes carry presence, which lives in the server and decides nothing here.
    fn note(&self, _: &str, _: &str, _: Option<Bytes>) {}

    fn notes(&self, _: &str, _: &str) -> Option<Vec<(String, Bytes)>> {
        Some(Vec::new())
    }
}
