//! Notices that the data directory has been removed or replaced under a running daemon.

use std::time::Duration;

use super::Api;
use crate::store::embedded::{Lock, OpenError};

const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Returns once the embedded store is gone. The daemon can commit nothing then, and would only keep its port from the
/// next one. A daemon on a shared store goes on, since it needs nothing from the directory.
pub async fn lost(api: &Api, lock: &Lock) {
    if api.engine.tokens().is_shared() {
        return std::future::pending().await;
    }
    while !matches!(lock.ensure_held(), Err(OpenError::Replaced(_))) {
        tokio::time::sleep(LOOK_EVERY).await;
    }
}
