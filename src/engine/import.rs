//! Brings a backup's goals into a store that is serving, all of them or none.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use bytes::Bytes;

use super::upkeep::failed;
use super::{Engine, backup, codec};
use crate::kernel::restore::{self, Restore};
use crate::kernel::{Refusal, token};
use crate::proto::{Contents, Reason, Timestamp};
use crate::store::{Piece, Store, StoreError};

struct Import<R> {
    engine: Arc<Engine>,
    reader: backup::Reader<R>,
    now: Timestamp,
    /// Every goal that the store knows, with the position at which a backup may replace it.
    places: BTreeMap<String, Option<u64>>,
    /// The goals so far, with their new positions.
    taken: BTreeMap<String, u64>,
    /// For the last of them.
    restore: Option<Restore>,
    contents: Contents,
}

impl Engine {
    pub async fn import(self: &Arc<Self>, input: impl Read + Send + 'static) -> Result<Contents, Refusal> {
        self.discover().await?;
        let mut places = BTreeMap::new();
        for goal in self.goals() {
            let place = goal.read(&self.shared.daemon, |asking| Ok(Restore::place(asking.state))).await?;
            places.insert(goal.name.clone(), place);
        }
        let (engine, now) = (self.clone(), self.shared.clock.sure_now().await?.0);
        let (taken, contents) = Default::default();
        let run = move |store: &dyn Store| {
            let reader = backup::Reader::begin(input)?;
            Import { engine, reader, now, places, taken, restore: None, contents }.run(store)
        };
        self.upkeep(run).await
    }
}

impl<R: Read> Import<R> {
    fn run(mut self, store: &dyn Store) -> Result<Contents, Refusal> {
        let expected = self.places.iter().filter_map(|(goal, place)| Some((goal.clone(), (*place)?))).collect();
        let mut refusal = None;
        let mut pieces = std::iter::from_fn(|| {
            self.next_piece().map_err(|refused| StoreError(refusal.insert(refused).to_string())).transpose()
        });
        let restored = store.restore(&expected, &mut pieces);
        if let Some(refusal) = refusal {
            return Err(refusal);
        }
        // After a failure too, since the store may have kept them all the same.
        for (name, position) in &self.taken {
            let goal = self.engine.goal_to_create(name);
            goal.hear(*position);
            goal.rearm.notify_one();
        }
        restored.map(|()| self.contents).map_err(failed)
    }

    fn next_piece(&mut self) -> Result<Option<Piece>, Refusal> {
        let Some(mut piece) = self.reader.next_piece()? else {
            let shared = &self.engine.shared;
            return shared.runtime.block_on(self.engine.tokens.run(&shared.daemon, restore::note)).map(|()| None);
        };
        codec::tally(&mut self.contents, &piece).map_err(malformed)?;
        match (&mut piece, self.restore) {
            (Piece::Goal { name, position }, _) => *position = self.take(name, *position)?,
            (_, None) => return Err(malformed("it has records of no goal")),
            (Piece::Open(records), Some(restore)) => records.iter_mut().try_for_each(|pair| renew(restore, pair))?,
            _ => {}
        }
        Ok(Some(piece))
    }

    /// Returns the goal's new position, which is above any that a deleted namesake had here.
    fn take(&mut self, name: &str, position: u64) -> Result<u64, Refusal> {
        let Some(place) = self.places.get(name).copied().unwrap_or(Some(0)) else {
            let message = format!(
                "goal {name} is here already, so nothing was imported; use an empty store, or first run \
                 `rota goal stop --goal {name}` and `rota goal delete --goal {name}`"
            );
            return Err(Refusal::new(Reason::AlreadyExists, message));
        };
        let position = position.max(place + 1);
        if name == token::PARTITION || self.taken.insert(name.to_owned(), position).is_some() {
            return Err(malformed(format_args!("it cannot hold a goal {name:?} here")));
        }
        self.restore = Some(Restore { now: self.now, incarnation: super::new_incarnation() });
        Ok(position)
    }
}

fn renew(restore: Restore, (key, value): &mut (Bytes, Bytes)) -> Result<(), Refusal> {
    if let Some(renewed) = restore.renew(&codec::keyed_record(key, value)?.1)? {
        let mut encoded = Vec::new();
        renewed.encode(&mut encoded);
        *value = encoded.into();
    }
    Ok(())
}

fn malformed(problem: impl std::fmt::Display) -> Refusal {
    Refusal::new(Reason::Invalid, format!("the backup is not one that this rota can read: {problem}"))
}
