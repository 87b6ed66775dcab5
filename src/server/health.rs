//! gRPC health, which tells a load balancer to send calls elsewhere.

use std::time::{Duration, Instant};

use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::server::{HealthReporter, health_reporter};

use super::Api;
use super::services::STANDARD_REQUEST_BYTES;
use crate::kernel::{Caller, token};
use crate::proto::SERVICES;

const LOOK_EVERY: Duration = Duration::from_millis(250);
const PROBE_EVERY: Duration = Duration::from_secs(1);

pub async fn service() -> (HealthReporter, Routes) {
    let (health, service) = health_reporter();
    set(&health, true).await;
    (health, Routes::new(service.max_decoding_message_size(STANDARD_REQUEST_BYTES)))
}

/// For the daemon as a whole, and for each service.
pub async fn set(health: &HealthReporter, is_serving: bool) {
    let status = if is_serving { ServingStatus::Serving } else { ServingStatus::NotServing };
    for name in [""].iter().chain(SERVICES) {
        health.set_service_status(name, status).await;
    }
}

/// Reports not serving while the store is lost. It never returns.
pub async fn follow(api: &Api, health: &HealthReporter) {
    let (mut is_serving, mut probed_at) = (true, Instant::now());
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        // Only a commit shows that a disk works again, and no load balancer would send one.
        if !is_serving && !api.engine.tokens().is_shared() && probed_at.elapsed() >= PROBE_EVERY {
            api.engine.tokens().run(&Caller::daemon(), token::touch).await.ok();
            probed_at = Instant::now();
        }
        if api.engine.is_serving() != is_serving {
            is_serving = !is_serving;
            set(health, is_serving).await;
        }
    }
}
