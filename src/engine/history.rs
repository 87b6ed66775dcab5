//! Reads that go to the store: the log, and lists of closed records.

use std::sync::Arc;

use super::{Goal, codec};
use crate::kernel::{Asking, Caller, Key, Refusal, Stored, log};
use crate::proto::{Cursor, LogEntry, ReadLogResponse};
use crate::store::{Store, StoreError};

/// A page of the log stops short of this many bytes, which is under the 4 MiB that gRPC clients accept by default.
const PAGE_BYTES: usize = 3 << 20;
/// An entry can take a megabyte, so the store is asked for few at a time.
const ENTRIES_PER_READ: usize = 64;

impl Goal {
    pub async fn read_log(
        &self,
        caller: &Caller,
        after: Option<Cursor>,
        limit: u32,
    ) -> Result<ReadLogResponse, Refusal> {
        let (span, (entries, complete)) = loop {
            let span = self.read(caller, |asking| log::span(asking, &self.name, after, limit)).await?;
            let name = self.name.clone();
            let page = self.shared.with_store(move |store| page(store, &name, span)).await?;
            // Compaction takes the oldest entries, and may have done so since the span was given.
            let first = page.0.first().map_or(span.end + 1, |entry| entry.position);
            let is_unbroken = first == span.after.position + 1 && page.0.len() < ENTRIES_PER_READ;
            let check = |asking: Asking| log::span(asking, &self.name, Some(span.after), limit);
            if is_unbroken || self.read(caller, check).await.is_ok() {
                break (span, page);
            }
        };
        let position = entries.last().filter(|_| !complete).map_or(span.end, |last| last.position);
        Ok(ReadLogResponse { entries, cursor: Some(Cursor { position, ..span.after }) })
    }

    /// Up to `limit` closed records of the same kind as `after` and above it, in order of id.
    pub async fn scan<T: Stored + Send + Sync + 'static>(
        &self,
        after: Key,
        limit: usize,
    ) -> Result<Vec<Arc<T>>, Refusal> {
        let name = self.name.clone();
        let scan = self.shared.with_store(move |store| {
            let prefix = codec::key(&Key { id: Default::default(), ..after });
            let found = store.scan_closed(&name, &prefix, &codec::key(&after), limit)?;
            let records = found.iter().map(|(_, value)| codec::record(&after, value)).collect::<Result<Vec<_>, _>>()?;
            Ok(records.iter().filter_map(T::from_record).cloned().collect())
        });
        Ok(scan.await?)
    }
}

/// Also says whether the entries reach the end of the span.
fn page(store: &dyn Store, goal: &str, span: log::Span) -> Result<(Vec<LogEntry>, bool), StoreError> {
    let (mut entries, mut bytes, mut after) = (Vec::new(), 0, span.after.position);
    while entries.len() < span.limit {
        let asked = ENTRIES_PER_READ.min(span.limit - entries.len());
        let mut found = store.log(goal, after, asked)?;
        // Later entries may belong to a goal that has since taken this one's name.
        found.retain(|(position, _)| *position <= span.end);
        let is_last = found.len() < asked;
        for (position, entry) in found {
            (bytes, after) = (bytes + entry.len(), position);
            if bytes > PAGE_BYTES && !entries.is_empty() {
                return Ok((entries, false));
            }
            entries.push(codec::entry(entry)?);
        }
        if is_last {
            return Ok((entries, true));
        }
    }
    Ok((entries, false))
}
