//! Rota's part of the hosts' JSON files. The rest keeps its order, layout and comments.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use super::{Commands, HOOK_COMMAND};

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn server(text: &str, commands: &Commands) -> Result<String> {
    edit(text, &STRICT, |root| add_server(root, commands).map(drop))
}

/// With no matcher, `SessionStart` also fires after compaction.
pub fn hooks(text: &str, commands: &Commands) -> Result<String> {
    edit(text, &STRICT, |root| add_hooks(root, &["SessionStart", "Stop"], &commands.hook))
}

pub fn gemini(text: &str, commands: &Commands) -> Result<String> {
    edit(text, &ParseOptions { allow_comments: true, ..STRICT }, |root| {
        let server = add_server(root, commands)?;
        // Gemini CLI hides tokens from a server unless they are asked for by name.
        if commands.needs_token {
            let variables = object(&server, "env")?;
            if variables.get("ROTA_TOKEN").is_none() {
                variables.append("ROTA_TOKEN", "$ROTA_TOKEN".into());
            }
        }
        add_hooks(root, &["SessionStart", "BeforeAgent", "AfterAgent"], &commands.hook)
    })
}

fn edit(text: &str, syntax: &ParseOptions, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let root = CstRootNode::parse(if text.trim().is_empty() { "{}\n" } else { text }, syntax)?;
    change(&root.object_value_or_create().context("it does not hold an object")?)?;
    Ok(root.to_string())
}

fn add_server(root: &CstObject, commands: &Commands) -> Result<CstObject> {
    let server = object(&object(root, "mcpServers")?, "rota")?;
    // The user may have given the program's path.
    if server.get("command").is_none() {
        server.append("command", "rota".into());
    }
    set(&server, "args", commands.server.clone());
    Ok(server)
}

fn add_hooks(root: &CstObject, events: &[&str], command: &str) -> Result<()> {
    let hooks = object(root, "hooks")?;
    for event in events {
        let groups = hooks.array_value_or_create(event).with_context(|| format!("`{event}` is not a list"))?;
        let lists = groups.elements().into_iter().filter_map(|group| group.as_object()?.array_value("hooks"));
        match lists.flat_map(|list| list.elements()).filter_map(|hook| hook.as_object()).find(is_ours) {
            Some(ours) => set(&ours, "command", command),
            None => drop(groups.append(json!({"hooks": [{"type": "command", "command": command}]}))),
        }
    }
    Ok(())
}

fn is_ours(hook: &CstObject) -> bool {
    let command = hook.get("command").and_then(|command| command.to_serde_value());
    command.as_ref().and_then(|command| command.as_str()).is_some_and(|command| command.starts_with(HOOK_COMMAND))
}

fn object(parent: &CstObject, key: &str) -> Result<CstObject> {
    parent.object_value_or_create(key).with_context(|| format!("`{key}` is not an object"))
}

/// A value that is right already keeps its layout.
fn set<V>(object: &CstObject, key: &str, value: V)
where
    V: Clone + Into<jsonc_parser::cst::CstInputValue> + Into<serde_json::Value>,
{
    match object.get(key) {
        Some(old) if old.to_serde_value() == Some(value.clone().into()) => {}
        Some(old) => old.set_value(value.into()),
        None => drop(object.append(key, value.into())),
    }
}
