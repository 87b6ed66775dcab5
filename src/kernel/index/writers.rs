//! The live leases that have write scopes, filed so that a test for overlap looks only at near neighbours.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::set_entry;
use crate::kernel::Id;
use crate::kernel::write_scope::{self, Step};
use crate::proto::Lease;

/// Each lease is under the fixed start of each of its scopes, with its epoch.
#[derive(Debug, Default, PartialEq)]
pub struct Writers(BTreeMap<(Id, u64), Arc<Lease>>);

impl Writers {
    pub fn set(&mut self, lease: &Arc<Lease>, present: bool) {
        for scope in &lease.writes {
            set_entry(&mut self.0, (write_scope::fixed_start(scope), lease.epoch()), lease, present);
        }
    }

    /// A lease that overlaps every scope with this step. Two can overlap only if one's fixed start begins with the other's.
    pub fn taking(&self, step: Step) -> Option<&Arc<Lease>> {
        let start = write_scope::fixed_start(step.path());
        let parents = start.match_indices('/').map(|(slash, _)| &start[..=slash]).filter(|parent| *parent != start);
        let above = parents.flat_map(|parent| self.0.range((parent.into(), 0)..=(parent.into(), u64::MAX)));
        // No lease that starts deeper can hold the whole of a plain directory.
        let is_plain = matches!(step, Step::Directory(path) | Step::Files(path, _) if write_scope::is_plain(path));
        let is_near = |other: &Id| if is_plain { *other == start } else { other.starts_with(start.as_str()) };
        let below = self.0.range((start.clone(), 0)..).take_while(|((other, _), _)| is_near(other));
        let mut near = above.chain(below).map(|(_, lease)| lease);
        near.find(|lease| lease.writes.iter().any(|theirs| step.is_taken_by(theirs)))
    }
}
