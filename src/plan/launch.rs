//! The keys of an `[[agent]]` that say how to run it, which the daemon never sees.

use std::path::PathBuf;

use toml::de::DeValue;

use super::presets::Presets;
use super::problems::Problem;
use super::table::Table;
use super::{Launch, Placement, values};
use crate::host::agent::{Adapter, AgentCli};
use crate::host::sandbox::Grants;
use crate::proto::{Agent, Duration, Goal, Host, MAX_TTL, MIN_TTL};

const GRANT_KEYS: [&str; 4] = ["readable", "writable", "env", "network"];
const HOST_GRANT_KEYS: [&str; 2] = ["host_paths", "host_env"];

pub fn placement(goal: &Goal) -> Placement {
    let setup = Some(goal.setup.clone()).filter(|setup| !setup.is_empty());
    let asks_for_worktrees = setup.is_some() || !goal.caches.is_empty() || goal.landing.is_some();
    Placement { worktree: goal.worktree, asks_for_worktrees, setup, confine: None, grants: Grants::default() }
}

pub fn agent(table: &mut Table<'_, '_>, goals: &Placement, presets: &Presets) -> (Agent, Option<Launch>) {
    let agent = Agent { preset: presets.seed(table), ..table.message(&["host", "registered", "preset"]) };
    let has_host = table.get("host").is_some();
    let given_command = table.parse("command", values::command);
    let plans = table.parse("plans", values::boolean).unwrap_or(has_host || given_command.is_none());
    let cli = agent_cli(table);
    let command = command(table, cli.as_ref(), given_command);
    let ttl = table.parse("ttl", ttl);
    let worktree = table.parse("worktree", values::boolean).or(goals.worktree);
    let confine = table.parse("confine", values::boolean);
    let grants = grants(table);
    let mut host = Host { worker: !plans, ..table.message(&["worker"]) };

    if !has_host && table.get("command").is_none() {
        refuse_keys(table, &["ttl", "worktree", "confine"], "goes only with a `host` or a `command`");
    }
    if confine == Some(false) {
        let why = "has no use with `confine = false`, which allows everything";
        refuse_keys(table, &[&GRANT_KEYS[..], &HOST_GRANT_KEYS].concat(), why);
    } else if confine.is_none() && !has_host {
        refuse_keys(table, &GRANT_KEYS, "goes only with a `host`, or with a `command` and `confine = true`");
    }
    if let Some(cli) = cli.as_ref().filter(|cli| !cli.adapter.reports_cost) {
        if !host.reports_no_cost {
            let why = format!("cannot be false, since {} reports none", cli.adapter.name);
            refuse_keys(table, &["reports_no_cost"], &why);
        }
        host.reports_no_cost = true;
    }
    let placement = Placement { worktree, confine, grants, ..goals.clone() };
    let launch =
        command.map(|command| Launch { agent: agent.id.clone(), command, cli, host: host.clone(), ttl, placement });
    (Agent { host: Some(host), ..agent }, launch)
}

fn refuse_keys(table: &mut Table<'_, '_>, keys: &[&str], why: &str) {
    for key in keys {
        let problem = table.get(key).map(|value| Problem::at(value, format!("`{key}` {why}")));
        table.problems.extend(problem);
    }
}

/// `host`, and the keys that have a meaning only with it.
fn agent_cli(table: &mut Table<'_, '_>) -> Option<AgentCli> {
    if table.get("host").is_none() {
        refuse_keys(table, &[&["args", "silence"], &HOST_GRANT_KEYS[..]].concat(), "goes only with a `host`");
    }
    let adapter = table.parse("host", |value| Adapter::named(&values::string(value)?));
    let silence = table.parse("silence", span);
    let host_paths = table.parse("host_paths", outside_paths).unwrap_or_default();
    let host_env = table.parse("host_env", variable_names).unwrap_or_default();
    let usual = AgentCli::new(adapter?);
    Some(AgentCli { silence: silence.unwrap_or(usual.silence), host_paths, host_env, ..usual })
}

fn command(table: &mut Table<'_, '_>, cli: Option<&AgentCli>, given: Option<Vec<String>>) -> Option<Vec<String>> {
    let args = table.parse("args", strings).unwrap_or_default();
    let Some(cli) = cli else { return given };
    if let Some(program) = cli.adapter.program_name() {
        refuse_keys(table, &["command"], "cannot go with `host`; give the host's own flags in `args`");
        return Some([vec![program.to_owned()], args].concat());
    }
    refuse_keys(table, &["args"], "cannot go with this `host`; give its flags in `command`");
    if table.get("command").is_none() {
        refuse_keys(table, &["host"], &format!("is {:?}, which needs a `command`", cli.adapter.name));
    }
    given
}

fn grants(table: &mut Table<'_, '_>) -> Grants {
    Grants {
        readable: table.parse("readable", outside_paths).unwrap_or_default(),
        writable: table.parse("writable", outside_paths).unwrap_or_default(),
        env: table.parse("env", variable_names).unwrap_or_default(),
        network: table.parse("network", values::boolean).unwrap_or(true),
    }
}

fn variable_names(value: &DeValue<'_>) -> Result<Vec<String>, String> {
    let names = strings(value)?;
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match names.iter().find(|name| !is_name(name.strip_suffix('*').unwrap_or(name))) {
        // It may be `NAME=value`, and the value must not be shown.
        Some(_) => {
            Err("names of variables, such as \"DATABASE_URL\" or \"PG*\"; the values come from your shell".to_owned())
        }
        None => Ok(names),
    }
}

fn strings(value: &DeValue<'_>) -> Result<Vec<String>, String> {
    values::list(value)?.iter().map(|item| values::string(item.get_ref())).collect()
}

fn span(value: &DeValue<'_>) -> Result<Duration, String> {
    Some(values::duration(value)?).filter(|span| *span > Duration::ZERO).ok_or_else(|| "longer than 0s".into())
}

fn ttl(value: &DeValue<'_>) -> Result<Duration, String> {
    let ttl = Some(values::duration(value)?).filter(|ttl| (MIN_TTL..=MAX_TTL).contains(ttl));
    ttl.ok_or_else(|| format!("from {MIN_TTL} to {}h", MAX_TTL.seconds / 3600))
}

fn outside_paths(value: &DeValue<'_>) -> Result<Vec<PathBuf>, String> {
    let paths: Vec<_> = strings(value)?.into_iter().map(PathBuf::from).collect();
    match paths.iter().find(|path| !path.is_absolute() && !path.starts_with("~")) {
        Some(path) => Err(format!("paths that start with / or ~/, not {path:?}")),
        None => Ok(paths),
    }
}
