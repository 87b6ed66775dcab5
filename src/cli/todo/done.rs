//! Completes a todo outside a turn.

use anyhow::{Result, bail};

use super::{titled, view};
use crate::cli::inspect::{self, Inspection};
use crate::cli::{Session, flags};
use crate::host::identity;
use crate::proto::*;

// What shows that work is done, and what follows it.
#[derive(clap::Args)]
pub struct Proof {
    /// commit:ID, file:PATH, a URL or text
    #[arg(long, value_name = "REF", value_parser = flags::evidence)]
    pub evidence: Vec<Evidence>,
    /// A new todo that follows this one
    #[arg(long = "successor", value_name = "TITLE")]
    pub successors: Vec<String>,
    /// Why nothing follows
    #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
    pub no_followup: Option<String>,
    /// In a goal with a branch: why no file had to change
    #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
    pub no_change: Option<String>,
}

#[derive(clap::Args)]
pub struct Args {
    id: String,
    /// Your lease's epoch; the owner needs none for a free todo
    #[arg(long, value_name = "N")]
    epoch: Option<u64>,
    /// What was done
    #[arg(long, allow_hyphen_values = true)]
    summary: Option<String>,
    #[command(flatten)]
    proof: Proof,
}

impl Args {
    pub async fn run(self, session: &Session) -> Result<()> {
        let fence = Fence { todo: self.id, epoch: self.epoch.unwrap_or(0), incarnation: 0 };
        let request = CompleteTodoRequest {
            goal: session.goal(),
            operation_id: session.op(),
            fence: Some(fence.clone()),
            summary: self.summary.unwrap_or_default(),
            evidence: self.proof.evidence,
            successors: titled(self.proof.successors),
            no_followup: self.proof.no_followup.unwrap_or_default(),
            no_change: self.proof.no_change.unwrap_or_default(),
            attestation: None,
        };
        // The daemon alone decides whether a check is due, so none is run for a stale holder or for work that has ended.
        let response = match session.client.call(request.clone()).await {
            Err(refusal) if wants_a_host(refusal.reason) && identity::token(&session.client).await?.may_attest() => {
                let todo =
                    session.client.call(GetTodoRequest { goal: session.goal(), todo: fence.todo.clone() }).await?;
                let mut inspection = Inspection::open(session, Some(&fence)).await?;
                let attestation = inspection.attest(todo.check.as_ref(), &request.evidence, &todo.sources).await?;
                if let Some(failure) = attestation.check.as_ref().filter(|receipt| !receipt.passed) {
                    bail!(inspect::failure(failure));
                }
                session.client.call(CompleteTodoRequest { attestation: Some(attestation), ..request }).await?
            }
            answer => answer?,
        };
        session.show(&response, || response.todo.iter().map(view::sentence).collect())
    }
}

fn wants_a_host(reason: Reason) -> bool {
    matches!(reason, Reason::ReceiptMissing | Reason::NotLanded)
}
