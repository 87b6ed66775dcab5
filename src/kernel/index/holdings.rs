//! What each agent holds of one kind, such as claims. Counting them costs the same however many there are.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::kernel::Id;

#[derive(Debug, Default, PartialEq)]
pub struct Holdings(HashMap<Id, BTreeSet<Id>>);

impl Holdings {
    pub fn set(&mut self, agent: &str, todo: &str, present: bool) {
        if present {
            self.0.entry(agent.into()).or_default().insert(todo.into());
        } else if self.0.get_mut(agent).is_some_and(|held| held.remove(todo) && held.is_empty()) {
            self.0.remove(agent);
        }
    }

    /// In no order.
    pub fn holders(&self) -> impl Iterator<Item = &Id> {
        self.0.keys()
    }

    /// In order of id.
    pub fn of(&self, agent: &str) -> &BTreeSet<Id> {
        static NONE: BTreeSet<Id> = BTreeSet::new();
        self.0.get(agent).unwrap_or(&NONE)
    }
}
