//! Takes turns for one agent: holds the lease, runs the command and the check, and settles.

mod channel;
mod conversation;
mod execute;
mod failure;
mod presence;
pub(super) mod result;
mod turn;
mod work;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::{OnceCell, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::agent::AgentCli;
use super::process::Site;
use super::workplace::{GoalBranch, Rights, Workplace};
use super::{Halt, identity, log};
use crate::client::{self, Client, TurnStream, Unary};
use crate::proto::serve_turns_request::Open;
use crate::proto::*;
use channel::Channel;
use conversation::Conversation;
use presence::LiveOutput;
use turn::Aftermath;

const DEFAULT_TTL: Duration = Duration::from_secs(60);

/// How long a runner that was told to stop waits for each answer from the daemon.
const FAREWELL: std::time::Duration = std::time::Duration::from_secs(2);

const TURNS_BETWEEN_PRUNES: u64 = 25;

#[derive(Clone, Debug)]
pub struct Settings {
    pub goal: String,
    pub agent: String,
    pub host: Host,
    /// In a team, lower tiers ask for work first.
    pub tier: Option<u32>,
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// Set if the command is an agent CLI, whose adapter adds arguments of its own.
    pub cli: Option<AgentCli>,
    /// Where an agent CLI's own files go, which no command in the sandbox can open.
    pub scratch_dir: PathBuf,
    pub workplace: Workplace,
    pub ttl: Option<Duration>,
    /// This agent's alone, since old logs in it are removed.
    pub log_dir: PathBuf,
}

/// What a runner is doing, for whoever shows it.
pub enum Event<'a> {
    Idle(&'a Decision),
    Began(&'a Contract),
    Checking(&'a Check),
    /// The lease cannot be proven, so the command is held.
    Suspended,
    Resumed,
    /// `output` is the end of what a failed command or check printed.
    Ended {
        settlement: &'a Settlement,
        result: Option<&'a TurnResult>,
        output: &'a str,
    },
    /// The turn was left unsettled, for this reason.
    Left(&'a str),
    Warning(&'a str),
}

/// Is told each event, with the agent's name.
pub type Observer = Arc<dyn Fn(&str, Event<'_>) + Send + Sync>;

pub struct Runner {
    pub settings: Settings,
    client: Client,
    observer: Observer,
    stop: CancellationToken,
    /// Issued when a command first needs it, so that a runner with nothing to do writes nothing.
    childs_token: OnceCell<IssueTokenResponse>,
    turns_begun: AtomicU64,
    in_turn: watch::Sender<bool>,
    first_answer: CancellationToken,
    live: Arc<LiveOutput>,
    /// Of the last turn, if its check failed.
    failed_conversation: Mutex<Option<Conversation>>,
}

impl Runner {
    /// Cancelling `stop` ends the command and releases its lease.
    pub fn new(client: &Client, settings: Settings, observer: Observer, stop: &CancellationToken) -> Self {
        Self {
            settings,
            client: client.with_patience(std::time::Duration::MAX),
            observer,
            stop: stop.child_token(),
            childs_token: OnceCell::new(),
            turns_begun: AtomicU64::new(0),
            in_turn: watch::Sender::new(false),
            first_answer: CancellationToken::new(),
            live: Arc::default(),
            failed_conversation: Mutex::default(),
        }
    }

    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub async fn between_turns(&self) {
        let _ = self.in_turn.subscribe().wait_for(|in_turn| !in_turn).await;
    }

    /// Comes before any work is taken. It refuses a sandbox that leaks, and names grants that have no effect.
    pub async fn check_sandbox(&self) -> Result<()> {
        if let Rights::Confined { grants, .. } = &self.settings.workplace.rights {
            for problem in grants.without_effect() {
                self.tell(Event::Warning(&problem));
            }
        }
        self.settings.workplace.prove_sandbox().await
    }

    /// Returns once the daemon has given it work or told it to wait, or it has ended.
    pub async fn has_asked_for_work(&self) {
        self.first_answer.cancelled().await;
    }

    /// Comes before any work is taken. It refuses a repository that is not the goal's.
    pub async fn join(&self, client: &Client) -> Result<Option<GoalBranch>> {
        let Settings { goal, workplace, .. } = &self.settings;
        let Some(mut branch) = GoalBranch::join(client, goal, workplace).await? else { return Ok(None) };
        // While a repair holds all work, there may be no turn in which to notice that the owner has mended the check.
        if branch.record().health.is_some_and(|health| !health.repairs.is_empty()) {
            let mut site = Site::for_todo(&workplace.dir, goal, "");
            site.leash.stop = self.stop.clone();
            match branch.check_base(&mut site).await {
                Ok(()) | Err(Halt::Stopped) => {}
                Err(halt) => return Err(halt.into()),
            }
        }
        Ok(Some(branch))
    }

    /// Takes each turn as it comes, until it is stopped. It waits out any outage of the daemon.
    pub async fn serve(&self) -> Result<()> {
        let Settings { goal, agent, host, .. } = self.settings.clone();
        let (ttl, log_dir) = (self.ttl(), self.log_dir());
        let open = Open { goal, agent, host: Some(host), ttl, log_dir, ..Open::default() };
        let mut stream = self.client.serve_turns(open);
        // The stream itself says whether the agent is working.
        let provider = self.provide(PresenceState::Unknown);
        let last = self.serve_on(&mut stream).await;
        // The stream goes first, or the daemon would answer the release with another contract.
        let ((), unread) = tokio::join!(provider.leave(), timeout(FAREWELL, stream.close()));
        if let Ok(Some(contract)) = unread {
            self.try_briefly(contract.release_unread()).await;
        }
        self.leave(last).await
    }

    /// Takes one turn if there is work. Otherwise it starts nothing and writes nothing.
    ///
    /// `turn` is the turn's id, or empty. A turn that has ended is not run again.
    pub async fn once(&self, turn: &str) -> Result<()> {
        let Some(begun) = self.stop.run_until_cancelled(self.begin(turn)).await.transpose()? else { return Ok(()) };
        if let Some(settlement) = &begun.settlement {
            self.tell(Event::Ended { settlement, result: None, output: "" });
        }
        if let Some(decision) = &begun.idle {
            self.tell(Event::Idle(decision));
        }
        let Some(contract) = begun.contract else { return Ok(()) };
        let provider = self.provide(PresenceState::Working);
        let last = self.take_turn(contract, Channel::Calls).await;
        tokio::join!(self.leave(last), provider.leave()).0
    }

    async fn serve_on(&self, stream: &mut TurnStream) -> Aftermath {
        let _answered_or_ended = self.first_answer.drop_guard_ref();
        let mut received = None;
        loop {
            let news = match received.take() {
                Some(news) => news,
                None => match self.stop.run_until_cancelled(stream.next()).await {
                    Some(Ok(news)) => news,
                    Some(Err(error)) => return Aftermath { error: Some(error.into()), ..Aftermath::default() },
                    None => return Aftermath::default(),
                },
            };
            self.first_answer.cancel();
            if let Some(decision) = &news.idle {
                self.tell(Event::Idle(decision));
            }
            let Some(contract) = news.contract else { continue };
            let aftermath = self.take_turn(contract, Channel::Stream(stream)).await;
            if aftermath.error.is_some() || (self.stop.is_cancelled() && aftermath.next.is_none()) {
                return aftermath;
            }
            // Until the release gets through, the daemon would only offer the same contract again.
            if let Some(release) = aftermath.release.clone()
                && self.stop.run_until_cancelled(self.client.call(release)).await.is_none()
            {
                return aftermath;
            }
            received = aftermath.next;
            if received.is_none() {
                stream.skip();
            }
        }
    }

    async fn begin(&self, turn: &str) -> Result<BeginTurnResponse, client::Error> {
        // A timer comes again, so it does not wait for a daemon that is away.
        let client = self.client.with_patience(std::time::Duration::ZERO);
        let Settings { goal, agent, host, .. } = self.settings.clone();
        let (turn, ttl) = (turn.to_owned(), self.ttl());
        if !turn.is_empty() && self.is_open(&client, &turn).await? {
            // Beginning it again would share its epoch with whoever began it. Resuming fences them, or is refused.
            let resumed = client.call(ResumeTurnRequest { goal, agent, turn, ttl, ..Default::default() }).await?;
            return Ok(BeginTurnResponse { contract: resumed.contract, ..Default::default() });
        }
        let (host, log_dir) = (Some(host), self.log_dir());
        match client.call(BeginTurnRequest { goal, agent, host, turn, ttl, log_dir, ..Default::default() }).await {
            // The timer's last run is still at work.
            Err(error) if error.reason == Reason::TurnOpen => {
                let idle = Some(Decision { why: error.message, ..Decision::default() });
                Ok(BeginTurnResponse { idle, ..Default::default() })
            }
            begun => begun,
        }
    }

    async fn is_open(&self, client: &Client, turn: &str) -> Result<bool, client::Error> {
        match client.call(GetTurnRequest { goal: self.settings.goal.clone(), turn: turn.to_owned() }).await {
            Ok(found) => Ok(found.turn.is_some_and(|turn| turn.settlement.is_none())),
            Err(error) if error.reason == Reason::NotFound => Ok(false),
            Err(error) => Err(error),
        }
    }

    async fn take_turn(&self, contract: Contract, channel: Channel<'_>) -> Aftermath {
        if self.turns_begun.fetch_add(1, Ordering::Relaxed).is_multiple_of(TURNS_BETWEEN_PRUNES) {
            let log_dir = self.settings.log_dir.clone();
            let _ = tokio::task::spawn_blocking(move || log::prune(&log_dir)).await;
        }
        self.in_turn.send_replace(true);
        let aftermath = turn::take(self, contract, channel).await;
        self.in_turn.send_replace(false);
        aftermath
    }

    async fn leave(&self, last: Aftermath) -> Result<()> {
        if let Some(release) = last.release {
            // If this fails, the lease runs out by itself.
            self.try_briefly(release).await;
        }
        if let Some(token) = self.childs_token.get().and_then(|issued| issued.token.as_ref()) {
            self.try_briefly(RevokeTokenRequest { id: token.id.clone(), ..Default::default() }).await;
        }
        last.error.map_or(Ok(()), Err)
    }

    async fn try_briefly<R: Unary>(&self, request: R) -> Option<R::Response> {
        timeout(FAREWELL, self.client.call(request)).await.ok()?.ok()
    }

    async fn childs_token(&self) -> Result<String, client::Error> {
        let request = identity::agents_token(&self.settings.goal, &self.settings.agent, "rota run");
        let issued = self.childs_token.get_or_try_init(|| self.client.call(request)).await?;
        Ok(self.live.secret.get_or_init(|| issued.secret.clone()).clone())
    }

    fn ttl(&self) -> Option<Duration> {
        self.settings.ttl.or(Some(DEFAULT_TTL))
    }

    fn log_dir(&self) -> String {
        self.settings.log_dir.to_string_lossy().into_owned()
    }

    pub(super) fn tell(&self, event: Event<'_>) {
        (self.observer)(&self.settings.agent, event);
    }
}
