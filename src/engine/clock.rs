//! The wall clock, watched against a steady one so that steps and suspensions are noticed.
//!
//! On a shared store the time is the store's, carried forward from its last beat by the steady clock.

use std::time::SystemTime;

use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};
use tokio::sync::Notify;

use crate::kernel::timers::Disturbance;
use crate::proto::{Duration, Timestamp};
use crate::store::{Beat, StoreError};

/// How often the clock is read when nothing else reads it.
pub const TICK: Duration = Duration::from_millis(250);
/// With no reading for this long, the daemon was suspended.
const OUTAGE: Duration = Duration::from_secs(1);
const SMALLEST_STEP: Duration = Duration::from_millis(250);

/// It never steps, and runs on while the machine sleeps.
#[cfg(target_os = "linux")]
const STEADY: ClockId = ClockId::Boottime;
#[cfg(not(target_os = "linux"))]
const STEADY: ClockId = ClockId::Monotonic;

#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub wall: Timestamp,
    /// From any origin.
    pub steady: Timestamp,
}

impl Reading {
    pub fn system() -> Self {
        let steady = clock_gettime(STEADY);
        let steady = Timestamp { seconds: steady.tv_sec, nanos: steady.tv_nsec as i32 };
        Self { wall: SystemTime::now().into(), steady }
    }
}

/// All the disturbances so far. Each goal keeps the last that it has dealt with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Marks {
    /// Of the wall clock from the steady one. A step of a shared store's clock counts as an outage instead.
    offset: Duration,
    pub served_since: Timestamp,
}

impl Marks {
    /// For a goal that was just loaded, whose holders could not renew until `ended`.
    pub fn after_outage(ended: Timestamp) -> Disturbance {
        Disturbance { step: Duration::ZERO, outage_ended: Some(ended) }
    }

    pub fn since(self, earlier: Self) -> Disturbance {
        let outage_ended = (self.served_since != earlier.served_since).then_some(self.served_since);
        Disturbance { step: self.offset + -earlier.offset, outage_ended }
    }
}

pub struct Clock {
    read: Box<dyn Fn() -> Reading + Send + Sync>,
    last: Mutex<Last>,
    followed: Notify,
}

struct Last {
    /// The steady time of the last reading, or on a shared store of the last beat.
    at: Timestamp,
    marks: Marks,
    /// Of a shared store's clock from the steady one.
    store_offset: Option<Duration>,
    /// Why the last beat failed.
    fault: Option<StoreError>,
}

impl Default for Clock {
    fn default() -> Self {
        Self::new(Reading::system)
    }
}

impl Clock {
    pub fn new(read: impl Fn() -> Reading + Send + Sync + 'static) -> Self {
        let Reading { wall, steady } = read();
        let marks = Marks { offset: wall - steady, served_since: wall };
        let last = Mutex::new(Last { at: steady, marks, store_offset: None, fault: None });
        Self { read: Box::new(read), last, followed: Notify::new() }
    }

    pub fn now(&self) -> (Timestamp, Marks) {
        self.look().0
    }

    /// As [`Self::now`], once it is known whether there has been an outage.
    pub(super) async fn sure_now(&self) -> Result<(Timestamp, Marks), StoreError> {
        loop {
            let followed = self.followed.notified();
            match self.look() {
                (now, Ok(true)) => return Ok(now),
                (_, Ok(false)) => followed.await,
                (_, Err(fault)) => return Err(fault),
            }
        }
    }

    /// Also says whether the marks are up to date.
    fn look(&self) -> ((Timestamp, Marks), Result<bool, StoreError>) {
        let last = &mut *self.last.lock();
        let Reading { wall, steady } = (self.read)();
        let is_recent = steady - last.at <= OUTAGE;
        if let Some(offset) = last.store_offset {
            return ((steady + offset, last.marks), last.fault.clone().map_or(Ok(is_recent), Err));
        }
        if !is_recent {
            last.marks.served_since = wall;
        }
        if ((wall - steady).millis() - last.marks.offset.millis()).abs() > SMALLEST_STEP.millis() {
            last.marks.offset = wall - steady;
        }
        last.at = steady;
        ((wall, last.marks), Ok(true))
    }

    pub(super) fn steady(&self) -> Timestamp {
        (self.read)().steady
    }

    /// Takes the time from a shared store's answer to a beat that was sent at the steady time `sent`.
    pub(super) fn follow(&self, sent: Timestamp, beat: Result<Beat, StoreError>) -> Result<(), StoreError> {
        let (answered, mut last) = (self.steady(), self.last.lock());
        last.fault = beat.as_ref().err().cloned();
        if let Ok(Beat { now_ms, served_since_ms }) = beat {
            // The store read its clock at some time in between, so a slow answer moves the estimate least.
            let (least, most) = (Timestamp::from_millis(now_ms) - answered, Timestamp::from_millis(now_ms) - sent);
            last.store_offset = Some(last.store_offset.unwrap_or(least).max(least).min(most));
            last.marks = Marks { offset: Duration::ZERO, served_since: Timestamp::from_millis(served_since_ms) };
            last.at = sent;
        }
        drop(last);
        self.followed.notify_waiters();
        beat.map(drop)
    }

    pub(super) fn fault(&self) -> Option<StoreError> {
        self.last.lock().fault.clone()
    }
}
