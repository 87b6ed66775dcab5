//! Time, and whether a fault strikes.

use std::time::Duration as Span;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::dice::{one_in, pick};
use super::trace;
use crate::engine::Reading;
use crate::proto::{Duration, Timestamp};

pub const FAULTS: [&str; 15] = [
    "a request is lost",
    "a reply is lost",
    "a request is repeated",
    "an operation id is used again",
    "a daemon crashes",
    "a daemon freezes",
    "the machine sleeps",
    "the clock is stepped",
    "the store stalls",
    "a read fails",
    "a commit fails",
    "a commit is kept, but reported as failed",
    "a commit lands after it was reported as failed",
    "news is lost",
    "the store is compacted",
];

const FIRST_WALL_TIME: Timestamp = Timestamp::from_millis(1_800_000_000_000);

pub struct Nature {
    began: Instant,
    weather: Mutex<Weather>,
}

#[derive(Default)]
struct Weather {
    /// Those that can strike. A run with few kinds goes deeper into each.
    faults: Vec<&'static str>,
    is_rough: bool,
    slept: Duration,
    stepped: Duration,
}

pub async fn sleep_ms(millis: u64) {
    if millis > 0 {
        tokio::time::sleep(Span::from_millis(millis)).await;
    }
}

pub async fn wait_until(failure: &str, holds: impl Fn() -> bool) {
    for _ in 0..600 {
        if holds() {
            return;
        }
        sleep_ms(100).await;
    }
    panic!("{failure}");
}

impl Nature {
    pub fn calm() -> Self {
        Self { began: Instant::now(), weather: Mutex::default() }
    }

    pub fn roughen(&self) {
        let mut weather = self.weather.lock();
        (weather.faults, weather.is_rough) = (FAULTS.into_iter().filter(|_| !one_in(3)).collect(), true);
    }

    pub fn calm_down(&self) {
        trace::say(format_args!("faults stop"));
        let mut weather = self.weather.lock();
        (weather.faults, weather.is_rough) = (Vec::new(), false);
    }

    pub fn is_rough(&self) -> bool {
        self.weather.lock().is_rough
    }

    pub fn strikes(&self, fault: &str, odds: usize) -> bool {
        let strikes = one_in(odds) && self.weather.lock().faults.contains(&fault);
        if strikes {
            trace::reach(fault);
            trace::say(format_args!("! {fault}"));
        }
        strikes
    }

    /// One way, to the store or back.
    pub fn store_delay(&self) -> Span {
        Span::from_millis(if self.strikes("the store stalls", 300) { 1_300 } else { pick(&[0, 0, 0, 0, 1, 4]) })
    }

    pub fn read(&self) -> Reading {
        let weather = self.weather.lock();
        let passed = Duration::from(self.began.elapsed()) + weather.slept;
        Reading { wall: FIRST_WALL_TIME + passed + weather.stepped, steady: Timestamp::default() + passed }
    }

    pub fn wall(&self) -> Timestamp {
        self.read().wall
    }

    pub fn steady(&self) -> Timestamp {
        self.read().steady
    }

    /// No task runs meanwhile, as when a machine sleeps.
    pub fn skip(&self, span: Duration) {
        trace::say(format_args!("{span} passes at once"));
        let mut weather = self.weather.lock();
        weather.slept = weather.slept + span;
    }

    pub fn step_clock(&self, step: Duration) {
        trace::say(format_args!("the clock moves by {} s", step.seconds));
        let mut weather = self.weather.lock();
        weather.stepped = weather.stepped + step;
    }
}
