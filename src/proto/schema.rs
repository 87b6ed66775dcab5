//! JSON Schemas for what a model writes, derived from the messages and their comments. They describe the form that
//! `json::from_json` reads: `snake_case` fields and short enum values.
//!
//! Properties keep the order of their proto. A model writes them in that order, so it chooses a result's `kind` first.

use std::sync::LazyLock;

use prost::Name;
use prost_reflect::{DescriptorPool, FieldDescriptor, FileDescriptor, Kind, MessageDescriptor};
use serde_json::{Map, Value, json};

use super::json::is_flag;
use super::{Action, Contract, ResultKind, ShortName, TurnResult};

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(super::DESCRIPTORS).expect("the build wrote valid descriptors"));

/// The fields of a `TodoSpec` that are offered wherever planning is not the point.
const BRIEF_TODO: [&str; 5] = ["id", "title", "body", "after", "writes"];

/// Says whether to offer a field, given its path, such as `successors.title`.
pub type Filter<'a> = &'a dyn Fn(&str, &FieldDescriptor) -> bool;

/// No field is required. One that is marked "Output only", or would nest a message in itself, is never offered.
pub fn of<M: Name>(offer: Filter) -> Value {
    let message = POOL.get_message_by_name(&M::full_name()).expect("every generated message has a descriptor");
    object(&message, "", &mut Vec::new(), offer)
}

/// The result of this contract: only the kinds and fields that its action can use.
pub fn result(contract: &Contract) -> Value {
    let mut schema = of::<TurnResult>(&|path, field| match field.parent_message().name() {
        "TurnResult" => is_offered(field.name(), contract),
        // A tier that no agent has would leave the todo to nobody.
        "TodoSpec" if field.name() == "tier" => contract.highest_tier > 0,
        "TodoSpec" => BRIEF_TODO.contains(&field.name()) || is_offered_in_todo(path, contract),
        // A host finds the versions of files, and the daemon knows what a turn is bound to.
        "Evidence" => field.name() != "anchor",
        _ => !matches!(path, "amendment.basis" | "amendment.obligation" | "review.digest" | "replies.revision"),
    });
    let kinds = contract.action().result_kinds();
    let meanings: Vec<_> = kinds.iter().filter_map(|kind| meaning(*kind)).collect();
    let names: Vec<_> = kinds.iter().map(|kind| kind.short_name()).collect();
    schema["properties"]["kind"] = json!({"type": "string", "enum": names, "description": meanings.join(" ")});
    schema["required"] = json!(["kind", "summary"]);
    limit_tiers(&mut schema, contract.highest_tier);
    schema
}

fn limit_tiers(schema: &mut Value, highest: u32) {
    let Value::Object(members) = schema else { return };
    for (name, member) in members {
        if name == "tier" {
            member["enum"] = (1..=highest).collect();
            member["description"] = "How hard it is. Leave it out unless it needs a stronger agent than usual.".into();
        }
        limit_tiers(member, highest);
    }
}

/// A field that is not named here is always offered.
fn is_offered(field: &str, contract: &Contract) -> bool {
    let action = contract.action();
    let may_be = |kind| action.result_kinds().contains(&kind);
    let guidance = contract.guidance.as_ref();
    match field {
        "usage" | "provider_fault" => false,
        "successors" => may_be(ResultKind::Completed),
        "no_followup" => may_be(ResultKind::Completed) || action == Action::Replan,
        "no_change" => matches!(action, Action::Work | Action::Recover),
        "resume_when" => may_be(ResultKind::Deferred),
        "observation" => may_be(ResultKind::Observed),
        "todos" => !matches!(action, Action::Poll | Action::Verify),
        "changes" => matches!(action, Action::Replan | Action::Resume | Action::Rebase),
        "vision" | "vision_unchanged" => guidance.is_some(),
        "citations" => guidance.is_some_and(|guidance| !guidance.requirements.is_empty()),
        "deltas" => action == Action::Replan,
        "requests" => matches!(action, Action::Replan | Action::Recover | Action::Answer),
        "replies" => !contract.mail.is_empty(),
        "amendment" => {
            matches!(action, Action::Replan | Action::Answer) && guidance.is_some_and(|it| it.intent.is_some())
        }
        "review" => action == Action::Verify,
        _ => true,
    }
}

fn is_offered_in_todo(path: &str, contract: &Contract) -> bool {
    match path.strip_prefix("todos.") {
        Some(field) => field == "unblocks" || contract.action() == Action::Replan,
        None => path.ends_with(".covers") && contract.guidance.is_some(),
    }
}

fn meaning(kind: ResultKind) -> Option<String> {
    let value = POOL.get_enum_by_name("rota.v1.ResultKind")?.get_value(kind.into())?;
    Some(format!("{}: {}", kind.short_name(), comment(&value.parent_file(), value.path())?))
}

/// The dialect of OpenAI's structured outputs, in which every field is required and an optional one may be null.
pub fn strict(mut schema: Value) -> Value {
    if let Some(items) = schema.get_mut("items") {
        *items = strict(items.take());
    }
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return schema };
    for (name, property) in properties.iter_mut() {
        *property = strict(property.take());
        if !required.iter().any(|required| required == name) {
            property["type"] = json!([property["type"], "null"]);
            if let Some(Value::Array(values)) = property.get_mut("enum") {
                values.push(Value::Null);
            }
        }
    }
    schema["required"] = properties.keys().cloned().collect();
    schema["additionalProperties"] = false.into();
    schema
}

/// `path` is empty, or ends in a dot. `outer` holds the messages around this one.
fn object(message: &MessageDescriptor, path: &str, outer: &mut Vec<MessageDescriptor>, offer: Filter) -> Value {
    outer.push(message.clone());
    let mut properties = Map::new();
    for field in message.fields() {
        let (path, comment) = (format!("{path}{}", field.name()), comment(&field.parent_file(), field.path()));
        let is_output = comment.as_ref().is_some_and(|comment| comment.starts_with("Output only"));
        let recurs = field.kind().as_message().is_some_and(|inner| outer.contains(inner));
        if is_output || recurs || !offer(&path, &field) {
            continue;
        }
        let single = single(&field.kind(), &path, outer, offer);
        let mut property = if field.is_list() { json!({"type": "array", "items": single}) } else { single };
        if let Some(comment) = comment {
            let form = property["description"].as_str().map(str::to_owned);
            property["description"] = form.map_or(comment.clone(), |form| format!("{comment} {form}")).into();
        }
        properties.insert(field.name().to_owned(), property);
    }
    outer.pop();
    let mut schema = json!({"type": "object", "properties": properties});
    if let Some(choice) = message.oneofs().find(|choice| !choice.is_synthetic()) {
        let names: Vec<_> = choice.fields().map(|field| field.name().to_owned()).collect();
        schema["description"] = format!("Only one of {}.", names.join(", ")).into();
    }
    schema
}

fn single(kind: &Kind, path: &str, outer: &mut Vec<MessageDescriptor>, offer: Filter) -> Value {
    match kind {
        Kind::Message(message) => match message.full_name() {
            "google.protobuf.Duration" => json!({"type": "string", "description": "Such as 15m."}),
            "google.protobuf.Timestamp" => json!({"type": "string", "description": "RFC 3339."}),
            // Some providers refuse an object with no properties.
            _ if is_flag(message) => json!({"type": "boolean"}),
            _ => object(message, &format!("{path}."), outer, offer),
        },
        Kind::Enum(values) => {
            let prefix_len = values.default_value().name().trim_end_matches("UNSPECIFIED").len();
            let names = values.values().skip(1).map(|value| value.name()[prefix_len..].to_lowercase());
            json!({"type": "string", "enum": names.collect::<Vec<_>>()})
        }
        Kind::String | Kind::Bytes => json!({"type": "string"}),
        Kind::Bool => json!({"type": "boolean"}),
        Kind::Double | Kind::Float => json!({"type": "number"}),
        _ => json!({"type": "integer"}),
    }
}

/// On one line.
fn comment(file: &FileDescriptor, path: &[i32]) -> Option<String> {
    let locations = &file.file_descriptor_proto().source_code_info.as_ref()?.location;
    let text = locations.iter().find(|location| location.path == path)?.leading_comments.as_ref()?;
    Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Whether any object in the schema declares no property.
#[cfg(test)]
pub fn has_bare_object(schema: &Value) -> bool {
    let is_object = schema["type"] == "object" || schema["type"][0] == "object";
    let properties: Vec<_> = schema["properties"].as_object().into_iter().flat_map(Map::values).collect();
    is_object && properties.is_empty() || properties.into_iter().chain(schema.get("items")).any(has_bare_object)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proto::{Guidance, Intent, Mail, Requirement, json::from_value};

    fn contract(action: Action) -> Contract {
        Contract { action: action.into(), ..Contract::default() }
    }

    fn fullest(action: Action) -> Contract {
        let (requirements, intent) = (vec![Requirement::default()], Some(Intent::default()));
        let guidance = Some(Box::new(Guidance { requirements, intent, ..Guidance::default() }));
        Contract { guidance, mail: vec![Mail::default()], highest_tier: 2, ..contract(action) }
    }

    fn fields(schema: &Value) -> Vec<String> {
        schema["properties"].as_object().unwrap().keys().cloned().collect()
    }

    /// Fills in every field, but for a choice only the first, and the others with null.
    fn example(schema: &Value) -> Value {
        let note = schema["description"].as_str().unwrap_or_default();
        match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap() {
            "object" => {
                let mut choices = note.split_once("Only one of ").map_or("", |(_, names)| names).split([',', ' ', '.']);
                let rivals: Vec<_> = choices.by_ref().skip(1).collect();
                let value = |name: &str| {
                    if rivals.contains(&name) { Value::Null } else { example(&schema["properties"][name]) }
                };
                fields(schema).iter().map(|name| (name.clone(), value(name))).collect()
            }
            "array" => json!([example(&schema["items"])]),
            "string" if note.ends_with("15m.") => json!("15m"),
            "string" if note.ends_with("3339.") => json!("2030-01-31T09:00:00Z"),
            "string" => schema["enum"][0].as_str().unwrap_or("text").into(),
            "boolean" => json!(true),
            _ => json!(1),
        }
    }

    #[test]
    fn plain_work_is_offered_only_what_it_can_use() {
        let schema = result(&contract(Action::Work));
        let is_offered = |field: &str| schema["properties"].get(field).is_some();
        assert!("evidence next_step no_followup question resume_when successors todos".split(' ').all(is_offered));
        assert!(!"amendment changes citations deltas observation replies review vision".split(' ').any(is_offered));
        assert_eq!(fields(&schema["properties"]["evidence"]["items"]), ["kind", "ref"]);
        assert_eq!(schema["properties"]["kind"]["enum"][0], "completed");
        assert!(schema["properties"]["summary"]["description"].as_str().unwrap().starts_with("What happened"));
        assert!(schema.to_string().len() < 3500, "{schema}");
    }

    #[test]
    fn every_field_but_the_hosts_own_is_offered_for_some_action() {
        let offered: Vec<_> = Action::values().flat_map(|action| fields(&result(&fullest(action)))).collect();
        let mut all = fields(&of::<TurnResult>(&|_, _| true));
        all.retain(|field| !offered.contains(field));
        assert_eq!(all, ["usage", "provider_fault"]);
    }

    #[test]
    fn whatever_a_schema_asks_for_can_be_read_back() {
        for action in Action::values() {
            let schema = result(&fullest(action));
            for schema in [strict(schema.clone()), schema] {
                let read: TurnResult = from_value(example(&schema)).unwrap();
                assert_eq!(read.kind(), action.result_kinds()[0]);
            }
        }
    }

    #[test]
    fn kind_comes_first_and_every_object_has_properties() {
        for action in Action::values() {
            let schema = result(&fullest(action));
            for schema in [strict(schema.clone()), schema] {
                assert!(schema.to_string().starts_with(r#"{"type":"object","properties":{"kind":"#), "{schema}");
                assert!(!has_bare_object(&schema), "{schema}");
            }
        }
    }

    #[test]
    fn only_the_tiers_of_a_team_that_has_some_are_offered() {
        assert!(!result(&contract(Action::Replan)).to_string().contains("\"tier\""));
        let schema = result(&fullest(Action::Work));
        assert_eq!(schema["properties"]["todos"]["items"]["properties"]["tier"]["enum"], json!([1, 2]));
    }

    #[test]
    fn the_strict_form_requires_every_field_and_allows_null_for_the_optional() {
        let schema = strict(result(&contract(Action::Work)));
        let evidence = &schema["properties"]["evidence"];
        assert_eq!(schema["required"], json!(fields(&schema)));
        assert_eq!(
            (&schema["properties"]["kind"]["type"], &evidence["type"]),
            (&json!("string"), &json!(["array", "null"]))
        );
        assert_eq!(
            (&evidence["items"]["required"], &evidence["items"]["additionalProperties"]),
            (&json!(["kind", "ref"]), &json!(false))
        );
        assert!(evidence["items"]["properties"]["kind"]["enum"].as_array().unwrap().contains(&Value::Null));
    }
}
