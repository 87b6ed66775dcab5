//! Takes each call to its tool, and answers in time for hosts that give a tool a minute.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::Value;
use tokio::sync::{Mutex, OnceCell};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::seat::Seat;
use super::tools::Tool;
use super::turns::Turns;
use super::{Settings, bearings, errands};
use crate::client::Client;

/// A host kills a server that takes long to leave. The lease then runs out by itself.
const FAREWELL: Duration = Duration::from_secs(5);

const STILL_RUNNING: &str = "Rota is still running a check. Change no file, and call wait.";

pub struct Desk {
    client: Client,
    settings: Arc<Settings>,
    seat: OnceCell<Arc<Seat>>,
    turns: Mutex<Turns>,
    /// A `next_turn` or `settle` whose answer the model has not been given yet.
    running: Mutex<Option<JoinHandle<Result<String>>>>,
    closing: CancellationToken,
}

impl Desk {
    pub fn new(client: Client, settings: Settings) -> Arc<Self> {
        let (settings, closing) = (Arc::new(settings), CancellationToken::new());
        let turns = Mutex::new(Turns::new(settings.clone(), closing.clone()));
        Arc::new(Self { client, settings, seat: OnceCell::new(), turns, running: Mutex::default(), closing })
    }

    pub async fn call(self: &Arc<Self>, tool: Tool, arguments: Value) -> Result<String> {
        match tool {
            Tool::NextTurn | Tool::Settle | Tool::Wait => {
                let answer = timeout(self.settings.answer_within.into(), self.run_or_join(tool, arguments)).await;
                answer.unwrap_or_else(|_| Ok(STILL_RUNNING.to_owned()))
            }
            Tool::Bearings => bearings::of(&self.client, &self.seat().await?.me).await.map(|found| found.text),
            Tool::AddTodo => errands::add_todo(self.seat().await?, arguments).await,
            Tool::AskUser => errands::ask_user(self.seat().await?, arguments).await,
            Tool::Vision => errands::vision(self.seat().await?, arguments).await,
            Tool::Peers => errands::peers(self.seat().await?).await,
            Tool::Request => errands::request(self.seat().await?, arguments).await,
            Tool::Propose => errands::propose(self.seat().await?, arguments).await,
        }
    }

    async fn seat(&self) -> Result<&Arc<Seat>> {
        let take = || async { Seat::take(&self.client, &self.settings.goal, &self.settings.agent).await.map(Arc::new) };
        self.seat.get_or_try_init(take).await
    }

    /// The work is a task of its own, so it goes on when this is dropped.
    async fn run_or_join(self: &Arc<Self>, tool: Tool, arguments: Value) -> Result<String> {
        let mut running = self.running.lock().await;
        let task = match (&mut *running, tool) {
            (Some(task), Tool::Wait) => task,
            (None, Tool::Wait) => bail!("Nothing is running. Call bearings to see where you stand."),
            (Some(_), _) => bail!("This call was not run: an earlier one has not given its answer yet. Call wait."),
            (none, _) => none.insert(tokio::spawn(self.clone().run(tool, arguments))),
        };
        let answer = task.await;
        *running = None;
        answer?
    }

    async fn run(self: Arc<Self>, tool: Tool, arguments: Value) -> Result<String> {
        let seat = self.seat().await?;
        let mut turns = self.turns.lock().await;
        if tool == Tool::Settle { turns.settle(arguments).await } else { turns.next(seat, arguments).await }
    }

    /// Ends any check, and then gives the turn back.
    pub async fn close(&self) {
        self.closing.cancel();
        let leave = async {
            self.turns.lock().await.release().await;
            if let Some(seat) = self.seat.get() {
                seat.leave().await;
            }
        };
        timeout(FAREWELL, leave).await.ok();
    }
}
