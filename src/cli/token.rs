use anyhow::Result;

use super::{Common, Session, flags, output, text};
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Issue a token and print its secret. Name its agents with --agent, once for each
    Issue {
        #[arg(long, ignore_case = true, value_parser = flags::name::<Role>())]
        role: Role,
        /// A note on who holds it
        #[arg(long, default_value = "", hide_default_value = true)]
        label: String,
    },
    /// List the tokens, without their secrets
    List,
    /// Revoke a token at once
    Revoke { id: String },
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        match self {
            Self::Issue { role, label } => issue(common, role, label).await,
            Self::List => list(&Session::open(common)?).await,
            Self::Revoke { id } => {
                let session = Session::open(common)?;
                let request = RevokeTokenRequest { operation_id: session.op(), id: id.clone() };
                session.show(&session.client.call(request).await?, || format!("Revoked token {id}."))
            }
        }
    }
}

async fn issue(common: &Common, role: Role, label: String) -> Result<()> {
    let agents: Vec<_> = common.agents().map(str::to_owned).collect();
    // Other tokens cover every goal unless one is named.
    let needs_goal = matches!(role, Role::Host | Role::Agent) || !agents.is_empty();
    let session = if needs_goal { Session::in_goal(common).await? } else { Session::open(common)? };
    let (operation_id, goal) = (session.op(), session.goal());
    let request = IssueTokenRequest { operation_id, role: role.into(), goal, agents, label, for_runner: false };
    let response = session.client.call(request).await?;
    // The secret is alone on standard output, for `ROTA_TOKEN=$(rota token issue …)`.
    session.show(&response, || {
        let id = response.token.as_ref().map_or("", |token| &token.id);
        output::warn(format_args!("Issued token {id}. Its secret is shown only this once."));
        response.secret.clone()
    })
}

async fn list(session: &Session) -> Result<()> {
    let tokens = session.client.list(ListTokensRequest::default()).await?;
    let list = ListTokensResponse { tokens, ..Default::default() };
    let row = |token: &Token| {
        [
            token.id.clone(),
            text::words(token.role()),
            if token.goal.is_empty() { "(all)".into() } else { token.goal.clone() },
            token.agents.join(","),
            token.issued_at.map(text::relative).unwrap_or_default(),
            token.label.clone(),
        ]
    };
    let header = ["TOKEN", "ROLE", "GOAL", "AGENTS", "ISSUED", "LABEL"];
    session.show(&list, || text::table(header, list.tokens.iter().map(row), "No tokens have been issued."))
}
