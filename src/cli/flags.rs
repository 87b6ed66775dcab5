//! Parsers for the values that several commands take.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::plan;
use crate::proto::resume_condition::When;
use crate::proto::{
    BadDuration, Duration, Evidence, EvidenceKind, MAX_REQUEST_BYTES, ResumeCondition, ShortName, json, parse_duration,
};

/// An enum value by its short name, listed in help and completions.
pub fn name<E: ShortName + Send + Sync + 'static>() -> impl TypedValueParser<Value = E> {
    name_among(E::values())
}

pub fn name_among<E: ShortName + Send + Sync + 'static>(
    values: impl IntoIterator<Item = E>,
) -> impl TypedValueParser<Value = E> {
    let value = |value: E| {
        let name = value.short_name();
        clap::builder::PossibleValue::new(&name).alias(name.replace('_', "-"))
    };
    PossibleValuesParser::new(values.into_iter().map(value))
        .try_map(|name| E::from_short_name(&name).ok_or("unknown value"))
}

pub fn duration(text: &str) -> Result<Duration, String> {
    parse_duration(text).map(Duration::from).map_err(|expected| format!("it must be {expected}"))
}

pub fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount >= 0.0);
    amount.ok_or("it must be a number of US dollars, such as 0.25")
}

/// A duration goes to the daemon as it is, so that a retry is the same request.
pub fn condition(text: &str) -> Result<ResumeCondition, String> {
    let when = match text.split_once(':').map(|(kind, name)| (kind.to_lowercase(), name.to_owned())) {
        Some((kind, name)) if kind == "todo" => Some(When::Todo(name)),
        Some((kind, name)) if kind == "monitor" => Some(When::Monitor(name)),
        Some((kind, name)) if kind == "signal" => Some(When::Signal(name)),
        Some(_) => plan::parse_time(text).ok().map(When::Time),
        None if parse_duration(text) == Err(BadDuration::Unreadable) => None,
        None => Some(When::Delay(duration(text)?)),
    };
    let any = "todo:ID, monitor:ID, signal:NAME, a duration such as 2h, or a time such as 2030-01-31T09:00:00Z";
    Ok(ResumeCondition { when: Some(when.ok_or_else(|| format!("it must be {any}"))?) })
}

/// `commit:ID`, `file:PATH` and the like, a URL, or plain text.
pub fn evidence(text: &str) -> Result<Evidence, &'static str> {
    let (prefix, rest) = text.split_once(':').unwrap_or_default();
    let is_url = rest.starts_with("//") && !text.contains(char::is_whitespace);
    let (kind, reference) = match EvidenceKind::from_short_name(prefix) {
        _ if is_url => (EvidenceKind::Url, text),
        Some(kind) => (kind, rest.trim()),
        None => (EvidenceKind::Unspecified, text),
    };
    if reference.trim().is_empty() {
        return Err("it must be commit:ID, file:PATH, a URL or some text");
    }
    Ok(Evidence { kind: kind.into(), r#ref: reference.to_owned(), ..Evidence::default() })
}

/// A file, or for `-` standard input, without a byte-order mark and with plain line endings.
pub fn text_file(path: &Path) -> anyhow::Result<String> {
    let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let text = io::read_to_string(source.take(MAX_REQUEST_BYTES as u64 + 1))?;
    anyhow::ensure!(text.len() <= MAX_REQUEST_BYTES, "it may be at most {} MiB", MAX_REQUEST_BYTES >> 20);
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

pub fn json_file<M: prost::Name + Default>(path: &Path) -> anyhow::Result<M> {
    Ok(json::from_json(&text_file(path)?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evidence_is_typed_by_its_prefix() {
        for (text, kind, reference) in [
            ("commit:abc", EvidenceKind::Commit, "abc"),
            ("File: src/a b.rs", EvidenceKind::File, "src/a b.rs"),
            ("https://example.com/pull/1", EvidenceKind::Url, "https://example.com/pull/1"),
            ("note: it works", EvidenceKind::Unspecified, "note: it works"),
        ] {
            let parsed = evidence(text).unwrap();
            assert_eq!((parsed.kind(), parsed.r#ref.as_str()), (kind, reference));
        }
        assert!(evidence("commit:").is_err());
    }

    #[test]
    fn conditions_keep_delays_relative() {
        assert_eq!(condition("90s").unwrap().when, Some(When::Delay(Duration::from_secs(90))));
        assert_eq!(condition("signal:pr_merged:1").unwrap().when, Some(When::Signal("pr_merged:1".into())));
        assert!(matches!(condition("2030-01-01T00:00:00+02:00").unwrap().when, Some(When::Time(_))));
        assert!(condition("2030-01-01T00:00:00").is_err());
        assert!(condition("tomorrow").is_err());
    }

    #[test]
    fn fuzz_conditions_and_evidence() {
        crate::fuzz::text(
            &["todo:a", "Signal:pr:1", "2h 30m", "2030-01-31T09:00:00Z", "file: a", "https://a/1", "0.25"],
            |text| {
                assert!(condition(text).map_or(true, |condition| !crate::cli::text::condition(&condition).is_empty()));
                assert!(evidence(text).map_or(true, |evidence| text.contains(&evidence.r#ref)));
                assert!(dollars(text).map_or(true, f64::is_finite));
            },
        );
    }
}
