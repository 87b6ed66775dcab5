//! The owner's calls on the whole store. A pipe joins each stream to the thread that reads or writes the store.

use std::fs::File;
use std::io::{self, BufReader, BufWriter};
use std::sync::Arc;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe::{self, pipe};
use tokio::time::timeout;

use super::allowance::Resource;
use super::auth::Bearer;
use super::streams::{Outbox, Stream};
use super::wire::Requests;
use super::{Answer, Api};
use crate::engine;
use crate::kernel::limits::BACKUP_SILENCE;
use crate::kernel::{Access, Refusal, retention};
use crate::proto::*;

impl Api {
    pub async fn export_store(
        self: &Arc<Self>,
        bearer: Bearer,
        _: ExportStoreRequest,
    ) -> Answer<Stream<ExportStoreResponse>> {
        bearer.caller.check(Access::Own, "")?;
        let share = self.allowances.of(&bearer.caller).take(Resource::Backups, 1)?;
        let (sender, receiver) = pipe().map_err(broken)?;
        let output = BufWriter::new(File::from(sender.into_blocking_fd().map_err(broken)?));
        Ok(self.stream(bearer, |api, mut outbox| async move {
            let _share = share;
            let export = api.engine.upkeep(|store| engine::export(store, output));
            let (contents, ()) = tokio::try_join!(export, send_all(receiver, &mut outbox))?;
            outbox.send(ExportStoreResponse { data: Vec::new(), contents: Some(contents) }).await
        }))
    }

    pub async fn import_store(
        &self,
        bearer: Bearer,
        requests: Requests<ImportStoreRequest>,
    ) -> Answer<ImportStoreResponse> {
        bearer.caller.check(Access::Own, "")?;
        let _share = self.allowances.of(&bearer.caller).take(Resource::Backups, 1)?;
        let (sender, receiver) = pipe().map_err(broken)?;
        let input = BufReader::new(File::from(receiver.into_blocking_fd().map_err(broken)?));
        let _busy = self.activity.note_stream();
        let import = async { tokio::try_join!(self.engine.import(input), receive_all(requests, sender)) };
        let (contents, ()) = tokio::select! {
            imported = import => imported?,
            refusal = self.stopped() => return Err(refusal),
        };
        Ok(ImportStoreResponse { contents: Some(contents) })
    }

    pub async fn verify_store(&self, bearer: Bearer, _: VerifyStoreRequest) -> Answer<VerifyStoreResponse> {
        bearer.caller.check(Access::Own, "")?;
        let _busy = self.activity.note_stream();
        self.engine.upkeep(engine::verify).await
    }

    pub async fn compact_store(&self, bearer: Bearer, request: CompactStoreRequest) -> Answer<CompactStoreResponse> {
        bearer.caller.check(Access::Own, "")?;
        let _busy = self.activity.note_stream();
        Ok(CompactStoreResponse { freed_bytes: self.engine.compact(retention::asked(&request)?).await? })
    }
}

async fn send_all(mut from: pipe::Receiver, outbox: &mut Outbox<ExportStoreResponse>) -> Answer<()> {
    loop {
        let mut data = Vec::with_capacity(BACKUP_CHUNK_BYTES);
        if from.read_buf(&mut data).await.map_err(broken)? == 0 {
            return Ok(());
        }
        unless_stalled(outbox.send(ExportStoreResponse { data, contents: None })).await?;
    }
}

async fn receive_all(mut requests: Requests<ImportStoreRequest>, mut to: pipe::Sender) -> Answer<()> {
    while let Some(request) = unless_stalled(requests.next()).await? {
        // The import has stopped reading, and says why.
        if to.write_all(&request.data).await.is_err() {
            break;
        }
    }
    Ok(())
}

/// Other upkeep waits for this one, so a client that has stalled is given up.
async fn unless_stalled<T>(step: impl Future<Output = Answer<T>>) -> Answer<T> {
    let stalled = |_| Refusal::new(Reason::Unavailable, format!("the client moved no data for {BACKUP_SILENCE}"));
    timeout(BACKUP_SILENCE.into(), step).await.map_err(stalled)?
}

fn broken(error: io::Error) -> Refusal {
    Refusal::new(Reason::Unavailable, format!("the daemon cannot pass the backup on: {error}"))
}
