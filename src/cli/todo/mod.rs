mod change;
mod done;
pub mod sources;
mod spec;
pub mod view;

use anyhow::{Result, bail};
pub use done::Proof;
pub use spec::{SpecFlags, titled};

use super::{Common, Session, Usage, flags};
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a todo
    Add(Add),
    /// List the todos: unfinished ones oldest first, then done ones
    List {
        #[arg(long, ignore_case = true, value_parser = flags::name::<TodoStatus>())]
        status: Option<TodoStatus>,
        #[arg(long, ignore_case = true, value_parser = flags::name::<TodoClass>())]
        class: Option<TodoClass>,
    },
    /// Show a todo, and why it stands as it does
    Show { id: String },
    /// Replace the fields that are named; "" empties one
    Edit(Edit),
    /// Reserve a todo for --agent
    Claim {
        id: String,
        /// Give the claim up instead
        #[arg(long)]
        release: bool,
    },
    /// Complete a todo outside a turn. An owner or host runs its check here
    Done(done::Args),
    #[command(flatten)]
    Change(change::Command),
    /// Record that a completed todo was wrong, and open one to put it right
    Rollback(Rollback),
    #[command(flatten)]
    Sources(sources::Command),
}

#[derive(clap::Args)]
pub struct Add {
    title: String,
    /// [default: a new one]
    #[arg(long)]
    id: Option<String>,
    #[command(flatten)]
    spec: SpecFlags,
    /// It clears the way for other work
    #[arg(long)]
    blocker: bool,
    /// Reserve it for this agent
    #[arg(long, value_name = "AGENT")]
    claim: Option<String>,
    /// A todo whose evidence it builds on; it is held while that is not current
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    uses: Vec<String>,
    /// Make it a handoff, which this todo waits for
    #[arg(long, value_name = "ID")]
    unblocks: Option<String>,
    /// Start it deferred: a duration, a time, todo:ID, monitor:ID or signal:NAME
    #[arg(long, value_name = "WHEN", value_parser = flags::condition)]
    resume_when: Option<ResumeCondition>,
}

#[derive(clap::Args)]
pub struct Edit {
    id: String,
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    #[command(flatten)]
    spec: SpecFlags,
    /// Refuse unless the todo is still at this version
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    version: Option<u64>,
    /// Your lease's epoch, if it is leased
    #[arg(long, value_name = "N")]
    epoch: Option<u64>,
}

#[derive(clap::Args)]
pub struct Rollback {
    id: String,
    /// What was wrong
    #[arg(long, allow_hyphen_values = true)]
    reason: String,
    /// commit:ID, file:PATH, a URL or text
    #[arg(long, value_name = "REF", value_parser = flags::evidence)]
    evidence: Vec<Evidence>,
    /// The new todo's title [default: the same]
    #[arg(long, value_name = "TITLE")]
    successor: Option<String>,
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        let (client, goal) = (&session.client, session.goal());
        match self {
            Self::Add(args) => add(&session, "todo", args.into_spec()).await,
            Self::List { status, class } => {
                let (status, class) = (status.unwrap_or_default().into(), class.unwrap_or_default().into());
                let todos = client.list(ListTodosRequest { goal, page: None, status, class }).await?;
                let list = ListTodosResponse { todos, ..Default::default() };
                session.show(&list, || view::table(&list.todos, "No todos."))
            }
            Self::Show { id } => {
                let response = client.call(GetTodoRequest { goal, todo: id }).await?;
                session.show(&response, || view::describe(&response))
            }
            Self::Edit(args) => args.run(&session).await,
            Self::Claim { id, release } => {
                let (operation_id, agent) = (session.op(), session.agent()?);
                let response = client.call(ClaimTodoRequest { goal, operation_id, agent, todo: id, release }).await?;
                session.show(&response, || response.todo.iter().map(view::sentence).collect())
            }
            Self::Done(args) => args.run(&session).await,
            Self::Change(command) => command.run(&session).await,
            Self::Rollback(args) => args.run(&session).await,
            Self::Sources(command) => command.run(&session).await,
        }
    }
}

/// Adds a todo of any class, which `noun` names.
pub async fn add(session: &Session, noun: &str, spec: TodoSpec) -> Result<()> {
    let (goal, operation_id, agent) = (session.goal(), session.op(), session.agent()?);
    let response = session.client.call(AddTodosRequest { goal, operation_id, agent, todos: vec![spec] }).await?;
    let id = response.ids.concat();
    session.show(&response, || match response.twins.is_empty() {
        true => format!("Added {noun} {id}."),
        false => format!("The same {noun} is open already, as {id}."),
    })
}

impl Add {
    fn into_spec(self) -> TodoSpec {
        TodoSpec {
            id: self.id.unwrap_or_default(),
            title: self.title,
            class: if self.blocker { TodoClass::Blocker } else { TodoClass::Unspecified }.into(),
            claim: self.claim.unwrap_or_default(),
            unblocks: self.unblocks.unwrap_or_default(),
            resume_when: self.resume_when,
            uses: self.uses,
            ..self.spec.into_spec()
        }
    }
}

impl Edit {
    async fn run(self, session: &Session) -> Result<()> {
        let fields: Vec<_> = self.title.iter().map(|_| "title").chain(self.spec.given()).map(str::to_owned).collect();
        if fields.is_empty() {
            bail!(Usage("name a field to change, such as --title or --priority".into()));
        }
        let request = EditTodoRequest {
            goal: session.goal(),
            operation_id: session.op(),
            agent: session.agent()?,
            todo: Some(TodoSpec {
                id: self.id.clone(),
                title: self.title.unwrap_or_default(),
                ..self.spec.into_spec()
            }),
            fields,
            version: self.version.unwrap_or(0),
            epoch: self.epoch.unwrap_or(0),
        };
        session.show(&session.client.call(request).await?, || format!("Edited {}.", self.id))
    }
}

impl Rollback {
    async fn run(self, session: &Session) -> Result<()> {
        let request = RollBackTodoRequest {
            goal: session.goal(),
            operation_id: session.op(),
            agent: session.agent()?,
            todo: self.id.clone(),
            reason: self.reason,
            evidence: self.evidence,
            successor: self.successor.map(|title| TodoSpec { title, ..TodoSpec::default() }),
        };
        let response = session.client.call(request).await?;
        let successor = response.successor.as_ref().map_or("", |todo| &todo.id);
        session.show(&response, || format!("Rolled back {}; {successor} is to put it right.", self.id))
    }
}
