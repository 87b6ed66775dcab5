use anyhow::Result;

use super::todo::{self, SpecFlags};
use super::{Common, Session, flags, text};
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Watch something outside. With --check, a runner polls it and calls no model
    Add {
        title: String,
        #[arg(long)]
        id: Option<String>,
        /// How often to poll; it doubles while nothing changes, up to 8 times this
        #[arg(long, visible_alias = "every", value_name = "DURATION", value_parser = flags::duration)]
        cadence: Duration,
        #[command(flatten)]
        end: End,
        /// A todo to add at each material change
        #[arg(long, value_name = "TITLE")]
        on_change: Vec<String>,
        #[command(flatten)]
        spec: Box<SpecFlags>,
    },
    /// Record a poll made outside a turn
    Observe {
        id: String,
        /// A hash of what was seen
        #[arg(long)]
        hash: String,
        /// What was seen matters, if the hash is new
        #[arg(long)]
        material: bool,
        /// A todo to add if it changed
        #[arg(long = "successor", value_name = "TITLE")]
        successors: Vec<String>,
    },
}

#[derive(clap::Args)]
#[group(required = true)]
pub struct End {
    /// End after this long
    #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
    expires_after: Option<Duration>,
    /// End at a time, or on todo:ID, monitor:ID or signal:NAME
    #[arg(long, value_name = "WHEN", value_parser = flags::condition)]
    until: Option<ResumeCondition>,
    /// End after this many unchanged polls in a row
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_unchanged: Option<u32>,
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        match self {
            Self::Add { title, id, cadence, end, on_change, spec } => {
                let monitor = Some(Monitor {
                    cadence: Some(cadence),
                    expires_at: None,
                    expires_after: end.expires_after,
                    until: end.until,
                    max_unchanged: end.max_unchanged.unwrap_or(0),
                    on_change: todo::titled(on_change),
                });
                let spec = TodoSpec { id: id.unwrap_or_default(), title, monitor, ..spec.into_spec() };
                todo::add(&session, "monitor", spec).await
            }
            Self::Observe { id, hash, material, successors } => {
                let request = ObserveMonitorRequest {
                    goal: session.goal(),
                    operation_id: session.op(),
                    agent: common.agent()?,
                    monitor: id.clone(),
                    observation: Some(Observation { result_hash: hash, material }),
                    successors: todo::titled(successors),
                };
                let response = session.client.call(request).await?;
                let verdict = if response.changed { "changed" } else { "is unchanged" };
                let added = response.successors.join(", ");
                let added = text::when(!added.is_empty(), format_args!(" Added {added}."));
                session.show(&response, || format!("Monitor {id} {verdict}.{added}"))
            }
        }
    }
}
