//! Protobuf's two time types, with the ordering and arithmetic that the rules need. Neither reads a clock.

use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};
use std::time::{SystemTime, UNIX_EPOCH};

/// `google.protobuf.Timestamp`. Arithmetic is in milliseconds, and saturates.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, prost::Message)]
pub struct Timestamp {
    #[prost(int64, tag = "1")]
    pub seconds: i64,
    #[prost(int32, tag = "2")]
    pub nanos: i32,
}

/// `google.protobuf.Duration`. Arithmetic is in milliseconds, and saturates.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, prost::Message)]
pub struct Duration {
    #[prost(int64, tag = "1")]
    pub seconds: i64,
    #[prost(int32, tag = "2")]
    pub nanos: i32,
}

const NANOS_PER_MILLI: i64 = 1_000_000;

const fn millis(seconds: i64, nanos: i32) -> i64 {
    seconds.saturating_mul(1000).saturating_add(nanos as i64 / NANOS_PER_MILLI)
}

impl Timestamp {
    /// The last second that RFC 3339 can write.
    pub const MAX: Self = Self { seconds: 253_402_300_799, nanos: 0 };

    pub const fn from_millis(millis: i64) -> Self {
        Self { seconds: millis.div_euclid(1000), nanos: (millis.rem_euclid(1000) * NANOS_PER_MILLI) as i32 }
    }

    pub const fn millis(self) -> i64 {
        millis(self.seconds, self.nanos)
    }
}

impl Duration {
    pub const ZERO: Self = Self::from_secs(0);

    pub const fn from_millis(millis: i64) -> Self {
        Self { seconds: millis / 1000, nanos: (millis % 1000 * NANOS_PER_MILLI) as i32 }
    }

    pub const fn from_secs(seconds: i64) -> Self {
        Self { seconds, nanos: 0 }
    }

    pub const fn from_mins(minutes: i64) -> Self {
        Self::from_secs(minutes * 60)
    }

    pub const fn from_hours(hours: i64) -> Self {
        Self::from_mins(hours * 60)
    }

    pub const fn millis(self) -> i64 {
        millis(self.seconds, self.nanos)
    }
}

/// Each completes the sentence "it must be …".
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadDuration {
    #[error(r#"a duration such as "90s", "15m" or "2h""#)]
    Unreadable,
    #[error(r#"written without "M", which may mean minutes or months: "30m" is 30 minutes, and "30d" is 30 days"#)]
    Ambiguous,
}

/// As people write one, in any letter case but for a bare `M`.
pub fn parse_duration(text: &str) -> Result<std::time::Duration, BadDuration> {
    let duration = humantime::parse_duration(&text.to_lowercase()).map_err(|_| BadDuration::Unreadable)?;
    let is_ambiguous = text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M");
    if is_ambiguous { Err(BadDuration::Ambiguous) } else { Ok(duration) }
}

impl Add<Duration> for Timestamp {
    type Output = Self;
    fn add(self, duration: Duration) -> Self {
        Self::from_millis(self.millis().saturating_add(duration.millis()))
    }
}

impl Sub for Timestamp {
    type Output = Duration;
    fn sub(self, earlier: Self) -> Duration {
        Duration::from_millis(self.millis().saturating_sub(earlier.millis()))
    }
}

impl Add for Duration {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::from_millis(self.millis().saturating_add(other.millis()))
    }
}

impl Neg for Duration {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1
    }
}

impl Mul<i64> for Duration {
    type Output = Self;
    fn mul(self, factor: i64) -> Self {
        Self::from_millis(self.millis().saturating_mul(factor))
    }
}

/// A negative duration becomes zero.
impl From<Duration> for std::time::Duration {
    fn from(duration: Duration) -> Self {
        Self::from_millis(duration.millis().max(0).unsigned_abs())
    }
}

impl From<std::time::Duration> for Duration {
    fn from(duration: std::time::Duration) -> Self {
        Self::from_millis(duration.as_millis().try_into().unwrap_or(i64::MAX))
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Self::default() + time.duration_since(UNIX_EPOCH).unwrap_or_default().into()
    }
}

impl From<Timestamp> for SystemTime {
    fn from(time: Timestamp) -> Self {
        UNIX_EPOCH + std::time::Duration::from(time.min(Timestamp::MAX) - Timestamp::default())
    }
}

/// RFC 3339 in UTC, to the second.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339_seconds((*self).into()).fmt(f)
    }
}

/// As `1h 30m`.
impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration((*self).into()).fmt(f)
    }
}
