//! Where each unfinished todo stands, whichever agent asks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use super::Index;
use super::pairs::toggle;
use super::queue::Queue;
use crate::kernel::Id;
use crate::kernel::state::Tables;
use crate::proto::{Effect, EffectState, Lease, SourceFault, Standing, Todo, TodoStatus};

const STANDINGS: usize = Standing::Done as usize;

#[derive(Debug, Default, PartialEq)]
pub struct Standings {
    places: HashMap<Id, Place>,
    queues: [Queue; STANDINGS],
    counts: [u64; STANDINGS],
    work_counts: [usize; STANDINGS],
    /// The ages of the gates that the owner should answer.
    pub asking: BTreeSet<u64>,
    /// Gates that were put off, which count as deferred but are not work.
    pub deferred_gates: u64,
    /// Needs that are not granted and that no gate covers, with how many todos have each.
    pub uncovered: BTreeMap<String, usize>,
    /// The ages of the todos that wait for one that was never completed.
    pub stranded: BTreeSet<u64>,
}

#[derive(Debug, PartialEq)]
struct Place {
    todo: Arc<Todo>,
    open_dependencies: usize,
    filing: Option<Filing>,
}

#[derive(Debug, PartialEq)]
struct Filing {
    standing: Standing,
    queued: bool,
    uncovered: Vec<String>,
}

impl Standings {
    pub fn of(&self, todo: &str) -> Standing {
        let filing = self.places.get(todo).and_then(|place| place.filing.as_ref());
        filing.map_or(Standing::Done, |filing| filing.standing)
    }

    pub fn count(&self, standing: Standing) -> u64 {
        self.counts[standing as usize]
    }

    /// Leaves out gates and monitors.
    pub fn count_work(&self, standing: Standing) -> usize {
        self.work_counts[standing as usize]
    }

    /// Empty for running todos and for gates that ask. A candidate is here only if reopening would make it ready.
    pub fn queue(&self, standing: Standing) -> &Queue {
        &self.queues[standing as usize]
    }

    pub(super) fn enter(&mut self, todo: &Arc<Todo>, open_dependencies: usize) {
        self.places.insert(Id::from(&todo.id), Place { todo: todo.clone(), open_dependencies, filing: None });
    }

    pub(super) fn leave(&mut self, todo: &str) {
        if let Some(Place { todo, filing: Some(filing), .. }) = self.places.remove(todo) {
            self.file(&todo, &filing, false);
        }
    }

    /// Counts one more or one fewer open dependency. Returns whether that may change the todo's standing.
    pub(super) fn count_dependency(&mut self, todo: &str, opened: bool) -> bool {
        let Some(place) = self.places.get_mut(todo) else { return false };
        place.open_dependencies = if opened { place.open_dependencies + 1 } else { place.open_dependencies - 1 };
        place.open_dependencies <= 1
    }

    fn file(&mut self, todo: &Arc<Todo>, filing: &Filing, present: bool) {
        let step = |count: &mut u64| *count = if present { *count + 1 } else { *count - 1 };
        step(&mut self.counts[filing.standing as usize]);
        super::count(&mut self.work_counts[filing.standing as usize], todo.is_work(), present);
        if filing.queued {
            self.queues[filing.standing as usize].set(todo, present);
        }
        match filing.standing {
            Standing::Asking => toggle(&mut self.asking, todo.sequence, present),
            Standing::Deferred if todo.gate.is_some() => step(&mut self.deferred_gates),
            _ => {}
        }
        if !todo.unmet.is_empty() {
            toggle(&mut self.stranded, todo.sequence, present);
        }
        for need in &filing.uncovered {
            let count = self.uncovered.entry(need.clone()).or_default();
            *count = if present { *count + 1 } else { *count - 1 };
            if *count == 0 {
                self.uncovered.remove(need);
            }
        }
    }
}

impl Index {
    /// Names the todo whose completion is being settled, or none with the empty id.
    pub fn set_completing(&mut self, open: &Tables, todo: &str) {
        let was = std::mem::replace(&mut self.completing, todo.into());
        self.refresh(open, &was);
    }

    pub(super) fn refresh(&mut self, open: &Tables, id: &str) {
        let Some(todo) = self.standings.places.get(id).map(|place| place.todo.clone()) else { return };
        let filing = self.filing(open, &todo);
        let previous = self.standings.places.get_mut(id).and_then(|place| place.filing.take());
        if previous.as_ref() != Some(&filing) {
            previous.inspect(|previous| self.standings.file(&todo, previous, false));
            self.standings.file(&todo, &filing, true);
        }
        if let Some(place) = self.standings.places.get_mut(id) {
            place.filing = Some(filing);
        }
    }

    fn filing(&self, open: &Tables, todo: &Todo) -> Filing {
        let standing = match todo.status() {
            TodoStatus::Blocked => Standing::Blocked,
            TodoStatus::Deferred if !todo.candidate => Standing::Deferred,
            _ if todo.gate.is_some() => Standing::Asking,
            TodoStatus::Deferred => Standing::Candidate,
            _ if open.get::<Lease>(&todo.id).is_some() || self.completing == todo.id => Standing::Running,
            _ => self.hold(open, todo).unwrap_or(match (todo.monitor.is_some(), todo.not_before.is_some()) {
                (false, false) => Standing::Ready,
                (false, true) => Standing::Retrying,
                (true, false) => Standing::Due,
                (true, true) => Standing::Watching,
            }),
        };
        let queued = match standing {
            Standing::Running | Standing::Asking => false,
            Standing::Candidate => self.hold(open, todo).is_none(),
            _ => true,
        };
        let asked = |need: &&String| standing != Standing::Blocked && self.gates.on_need(open, need).is_none();
        Filing { standing, queued, uncovered: todo.ungranted().filter(asked).cloned().collect() }
    }

    /// What keeps every agent from a todo, apart from its status, its lease and time.
    pub fn hold(&self, open: &Tables, todo: &Todo) -> Option<Standing> {
        let unknown = |id: &Id| open.get::<Effect>(id).is_some_and(|effect| effect.state() == EffectState::Unknown);
        if self.effects.of(&todo.id).any(unknown)
            || todo.chain.iter().any(|id| open.get::<SourceFault>(id).is_some())
            || self.lost_predecessor(todo).is_some()
        {
            Some(Standing::Held)
        } else if self.waits(todo) {
            Some(Standing::Waiting)
        } else if todo.ungranted().next().is_some()
            || self.gates.on_todo(open, todo).is_some()
            || self.contested.has(&todo.id)
        {
            Some(Standing::Gated)
        } else {
            None
        }
    }

    /// Whether it waits for another todo.
    pub fn waits(&self, todo: &Todo) -> bool {
        self.standings.places.get(todo.id.as_str()).is_some_and(|place| place.open_dependencies > 0)
            || !todo.unmet.is_empty()
            || self.handoffs.has(&todo.id)
    }
}
