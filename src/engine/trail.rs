//! What the daemon tells its operator of the commits that it makes: counts for metrics, and events for its own log.

use std::time::Duration;

use bytes::Bytes;
use prost::Message;

use crate::proto::{LogEntry, ShortName};
use crate::store::Commit;

/// Since the daemon started.
#[derive(Clone, Copy, Debug, Default)]
pub struct Commits {
    pub count: u64,
    pub groups: u64,
    pub failures: u64,
    pub time: Duration,
    /// The last group failed, and none has been kept since.
    pub is_failing: bool,
}

impl Commits {
    pub(super) fn note_group(&mut self, count: usize, took: Duration, failed: bool) {
        (self.count, self.groups, self.time) = (self.count + count as u64, self.groups + 1, self.time + took);
        (self.failures, self.is_failing) = (self.failures + u64::from(failed), failed);
    }
}

/// Each goal with its log entry, or nothing if nobody is listening.
pub(super) fn entries(commits: &[Commit]) -> Vec<(String, Bytes)> {
    let commits = if tracing::enabled!(target: "rota::events", tracing::Level::INFO) { commits } else { &[] };
    commits.iter().map(|commit| (commit.goal.clone(), commit.entry.clone())).collect()
}

/// Leaves out each event's detail, which is an agent's own text.
pub(super) fn log(goal: &str, entry: Bytes) {
    let LogEntry { position, actor, events, .. } = LogEntry::decode(entry).unwrap_or_default();
    for event in &events {
        let [todo, agent, turn] =
            [&event.todo, &event.agent, &event.turn].map(|id| Some(id.as_str()).filter(|id| !id.is_empty()));
        tracing::info!(target: "rota::events", goal, agent, turn, todo, actor, position, "{}", event.kind().short_name());
    }
}
