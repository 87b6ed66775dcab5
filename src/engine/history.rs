//! Reads that go to the store: the log, and lists of closed records.

use std::sync::Arc;

use super::{Goal, codec};
use crate::kernel::{Asking, Caller, Key, Refusal, Stored, log};
use crate::proto::{Cursor, ReadLogResponse};
use crate::store::Store;

/// A page of the log stops short of this many bytes, which is under the 4 MiB that gRPC clients accept by default.
const PAGE_BYTES: usize = 3 << 20;

impl Goal {
    pub async fn read_log(
        &self,
        caller: &Caller,
        after: Option<Cursor>,
        limit: u32,
    ) -> Result<ReadLogResponse, Refusal> {
        let (span, mut found) = loop {
            let span = self.read(caller, |asking| log::span(asking, &self.name, after, limit)).await?;
            let name = self.name.clone();
            let read = move |store: &dyn Store| store.log(&name, span.after.position, span.limit);
            let found = self.shared.with_store(read).await?;
            // Compaction takes the oldest entries, and may have done so since the span was given.
            let first = found.first().map_or(span.end + 1, |(position, _)| *position);
            let check = |asking: Asking| log::span(asking, &self.name, Some(span.after), limit);
            if first == span.after.position + 1 || self.read(caller, check).await.is_ok() {
                break (span, found);
            }
        };
        // Later entries may belong to a goal that has since taken this one's name.
        found.retain(|(position, _)| *position <= span.end);

        let (mut entries, mut bytes, mut complete) = (Vec::new(), 0, found.len() < span.limit);
        for (_, entry) in found {
            bytes += entry.len();
            if bytes > PAGE_BYTES && !entries.is_empty() {
                complete = false;
                break;
            }
            entries.push(codec::entry(entry)?);
        }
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
