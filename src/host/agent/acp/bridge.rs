//! One exchange with an ACP agent: start it, open or resume a session, send the prompt, and wait for the answer.

use std::ffi::OsString;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    ContentBlock, InitializeRequest, LoadSessionRequest, NewSessionRequest, PromptRequest, RequestPermissionRequest,
    RequestPermissionResponse, ResumeSessionRequest, SessionId, SessionNotification, TextContent,
};
use agent_client_protocol::{Agent, ByteStreams, Client, Error, on_receive_notification, on_receive_request};
use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::process::Command;
use tokio_util::compat::{TokioAsyncReadCompatExt, TokioAsyncWriteCompatExt};

use super::Event;
use super::exchange::Exchange;
use super::permission::{self, Limits};

/// How long an agent has to save its session after its input closes.
const FAREWELL: Duration = Duration::from_secs(3);

/// Some agents take a refusal for their user's wish to stop, and are then told to go on.
const GO_ON: &str = "The sandbox does not allow that. Go on without it.";
const MOST_REFUSALS: usize = 20;

#[derive(clap::Args)]
pub struct Bridge {
    /// The session to go on with
    #[arg(long)]
    session: Option<String>,
    #[command(flatten)]
    limits: Limits,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Bridge {
    /// Reads the prompt on standard input. Says whether the agent answered it.
    pub async fn run(self) -> Result<bool> {
        let prompt = io::read_to_string(io::stdin())?;
        let (program, arguments) = self.command.split_first().context("the command is empty")?;
        let spawned = Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut agent = spawned.with_context(|| format!("cannot start {}", program.display()))?;
        let (input, output) = agent.stdin.take().zip(agent.stdout.take()).context("the agent has no pipes")?;

        let exchange = Arc::new(Mutex::new(Exchange::default()));
        let for_updates = exchange.clone();
        let for_requests = exchange.clone();
        let limits = self.limits.clone();
        let pipes = ByteStreams::new(input.compat_write(), output.compat());
        let talk = Client
            .v1()
            .on_receive_notification(
                async move |notification: SessionNotification, _| {
                    for_updates.lock().hear(notification.update);
                    Ok(())
                },
                on_receive_notification!(),
            )
            .on_receive_request(
                async move |request: RequestPermissionRequest, responder, _| {
                    let mut exchange = for_requests.lock();
                    let input = exchange.inputs.get(&request.tool_call.tool_call_id).unwrap_or(&Value::Null);
                    let is_allowed = limits.allows(&request, input);
                    exchange.was_refused = !is_allowed;
                    responder.respond(RequestPermissionResponse::new(permission::answer(&request, is_allowed)))
                },
                on_receive_request!(),
            )
            .connect_with(pipes, async |agent: ConnectionTo<Agent>| self.talk(&agent, prompt, &exchange).await);
        let answered = talk.await;
        if let Err(error) = &answered {
            exchange.lock().fail(error);
        }
        // The guard ends an agent that stays.
        let _ = tokio::time::timeout(FAREWELL, agent.wait()).await;
        Ok(answered.unwrap_or(false))
    }

    async fn talk(
        &self,
        agent: &ConnectionTo<Agent>,
        prompt: String,
        exchange: &Mutex<Exchange>,
    ) -> Result<bool, Error> {
        let (session, name) = self.open_session(agent).await?;
        exchange.lock().begin(name);
        let mut text = prompt;
        for _ in 0..MOST_REFUSALS {
            let request = PromptRequest::new(session.clone(), vec![ContentBlock::Text(TextContent::new(text))]);
            let response = agent.send_request(request).block_task().await?;
            let mut exchange = exchange.lock();
            let stopped_at_refusal = exchange.has_stopped_at_refusal();
            let has_answered = exchange.finish(&response);
            if !has_answered || !stopped_at_refusal {
                return Ok(has_answered);
            }
            text = GO_ON.to_owned();
        }
        Ok(true)
    }

    /// Also gives the agent's name.
    async fn open_session(&self, agent: &ConnectionTo<Agent>) -> Result<(SessionId, String), Error> {
        let greeting = agent.send_request(InitializeRequest::new(ProtocolVersion::V1)).block_task().await?;
        let can_resume = greeting.agent_capabilities.session_capabilities.resume.is_some();
        let can_load = greeting.agent_capabilities.load_session;
        let workspace = env::current_dir().map_err(Error::into_internal_error)?;
        let session = match self.session.clone().map(SessionId::new) {
            Some(earlier) if can_resume => {
                agent.send_request(ResumeSessionRequest::new(earlier.clone(), workspace)).block_task().await?;
                earlier
            }
            Some(earlier) => {
                agent.send_request(LoadSessionRequest::new(earlier.clone(), workspace)).block_task().await?;
                earlier
            }
            None => agent.send_request(NewSessionRequest::new(workspace)).block_task().await?.session_id,
        };
        Event::Session { id: (can_resume || can_load).then(|| session.to_string()) }.print();
        Ok((session, greeting.agent_info.map(|info| info.name).unwrap_or_default()))
    }
}
