//! Blanks the values of granted variables in what is stored.

use std::ffi::OsString;

use serde_json::Value;

const BLANK: &str = "[hidden]";

/// A shorter value, such as `1` or `true`, is no secret, and would be found all over any output.
const SHORTEST_BYTES: usize = 6;

#[derive(Clone, Default)]
pub struct Secrets {
    /// Each as it is and as JSON writes it, the longest first.
    values: Vec<Vec<u8>>,
}

/// Blanks a stream in which a value may be split between two chunks.
#[derive(Default)]
pub(super) struct Blanker {
    secrets: Secrets,
    held: Vec<u8>,
}

impl Secrets {
    pub fn new(secrets: &[OsString]) -> Self {
        let mut values = Vec::new();
        for secret in secrets.iter().filter(|secret| secret.len() >= SHORTEST_BYTES) {
            let quoted = Value::from(secret.to_string_lossy()).to_string();
            values.push(quoted.as_bytes()[1..quoted.len() - 1].to_vec());
            values.push(secret.as_encoded_bytes().to_vec());
        }
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        values.dedup();
        Self { values }
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn blank(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.scan(text.as_bytes(), true).0).into_owned()
    }

    /// Leaves keys, numbers and the members named in `spared` alone, so that the value keeps its meaning.
    pub fn blank_strings(&self, value: &mut Value, spared: &[&str]) {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => *text = self.blank(text),
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => {
                    pending.extend(
                        fields.iter_mut().filter(|(key, _)| !spared.contains(&key.as_str())).map(|(_, member)| member),
                    );
                }
                Value::Null | Value::Bool(_) | Value::Number(_) => {}
            }
        }
    }

    /// Gives the blanked bytes, and the end of `bytes` that may yet turn out to be a secret.
    fn scan<'a>(&self, mut bytes: &'a [u8], is_last: bool) -> (Vec<u8>, &'a [u8]) {
        let mut blanked = Vec::with_capacity(bytes.len());
        while let Some((first, rest)) = bytes.split_first() {
            if !is_last && self.values.iter().any(|value| value.len() > bytes.len() && value.starts_with(bytes)) {
                break;
            }
            match self.values.iter().find_map(|value| bytes.strip_prefix(value.as_slice())) {
                Some(after) => {
                    blanked.extend(BLANK.as_bytes());
                    bytes = after;
                }
                None => {
                    blanked.push(*first);
                    bytes = rest;
                }
            }
        }
        (blanked, bytes)
    }
}

impl Blanker {
    pub fn new(secrets: &Secrets) -> Self {
        Self { secrets: secrets.clone(), held: Vec::new() }
    }

    pub fn pass(&mut self, chunk: &[u8]) -> Vec<u8> {
        if self.secrets.is_empty() {
            return chunk.to_vec();
        }
        let bytes = [self.held.as_slice(), chunk].concat();
        let (blanked, held) = self.secrets.scan(&bytes, false);
        self.held = held.to_vec();
        blanked
    }

    pub fn finish(&mut self) -> Vec<u8> {
        self.secrets.scan(&std::mem::take(&mut self.held), true).0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_blanked_in_any_pieces_and_inside_json() {
        let secrets = Secrets::new(&["made-up".into(), "made-up\"key".into(), "1".into()]);
        let text = r#"1 made-up"key {"a":"made-up\"key"} made-up made-"#;
        for size in 1..text.len() {
            let mut blanker = Blanker::new(&secrets);
            let mut blanked: Vec<u8> = text.as_bytes().chunks(size).flat_map(|chunk| blanker.pass(chunk)).collect();
            blanked.extend(blanker.finish());
            assert_eq!(str::from_utf8(&blanked), Ok(r#"1 [hidden] {"a":"[hidden]"} [hidden] made-"#));
        }
    }
}
