//! The runner as a presence provider, which offers the end of its latest turn's log.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::Runner;
use crate::client::Provider;
use crate::host::identity;
use crate::proto::PresenceState;
use crate::proto::report_presence_request::Output;

#[derive(Default)]
pub(super) struct LiveOutput {
    pub log: Mutex<Option<PathBuf>>,
    /// The command's token, with which a peer that read it could act as this agent.
    pub secret: OnceLock<String>,
}

impl Runner {
    pub(super) fn provide(&self, state: PresenceState) -> Provider {
        let open = identity::provider(&self.settings.goal, &self.settings.agent, "runner", state);
        let live = self.live.clone();
        self.client.provide(open, Some(Arc::new(move |max_bytes| live.read(max_bytes).unwrap_or_default())))
    }
}

impl LiveOutput {
    fn read(&self, max_bytes: u32) -> io::Result<Output> {
        let Some(path) = self.log.lock().clone() else { return Ok(Output::default()) };
        let (mut file, secret) = (File::open(path)?, self.secret.get());
        // Enough more that a token which begins before the part asked for is read whole.
        let margin = secret.map_or(0, String::len);
        let wanted = u64::from(max_bytes) + margin as u64;
        let start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(wanted)))?;
        let mut bytes = Vec::new();
        file.take(wanted).read_to_end(&mut bytes)?;
        let mut text = String::from_utf8_lossy(&bytes).into_owned();
        if let Some(secret) = secret {
            // The same length, so that the margin is still what gets cut off.
            text = text.replace(secret, &"*".repeat(margin));
        }
        Ok(Output { text, truncated: start > 0, ..Output::default() })
    }
}
