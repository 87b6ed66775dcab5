//! The flags for the common planning parts of a result. A file can hold the rest.

use crate::cli::todo::titled;
use crate::proto::*;

#[derive(clap::Args)]
#[group(id = "planning", multiple = true, requires = "result")]
pub struct PlanningFlags {
    /// A new todo that stands by itself
    #[arg(long = "todo", value_name = "TITLE")]
    todos: Vec<String>,
    /// An acceptance condition that each new todo and successor works towards
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    covers: Vec<String>,
    /// For replanned: what the route now rests on, as runnable_todo:ID, watch_lane:ID, successor:ID or exact_wait:ID
    #[arg(long = "delta", value_name = "KIND:TODO", value_parser = delta)]
    deltas: Vec<Delta>,
    /// Completed todos that prove a condition which has no check
    #[arg(long = "cite", value_name = "CONDITION=TODO,…", value_parser = citation)]
    citations: Vec<Citation>,
    /// The agent's direction, and what success looks like
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    vision_summary: Option<String>,
    /// When the agent is done
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    vision_acceptance: Option<String>,
    /// Why the present work is not enough
    #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
    vision_replan_trigger: Option<String>,
    /// vision_closed ends a stage; retired, superseded and no_followup end the lane
    #[arg(long, value_name = "STATE")]
    vision_state: Option<String>,
    /// The evidence, the reason or the successor that closes the vision
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    vision_closed_by: Option<String>,
    /// Why the vision still holds
    #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
    vision_unchanged: Option<String>,
}

impl PlanningFlags {
    pub fn add_to(self, result: &mut TurnResult) {
        result.todos.extend(titled(self.todos));
        for todo in result.todos.iter_mut().chain(&mut result.successors) {
            todo.covers.extend(self.covers.iter().cloned());
        }
        result.deltas.extend(self.deltas);
        result.citations.extend(self.citations);
        if let Some(reason) = self.vision_unchanged {
            result.vision_unchanged = reason;
        }
        let patch = *result.vision.take().unwrap_or_default();
        let patch = Vision {
            summary: self.vision_summary.or(patch.summary),
            acceptance: self.vision_acceptance.or(patch.acceptance),
            replan_trigger: self.vision_replan_trigger.or(patch.replan_trigger),
            state: self.vision_state.unwrap_or(patch.state),
            closed_by: self.vision_closed_by.unwrap_or(patch.closed_by),
            ..patch
        };
        result.vision = (patch != Vision::default()).then(|| Box::new(patch));
    }
}

fn delta(text: &str) -> Result<Delta, &'static str> {
    let expected = "it must be runnable_todo:ID, watch_lane:ID, successor:ID or exact_wait:ID";
    let (kind, todo) = text.split_once(':').ok_or(expected)?;
    let kind = DeltaKind::from_short_name(kind).ok_or(expected)?;
    Ok(Delta { kind: kind.into(), todo: todo.to_owned(), rejected: String::new() })
}

fn citation(text: &str) -> Result<Citation, &'static str> {
    let (condition, todos) = text.split_once('=').ok_or("it must be a condition's id, `=`, and todos' ids")?;
    Ok(Citation { condition: condition.to_owned(), todos: todos.split(',').map(str::to_owned).collect() })
}
