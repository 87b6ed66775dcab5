use std::collections::HashSet;

use anyhow::Result;

use super::{Common, Session, flags, text, todo};
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the questions that wait for the owner
    List,
    /// Ask the owner a question, and hold work until it is answered
    Open {
        question: String,
        #[arg(long)]
        id: Option<String>,
        /// What the owner needs to know to answer
        #[arg(long, allow_hyphen_values = true)]
        body: Option<String>,
        #[command(flatten)]
        holds: Holds,
    },
    /// Let the held work go on (owner only)
    Approve(Reply),
    /// Block the held work, so that another way is found (owner only)
    Reject(Reply),
    /// Keep holding, and ask again later (owner only)
    Defer {
        #[command(flatten)]
        reply: Reply,
        /// A duration, a time, todo:ID, monitor:ID or signal:NAME
        #[arg(long, visible_alias = "for", value_name = "WHEN", default_value = "24h", value_parser = flags::condition)]
        until: ResumeCondition,
    },
}

#[derive(clap::Args)]
#[group(required = true)]
pub struct Holds {
    /// Hold the todos that need this KIND:GRANULARITY:KEY
    #[arg(long)]
    scope: Option<String>,
    /// Hold this todo
    #[arg(long = "todo", value_name = "ID", value_delimiter = ',')]
    todos: Vec<String>,
    /// Hold all of this agent's work
    #[arg(long, value_name = "AGENT")]
    holds_agent: Option<String>,
    /// Hold everything in the goal
    #[arg(long)]
    global: bool,
}

#[derive(clap::Args)]
pub struct Reply {
    /// A gate, or a needed scope that no gate covers
    id: String,
    /// Shown in the next contract for the held work
    #[arg(long, allow_hyphen_values = true)]
    note: Option<String>,
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        match self {
            Self::List => list(&session).await,
            Self::Open { question, id, body, holds: Holds { scope, todos, holds_agent, global } } => {
                let (scope, agent) = (scope.unwrap_or_default(), holds_agent.unwrap_or_default());
                let (id, body) = (id.unwrap_or_default(), body.unwrap_or_default());
                let gate = Some(Gate { scope, todos, agent, global });
                todo::add(&session, "gate", TodoSpec { id, title: question, body, gate, ..Default::default() }).await
            }
            Self::Approve(reply) => reply.send(&session, Verdict::Approve, None).await,
            Self::Reject(reply) => reply.send(&session, Verdict::Reject, None).await,
            Self::Defer { reply, until } => reply.send(&session, Verdict::Defer, Some(until)).await,
        }
    }
}

impl Reply {
    async fn send(self, session: &Session, verdict: Verdict, resume_when: Option<ResumeCondition>) -> Result<()> {
        let (goal, operation_id, gate, note) = (session.goal(), session.op(), self.id.clone(), self.note);
        let note = note.unwrap_or_default();
        let request = AnswerGateRequest { goal, operation_id, gate, verdict: verdict.into(), note, resume_when };
        let response = session.client.call(request).await?;
        let covered = text::count(response.covered, "todo");
        let until = response.gate.as_ref().and_then(|gate| gate.resume_when.as_ref()).map(text::condition);
        session.show(&response, || match verdict {
            Verdict::Approve if response.covered == 0 => format!("Approved {}.", self.id),
            Verdict::Approve => format!("Approved {} for {covered}.", self.id),
            Verdict::Reject => format!("Rejected {}, which blocks {covered}.", self.id),
            _ => format!("Deferred {} until {}.", self.id, until.unwrap_or_default()),
        })
    }
}

/// A need that no gate covers is a question too, though it is no todo.
async fn list(session: &Session) -> Result<()> {
    let of_status = |status: TodoStatus| {
        let (status, class) = (status.into(), TodoClass::Gate.into());
        session.client.list(ListTodosRequest { goal: session.goal(), page: None, status, class })
    };
    let questions = ListAttentionRequest { goal: session.goal(), page: None, kind: AttentionKind::Question.into() };
    let (open, deferred, questions) =
        tokio::try_join!(of_status(TodoStatus::Open), of_status(TodoStatus::Deferred), session.client.list(questions))?;
    let mut list = ListTodosResponse { todos: [open, deferred].concat(), ..Default::default() };
    let gates: HashSet<_> = list.todos.iter().map(|gate| &gate.id).collect();
    let needs: Vec<_> = questions.into_iter().filter(|item| !gates.contains(&item.subject)).map(as_gate).collect();
    list.todos.extend(needs);
    let row = |gate: &Todo| {
        [
            gate.id.clone(),
            todo::view::standing(gate),
            gate.gate.as_deref().map(holds).unwrap_or_default(),
            gate.title.clone(),
        ]
    };
    let header = ["GATE", "STATE", "HOLDS", "QUESTION"];
    session.show(&list, || text::table(header, list.todos.iter().map(row), "No open questions."))
}

fn as_gate(need: Attention) -> Todo {
    Todo {
        gate: Some(Box::new(Gate { scope: need.subject.clone(), ..Gate::default() })),
        id: need.subject,
        title: need.text,
        class: TodoClass::Gate.into(),
        status: TodoStatus::Open.into(),
        standing: Standing::Asking.into(),
        ..Todo::default()
    }
}

pub fn holds(gate: &Gate) -> String {
    let agent = text::when(!gate.agent.is_empty(), format_args!("agent {}", gate.agent));
    text::join(", ", [gate.scope.clone(), gate.todos.join(", "), agent, text::when(gate.global, "everything")])
}
