//! Whether completed todos' evidence can still be used.

use anyhow::{Result, bail};

use crate::cli::inspect::Inspection;
use crate::cli::output::one_line;
use crate::cli::{Session, flags, text};
use crate::client;
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Look again at the evidence that a todo uses or gave (owner or host)
    Recheck {
        id: String,
        /// Also run its check, and lift its refutation if that passes (owner only)
        #[arg(long)]
        revalidate: bool,
    },
    /// Record that a completed todo's claim is false, which holds the work that uses it (owner only)
    Refute {
        id: String,
        /// What is false
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
        /// What shows it: commit:ID, file:PATH, a URL or text
        #[arg(long, value_name = "REF", required = true, value_parser = flags::evidence)]
        evidence: Vec<Evidence>,
    },
}

impl Command {
    pub async fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::Recheck { id, revalidate } => recheck(session, id, revalidate).await,
            Self::Refute { id, reason, evidence: counterevidence } => {
                let (goal, operation_id, todo) = (session.goal(), session.op(), id.clone());
                let request = RefuteSourceRequest { goal, operation_id, todo, reason, counterevidence };
                let response = session.client.call(request).await?;
                session.show(&response, || format!("Refuted {id}; the work that uses it is held."))
            }
        }
    }
}

async fn recheck(session: &Session, id: String, revalidate: bool) -> Result<()> {
    let todo = session.client.call(GetTodoRequest { goal: session.goal(), todo: id.clone() }).await?;
    let check = if revalidate { todo.check.as_ref() } else { None };
    let mut inspection = Inspection::open(session, Some(&Fence { todo: id.clone(), ..Fence::default() })).await?;
    let attestation = inspection.attest(check, &[], &todo.sources).await?;
    let (goal, operation_id, todo) = (session.goal(), session.op(), id.clone());
    let request = CheckSourcesRequest { goal, operation_id, todo, attestation: Some(attestation) };
    let response = session.client.call(request).await?;
    let is_current = response.faults.is_empty();
    session.show(&response, || text::when(is_current, format_args!("The evidence behind {id} is current.")))?;
    if !is_current {
        bail!(client::Error::new(Reason::SourceInvalid, text::join("\n", response.faults.iter().map(fault))));
    }
    Ok(())
}

pub fn fault(fault: &SourceFault) -> String {
    let against = text::join("\n", fault.counterevidence.iter().map(text::evidence));
    text::join("\n", [one_line(&fault.to_string()), text::indent(&against)])
}

pub fn source(source: &Source) -> String {
    format!("{}: {}", source.todo, text::join(", ", source.evidence.iter().map(|item| one_line(&item.r#ref))))
}
