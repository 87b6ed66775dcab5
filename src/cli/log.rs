use anyhow::Result;

use super::output::one_line;
use super::{Common, Session, text};
use crate::proto::*;

#[derive(clap::Args)]
pub struct Args {
    /// Keep printing entries as they come, also across a restart of the daemon
    #[arg(long, short)]
    follow: bool,
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        if self.follow { follow(&session).await } else { read(&session).await }
    }
}

async fn read(session: &Session) -> Result<()> {
    let mut after = None;
    loop {
        let page = session.client.call(ReadLogRequest { goal: session.goal(), after, limit: 1000 }).await?;
        if page.entries.is_empty() {
            return Ok(());
        }
        print(session, &page.entries)?;
        after = page.cursor;
    }
}

async fn follow(session: &Session) -> Result<()> {
    // No daemon at all is an error; one that goes away later is waited for.
    session.client.call(GetDaemonRequest {}).await?;
    let mut log = session
        .client
        .with_patience(std::time::Duration::MAX)
        .watch(WatchLogRequest { goal: session.goal(), after: None });
    loop {
        let entries = log.next().await?.entries;
        print(session, &entries)?;
        if entries.iter().flat_map(|entry| &entry.events).any(|event| event.kind() == EventKind::GoalDeleted) {
            return Ok(());
        }
    }
}

fn print(session: &Session, entries: &[LogEntry]) -> Result<()> {
    entries.iter().try_for_each(|entry| session.show(entry, || describe(entry)))
}

/// A line for each event.
pub fn describe(entry: &LogEntry) -> String {
    let start = format!("{}  {:>5}", entry.time.unwrap_or_default(), entry.position);
    let line = |event: &Event| {
        let who = if event.agent.is_empty() { &entry.actor } else { &event.agent };
        let what = text::join(": ", [text::join(" ", [&text::words(event.kind()), &event.todo]), event.detail.clone()]);
        let turn = text::when(!event.turn.is_empty(), format_args!(" (turn {})", event.turn));
        format!("{start}  {:10}  {}", one_line(who), one_line(&(what + &turn)))
    };
    let more = text::when(entry.more_events > 0, format_args!("{start}  and {} more", entry.more_events));
    text::join("\n", entry.events.iter().map(line).chain([more]))
}
