//! Todos of one standing, in order of selection.
//!
//! They form a tree. Todos with the same class, claim, tier, exclusions and capabilities are of one *kind*, and suit the
//! same agents. Within a kind they branch by the [`Step`]s of their write scopes. A branch is listed under its first todo,
//! so one test passes over a hundred thousand todos that an agent may not take, or that lie where a peer writes.

use std::collections::BTreeMap;
use std::iter;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::kernel::write_scope::{self, Step};
use crate::kernel::{Id, tier};
use crate::proto::Todo;

/// Priority, then age.
type Rank = (i32, u64);
/// The hash of a kind, and of the steps from it.
type Branch = u64;

const FIRST: Rank = (i32::MIN, 0);
const LAST: Rank = (i32::MAX, u64::MAX);

#[derive(Debug, Default, PartialEq)]
pub struct Queue {
    /// The first of each kind, under its claimant or else the empty id.
    kinds: BTreeMap<(Id, Rank), Arc<Todo>>,
    /// Under each branch, the todos that end there, and the first of each branch that leaves it.
    entries: BTreeMap<(Branch, Rank), Arc<Todo>>,
}

impl Queue {
    pub fn set(&mut self, todo: &Arc<Todo>, present: bool) {
        let steps = write_scope::steps(&todo.writes);
        if let Some(stand_in) = self.set_below(kind(todo), &steps, todo, present) {
            swap(&mut self.kinds, Id::from(todo.claimant()), todo, stand_in, present);
        }
    }

    /// If the todo is or was the branch's first, gives the one that is first without it.
    fn set_below(&mut self, at: Branch, steps: &[Step], todo: &Arc<Todo>, present: bool) -> Option<Option<Arc<Todo>>> {
        let stand_in = match steps {
            [step, rest @ ..] => self.set_below(follow(at, *step), rest, todo, present)?,
            [] => None,
        };
        let first = |queue: &Self| queue.under(at).next().cloned();
        let before = present.then(|| first(self));
        swap(&mut self.entries, at, todo, stand_in, present);
        let other = before.unwrap_or_else(|| first(self));
        other.as_ref().is_none_or(|other| rank(todo) < rank(other)).then_some(other)
    }

    fn under(&self, branch: Branch) -> impl Iterator<Item = &Arc<Todo>> + use<'_> {
        self.entries.range((branch, FIRST)..).take_while(move |(key, _)| key.0 == branch).map(|(_, todo)| todo)
    }

    fn claimed_by(&self, claimant: &str) -> impl Iterator<Item = &Arc<Todo>> + use<'_> {
        self.kinds.range((claimant.into(), FIRST)..=(claimant.into(), LAST)).map(|(_, todo)| todo)
    }

    /// The agent's first claim that `suits`, or else the first unclaimed todo that does. Here and below, `suits` must
    /// look only at what a kind has in common.
    pub fn first(&self, agent: &str, suits: impl Fn(&Todo) -> bool) -> Option<&Arc<Todo>> {
        if self.kinds.is_empty() {
            return None;
        }
        self.claimed_by(agent).chain(self.claimed_by("")).find(|todo| suits(todo))
    }

    /// As [`Self::first`], among the todos none of whose scopes `is_taken`.
    pub fn first_free(
        &self,
        agent: &str,
        suits: impl Fn(&Todo) -> bool,
        is_taken: &impl Fn(Step) -> bool,
    ) -> Option<&Arc<Todo>> {
        if self.kinds.is_empty() {
            return None;
        }
        [agent, ""].into_iter().find_map(|claimant| {
            let firsts = self.claimed_by(claimant).filter(|first| suits(first));
            best(firsts, LAST, is_taken, |first, limit| self.free_below(kind(first), 0, limit, is_taken))
        })
    }

    /// `depth` steps lead to the branch. The write scopes limit how many there are.
    fn free_below(
        &self,
        at: Branch,
        depth: usize,
        limit: Rank,
        is_taken: &impl Fn(Step) -> bool,
    ) -> Option<&Arc<Todo>> {
        best(self.under(at), limit, is_taken, |first, limit| {
            let step = write_scope::steps(&first.writes).get(depth).copied().filter(|step| !is_taken(*step))?;
            self.free_below(follow(at, step), depth + 1, limit, is_taken)
        })
    }

    /// The first todo of each kind.
    pub fn kinds(&self) -> impl Iterator<Item = &Arc<Todo>> {
        self.kinds.values()
    }

    /// Kind by kind.
    pub fn todos_where(&self, suits: impl Fn(&Todo) -> bool) -> impl Iterator<Item = &Arc<Todo>> {
        self.kinds().filter(move |first| suits(first)).flat_map(|first| self.of_kind(first))
    }

    /// As [`Self::todos_where`], of those that nobody has claimed.
    pub fn unclaimed_where(&self, suits: impl Fn(&Todo) -> bool) -> impl Iterator<Item = &Arc<Todo>> {
        self.claimed_by("").filter(move |first| suits(first)).flat_map(|first| self.of_kind(first))
    }

    /// By rank. It merges the branches, opening each as its first todo is reached.
    pub fn of_kind(&self, first: &Arc<Todo>) -> impl Iterator<Item = &Arc<Todo>> + use<'_> {
        let mut opened = BTreeMap::from([(rank(first), (kind(first), 0))]);
        iter::from_fn(move || {
            let (next, (mut at, mut depth)) = opened.pop_first()?;
            let todo = self.entries.get(&(at, next))?;
            let steps = write_scope::steps(&todo.writes);
            loop {
                let after = self.entries.range((at, next)..=(at, LAST)).nth(1);
                opened.extend(after.map(|((_, rank), _)| (*rank, (at, depth))));
                let Some(step) = steps.get(depth) else { return Some(todo) };
                (at, depth) = (follow(at, *step), depth + 1);
            }
        })
    }
}

/// The best free todo above `limit`. A branch is searched only if its first is not free, and might still be beaten.
fn best<'q>(
    firsts: impl Iterator<Item = &'q Arc<Todo>>,
    mut limit: Rank,
    is_taken: &impl Fn(Step) -> bool,
    search: impl Fn(&Todo, Rank) -> Option<&'q Arc<Todo>>,
) -> Option<&'q Arc<Todo>> {
    let mut best = None;
    for first in firsts {
        if rank(first) >= limit {
            break;
        }
        if !first.writes.iter().any(|scope| is_taken(Step::Scope(scope))) {
            return Some(first);
        }
        if let Some(found) = search(first, limit) {
            (best, limit) = (Some(found), rank(found));
        }
    }
    best
}

/// Lists the todo in place of its stand-in, or the reverse.
fn swap<K: Ord + Clone>(
    list: &mut BTreeMap<(K, Rank), Arc<Todo>>,
    under: K,
    todo: &Arc<Todo>,
    stand_in: Option<Arc<Todo>>,
    present: bool,
) {
    let (leaves, enters) = if present { (stand_in.as_ref(), Some(todo)) } else { (Some(todo), stand_in.as_ref()) };
    if let Some(leaves) = leaves {
        list.remove(&(under.clone(), rank(leaves)));
    }
    if let Some(enters) = enters {
        list.insert((under, rank(enters)), enters.clone());
    }
}

fn rank(todo: &Todo) -> Rank {
    (todo.priority, todo.sequence)
}

fn kind(todo: &Todo) -> Branch {
    let with_list = |seed: u64, list: &[String]| {
        list.iter().fold(seed.rotate_left(1) ^ list.len() as u64, |seed, item| xxh3_64_with_seed(item.as_bytes(), seed))
    };
    let class_and_tier = (u64::from(tier::of(todo.tier)) << 32) | todo.class as u64;
    let start = xxh3_64_with_seed(todo.claimant().as_bytes(), class_and_tier);
    with_list(with_list(start, &todo.exclude), &todo.capabilities)
}

fn follow(from: Branch, step: Step) -> Branch {
    match step {
        Step::Directory(path) => xxh3_64_with_seed(path.as_bytes(), from),
        Step::Files(_, extension) => xxh3_64_with_seed(extension.as_bytes(), from.rotate_left(1)),
        Step::Scope(scope) => xxh3_64_with_seed(scope.as_bytes(), !from),
    }
}

#[cfg(test)]
mod tests;
