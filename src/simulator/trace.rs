//! What a run did: a digest of every commit and reply, the things that it reached, and its first failure.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{Arguments, Debug};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use tokio::time::Instant;
use xxhash_rust::xxh3::Xxh3Default;

#[derive(Default)]
pub struct Trace {
    hasher: Xxh3Default,
    is_printed: bool,
    began: Option<Instant>,
    /// When the engine last decided, and how often it has at that instant.
    decisions: (u128, usize),
    pub reached: BTreeSet<String>,
    pub commits: u64,
    pub failure: Option<String>,
}

thread_local! {
    static TRACE: RefCell<Option<Trace>> = const { RefCell::new(None) };
}

impl Trace {
    pub fn of(is_printed: bool, run: impl FnOnce()) -> Self {
        static HOOK: Once = Once::new();
        HOOK.call_once(catch_panics);
        TRACE.set(Some(Self { is_printed, ..Self::default() }));
        panic::catch_unwind(AssertUnwindSafe(run)).ok();
        TRACE.take().unwrap()
    }

    pub fn digest(&self) -> u64 {
        self.hasher.digest()
    }

    fn elapsed_ms(&mut self) -> u128 {
        self.began.get_or_insert_with(Instant::now).elapsed().as_millis()
    }
}

/// The runtime swallows a task's panic, which must fail the run all the same.
fn catch_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        TRACE.with_borrow_mut(|trace| match trace {
            Some(Trace { failure: Some(_), .. }) => {}
            Some(trace) if trace.is_printed => trace.failure = Some(panic.to_string()),
            Some(trace) => trace.failure = Some(panic.to_string().chars().take(400).collect()),
            None => report(panic),
        })
    }));
}

fn with<T>(change: impl FnOnce(&mut Trace) -> T) -> T {
    TRACE.with_borrow_mut(|trace| change(trace.as_mut().unwrap()))
}

pub fn stop_if_failed() {
    assert!(with(|trace| trace.failure.is_none()));
}

pub fn say(line: Arguments) {
    if let Some(at_ms) = with(|trace| (trace.is_printed && trace.failure.is_none()).then(|| trace.elapsed_ms())) {
        println!("{at_ms:>6} {}", without_empty_fields(&line.to_string()));
    }
}

/// Most of a message's fields hold nothing, and would bury the rest.
fn without_empty_fields(line: &str) -> String {
    let is_empty = |field: &str| ["\"\"", "[]", "None", ": 0", "false"].iter().any(|empty| field.ends_with(empty));
    let shown = line.split(", ").filter_map(|field| match field.rsplit_once('{') {
        Some((opening, first)) if is_empty(first) => Some(format!("{opening}{{")),
        _ => (!is_empty(field) || line.starts_with(field)).then(|| field.to_owned()),
    });
    shown.collect::<Vec<_>>().join(", ").replace("{, ", "{ ")
}

pub fn digest(bytes: &[u8]) {
    with(|trace| {
        let at_ms = trace.elapsed_ms();
        trace.hasher.update(&at_ms.to_le_bytes());
        trace.hasher.update(bytes);
    });
}

/// Simulated time stands still while any task runs, so a loop that never waits would hang the test.
pub fn count_decision() {
    let at_once = with(|trace| {
        let (at_ms, (last_ms, count)) = (trace.elapsed_ms(), trace.decisions);
        trace.decisions = (at_ms, if at_ms == last_ms { count + 1 } else { 1 });
        trace.decisions.1
    });
    assert!(at_once < 500, "a task spins");
}

pub fn count_commit() {
    with(|trace| trace.commits += 1);
}

pub fn reach(name: &str) {
    with(|trace| trace.reached.contains(name) || trace.reached.insert(name.to_owned()));
}

pub fn name(value: impl Debug) -> String {
    format!("{value:?}")
}
