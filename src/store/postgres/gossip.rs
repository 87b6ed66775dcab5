//! What daemons tell each other by LISTEN and NOTIFY.
//!
//! It goes on a connection of its own, and not with the commits: PostgreSQL lets one notifying transaction commit at a
//! time, which would make every daemon wait for the others' syncs.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{mem, thread};

use bytes::Bytes;
use parking_lot::Mutex;
use prost::Message;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::QUICK;
use super::board::{self, Board, Notes};
use super::pool::Database;
use crate::store::{News, StoreError};

/// After sending, whatever else happens in this time goes out together.
const GATHER: Duration = Duration::from_millis(10);
/// A quiet connection is tried this often, so that a dead one is noticed.
const QUIET: Duration = Duration::from_secs(2);
const RECONNECT: Duration = Duration::from_millis(200);
/// PostgreSQL takes less than 8,000 bytes, and these are sent in hexadecimal.
const PAYLOAD_BYTES: usize = 3_900;

#[derive(Message)]
struct Payload {
    #[prost(int64, tag = "1")]
    daemon: i64,
    #[prost(message, repeated, tag = "2")]
    items: Vec<Item>,
}

#[derive(Message)]
struct Item {
    #[prost(enumeration = "Kind", tag = "1")]
    kind: i32,
    #[prost(string, tag = "2")]
    goal: String,
    #[prost(uint64, tag = "3")]
    position: u64,
    #[prost(string, tag = "4")]
    key: String,
    #[prost(bytes = "bytes", optional, tag = "5")]
    value: Option<Bytes>,
}

#[derive(Clone, Copy, Debug, prost::Enumeration)]
enum Kind {
    Moved = 0,
    Note = 1,
    /// Asks every daemon for all its notes, which it sends between `Begin` and `End`.
    Ask = 2,
    Begin = 3,
    End = 4,
}

impl From<Kind> for Item {
    fn from(kind: Kind) -> Self {
        Self { kind: kind.into(), ..Self::default() }
    }
}

#[derive(Default)]
struct Outbox {
    notes: Notes,
    moved: BTreeMap<String, u64>,
    changed_notes: BTreeMap<(String, String), Option<Bytes>>,
    asks: bool,
    was_asked: bool,
}

impl Outbox {
    fn take(&mut self) -> Vec<Item> {
        let note = |((goal, key), value)| Item { goal, key, value, ..Kind::Note.into() };
        let mut items: Vec<_> = mem::take(&mut self.changed_notes).into_iter().map(note).collect();
        if mem::take(&mut self.was_asked) {
            let all = self.notes.iter().map(|(place, value)| note((place.clone(), Some(value.clone()))));
            items = [Kind::Begin.into()].into_iter().chain(all).chain([Kind::End.into()]).collect();
        }
        items.extend(mem::take(&mut self.asks).then(|| Kind::Ask.into()));
        let moved = mem::take(&mut self.moved).into_iter();
        items.extend(moved.map(|(goal, position)| Item { goal, position, ..Kind::Moved.into() }));
        items
    }
}

#[derive(Default)]
pub struct Gossip {
    pub daemon: i64,
    outbox: Mutex<Outbox>,
    filled: Notify,
    pub board: Mutex<Board>,
    pub hear: OnceLock<Box<dyn Fn(News) + Send + Sync>>,
    pub closed: CancellationToken,
}

impl Gossip {
    pub fn start(database: Arc<Database>) -> std::io::Result<Arc<Self>> {
        // It must fit the 18 digits that a beat has for it.
        let daemon = (uuid::Uuid::new_v4().as_u64_pair().1 % 10_u64.pow(18)) as i64;
        let gossip = Arc::new(Self { daemon, ..Self::default() });
        let theirs = gossip.clone();
        thread::Builder::new().name("rota-gossip".into()).spawn(move || {
            while !theirs.closed.is_cancelled() {
                if let Err(error) = theirs.converse(&database) {
                    tracing::debug!(%error, "not listening to the other daemons");
                    thread::sleep(RECONNECT);
                }
            }
        })?;
        Ok(gossip)
    }

    pub fn moved(&self, goal: &str, position: u64) {
        self.post(|outbox| outbox.moved.extend([(goal.to_owned(), position)]));
    }

    pub fn note(&self, goal: &str, key: &str, value: Option<Bytes>) {
        self.post(|outbox| {
            let place = (goal.to_owned(), key.to_owned());
            if outbox.notes.get(&place) != value.as_ref() {
                outbox.changed_notes.insert(place.clone(), value.clone());
                board::set(&mut outbox.notes, place.0, place.1, value);
            }
        });
    }

    pub fn set_serving(&self, mut daemons: Vec<i64>) {
        daemons.retain(|daemon| *daemon != self.daemon);
        let mut board = self.board.lock();
        let (changed, complete) = (board.set_serving(daemons), board.is_complete());
        drop(board);
        if changed {
            self.tell(News::Regrouped);
        }
        if !complete {
            self.post(|outbox| outbox.asks = true);
        }
    }

    fn post(&self, change: impl FnOnce(&mut Outbox)) {
        change(&mut self.outbox.lock());
        self.filled.notify_one();
    }

    fn tell(&self, news: News) {
        self.hear.get().inspect(|hear| hear(news));
    }

    fn converse(self: &Arc<Self>, database: &Database) -> Result<(), StoreError> {
        // A frozen listener would keep the server from ever discarding a notification.
        const LISTEN: &str = "set synchronous_commit = off; set idle_session_timeout = '10s'; listen rota";
        const SEND: &str = "select pg_notify('rota', payload) from unnest($1::text[]) as payload";
        let listener = self.clone();
        let mut connection = database.connect(move |notification| listener.receive(notification.payload()))?;
        connection.run(QUICK, async |session| Ok(session.client.batch_execute(LISTEN).await?))?;
        // Anything may have been missed, in either direction.
        self.post(|outbox| (outbox.asks, outbox.was_asked) = (true, true));
        while !self.closed.is_cancelled() && !connection.was_reset() {
            connection.run(QUIET + QUICK, async |session| {
                timeout(QUIET, self.filled.notified()).await.ok();
                let items = self.outbox.lock().take();
                session.query(SEND, &[&self.payloads(items)]).await?;
                sleep(GATHER).await;
                Ok(())
            })?;
        }
        Ok(())
    }

    fn payloads(&self, items: Vec<Item>) -> Vec<String> {
        let (mut payloads, mut bytes) = (Vec::<Payload>::new(), 0);
        for item in items {
            let size = prost::encoding::message::encoded_len(2, &item);
            bytes += size;
            match payloads.last_mut() {
                _ if size > PAYLOAD_BYTES => tracing::warn!(item.goal, item.key, "a note is too long to share"),
                Some(payload) if bytes <= PAYLOAD_BYTES => payload.items.push(item),
                _ => {
                    payloads.push(Payload { daemon: self.daemon, items: vec![item] });
                    bytes = size;
                }
            }
        }
        payloads.iter().map(|payload| hex::encode(payload.encode_to_vec())).collect()
    }

    fn receive(&self, payload: &str) {
        let payload = hex::decode(payload).ok().and_then(|bytes| Payload::decode(&bytes[..]).ok());
        let Some(Payload { daemon, items }) = payload.filter(|payload| payload.daemon != self.daemon) else { return };
        for Item { kind, goal, position, key, value } in items {
            match Kind::try_from(kind) {
                Ok(Kind::Moved) => self.tell(News::Moved { goal, position }),
                Ok(Kind::Note) => {
                    self.board.lock().set(daemon, goal.clone(), key.clone(), value);
                    self.tell(News::Noted { goal, key });
                }
                Ok(Kind::Ask) => self.post(|outbox| outbox.was_asked = true),
                Ok(Kind::Begin) => self.board.lock().begin(daemon),
                Ok(Kind::End) => {
                    self.board.lock().end(daemon);
                    self.tell(News::Regrouped);
                }
                Err(_) => {}
            }
        }
    }
}
