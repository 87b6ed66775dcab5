//! Turns a group of commits into the columns of one statement.

use prost::Message;

use super::PostgresStore;
use super::batch::{self, Batch};
use super::reads::name;
use crate::store::{Commit, StoreError, Value, Write};

/// One batch, ready to send.
struct Row {
    goal: String,
    position: i64,
    previous: i64,
    entry_count: i32,
    entries: Vec<u8>,
    encoded_writes: Vec<u8>,
    writes: Vec<Write>,
}

impl Row {
    fn new((goal, batch): (String, Batch)) -> Self {
        let mut writes = batch.writes.into_vec();
        writes.retain(|write| !(write.fresh && write.value == Value::Removed));
        Self {
            goal,
            position: batch.position as i64,
            previous: batch.previous as i64,
            entry_count: batch.entries.list.len() as i32,
            entries: batch.entries.encode_to_vec(),
            encoded_writes: batch::encode(writes.iter().cloned()),
            writes,
        }
    }
}

impl PostgresStore {
    pub(super) fn commit_group(&self, group: Vec<Commit>) -> Result<Vec<String>, StoreError> {
        let mut batches = Batch::of_each_goal(group);
        let mut refused: Vec<_> = batches.extract_if(.., |_, batch| !batch.in_sequence).map(|(goal, _)| goal).collect();
        let rows: Vec<_> = batches.into_iter().map(Row::new).collect();
        refused.extend(self.send(&rows)?);
        for row in rows.iter().filter(|row| !refused.contains(&row.goal)) {
            self.bookings.used(&row.goal);
            self.checkpoints.grew(&row.goal, row.encoded_writes.len());
            self.gossip.moved(&row.goal, row.position as u64);
        }
        Ok(refused)
    }

    fn send(&self, rows: &[Row]) -> Result<Vec<String>, StoreError> {
        fn column<'a, T>(rows: &'a [Row], field: impl Fn(&'a Row) -> T) -> Vec<T> {
            rows.iter().map(field).collect()
        }
        let booked: Vec<_> =
            rows.iter().filter(|row| self.bookings.holds(&row.goal)).map(|row| row.goal.as_bytes()).collect();
        let mut closed = (Vec::new(), Vec::new(), Vec::new());
        let mut not_closed = (Vec::new(), Vec::new());
        for Row { goal, writes, .. } in rows {
            for write in writes {
                match &write.value {
                    Value::Closed(value) => closed.extend([(goal.as_bytes(), &write.key[..], &value[..])]),
                    _ if write.fresh => {}
                    _ => not_closed.extend([(goal.as_bytes(), &write.key[..])]),
                }
            }
        }
        let refused = self.writer.query(
            include_str!("sql/commit.sql"),
            &[
                &column(rows, |row| row.goal.as_bytes()),
                &column(rows, |row| row.position),
                &column(rows, |row| row.previous),
                &column(rows, |row| row.entry_count),
                &column(rows, |row| &row.entries[..]),
                &column(rows, |row| &row.encoded_writes[..]),
                &booked,
                &closed.0,
                &closed.1,
                &closed.2,
                &not_closed.0,
                &not_closed.1,
            ],
        )?;
        refused.iter().map(name).collect()
    }
}
