//! What one todo would do if it were a single object in a single process, for the linearizability checker.

use std::time::{Duration, Instant};

use todc_utils::{Action, History, Specification, WGLChecker};

/// A call and its answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// A lease or a turn was granted, and cannot run out before `sure_until`.
    Took {
        epoch: u64,
        sure_until: Instant,
    },
    Renewed {
        epoch: u64,
        sure_until: Instant,
    },
    Transferred {
        from: u64,
        epoch: u64,
        sure_until: Instant,
    },
    Released(u64),
    Revoked,
    /// By a completion or a settlement.
    Finished(u64),
    /// A refusal or a read says that this epoch holds it.
    SawHeld(u64),
    SawFree,
    SawDone,
    /// A refusal says that this epoch does not hold it.
    SawStale(u64),
    SawUnleased,
}

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub called: Instant,
    pub returned: Instant,
    pub step: Step,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Todo {
    last_epoch: u64,
    /// Set while `last_epoch` holds it.
    sure_until: Option<Instant>,
    is_done: bool,
}

impl Step {
    pub fn only_looks(self) -> bool {
        matches!(self, Self::SawHeld(_) | Self::SawFree | Self::SawDone | Self::SawStale(_) | Self::SawUnleased)
    }
}

impl Todo {
    fn after(self, Operation { returned, step, .. }: Operation) -> Option<Self> {
        let holds = |epoch| self.sure_until.is_some() && self.last_epoch == epoch;
        let ended = Self { sure_until: None, ..self };
        // No call shows the moment of an expiry, so it is taken to come just before the first that needs it.
        let unleased = self.sure_until.is_none_or(|until| until <= returned).then_some(ended);
        let free = unleased.filter(|_| !self.is_done);
        let grant = |epoch, until| {
            (epoch > self.last_epoch).then_some(Self { last_epoch: epoch, sure_until: Some(until), ..self })
        };
        match step {
            Step::Took { epoch, sure_until } => free.and(grant(epoch, sure_until)),
            Step::Renewed { epoch, sure_until } => {
                holds(epoch).then_some(Self { sure_until: Some(sure_until), ..self })
            }
            Step::Transferred { from, epoch, sure_until } => grant(epoch, sure_until).filter(|_| holds(from)),
            Step::Released(epoch) => holds(epoch).then_some(ended),
            Step::Revoked => holds(self.last_epoch).then_some(ended),
            Step::Finished(epoch) => holds(epoch).then_some(Self { is_done: true, ..ended }),
            Step::SawHeld(epoch) => holds(epoch).then_some(self),
            Step::SawFree => free,
            Step::SawDone => self.is_done.then_some(self),
            Step::SawStale(epoch) if !holds(epoch) => Some(self),
            Step::SawStale(_) | Step::SawUnleased => unleased,
        }
    }
}

impl Specification for Todo {
    type State = Self;
    type Operation = Operation;

    fn init() -> Self {
        Self::default()
    }

    fn apply(operation: &Operation, state: &Self) -> (bool, Self) {
        state.after(*operation).map_or((false, *state), |next| (true, next))
    }
}

pub fn is_linearizable(operations: &[Operation]) -> bool {
    let ends = operations.iter().enumerate().flat_map(|(caller, operation)| {
        [
            (operation.called, caller, Action::Call(*operation)),
            (operation.returned, caller, Action::Response(*operation)),
        ]
    });
    let mut ends: Vec<_> = ends.collect();
    ends.sort_by_key(|(time, _, action)| (*time, matches!(action, Action::Response(_))));
    let actions = ends.into_iter().map(|(_, caller, action)| (caller, action)).collect();
    WGLChecker::<Todo>::is_linearizable(History::from_actions(actions))
}

#[test]
fn the_checker_refuses_each_kind_of_broken_history() {
    use Step::*;
    let start = Instant::now();
    let at = |seconds: u64| start + Duration::from_secs(seconds);
    let took = |epoch| Took { epoch, sure_until: at(50) };
    let check = |steps: &[(u64, u64, Step)]| {
        let operation = |&(called, returned, step)| Operation { called: at(called), returned: at(returned), step };
        is_linearizable(&steps.iter().map(operation).collect::<Vec<_>>())
    };
    assert!(check(&[(0, 1, took(1)), (2, 5, Released(1)), (3, 4, took(2)), (6, 7, SawStale(1))]));
    assert!(check(&[(0, 1, took(1)), (60, 61, took(2))]));
    for (fault, second, third) in [
        ("two holders", took(2), SawHeld(2)),
        ("a lost grant", SawFree, SawFree),
        ("an epoch used again", Released(1), took(1)),
        ("a stale writer", Revoked, Finished(1)),
        ("a settlement made twice", Finished(1), Finished(1)),
        ("a lost settlement", Finished(1), SawHeld(1)),
    ] {
        assert!(!check(&[(0, 1, took(1)), (2, 3, second), (4, 5, third)]), "{fault}");
    }
}
