//! Links to the sessions of agents' hosts.

use std::env;

use anyhow::Result;

use super::text::{self, Fields};
use super::{Common, Session, output};
use crate::host::context;
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Tie a session to --agent
    Bind {
        /// codex://threads/ID or host-session:HOST:ID
        link: String,
    },
    /// Say whose session a link names
    Resolve {
        /// codex://threads/ID or host-session:HOST:ID
        link: String,
        /// Also run the goal's context provider here, and print what it recalls
        #[arg(long)]
        context: bool,
    },
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        match self {
            Self::Bind { link } => {
                let (goal, operation_id, agent) = (session.goal(), session.op(), session.agent()?);
                let response = session.client.call(BindSessionRequest { goal, operation_id, agent, link }).await?;
                session.show(&response, || format!("Bound {}.", response.scope))
            }
            Self::Resolve { link, context } => resolve(&session, link, context).await,
        }
    }
}

async fn resolve(session: &Session, link: String, wants_context: bool) -> Result<()> {
    let mut response = session.client.call(ResolveSessionRequest { goal: session.goal(), link }).await?;
    if wants_context {
        match context::recall(env::current_dir()?, &session.goal(), &response).await {
            Ok(recalled) => response.context = recalled,
            Err(why) => output::warn(format_args!("warning: no context: {why}")),
        }
    }
    session.show(&response, || {
        let found = Fields::default().add("session", &response.scope).add("agent", &response.agent).to_string();
        text::join("\n\n", [found, text::section("Context, which is advice and not evidence", &response.context)])
    })
}
