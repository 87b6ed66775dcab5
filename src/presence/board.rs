//! One goal's presence: for each agent, the last report from each place where a provider has seen it.

use std::sync::Arc;
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use tokio::sync::{Notify, broadcast, mpsc, oneshot};

use crate::kernel::Id;
use crate::kernel::limits::{AGENTS, REPORTS_PER_AGENT};
use crate::proto::report_presence_request::Output;
use crate::proto::{Agent, Presence, PresenceState};

/// How many changes a wait may fall behind before it skips some.
const QUEUED_CHANGES: usize = 16;

/// Asks a provider for the end of its agent's output.
pub struct Read {
    pub max_bytes: u32,
    pub reply: oneshot::Sender<Output>,
}

/// Is told an agent's id, when it was registered, and all its reports on this daemon, whenever those change.
pub type Share = Box<dyn Fn(&str, u64, &[&Presence]) + Send + Sync>;

pub struct Board {
    inner: Mutex<Inner>,
    stirred: Notify,
    share: Share,
}

#[derive(Default)]
struct Inner {
    agents: HashMap<Id, Entry>,
    /// Whose presence has changed, kept only while somebody follows the board.
    changed: Option<HashSet<Id>>,
    last_post: u64,
}

#[derive(Default)]
struct Entry {
    /// Tells the agent from an earlier one of the same name.
    registered: u64,
    /// Oldest first.
    sightings: Vec<Sighting>,
    /// What providers have reported to other daemons.
    elsewhere: Vec<Presence>,
    waits: Option<broadcast::Sender<Vec<Presence>>>,
}

struct Sighting {
    post: u64,
    presence: Presence,
    /// The provider's stream ends when this is dropped.
    reads: Option<mpsc::Sender<Read>>,
}

/// One stream's place on the board. Dropping it makes the agent unreachable there.
pub struct Post {
    board: Arc<Board>,
    agent: Id,
    number: u64,
    /// A report that repeats the last one takes no lock.
    last: (PresenceState, String),
    left: bool,
}

impl Board {
    pub fn new(share: Share) -> Self {
        Self { inner: Mutex::default(), stirred: Notify::new(), share }
    }

    /// Takes the place of any earlier report from the same provider and handle.
    pub fn post(self: &Arc<Self>, agent: &Agent, mut presence: Presence, reads: Option<mpsc::Sender<Read>>) -> Post {
        let mut inner = self.inner.lock();
        inner.last_post += 1;
        let (number, last, id) = (inner.last_post, (presence.state(), presence.detail.clone()), Id::from(&agent.id));
        if let Some(entry) = inner.entry(agent) {
            // A process that only reconnects has not moved.
            let before = entry.reports().find(|was| (&was.occupant, was.state) == (&presence.occupant, presence.state));
            presence.observed_at = before.map_or(Some(SystemTime::now().into()), |before| before.observed_at);
            entry.make_room(&presence);
            entry.sightings.reserve_exact(1);
            entry.sightings.push(Sighting { post: number, presence, reads });
            self.share(&id, entry);
            self.announce(&mut inner, &id);
        }
        Post { board: self.clone(), agent: id, number, last, left: false }
    }

    /// Replaces what the other daemons know of an agent, each report with the time of the agent's registration.
    pub fn set_elsewhere(&self, agent: &Id, reports: Vec<(u64, Presence)>) {
        let mut inner = self.inner.lock();
        let known = inner.agents.get(agent).map(|entry| entry.registered);
        let Some(registered) = reports.iter().map(|(registered, _)| *registered).chain(known).max() else { return };
        let Some(entry) = inner.entry(&Agent { id: agent.to_string(), registered, ..Agent::default() }) else { return };
        let mut reports: Vec<_> = reports.into_iter().filter(|of| of.0 == registered).map(|of| of.1).collect();
        // A provider whose daemon has gone is lost with it.
        for was in &entry.elsewhere {
            if reports.len() < REPORTS_PER_AGENT && reports.iter().all(|report| report.provider != was.provider) {
                reports.push(lost(was));
            }
        }
        if reports != entry.elsewhere {
            entry.elsewhere = reports;
            self.announce(&mut inner, agent);
        }
    }

    pub fn seen_elsewhere(&self) -> Vec<Id> {
        let inner = self.inner.lock();
        inner.agents.iter().filter(|(_, entry)| !entry.elsewhere.is_empty()).map(|(id, _)| id.clone()).collect()
    }

    pub fn reports(&self, agent: &Agent) -> Vec<Presence> {
        self.inner.lock().known(agent).into_iter().flat_map(Entry::reports).cloned().collect()
    }

    /// The agent's reports now, and after each later change.
    pub fn follow(&self, agent: &Agent) -> (Vec<Presence>, broadcast::Receiver<Vec<Presence>>) {
        let (mut inner, mut replaced) = (self.inner.lock(), Entry::default());
        let entry = inner.entry(agent).unwrap_or(&mut replaced);
        let changes = entry.waits.get_or_insert_with(|| broadcast::Sender::new(QUEUED_CHANGES)).subscribe();
        (entry.reports().cloned().collect(), changes)
    }

    /// The newest provider that is connected and offers the agent's output.
    pub fn output(&self, agent: &Agent) -> Option<(Presence, mpsc::Sender<Read>)> {
        let inner = self.inner.lock();
        let mut newest_first = inner.known(agent)?.sightings.iter().rev();
        let offering = newest_first.find(|seen| seen.presence.offers_output && !seen.is_lost())?;
        Some((offering.presence.clone(), offering.reads.clone()?))
    }

    /// Bounds the memory of agents that have been removed.
    pub fn sweep(&self, is_registered: impl Fn(&str, u64) -> bool) {
        let agents = &mut self.inner.lock().agents;
        if agents.len() > 2 * AGENTS {
            let removed = agents.extract_if(|id, entry| !is_registered(id, entry.registered));
            removed.for_each(|(id, entry)| (self.share)(&id, entry.registered, &[]));
        }
    }

    /// Whose presence has changed since the last call. The first call starts the noting.
    pub fn take_changed(&self) -> HashSet<Id> {
        self.inner.lock().changed.replace(HashSet::default()).unwrap_or_default()
    }

    pub fn stop_noting(&self) {
        self.inner.lock().changed = None;
    }

    /// Returns once there may be something to take. Only one task may wait here.
    pub async fn stirred(&self) {
        self.stirred.notified().await;
    }

    fn share(&self, agent: &str, entry: &Entry) {
        (self.share)(agent, entry.registered, &entry.sightings.iter().map(|seen| &seen.presence).collect::<Vec<_>>());
    }

    fn announce(&self, inner: &mut Inner, agent: &Id) {
        if let Some(entry) = inner.agents.get_mut(agent)
            && entry.waits.as_ref().is_some_and(|waits| waits.send(entry.reports().cloned().collect()).is_err())
        {
            entry.waits = None;
        }
        if inner.changed.as_mut().is_some_and(|changed| changed.insert(agent.clone())) {
            self.stirred.notify_one();
        }
    }
}

impl Inner {
    fn known(&self, agent: &Agent) -> Option<&Entry> {
        self.agents.get(agent.id.as_str()).filter(|entry| entry.registered == agent.registered)
    }

    /// `None` if a later agent has the name by now.
    fn entry(&mut self, agent: &Agent) -> Option<&mut Entry> {
        let entry = self.agents.entry(Id::from(&agent.id)).or_default();
        if entry.registered < agent.registered {
            *entry = Entry { registered: agent.registered, ..Entry::default() };
        }
        Some(entry).filter(|entry| entry.registered == agent.registered)
    }
}

impl Entry {
    /// A provider that has moved between daemons is shown only where it is now.
    fn reports(&self) -> impl Iterator<Item = &Presence> {
        let here = || self.sightings.iter().map(|seen| &seen.presence);
        let elsewhere = self.elsewhere.iter().filter(move |report| !gives_way(report, here().chain(&self.elsewhere)));
        elsewhere.chain(here().filter(|report| !gives_way(report, self.elsewhere.iter())))
    }

    /// When the list is full, a provider crowds out what is lost, then its own reports, and only then another's.
    fn make_room(&mut self, new: &Presence) {
        let is_own = |seen: &Sighting| seen.presence.provider == new.provider;
        self.sightings.retain(|seen| !is_own(seen) || seen.presence.handle != new.handle && seen.is_open());
        if self.sightings.len() >= REPORTS_PER_AGENT {
            let lost = self.sightings.iter().position(Sighting::is_lost);
            self.sightings.remove(lost.or_else(|| self.sightings.iter().position(is_own)).unwrap_or(0));
        }
    }
}

fn gives_way<'a>(report: &Presence, mut others: impl Iterator<Item = &'a Presence>) -> bool {
    let is_lost = |presence: &Presence| presence.state() == PresenceState::Unreachable;
    let rank = |presence: &Presence| (!is_lost(presence), presence.observed_at);
    others.any(|other| {
        other.provider == report.provider
            && (other.handle == report.handle || is_lost(report))
            && rank(other) > rank(report)
    })
}

fn lost(was: &Presence) -> Presence {
    if was.state() == PresenceState::Unreachable {
        return was.clone();
    }
    let (state, observed_at) = (PresenceState::Unreachable.into(), Some(SystemTime::now().into()));
    Presence { state, observed_at, offers_output: false, detail: String::new(), ..was.clone() }
}

impl Sighting {
    fn is_lost(&self) -> bool {
        self.presence.state() == PresenceState::Unreachable
    }

    /// A provider that has only gone quiet may yet speak again.
    fn is_open(&self) -> bool {
        !self.is_lost() || self.reads.is_some()
    }
}

impl Post {
    pub fn report(&mut self, state: PresenceState, detail: &str) {
        if (self.last.0, self.last.1.as_str()) != (state, detail) {
            self.last = (state, detail.to_owned());
            self.change(state, |seen| seen.presence.detail = detail.to_owned());
        }
    }

    /// The stream has ended in good order.
    pub fn leave(mut self) {
        self.left = true;
    }

    fn change(&self, state: PresenceState, edit: impl FnOnce(&mut Sighting)) {
        let mut inner = self.board.inner.lock();
        let Some(entry) = inner.agents.get_mut(&self.agent) else { return };
        let Some(seen) = entry.sightings.iter_mut().find(|seen| seen.post == self.number) else { return };
        if seen.presence.state() != state {
            (seen.presence.state, seen.presence.observed_at) = (state.into(), Some(SystemTime::now().into()));
        }
        edit(seen);
        self.board.share(&self.agent, entry);
        self.board.announce(&mut inner, &self.agent);
    }
}

impl Drop for Post {
    fn drop(&mut self) {
        self.change(PresenceState::Unreachable, |seen| {
            (seen.reads, seen.presence.offers_output, seen.presence.left) = (None, false, self.left);
            seen.presence.detail.clear();
        });
    }
}
