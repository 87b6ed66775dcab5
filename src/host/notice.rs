//! Runs the owner's command when a person is needed, once for each cause.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::process::{Job, Site};
use crate::client::{Client, Error};
use crate::proto::{Attention, ClaimNoticeRequest, Reason, ShortName, WatchAttentionRequest, json};

const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);
const FAREWELL: Duration = Duration::from_secs(2);

/// The pause after each failure of the command. After the last, the cause is left to another notifier.
const RETRY_PAUSES: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(30), Duration::from_secs(600)];

pub struct Notifier {
    client: Client,
    goal: String,
    command: Vec<OsString>,
    site: Site,
    stop: CancellationToken,
    warn: Arc<dyn Fn(&str) + Send + Sync>,
    /// Only those that still need attention.
    causes: HashMap<String, Announcement>,
}

struct Announcement {
    failures: usize,
    /// `None` once there is nothing more to try.
    retry_at: Option<Instant>,
}

impl Notifier {
    /// After `stop`, a command has a moment to finish. If it does not, its cause is left to be announced again.
    pub fn new(
        client: &Client,
        goal: &str,
        (command, dir): (Vec<OsString>, PathBuf),
        warn: Arc<dyn Fn(&str) + Send + Sync>,
        stop: &CancellationToken,
    ) -> Self {
        let (site, stop) = (Site::new(dir, goal), stop.clone());
        let client = client.with_patience(Duration::MAX);
        Self { client, goal: goal.to_owned(), command, site, stop, warn, causes: HashMap::new() }
    }

    /// Once `finish` is cancelled, it announces what needs attention at that moment and returns.
    pub async fn run(mut self, finish: CancellationToken) -> Result<(), Error> {
        let stop = self.stop.clone();
        let request = WatchAttentionRequest { goal: self.goal.clone() };
        let mut watcher = self.client.watch(request.clone());
        let mut attention = Vec::new();
        loop {
            let retry_at = self.causes.values().filter_map(|announcement| announcement.retry_at).min();
            tokio::select! {
                biased;
                () = stop.cancelled() => return Ok(()),
                () = finish.cancelled() => break,
                response = watcher.next() => attention = response?.attention,
                () = sleep_until(retry_at.unwrap_or_else(Instant::now)), if retry_at.is_some() => {}
            }
            self.announce_all(&attention).await?;
        }
        let last = self.client.with_patience(FAREWELL).watch(request).next().await?;
        self.announce_all(&last.attention).await
    }

    async fn announce_all(&mut self, attention: &[Attention]) -> Result<(), Error> {
        let mut earlier = std::mem::take(&mut self.causes);
        for item in attention {
            let fresh = || Announcement { failures: 0, retry_at: Some(Instant::now()) };
            let mut announcement = earlier.remove(&item.cause).unwrap_or_else(fresh);
            if announcement.retry_at.take_if(|time| *time <= Instant::now()).is_some() && !self.announce(item).await? {
                announcement.retry_at = RETRY_PAUSES.get(announcement.failures).map(|pause| Instant::now() + *pause);
                announcement.failures += 1;
            }
            self.causes.insert(item.cause.clone(), announcement);
        }
        Ok(())
    }

    /// Says whether the cause is dealt with, here or by another notifier.
    async fn announce(&mut self, item: &Attention) -> Result<bool, Error> {
        let claim = ClaimNoticeRequest { goal: self.goal.clone(), cause: item.cause.clone(), ..Default::default() };
        match self.stop.run_until_cancelled(self.client.call(claim.clone())).await {
            Some(Ok(response)) if response.claimed => {}
            Some(Err(error)) if error.reason != Reason::NotFound => return Err(error),
            _ => return Ok(true),
        }
        let job = self.job(item);
        tokio::select! {
            Ok(finished) = self.site.run(job) => {
                if finished.ending.succeeded() {
                    return Ok(true);
                }
                (self.warn)(&format!("the notify command {}", finished.explain()));
            }
            () = async { self.stop.cancelled().await; sleep(FAREWELL).await } => {}
        }
        let _ = timeout(FAREWELL, self.client.call(ClaimNoticeRequest { release: true, ..claim })).await;
        Ok(false)
    }

    /// Agents wrote this text, so it never becomes part of a command line.
    fn job(&self, item: &Attention) -> Job {
        let variables = [
            ("ROTA_NOTICE_KIND", &item.kind().short_name()),
            ("ROTA_NOTICE_SUBJECT", &item.subject),
            ("ROTA_NOTICE_TEXT", &item.text),
            ("ROTA_NOTICE_COMMAND", &item.command),
        ];
        // A variable cannot hold a NUL, and `wall` or `echo` would pass the other controls on to a terminal.
        let printable = |text: &str| text.replace(|c: char| c.is_control() && c != '\n', " ").into();
        Job {
            argv: self.command.clone(),
            variables: variables.map(|(name, text)| (name, printable(text))).into(),
            input: json::to_json(item).unwrap_or_default() + "\n",
            timeout: COMMAND_TIMEOUT,
            spares_daemons: true,
            ..Job::default()
        }
    }
}
