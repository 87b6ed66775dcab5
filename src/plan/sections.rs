//! The shape of a plan file: which table becomes which message.

use std::path::PathBuf;

use foldhash::HashMap;
use toml::de::{DeTable, DeValue};

use super::presets::Presets;
use super::problems::Problem;
use super::table::Table;
use super::{Launch, Placement, PlanFile, id, values};
use crate::host::agent::{Adapter, AgentCli};
use crate::proto::{Agent, Check, Duration, Goal, Host, MAX_TTL, MIN_TTL, Plan, TodoSpec};

/// These all become `Plan.todos`, in this order.
pub const TODO_SECTIONS: [&str; 3] = ["todo", "gate", "monitor"];

pub fn read(document: &DeTable<'_>, problems: &mut Vec<Problem>) -> PlanFile {
    if !document.contains_key("goal") {
        problems.push(Problem { offset: 0, message: "a plan needs a [goal] with an `id` and an `objective`".into() });
    }
    Table::read("the plan", document, problems, |file| {
        let not_in_file =
            ["checks", "state", "automation_off", "incarnation", "created_at", "basis", "acceptance", "reading"];
        let goal = file.table("goal", |goal| goal.message::<Goal>(&not_in_file));
        let placement = placement(&goal.clone().unwrap_or_default());
        let checks = checks(file);
        let (acceptance, reading, presets) =
            (messages(file, "acceptance"), messages(file, "reading"), Presets::read(file));
        let agents = file.tables("agent", |table| agent(table, &placement, &presets));
        let (agents, launches): (_, Vec<_>) = agents.into_iter().map(|(_, agent)| agent).unzip();
        let uses_worktrees = launches.iter().flatten().any(|launch| launch.placement.worktree == Some(true));
        if placement.asks_for_worktrees && placement.worktree == Some(false) && !uses_worktrees {
            let message = "`setup`, `caches` and `landing` are for worktrees, and `worktree` is false".to_owned();
            let problem = file.get("goal").map(|goal| Problem::at(goal, message));
            file.problems.extend(problem);
        }
        let todos = todos(file);
        let notify = file.table("notify", |notify| notify.parse("command", values::command)).flatten();
        let plan = Plan { goal: goal.map(|goal| Goal { checks, acceptance, reading, ..goal }), agents, todos };
        PlanFile { plan, launches: launches.into_iter().flatten().collect(), notify, ..PlanFile::default() }
    })
}

fn messages<M: prost::Name + Default>(file: &mut Table<'_, '_>, key: &'static str) -> Vec<M> {
    file.tables(key, |table| table.message(&[])).into_iter().map(|(_, message)| message).collect()
}

fn checks(file: &mut Table<'_, '_>) -> Vec<Check> {
    let entries = file.parse("checks", values::table).into_iter().flatten();
    entries
        .filter_map(|(name, command)| {
            let name = name.get_ref().to_string();
            Some(Check { command: file.check(&name, command, values::string)?, name })
        })
        .collect()
}

fn placement(goal: &Goal) -> Placement {
    let setup = Some(goal.setup.clone()).filter(|setup| !setup.is_empty());
    let asks_for_worktrees = setup.is_some() || !goal.caches.is_empty() || goal.landing.is_some();
    Placement { worktree: goal.worktree, asks_for_worktrees, setup, confine: true }
}

fn agent(table: &mut Table<'_, '_>, goals: &Placement, presets: &Presets) -> (Agent, Option<Launch>) {
    let agent = Agent { preset: presets.seed(table), ..table.message(&["host", "registered", "preset"]) };
    let command = table.parse("command", values::command);
    let plans = table.parse("plans", values::boolean).unwrap_or(command.is_none());
    let (cli, cli_command) = agent_cli(table).unzip();
    let ttl = table.parse("ttl", ttl);
    let worktree = table.parse("worktree", values::boolean).or(goals.worktree);
    let confine = table.parse("confine", values::boolean).unwrap_or(true);
    let mut host = Host { worker: !plans, ..table.message(&["worker"]) };
    if table.get("host").or(table.get("command")).is_none() {
        refuse_keys(table, &["ttl", "worktree", "confine"], "goes only with a `host` or a `command`");
    }
    if let Some(cli) = &cli {
        if !cli.adapter.reports_cost && !host.reports_no_cost {
            refuse_keys(
                table,
                &["reports_no_cost"],
                &format!("cannot be false, since {} reports none", cli.adapter.name),
            );
        }
        if !confine && !cli.adapter.has_sandbox {
            refuse_keys(table, &["writable"], "has no use with `confine = false`, which lets checks write anywhere");
        }
        host.reports_no_cost |= !cli.adapter.reports_cost;
    }
    let placement = Placement { worktree, confine, ..goals.clone() };
    let launch = command.or(cli_command).map(|command| Launch {
        agent: agent.id.clone(),
        command,
        cli,
        host: host.clone(),
        ttl,
        placement,
    });
    (Agent { host: Some(host), ..agent }, launch)
}

fn refuse_keys(table: &mut Table<'_, '_>, keys: &[&str], why: &str) {
    for key in keys {
        let problem = table.get(key).map(|value| Problem::at(value, format!("`{key}` {why}")));
        table.problems.extend(problem);
    }
}

/// `host`, and the keys that have a meaning only with it.
fn agent_cli(table: &mut Table<'_, '_>) -> Option<(AgentCli, Vec<String>)> {
    match table.get("host") {
        Some(_) => refuse_keys(table, &["command"], "cannot go with `host`; give the host's own flags in `args`"),
        None => refuse_keys(table, &["args", "silence", "writable"], "goes only with a `host`"),
    }
    let adapter = table.parse("host", |value| Adapter::named(&values::string(value)?));
    let args = table.parse("args", strings).unwrap_or_default();
    let silence = table.parse("silence", span);
    let writable = table.parse("writable", outside_paths).unwrap_or_default();
    let usual = AgentCli::new(adapter?);
    let command = [usual.adapter.name.to_owned()].into_iter().chain(args).collect();
    Some((AgentCli { silence: silence.unwrap_or(usual.silence), writable, ..usual }, command))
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

fn todos(file: &mut Table<'_, '_>) -> Vec<TodoSpec> {
    let [todo_key, gate_key, monitor_key] = TODO_SECTIONS;
    let mut todos = file.tables(todo_key, |todo| todo.message(&[]));
    todos.extend(file.tables(gate_key, gate));
    todos.extend(file.tables(monitor_key, monitor));
    name_todos(&mut todos, file.problems);
    todos.into_iter().map(|(_, todo)| todo).collect()
}

fn gate(table: &mut Table<'_, '_>) -> TodoSpec {
    let title = table.parse("question", values::string).unwrap_or_default();
    let not_for_gates = [
        "title",
        "class",
        "gate",
        "monitor",
        "after",
        "writes",
        "needs",
        "check",
        "capabilities",
        "exclude",
        "claim",
        "unblocks",
    ];
    TodoSpec { title, gate: Some(table.message(&[])), ..table.message(&not_for_gates) }
}

fn monitor(table: &mut Table<'_, '_>) -> TodoSpec {
    TodoSpec { monitor: Some(table.message(&[])), ..table.message(&["class", "gate", "monitor"]) }
}

/// The daemon would report a clash as a repeated id, which the file does not show.
fn name_todos(todos: &mut [(usize, TodoSpec)], problems: &mut Vec<Problem>) {
    let mut titles: HashMap<String, String> =
        todos.iter().filter(|(_, todo)| !todo.id.is_empty()).map(|(_, t)| (t.id.clone(), t.title.clone())).collect();
    for (offset, todo) in todos.iter_mut().filter(|(_, todo)| todo.id.is_empty()) {
        todo.id = id::from_title(&todo.title);
        if let Some(other) = titles.insert(todo.id.clone(), todo.title.clone()).filter(|_| !todo.title.is_empty()) {
            let message = format!("this title gives the id `{}`, which {other:?} has too; add an `id`", todo.id);
            problems.push(Problem { offset: *offset, message });
        }
    }
}
