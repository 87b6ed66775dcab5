//! The latest row of each agent, in the order of change. A subscriber keeps only its place, however far behind it is.

use std::collections::BTreeMap;
use std::ops::Bound;

use foldhash::HashSet;

use crate::kernel::Id;
use crate::kernel::limits::AGENTS;
use crate::proto::{Peer, WatchPeersResponse};

const ROWS_PER_MESSAGE: usize = 256;

#[derive(Default)]
pub struct Feed {
    /// Each with the number of its last change. An agent that was removed has no row.
    rows: BTreeMap<Id, (u64, Option<Peer>)>,
    by_change: BTreeMap<u64, Id>,
    last_change: u64,
    /// Removals up to here have been forgotten, so a subscriber that has not seen them starts over.
    forgotten: u64,
    /// Rises when a subscriber's token may have stopped being current.
    pub roster: u64,
}

pub struct Update {
    pub rows: Vec<(Id, Option<Peer>)>,
    /// The rows are all that there are.
    pub is_complete: bool,
    pub roster_changed: bool,
}

/// How far a subscriber has read.
#[derive(Default)]
pub struct Place {
    change: Option<u64>,
    /// The last agent sent, while a snapshot is under way.
    snapshot: Option<Id>,
}

impl Feed {
    /// Says whether there is news.
    pub fn update(&mut self, Update { mut rows, is_complete, roster_changed }: Update) -> bool {
        let before = self.last_change;
        if is_complete {
            let present: HashSet<_> = rows.iter().map(|(id, _)| id.clone()).collect();
            rows.extend(self.rows.keys().filter(|id| !present.contains(*id)).map(|id| (id.clone(), None)));
        }
        rows.into_iter().for_each(|(id, row)| self.set(id, row));
        if self.rows.len() > 2 * AGENTS {
            self.rows.retain(|_, (_, row)| row.is_some());
            self.by_change.retain(|_, id| self.rows.contains_key(id));
            self.forgotten = self.last_change;
        }
        self.roster += u64::from(roster_changed);
        roster_changed || self.last_change != before
    }

    fn set(&mut self, id: Id, row: Option<Peer>) {
        let (change, known) = self.rows.get(&id).map_or((0, None), |(change, row)| (*change, row.as_ref()));
        if known != row.as_ref() {
            self.by_change.remove(&change);
            self.last_change += 1;
            self.by_change.insert(self.last_change, id.clone());
            self.rows.insert(id, (self.last_change, row));
        }
    }

    /// The next message for a subscriber, unless it is up to date.
    pub fn read(&self, place: &mut Place) -> Option<WatchPeersResponse> {
        let Some(read_to) = place.change.filter(|change| *change >= self.forgotten) else {
            place.change = Some(self.last_change);
            return Some(WatchPeersResponse { reset: true, ..self.snapshot(Id::default(), place) });
        };
        if let Some(after) = place.snapshot.take() {
            return Some(self.snapshot(after, place));
        }
        let mut message = WatchPeersResponse::default();
        for (change, id) in self.by_change.range(read_to + 1..).take(ROWS_PER_MESSAGE) {
            place.change = Some(*change);
            match self.rows.get(id) {
                Some((_, Some(row))) => message.peers.push(row.clone()),
                _ => message.removed.push(id.to_string()),
            }
        }
        (place.change != Some(read_to)).then_some(message)
    }

    /// A row that changes while the snapshot is read comes again after it.
    fn snapshot(&self, after: Id, place: &mut Place) -> WatchPeersResponse {
        let later = self.rows.range((Bound::Excluded(after), Bound::Unbounded));
        let mut rows = later.filter_map(|(_, (_, row))| row.as_ref());
        let peers: Vec<_> = rows.by_ref().take(ROWS_PER_MESSAGE).cloned().collect();
        place.snapshot = rows.next().and(peers.last()).map(|last| Id::from(&last.agent));
        WatchPeersResponse { peers, partial: place.snapshot.is_some(), ..WatchPeersResponse::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(feed: &mut Feed, agent: &str, title: Option<&str>) -> bool {
        let row = title.map(|title| Peer { agent: agent.into(), title: title.into(), ..Peer::default() });
        feed.update(Update { rows: vec![(agent.into(), row)], is_complete: false, roster_changed: false })
    }

    #[test]
    fn a_subscriber_that_is_behind_reads_each_agent_once() {
        let (mut feed, mut place) = (Feed::default(), Place::default());
        assert!(feed.read(&mut place).unwrap().reset);
        (0..1000).for_each(|change| assert!(put(&mut feed, "alice", Some(&change.to_string()))));
        assert!(!put(&mut feed, "alice", Some("999")));
        assert_eq!(feed.read(&mut place).unwrap().peers.iter().map(|row| &row.title).collect::<Vec<_>>(), ["999"]);
        assert_eq!((feed.read(&mut place), feed.by_change.len()), (None, 1));
    }

    #[test]
    fn a_subscriber_that_missed_forgotten_removals_starts_over() {
        let (mut feed, mut place) = (Feed::default(), Place::default());
        put(&mut feed, "alice", Some(""));
        feed.read(&mut place);
        for agent in (0..2 * AGENTS).map(|number| number.to_string()) {
            put(&mut feed, &agent, Some(""));
            put(&mut feed, &agent, None);
        }
        let message = feed.read(&mut place).unwrap();
        assert!(message.reset && message.peers.len() == 1 && feed.rows.len() <= 2);
    }
}
