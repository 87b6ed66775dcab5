//! Moves a backup between a file and the daemon. Neither call is retried, since its input or output is used up.

use std::io::{self, Read, Write};

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::{Client, Error, Retry};
use crate::proto::*;

impl Client {
    /// Writes a backup of every goal. It is whole only if this succeeds.
    pub async fn export(&self, mut output: impl Write) -> Result<Contents, Error> {
        let connection = self.connect(&mut Retry::new(self.patience)).await?;
        let request = tokio_stream::once(ExportStoreRequest {});
        let mut responses = connection.stream(ExportStoreRequest::PATH, request).await?;
        loop {
            let ExportStoreResponse { data, contents } = connection.receive(&mut responses).await?;
            output.write_all(&data).map_err(|error| unusable("written", error))?;
            if let Some(contents) = contents {
                return output.flush().map(|()| contents).map_err(|error| unusable("written", error));
            }
        }
    }

    /// Restores all the goals of a backup, or none.
    pub async fn import(&self, mut input: impl Read + Send + 'static) -> Result<Contents, Error> {
        let connection = self.connect(&mut Retry::new(self.patience)).await?;
        let (sender, chunks) = mpsc::channel(4);
        let reading = tokio::task::spawn_blocking(move || {
            loop {
                let mut data = Vec::with_capacity(BACKUP_CHUNK_BYTES);
                let read = input.by_ref().take(BACKUP_CHUNK_BYTES as u64).read_to_end(&mut data)?;
                if read == 0 || sender.blocking_send(ImportStoreRequest { data }).is_err() {
                    return Ok(());
                }
            }
        });
        let import = async {
            let mut responses = connection.stream(ImportStoreRequest::PATH, ReceiverStream::new(chunks)).await?;
            connection.receive::<ImportStoreResponse>(&mut responses).await
        };
        tokio::select! {
            biased;
            Ok(Err(error)) = reading => Err(unusable("read", error)),
            response = import => Ok(response?.contents.unwrap_or_default()),
        }
    }
}

fn unusable(how: &str, error: io::Error) -> Error {
    Error::new(Reason::Invalid, format!("the backup cannot be {how}: {error}"))
}
