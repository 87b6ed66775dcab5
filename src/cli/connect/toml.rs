//! Rota's part of Codex's `config.toml`. The rest keeps its order, layout and comments.

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, Value, value};

use super::Commands;

/// Codex hands a server only a few variables, and those that are asked for by name.
const VARIABLES: [&str; 6] = ["ROTA_ADDR", "ROTA_DATA", "ROTA_GOAL", "ROTA_TOKEN", "ROTA_TURN", "XDG_DATA_HOME"];

pub fn server(text: &str, commands: &Commands) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let server = table(table(document.as_table_mut(), "mcp_servers")?, "rota")?;
    // The user may have given the program's path.
    server.entry("command").or_insert(value("rota"));
    let args = list(server, "args")?;
    if !args.iter().map(Value::as_str).eq(commands.server.iter().map(|arg| Some(arg.as_str()))) {
        args.clear();
        args.extend(&commands.server);
    }
    let variables = list(server, "env_vars")?;
    for name in VARIABLES {
        if !variables.iter().any(|listed| listed.as_str() == Some(name)) {
            variables.push(name);
        }
    }
    Ok(document.to_string())
}

fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(key, Item::Table(new));
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).with_context(|| format!("`{key}` is not a table"))
}

fn list<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut Array> {
    parent.entry(key).or_insert(value(Array::new())).as_array_mut().with_context(|| format!("`{key}` is not a list"))
}
