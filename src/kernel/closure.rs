//! When a goal is complete. It is a strict conjunction that is derived each time, so nothing can declare it.

use std::fmt;

use super::budget::GOAL;
use super::{State, requirement, vision};
use crate::proto::{Condition, Effect, Lease, Proposal, RequirementStatus, ShortName, Todo};

const NAMED_LANES: usize = 3;

/// A plan of the owner's todos with no acceptance conditions is finite: it ends with them, and invites no more work.
pub fn is_open_ended(state: &State) -> bool {
    !state.goal().acceptance.is_empty() || !state.head.planned_by_owner
}

/// Something that keeps the goal open.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle<'a> {
    Work(usize),
    Gates(usize),
    Monitors(usize),
    Effects(usize),
    InvalidSources(usize),
    Requirement(&'a Condition, RequirementStatus),
    NoFollowupMissing,
    Leases(usize),
    Obligations(usize),
    Proposals(usize),
    OpenVision(&'a str),
    MissingCheckpoint(&'a str),
    /// Agents with one of those two gaps, beyond the ones that are named.
    MoreLanes(usize),
}

pub fn obstacles(state: &State) -> impl Iterator<Item = Obstacle<'_>> {
    let (index, open_ended) = (&state.index, is_open_ended(state));
    let counted = |count: usize, obstacle: fn(usize) -> Obstacle<'static>| (count > 0).then(|| obstacle(count));
    let counts = [
        counted(index.work, Obstacle::Work),
        counted(state.count::<Todo>() - index.work - index.monitors, Obstacle::Gates),
        counted(index.monitors, Obstacle::Monitors),
        counted(state.count::<Lease>(), Obstacle::Leases),
        counted(state.count::<Effect>(), Obstacle::Effects),
        counted(index.refuted, Obstacle::InvalidSources),
        counted(index.obligations.len(), Obstacle::Obligations),
        counted(state.count::<Proposal>(), Obstacle::Proposals),
        (open_ended && !nothing_more_is_wanted(state)).then_some(Obstacle::NoFollowupMissing),
    ];
    let requirements = requirement::required(state).map(|condition| (condition, requirement::status(state, condition)));
    let unmet = requirements.filter(|(_, status)| *status != RequirementStatus::Passed);
    let unmet = unmet.map(|(condition, status)| Obstacle::Requirement(condition, status));
    counts.into_iter().flatten().chain(unmet).chain(lanes(state))
}

fn lanes(state: &State) -> impl Iterator<Item = Obstacle<'_>> {
    let gapped = &state.index.vision_gaps;
    let named = gapped.iter().take(NAMED_LANES).flat_map(|agent| {
        let course = vision::course(state, agent);
        let missing = (course.missing_since > 0).then_some(Obstacle::MissingCheckpoint(agent));
        [missing, course.vision_open.then_some(Obstacle::OpenVision(agent))]
    });
    named.chain([(gapped.len() > NAMED_LANES).then(|| Obstacle::MoreLanes(gapped.len() - NAMED_LANES))]).flatten()
}

pub fn is_complete(state: &State) -> bool {
    state.count::<Todo>() == 0 && obstacles(state).next().is_none()
}

/// A replan or the owner has said so of the work as it stands; or there are conditions to prove the end, and every
/// completion said what follows it.
pub fn nothing_more_is_wanted(state: &State) -> bool {
    let (course, head) = (vision::course(state, GOAL), &state.head);
    let declared = !course.no_followup.is_empty() && course.no_followup_revision == head.work_revision;
    let implied = head.succession_gaps == 0 && head.verified + head.unverified > 0;
    declared || implied && requirement::required(state).next().is_some()
}

impl Obstacle<'_> {
    /// Whether only more work can remove it, as opposed to a check, a person, a peer or time.
    pub fn calls_for_work(self) -> bool {
        match self {
            Self::Requirement(condition, status) => condition.check.is_empty() || status == RequirementStatus::Failed,
            _ => matches!(self, Self::NoFollowupMissing | Self::InvalidSources(_)),
        }
    }

    /// Whether it belies a claim that nothing more is needed.
    pub fn is_unfinished_business(self) -> bool {
        match self {
            Self::Work(_) | Self::Gates(_) | Self::Monitors(_) | Self::Effects(_) => true,
            Self::NoFollowupMissing => false,
            _ => self.calls_for_work(),
        }
    }
}

impl fmt::Display for Obstacle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut count = |count: usize, noun: &str, rest: &str| match count {
            1 => write!(f, "1 {noun} is {rest}"),
            _ => write!(f, "{count} {noun}s are {rest}"),
        };
        match *self {
            Self::Work(todos) => count(todos, "todo", "unfinished"),
            Self::Gates(gates) => count(gates, "gate", "unanswered"),
            Self::Monitors(monitors) => count(monitors, "monitor", "still watching"),
            Self::Effects(effects) => count(effects, "effect", "unresolved"),
            Self::InvalidSources(todos) => count(todos, "completed todo", "refuted, and not rolled back"),
            Self::Leases(leases) => count(leases, "lease", "live"),
            Self::Obligations(owed) => count(owed, "obligation", "unsettled"),
            Self::Proposals(pending) => count(pending, "proposal", "pending"),
            Self::OpenVision(agent) => write!(f, "{agent}'s vision is open"),
            Self::MissingCheckpoint(agent) => write!(f, "{agent} owes a vision checkpoint"),
            Self::MoreLanes(agents) => count(agents, "more agent", "left with an open vision or a missing checkpoint"),
            Self::NoFollowupMissing => f.write_str("no replan has found that nothing more is needed"),
            Self::Requirement(condition, RequirementStatus::Failed) => {
                write!(f, "acceptance {} has failed its check", condition.id)
            }
            Self::Requirement(condition, status) => write!(f, "acceptance {} is {}", condition.id, status.short_name()),
        }
    }
}
