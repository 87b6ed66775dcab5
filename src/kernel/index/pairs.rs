//! A many-to-many relation between ids. It iterates in a fixed order, so that a run can be replayed.

use std::collections::BTreeSet;

use crate::kernel::Id;

#[derive(Debug, Default, PartialEq)]
pub struct Pairs(BTreeSet<(Id, Id)>);

impl Pairs {
    pub fn set(&mut self, left: &str, right: &str, present: bool) {
        toggle(&mut self.0, (left.into(), right.into()), present);
    }

    pub fn of<'a>(&'a self, left: &str) -> impl Iterator<Item = &'a Id> + use<'a> {
        let left = Id::from(left);
        self.0.range((left.clone(), Id::default())..).take_while(move |pair| pair.0 == left).map(|pair| &pair.1)
    }

    pub fn has(&self, left: &str) -> bool {
        !self.0.is_empty() && self.of(left).next().is_some()
    }

    /// The right sides of every left side that starts with `prefix`.
    pub fn under<'a>(&'a self, prefix: &str) -> impl Iterator<Item = &'a Id> + use<'a> {
        let prefix = Id::from(prefix);
        let pairs = self.0.range((prefix.clone(), Id::default())..);
        pairs.take_while(move |pair| pair.0.starts_with(prefix.as_str())).map(|pair| &pair.1)
    }
}

pub fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T, present: bool) {
    if present {
        set.insert(item);
    } else {
        set.remove(&item);
    }
}
