use anyhow::Result;

use super::{Common, Session, flags, text};
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Take the right to work on a todo, and print its epoch
    Acquire {
        todo: String,
        /// How long it lasts [default: 45m]
        #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
        ttl: Option<Duration>,
        /// What this host can do [default: what is registered for the agent]
        #[arg(long = "capability", value_name = "NAME", value_delimiter = ',')]
        capabilities: Vec<String>,
    },
    /// Extend a lease that has not ended
    Renew {
        #[command(flatten)]
        held: Held,
        /// How long it lasts from now [default: its own]
        #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
        ttl: Option<Duration>,
    },
    /// Free a todo at once; an open turn on it is abandoned
    Release(Held),
    /// Hand a todo to another agent, under a new epoch
    Transfer {
        #[command(flatten)]
        held: Held,
        /// The new holder
        #[arg(long, value_name = "AGENT")]
        to: String,
        /// How long the new lease lasts
        #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
        ttl: Option<Duration>,
    },
    /// End anyone's lease (owner only)
    Revoke { todo: String },
    /// List the live leases
    List,
}

#[derive(clap::Args)]
pub struct Held {
    todo: String,
    /// The lease's epoch, which proves that you hold it
    #[arg(long, value_name = "N")]
    epoch: u64,
}

impl Held {
    fn fence(&self) -> Option<Fence> {
        Some(Fence { todo: self.todo.clone(), epoch: self.epoch, incarnation: 0 })
    }
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        let (client, goal, operation_id) = (&session.client, session.goal(), session.op());
        match self {
            Self::Acquire { todo, ttl, capabilities } => {
                let request =
                    AcquireLeaseRequest { goal, operation_id, agent: common.agent()?, todo, ttl, capabilities };
                let response = client.call(request).await?;
                session.show(&response, || response.lease.iter().map(describe).collect())
            }
            Self::Renew { held, ttl } => {
                let response = client.call(RenewLeaseRequest { goal, fence: held.fence(), ttl }).await?;
                session.show(&response, || response.lease.iter().map(describe).collect())
            }
            Self::Release(held) => {
                let request = ReleaseLeaseRequest { goal, operation_id, fence: held.fence(), ..Default::default() };
                session.show(&client.call(request).await?, || format!("Released {}.", held.todo))
            }
            Self::Transfer { held, to, ttl } => {
                let request = TransferLeaseRequest { goal, operation_id, fence: held.fence(), to_agent: to, ttl };
                let response = client.call(request).await?;
                session.show(&response, || response.lease.iter().map(describe).collect())
            }
            Self::Revoke { todo } => {
                let response = client.call(RevokeLeaseRequest { goal, operation_id, todo: todo.clone() }).await?;
                session.show(&response, || format!("Revoked the lease on {todo}."))
            }
            Self::List => {
                let leases = client.list(ListLeasesRequest { goal, page: None }).await?;
                let list = ListLeasesResponse { leases, ..Default::default() };
                session.show(&list, || table(&list.leases, "No leases."))
            }
        }
    }
}

pub fn describe(lease: &Lease) -> String {
    let Fence { todo, epoch, .. } = lease.fence.clone().unwrap_or_default();
    let ends = text::relative(lease.expires_at.unwrap_or_default());
    format!("{} holds {todo} at epoch {epoch}; the lease ends {ends}.", lease.agent)
}

pub fn table(leases: &[Lease], if_empty: &str) -> String {
    let row = |lease: &Lease| {
        let Fence { todo, epoch, .. } = lease.fence.clone().unwrap_or_default();
        let turn = if lease.turn.is_empty() { "(by hand)".into() } else { lease.turn.clone() };
        [todo, lease.agent.clone(), epoch.to_string(), text::relative(lease.expires_at.unwrap_or_default()), turn]
    };
    text::table(["TODO", "AGENT", "EPOCH", "LEASE ENDS", "TURN"], leases.iter().map(row), if_empty)
}
