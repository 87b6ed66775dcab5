//! Random parts of requests. They draw on few names, so that they often collide.

use crate::kernel::State;
use crate::proto::resume_condition::When;
use crate::proto::todo_change::{Change, FollowUp, Reopen, Supersede};
use crate::proto::*;

pub const AGENTS: [&str; 3] = ["alice", "bob", "worker"];
const PLANNED: [&str; 4] = ["p1", "p2", "p3", "p4"];
const SCOPES: [&str; 3] = ["prod:action:web", "prod:lane:web", "prod:goal:*"];

pub struct Dice(fastrand::Rng);

fn check() -> Check {
    Check { name: "tests".into(), command: "true".into() }
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.usize(..bound)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn rarely<T: Default>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        if self.one_in(6) { make(self) } else { T::default() }
    }

    fn some_of(&mut self, items: &[&str]) -> Vec<String> {
        self.rarely(|dice| vec![dice.pick(items).to_owned()])
    }

    pub fn span(&mut self) -> Duration {
        Duration::from_secs(self.pick(&[1, 5, 20, 90]))
    }

    /// Mostly an unfinished one.
    pub fn todo(&mut self, state: &State) -> String {
        let open: Vec<_> = state.index.by_age.values().collect();
        if open.is_empty() || self.one_in(8) { self.any_todo(state) } else { self.pick(&open).id.clone() }
    }

    pub fn any_todo(&mut self, state: &State) -> String {
        if self.one_in(4) {
            self.pick(&PLANNED).into()
        } else {
            format!("t{}", self.0.u64(0..=state.head.last_todo_number))
        }
    }

    /// Mostly one that the agent holds.
    pub fn fence(&mut self, state: &State, agent: &str) -> Fence {
        let leases = state.all::<Lease>().into_iter().filter(|(_, lease)| lease.agent == agent);
        let mut fences: Vec<_> = leases.filter_map(|(_, lease)| lease.fence.clone()).collect();
        fences.push(Fence { todo: self.todo(state), epoch: self.0.u64(..2), incarnation: 0 });
        self.pick(&fences)
    }

    pub fn condition(&mut self, state: &State) -> ResumeCondition {
        let (todo, signal) = (self.todo(state), self.pick(&["x", "y"]).into());
        let whens = [When::Todo(todo.clone()), When::Monitor(todo), When::Delay(self.span()), When::Signal(signal)];
        ResumeCondition { when: Some(self.pick(&whens)) }
    }

    pub fn spec(&mut self, state: &State) -> TodoSpec {
        let title = format!("work {}", self.below(30));
        match self.below(10) {
            0 => {
                let gate = match self.below(6) {
                    0 => Gate { agent: self.pick(&AGENTS).into(), ..Gate::default() },
                    1..3 => Gate { todos: vec![self.todo(state)], ..Gate::default() },
                    _ => Gate { scope: self.pick(&SCOPES).into(), ..Gate::default() },
                };
                TodoSpec { title, gate: Some(gate), ..TodoSpec::default() }
            }
            1 => {
                let (cadence, expires_after) = (Some(self.span()), Some(self.span() * 4));
                let until = self.rarely(|dice| Some(dice.condition(state)));
                let monitor = Monitor { cadence, expires_after, until, max_unchanged: 3, ..Monitor::default() };
                TodoSpec { monitor: Some(monitor), ..self.named(state, String::new()) }
            }
            _ => self.named(state, String::new()),
        }
    }

    pub fn named(&mut self, state: &State, id: String) -> TodoSpec {
        TodoSpec {
            id,
            title: format!("work {}", self.below(30)),
            body: self.rarely(|_| "long ".repeat(110)),
            priority: self.0.i32(0..=5),
            after: self.rarely(|dice| vec![dice.todo(state), dice.todo(state)]),
            writes: self.some_of(&["src", "src/a", "docs"]),
            needs: self.some_of(&SCOPES[..2]),
            check: self.rarely(|_| check().name),
            exclude: self.some_of(&AGENTS),
            claim: self.some_of(&AGENTS).concat(),
            unblocks: self.rarely(|dice| dice.todo(state)),
            resume_when: self.rarely(|dice| Some(dice.condition(state))),
            ..TodoSpec::default()
        }
    }

    pub fn change(&mut self, state: &State, todo: String) -> TodoChange {
        let change = match self.below(8) {
            0 => Change::Block("stuck".into()),
            1 => Change::Defer(self.condition(state)),
            2 | 3 => Change::Reopen(Reopen {}),
            4 => Change::Close("not needed".into()),
            5 => Change::FollowUp(FollowUp { no_followup: "nothing".into(), ..FollowUp::default() }),
            _ => Change::Supersede(Supersede { successors: (0..=self.below(2)).map(|_| self.spec(state)).collect() }),
        };
        TodoChange { todo, change: Some(change) }
    }

    pub fn evidence(&mut self) -> Vec<Evidence> {
        vec![Evidence { r#ref: self.below(4).to_string(), ..Evidence::default() }]
    }

    pub fn observation(&mut self) -> Observation {
        Observation { result_hash: self.below(3).to_string(), material: self.one_in(2) }
    }

    pub fn attestation(&mut self) -> Attestation {
        let check = Some(CheckReceipt { check: Some(check()), passed: !self.one_in(4), output: String::new() });
        Attestation { check, anchors: self.rarely(Self::evidence), ..Attestation::default() }
    }

    pub fn result(&mut self, state: &State, turn: &Turn) -> TurnResult {
        use ResultKind::*;
        let kind = match turn.action() {
            _ if self.one_in(4) => self.pick(&[Failed, Failed, NeedsUser]),
            Action::Poll => Observed,
            Action::Resume => Answered,
            Action::Replan => Replanned,
            _ => self.pick(&[Completed, Completed, Completed, Progress, Progress, Blocked, Deferred]),
        };
        let about = if turn.obligation.is_empty() { self.todo(state) } else { turn.todo.clone() };
        let changes = matches!(kind, Answered | Replanned) || self.one_in(6);
        let fault = ProviderFault { kind: FaultKind::Outage.into(), retry_after: Some(self.span()), resets_at: None };
        TurnResult {
            kind: kind.into(),
            summary: "so it went".into(),
            evidence: self.evidence(),
            successors: self.rarely(|dice| vec![dice.spec(state)]),
            todos: self.rarely(|dice| vec![dice.spec(state)]),
            changes: Vec::from_iter(changes.then(|| self.change(state, about))),
            resume_when: (kind == Deferred).then(|| self.condition(state)),
            observation: (kind == Observed).then(|| self.observation()),
            provider_fault: (kind == Failed && self.one_in(4)).then_some(fault),
            usage: Some(Usage { tokens: self.0.u64(..100), cost_usd: self.0.f64() }),
            ..TurnResult::default()
        }
    }

    /// Each is a little different from the last, so that todos are withdrawn and put back.
    pub fn plan(&mut self) -> Plan {
        let budget = Some(Budget { turns: Some(12), window: Some(Duration::from_mins(2)), ..Budget::default() });
        let policy = Some(Policy { claim_timeout: Some(self.span()), abandoned_turns: Some(2), ..Policy::default() });
        let goal = Goal {
            id: "g".into(),
            objective: "Hold.".into(),
            checks: vec![check()],
            budget,
            policy,
            ..Goal::default()
        };
        let host = |id| Some(Host { worker: id == "worker", ..Host::default() });
        let agents = AGENTS.map(|id| Agent { id: id.into(), host: host(id), ..Agent::default() }).into();
        let mut todos = PLANNED.map(|id| TodoSpec { id: id.into(), title: id.into(), ..TodoSpec::default() }).to_vec();
        todos.iter_mut().for_each(|todo| todo.after = self.some_of(&PLANNED));
        todos.retain(|_| !self.one_in(4));
        Plan { goal: Some(goal), agents, todos }
    }
}
