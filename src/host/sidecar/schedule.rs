//! A hint in cron's language: the five time fields, and words that survive both cron and the shell.

use anyhow::{Result, ensure};
use jiff::tz::TimeZone;

use crate::proto::{Duration, Hint, HintAction, Timestamp};

/// Cron must have read the new line before its minute begins.
const NOTICE: Duration = Duration::from_secs(5);

/// The time fields of each line that the hint needs. Where cron cannot be exact it is early, which costs nothing.
pub(super) fn times(hint: &Hint, now: Timestamp, zone: &TimeZone) -> Result<Vec<String>> {
    let Some(interval) = hint.interval.filter(|_| hint.action() != HintAction::Stop) else { return Ok(Vec::new()) };
    // A deadline gets its line however far off it is, since the steps of `*/n` do not start from now.
    let deadline = hint.deadline.filter(|deadline| *deadline > now && *deadline - now < Duration::from_hours(24 * 300));
    let once = deadline.map(|deadline| at(deadline.max(now + NOTICE), zone)).transpose()?;
    Ok([every(interval.seconds / 60)].into_iter().chain(once).collect())
}

/// A step starts over each hour or day, so it is even only if it divides that.
fn every(minutes: i64) -> String {
    let step = |most: i64, period: i64| (1..=most.min(period)).rev().find(|step| period % step == 0).unwrap_or(1);
    match (step(minutes, 60), step(minutes / 60, 24)) {
        (60, 24) => "0 0 * * *".to_owned(),
        (60, 1) => "0 * * * *".to_owned(),
        (60, hours) => format!("0 */{hours} * * *"),
        (minutes, _) => format!("*/{minutes} * * * *"),
    }
}

/// The first whole minute at which the time has come. Waking before it would find no work.
fn at(time: Timestamp, zone: &TimeZone) -> Result<String> {
    let minute = (time.millis() + 59_999) / 60_000;
    let local = zone.to_datetime(jiff::Timestamp::from_second(minute * 60)?);
    Ok(format!("{} {} {} {} *", local.minute(), local.hour(), local.day(), local.month()))
}

/// One shell word. Cron ends a command at a bare `%`, and crons differ on whether `\\` is one backslash or two, so a
/// backslash is never left before either.
pub(super) fn quote(word: &str) -> Result<String> {
    ensure!(!word.contains(['\n', '\r', '\0']), "a crontab line cannot hold the line break in {word:?}");
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-,:@=".contains(c)) {
        return Ok(word.to_owned());
    }
    let mut quoted = String::from("'");
    for c in word.chars() {
        match c {
            '\'' | '%' => quoted.extend(['\'', '\\', c, '\'']),
            '\\' => quoted.push_str("\\''"),
            _ => quoted.push(c),
        }
    }
    Ok(quoted + "'")
}

#[cfg(test)]
mod tests {
    use jiff::tz::Offset;

    use super::*;

    #[test]
    fn intervals_become_even_steps_that_are_never_late() {
        for (minutes, expected) in [
            (3, "*/3 * * * *"),
            (45, "*/30 * * * *"),
            (60, "0 * * * *"),
            (90, "0 * * * *"),
            (120, "0 */2 * * *"),
            (240, "0 */4 * * *"),
            (300, "0 */4 * * *"),
            (5000, "0 0 * * *"),
        ] {
            assert_eq!(every(minutes), expected);
        }
    }

    #[test]
    fn a_deadline_is_rounded_up_to_a_local_minute() {
        let new_year = Timestamp { seconds: 1_798_761_600, nanos: 0 };
        let (interval, deadline) = (Some(Duration::from_mins(30)), Some(new_year + Duration::from_secs(61)));
        let mut hint = Hint { interval, deadline, ..Hint::default() };
        let zone = TimeZone::fixed(Offset::from_seconds(-(3 * 3600 + 1800)).unwrap());
        assert_eq!(times(&hint, new_year, &zone).unwrap(), ["*/30 * * * *", "32 20 31 12 *"]);
        assert_eq!(times(&hint, new_year + Duration::from_mins(2), &zone).unwrap(), ["*/30 * * * *"]);
        hint.set_action(HintAction::Stop);
        assert!(times(&hint, new_year, &zone).unwrap().is_empty());
    }

    #[test]
    fn a_quoted_word_reaches_the_program_unchanged_under_any_cron() {
        for word in ["plain", "", "100% it's $HOME `id` #é", r"a\\b\%c\", "A=b"] {
            let quoted = quote(word).unwrap();
            assert!(!quoted.contains(r"\\") && !quoted.replace(r"\%", "").contains('%'), "{quoted}");
            let line = format!("printf %s {}", quoted.replace(r"\%", "%"));
            let output = std::process::Command::new("/bin/sh").args(["-c", &line]).output().unwrap();
            assert_eq!(output.stdout, word.as_bytes());
        }
        assert!(quote("two\nlines").is_err());
    }
}
