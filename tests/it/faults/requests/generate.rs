//! Random messages of any type, made from its descriptor, from a few words, and from what the daemon has answered.

use std::collections::HashMap;

use fastrand::Rng;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, ReflectMessage, Value};

use super::*;

const TODOS: &[&str] = &["a", "b", "c", "d", "e", "f", "gate", "monitor", "later"];
const AGENTS: &[&str] = &["alice", "bob", "carol"];

/// What a text field with one of these names may hold in the tests' goal. Any other holds a word.
const WORDS: &[(&str, &[&str])] = &[
    ("goal", &[GOAL]),
    ("agent agents claim exclude to to_agent for_agent proposers verifiers verifier", AGENTS),
    ("todo todos id after uses unblocks successor affected_todos monitor", TODOS),
    ("gate", &["gate"]),
    ("check name readback", &["tests"]),
    ("command", &["true"]),
    ("writes permissions", &["src", "src/*.rs", "docs/**"]),
    ("needs scope", &["prod:action:x", "prod:goal:*"]),
    ("fields", &["title", "body", "priority", "after", "writes", "needs", "check", "monitor", "gate", "covers"]),
    ("condition covers drop_acceptance", &["green"]),
    ("link", &["codex://threads/1", "host-session:x:1"]),
];
/// A field with one of these names also takes the ids of messages of this type.
const IDS: &[(&str, &str)] = &[
    ("PeerRequest", "request"),
    ("Proposal", "proposal"),
    ("Hint", "hint"),
    ("Dream", "dream"),
    ("Obligation", "obligation"),
];
/// Usually set, where the others are usually not.
const NEEDED: &str = "goal agent todo turn fence result kind summary title evidence ref id open session basis digest \
    request proposal plan change brief to text reason amendment class review reply gate verdict obligation hint dream \
    monitor_id observation link patch fields todos attestation provider";

const ODD_TEXT: &[&str] = &[
    "",
    " ",
    "\0",
    "\n",
    "\u{1b}[2J",
    "-",
    "..",
    "/",
    "../x",
    "*",
    "{",
    "[",
    "**/{a",
    ":",
    "::",
    "a:goal:",
    "%",
    "İ",
    "ß",
    "\u{301}",
    "\u{202e}",
    "\u{feff}a",
    "日本語",
    "😀",
    "A",
    "t1",
    "t4294967295",
    "t18446744073709551615",
    "turn-4294967295",
    "done:",
    "18446744073709551615",
    "ffffffff-ffff-7fff-bfff-ffffffffffff",
    "00000000-0000-7000-8000-000000000000",
];
const ODD_LENGTHS: &[usize] = &[127, 128, 129, 500, 501, 1_024, 2_001, 4_097, 16_385, 65_537];
const ODD_NUMBERS: &[i64] = &[
    0,
    -1,
    63,
    64,
    1_001,
    999_999_999,
    1 << 30,
    i32::MAX as i64,
    1 << 32,
    1 << 50,
    253_402_300_800,
    i64::MAX,
    i64::MIN,
];
const ODD_REALS: &[f64] = &[-0.0, -1.0, 5e-324, 1e9, 1e300, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
const DEPTH: usize = 5;
const REMEMBERED: usize = 4;

pub struct Generator {
    pub rng: Rng,
    /// The chance of a value at or past some edge.
    pub oddness: f32,
    /// The chance of a field that is not usually needed.
    pub fullness: f32,
    /// The latest values in responses, by their field's name.
    heard: HashMap<String, Vec<Value>>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), oddness: 0.0, fullness: 0.0, heard: HashMap::new() }
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    pub fn message(&mut self, descriptor: &MessageDescriptor, depth: usize) -> DynamicMessage {
        let mut message = DynamicMessage::new(descriptor.clone());
        let mut fields: Vec<_> = descriptor.fields().collect();
        // The last one set of a `oneof` wins.
        self.rng.shuffle(&mut fields);
        for field in fields {
            let is_needed = NEEDED.split(' ').any(|name| name == field.name()) && depth < 3;
            let chance = if is_needed { 0.9 } else { self.fullness };
            if depth < DEPTH && self.rng.f32() < chance {
                message.set_field(&field, self.field(&field, depth));
            }
        }
        message
    }

    pub fn field(&mut self, field: &FieldDescriptor, depth: usize) -> Value {
        match (field.is_list(), self.rng.f32() < self.oddness) {
            (true, true) => Value::List(vec![self.value(field, DEPTH - 1); self.pick(&[2, 100, 101])]),
            (true, false) => Value::List((0..self.pick(&[1, 1, 2])).map(|_| self.value(field, depth)).collect()),
            _ => self.value(field, depth),
        }
    }

    fn value(&mut self, field: &FieldDescriptor, depth: usize) -> Value {
        let is_odd = self.rng.f32() < self.oddness;
        let heard = self.heard.get(field.name()).into_iter().flatten();
        let heard: Vec<_> = heard.filter(|value| value.is_valid(&field.kind())).cloned().collect();
        let has_words = WORDS.iter().any(|(names, _)| names.split(' ').any(|name| name == field.name()));
        let is_name = matches!(field.name(), "fence" | "basis" | "turn" | "epoch" | "digest")
            || IDS.iter().any(|id| id.1 == field.name());
        let trust = if is_name {
            0.9
        } else if has_words {
            0.3
        } else {
            0.1
        };
        if !is_odd && !heard.is_empty() && self.rng.f32() < trust {
            return self.pick(&heard);
        }
        let number = if is_odd { self.pick(ODD_NUMBERS) } else { self.rng.i64(1..4) };
        match field.kind() {
            Kind::String if is_odd => Value::String(self.odd_text()),
            Kind::String => Value::String(self.word(field)),
            Kind::Bytes => Value::Bytes(self.odd_text().into()),
            Kind::Bool => Value::Bool(self.rng.bool()),
            Kind::Double => Value::F64(if is_odd { self.pick(ODD_REALS) } else { 0.25 }),
            Kind::Uint32 | Kind::Fixed32 => Value::U32(number as u32),
            Kind::Uint64 | Kind::Fixed64 => Value::U64(number as u64),
            Kind::Int32 => Value::I32(number as i32),
            Kind::Int64 => Value::I64(number),
            Kind::Enum(_) if is_odd => Value::EnumNumber(number as i32),
            Kind::Enum(values) => Value::EnumNumber(self.pick(&Vec::from_iter(values.values().skip(1))).number()),
            Kind::Message(time) if time.package_name() == "google.protobuf" => {
                let (mut message, nanos) = (DynamicMessage::new(time), if is_odd { self.pick(ODD_NUMBERS) } else { 0 });
                message.set_field_by_name("seconds", Value::I64(if is_odd { number } else { number * 600 }));
                message.set_field_by_name("nanos", Value::I32(if self.rng.bool() { nanos as i32 } else { 0 }));
                Value::Message(message)
            }
            Kind::Message(inner) => Value::Message(self.message(&inner, depth + 1)),
            other => panic!("no generator for {other:?}"),
        }
    }

    fn word(&mut self, field: &FieldDescriptor) -> String {
        match (field.parent_message().name(), field.name()) {
            ("Goal", "id") => GOAL.into(),
            ("Agent", "id") => self.pick(AGENTS).into(),
            ("TodoSpec", "id") if self.rng.bool() => format!("new-{}", self.rng.u16(..)),
            (_, wanted) => match WORDS.iter().find(|(names, _)| names.split(' ').any(|name| name == wanted)) {
                Some((_, words)) => self.pick(words).into(),
                None => format!("word-{}", self.rng.u8(..4)),
            },
        }
    }

    fn odd_text(&mut self) -> String {
        let text = self.pick(ODD_TEXT);
        match self.rng.u8(..4) {
            0 => self.pick(&["a", "é", "😀", "\u{1b}", "\""]).repeat(self.pick(ODD_LENGTHS)),
            1 => format!("{}{text}", self.pick(TODOS)),
            _ => text.into(),
        }
    }

    pub fn hear(&mut self, message: &DynamicMessage) {
        // Inner messages first, so that a proposal's own digest is heard after that of its basis.
        let mut fields: Vec<_> = message.fields().collect();
        fields.sort_by_key(|(field, _)| field.kind().as_message().is_none());
        for (field, value) in fields {
            let id_of = IDS.iter().find(|(kind, _)| field.name() == "id" && *kind == message.descriptor().name());
            for value in value.as_list().unwrap_or(std::slice::from_ref(value)).iter().take(REMEMBERED) {
                let heard = self.heard.entry(id_of.map_or(field.name(), |id| id.1).to_owned()).or_default();
                heard.retain(|earlier| earlier != value);
                heard.insert(0, value.clone());
                heard.truncate(REMEMBERED);
                value.as_message().inspect(|inner| self.hear(inner));
            }
        }
    }

    /// Fills in the places that a story leaves open.
    pub fn complete(&self, message: &mut DynamicMessage) {
        for (field, value) in message.fields_mut() {
            let is_empty = value.as_message().is_some_and(|inner| inner.fields().next().is_none());
            let latest = self.heard.get(field.name()).into_iter().flatten().find(|it| it.is_valid_for_field(&field));
            match latest.filter(|_| is_empty || value.as_str() == Some("?")) {
                Some(latest) => *value = latest.clone(),
                None => value.as_message_mut().into_iter().for_each(|inner| self.complete(inner)),
            }
        }
    }

    /// Gives one field a new value, at any depth.
    pub fn vary(&mut self, message: &mut DynamicMessage) {
        let Some(field) = self.rng.choice(message.descriptor().fields()) else { return };
        let mut inner: Vec<_> = (message.fields_mut())
            .filter_map(|(_, value)| match value {
                Value::List(items) => items.first_mut()?.as_message_mut(),
                value => value.as_message_mut(),
            })
            .collect();
        match self.rng.choice(&mut inner).filter(|_| self.rng.u8(..4) > 0) {
            Some(inner) => self.vary(inner),
            None => message.set_field(&field, self.field(&field, 1)),
        }
    }

    /// Clears or remakes the field at a path such as `todos[3].after[0]`, as one who read the refusal might.
    pub fn repair(&mut self, message: &mut DynamicMessage, path: &str) {
        let (step, rest) = path.split_once('.').unwrap_or((path, ""));
        let (name, index) = step.trim_end_matches(']').split_once('[').unwrap_or((step, "0"));
        let Some(field) = message.descriptor().get_field_by_name(name) else { return };
        let (is_set, oddness) = (message.has_field(&field), std::mem::take(&mut self.oddness));
        let inner = match message.get_field_mut(&field) {
            Value::List(items) => items.get_mut(index.parse().unwrap_or(0_usize)),
            value => Some(value),
        };
        match inner.and_then(Value::as_message_mut).filter(|_| !rest.is_empty()) {
            Some(inner) => self.repair(inner, rest),
            None if is_set && self.rng.u8(..4) > 0 => message.clear_field(&field),
            None => message.set_field(&field, self.field(&field, 1)),
        }
        self.oddness = oddness;
    }
}
