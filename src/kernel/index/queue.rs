//! Todos of one standing, in order of selection.
//!
//! Todos with the same class, claim, exclusions, capabilities and write scopes suit the same agents, so they form a group and
//! only its first is looked at. A hundred thousand todos that an agent may not take cost it one test.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use crate::kernel::Id;
use crate::proto::Todo;

/// Priority, then age.
type Rank = (i32, u64);

const FIRST: Rank = (i32::MIN, 0);
const LAST: Rank = (i32::MAX, u64::MAX);

#[derive(Debug, Default, PartialEq)]
pub struct Queue {
    members: BTreeMap<(u64, Rank), Arc<Todo>>,
    /// The first of each group, under its claimant or else the empty id.
    firsts: BTreeMap<(Id, Rank), Arc<Todo>>,
}

impl Queue {
    pub fn set(&mut self, todo: &Arc<Todo>, present: bool) {
        let (group, claimant) = (group(todo), Id::from(todo.claimant()));
        let others_first = |members: &BTreeMap<(u64, Rank), Arc<Todo>>| {
            members.range((group, FIRST)..=(group, LAST)).next().map(|(_, first)| first.clone())
        };
        if !present {
            self.members.remove(&(group, rank(todo)));
        }
        let other = others_first(&self.members);
        if present {
            self.members.insert((group, rank(todo)), todo.clone());
        }
        if other.as_ref().is_some_and(|other| rank(other) < rank(todo)) {
            return;
        }
        let (leaves, enters) = if present { (other.as_ref(), Some(todo)) } else { (Some(todo), other.as_ref()) };
        if let Some(leaves) = leaves {
            self.firsts.remove(&(claimant.clone(), rank(leaves)));
        }
        if let Some(enters) = enters {
            self.firsts.insert((claimant, rank(enters)), enters.clone());
        }
    }

    /// The agent's first claim that `suits`, or else the first unclaimed todo that does.
    pub fn first(&self, agent: &str, mut suits: impl FnMut(&Todo) -> bool) -> Option<&Arc<Todo>> {
        if self.firsts.is_empty() {
            return None;
        }
        let claimed_by = |claimant: &str| self.firsts.range((claimant.into(), FIRST)..=(claimant.into(), LAST));
        claimed_by(agent).chain(claimed_by("")).map(|(_, todo)| todo).find(|todo| suits(todo))
    }

    /// One todo of each group.
    pub fn kinds(&self) -> impl Iterator<Item = &Arc<Todo>> {
        self.firsts.values()
    }

    /// Group by group. `suits` must look only at what a group has in common.
    pub fn todos_where(&self, suits: impl Fn(&Todo) -> bool) -> impl Iterator<Item = &Arc<Todo>> {
        self.kinds().filter(move |first| suits(first)).flat_map(|first| self.group_of(first))
    }

    pub fn group_of<'a>(&'a self, todo: &Todo) -> impl Iterator<Item = &'a Arc<Todo>> + use<'a> {
        let group = group(todo);
        self.members.range((group, FIRST)..=(group, LAST)).map(|(_, todo)| todo)
    }

    pub fn todos(&self) -> impl Iterator<Item = &Arc<Todo>> {
        self.members.values()
    }
}

fn rank(todo: &Todo) -> Rank {
    (todo.priority, todo.sequence)
}

fn group(todo: &Todo) -> u64 {
    let mut hasher = Xxh3Default::new();
    (todo.class, todo.claimant(), &todo.exclude, &todo.capabilities, &todo.writes).hash(&mut hasher);
    hasher.finish()
}
