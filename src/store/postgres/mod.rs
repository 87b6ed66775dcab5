//! The store that several daemons share. `docs/postgres.md` describes its tables.
//!
//! A `commit` appends one `batch` for each goal to the history, and keeps the closed records current. Open records
//! change too often for that, and are read from `checkpoints` and the history above them.

mod address;
mod batch;
mod board;
mod bookings;
mod checkpoints;
mod commit;
mod gossip;
mod pool;
mod reads;
mod schema;
#[cfg(test)]
mod tests;
mod upkeep;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use bytes::Bytes;

use self::address::Address;
use self::bookings::Bookings;
use self::checkpoints::Checkpoints;
use self::gossip::Gossip;
use self::pool::{Database, Pool};
use super::{Beat, Changes, Commit, News, Reads, Sharing, Snapshot, Store, StoreError};

/// How long to wait for a statement that does next to nothing.
const QUICK: Duration = Duration::from_secs(3);
/// A little longer than the server's own limit.
const SLOW: Duration = Duration::from_secs(65);
const READERS: usize = 4;

/// A daemon that has not beaten for this long is not serving.
const SILENCE_MS: i64 = 1_000;

pub struct PostgresStore {
    database: Arc<Database>,
    // Each kind of work has its own connections, so that it never queues behind a slower kind.
    writer: Pool,
    heart: Pool,
    checker: Pool,
    readers: Pool,
    bookings: Bookings,
    checkpoints: Checkpoints,
    gossip: Arc<Gossip>,
}

impl PostgresStore {
    /// Connects, and creates or migrates the tables. It blocks, and must not be called from async code.
    pub fn open(url: &str) -> anyhow::Result<Self> {
        let database = Database::new(Address::parse(url)?);
        let writer = Pool::new(&database, 1, SLOW);
        writer.run(schema::migrate).context("cannot use the database")?;
        if !writer.query("select where current_setting('fsync') = 'off'", &[])?.is_empty() {
            tracing::warn!("PostgreSQL runs with fsync off, so a power cut can lose acknowledged writes");
        }
        Ok(Self {
            writer,
            heart: Pool::new(&database, 1, QUICK),
            checker: Pool::new(&database, 1, QUICK),
            readers: Pool::new(&database, READERS, SLOW),
            bookings: Bookings::default(),
            checkpoints: Checkpoints::start(Pool::new(&database, 1, SLOW))?,
            gossip: Gossip::start(database.clone())?,
            database,
        })
    }

    fn stop(&self) {
        self.gossip.closed.cancel();
        self.database.reset();
        [&self.writer, &self.heart, &self.checker, &self.readers].into_iter().for_each(Pool::disconnect);
    }
}

impl Reads for PostgresStore {
    fn goals(&self) -> Result<Vec<String>, StoreError> {
        self.readers.goals()
    }

    fn open_records(&self, goal: &str) -> Result<Snapshot, StoreError> {
        let (snapshot, replayed_bytes) = reads::open_records(&self.readers, goal)?;
        self.checkpoints.loaded(goal, &snapshot, replayed_bytes);
        Ok(snapshot)
    }

    fn scan_closed(
        &self,
        goal: &str,
        prefix: &[u8],
        after: &[u8],
        limit: usize,
    ) -> Result<Vec<(Bytes, Bytes)>, StoreError> {
        self.readers.scan_closed(goal, prefix, after, limit)
    }

    fn log(&self, goal: &str, after: u64, limit: usize) -> Result<Vec<(u64, Bytes)>, StoreError> {
        self.readers.log(goal, after, limit)
    }
}

impl Store for PostgresStore {
    fn commit(&self, group: Vec<Commit>) -> Result<Vec<String>, StoreError> {
        self.commit_group(group)
    }

    fn closed_records(&self, goal: &str, keys: &[Bytes]) -> Result<Vec<Option<Bytes>>, StoreError> {
        Ok(self.closed_records_at(goal, keys)?.1)
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        Some(self)
    }

    fn close(&self) -> Result<(), StoreError> {
        self.stop();
        Ok(())
    }
}

impl Sharing for PostgresStore {
    fn beat(&self) -> Result<Beat, StoreError> {
        let row = self.heart.run(async |session| {
            let row = session.query_one(include_str!("sql/beat.sql"), &[&self.gossip.daemon, &SILENCE_MS]).await?;
            // A newer daemon may have migrated the database since this one started.
            schema::check(row.try_get(3)?)?;
            Ok(row)
        });
        let row = row.inspect_err(|_| self.database.reset())?;
        self.gossip.set_serving(row.try_get(2)?);
        Ok(Beat { now_ms: row.try_get(0)?, served_since_ms: row.try_get(1)? })
    }

    fn positions(&self, goals: Option<&[String]>) -> Result<Vec<(String, u64)>, StoreError> {
        reads::positions(if goals.is_some() { &self.checker } else { &self.readers }, goals)
    }

    fn changes(&self, goal: &str, after: u64) -> Result<Option<Changes>, StoreError> {
        reads::changes(&self.readers, goal, after)
    }

    fn closed_records_at(&self, goal: &str, keys: &[Bytes]) -> Result<(u64, Vec<Option<Bytes>>), StoreError> {
        reads::closed_records(&self.readers, goal, keys)
    }

    fn book(&self, goal: &str) -> Result<Duration, StoreError> {
        self.bookings.book(&self.readers, goal)
    }

    fn listen(&self, hear: Box<dyn Fn(News) + Send + Sync>) {
        self.gossip.hear.set(hear).ok();
    }

    fn note(&self, goal: &str, key: &str, value: Option<Bytes>) {
        self.gossip.note(goal, key, value);
    }

    fn notes(&self, goal: &str, prefix: &str) -> Option<Vec<(String, Bytes)>> {
        self.gossip.board.lock().notes(goal, prefix)
    }
}

impl Drop for PostgresStore {
    fn drop(&mut self) {
        self.stop();
    }
}
