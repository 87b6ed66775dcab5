//! Requests between peers, from sending one to settling its cancellation.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::output::one_line;
use super::text::{self, Fields};
use super::{Common, Session, flags};
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Hand a peer a brief; it waits for one that is away, and grants nothing
    Send {
        /// The receiver
        to: String,
        #[command(flatten)]
        brief: BriefFlags,
        /// The todo that it is about
        #[arg(long, value_name = "ID")]
        todo: Option<String>,
    },
    /// List the unanswered requests for --agent, or for anyone
    Inbox {
        /// List those that it sent instead
        #[arg(long)]
        sent: bool,
    },
    /// Show a request with its replies; for its receiver, this marks it as read
    Show { id: String },
    /// Answer a request, or add a result to an earlier answer
    Answer(Answering),
    /// Replace a request's brief; its receiver owes a new answer
    Revise {
        #[command(flatten)]
        withdrawal: Withdrawal,
        #[command(flatten)]
        brief: BriefFlags,
    },
    /// Withdraw a request; an amendment from it that has committed stands
    Cancel(Withdrawal),
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct BriefFlags {
    /// What you ask for, in at most 16 KB
    brief: Option<String>,
    /// Read the brief from a file, or - for standard input
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Answering {
    id: String,
    #[arg(ignore_case = true, value_parser = flags::name::<Stance>())]
    stance: Stance,
    /// What came of it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    result: Option<String>,
    /// commit:ID, file:PATH, a URL or text
    #[arg(long, value_name = "REF", value_parser = flags::evidence)]
    evidence: Vec<Evidence>,
    /// The revision that this answers [default: the one last read]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    revision: Option<u32>,
}

#[derive(clap::Args)]
pub struct Withdrawal {
    id: String,
    /// Refuse unless the request is still at this revision
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    revision: Option<u32>,
    /// Leave a reserved amendment a minute in which it may still commit
    #[arg(long)]
    no_abort: bool,
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        match self {
            Self::Send { to, brief, todo } => {
                send(&session, Brief { to, text: brief.into_text()?, todo: todo.unwrap_or_default() }).await
            }
            Self::Inbox { sent } => inbox(&session, sent).await,
            Self::Show { id } => show(&session, id).await,
            Self::Answer(answering) => answering.run(&session).await,
            Self::Revise { withdrawal, brief } => withdrawal.revise(&session, brief.into_text()?).await,
            Self::Cancel(withdrawal) => withdrawal.cancel(&session).await,
        }
    }
}

impl BriefFlags {
    fn into_text(self) -> Result<String> {
        let Some(path) = self.file else { return Ok(self.brief.unwrap_or_default()) };
        flags::text_file(&path).with_context(|| format!("cannot use the brief in {}", path.display()))
    }
}

async fn send(session: &Session, brief: Brief) -> Result<()> {
    let (goal, operation_id, agent) = (session.goal(), session.op(), session.agent()?);
    let response = session.client.call(SendRequestRequest { goal, operation_id, agent, brief: Some(brief) }).await?;
    let sent = |request: &PeerRequest| format!("Sent {} to {}.", request.id, request.receiver);
    session.show(&response, || response.request.iter().map(sent).collect())
}

async fn inbox(session: &Session, sent: bool) -> Result<()> {
    let asked = ListRequestsRequest { goal: session.goal(), agent: session.agent()?, sent, page: None };
    let list = ListRequestsResponse { requests: session.client.list(asked).await?, ..Default::default() };
    let row = |request: &PeerRequest| {
        let PeerRequest { id, sender, receiver, subject, .. } = request.clone();
        [id, name(&sender).to_owned(), receiver, text::words(request.state()), subject]
    };
    let header = ["REQUEST", "FROM", "TO", "STATE", "SUBJECT"];
    session.show(&list, || text::table(header, list.requests.iter().map(row), "No unanswered requests."))
}

async fn get(session: &Session, id: &str) -> Result<PeerRequest> {
    let response = session.client.call(GetRequestRequest { goal: session.goal(), request: id.to_owned() }).await?;
    Ok(response.request.unwrap_or_default())
}

async fn show(session: &Session, id: String) -> Result<()> {
    let mut request = get(session, &id).await?;
    if request.state() == RequestState::Sent && session.speaks_for(&request.receiver).await? {
        let read = ReadRequestRequest { goal: session.goal(), operation_id: session.op(), request: id };
        request = session.client.call(read).await?.request.unwrap_or(request);
    }
    session.show(&GetRequestResponse { request: Some(request.clone()) }, || describe(&request))
}

impl Answering {
    async fn run(self, session: &Session) -> Result<()> {
        let reply = Reply {
            stance: self.stance.into(),
            result: self.result.unwrap_or_default(),
            evidence: self.evidence,
            revision: self.revision.unwrap_or(0),
            ..Reply::default()
        };
        let (goal, operation_id) = (session.goal(), session.op());
        let asked = AnswerRequestRequest { goal, operation_id, request: self.id.clone(), reply: Some(reply) };
        let response = session.client.call(asked).await?;
        let (id, request) = (self.id, response.request.clone().unwrap_or_default());
        session.show(&response, || match request.state() {
            RequestState::Answered => format!("Answered {id}."),
            RequestState::Cancelled => format!("The reply is kept, but {id} was cancelled."),
            _ => format!("The reply is kept, but {id} is at revision {}, which is unanswered.", request.revision),
        })
    }
}

impl Withdrawal {
    async fn revise(self, session: &Session, brief: String) -> Result<()> {
        let (goal, operation_id, revision) = (session.goal(), session.op(), self.revision.unwrap_or(0));
        let asked = ReviseRequestRequest { goal, operation_id, request: self.id.clone(), brief, revision };
        let mut response = session.client.call(asked).await?;
        let request = response.request.get_or_insert_default();
        session.say(|| format!("Revised {} to revision {}.", request.id, request.revision))?;
        self.settle(session, request).await?;
        let outcome = text::join("\n", [pending(request), committed(request)]);
        session.show(&response, || outcome)
    }

    async fn cancel(self, session: &Session) -> Result<()> {
        let (goal, operation_id, revision) = (session.goal(), session.op(), self.revision.unwrap_or(0));
        let asked = CancelRequestRequest { goal, operation_id, request: self.id.clone(), revision };
        let mut response = session.client.call(asked).await?;
        let request = response.request.get_or_insert_default();
        let headline = |request: &PeerRequest| format!("Cancellation of {} is {}.", request.id, cancellation(request));
        if !self.no_abort {
            session.say(|| text::when(!request.pending.is_empty(), headline(request)))?;
        }
        self.settle(session, request).await?;
        let outcome = text::join("\n", [headline(request), pending(request), committed(request)]);
        session.show(&response, || outcome)
    }

    /// Races the reserved amendment's commit with an abort, and reads back which of them won.
    async fn settle(&self, session: &Session, request: &mut PeerRequest) -> Result<()> {
        if self.no_abort || request.pending.is_empty() {
            return Ok(());
        }
        session.say(|| pending(request))?;
        let abort =
            AbortAmendmentRequest { goal: session.goal(), proposal: request.pending.clone(), ..Default::default() };
        let unknown = format!("the outcome of {} is still pending", request.pending);
        let ended = session.client.call(abort).await.context(unknown)?.proposal.unwrap_or_default();
        let lost = ended.state() != ProposalState::Committed;
        session.say(|| text::when(lost, format_args!("{} ended without an effect.", ended.id)))?;
        *request = get(session, &self.id).await?;
        Ok(())
    }
}

fn cancellation(request: &PeerRequest) -> &'static str {
    match request.cancellation() {
        Cancellation::Unspecified => "",
        Cancellation::Requested => "requested",
        Cancellation::SettledWithoutEffect => "settled, without an effect",
        Cancellation::SettledWithEffect => "settled, with an effect",
    }
}

fn pending(request: &PeerRequest) -> String {
    let id = &request.pending;
    text::when(!id.is_empty(), format_args!("{id} is pending: it was reserved, and may still commit."))
}

fn committed(request: &PeerRequest) -> String {
    text::join("\n", request.committed.iter().map(|id| format!("{id} has committed, and stands.")))
}

fn name(agent: &str) -> &str {
    if agent.is_empty() { "owner" } else { agent }
}

fn describe(request: &PeerRequest) -> String {
    Fields::default()
        .add("request", &request.id)
        .add("from", name(&request.sender))
        .add("to", &request.receiver)
        .add("todo", &request.todo)
        .add("state", text::words(request.state()))
        .add("cancellation", cancellation(request))
        .add("amendments", text::join("\n", [pending(request), committed(request)]))
        .add("revision", request.revision)
        .each("sent", request.sent_at.map(text::moment))
        .each("read", request.read_at.map(|at| format!("revision {}, {}", request.read_revision, text::moment(at))))
        .add("brief", &request.brief)
        .each("replies", request.replies.iter().map(reply))
        .to_string()
}

fn reply(reply: &Reply) -> String {
    let details = text::join("\n", [reply.result.clone()].into_iter().chain(reply.evidence.iter().map(text::evidence)));
    text::join(
        "\n",
        [format!("{}, to revision {}", text::words(reply.stance()), reply.revision), text::indent(&details)],
    )
}

/// One item of a contract's mail.
pub fn mail(mail: &Mail) -> String {
    let (id, peer) = (&mail.request, name(&mail.peer));
    let about = text::when(!mail.todo.is_empty(), format_args!(", about {}", mail.todo));
    let (heading, body) = match &mail.reply {
        Some(answer) => (format!("{peer} answered {id}: {}", one_line(&mail.text)), reply(answer)),
        None if mail.cancelled => (format!("{peer} cancelled {id}"), mail.text.clone()),
        None => (format!("{id} from {peer}, revision {}{about}", mail.revision), mail.text.clone()),
    };
    text::join("\n", [heading, text::indent(&body)])
}
