//! A real daemon in a temporary directory, and the real command line against it.
#![allow(dead_code, reason = "a toolbox: each test module uses a part")]

pub mod api;
mod daemon;
pub mod postgres;
mod process;
mod sandbox;
pub mod team;

use std::time::{Duration, Instant};

#[allow(unused_imports)]
pub use {
    daemon::Daemon, postgres::Postgres, process::Process, process::Run, rustix::process::Signal, sandbox::Sandbox,
};

/// Long enough for a loaded machine. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    wait_for(|| condition().then_some(()));
}

#[track_caller]
pub fn wait_for<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "the condition never held");
        std::thread::sleep((start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    }
}
