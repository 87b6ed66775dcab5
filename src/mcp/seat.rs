//! Who the server is in the goal, and its two authorities: the one that it was given, and the model's.

use anyhow::{Result, bail};
use parking_lot::Mutex;

use crate::client::{self, Client, Provider, Target, Unary};
use crate::host::identity;
use crate::proto::*;

#[derive(Clone)]
pub struct Identity {
    pub goal: String,
    pub agent: String,
    /// The token is the owner's or a host's.
    pub may_attest: bool,
    pub host: Host,
}

impl Identity {
    /// An empty `goal` or `agent` stands for the token's only one.
    pub async fn find(client: &Client, goal: &str, agent: &str) -> Result<Self> {
        let token = identity::token(client).await?;
        let goal = match goal {
            "" => match &client.list(ListGoalsRequest::default()).await?[..] {
                [only] => only.id.clone(),
                [] => bail!("There is no goal yet. Ask the user to run `rota apply PLAN.toml`."),
                _ => bail!("There are several goals. Ask the user to add --goal to `rota mcp`."),
            },
            named => named.to_owned(),
        };
        let agent = match (agent, &token.agents[..]) {
            ("", [only]) => only.clone(),
            ("", _) => bail!("No agent is named. Ask the user to add --agent to `rota mcp`."),
            (named, _) => named.to_owned(),
        };
        let Some(registered) = identity::registered_host(client, &goal, &agent).await? else {
            bail!("The goal has no agent {agent:?}. Ask the user to register it with `rota agent add`.");
        };
        // An interactive host tells its tools nothing of what the model costs.
        let host = Host { worker: false, reports_no_cost: true, ..registered };
        Ok(Self { goal, agent, may_attest: token.may_attest(), host })
    }
}

pub struct Seat {
    pub me: Identity,
    /// Only for what a host does: beginning, renewing, attesting and releasing turns.
    pub as_host: Client,
    /// The agent token that was issued for the model's calls, with its id.
    as_agent: Mutex<Option<(Client, String)>>,
    presence: Mutex<Option<Provider>>,
}

impl Seat {
    pub async fn take(client: &Client, goal: &str, agent: &str) -> Result<Self> {
        let me = Identity::find(client, goal, agent).await?;
        let open = identity::provider(&me.goal, &me.agent, "mcp", PresenceState::Idle);
        let presence = Mutex::new(Some(client.with_patience(std::time::Duration::MAX).provide(open, None)));
        Ok(Self { me, as_host: client.clone(), as_agent: Mutex::default(), presence })
    }

    pub fn report(&self, state: PresenceState) {
        self.presence.lock().iter().for_each(|presence| presence.report(state, ""));
    }

    /// Calls with an agent's authority and no more.
    pub async fn call<R: Unary>(&self, request: R) -> Result<R::Response, client::Error> {
        if !self.me.may_attest {
            return self.as_host.call(request).await;
        }
        let issued = self.as_agent.lock().clone();
        if let Some((client, _)) = issued {
            match client.call(request.clone()).await {
                // The daemon keeps only an agent's newest few such tokens.
                Err(refusal) if refusal.reason == Reason::Unauthenticated => {}
                answer => return answer,
            }
        }
        self.issue_token().await?.call(request).await
    }

    async fn issue_token(&self) -> Result<Client, client::Error> {
        let request = identity::agents_token(&self.me.goal, &self.me.agent, "rota mcp");
        let IssueTokenResponse { secret, token, .. } = self.as_host.call(request).await?;
        let client = Client::new(match self.as_host.target().clone() {
            Target::Address { address, .. } => Target::Address { address, token: secret },
            Target::Local { dir, .. } => Target::Local { dir, token: Some(secret) },
        });
        *self.as_agent.lock() = Some((client.clone(), token.unwrap_or_default().id));
        Ok(client)
    }

    pub async fn leave(&self) {
        let (issued, presence) = (self.as_agent.lock().take(), self.presence.lock().take());
        if let Some((_, id)) = issued {
            self.as_host.call(RevokeTokenRequest { id, ..Default::default() }).await.ok();
        }
        if let Some(presence) = presence {
            presence.leave().await;
        }
    }
}
