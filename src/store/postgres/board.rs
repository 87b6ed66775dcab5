//! The notes that each daemon shows the others. They are never stored: a daemon sends all of its own whenever another
//! connects, and each change after that.

use std::collections::BTreeMap;

use bytes::Bytes;
use foldhash::HashMap;

/// By goal and key.
pub type Notes = BTreeMap<(String, String), Bytes>;

#[derive(Default)]
struct Peer {
    notes: Notes,
    /// All its notes, while they are arriving.
    arriving: Option<Notes>,
    complete: bool,
}

/// The other daemons' notes.
#[derive(Default)]
pub struct Board {
    peers: HashMap<i64, Peer>,
    /// The other daemons that are serving.
    serving: Vec<i64>,
}

pub fn set(notes: &mut Notes, goal: String, key: String, value: Option<Bytes>) {
    match value {
        Some(value) => notes.insert((goal, key), value),
        None => notes.remove(&(goal, key)),
    };
}

impl Board {
    pub fn begin(&mut self, daemon: i64) {
        self.peers.entry(daemon).or_default().arriving = Some(Notes::new());
    }

    pub fn set(&mut self, daemon: i64, goal: String, key: String, value: Option<Bytes>) {
        let peer = self.peers.entry(daemon).or_default();
        set(peer.arriving.as_mut().unwrap_or(&mut peer.notes), goal, key, value);
    }

    pub fn end(&mut self, daemon: i64) {
        let peer = self.peers.entry(daemon).or_default();
        if let Some(notes) = peer.arriving.take() {
            (peer.notes, peer.complete) = (notes, true);
        }
    }

    /// Says whether that is a change. The notes of a daemon that has stopped serving are forgotten.
    pub fn set_serving(&mut self, mut daemons: Vec<i64>) -> bool {
        daemons.sort_unstable();
        daemons.dedup();
        self.peers.retain(|daemon, _| daemons.contains(daemon));
        std::mem::replace(&mut self.serving, daemons) != self.serving
    }

    pub fn is_complete(&self) -> bool {
        self.serving.iter().all(|daemon| self.peers.get(daemon).is_some_and(|peer| peer.complete))
    }

    pub fn notes(&self, goal: &str, prefix: &str) -> Option<Vec<(String, Bytes)>> {
        let of_each = self.peers.values().flat_map(|peer| {
            let from_first = peer.notes.range((goal.to_owned(), prefix.to_owned())..);
            from_first.take_while(|((of, key), _)| of == goal && key.starts_with(prefix))
        });
        self.is_complete().then(|| of_each.map(|((_, key), value)| (key.clone(), value.clone())).collect())
    }
}
