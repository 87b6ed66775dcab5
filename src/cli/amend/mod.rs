//! The steps of an amendment. A basis or digest that is not pinned is the one that the command reads and prints.

mod draft;
pub mod view;

use anyhow::{Result, bail};

use self::draft::Draft;
use super::{Common, Session, flags, text};
use crate::client;
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Propose a change to the goal; it changes nothing until it commits
    Propose {
        #[command(flatten)]
        draft: Box<Draft>,
        #[command(flatten)]
        pin: Pin,
        /// Commit it as soon as it may; implied during a turn
        #[arg(long)]
        commit: bool,
    },
    /// Approve or reject another agent's proposal; the owner also answers an escalated one
    Verify(Verification),
    /// Make an approved proposal part of the goal
    Commit(Exact),
    /// Take on the present intent, which --agent must do before it writes again
    Adopt(Pin),
    /// Show a proposal; or else the intent, and how --agent stands to it
    Show { id: Option<String> },
    /// List the proposals, newest first
    List,
    /// End a proposal with no effect, unless it has committed
    Abort { id: String },
    /// Keep a proposal from being ended at once if its request is cancelled or revised
    Reserve(Exact),
}

#[derive(clap::Args)]
pub struct Pin {
    /// Refuse unless the intent is still at this basis, as `amend show` prints it
    #[arg(long, value_name = "REVISION:DIGEST", value_parser = view::parse_basis)]
    basis: Option<Basis>,
}

#[derive(clap::Args)]
pub struct Exact {
    id: String,
    /// Refuse unless the proposal has this digest
    #[arg(long)]
    digest: Option<String>,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("verdict").required(true).args(["approve", "reject"]))]
pub struct Verification {
    #[command(flatten)]
    proposal: Exact,
    /// Why it should commit
    #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
    approve: Option<String>,
    /// Why it should not
    #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
    reject: Option<String>,
    /// commit:ID, file:PATH, a URL or text
    #[arg(long, value_name = "REF", value_parser = flags::evidence)]
    evidence: Vec<Evidence>,
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = &Session::in_goal(common).await?;
        match self {
            Self::Propose { draft, pin, commit } => propose(session, *draft, pin, commit).await,
            Self::Verify(verification) => verification.run(session).await,
            Self::Commit(exact) => commit(session, exact).await,
            Self::Adopt(pin) => adopt(session, pin).await,
            Self::Show { id: Some(id) } => {
                let response = get(session, &id).await?;
                session.show(&response, || response.amendment.iter().map(view::status).collect())
            }
            Self::Show { id: None } => {
                let response = alignment(session).await?;
                session.show(&response, || view::alignment(&response))
            }
            Self::List => list(session).await,
            Self::Abort { id } => {
                let abort = AbortAmendmentRequest { goal: session.goal(), operation_id: session.op(), proposal: id };
                let response = session.client.call(abort).await?;
                session.show(&response, || response.proposal.iter().map(view::sentence).collect())
            }
            Self::Reserve(exact) => reserve(session, exact).await,
        }
    }
}

async fn alignment(session: &Session) -> Result<GetAlignmentResponse> {
    Ok(session.client.call(GetAlignmentRequest { goal: session.goal(), agent: session.agent()? }).await?)
}

async fn get(session: &Session, id: &str) -> Result<GetAmendmentResponse> {
    Ok(session.client.call(GetAmendmentRequest { goal: session.goal(), proposal: id.to_owned() }).await?)
}

impl Pin {
    async fn or_present(self, session: &Session) -> Result<Option<Basis>> {
        if self.basis.is_some() {
            return Ok(self.basis);
        }
        let present = alignment(session).await?;
        session.say(|| view::envelope(&present) + "\n")?;
        Ok(present.basis)
    }
}

impl Exact {
    async fn digest(&self, session: &Session) -> Result<String> {
        if let Some(digest) = &self.digest {
            return Ok(digest.clone());
        }
        let proposal = get(session, &self.id).await?.amendment.and_then(|status| status.proposal).unwrap_or_default();
        session.say(|| view::proposal(&proposal) + "\n")?;
        Ok(proposal.digest)
    }
}

/// The first attempt may itself have moved the basis, which makes its repetition another request.
fn explain_conflict(mut refusal: client::Error) -> client::Error {
    if refusal.reason == Reason::OperationConflict {
        refusal.message += ", or repeat the first with the --basis that it printed";
    }
    refusal
}

pub async fn freeze(session: &Session, pin: Pin) -> Result<()> {
    let (goal, operation_id, basis) = (session.goal(), session.op(), pin.or_present(session).await?);
    let freeze = FreezeIntentRequest { goal, operation_id, basis, intent: None };
    let response = session.client.call(freeze).await.map_err(explain_conflict)?;
    let revision = response.basis.as_ref().map_or(0, |basis| basis.revision);
    session.show(&response, || format!("The intent of {} is frozen, at revision {revision}.", session.goal()))
}

async fn propose(session: &Session, draft: Draft, pin: Pin, commit: bool) -> Result<()> {
    let mut amendment = draft.into_amendment(session).await?;
    amendment.basis = Pin { basis: pin.basis.or(amendment.basis) }.or_present(session).await?;
    let (goal, operation_id, agent) = (session.goal(), session.op(), session.agent()?);
    let request = ProposeAmendmentRequest { goal, operation_id, agent, amendment: Some(amendment), commit };
    let response = session.client.call(request).await.map_err(explain_conflict)?;
    session.show(&response, || response.proposal.iter().map(view::sentence).collect())?;
    check_not_rejected(response.proposal)
}

/// The daemon records a rejection instead of refusing, but a script must not take it for success.
fn check_not_rejected(proposal: Option<Proposal>) -> Result<()> {
    match proposal.filter(|proposal| proposal.state() == ProposalState::Rejected) {
        Some(Proposal { id, reason, .. }) => bail!("REJECTED: {id} changed nothing: {reason}"),
        None => Ok(()),
    }
}

impl Verification {
    async fn run(self, session: &Session) -> Result<()> {
        let review = Review {
            approve: self.approve.is_some(),
            reason: self.approve.or(self.reject).unwrap_or_default(),
            digest: self.proposal.digest(session).await?,
            evidence: self.evidence,
            verifier: String::new(),
        };
        let (goal, operation_id, agent, proposal) = (session.goal(), session.op(), session.agent()?, self.proposal.id);
        let request = VerifyAmendmentRequest { goal, operation_id, agent, proposal, review: Some(review) };
        let response = session.client.call(request).await?;
        session.show(&response, || response.proposal.iter().map(view::sentence).collect())
    }
}

async fn commit(session: &Session, exact: Exact) -> Result<()> {
    let (goal, operation_id, digest) = (session.goal(), session.op(), exact.digest(session).await?);
    let request = CommitAmendmentRequest { goal, operation_id, proposal: exact.id, digest };
    let response = session.client.call(request).await?;
    session.show(&response, || response.proposal.iter().map(view::sentence).collect())?;
    check_not_rejected(response.proposal)
}

async fn reserve(session: &Session, exact: Exact) -> Result<()> {
    let (goal, operation_id, digest) = (session.goal(), session.op(), exact.digest(session).await?);
    let request = ReserveAmendmentRequest { goal, operation_id, proposal: exact.id.clone(), digest };
    session.show(&session.client.call(request).await?, || format!("Reserved {}.", exact.id))
}

async fn adopt(session: &Session, pin: Pin) -> Result<()> {
    let basis = pin.or_present(session).await?;
    let revision = basis.as_ref().map_or(0, |basis| basis.revision);
    let (goal, operation_id, agent) = (session.goal(), session.op(), session.agent()?);
    let response = session.client.call(AdoptIntentRequest { goal, operation_id, agent, basis }).await;
    session.show(&response.map_err(explain_conflict)?, || format!("Adopted revision {revision}."))
}

async fn list(session: &Session) -> Result<()> {
    let amendments = session.client.list(ListAmendmentsRequest { goal: session.goal(), page: None }).await?;
    let list = ListAmendmentsResponse { amendments, ..Default::default() };
    let header = ["PROPOSAL", "STATE", "CLASS", "PROPOSER", "ADOPTED", "CHANGE"];
    session.show(&list, || text::table(header, list.amendments.iter().map(view::row), "No proposals."))
}
