//! Backups and checks read in one transaction, and a restore writes in one. Compaction takes many small steps.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::Message;

use super::batch::{self, Entries, StoredEntry, Writes};
use super::pool::Pool;
use super::reads::number;
use super::{PostgresStore, SLOW, checkpoints};
use crate::store::audit::{Audit, History};
use crate::store::upkeep::{each_closed, was_written};
use crate::store::{Piece, Pieces, Reads, Sieve, SieveFor, Snapshot, StoreError, Upkeep};

const BATCHES_PER_STEP: i64 = 256;

/// Keeps restores and compactions apart, on whichever daemons they run. It ends with the connection.
const ONE_AT_A_TIME: &str = "select pg_advisory_lock(1919906914)";

impl PostgresStore {
    fn frozen(&self) -> Result<Pool, StoreError> {
        // It locks no row, so it may wait while compaction works on another connection. The query fixes its moment.
        const SCRIPT: &str = "
            begin isolation level repeatable read read only;
            set local idle_in_transaction_session_timeout = '1h';
            select";
        Pool::session(&self.database, SLOW, SCRIPT)
    }
}

impl Upkeep for PostgresStore {
    fn freeze(&self) -> Result<Box<dyn Reads + '_>, StoreError> {
        Ok(Box::new(self.frozen()?))
    }

    fn restore(&self, expected: &BTreeMap<String, u64>, pieces: Pieces) -> Result<(), StoreError> {
        let pool = Pool::session(&self.database, SLOW, &format!("{ONE_AT_A_TIME}; begin"))?;
        let mut goal = Restoring::default();
        for piece in pieces {
            match piece? {
                Piece::Goal { name, position } => {
                    goal.finish(&pool)?;
                    goal = Restoring::begin(&pool, expected.get(&name).copied().unwrap_or(0), name, position)?;
                }
                Piece::Open(records) => goal.snapshot.records.extend(records),
                Piece::Closed(records) => goal.add_closed(&pool, &records)?,
                Piece::Log(entries) => goal.add_log(&pool, entries.last().map_or(0, |last| last.0), entries)?,
            }
        }
        goal.finish(&pool)?;
        pool.query("commit", &[]).map(drop)
    }

    fn compact(&self, sieve_for: SieveFor) -> Result<u64, StoreError> {
        let (pool, mut freed_bytes) = (Pool::session(&self.database, SLOW, ONE_AT_A_TIME)?, 0);
        for goal in pool.goals()? {
            let frozen = self.frozen()?;
            let snapshot = frozen.open_records(&goal)?;
            let (position, Sieve { log_after, keeps_closed }) = (snapshot.position, sieve_for(&snapshot)?);
            checkpoints::save(&pool, &goal, snapshot)?;
            // The writes go first, or a check would take the records that are dropped next for missing.
            freed_bytes += trim_history(&pool, &goal, log_after, position)?;
            each_closed(&frozen, &goal, |mut records| {
                records.retain(|(key, value)| !keeps_closed(key, value));
                freed_bytes += records.iter().map(|(key, value)| (key.len() + value.len()) as u64).sum::<u64>();
                drop_closed(&pool, &goal, &records)
            })?;
        }
        Ok(freed_bytes)
    }

    fn verify(&self, inspect: &mut dyn FnMut(&Piece)) -> Result<Vec<String>, StoreError> {
        let (frozen, mut audit) = (self.frozen()?, Audit::default());
        for (goal, position) in super::reads::positions(&frozen, None)? {
            let history = audit.of(&goal);
            replay(&frozen, &goal, history)?;
            // The open records name the position at which the history ends.
            history.reach(position);
        }
        audit.compare(&frozen, inspect)
    }
}

fn columns(records: &[(Bytes, Bytes)]) -> (Vec<&[u8]>, Vec<&[u8]>) {
    records.iter().map(|(key, value)| (&key[..], &value[..])).unzip()
}

/// A goal becomes a checkpoint, its closed records, and a history of log entries alone.
#[derive(Default)]
struct Restoring {
    name: String,
    snapshot: Snapshot,
    logged: u64,
}

impl Restoring {
    fn begin(pool: &Pool, expected: u64, name: String, position: u64) -> Result<Self, StoreError> {
        const SQL: &str = "
            with history as (delete from rota.history where goal = $1),
            closed as (delete from rota.closed where goal = $1),
            checkpoints as (delete from rota.checkpoints where goal = $1)
            insert into rota.goals as stored (goal, position, previous) values ($1, $2, $3)
            on conflict (goal) do update set position = excluded.position, previous = excluded.previous
            where stored.position = excluded.previous
            returning true";
        if pool.query(SQL, &[&name.as_bytes(), &(position as i64), &(expected as i64)])?.is_empty() {
            return Err(was_written(&name));
        }
        Ok(Self { name, snapshot: Snapshot { position, records: Vec::new() }, logged: 0 })
    }

    fn add_closed(&self, pool: &Pool, records: &[(Bytes, Bytes)]) -> Result<(), StoreError> {
        const SQL: &str =
            "insert into rota.closed (goal, key, value) select $1, * from unnest($2::bytea[], $3::bytea[])";
        let (keys, values) = columns(records);
        pool.query(SQL, &[&self.name.as_bytes(), &keys, &values]).map(drop)
    }

    fn add_log(&mut self, pool: &Pool, position: u64, entries: Vec<(u64, Bytes)>) -> Result<(), StoreError> {
        const SQL: &str =
            "insert into rota.history (goal, position, previous, entry_count, entries) values ($1, $2, $3, $4, $5)";
        if position <= self.logged {
            return Ok(());
        }
        let list: Vec<_> = entries.into_iter().map(|(position, entry)| StoredEntry { position, entry }).collect();
        let (previous, count) = (std::mem::replace(&mut self.logged, position) as i64, list.len() as i32);
        let entries = Entries { list }.encode_to_vec();
        pool.query(SQL, &[&self.name.as_bytes(), &(position as i64), &previous, &count, &entries]).map(drop)
    }

    fn finish(mut self, pool: &Pool) -> Result<(), StoreError> {
        if self.snapshot.position == 0 {
            return Ok(());
        }
        self.add_log(pool, self.snapshot.position, Vec::new())?;
        checkpoints::save(pool, &self.name, self.snapshot)
    }
}

/// Oldest first, deletes the batches up to `log_after`, and drops the writes of those up to `checkpoint`.
fn trim_history(pool: &Pool, goal: &str, log_after: u64, checkpoint: u64) -> Result<u64, StoreError> {
    const SQL: &str = "
        with step as (
            select position, coalesce(length(writes), 0) + length(entries) * (position <= $3)::integer as bytes
            from rota.history
            where goal = $1 and position > $2 and position <= $4
            order by position
            limit $5
        ),
        last as (select coalesce(max(position), 0) as position, coalesce(sum(bytes), 0) as bytes from step),
        deleted as (
            delete from rota.history
            where goal = $1 and position > $2 and position <= least($3, (select position from last))
        ),
        emptied as (
            update rota.history set writes = null
            where goal = $1 and position > greatest($2, $3) and position <= (select position from last)
                and writes is not null
        )
        select position, bytes from last";
    let (log_after, checkpoint) = (log_after as i64, checkpoint as i64);
    let (mut after, mut freed_bytes) = (0, 0);
    loop {
        let step = pool.query_one(SQL, &[&goal.as_bytes(), &after, &log_after, &checkpoint, &BATCHES_PER_STEP])?;
        (after, freed_bytes) = (step.try_get::<_, i64>(0)?, freed_bytes + number(&step, 1)?);
        if after == 0 {
            return Ok(freed_bytes);
        }
    }
}

/// A record that has been written again since it was read stays.
fn drop_closed(pool: &Pool, goal: &str, records: &[(Bytes, Bytes)]) -> Result<(), StoreError> {
    const SQL: &str = "
        delete from rota.closed
        where ctid = any(array(
            select (select ctid from rota.closed where (goal, key, value) = ($1, record.key, record.value))
            from unnest($2::bytea[], $3::bytea[]) as record (key, value)
        ))";
    let (keys, values) = columns(records);
    if keys.is_empty() { Ok(()) } else { pool.query(SQL, &[&goal.as_bytes(), &keys, &values]).map(drop) }
}

fn replay(pool: &Pool, goal: &str, history: &mut History) -> Result<(), StoreError> {
    const SQL: &str = "
        select position, previous, entries, writes from rota.history
        where goal = $1 and position > $2 order by position limit $3";
    let mut after = 0;
    history.is_partial = true;
    loop {
        let rows = pool.query(SQL, &[&goal.as_bytes(), &(after as i64), &BATCHES_PER_STEP])?;
        if rows.is_empty() {
            return Ok(());
        }
        for row in rows {
            let (position, previous, encoded) = (number(&row, 0)?, number(&row, 1)?, row.try_get::<_, Option<_>>(3)?);
            if after == 0 {
                history.is_partial = previous > 0 || encoded.is_none();
            } else if previous != after {
                history.fault(format!("its history has a gap above position {after}"));
            }
            let mut writes = Writes::default();
            match writes.add_encoded(encoded.unwrap_or_default()).and(batch::decode::<Entries>(row.try_get(2)?)) {
                Ok(entries) => entries.list.iter().for_each(|stored| history.log(stored.position, &stored.entry)),
                Err(error) => history.fault(format!("at position {position}, {error}")),
            }
            writes.into_vec().iter().for_each(|write| history.write(position, write));
            after = position;
        }
    }
}
