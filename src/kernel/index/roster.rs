//! The agents in order, and the few that a view must look at more closely.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::pairs::toggle;
use super::{count, set_entry};
use crate::kernel::selection::Seeker;
use crate::kernel::{Id, tier};
use crate::proto::{Agent, Lane};

#[derive(Debug, Default, PartialEq)]
pub struct Roster {
    pub all: BTreeMap<Id, Arc<Agent>>,
    /// Under their tier, and the capabilities of their registered host.
    groups: BTreeMap<(u32, Vec<String>), BTreeSet<Id>>,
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
        let group = (tier::of(agent.tier), capabilities);
        let alike = self.groups.entry(group.clone()).or_default();
        toggle(alike, Id::from(&agent.id), present);
        if alike.is_empty() {
            self.groups.remove(&group);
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

    /// The groups of agents that differ only in name, lowest tier first. A seeker with no name stands for each group.
    pub fn alike(&self) -> impl Iterator<Item = (Seeker<'_>, &BTreeSet<Id>)> {
        let groups = self.groups.iter();
        groups.map(|((tier, capabilities), agents)| (Seeker { agent: "", tier: *tier, capabilities }, agents))
    }

    /// Unless no agent is above the lowest.
    pub fn highest_tier(&self) -> Option<u32> {
        self.groups.last_key_value().map(|((tier, _), _)| *tier).filter(|tier| *tier > tier::LOWEST)
    }

    /// Those that have adopted this revision or a later one.
    pub fn count_adopted(&self, revision: u64) -> usize {
        self.adoptions.range(revision..).map(|(_, agents)| agents).sum()
    }
}
