//! What a store adds when several daemons use it at once.

use std::time::Duration;

use bytes::Bytes;

use super::{StoreError, Write};

/// The net effect of some commits to one goal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    pub position: u64,
    /// At most one for each key, in any order.
    pub writes: Vec<Write>,
}

/// Times are the store's, in milliseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beat {
    pub now_ms: i64,
    /// Since then, some daemon has always been in touch with the store.
    pub served_since_ms: i64,
}

/// A prompt to look at the store. It comes late or not at all when a daemon or a connection is lost.
#[derive(Clone, Debug, PartialEq)]
pub enum News {
    /// Another daemon has brought a goal to this position.
    Moved { goal: String, position: u64 },
    /// Another daemon's note has changed.
    Noted { goal: String, key: String },
    /// Any of the other daemons' notes may have changed.
    Regrouped,
}

/// Methods that return a `Result` block.
pub trait Sharing: Send + Sync {
    /// Says that this daemon is serving, and reads the time. It must be called several times a second.
    fn beat(&self) -> Result<Beat, StoreError>;

    /// The position of each of these goals that has a commit, or with `None` of every goal.
    fn positions(&self, goals: Option<&[String]>) -> Result<Vec<(String, u64)>, StoreError>;

    /// All that was written above `after`, which is a position that this store has returned or acknowledged last in a
    /// group. `None` if the goal must be loaded instead.
    fn changes(&self, goal: &str, after: u64) -> Result<Option<Changes>, StoreError>;

    /// As [`super::Store::closed_records`], with the position at which they were read.
    fn closed_records_at(&self, goal: &str, keys: &[Bytes]) -> Result<(u64, Vec<Option<Bytes>>), StoreError>;

    /// Books a moment in which other daemons' commits to the goal are turned away, and says how long until it begins.
    fn book(&self, goal: &str) -> Result<Duration, StoreError>;

    /// Has `hear` called with all news from now on. Only the first call counts.
    fn listen(&self, hear: Box<dyn Fn(News) + Send + Sync>);

    /// Shows a few bytes to the other daemons for as long as this one is serving. `None` takes them down.
    fn note(&self, goal: &str, key: &str, value: Option<Bytes>);

    /// The other daemons' notes on a goal whose keys start with `prefix`. `None` until all of them are known.
    fn notes(&self, goal: &str, prefix: &str) -> Option<Vec<(String, Bytes)>>;
}
