//! When to try again, and when to give up.

use std::time::Duration;

use tokio::time::Instant;

use super::Error;

const FIRST_PAUSE: Duration = Duration::from_millis(10);

/// Well under the shortest lease, which is all the grace that its holder gets after a restart.
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// A daemon that was there a moment ago is probably restarting, and only it knows whether the call took effect.
const RESTART_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Retry {
    patience: Duration,
    failing_since: Option<Instant>,
    pause: Duration,
}

impl Retry {
    pub fn new(patience: Duration) -> Self {
        Self { patience, failing_since: None, pause: FIRST_PAUSE }
    }

    pub fn reached_daemon(&mut self) {
        self.patience = self.patience.max(RESTART_PATIENCE);
    }

    pub fn succeeded(&mut self) {
        *self = Self::new(self.patience);
    }

    /// Waits before the next attempt, or hands the error back if there should be none.
    pub async fn pause(&mut self, error: Error) -> Result<(), Error> {
        if !error.is_unavailable() || self.failing_since.get_or_insert_with(Instant::now).elapsed() >= self.patience {
            return Err(error);
        }
        tokio::time::sleep(self.pause).await;
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
        Ok(())
    }
}
