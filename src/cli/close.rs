//! `rota goal close`: tests the acceptance here and now. It declares nothing; the daemon says whether the goal is open.

use anyhow::{Result, bail};

use super::inspect::Inspection;
use super::{Session, route, text};
use crate::client;
use crate::host::identity;
use crate::proto::*;

#[derive(clap::Args)]
pub struct Args {
    /// A condition with no check that you have seen to hold
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    confirm: Vec<String>,
    /// Why nothing more is needed
    #[arg(long, value_name = "WHY", default_value = "the owner closed the goal", allow_hyphen_values = true)]
    reason: String,
}

impl Args {
    pub async fn run(self, session: &Session) -> Result<()> {
        let (client, goal) = (&session.client, session.goal());
        if identity::token(client).await?.role() != Role::Owner {
            bail!(client::Error::new(Reason::Forbidden, "only the owner closes a goal"));
        }
        // This may find that work has left the branch, which the route must then show.
        let mut inspection = Inspection::open(session, None).await?;
        let read_route = || client.call(GetRouteRequest { goal: session.goal(), agent: String::new() });
        let before = read_route().await?;
        let request = VerifyAcceptanceRequest { goal, work_revision: before.work_revision, ..Default::default() };
        // These go first, so that a mistyped id does not waste the checks.
        if !self.confirm.is_empty() {
            let citations = self.confirm.into_iter().map(|condition| Citation { condition, todos: Vec::new() });
            client.call(VerifyAcceptanceRequest { citations: citations.collect(), ..request.clone() }).await?;
        }
        let checks = inspection.audit(&before.checks).await?;
        let operation_id = session.op();
        let no_followup = self.reason;
        client.call(VerifyAcceptanceRequest { operation_id, checks, no_followup, ..request }).await?;
        conclude(session, &read_route().await?)
    }
}

fn conclude(session: &Session, after: &GetRouteResponse) -> Result<()> {
    let (goal, keeps_open) = (session.goal(), after.route.as_ref().map_or(&[][..], |route| &route.keeps_open));
    let complete = text::when(keeps_open.is_empty(), format_args!("Goal {goal} is complete."));
    session.show(after, || text::join("\n", [route::requirements(&after.requirements), complete]))?;
    if keeps_open.is_empty() {
        return Ok(());
    }
    let unmet = after.requirements.iter().filter(|requirement| requirement.status() != RequirementStatus::Passed);
    let unconfirmed = unmet.flat_map(|unmet| &unmet.condition).filter(|one| one.check.is_empty() && !one.optional);
    let ids = text::join(",", unconfirmed.map(|condition| &condition.id));
    let confirm = format!("If they hold, confirm those with no check: `rota goal close --confirm {ids} --goal {goal}`");
    let open = text::section(&format!("goal {goal} is still open:"), &text::lines(keeps_open));
    bail!(client::Error::new(Reason::ValidationFailed, text::join("\n", [open, text::when(!ids.is_empty(), confirm)])))
}
