//! Fairness. A daemon that commits to a goal without pause would win every race, so one that loses books the next free
//! moment. A booking is only a time, so a daemon that dies with one delays the others by no more than its length.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::pool::Pool;
use crate::store::StoreError;

/// A booking that passed with no commit may have been too short, so the next is twice as long.
const SHORTEST: Duration = Duration::from_millis(10);
const LONGEST: Duration = Duration::from_millis(320);

struct Booking {
    ends: Instant,
    length: Duration,
    used: bool,
}

#[derive(Default)]
pub struct Bookings(Mutex<HashMap<String, Booking>>);

impl Bookings {
    pub fn book(&self, pool: &Pool, goal: &str) -> Result<Duration, StoreError> {
        // The cap keeps a clock that was set back from leaving the goal booked for long.
        const SQL: &str = "
            update rota.goals
            set booked_until = least(greatest(booked_until, clock_timestamp()), clock_timestamp() + interval '1 s')
                + make_interval(secs => $2)
            where goal = $1
            returning
                extract(epoch from booked_until - clock_timestamp())::float8,
                set_config('synchronous_commit', 'off', true)";
        let missed = |last: &&Booking| !last.used && last.ends.elapsed() < LONGEST;
        let length = self.0.lock().get(goal).filter(missed).map_or(SHORTEST, |last| LONGEST.min(last.length * 2));
        let Some(row) = pool.query(SQL, &[&goal.as_bytes(), &length.as_secs_f64()])?.pop() else {
            return Ok(Duration::ZERO);
        };
        let left = Duration::try_from_secs_f64(row.try_get(0)?).unwrap_or_default();
        self.0.lock().insert(goal.to_owned(), Booking { ends: Instant::now() + left, length, used: false });
        Ok(left.saturating_sub(length))
    }

    /// A booking is good for one commit however late, or slow daemons could turn each other away for ever.
    pub fn holds(&self, goal: &str) -> bool {
        self.0.lock().get(goal).is_some_and(|booking| !booking.used || Instant::now() < booking.ends)
    }

    pub fn used(&self, goal: &str) {
        if let Some(booking) = self.0.lock().get_mut(goal) {
            booking.used = true;
        }
    }
}
