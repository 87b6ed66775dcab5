//! Durable storage. A store keeps opaque records and a log for each goal, and knows no rule.

mod audit;
pub mod embedded;
#[cfg(test)]
mod oracle;
pub mod postgres;
mod sharing;
mod upkeep;

use bytes::Bytes;

pub use self::embedded::EmbeddedStore;
pub use self::postgres::PostgresStore;
pub use self::sharing::{Beat, Changes, News, Sharing};
pub use self::upkeep::{KeepsClosed, Piece, Pieces, Sieve, SieveFor, Upkeep, dump};

/// Where a record lives after a write.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Returned by [`Reads::open_records`] whenever the goal is loaded.
    Open(Bytes),
    /// Read only when named, so that history costs no memory and no start-up time.
    Closed(Bytes),
    Removed,
}

/// Replaces whatever the key held, open or closed.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub key: Bytes,
    pub value: Value,
    /// The key held nothing before this write, so a store may skip removing an older value.
    pub fresh: bool,
}

/// One atomic change to one goal.
#[derive(Clone, Debug, PartialEq)]
pub struct Commit {
    pub goal: String,
    /// The goal's position after this commit. It is accepted only if the goal is at `position - 1`.
    pub position: u64,
    /// At most one for each key.
    pub writes: Vec<Write>,
    /// What [`Reads::log`] returns for this position. Empty if the commit is not worth showing.
    pub entry: Bytes,
}

/// A goal's open records as of one position. A goal that was never written is empty, at position 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub position: u64,
    /// Keys with their values, in any order.
    pub records: Vec<(Bytes, Bytes)>,
}

/// The store could not do what was asked. After a failed commit, the group may or may not have been kept.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

/// Every method blocks.
pub trait Reads {
    /// Every goal that has a commit, in order.
    fn goals(&self) -> Result<Vec<String>, StoreError>;

    fn open_records(&self, goal: &str) -> Result<Snapshot, StoreError>;

    /// Up to `limit` closed records whose keys start with `prefix` and sort above `after`, in key order.
    fn scan_closed(
        &self,
        goal: &str,
        prefix: &[u8],
        after: &[u8],
        limit: usize,
    ) -> Result<Vec<(Bytes, Bytes)>, StoreError>;

    /// Up to `limit` non-empty entries above position `after`, in order, each with its position.
    fn log(&self, goal: &str, after: u64, limit: usize) -> Result<Vec<(u64, Bytes)>, StoreError>;
}

/// Every method blocks. Reads show all that [`Store::commit`] has acknowledged, and nothing that is not yet on disk.
pub trait Store: Reads + Upkeep + Send + Sync + 'static {
    /// Makes a group of commits durable, in order. Called by one thread at a time.
    ///
    /// Returns the goals that were not at the expected position, or that another daemon has [booked](Sharing::book).
    /// None of their commits is kept.
    fn commit(&self, group: Vec<Commit>) -> Result<Vec<String>, StoreError>;

    /// One answer for each key: its value if it holds a closed record.
    fn closed_records(&self, goal: &str, keys: &[Bytes]) -> Result<Vec<Option<Bytes>>, StoreError>;

    /// `None` if this daemon has the store to itself.
    fn sharing(&self) -> Option<&dyn Sharing> {
        None
    }

    /// Finishes background work, so that the next start has nothing to replay. No call may follow.
    fn close(&self) -> Result<(), StoreError>;
}
