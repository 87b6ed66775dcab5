//! Honours a typed `--agent` on commands whose request names no agent.
//!
//! A lease, a request or a proposal already says whose it is. With the owner's token, such a command would act for that
//! agent whichever one was typed.

use anyhow::{Result, bail};
use clap::ArgMatches;

use super::{Common, Session};
use crate::client;
use crate::proto::*;

/// The agent that a command acts for, by the id of what it acts on.
pub enum Party {
    LeaseHolder {
        todo: String,
        epoch: u64,
    },
    EffectHolder {
        effect: String,
        epoch: Option<u64>,
    },
    TurnTaker(String),
    Sender(String),
    Receiver(String),
    Proposer(String),
    /// Whoever sent the request that a proposal came from may abort it too.
    ProposerOrSender(String),
}

impl Party {
    /// `None` if the command's own request carries the agent.
    pub fn of(command: &str, root: &ArgMatches) -> Option<Self> {
        let (_, group) = root.subcommand()?;
        let (_, matches) = group.subcommand()?;
        let text = |id: &str| matches.get_one::<String>(id).cloned();
        let epoch = || matches.get_one::<u64>("epoch").copied();
        Some(match command {
            "todo done" => Self::LeaseHolder { todo: text("id")?, epoch: epoch()? },
            "lease renew" | "lease release" | "lease transfer" | "effect prepare" => {
                Self::LeaseHolder { todo: text("todo")?, epoch: epoch()? }
            }
            "effect resolve" => Self::EffectHolder { effect: text("reference")?, epoch: epoch() },
            "turn show" => Self::TurnTaker(text("id")?),
            "request revise" | "request cancel" => Self::Sender(text("id")?),
            "request answer" => Self::Receiver(text("id")?),
            "amend commit" | "amend reserve" => Self::Proposer(text("id")?),
            "amend abort" => Self::ProposerOrSender(text("id")?),
            _ => return None,
        })
    }

    pub async fn ensure_is_named_agent(self, common: &Common) -> Result<()> {
        let named = common.agent()?;
        let session = Session::in_goal(common).await?;
        let (agent, role) = match self {
            Self::LeaseHolder { todo, epoch } => {
                (holder(&session, &todo, epoch).await?, format!("the holder of {todo}"))
            }
            Self::EffectHolder { effect, epoch } => {
                let Some(epoch) = epoch else {
                    bail!(super::Usage("an agent resolves an effect under its lease, so --agent needs --epoch".into()));
                };
                let response = session.client.call(GetEffectRequest { goal: session.goal(), r#ref: effect }).await?;
                let todo = response.effect.unwrap_or_default().todo;
                (holder(&session, &todo, epoch).await?, format!("the holder of {todo}"))
            }
            Self::TurnTaker(id) => {
                let response = session.client.call(GetTurnRequest { goal: session.goal(), turn: id.clone() }).await?;
                (response.turn.map(|turn| turn.agent), format!("the agent of turn {id}"))
            }
            Self::Sender(id) => (Some(request(&session, &id).await?.sender), format!("the sender of {id}")),
            Self::Receiver(id) => (Some(request(&session, &id).await?.receiver), format!("the receiver of {id}")),
            Self::Proposer(id) => (Some(proposal(&session, &id).await?.proposer), format!("the proposer of {id}")),
            Self::ProposerOrSender(id) => {
                let proposal = proposal(&session, &id).await?;
                let source = proposal.amendment.as_ref().map_or("", |amendment| &amendment.request);
                if !source.is_empty() && request(&session, source).await?.sender == named {
                    return Ok(());
                }
                (Some(proposal.proposer), format!("the proposer of {id}"))
            }
        };
        match agent {
            Some(agent) if agent != named => {
                let agent = if agent.is_empty() { "the owner" } else { &agent };
                bail!(client::Error::new(Reason::Forbidden, format!("--agent names {named}, but {role} is {agent}")))
            }
            _ => Ok(()),
        }
    }
}

/// `None` if that lease has ended. The daemon then refuses the command, or answers a repeated `--op` as before.
async fn holder(session: &Session, todo: &str, epoch: u64) -> Result<Option<String>> {
    let leases = session.client.list(ListLeasesRequest { goal: session.goal(), page: None }).await?;
    let is_named = |lease: &Lease| lease.fence.as_ref().is_some_and(|fence| fence.todo == todo && fence.epoch == epoch);
    Ok(leases.into_iter().find(is_named).map(|lease| lease.agent))
}

async fn request(session: &Session, id: &str) -> Result<PeerRequest> {
    let response = session.client.call(GetRequestRequest { goal: session.goal(), request: id.to_owned() }).await?;
    Ok(response.request.unwrap_or_default())
}

async fn proposal(session: &Session, id: &str) -> Result<Proposal> {
    let response = session.client.call(GetAmendmentRequest { goal: session.goal(), proposal: id.to_owned() }).await?;
    Ok(response.amendment.and_then(|status| status.proposal).unwrap_or_default())
}
