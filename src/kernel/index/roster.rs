//! The agents in order, and the few that a view must look at more closely.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::pairs::toggle;
use super::{count, set_entry};
use crate::kernel::Id;
use crate::proto::{Agent, Lane};

#[derive(Debug, Default, PartialEq)]
pub struct Roster {
    pub all: BTreeMap<Id, Arc<Agent>>,
    /// Under the capabilities of their registered host.
    pub by_capabilities: BTreeMap<Vec<String>, BTreeSet<Id>>,
    /// Those with a budget of their own.
    pub budgeted: BTreeSet<Id>,
    /// Those whose timer or provider has failed.
    pub troubled: BTreeSet<Id>,
    /// From a revision of the intent to how many agents adopted it last.
    adoptions: BTreeMap<u64, usize>,
}

impl Roster {
    pub fn set_agent(&mut self, agent: &Arc<Agent>, present: bool) {
        set_entry(&mut self.all, Id::from(&agent.id), agent, present);
        let capabilities = agent.host.as_ref().map(|host| host.capabilities.clone()).unwrap_or_default();
        let alike = self.by_capabilities.entry(capabilities.clone()).or_default();
        toggle(alike, Id::from(&agent.id), present);
        if alike.is_empty() {
            self.by_capabilities.remove(&capabilities);
        }
        if agent.budget.is_some() {
            toggle(&mut self.budgeted, Id::from(&agent.id), present);
        }
    }

    pub fn set_lane(&mut self, agent: &Id, lane: &Lane, present: bool) {
        if lane.fault.is_some() || lane.timer.as_ref().is_some_and(|timer| timer.raised > 0) {
            toggle(&mut self.troubled, agent.clone(), present);
        }
        if lane.adopted_revision > 0 {
            let agents = self.adoptions.entry(lane.adopted_revision).or_default();
            count(agents, true, present);
            if *agents == 0 {
                self.adoptions.remove(&lane.adopted_revision);
            }
        }
    }

    /// Those that have adopted this revision or a later one.
    pub fn count_adopted(&self, revision: u64) -> usize {
        self.adoptions.range(revision..).map(|(_, agents)| agents).sum()
    }
}
