//! Renews a lease in the background, and says for how long it is certainly held.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::{Client, Error, Retry};
use crate::proto::{Fence, RenewLeaseRequest};

/// A renewal is also how a holder learns that its lease was revoked.
const LONGEST_RENEWAL_INTERVAL: Duration = Duration::from_secs(10);

/// Time since boot. Unlike `Instant`, it counts the time that the machine slept, and means the same in every process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Uptime(pub Duration);

impl Uptime {
    pub fn now() -> Self {
        #[cfg(target_os = "linux")]
        const CLOCK: ClockId = ClockId::Boottime;
        #[cfg(not(target_os = "linux"))]
        const CLOCK: ClockId = ClockId::Monotonic;
        Self(clock_gettime(CLOCK).try_into().unwrap_or_default())
    }
}

#[derive(Clone, Debug)]
pub enum Proof {
    /// No renewal has been answered yet.
    Pending,
    /// Nobody else can hold the lease before this time. After it, that is unknown until a renewal succeeds.
    Until(Uptime),
    /// A renewal was refused.
    Lost(Error),
}

/// Renews until it is dropped. Dropping it does not release the lease.
pub struct LeaseKeeper {
    proof: watch::Receiver<Proof>,
    renewals: JoinHandle<()>,
}

impl Client {
    /// Renews at once, since a contract does not say how long it was on its way. It waits out any outage.
    pub fn keep_lease(&self, goal: &str, fence: Fence) -> LeaseKeeper {
        let (report, proof) = watch::channel(Proof::Pending);
        let request = RenewLeaseRequest { goal: goal.to_owned(), fence: Some(fence), ttl: None };
        let client = self.clone();
        let renewals = tokio::spawn(async move {
            let Err(refusal) = client.renew_forever(request, &report).await;
            report.send_replace(Proof::Lost(refusal));
        });
        LeaseKeeper { proof, renewals }
    }

    async fn renew_forever(
        &self,
        request: RenewLeaseRequest,
        report: &watch::Sender<Proof>,
    ) -> Result<std::convert::Infallible, Error> {
        let mut retry = Retry::new(Duration::MAX);
        loop {
            let connection = self.connect(&mut retry).await?;
            // The daemon starts the TTL later than this, so the proof ends before the lease does.
            let sent = Uptime::now();
            match connection.call(&request).await {
                Ok(response) => {
                    let ttl = Duration::from(response.lease.and_then(|lease| lease.ttl).unwrap_or_default());
                    report.send_replace(Proof::Until(Uptime(sent.0 + ttl)));
                    retry.succeeded();
                    let interval = (ttl / 3).min(LONGEST_RENEWAL_INTERVAL);
                    tokio::time::sleep((sent.0 + interval).saturating_sub(Uptime::now().0)).await;
                }
                Err(error) => retry.pause(error).await?,
            }
        }
    }
}

impl LeaseKeeper {
    /// The present proof, and each later one.
    pub fn proof(&self) -> watch::Receiver<Proof> {
        self.proof.clone()
    }

    /// Waits until a renewal is refused.
    pub async fn lost(&self) -> Error {
        let mut proof = self.proof();
        loop {
            if let Proof::Lost(error) = &*proof.borrow_and_update() {
                return error.clone();
            }
            if proof.changed().await.is_err() {
                return Error::new(crate::proto::Reason::Unavailable, "the lease is no longer renewed");
            }
        }
    }
}

impl Drop for LeaseKeeper {
    fn drop(&mut self) {
        self.renewals.abort();
    }
}
