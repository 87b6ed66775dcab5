//! Who a host is to the daemon, and the lesser token that it gives its agent.

use crate::client::{Client, Error};
use crate::proto::report_presence_request::{Open, Report};
use crate::proto::*;

/// The client's own.
pub async fn token(client: &Client) -> Result<Token, Error> {
    Ok(client.call(GetDaemonRequest {}).await?.token.unwrap_or_default())
}

/// `None` if the goal has no such agent.
pub async fn registered_host(client: &Client, goal: &str, agent: &str) -> Result<Option<Host>, Error> {
    let request = ListAgentsRequest { goal: goal.to_owned(), agent: agent.to_owned(), page: None };
    let registered = client.list(request).await?.into_iter().filter_map(|status| status.agent);
    Ok(registered.filter(|registered| registered.id == agent).map(|agent| agent.host.unwrap_or_default()).next())
}

pub fn agents_token(goal: &str, agent: &str, label: &str) -> IssueTokenRequest {
    let (role, goal, agents, label) = (Role::Agent.into(), goal.into(), vec![agent.into()], label.into());
    IssueTokenRequest { role, goal, agents, label, for_runner: true, ..Default::default() }
}

/// This process as a provider of the agent's presence.
pub fn provider(goal: &str, agent: &str, name: &str, state: PresenceState) -> Open {
    // Hosts on two machines may share a process id, and must not replace each other.
    let handle = format!("{}-{:08x}", std::process::id(), uuid::Uuid::new_v4().as_fields().0);
    let report = Some(Report { state: state.into(), ..Report::default() });
    Open { goal: goal.into(), agent: agent.into(), provider: name.into(), handle, report, ..Open::default() }
}
