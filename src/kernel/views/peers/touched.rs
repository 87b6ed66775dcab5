//! Whose rows have changed, so that following the directory costs the same however many agents there are.

use foldhash::HashSet;

use crate::kernel::state::Tables;
use crate::kernel::{Id, Record};
use crate::proto::Lease;

#[derive(Debug, Default)]
pub struct Touched {
    pub agents: HashSet<Id>,
    /// The goal or its list of agents changed, so a token may no longer be current.
    pub roster: bool,
}

impl Touched {
    pub fn is_empty(&self) -> bool {
        self.agents.is_empty() && !self.roster
    }

    /// Takes a record both as it was and as it is.
    pub(in crate::kernel) fn note(&mut self, open: &Tables, id: &str, record: &Record) {
        self.roster |= matches!(record, Record::Goal(_) | Record::Agent(_));
        let agents = match record {
            Record::Agent(_) | Record::Lane(_) => [id, ""],
            Record::Lease(lease) => [&lease.agent, ""],
            Record::Todo(todo) => [todo.claimant(), open.get::<Lease>(id).map_or("", |lease| &lease.agent)],
            _ => return,
        };
        self.agents.extend(agents.into_iter().filter(|agent| !agent.is_empty()).map(Id::from));
    }
}
