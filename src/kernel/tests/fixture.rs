//! The goal `g` in memory, with a clock that only the test moves.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::kernel::serve::Session;
use crate::kernel::{ApplyPlan, Caller, Command, Decided, Query, Refusal, State, Stop, Tx, timers};
use crate::proto::serve_turns_request::Open;
use crate::proto::*;

pub fn agent(id: &str) -> Agent {
    Agent { id: id.into(), ..Agent::default() }
}

pub fn todo(id: &str) -> TodoSpec {
    TodoSpec { id: id.into(), title: format!("Do {id}"), ..TodoSpec::default() }
}

pub fn result(kind: ResultKind) -> TurnResult {
    TurnResult { kind: kind.into(), summary: "So it went.".into(), ..TurnResult::default() }
}

pub fn operation_id() -> String {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    format!("op-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

fn owner() -> Caller {
    Caller::new(Arc::new(Token { id: "owner".into(), role: Role::Owner.into(), ..Token::default() }))
}

pub struct Fixture {
    pub state: State,
    pub now: Timestamp,
}

impl Fixture {
    #[track_caller]
    pub fn new(agents: impl Into<Vec<Agent>>, todos: impl Into<Vec<TodoSpec>>) -> Self {
        let mut fixture = Self { state: State::default(), now: Timestamp::default() };
        fixture.apply(agents, todos).unwrap();
        fixture
    }

    /// The plan has a check named `tests`, for the todos that name it.
    pub fn apply(
        &mut self,
        agents: impl Into<Vec<Agent>>,
        todos: impl Into<Vec<TodoSpec>>,
    ) -> Result<ApplyPlanResponse, Box<Refusal>> {
        let checks = vec![Check { name: "tests".into(), command: "make test".into() }];
        let goal = Some(Goal { id: "g".into(), objective: "Ship it.".into(), checks, ..Goal::default() });
        let plan = Some(Plan { goal, agents: agents.into(), todos: todos.into() });
        let request = ApplyPlanRequest { operation_id: operation_id(), plan, ..Default::default() };
        self.execute(ApplyPlan { request, incarnation: 1, restored_ms: 0 })
    }

    /// As the owner. Nothing has left memory, so a record that the kernel asks for does not exist.
    pub fn run<T>(&mut self, command: impl Fn(&mut Tx) -> Decided<T>) -> Result<T, Box<Refusal>> {
        loop {
            match Tx::run(&mut self.state, &owner(), self.now, &command) {
                Ok((answer, _)) => return Ok(answer),
                Err(Stop::Refused(refusal)) => return Err(refusal),
                Err(Stop::Load(keys)) => keys.into_iter().for_each(|key| self.state.closed.insert(key, None)),
            }
        }
    }

    pub fn execute<C: Command>(&mut self, command: C) -> Result<C::Response, Box<Refusal>> {
        self.run(|tx| command.execute(tx))
    }

    #[track_caller]
    pub fn refuses<T>(&mut self, field: &str, command: impl Fn(&mut Tx) -> Decided<T>) {
        let refusal = self.run(command).err().expect("it was accepted");
        assert_eq!(refusal.reason, Reason::Invalid);
        assert!(refusal.message.contains(field), "{refusal}");
    }

    pub fn pass(&mut self, span: Duration) {
        self.now = self.now + span;
        self.run(timers::advance).unwrap();
    }

    #[track_caller]
    pub fn todo(&self, id: &str) -> Arc<Todo> {
        self.state.todo(id).unwrap()
    }

    /// With an explanation for each todo.
    pub fn decide(&mut self, agent: &str) -> DecideResponse {
        let request = DecideRequest { goal: "g".into(), agent: agent.into(), explain: true, ..Default::default() };
        self.run(|tx| request.answer(tx.asking())).unwrap()
    }

    pub fn attention(&mut self) -> Vec<Attention> {
        let request = WatchAttentionRequest { goal: "g".into() };
        self.run(|tx| request.answer(tx.asking())).unwrap().attention
    }

    pub fn begin(&mut self, agent: &str) -> Option<Contract> {
        self.begin_on(agent, "").unwrap().contract
    }

    pub fn begin_on(&mut self, agent: &str, todo: &str) -> Result<BeginTurnResponse, Box<Refusal>> {
        let goal = "g".into();
        let agent = agent.into();
        let todo = todo.into();
        self.execute(BeginTurnRequest { goal, operation_id: operation_id(), agent, todo, ..Default::default() })
    }

    /// If the todo has a check, that fails.
    pub fn settle(&mut self, contract: &Contract, result: TurnResult) -> Result<Settlement, Box<Refusal>> {
        let failed = |check| CheckReceipt { check: Some(check), ..CheckReceipt::default() };
        let request = SettleTurnRequest {
            goal: "g".into(),
            turn: contract.turn.clone(),
            result: Some(result),
            attestation: Some(Attestation { check: contract.check.clone().map(failed), ..Attestation::default() }),
            ..Default::default()
        };
        Ok(self.execute(request)?.settlement.unwrap())
    }

    /// One whole turn.
    #[track_caller]
    pub fn work(&mut self, agent: &str, todo: &str, result: TurnResult) -> Settlement {
        let contract = self.begin_on(agent, todo).unwrap().contract.expect("no turn was begun");
        self.settle(&contract, result).unwrap()
    }

    /// A runner's stream. Each process has a `name` of its own.
    pub fn session(&self, agent: &str, name: &str) -> Session {
        let open = Open { goal: "g".into(), agent: agent.into(), session: name.into(), ..Open::default() };
        Session::open(&self.state, &owner(), &open).unwrap()
    }

    pub fn step(&mut self, session: &Session) -> Option<Contract> {
        self.run(|tx| session.step(tx, None, &|_| true)).unwrap().response.contract
    }
}
