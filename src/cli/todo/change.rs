//! The commands that are each one `TodoChange`.

use anyhow::Result;

use super::{SpecFlags, view};
use crate::cli::{Session, flags};
use crate::proto::todo_change::{Change, FollowUp, Reopen, Supersede};
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say that a todo cannot go on
    Block {
        #[command(flatten)]
        target: Target,
        /// What stops it
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
    /// Set a todo aside until something happens
    Defer {
        #[command(flatten)]
        target: Target,
        /// A duration, a time, todo:ID, monitor:ID or signal:NAME
        #[arg(long, visible_alias = "for", alias = "resume-when", value_name = "WHEN", value_parser = flags::condition)]
        until: ResumeCondition,
    },
    /// Open a blocked or deferred todo again
    Reopen(Target),
    /// Replace a todo with a new one, which takes over its dependants and guards
    Supersede {
        #[command(flatten)]
        target: Target,
        /// The new todo's title
        #[arg(long, visible_alias = "title", value_name = "TITLE")]
        successor: String,
        /// The new todo's id
        #[arg(long = "id", value_name = "NEW_ID")]
        new_id: Option<String>,
        #[command(flatten)]
        spec: Box<SpecFlags>,
    },
    /// Give up a blocked or deferred todo; its dependants stay waiting
    Close {
        #[command(flatten)]
        target: Target,
        /// Why it is given up
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
    /// Say what follows a done todo
    FollowUp {
        #[command(flatten)]
        target: Target,
        /// An unfinished todo
        #[arg(long, value_name = "ID", required_unless_present = "no_followup", conflicts_with = "no_followup")]
        successor: Option<String>,
        /// Why nothing follows
        #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
        no_followup: Option<String>,
    },
}

#[derive(clap::Args)]
pub struct Target {
    id: String,
    /// Your lease's epoch, if it is leased
    #[arg(long, value_name = "N")]
    epoch: Option<u64>,
}

impl Command {
    pub async fn run(self, session: &Session) -> Result<()> {
        let (target, change) = self.into_change();
        let request = ChangeTodoRequest {
            goal: session.goal(),
            operation_id: session.op(),
            agent: session.agent()?,
            change: Some(TodoChange { todo: target.id, change: Some(change) }),
            epoch: target.epoch.unwrap_or(0),
        };
        let response = session.client.call(request).await?;
        session.show(&response, || response.todo.iter().map(view::sentence).collect())
    }

    fn into_change(self) -> (Target, Change) {
        match self {
            Self::Block { target, reason } => (target, Change::Block(reason)),
            Self::Defer { target, until } => (target, Change::Defer(until)),
            Self::Reopen(target) => (target, Change::Reopen(Reopen {})),
            Self::Supersede { target, successor, new_id, spec } => {
                let successor = TodoSpec { id: new_id.unwrap_or_default(), title: successor, ..spec.into_spec() };
                (target, Change::Supersede(Supersede { successors: vec![successor] }))
            }
            Self::Close { target, reason } => (target, Change::Close(reason)),
            Self::FollowUp { target, successor, no_followup } => {
                let (successor, no_followup) = (successor.unwrap_or_default(), no_followup.unwrap_or_default());
                (target, Change::FollowUp(FollowUp { successor, no_followup }))
            }
        }
    }
}
