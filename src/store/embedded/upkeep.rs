//! Backups and checks read a frozen tree. Restores and compaction write a new edition from one.

use std::collections::BTreeMap;

use super::EmbeddedStore;
use super::error::Error;
use super::frozen::Frozen;
use super::rewrite::Draft;
use crate::store::upkeep::{dump, was_written};
use crate::store::{Piece, Pieces, Reads, Sieve, SieveFor, StoreError, Upkeep};

impl EmbeddedStore {
    /// Adds to `draft` what the sieves keep of every goal but those `replaced`, which must be at the positions given.
    /// The caller holds the `upkeep` lock.
    fn rewrite(
        &self,
        mut draft: Draft,
        replaced: &BTreeMap<String, u64>,
        sieve_for: SieveFor,
    ) -> Result<(), StoreError> {
        let frozen = Frozen::new(self, ())?;
        for goal in frozen.goals()?.iter().filter(|goal| !replaced.contains_key(*goal)) {
            let snapshot = frozen.open_records(goal)?;
            let Sieve { log_after, keeps_closed } = sieve_for(&snapshot)?;
            dump(&frozen, goal, snapshot, log_after, |mut piece| {
                if let Piece::Closed(records) = &mut piece {
                    records.retain(|(key, value)| keeps_closed(key, value));
                }
                draft.add(piece)
            })?;
        }
        let copied = frozen.last;
        drop(frozen);
        let copied = draft.draw_level(&*self.edition()?, copied)?;

        let mut edition = self.edition.write();
        let recent = edition.as_ref().ok_or(Error::Closed)?.state.recent.lock();
        if let Some((goal, _)) = replaced.iter().find(|(goal, position)| recent.position(goal) != **position) {
            return Err(was_written(goal));
        }
        drop(recent);
        let scrap = draft.replace(edition.take().ok_or(Error::Closed)?, copied);
        drop(edition);
        // Calls go on while the old files are deleted.
        drop(self.edition()?);
        scrap.map(drop)
    }
}

impl Upkeep for EmbeddedStore {
    fn freeze(&self) -> Result<Box<dyn Reads + '_>, StoreError> {
        Ok(Box::new(Frozen::new(self, self.upkeep.lock())?))
    }

    fn restore(&self, expected: &BTreeMap<String, u64>, pieces: Pieces) -> Result<(), StoreError> {
        let _upkeep = self.upkeep.lock();
        drop(self.edition()?);
        let mut draft = Draft::new(&self.lock()?, self.limits)?;
        let mut replaced = BTreeMap::new();
        for piece in pieces {
            self.ensure_open()?;
            let piece = piece?;
            if let Piece::Goal { name, .. } = &piece {
                replaced.insert(name.clone(), expected.get(name).copied().unwrap_or(0));
            }
            draft.add(piece)?;
        }
        self.rewrite(draft, &replaced, &|_| Ok(Sieve { log_after: 0, keeps_closed: Box::new(|_, _| true) }))
    }

    fn compact(&self, sieve_for: SieveFor) -> Result<u64, StoreError> {
        let _upkeep = self.upkeep.lock();
        let bytes = || self.edition().map(|edition| edition.last_frame().end);
        let before = bytes()?;
        self.rewrite(Draft::new(&self.lock()?, self.limits)?, &BTreeMap::new(), sieve_for)?;
        Ok(before.saturating_sub(bytes()?))
    }

    fn verify(&self, inspect: &mut dyn FnMut(&Piece)) -> Result<Vec<String>, StoreError> {
        let frozen = Frozen::new(self, self.upkeep.lock())?;
        match frozen.history() {
            Ok(audit) => audit.compare(&frozen, inspect),
            Err(damage @ Error::Damaged { .. }) => Ok(vec![damage.to_string()]),
            Err(error) => Err(error.into()),
        }
    }
}
