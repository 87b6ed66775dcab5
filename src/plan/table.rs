//! Reads a TOML table into messages by their descriptors, so that a new field is a new key with no code here.

use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, ReflectMessage};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::problems::Problem;
use super::values;
use crate::proto::descriptor;

pub type Value<'a> = Spanned<DeValue<'a>>;

/// How alike an unknown key and a known one must be for a suggestion, from 0 to 1.
const MIN_LIKENESS: f64 = 0.75;

/// One table being read. It remembers which keys were asked for; any other is unknown.
pub struct Table<'a, 'p> {
    name: &'a str,
    entries: &'a DeTable<'a>,
    known: Vec<String>,
    pub problems: &'p mut Vec<Problem>,
}

impl<'a, 'p> Table<'a, 'p> {
    /// Runs `read`, then reports the keys that it did not ask for.
    pub fn read<T>(
        name: &'a str,
        entries: &'a DeTable<'a>,
        problems: &'p mut Vec<Problem>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut table = Self { name, entries, known: Vec::new(), problems };
        let result = read(&mut table);
        table.report_unknown_keys();
        result
    }

    pub fn get(&mut self, key: &str) -> Option<&'a Value<'a>> {
        self.known.push(key.to_owned());
        self.entries.get(key)
    }

    /// The key's value, if it is there and `parse` accepts it.
    pub fn parse<T>(&mut self, key: &str, parse: impl FnOnce(&'a DeValue<'a>) -> Result<T, String>) -> Option<T> {
        let value = self.get(key)?;
        self.check(key, value, parse)
    }

    pub fn check<T>(
        &mut self,
        key: &str,
        value: &'a Value<'a>,
        parse: impl FnOnce(&'a DeValue<'a>) -> Result<T, String>,
    ) -> Option<T> {
        let report = |expected| self.problems.push(Problem::at(value, format!("`{key}` must be {expected}")));
        parse(value.get_ref()).map_err(report).ok()
    }

    /// Reads `[key]`.
    pub fn table<T>(&mut self, key: &'a str, read: impl FnOnce(&mut Table<'a, '_>) -> T) -> Option<T> {
        let entries = self.parse(key, values::table)?;
        Some(Table::read(key, entries, self.problems, read))
    }

    /// Reads each `[[key]]`, and gives its offset in the file with it.
    pub fn tables<T>(&mut self, key: &'a str, mut read: impl FnMut(&mut Table<'a, '_>) -> T) -> Vec<(usize, T)> {
        let list = |value: &'a DeValue<'a>| value.as_array().ok_or_else(|| format!("written [[{key}]]"));
        let Some(items) = self.parse(key, list) else { return Vec::new() };
        let read_item = |item: &'a Value<'a>| {
            let entries = self.check(key, item, values::table)?;
            Some((item.span().start, Table::read(key, entries, self.problems, &mut read)))
        };
        items.iter().filter_map(read_item).collect()
    }

    /// Reads the keys that are fields of `M`, but for those in `except`.
    pub fn message<M: prost::Name + Default>(&mut self, except: &[&str]) -> M {
        self.fill(DynamicMessage::new(descriptor::<M>()), except)
            .transcode_to()
            .expect("it has the message's own fields")
    }

    fn fill(&mut self, mut message: DynamicMessage, except: &[&str]) -> DynamicMessage {
        for field in message.descriptor().fields().filter(|field| !except.contains(&field.name())) {
            let Some(value) = self.get(field.name()) else { continue };
            if let Some(rival) = field.containing_oneof().and_then(|one| one.fields().find(|f| message.has_field(f))) {
                let both = format!("`{}` takes `{}` or `{}`, not both", self.name, rival.name(), field.name());
                self.problems.push(Problem::at(value, both));
            }
            if let Some(value) = self.field(&field, value) {
                message.set_field(&field, value);
            }
        }
        message
    }

    fn field(&mut self, field: &FieldDescriptor, value: &'a Value<'a>) -> Option<prost_reflect::Value> {
        if !field.is_list() {
            return self.single(field, value);
        }
        let items = self.check(field.name(), value, values::list)?;
        Some(prost_reflect::Value::List(items.iter().filter_map(|item| self.single(field, item)).collect()))
    }

    fn single(&mut self, field: &FieldDescriptor, value: &'a Value<'a>) -> Option<prost_reflect::Value> {
        match field.kind() {
            Kind::Message(descriptor) if descriptor.package_name() != "google.protobuf" => {
                let entries = self.check(field.name(), value, values::table)?;
                let message = DynamicMessage::new(descriptor);
                let message = Table::read(field.name(), entries, self.problems, |table| table.fill(message, &[]));
                Some(prost_reflect::Value::Message(message))
            }
            kind => self.check(field.name(), value, |value| values::of_kind(&kind, value)),
        }
    }

    fn distinct_keys(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        self.known.iter().map(String::as_str).filter(|key| seen.insert(*key)).collect()
    }

    fn report_unknown_keys(self) {
        for key in self.entries.keys().filter(|key| !self.known.iter().any(|known| known == key.get_ref())) {
            let typed = key.get_ref().to_lowercase();
            let scored = self.known.iter().map(|known| (strsim::jaro_winkler(&typed, known), known));
            let advice = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((likeness, near)) if likeness >= MIN_LIKENESS => format!("did you mean `{near}`?"),
                _ => format!("its keys are {}", self.distinct_keys().join(", ")),
            };
            let message = format!("unknown key `{}` in {}; {advice}", key.get_ref().escape_debug(), self.name);
            self.problems.push(Problem::at(key, message));
        }
    }
}
