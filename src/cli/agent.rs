use anyhow::Result;

use super::budget::BudgetFlags;
use super::{Common, Session, status};
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Register an agent, or replace its settings
    Add {
        id: String,
        /// It cannot plan, like a plain command
        #[arg(long)]
        worker: bool,
        /// What its host can do
        #[arg(long = "capability", value_name = "NAME", value_delimiter = ',')]
        capabilities: Vec<String>,
        /// The hardest todos that it is given, from 1, the default, to 9
        #[arg(long, value_name = "N")]
        tier: Option<u32>,
        #[command(flatten)]
        limits: Box<BudgetFlags>,
    },
    /// List the agents, with what each would do next
    List,
    /// Remove an agent, ending its leases, claims and tokens
    Remove { id: String },
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        let (goal, operation_id) = (session.goal(), session.op());
        match self {
            Self::Add { id, worker, capabilities, tier, limits } => {
                let host = Some(Host { worker, capabilities, ..Host::default() });
                let agent = Some(Agent { id: id.clone(), host, tier, budget: limits.changes().0, ..Agent::default() });
                let response = session.client.call(AddAgentRequest { goal, operation_id, agent }).await?;
                session.show(&response, || format!("Registered agent {id}."))
            }
            Self::List => {
                let agents = session.client.list(ListAgentsRequest { goal, ..Default::default() }).await?;
                let list = ListAgentsResponse { agents, ..Default::default() };
                session.show(&list, || status::agents(&list.agents, "No agents."))
            }
            Self::Remove { id } => {
                let response =
                    session.client.call(RemoveAgentRequest { goal, operation_id, agent: id.clone() }).await?;
                session.show(&response, || format!("Removed agent {id}."))
            }
        }
    }
}
