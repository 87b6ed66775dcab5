//! A real daemon in a temporary directory, and the real command line against it.

pub mod api;
pub mod client;
mod daemon;
pub mod postgres;
mod process;
mod sandbox;
pub mod team;

use std::time::{Duration, Instant};

pub use {
    daemon::Daemon,
    postgres::Postgres,
    process::Run,
    process::{Process, process_state, write_script},
    rustix::process::Signal,
    sandbox::Sandbox,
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

pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("it never happened")
}

/// Runs `act` for each item on a thread of its own, all starting together.
pub fn at_once<I: Sync, T: Send>(items: &[I], act: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let start = std::sync::Barrier::new(items.len());
    let run = |item| {
        start.wait();
        act(item)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.iter().map(|item| scope.spawn(move || run(item))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

pub fn setting(name: &str) -> Option<u64> {
    Some(std::env::var(name).ok()?.parse().unwrap())
}

/// The one in `ROTA_SEED`, or random ones for `ROTA_FUZZ_SECONDS`, or else the first few.
pub fn seeds(quick: u64) -> Box<dyn Iterator<Item = u64>> {
    let began = Instant::now();
    match (setting("ROTA_SEED"), setting("ROTA_FUZZ_SECONDS")) {
        (Some(seed), _) => Box::new(std::iter::once(seed)),
        (_, Some(seconds)) => {
            Box::new((fastrand::u64(..1 << 40)..).take_while(move |_| began.elapsed().as_secs() < seconds))
        }
        _ => Box::new(0..quick),
    }
}
