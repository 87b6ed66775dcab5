//! Ctrl-C and SIGTERM, for the commands that keep running.

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

pub struct Stop {
    pub token: CancellationToken,
    signal: Arc<OnceLock<SignalKind>>,
}

impl Stop {
    /// SIGHUP is left alone, so that `nohup` works.
    pub fn on_signal() -> Result<Self> {
        let stop = Self { token: CancellationToken::new(), signal: Arc::default() };
        for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
            let (mut signals, token, first) = (signal(kind)?, stop.token.clone(), stop.signal.clone());
            tokio::spawn(async move {
                signals.recv().await;
                first.get_or_init(|| kind);
                token.cancel();
            });
        }
        Ok(stop)
    }

    /// For a command whose 0 would say that it finished: 128 plus the signal, as in a shell, if one came.
    pub fn exit_code(&self) -> ExitCode {
        self.signal.get().map_or(ExitCode::SUCCESS, |kind| ExitCode::from(128 + kind.as_raw_value() as u8))
    }
}
