//! The wall clock, watched against a steady one so that steps and suspensions are noticed.

use std::time::SystemTime;

use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};

use crate::kernel::timers::Disturbance;
use crate::proto::{Duration, Timestamp};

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
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marks {
    offset: Duration,
    outages: u64,
}

impl Marks {
    pub fn since(self, earlier: Self) -> Disturbance {
        Disturbance { step: self.offset + -earlier.offset, outage: self.outages != earlier.outages }
    }

    /// For a goal that is being loaded, whose holders could not renew until now.
    pub fn before_an_outage(self) -> Self {
        Self { outages: self.outages.wrapping_sub(1), ..self }
    }
}

pub struct Clock {
    read: Box<dyn Fn() -> Reading + Send + Sync>,
    last: Mutex<(Timestamp, Marks)>,
}

impl Default for Clock {
    fn default() -> Self {
        Self::new(Reading::system)
    }
}

impl Clock {
    pub fn new(read: impl Fn() -> Reading + Send + Sync + 'static) -> Self {
        let Reading { wall, steady } = read();
        Self { read: Box::new(read), last: Mutex::new((steady, Marks { offset: wall - steady, outages: 0 })) }
    }

    pub fn now(&self) -> (Timestamp, Marks) {
        let (last_steady, marks) = &mut *self.last.lock();
        let Reading { wall, steady } = (self.read)();
        marks.outages += u64::from(steady - *last_steady > OUTAGE);
        if ((wall - steady).millis() - marks.offset.millis()).abs() > SMALLEST_STEP.millis() {
            marks.offset = wall - steady;
        }
        *last_steady = steady;
        (wall, *marks)
    }
}
