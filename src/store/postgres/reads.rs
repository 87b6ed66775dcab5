//! Each read is one statement, and so sees one moment of the database.

use bytes::Bytes;
use tokio_postgres::Row;

use super::batch::{self, Entries, Writes};
use super::pool::Pool;
use crate::store::{Changes, Reads, Snapshot, StoreError, Value};

/// A daemon that is further behind than this many commits loads the goal instead.
const LONGEST_CATCH_UP: i64 = 50_000;

/// The goal in a row's first column.
pub fn name(row: &Row) -> Result<String, StoreError> {
    String::from_utf8(row.try_get(0)?).map_err(|error| StoreError(format!("a goal's name cannot be read: {error}")))
}

pub fn number(row: &Row, column: usize) -> Result<u64, StoreError> {
    Ok(row.try_get::<_, i64>(column)? as u64)
}

fn bytes(row: &Row, column: usize) -> Result<Bytes, StoreError> {
    Ok(Bytes::copy_from_slice(row.try_get(column)?))
}

fn bigint(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

pub fn positions(pool: &Pool, goals: Option<&[String]>) -> Result<Vec<(String, u64)>, StoreError> {
    let rows = match goals {
        Some(goals) => {
            let goals: Vec<_> = goals.iter().map(String::as_bytes).collect();
            pool.query("select goal, position from rota.goals where goal = any($1)", &[&goals])?
        }
        None => pool.query("select goal, position from rota.goals order by goal", &[])?,
    };
    rows.iter().map(|row| Ok((name(row)?, number(row, 1)?))).collect()
}

/// Also says how many bytes of history had to be replayed.
pub fn open_records(pool: &Pool, goal: &str) -> Result<(Snapshot, usize), StoreError> {
    const SQL: &str = "
        with newest as (select coalesce(max(position), 0) as position from rota.checkpoints where goal = $1)
        select position, null, writes from rota.checkpoints where goal = $1 and position = (table newest)
        union all
        select position, previous, writes from rota.history where goal = $1 and position > (table newest)
        order by position";
    let (mut writes, mut position, mut replayed_bytes) = (Writes::default(), 0, 0);
    for row in pool.query(SQL, &[&goal.as_bytes()])? {
        let encoded: &[u8] = row.try_get(2)?;
        match row.try_get::<_, Option<i64>>(1)? {
            Some(previous) if previous as u64 != position => {
                return Err(StoreError(format!("the history of {goal:?} has a gap above position {position}")));
            }
            Some(_) => replayed_bytes += encoded.len(),
            None => {}
        }
        writes.add_encoded(encoded)?;
        position = number(&row, 0)?;
    }
    let records = writes.into_vec().into_iter().filter_map(|write| match write.value {
        Value::Open(value) => Some((write.key, value)),
        _ => None,
    });
    Ok((Snapshot { position, records: records.collect() }, replayed_bytes))
}

pub fn changes(pool: &Pool, goal: &str, after: u64) -> Result<Option<Changes>, StoreError> {
    const SQL: &str = "
        select goals.position, batch.position, batch.previous, batch.writes
        from rota.goals
        left join rota.history as batch on batch.goal = $1 and batch.position > $2 and goals.position - $2 <= $3
        where goals.goal = $1
        order by batch.position";
    let (mut writes, mut position, mut latest) = (Writes::default(), after, 0);
    for row in pool.query(SQL, &[&goal.as_bytes(), &bigint(after), &LONGEST_CATCH_UP])? {
        latest = number(&row, 0)?;
        let follows = row.try_get::<_, Option<i64>>(2)? == Some(position as i64);
        let Some(encoded) = row.try_get::<_, Option<_>>(3)?.filter(|_| follows) else { break };
        writes.add_encoded(encoded)?;
        position = number(&row, 1)?;
    }
    Ok((position == latest).then(|| Changes { position, writes: writes.into_vec() }))
}

pub fn closed_records(pool: &Pool, goal: &str, keys: &[Bytes]) -> Result<(u64, Vec<Option<Bytes>>), StoreError> {
    const SQL: &str = "
        select coalesce((select position from rota.goals where goal = $1), 0), array(
            select (select value from rota.closed where goal = $1 and key = asked.key)
            from unnest($2::bytea[]) with ordinality as asked (key, place)
            order by place
        )";
    let keys: Vec<&[u8]> = keys.iter().map(|key| &key[..]).collect();
    let row = pool.query_one(SQL, &[&goal.as_bytes(), &keys])?;
    let values: Vec<Option<Vec<u8>>> = row.try_get(1)?;
    Ok((number(&row, 0)?, values.into_iter().map(|value| value.map(Bytes::from)).collect()))
}

impl Reads for Pool {
    fn goals(&self) -> Result<Vec<String>, StoreError> {
        Ok(positions(self, None)?.into_iter().map(|(goal, _)| goal).collect())
    }

    fn open_records(&self, goal: &str) -> Result<Snapshot, StoreError> {
        Ok(open_records(self, goal)?.0)
    }

    fn scan_closed(
        &self,
        goal: &str,
        prefix: &[u8],
        after: &[u8],
        limit: usize,
    ) -> Result<Vec<(Bytes, Bytes)>, StoreError> {
        const SQL: &str = "select key, value from rota.closed where goal = $1 and key >= $2 order by key limit $3";
        let first = [after, &[0]].concat().max(prefix.to_vec());
        let rows = self.query(SQL, &[&goal.as_bytes(), &first, &bigint(limit)])?;
        let mut found =
            rows.iter().map(|row| Ok((bytes(row, 0)?, bytes(row, 1)?))).collect::<Result<Vec<_>, StoreError>>()?;
        found.retain(|(key, _)| key.starts_with(prefix));
        Ok(found)
    }

    fn log(&self, goal: &str, after: u64, limit: usize) -> Result<Vec<(u64, Bytes)>, StoreError> {
        // The first batch may begin below `after`, so its entries do not count towards the limit.
        const SQL: &str = "
            select entries
            from (
                select position, entries, entry_count,
                    sum(entry_count) filter (where previous >= $2) over (order by position) as so_far
                from rota.history
                where goal = $1 and position > $2 and entry_count > 0
                order by position
                limit $4
            ) as batch
            where coalesce(so_far - entry_count, 0) < $3::bigint
            order by position";
        let mut found = Vec::new();
        for row in
            self.query(SQL, &[&goal.as_bytes(), &bigint(after), &bigint(limit), &bigint(limit.saturating_add(1))])?
        {
            let entries = batch::decode::<Entries>(row.try_get(0)?)?.list.into_iter();
            found
                .extend(entries.filter(|stored| stored.position > after).map(|stored| (stored.position, stored.entry)));
        }
        found.truncate(limit);
        Ok(found)
    }
}
