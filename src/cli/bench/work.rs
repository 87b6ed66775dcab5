//! The benchmark's goals, todos and results, which are shaped like a coding agent's.

use anyhow::Result;

use crate::client::Client;
use crate::proto::serve_turns_request::Settle;
use crate::proto::*;

const TODOS_PER_CALL: usize = 1_000;

const BODY: &str = "The parser rejects a trailing comma in a nested list, and points at the wrong line when it does. \
    Accept the comma, keep the error for two commas in a row, and add both cases to the module's tests. Leave the \
    public API as it is.";

/// A goal that is kept supplied with todos.
pub struct Backlog {
    pub goal: String,
    client: Client,
    open_todos: u32,
    spent_before: u64,
}

impl Backlog {
    pub async fn open(client: &Client, goal: String, agents: u32, open_todos: u32) -> Result<Self> {
        let plan = Plan { goal: Some(self::goal(&goal)), agents: (0..agents).map(agent).collect(), todos: Vec::new() };
        client.call(ApplyPlanRequest { plan: Some(plan), ..Default::default() }).await?;
        let backlog = Self { goal, client: client.clone(), open_todos, spent_before: 0 };
        backlog.set_state(GoalState::Active).await?;
        backlog.top_up().await?;
        Ok(Self { spent_before: backlog.spent().await?, ..backlog })
    }

    pub async fn top_up(&self) -> Result<()> {
        let Progress { ready, running, verified, .. } = self.status().await?.progress.unwrap_or_default();
        let numbers: Vec<_> = (verified + ready + running..verified + u64::from(self.open_todos)).collect();
        for numbers in numbers.chunks(TODOS_PER_CALL) {
            let todos = numbers.iter().map(todo).collect();
            self.client.call(AddTodosRequest { goal: self.goal.clone(), todos, ..Default::default() }).await?;
        }
        Ok(())
    }

    /// Gives the turns that the goal was charged for since it was opened.
    pub async fn close(&self, delete: bool) -> Result<u64> {
        let spent = self.spent().await? - self.spent_before;
        self.set_state(GoalState::Stopped).await?;
        if delete {
            self.client.call(DeleteGoalRequest { goal: self.goal.clone(), ..Default::default() }).await?;
        }
        Ok(spent)
    }

    async fn spent(&self) -> Result<u64> {
        Ok(self.status().await?.spend.and_then(|spend| spend.lifetime).unwrap_or_default().turns)
    }

    async fn status(&self) -> Result<GetStatusResponse> {
        Ok(self.client.call(GetStatusRequest { goal: self.goal.clone() }).await?)
    }

    async fn set_state(&self, state: GoalState) -> Result<()> {
        self.client
            .call(UpdateGoalRequest { goal: self.goal.clone(), state: state.into(), ..Default::default() })
            .await?;
        Ok(())
    }
}

fn goal(id: &str) -> Goal {
    Goal {
        id: id.into(),
        objective: "Ship version 2 of the parser, with every module passing its tests.".into(),
        check: "tests".into(),
        checks: vec![Check { name: "tests".into(), command: "cargo test --workspace".into() }],
        budget: Some(Budget { turns: Some(1_000_000_000), ..Budget::default() }),
        ..Goal::default()
    }
}

pub fn agent(number: u32) -> Agent {
    Agent { id: format!("agent-{number}"), host: Some(Host { worker: true, ..Host::default() }), ..Agent::default() }
}

fn todo(number: &u64) -> TodoSpec {
    TodoSpec {
        title: format!("Accept trailing commas in module {number}"),
        body: BODY.into(),
        writes: vec![format!("src/module_{number}")],
        ..TodoSpec::default()
    }
}

/// A successor inherits the write scope.
pub fn completion(contract: Contract, with_successor: bool, last: bool) -> Settle {
    let epoch = contract.epoch();
    let commit = format!("{:040x}", u128::from(epoch).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835));
    let commit = Evidence { kind: EvidenceKind::Commit.into(), r#ref: commit, ..Evidence::default() };
    let successor = || {
        let title = format!("Fix the next parser error after {}", contract.todo);
        TodoSpec { title, body: BODY.into(), ..TodoSpec::default() }
    };
    let result = TurnResult {
        kind: ResultKind::Completed.into(),
        summary: "Trailing commas are accepted in nested lists, and two new tests cover the error's line.".into(),
        next_step: "Do the same for maps.".into(),
        evidence: vec![commit.clone()],
        successors: with_successor.then(successor).into_iter().collect(),
        usage: Some(Usage { tokens: 18_400, cost_usd: 0.21 }),
        ..TurnResult::default()
    };
    let receipt = CheckReceipt { check: contract.check, passed: true, ..CheckReceipt::default() };
    let attestation = Attestation { check: Some(receipt), anchors: vec![commit], ..Attestation::default() };
    Settle { turn: contract.turn, epoch, result: Some(result), attestation: Some(attestation), last }
}
