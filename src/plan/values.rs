//! Single TOML values. Each error completes the sentence "`key` must be …".

use prost_reflect::{DynamicMessage, EnumDescriptor, Kind, MessageDescriptor, Value};
use toml::de::{DeArray, DeTable, DeValue};
use toml::value::{Datetime, Offset};

use crate::proto::{BadDuration, Duration, Timestamp, parse_duration};

type Parsed<T> = Result<T, String>;

const A_TIME: &str = "a date and time with its zone, such as 2030-01-31T09:00:00Z or 2030-01-31T09:00:00+01:00";

pub fn of_kind(kind: &Kind, value: &DeValue<'_>) -> Parsed<Value> {
    match kind {
        Kind::String => string(value).map(Value::String),
        Kind::Bool => boolean(value).map(Value::Bool),
        Kind::Double => number(value).map(Value::F64),
        Kind::Uint32 => count(value, u32::MAX).map(Value::U32),
        Kind::Uint64 => count(value, u64::MAX).map(Value::U64),
        Kind::Enum(descriptor) => variant(descriptor, value).map(Value::EnumNumber),
        Kind::Message(descriptor) if descriptor.name() == "Duration" => dynamic(descriptor, &duration(value)?),
        Kind::Message(descriptor) if descriptor.name() == "Timestamp" => dynamic(descriptor, &time(value)?),
        _ => Err("left out: a plan cannot set it".into()),
    }
}

fn dynamic(descriptor: &MessageDescriptor, message: &impl prost::Message) -> Parsed<Value> {
    let mut dynamic = DynamicMessage::new(descriptor.clone());
    dynamic.transcode_from(message).map_err(|error| error.to_string())?;
    Ok(Value::Message(dynamic))
}

fn mismatch(expected: &str, found: &DeValue<'_>) -> String {
    let found = match found {
        DeValue::String(text) => return format!("{expected}, not the text {text:?}"),
        DeValue::Integer(_) | DeValue::Float(_) => "a number",
        DeValue::Boolean(_) => "true or false",
        DeValue::Datetime(_) => "a date",
        DeValue::Array(_) => "a list",
        DeValue::Table(_) => "a table",
    };
    format!("{expected}, not {found}")
}

pub fn table<'a>(value: &'a DeValue<'a>) -> Parsed<&'a DeTable<'a>> {
    value.as_table().ok_or_else(|| mismatch("a table", value))
}

pub fn list<'a>(value: &'a DeValue<'a>) -> Parsed<&'a DeArray<'a>> {
    value.as_array().ok_or_else(|| mismatch("a list in [brackets]", value))
}

pub fn string(value: &DeValue<'_>) -> Parsed<String> {
    value.as_str().map(str::to_owned).ok_or_else(|| mismatch("text in quotes", value))
}

pub fn boolean(value: &DeValue<'_>) -> Parsed<bool> {
    value.as_bool().ok_or_else(|| mismatch("true or false", value))
}

fn number(value: &DeValue<'_>) -> Parsed<f64> {
    let number = match value {
        DeValue::Integer(whole) => i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(|whole| whole as f64),
        DeValue::Float(float) => float.as_str().parse().ok(),
        _ => return Err(mismatch("a number", value)),
    };
    number.filter(|number| number.is_finite()).ok_or_else(|| "a finite number".into())
}

fn count<T: TryFrom<u64> + std::fmt::Display>(value: &DeValue<'_>, max: T) -> Parsed<T> {
    let whole = match value {
        DeValue::Integer(whole) => u64::from_str_radix(whole.as_str(), whole.radix()).ok(),
        // As in `tokens = 5e6`.
        DeValue::Float(_) => number(value).ok().filter(|&n| (n as i64) as f64 == n && n >= 0.0).map(|n| n as u64),
        _ => return Err(mismatch("a whole number", value)),
    };
    whole.and_then(|whole| whole.try_into().ok()).ok_or_else(|| format!("a whole number from 0 to {max}"))
}

/// By its short name, in any letter case.
fn variant(descriptor: &EnumDescriptor, value: &DeValue<'_>) -> Parsed<i32> {
    let prefix_len = descriptor.default_value().name().len() - "UNSPECIFIED".len();
    let variants = || descriptor.values().skip(1).map(|one| (one.name()[prefix_len..].to_lowercase(), one.number()));
    let typed = value.as_str().map(|text| text.trim().to_lowercase().replace('-', "_"));
    variants().find(|(name, _)| Some(name) == typed.as_ref()).map(|(_, number)| number).ok_or_else(|| {
        let names: Vec<_> = variants().map(|(name, _)| format!("{name:?}")).collect();
        mismatch(&format!("one of {}", names.join(", ")), value)
    })
}

pub fn duration(value: &DeValue<'_>) -> Parsed<Duration> {
    value.as_str().map_or(Err(BadDuration::Unreadable), parse_duration).map(Duration::from).map_err(|bad| match bad {
        BadDuration::Unreadable => mismatch(&bad.to_string(), value),
        BadDuration::Ambiguous => bad.to_string(),
    })
}

fn time(value: &DeValue<'_>) -> Parsed<Timestamp> {
    match value {
        DeValue::Datetime(datetime) => instant(datetime),
        DeValue::String(text) => parse_time(text),
        _ => Err(mismatch(A_TIME, value)),
    }
}

/// RFC 3339. A time with no zone is refused, since the daemon's may not be the writer's.
pub fn parse_time(text: &str) -> Result<Timestamp, String> {
    instant(&text.parse().map_err(|_| A_TIME)?)
}

fn instant(datetime: &Datetime) -> Parsed<Timestamp> {
    let minutes_ahead = match datetime.offset.ok_or(A_TIME)? {
        Offset::Z => 0,
        Offset::Custom { minutes } => minutes,
    };
    let time = datetime.time.map(|time| toml::value::Time { second: time.second.or(Some(0)), ..time });
    let as_utc = Datetime { time, offset: Some(Offset::Z), ..*datetime };
    let as_utc = humantime::parse_rfc3339(&as_utc.to_string()).map_err(|_| "in 1970 or later")?;
    Ok(Timestamp::from(as_utc) + -Duration::from_mins(minutes_ahead.into()))
}

/// A shell string, or a program and its arguments.
pub fn command(value: &DeValue<'_>) -> Parsed<Vec<String>> {
    match value {
        DeValue::String(line) if !line.trim().is_empty() => Ok(vec!["sh".into(), "-c".into(), line.to_string()]),
        DeValue::Array(words) if !words.is_empty() => words.iter().map(|word| string(word.get_ref())).collect(),
        _ => Err("a shell command in quotes, or a list of a program and its arguments".into()),
    }
}
