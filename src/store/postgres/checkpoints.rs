//! Writes a goal's open records out now and then, so that loading it never replays much history.

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::pool::Pool;
use super::{batch, reads};
use crate::store::{Snapshot, StoreError, Value, Write};

/// A checkpoint is due once the history above the last is this many times its size, and at least the minimum.
const HISTORY_PER_CHECKPOINT: usize = 4;
const LEAST_HISTORY_BYTES: usize = 1 << 20;
const RECORDS_PER_PART: usize = 4_096;
/// A goal that finds no room here asks again with its next commit.
const QUEUED_GOALS: usize = 256;

/// How many more bytes of history this daemon may add to each goal.
type Room = Mutex<HashMap<String, usize>>;

pub struct Checkpoints {
    room: Arc<Room>,
    due: SyncSender<String>,
}

impl Checkpoints {
    /// Its thread ends when it is dropped.
    pub fn start(pool: Pool) -> std::io::Result<Self> {
        let (room, (due, queue)) = (Arc::<Room>::default(), sync_channel::<String>(QUEUED_GOALS));
        let theirs = room.clone();
        thread::Builder::new().name("rota-checkpoint".into()).spawn(move || {
            for goal in queue {
                match write(&pool, &goal) {
                    Ok(room) => drop(theirs.lock().insert(goal, room)),
                    Err(error) => tracing::warn!(%error, goal, "could not write a checkpoint"),
                }
            }
        })?;
        Ok(Self { room, due })
    }

    pub fn loaded(&self, goal: &str, snapshot: &Snapshot, replayed_bytes: usize) {
        self.room.lock().insert(goal.to_owned(), room_above(snapshot).saturating_sub(replayed_bytes));
    }

    pub fn grew(&self, goal: &str, bytes: usize) {
        let mut rooms = self.room.lock();
        let room = rooms.entry(goal.to_owned()).or_insert(LEAST_HISTORY_BYTES);
        *room = room.saturating_sub(bytes);
        if *room == 0 && self.due.try_send(goal.to_owned()).is_ok() {
            *room = LEAST_HISTORY_BYTES;
        }
    }
}

fn room_above(snapshot: &Snapshot) -> usize {
    let bytes: usize = snapshot.records.iter().map(|(key, value)| key.len() + value.len()).sum();
    LEAST_HISTORY_BYTES.max(bytes * HISTORY_PER_CHECKPOINT)
}

/// Writes one if it is due, and returns the room that is left.
fn write(pool: &Pool, goal: &str) -> Result<usize, StoreError> {
    let (snapshot, replayed_bytes) = reads::open_records(pool, goal)?;
    let room = room_above(&snapshot);
    // Another daemon has written one, or the goal has grown.
    if replayed_bytes < room / 2 {
        return Ok(room - replayed_bytes);
    }
    save(pool, goal, snapshot)?;
    Ok(room)
}

/// Replaces the goal's older checkpoints.
pub fn save(pool: &Pool, goal: &str, Snapshot { position, mut records }: Snapshot) -> Result<(), StoreError> {
    const SQL: &str = "
        with older as (delete from rota.checkpoints where goal = $1 and position < $2)
        insert into rota.checkpoints (goal, position, part, writes)
        select $1, $2, part, writes from unnest($3::bytea[]) with ordinality as parts (writes, part)
        on conflict do nothing";
    // Two daemons that save the same position must make the same parts.
    records.sort_unstable();
    let write = |(key, value): &(bytes::Bytes, bytes::Bytes)| Write {
        key: key.clone(),
        value: Value::Open(value.clone()),
        fresh: true,
    };
    let mut parts: Vec<_> =
        records.chunks(RECORDS_PER_PART).map(|part| batch::encode(part.iter().map(write))).collect();
    parts.resize(parts.len().max(1), Vec::new());
    pool.query(SQL, &[&goal.as_bytes(), &(position as i64), &parts]).map(drop)
}
