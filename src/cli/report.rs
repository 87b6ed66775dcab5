//! Sums up a run: what was done and how it was proved, what is left, what it cost.

use std::path::Path;

use anyhow::Result;

use super::output::{self, one_line};
use super::text::{self, section};
use super::{Common, Session, branch, route, status, todo};
use crate::proto::*;

/// `dir` is where to look for the goal's branch.
pub async fn run(common: &Common, dir: &Path) -> Result<()> {
    let session = Session::in_goal(common).await?;
    let (status, goal_branch) = branch::status(&session, dir).await?;
    let todos = session.client.list(ListTodosRequest { goal: session.goal(), ..Default::default() }).await?;
    let branch = match goal_branch {
        Some(found) if found.git().head_if_any().await?.is_some() => {
            Some(found.git().survey(found.known.incarnation, &todos).await?)
        }
        _ => None,
    };
    if common.json {
        let todos: Result<Vec<_>, _> = todos.iter().map(json::to_json).collect();
        return output::print(format_args!(
            r#"{{"status":{},"todos":[{}]{}}}"#,
            json::to_json(&status)?,
            todos?.join(","),
            branch
                .map(|branch| serde_json::to_string(&branch).map(|json| format!(r#","branch":{json}"#)))
                .transpose()?
                .unwrap_or_default()
        ));
    }
    output::print(text::join(
        "\n\n",
        [describe(&status, &todos), branch.as_ref().map(branch::describe).unwrap_or_default()],
    ))
}

pub fn describe(status: &GetStatusResponse, todos: &[Todo]) -> String {
    let mut ended: Vec<_> = todos.iter().filter_map(|todo| Some((todo, todo.closing.as_deref()?))).collect();
    ended.sort_by_key(|(_, closing)| closing.time);
    let (done, closed): (Vec<_>, Vec<_>) =
        ended.iter().partition(|(_, end)| end.outcome() == Outcome::Completed && !end.left_branch);
    let entries = |ended: &[(&Todo, &Closing)]| text::join("\n", ended.iter().map(|(todo, end)| entry(todo, end)));
    let left = todos.iter().filter(|todo| todo.closing.is_none() && todo.class() != TodoClass::Gate);
    text::join(
        "\n\n",
        [
            status::summary(status).to_string(),
            section("Done", &entries(&done)),
            section("Closed", &entries(&closed)),
            section("Left", &todo::view::table(left, "")),
            route::of_goal(status),
            status::attention(status),
            section("Spent", &status.spend.as_ref().map(status::spend).unwrap_or_default()),
        ],
    )
}

/// The evidence is how to take the result: its commits, files and addresses.
fn entry(todo: &Todo, closing: &Closing) -> String {
    let spent = todo.spent.filter(|spent| *spent != Tally::default()).as_ref().map(text::tally).unwrap_or_default();
    let facts = text::join("; ", [todo::view::ending(closing), spent]);
    let headline = one_line(&format!("{}: {} ({facts})", todo.id, todo.title));
    let evidence = text::join(", ", closing.evidence.iter().map(text::evidence));
    text::join("\n  ", [headline, one_line(&closing.summary), evidence])
}
