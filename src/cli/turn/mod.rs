mod hosted;
mod planning;
mod result;
mod settle;
pub mod view;

use anyhow::Result;

use self::result::ResultFlags;
use super::{Common, Session, flags, route, text};
use crate::proto::*;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Say where the agent stands: its open turn's contract, or what it would be given now
    Next {
        /// Say why each unfinished todo was or was not chosen
        #[arg(long)]
        explain: bool,
        #[command(flatten)]
        host: HostFlags,
    },
    /// Take the next work and print its contract
    Begin(Begin),
    /// Show a turn, with its contract while it is open
    Show { id: String },
    /// Keep a result safe before it is checked and settled
    Record(Report),
    /// Adopt a turn that has a recorded result, under a new epoch
    Resume {
        id: String,
        /// How long the new lease lasts
        #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
        ttl: Option<Duration>,
    },
    /// End a turn with its result, or else the recorded one. An owner or host runs the todo's check here
    Settle(Report),
}

#[derive(clap::Args)]
pub struct HostFlags {
    /// This host cannot plan, like a plain command
    #[arg(long)]
    worker: bool,
    /// What this host can do. With neither flag, the agent's registered host applies
    #[arg(long = "capability", value_name = "NAME", value_delimiter = ',')]
    capabilities: Vec<String>,
}

#[derive(clap::Args)]
pub struct Begin {
    /// An id for the turn; beginning it again returns its contract or its settlement
    #[arg(long)]
    id: Option<String>,
    /// Work on this todo
    #[arg(long, value_name = "ID")]
    todo: Option<String>,
    /// How long the lease lasts [default: 45m]
    #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
    ttl: Option<Duration>,
    #[command(flatten)]
    host: HostFlags,
}

#[derive(clap::Args)]
pub struct Report {
    id: String,
    /// The lease's epoch, needed once the turn has been resumed
    #[arg(long, value_name = "N")]
    epoch: Option<u64>,
    #[command(flatten)]
    result: Box<ResultFlags>,
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = async || Session::in_goal(common).await;
        match self {
            Self::Next { explain, host } => next(&session().await?, explain, host).await,
            Self::Begin(begin) => begin.run(&session().await?).await,
            Self::Show { id } => show(&session().await?, id).await,
            Self::Record(report) => settle::record(common, report).await,
            Self::Resume { id, ttl } => resume(&session().await?, id, ttl).await,
            Self::Settle(report) => settle::settle(common, report).await,
        }
    }
}

impl HostFlags {
    fn into_host(self) -> Option<Host> {
        let host = Host { worker: self.worker, capabilities: self.capabilities, ..Host::default() };
        (host != Host::default()).then_some(host)
    }
}

async fn next(session: &Session, explain: bool, host: HostFlags) -> Result<()> {
    let (goal, agent, host) = (session.goal(), session.agent()?, host.into_host());
    let mut request = DecideRequest { goal, agent, host, explain, page: None, bearings: true };
    let mut response = session.client.call(request.clone()).await?;
    if !response.next_page_token.is_empty() {
        request.page = Some(Page { size: 1000, token: std::mem::take(&mut response.next_page_token) });
        response.explanations.extend(session.client.list(request).await?);
    }
    session.show(&response, || {
        let decision = response.decision.iter().map(view::decision).collect();
        let route = response.route.iter().filter(|_| response.guidance.is_some()).map(route::describe);
        let sections = [
            ("Contract", response.contract.iter().map(view::contract).collect()),
            ("Objective", response.objective.clone()),
            ("Guidance", response.guidance.iter().map(route::guidance).collect()),
            ("Route", route.collect()),
        ];
        let sections = text::join("\n\n", sections.map(|(title, body)| text::section(title, &body)));
        text::join("\n\n", [decision, sections, view::explanations(&response.explanations)])
    })
}

impl Begin {
    async fn run(self, session: &Session) -> Result<()> {
        let request = BeginTurnRequest {
            goal: session.goal(),
            operation_id: session.op(),
            agent: session.agent()?,
            host: self.host.into_host(),
            turn: self.id.unwrap_or_default(),
            todo: self.todo.unwrap_or_default(),
            ttl: self.ttl,
            log_dir: String::new(),
        };
        let mut response = session.client.call(request).await?;
        if let Some(contract) = response.contract.clone().filter(hosted::needs_preparation)
            && hosted::is_host(session).await?
        {
            response.contract = Some(hosted::begin(session, contract).await?);
        }
        session.show(&response, || {
            let contract = response.contract.as_ref().map(view::contract);
            let idle = response.idle.as_ref().map(|idle| format!("No turn was begun.\n{}", view::decision(idle)));
            let ended =
                response.settlement.as_ref().map(|end| format!("{} Do not run it again.", view::settlement(end)));
            contract.or(idle).or(ended).unwrap_or_default()
        })
    }
}

async fn show(session: &Session, turn: String) -> Result<()> {
    let response = session.client.call(GetTurnRequest { goal: session.goal(), turn }).await?;
    session.show(&response, || {
        let contract = response.contract.iter().map(view::contract).collect::<String>();
        text::join("\n\n", [response.turn.iter().map(view::turn).collect(), text::section("Contract", &contract)])
    })
}

async fn resume(session: &Session, turn: String, ttl: Option<Duration>) -> Result<()> {
    let request =
        ResumeTurnRequest { goal: session.goal(), operation_id: session.op(), agent: session.agent()?, turn, ttl };
    let response = session.client.call(request).await?;
    session.show(&response, || response.contract.iter().map(view::contract).collect())
}
