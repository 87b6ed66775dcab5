//! The shape of a plan file: which table becomes which message.

use foldhash::HashMap;
use toml::de::DeTable;

use super::launch::{agent, placement};
use super::presets::Presets;
use super::problems::Problem;
use super::table::Table;
use super::{PlanFile, id, values};
use crate::proto::{Check, Goal, Plan, TodoSpec};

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
