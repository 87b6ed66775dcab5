//! The rules, each as a short story told to a real daemon. This file holds the words that the stories share.

mod access;
mod attention;
mod backup;
mod breaker;
mod budgets;
mod chains;
mod compaction;
mod daemon;
mod dashboard;
mod effects;
mod gates;
mod goals;
mod guarantees;
mod guards;
mod handoffs;
mod hints;
mod layers;
mod leases;
mod log;
mod monitors;
mod quota;
mod resume;
mod roles;
mod serve_turns;
mod sign_in;
mod todos;
mod trace;
mod turns;
mod twins;
mod unused_input;

use rota::proto::resume_condition::When;
use rota::proto::todo_change::{Change, FollowUp, Reopen, Supersede};
use rota::proto::*;

use crate::harness::api::{Api, GOAL, block_on, msg, req};
use crate::harness::team::{Team, plan};
use crate::harness::{at_once, wait_until};

const ONE_TODO: &str = "todo = [{ title = 'a' }]";
const TWO_TODOS: &str = "todo = [{ title = 'a' }, { title = 'b' }]";
/// Nothing for alice. In a goal with no todos at all, she would be asked to plan.
const BOBS_TODO: &str = "todo = [{ title = 'bobs', claim = 'bob' }]";
const CHECKED_TODO: &str = "checks.tests = 'make test'\ntodo = [{ title = 'a', check = 'tests' }]";

fn secs(seconds: i64) -> Duration {
    Duration::from_secs(seconds)
}

fn mins(minutes: i64) -> Duration {
    Duration::from_mins(minutes)
}

fn strings<const N: usize>(items: [&str; N]) -> Vec<String> {
    items.map(str::to_owned).into()
}

/// Todos named `n0`, `n1` and so on, as a line of a plan.
fn many_todos(count: usize) -> String {
    format!("todo = [{}]", (0..count).map(|n| format!("{{ title = 'n{n}' }},")).collect::<String>())
}

fn spec(id: &str) -> TodoSpec {
    msg!(TodoSpec { id, title: id })
}

fn add(todo: TodoSpec) -> AddTodosRequest {
    req!(AddTodosRequest { todos: [todo] })
}

fn commit(id: &str) -> Evidence {
    Evidence { kind: EvidenceKind::Commit.into(), r#ref: id.into(), ..Evidence::default() }
}

fn result(kind: ResultKind) -> TurnResult {
    msg!(TurnResult { kind, summary: format!("it is {}", kind.short_name()) })
}

fn done() -> TurnResult {
    TurnResult { evidence: vec![commit("abc")], no_followup: "that is all".into(), ..result(ResultKind::Completed) }
}

fn using(tokens: u64, cost_usd: f64, result: TurnResult) -> TurnResult {
    TurnResult { usage: Some(Usage { tokens, cost_usd }), ..result }
}

fn provider_down(kind: FaultKind, retry_after: Option<Duration>) -> TurnResult {
    TurnResult { provider_fault: Some(msg!(ProviderFault { kind, retry_after })), ..result(ResultKind::Failed) }
}

/// A result for an obligation that makes one change.
fn changing(kind: ResultKind, todo: &str, change: Change) -> TurnResult {
    TurnResult { changes: vec![msg!(TodoChange { todo, change })], ..result(kind) }
}

fn checked(contract: &Contract, passed: bool) -> Attestation {
    let output = if passed { "" } else { "2 tests failed" };
    msg!(Attestation { check: msg!(CheckReceipt { check: contract.check.clone(), passed, output }) })
}

fn settling(contract: &Contract, result: TurnResult) -> SettleTurnRequest {
    req!(SettleTurnRequest { turn: &contract.turn, result })
}

fn complete(fence: &Fence) -> CompleteTodoRequest {
    req!(CompleteTodoRequest { fence: fence.clone(), evidence: [commit("abc")] })
}

/// For the owner, who needs no lease.
fn complete_unleased(todo: &str) -> CompleteTodoRequest {
    complete(&msg!(Fence { todo }))
}

fn release(fence: impl Into<Option<Fence>>) -> ReleaseLeaseRequest {
    req!(ReleaseLeaseRequest { fence })
}

fn change(todo: &str, change: Change) -> ChangeTodoRequest {
    req!(ChangeTodoRequest { change: msg!(TodoChange { todo, change }) })
}

fn block() -> Change {
    Change::Block("the disk is full".into())
}

fn close() -> Change {
    Change::Close("it is not needed".into())
}

fn reopen() -> Change {
    Change::Reopen(Reopen {})
}

fn defer(when: When) -> Change {
    Change::Defer(msg!(ResumeCondition { when }))
}

fn supersede(successor: TodoSpec) -> Change {
    Change::Supersede(msg!(Supersede { successors: [successor] }))
}

fn answer(gate: &str, verdict: Verdict) -> AnswerGateRequest {
    req!(AnswerGateRequest { gate, verdict })
}

fn acknowledge(hint: &Hint) -> AcknowledgeHintRequest {
    req!(AcknowledgeHintRequest { agent: &hint.agent, hint: &hint.id })
}

fn fail(hint: &Hint) -> FailHintRequest {
    req!(FailHintRequest { agent: &hint.agent, hint: &hint.id, error: "crontab is locked" })
}

fn stop_goal() -> UpdateGoalRequest {
    req!(UpdateGoalRequest { state: GoalState::Stopped })
}

fn prepare(fence: &Option<Fence>, effect: &str) -> PrepareEffectRequest {
    req!(PrepareEffectRequest { fence: fence.clone(), r#ref: effect })
}

fn resolve(effect: &str, state: EffectState) -> ResolveEffectRequest {
    req!(ResolveEffectRequest { r#ref: effect, state })
}

fn epoch(contract: &Contract) -> u64 {
    contract.fence.as_ref().unwrap().epoch
}

/// The phases that a turn has a receipt for, with `!` on one that failed.
fn phases(turn: &Turn) -> String {
    let name = |receipt: &PhaseReceipt| receipt.phase().short_name() + if receipt.failed { "!" } else { "" };
    turn.phases.iter().map(name).collect::<Vec<_>>().join(" ")
}

fn attention(api: &Api) -> Vec<(AttentionKind, String)> {
    api.status().attention.iter().map(|item| (item.kind(), item.subject.clone())).collect()
}

fn events(api: &Api, kind: EventKind) -> Vec<Event> {
    let entries = api.ok(req!(ReadLogRequest { limit: 1_000_u32 })).entries;
    entries.into_iter().flat_map(|entry| entry.events).filter(|event| event.kind() == kind).collect()
}

/// Alice takes turns on a stream until there is no more work.
fn complete_all(owner: &Api) {
    let mut stream = owner.host("alice").serve("one");
    let mut next = Some(stream.contract());
    while let Some(contract) = next {
        next = stream.settle(&contract, done()).contract;
    }
}
