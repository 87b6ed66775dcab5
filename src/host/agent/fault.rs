//! Tells a provider's fault from failed work, by the HTTP status or else by the words of the CLI's own error.

use jiff::civil::{DateTime, Time};
use jiff::{ToSpan, ZonedDateTime};

use crate::proto::{Duration, FaultKind, ProviderFault, Timestamp};

/// These outrank the status, which providers choose freely for them: 400, 402, 403 or 429.
const ACCOUNT_PHRASES: [&str; 19] = [
    "credit balance",
    "out of credit",
    "insufficient credit",
    "insufficient balance",
    "insufficient_quota",
    "credits are depleted",
    "quota exceeded. check your plan",
    "spend cap",
    "spend limit",
    "spending cap",
    "spending limit",
    "upgrade to plus:",
    "paid plan",
    "payment required",
    "organization has been disabled",
    "disabled organization",
    "account has been disabled",
    "location is not supported",
    "territory not supported",
];

const PHRASES: [(FaultKind, &[&str]); 3] = [
    (FaultKind::RateLimit, &["usage limit", "rate limit", "quota"]),
    (FaultKind::Login, &["logged in", "log in", "login", "sign in", "api key", "missing environment variable"]),
    (
        FaultKind::Outage,
        &["connect", "network", "fetch failed", "timed out", "overloaded", "high demand", "at capacity"],
    ),
];

/// What a provider says of a model that it does not have.
const MODEL_PHRASES: [&str; 7] =
    ["not found", "not_found", "does not exist", "not supported", "retired", "deprecated", "no longer"];

/// The provider refused this work, and would again.
pub fn is_filtered(error: &str) -> bool {
    error.contains("content_filter")
}

pub fn lacks_model(status: Option<u64>, error: &str) -> bool {
    let error = error.to_lowercase();
    let says_so = error.contains("model") && MODEL_PHRASES.iter().any(|phrase| error.contains(phrase));
    says_so || status.or_else(|| status_in(&error)) == Some(404)
}

/// `now` is in the zone in which the CLI writes times.
pub fn diagnose(status: Option<u64>, error: &str, now: &ZonedDateTime) -> Option<ProviderFault> {
    let error = error.to_lowercase();
    let kind = match status.or_else(|| status_in(&error)) {
        _ if is_filtered(&error) => return None,
        _ if ACCOUNT_PHRASES.iter().any(|phrase| error.contains(phrase)) => FaultKind::Account,
        Some(402) => FaultKind::Account,
        Some(429) => FaultKind::RateLimit,
        Some(401 | 403) => FaultKind::Login,
        Some(408 | 500..) => FaultKind::Outage,
        _ => PHRASES.iter().find(|(_, phrases)| phrases.iter().any(|phrase| error.contains(phrase)))?.0,
    };
    Some(ProviderFault { kind: kind.into(), resets_at: reset_time(&error, now), retry_after: wait(&error) })
}

/// From "unexpected status 401", "last status: 429" or "(http 401)".
fn status_in(error: &str) -> Option<u64> {
    error
        .split_once("status")
        .or_else(|| error.split_once("(http"))?
        .1
        .trim_start_matches([':', ' '])
        .get(..3)?
        .parse()
        .ok()
}

/// From "retry in 63.5s" or "reset after 2h3m".
fn wait(error: &str) -> Option<Duration> {
    let (_, rest) = ["retry in ", "try again in ", "reset after "].iter().find_map(|lead| error.split_once(lead))?;
    let wait = humantime::parse_duration(rest.split_whitespace().next()?.trim_end_matches(['.', ']', ')'])).ok()?;
    Some(Duration::from_secs(i64::from(u32::try_from(wait.as_secs()).ok()?) + 1))
}

/// From "try again at 7:56 am." or "try again at jan 4th, 2027 3:30 pm.". The seconds are cut off, so it adds a minute.
fn reset_time(error: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let text = error.split_once("try again at ")?.1.split('.').next()?;
    let time = match text.split_once(", ") {
        Some((day, rest)) => {
            let day = day.trim_end_matches(char::is_alphabetic);
            DateTime::strptime("%b %d %Y %I:%M %p", format!("{day} {rest}")).ok()?
        }
        None => now.date().to_datetime(Time::strptime("%I:%M %p", text).ok()?),
    };
    let time = time.checked_add(1.minute()).ok()?.to_zoned_datetime(now.time_zone().clone()).ok()?;
    Some(Timestamp::from_millis(time.timestamp().as_millisecond()))
}

#[cfg(test)]
mod tests {
    use jiff::tz::{TimeZone, offset};

    use super::*;

    fn fault(error: &str) -> Option<ProviderFault> {
        diagnose(None, error, &jiff::civil::date(2030, 1, 2).to_zoned_datetime(TimeZone::fixed(offset(2))).unwrap())
    }

    #[test]
    fn the_vendors_own_errors_are_told_apart() {
        use FaultKind::*;
        for (error, kind) in [
            ("exceeded retry limit, last status: 429 Too Many Requests", Some(RateLimit)),
            ("unexpected status 401 Unauthorized: no, url: http://127.0.0.1/v1/responses", Some(Login)),
            ("Not logged in · Please run /login", Some(Login)),
            ("[API Error: API key not valid. Please pass a valid API key.]", Some(Login)),
            ("We’re currently experiencing high demand, which may cause temporary errors.", Some(Outage)),
            ("Reconnecting... waiting for network (Connection failed: error sending request)", Some(Outage)),
            ("API Error: Connection refused — a firewall or proxy may be blocking it (ECONNREFUSED)", Some(Outage)),
            ("Prompt is too long", None),
            ("error_max_budget_usd", None),
            ("", None),
        ] {
            assert_eq!(fault(error).map(|fault| fault.kind()), kind, "{error}");
        }
    }

    #[test]
    fn a_reset_is_read_in_local_time_and_never_early() {
        for (text, expected) in [("7:56 AM", "2030-01-02T05:57:00Z"), ("Jan 4th, 2030 3:30 PM", "2030-01-04T13:31:00Z")]
        {
            let resets_at = fault(&format!("You’ve hit your usage limit. Try again at {text}.")).unwrap().resets_at;
            assert_eq!(resets_at.unwrap().seconds, expected.parse::<jiff::Timestamp>().unwrap().as_second());
        }
        for (text, seconds) in [("Please retry in 63.5s.\nMore", 64), ("It will reset after 2h3m.]", 7381)] {
            let retry_after = fault(&format!("[Quota exceeded. {text}")).unwrap().retry_after;
            assert_eq!(retry_after, Some(Duration::from_secs(seconds)));
        }
    }
}
