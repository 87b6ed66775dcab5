//! An amendment, from a file or from flags.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::cli::todo::titled;
use crate::cli::{Session, flags};
use crate::proto::*;

#[derive(clap::Args)]
pub struct Draft {
    /// The whole amendment as JSON, or - for standard input; other flags add to it
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// In words, what changes
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    changed: Vec<String>,
    /// In words, what stays
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    retained: Vec<String>,
    /// In words, what stops
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    stopped: Vec<String>,
    /// commit:ID, file:PATH, a URL or text
    #[arg(long, value_name = "REF", value_parser = flags::evidence)]
    evidence: Vec<Evidence>,
    /// A todo whose work it affects
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    affects: Vec<String>,
    /// The replan that its commit settles
    #[arg(long, value_name = "ID")]
    obligation: Option<String>,
    /// The request that it comes from, at the revision last read
    #[arg(long, value_name = "ID")]
    request: Option<String>,
    #[command(flatten)]
    changes: Changes,
}

#[derive(clap::Args)]
struct Changes {
    /// Give one of your own todos another priority
    #[arg(long, value_name = "TODO=PRIORITY", value_parser = reorder)]
    reorder: Vec<Reorder>,
    /// Add the todo of one of the policy's templates
    #[arg(long, value_name = "ID")]
    template: Option<String>,
    /// Add a todo
    #[arg(long, value_name = "TITLE")]
    add_todo: Vec<String>,
    /// Make a todo wait for another
    #[arg(long, value_name = "TODO=AFTER", value_parser = dependency)]
    dependency: Vec<Dependency>,
    /// Replace the objective
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    objective: Option<String>,
    /// Add a condition, or reword one and keep its check
    #[arg(long, value_name = "ID=TEXT", value_parser = pair)]
    acceptance: Vec<(String, String)>,
    /// Drop an amendable condition
    #[arg(long, value_name = "ID")]
    drop_acceptance: Vec<String>,
    /// Rule something out
    #[arg(long, value_name = "TEXT")]
    add_non_goal: Vec<String>,
    /// Drop the non-goal with exactly this text
    #[arg(long, value_name = "TEXT")]
    drop_non_goal: Vec<String>,
    /// Let agents write there too
    #[arg(long, value_name = "PATH")]
    add_permission: Vec<String>,
    /// Drop the stop condition with exactly this text; only the owner can allow that
    #[arg(long, value_name = "TEXT")]
    drop_stop_condition: Vec<String>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (left, right) = text.split_once('=').ok_or("it must be two values joined by =")?;
    Ok((left.trim().to_owned(), right.trim().to_owned()))
}

fn dependency(text: &str) -> Result<Dependency, &'static str> {
    pair(text).map(|(todo, after)| Dependency { todo, after })
}

fn reorder(text: &str) -> Result<Reorder, &'static str> {
    let (todo, priority) = pair(text)?;
    Ok(Reorder { todo, priority: Priority::from_short_name(&priority).ok_or("a priority is p0 to p4")?.into() })
}

impl Draft {
    pub async fn into_amendment(self, session: &Session) -> Result<Amendment> {
        let mut amendment: Amendment = match &self.file {
            Some(path) => {
                flags::json_file(path).with_context(|| format!("cannot use the amendment in {}", path.display()))?
            }
            None => Amendment::default(),
        };
        amendment.changed.extend(self.changed);
        amendment.retained.extend(self.retained);
        amendment.stopped.extend(self.stopped);
        amendment.evidence.extend(self.evidence);
        amendment.affected_todos.extend(self.affects);
        amendment.obligation = self.obligation.unwrap_or(amendment.obligation);
        amendment.request = self.request.unwrap_or(amendment.request);
        let is_rewording = !self.changes.acceptance.is_empty();
        let known = if is_rewording { super::alignment(session).await?.acceptance } else { Vec::new() };
        Ok(self.changes.added_to(amendment, &known))
    }
}

impl Changes {
    fn added_to(self, mut amendment: Amendment, known: &[Condition]) -> Amendment {
        let reworded = |(id, text): (String, String)| {
            let before = known.iter().find(|condition| condition.id == id).cloned().unwrap_or_default();
            Condition { id, text, ..before }
        };
        amendment.reorder.extend(self.reorder);
        amendment.template = self.template.unwrap_or(amendment.template);
        amendment.todos.extend(titled(self.add_todo));
        amendment.dependencies.extend(self.dependency);
        amendment.objective = self.objective.unwrap_or(amendment.objective);
        amendment.acceptance.extend(self.acceptance.into_iter().map(reworded));
        amendment.drop_acceptance.extend(self.drop_acceptance);
        amendment.add_non_goals.extend(self.add_non_goal);
        amendment.drop_non_goals.extend(self.drop_non_goal);
        amendment.add_permissions.extend(self.add_permission);
        amendment.drop_stop_conditions.extend(self.drop_stop_condition);
        amendment
    }
}
