//! What a one-shot command works with: a client, the goal, and the choice between text and JSON.

use anyhow::{Result, bail};

use super::{Common, Usage, output};
use crate::client::Client;
use crate::proto::{GetDaemonRequest, ListGoalsRequest, Page};

/// How many goals an error names when it cannot choose between them.
const GOALS_SHOWN: u32 = 10;

pub struct Session {
    pub client: Client,
    common: Common,
    goal: String,
}

impl Session {
    /// For a command that needs no goal. It makes no call.
    pub fn open(common: &Common) -> Result<Self> {
        let goal = common.named_goal().unwrap_or_default().to_owned();
        Ok(Self { client: Client::new(common.target()?), common: common.clone(), goal })
    }

    /// In the goal that `--goal` names, or else the only one that the token covers.
    pub async fn in_goal(common: &Common) -> Result<Self> {
        let session = Self::open(common)?;
        if !session.goal.is_empty() {
            return Ok(session);
        }
        let page = Some(Page { size: GOALS_SHOWN, token: String::new() });
        let list = session.client.call(ListGoalsRequest { page }).await?;
        let ids: Vec<_> = list.goals.into_iter().map(|goal| goal.id).collect();
        let more = if list.next_page_token.is_empty() { "" } else { ", …" };
        match &ids[..] {
            [] => bail!("NOT_FOUND: there is no goal yet; make one from a plan file with `rota apply`"),
            [only] => Ok(session.with_goal(only.clone())),
            _ => bail!(Usage(format!("choose a goal with --goal or ROTA_GOAL: {}{more}", ids.join(", ")))),
        }
    }

    pub fn with_goal(self, goal: String) -> Self {
        Self { goal, ..self }
    }

    pub fn common(&self) -> &Common {
        &self.common
    }

    pub fn goal(&self) -> String {
        self.goal.clone()
    }

    pub fn agent(&self) -> Result<String> {
        self.common.agent()
    }

    pub fn op(&self) -> String {
        self.common.operation_id()
    }

    /// Whether the command acts as this agent: by `--agent`, or else by its token.
    pub async fn speaks_for(&self, agent: &str) -> Result<bool> {
        Ok(match self.agent()?.as_str() {
            "" => self.client.call(GetDaemonRequest {}).await?.token.is_some_and(|token| token.agents == [agent]),
            named => named == agent,
        })
    }

    /// Prints a step on the way, unless the response is to be JSON.
    pub fn say(&self, text: impl FnOnce() -> String) -> Result<()> {
        let text = if self.common.json { String::new() } else { text() };
        if text.is_empty() { Ok(()) } else { output::print(text) }
    }

    pub fn show(&self, response: &impl prost::Name, text: impl FnOnce() -> String) -> Result<()> {
        self.common.show(response, text)
    }
}
