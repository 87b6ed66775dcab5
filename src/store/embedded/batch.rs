//! The net effect of a run of frames that sled does not have yet.

use std::time::Instant;

use foldhash::HashMap;

use super::frame::{Location, Mark, Stored, StoredCommit};

/// Counted for each write on top of its bytes in the journal, so that a batch of tiny writes is bounded in memory too.
const WRITE_OVERHEAD_BYTES: u64 = 64;

#[derive(Default)]
pub struct Batch {
    pub goals: HashMap<String, GoalBatch>,
    pub last: Mark,
    pub weight_bytes: u64,
    /// When the first frame came, if any has.
    pub since: Option<Instant>,
}

#[derive(Default)]
pub struct GoalBatch {
    pub position: u64,
    pub records: HashMap<Box<[u8]>, Record>,
    /// Non-empty entries, by ascending position.
    pub log: Vec<(u64, Location)>,
}

pub struct Record {
    pub value: Stored,
    /// The key held nothing before this batch.
    pub fresh: bool,
}

impl Batch {
    pub fn add(&mut self, frame: Mark, commits: &[StoredCommit]) {
        for run in commits.chunk_by(|a, b| a.goal == b.goal) {
            let goal = self.goals.entry(run[0].goal.to_owned()).or_default();
            for commit in run {
                goal.add(commit);
                self.weight_bytes += WRITE_OVERHEAD_BYTES * commit.writes.len() as u64;
            }
        }
        self.weight_bytes += frame.end - frame.start;
        self.last = frame;
        self.since.get_or_insert_with(Instant::now);
    }
}

impl GoalBatch {
    fn add(&mut self, commit: &StoredCommit) {
        self.position = commit.position;
        if commit.entry.length > 0 {
            self.log.push((commit.position, commit.entry));
        }
        for write in &commit.writes {
            match (self.records.get_mut(write.key), write.value) {
                (Some(Record { fresh: true, .. }), Stored::Removed) => drop(self.records.remove(write.key)),
                (Some(record), value) => record.value = value,
                (None, value) => drop(self.records.insert(write.key.into(), Record { value, fresh: write.fresh })),
            }
        }
    }
}
