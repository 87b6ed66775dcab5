//! The runner's end of the socket to a guard.

use std::future;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::guard::{self, Exit, Order, Preparation};
use super::{Ending, Interrupted, Leash};
use crate::client::{Proof, Uptime};

/// The guard needs a moment to wake, so it suspends a command this long before the proof runs out.
const SUSPEND_MARGIN: Duration = Duration::from_millis(100);

/// Passes the leash on to the guard until the guard reports.
pub(super) async fn steer(
    line: &mut UnixStream,
    mut leash: Leash,
    silent: &CancellationToken,
    preparation: Preparation,
    timeout: Duration,
    silence: Option<Duration>,
) -> Result<Ending, Interrupted> {
    let (mut reports, mut orders) = line.split();
    // If the guard is gone, a write fails and the read says so.
    let _ = orders.write_all(&Order::Prepare(Box::new(preparation)).to_line()).await;
    let mut report = Vec::new();
    let mut cut_short = None;
    let mut limit = std::pin::pin!(tokio::time::sleep(timeout));
    let mut order = match &mut leash.proof {
        Some(proof) => order_for(&proof.borrow_and_update()),
        None => Some(Order::RunUntil(Duration::MAX)),
    };
    let mut killed = false;
    let mut heartbeat = tokio::time::interval(guard::HEARTBEAT);
    heartbeat.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        if let Some(order) = order.take() {
            let _ = orders.write_all(&order.to_line()).await;
        }
        tokio::select! {
            read = reports.read_buf(&mut report) => if !read.is_ok_and(|bytes| bytes > 0) { break },
            proof = next_proof(&mut leash.proof) => order = order_for(&proof),
            _ = heartbeat.tick() => order = Some(Order::Heartbeat),
            () = &mut limit, if cut_short.is_none() => {
                cut_short = Some(Ok(Ending::TimedOut(timeout)));
                order = Some(Order::Stop);
            }
            () = silent.cancelled(), if cut_short.is_none() => {
                cut_short = Some(Ok(Ending::Silent(silence.unwrap_or_default())));
                order = Some(Order::Stop);
            }
            () = leash.stop.cancelled(), if cut_short.is_none() => {
                cut_short = Some(Err(Interrupted));
                order = Some(Order::Stop);
            }
            () = leash.lost.cancelled(), if !killed => {
                cut_short = Some(Err(Interrupted));
                order = Some(Order::Kill);
                killed = true;
            }
        }
    }
    // Ctrl-C also reaches a guard that has not yet left the terminal's process group.
    let unreported = || if leash.stop.is_cancelled() { Err(Interrupted) } else { Ok(Exit::GuardDied) };
    match serde_json::from_slice(&report).or_else(|_| unreported()) {
        Ok(Exit::RunnerFroze) => Err(Interrupted),
        exit => cut_short.unwrap_or(exit.map(Ending::Exited)),
    }
}

fn order_for(proof: &Proof) -> Option<Order> {
    match proof {
        Proof::Pending => None,
        Proof::Until(Uptime(until)) => Some(Order::RunUntil(until.saturating_sub(SUSPEND_MARGIN))),
        Proof::Lost(_) => Some(Order::RunUntil(Duration::ZERO)),
    }
}

async fn next_proof(proof: &mut Option<watch::Receiver<Proof>>) -> Proof {
    if let Some(proof) = proof
        && proof.changed().await.is_ok()
    {
        return proof.borrow_and_update().clone();
    }
    future::pending().await
}
