//! Messages as JSON, by protobuf's standard mapping: the format of `--json`, contracts and result files.

use std::sync::LazyLock;

use prost::{Message, Name};
use prost_reflect::{
    DescriptorPool, DynamicMessage, EnumDescriptor, FieldDescriptor, Kind, MessageDescriptor, MethodDescriptor,
};
use serde_json::{Map, Value};

use super::{BadDuration, descriptor, parse_duration};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// For `serde_json`, which then writes the fields in the order of the proto.
fn serializable<M: Name>(message: &M) -> impl serde::Serialize + use<M> {
    let mut dynamic = DynamicMessage::new(descriptor::<M>());
    dynamic.transcode_from(message).expect("a message matches its own descriptor");
    dynamic
}

/// On one line. It fails only on a time or duration outside protobuf's range.
pub fn to_json<M: Name>(message: &M) -> Result<String, Error> {
    serde_json::to_string(&serializable(message)).map_err(|error| Error(error.to_string()))
}

/// Also reads what people write: a byte-order mark, `snake_case` fields, enum values in short form and any case
/// (`completed`), and durations such as `15m`. An error names the field.
pub fn from_json<M: Name + Default>(text: &str) -> Result<M, Error> {
    from_value(parse(text)?)
}

/// As `from_json`.
pub fn from_value<M: Name + Default>(value: Value) -> Result<M, Error> {
    read(descriptor::<M>(), value)?.transcode_to().map_err(|error| Error(error.to_string()))
}

/// As `from_json`, for what a model wrote. A strict schema makes it write every member, so one that is blank is taken
/// as left out: null, `""`, `0`, `false`, or a list or an object that holds nothing else.
pub fn from_model<M: Name + Default>(text: &str) -> Result<M, Error> {
    from_model_value(parse(text)?)
}

/// As `from_model`.
pub fn from_model_value<M: Name + Default>(mut value: Value) -> Result<M, Error> {
    if let Value::Object(members) = &mut value {
        drop_blank_members(members, &descriptor::<M>());
    }
    from_value(value)
}

fn parse(text: &str) -> Result<Value, Error> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    serde_json::from_str(text).map_err(|error| Error(format!("not JSON: {error}")))
}

fn field_named(message: &MessageDescriptor, key: &str) -> Option<FieldDescriptor> {
    message.get_field_by_json_name(key).or_else(|| message.get_field_by_name(key))
}

/// An unknown member stays, so that it is refused by name.
fn drop_blank_members(members: &mut Map<String, Value>, message: &MessageDescriptor) {
    members.retain(|key, value| field_named(message, key).is_none_or(|field| keep_content(value, &field.kind())));
}

/// Drops the blanks within a value, and says whether anything is left.
fn keep_content(value: &mut Value, kind: &Kind) -> bool {
    match (value, kind) {
        (Value::Null, _) => false,
        (Value::Bool(is_set), _) => *is_set,
        (Value::Number(number), _) => number.as_f64() != Some(0.0),
        (Value::String(text), _) => !text.is_empty(),
        (Value::Array(items), _) => {
            items.retain_mut(|item| keep_content(item, kind));
            !items.is_empty()
        }
        (Value::Object(members), Kind::Message(message)) if !is_flag(message) => {
            drop_blank_members(members, message);
            !members.is_empty()
        }
        (Value::Object(_), _) => true,
    }
}

/// A message with no fields, such as `reopen`, says all by being there. It may be written as `true`.
pub(super) fn is_flag(message: &MessageDescriptor) -> bool {
    message.fields().len() == 0
}

fn read(descriptor: MessageDescriptor, mut value: Value) -> Result<DynamicMessage, Error> {
    standardize_message(&mut value, &descriptor, "")?;
    DynamicMessage::deserialize(descriptor, value).map_err(|error| Error(error.to_string()))
}

/// Translates the messages of an RPC that is known only by its path.
pub struct Method(MethodDescriptor);

impl Method {
    pub fn at(path: &str) -> Option<Self> {
        static POOL: LazyLock<DescriptorPool> =
            LazyLock::new(|| DescriptorPool::decode(super::DESCRIPTORS).expect("the build wrote valid descriptors"));
        let (service, name) = path.strip_prefix('/')?.split_once('/')?;
        POOL.get_service_by_name(service)?.methods().find(|method| method.name() == name).map(Self)
    }

    pub fn request_from_json(&self, json: &[u8]) -> Result<Vec<u8>, Error> {
        let value = serde_json::from_slice(json).map_err(|error| Error(format!("not JSON: {error}")))?;
        Ok(read(self.0.input(), value)?.encode_to_vec())
    }

    pub fn response_to_json(&self, encoded: &[u8]) -> Result<Vec<u8>, Error> {
        let response = DynamicMessage::decode(self.0.output(), encoded).map_err(|error| Error(error.to_string()))?;
        serde_json::to_vec(&response).map_err(|error| Error(error.to_string()))
    }
}

/// `path` is empty, or ends in a dot.
fn standardize_message(value: &mut Value, message: &MessageDescriptor, path: &str) -> Result<(), Error> {
    let Value::Object(object) = value else {
        let subject = path.strip_suffix('.').map_or("the JSON".to_owned(), |path| format!("`{path}`"));
        return Err(Error(format!("{subject} must be an object with some of: {}", field_names(message))));
    };
    let mut seen = Vec::new();
    for (key, value) in object {
        let Some(field) = field_named(message, key) else {
            return Err(Error(format!("unknown field `{path}{key}`; expected one of: {}", field_names(message))));
        };
        if seen.contains(&field.number()) {
            return Err(Error(format!("`{path}{}` is given twice, in two spellings", field.name())));
        }
        seen.push(field.number());
        match value {
            Value::Null => {}
            Value::Array(items) if field.is_list() => {
                for (index, item) in items.iter_mut().enumerate() {
                    standardize_field(item, &field, &format!("{path}{key}[{index}]"))?;
                }
            }
            _ if field.is_list() => return Err(Error(format!("`{path}{key}` must be a list"))),
            _ => standardize_field(value, &field, &format!("{path}{key}"))?,
        }
    }
    Ok(())
}

fn standardize_field(value: &mut Value, field: &FieldDescriptor, path: &str) -> Result<(), Error> {
    match (field.kind(), &mut *value) {
        (Kind::Message(message), Value::Bool(is_set)) if is_flag(&message) => {
            *value = if *is_set { Value::Object(Map::new()) } else { Value::Null };
            return Ok(());
        }
        (Kind::Message(message), _) if message.package_name() != "google.protobuf" => {
            return standardize_message(value, &message, &format!("{path}."));
        }
        (Kind::Message(message), Value::String(text)) if message.name() == "Duration" => match parse_duration(text) {
            Ok(duration) => *text = format!("{}.{:09}s", duration.as_secs(), duration.subsec_nanos()),
            Err(bad @ BadDuration::Ambiguous) => return Err(Error(format!("`{path}` must be {bad}"))),
            Err(BadDuration::Unreadable) => {}
        },
        (Kind::Enum(values), Value::String(text)) => *text = full_enum_name(&values, text, path)?,
        _ => {}
    }
    // The library's errors do not say where they are, so each field is tried by itself.
    let alone = if field.is_list() { Value::Array(vec![value.clone()]) } else { value.clone() };
    let alone = Value::Object([(field.name().to_owned(), alone)].into_iter().collect());
    let parsed = DynamicMessage::deserialize(field.parent_message().clone(), alone);
    parsed.map(drop).map_err(|error| Error(format!("`{path}`: {error}")))
}

fn full_enum_name(values: &EnumDescriptor, given: &str, path: &str) -> Result<String, Error> {
    let unspecified = values.default_value();
    let prefix = unspecified.name().trim_end_matches("UNSPECIFIED");
    let upper = given.to_uppercase().replace('-', "_");
    let found = values.get_value_by_name(&upper).or_else(|| values.get_value_by_name(&format!("{prefix}{upper}")));
    found.map(|value| value.name().to_owned()).ok_or_else(|| {
        let names: Vec<_> = values.values().skip(1).map(|value| value.name()[prefix.len()..].to_lowercase()).collect();
        Error(format!("`{path}` cannot be {given:?}; expected one of: {}", names.join(", ")))
    })
}

fn field_names(message: &MessageDescriptor) -> String {
    message.fields().map(|field| field.name().to_owned()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proto::{Duration, EvidenceKind, ResultKind, TurnResult, resume_condition::When};

    #[test]
    fn reads_what_people_write_and_writes_the_standard_form() {
        let text = "\u{feff}{\"kind\": \"Needs-User\",\r\n \"next_step\": \"続ける\", \"usage\": {\"tokens\": 7},
            \"evidence\": [{\"kind\": \"file\", \"ref\": \"a\"}], \"resumeWhen\": {\"delay\": \"15m\"}}";
        let result: TurnResult = from_json(text).unwrap();
        assert_eq!((result.kind(), result.evidence[0].kind()), (ResultKind::NeedsUser, EvidenceKind::File));
        assert_eq!(result.resume_when.clone().unwrap().when, Some(When::Delay(Duration::from_mins(15))));
        let written = to_json(&result).unwrap();
        assert!(written.starts_with(r#"{"kind":"RESULT_KIND_NEEDS_USER","nextStep":"続ける","#), "{written}");
        assert_eq!(from_json::<TurnResult>(&written).unwrap(), result);
    }

    #[test]
    fn a_models_blank_members_are_taken_as_left_out() {
        let brief = r#"{"kind": "completed", "summary": "Done.", "successors": [{"title": "Next"}]}"#;
        for unused in [
            r#""resume_when": {"todo": null, "monitor": null, "time": null, "delay": null, "signal": null}"#,
            r#""resume_when": {"todo": "", "monitor": "", "time": "", "delay": "", "signal": ""}"#,
            r#""observation": {"result_hash": "", "material": false}, "question": "", "next_step": null"#,
            r#""evidence": [{"kind": "", "ref": ""}], "vision": {"scope": "", "path": {"retained": [""]}}"#,
        ] {
            let full = format!(
                r#"{{"kind": "completed", "summary": "Done.", {unused},
                    "successors": [{{"title": "Next", "id": "", "after": [""], "tier": 0, "gate": {{"todos": []}}}}]}}"#
            );
            assert_eq!(from_model::<TurnResult>(&full).unwrap(), from_json(brief).unwrap(), "{unused}");
        }
        let deferred: TurnResult = from_model(r#"{"resume_when": {"todo": "", "delay": "1h", "time": ""}}"#).unwrap();
        assert_eq!(deferred.resume_when.unwrap().when, Some(When::Delay(Duration::from_hours(1))));
        assert!(from_model::<TurnResult>(r#"{"sumary": ""}"#).unwrap_err().to_string().contains("`sumary`"));
    }

    #[test]
    fn a_message_with_no_fields_may_be_written_as_true() {
        use crate::proto::TodoChange;
        use crate::proto::todo_change::{Change, Reopen};

        for read in [from_json::<TodoChange>, from_model::<TodoChange>] {
            let change = |text| read(text).unwrap().change;
            assert_eq!(change(r#"{"reopen": true}"#), Some(Change::Reopen(Reopen {})));
            assert_eq!(change(r#"{"reopen": {}}"#), Some(Change::Reopen(Reopen {})));
            assert_eq!(change(r#"{"reopen": false, "close": "No."}"#), Some(Change::Close("No.".into())));
        }
    }

    #[test]
    fn errors_name_the_field() {
        for (text, expected) in [
            (r#"{"evidence": [{"reff": "a"}]}"#, "unknown field `evidence[0].reff`"),
            (r#"{"kind": "done"}"#, "`kind` cannot be \"done\"; expected one of: completed, progress"),
            (r#"{"usage": {"tokens": -1}}"#, "`usage.tokens`: "),
            (r#"{"evidence": "a"}"#, "`evidence` must be a list"),
            (r#"{"evidence": ["a"]}"#, "`evidence[0]` must be an object"),
            (r#"{"next_step": "a", "nextStep": "b"}"#, "`next_step` is given twice"),
            (r#"{"resume_when": {"delay": "15M"}}"#, "`resume_when.delay` must be written without \"M\""),
            ("{", "not JSON"),
        ] {
            let error = from_json::<TurnResult>(text).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn fuzz_results() {
        let seed = r#"{"kind": "deferred", "resume_when": {"delay": "15m"}, "usage": {"tokens": "7", "cost_usd": 0.5},
            "provider_fault": {"resets_at": "2030-01-31T09:00:00Z"}, "todos": [{"priority": 1, "monitor": {"cadence": "1.5s"}}]}"#;
        crate::fuzz::text(&[seed], |text| {
            // A cost may come back one bit off.
            if let Ok(written) = from_json(text).and_then(|result| to_json(&TurnResult { usage: None, ..result })) {
                assert_eq!(to_json(&from_json::<TurnResult>(&written).unwrap()).unwrap(), written);
            }
        });
    }
}
