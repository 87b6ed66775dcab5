//! `rota peers`: who is there and on what, a wait for one of them, and the end of its output.

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::output::one_line;
use super::{Common, Session, flags, status, text};
use crate::proto::wait_for_peer_request::Pin;
use crate::proto::*;

/// The exit code of a wait that ended in any way but the one waited for.
const NOT_SATISFIED: u8 = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Keep printing rows as they change, also across a restart of the daemon
    #[arg(long, short)]
    watch: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Wait for a peer to finish its present work. Exits 3 if something else happens first
    Wait {
        peer: String,
        /// Wait for it to enter one of these states instead
        #[arg(long, value_name = "STATE", value_delimiter = ',', ignore_case = true, value_parser = flags::name::<PresenceState>())]
        until: Vec<PresenceState>,
        /// At most 1h [default: 60s]
        #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
        timeout: Option<Duration>,
    },
    /// Print the end of a peer's live output, if the goal shares output
    Tail {
        peer: String,
        /// At most 65536 [default: 4096]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        bytes: Option<u32>,
    },
    /// List what needs you, with unreachable agents' work and stale claims
    Attention,
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<ExitCode> {
        if self.watch && self.command.is_some() {
            anyhow::bail!(super::Usage("--watch follows the list of peers, and takes no subcommand".into()));
        }
        let session = Session::in_goal(common).await?;
        match self.command {
            Some(Command::Wait { peer, until, timeout }) => return wait(&session, peer, until, timeout).await,
            Some(Command::Tail { peer, bytes }) => tail(&session, peer, bytes.unwrap_or(0)).await?,
            Some(Command::Attention) => attention(&session).await?,
            None if self.watch => watch(&session).await?,
            None => list(&session).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn list(session: &Session) -> Result<()> {
    let peers = session.client.list(ListPeersRequest { goal: session.goal(), ..Default::default() }).await?;
    let list = ListPeersResponse { peers, ..Default::default() };
    let row = |peer: &Peer| [peer.agent.clone(), presence(peer), since(peer), work(peer), claims(peer), gap(peer)];
    let header = ["AGENT", "PRESENCE", "SINCE", "WORK", "CLAIMS", "NOTE"];
    session.show(&list, || text::table(header, list.peers.iter().map(row), "No agents."))
}

async fn watch(session: &Session) -> Result<()> {
    // No daemon at all is an error; one that goes away later is waited for.
    session.client.call(GetDaemonRequest {}).await?;
    let patient = session.client.with_patience(std::time::Duration::MAX);
    let (mut rows, mut printed) = (patient.watch(WatchPeersRequest { goal: session.goal() }), Printed::default());
    loop {
        let news = rows.next().await?;
        let now = Timestamp::from(std::time::SystemTime::now());
        session.show(&news, || text::join("\n", printed.update(&news).iter().map(|line| format!("{now}  {line}"))))?;
    }
}

/// The last line for each agent, since a renewal or a new snapshot changes nothing that a line shows.
#[derive(Default)]
struct Printed {
    lines: BTreeMap<String, String>,
    /// Those that the snapshot under way has not named yet.
    unconfirmed: BTreeSet<String>,
}

impl Printed {
    fn update(&mut self, news: &WatchPeersResponse) -> Vec<String> {
        if news.reset {
            self.unconfirmed = self.lines.keys().cloned().collect();
        }
        let mut new = Vec::new();
        for (agent, line) in news.peers.iter().map(|peer| (&peer.agent, sentence(peer))) {
            self.unconfirmed.remove(agent);
            new.extend((self.lines.insert(agent.clone(), line.clone()).as_ref() != Some(&line)).then_some(line));
        }
        let missing = if news.partial { BTreeSet::new() } else { std::mem::take(&mut self.unconfirmed) };
        let removed = news.removed.iter().chain(&missing).filter(|agent| self.lines.remove(*agent).is_some());
        new.extend(removed.map(|agent| format!("{agent}: removed")));
        new
    }
}

async fn wait(
    session: &Session,
    agent: String,
    until: Vec<PresenceState>,
    timeout: Option<Duration>,
) -> Result<ExitCode> {
    // Pinned here, so that a retry after a lost connection waits for the same process and work.
    let (goal, client) = (session.goal(), &session.client);
    let row = client.call(ListPeersRequest { goal: goal.clone(), agent: agent.clone(), page: None }).await?;
    let (pin, until) = (row.peers.first().map(Pin::of), until.into_iter().map(i32::from).collect());
    let response = client.call(WaitForPeerRequest { goal, agent, until, timeout, pin }).await?;
    let what = match response.outcome() {
        WaitOutcome::Moved => "It moved",
        WaitOutcome::TimedOut | WaitOutcome::Unspecified => "The wait timed out",
        WaitOutcome::Replaced => "Another process took its place",
        WaitOutcome::Unreachable => "It became unreachable",
        WaitOutcome::WorkChanged => "Its work changed first",
    };
    let peer = response.peer.as_ref().context("the daemon sent no row")?;
    session.show(&response, || format!("{what}. Now {}", sentence(peer)))?;
    Ok(if response.outcome() == WaitOutcome::Moved { ExitCode::SUCCESS } else { NOT_SATISFIED.into() })
}

async fn tail(session: &Session, agent: String, max_bytes: u32) -> Result<()> {
    let response = session.client.call(TailPeerRequest { goal: session.goal(), agent, max_bytes }).await?;
    let lines = response.text.lines().collect::<Vec<_>>().join("\n");
    session.show(&response, || text::when(response.truncated, "…") + &lines)
}

async fn attention(session: &Session) -> Result<()> {
    let response = session.client.call(ListAttentionRequest { goal: session.goal(), ..Default::default() }).await?;
    session.show(&response, || status::needs_you(&response.attention, response.more))
}

fn sentence(peer: &Peer) -> String {
    let claims = text::when(peer.claim_count > 0, format_args!("claims {}", claims(peer)));
    one_line(&format!("{}: {}", peer.agent, text::join("; ", [presence(peer), work(peer), claims, gap(peer)])))
}

fn presence(peer: &Peer) -> String {
    let words = |presence: &Presence| text::join(": ", [&text::words(presence.state()), &presence.detail]);
    peer.presence.iter().map(words).collect()
}

fn since(peer: &Peer) -> String {
    peer.presence.iter().filter_map(|presence| presence.observed_at).map(text::relative).collect()
}

fn work(peer: &Peer) -> String {
    let Some(fence) = peer.lease.as_ref().and_then(|lease| lease.fence.as_ref()) else { return String::new() };
    text::some_of(&[format!("{} (epoch {})", fence.todo, fence.epoch)], peer.lease_count)
}

fn claims(peer: &Peer) -> String {
    text::some_of(&peer.claims, peer.claim_count)
}

fn gap(peer: &Peer) -> String {
    match peer.gap() {
        CoverageGap::Unspecified => String::new(),
        CoverageGap::NoProvider => "nothing reports on it".into(),
        CoverageGap::Unclassified => "its provider cannot tell".into(),
        CoverageGap::OnTimer => format!("waits as hinted; woken every {}", peer.wakes_every.unwrap_or_default()),
        CoverageGap::Left => "left in good order".into(),
        CoverageGap::Lost => "lost: killed, frozen or cut off".into(),
    }
}
