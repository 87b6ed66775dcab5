//! Whether anyone still needs a daemon that was started on demand.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::time::{Instant, sleep};

use super::Api;
use crate::kernel::Caller;

/// How many times the daemon looks for activity in one idle period.
const LOOKS: u32 = 10;

#[derive(Default)]
pub struct Activity {
    called: AtomicBool,
    /// Each open stream holds a clone.
    streams: Arc<()>,
}

impl Activity {
    pub fn note_call(&self) {
        self.called.store(true, Ordering::Relaxed);
    }

    pub fn open_streams(&self) -> usize {
        Arc::strong_count(&self.streams) - 1
    }

    /// The stream counts until the value is dropped.
    pub fn note_stream(&self) -> Arc<()> {
        self.streams.clone()
    }
}

/// Returns once there has been no call, stream or lease for the whole idle period, if there is one.
pub async fn idle(api: &Api) {
    let Some(period) = api.idle_exit else { return std::future::pending().await };
    let mut needed_at = Instant::now();
    while needed_at.elapsed() < period {
        sleep(period / LOOKS).await;
        let has_clients = api.activity.called.swap(false, Ordering::Relaxed) || api.activity.open_streams() > 0;
        if has_clients || has_leases(api).await {
            needed_at = Instant::now();
        }
    }
}

async fn has_leases(api: &Api) -> bool {
    for goal in api.engine.goals() {
        if goal.read(&Caller::daemon(), |asking| Ok(asking.state.has_leases())).await.unwrap_or(true) {
            return true;
        }
    }
    false
}
