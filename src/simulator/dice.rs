//! Random parts of requests, all from the thread's seeded generator. They draw on few names, so that they often collide.

use std::sync::Arc;

use crate::kernel::landing::branch;
use crate::kernel::{Caller, State, Stored};
use crate::proto::resume_condition::When;
use crate::proto::todo_change::{Change, FollowUp, Reopen, Supersede};
use crate::proto::*;

pub const AGENTS: [&str; 4] = ["alice", "worker", "bob", "carol"];
pub const PLANNED: [&str; 4] = ["p1", "p2", "p3", "p4"];
pub const SIGNALS: [&str; 2] = ["x", "y"];
pub const REPOSITORY: &str = "clone";
pub const CAPABILITY: &str = "gpu";
const SCOPES: [&str; 3] = ["prod:action:web", "prod:lane:web", "prod:goal:*"];

/// A message with each field converted to its type.
macro_rules! msg {
    ($message:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        #[allow(clippy::useless_conversion, clippy::needless_update)]
        let message = $message { $($field: msg!(@value $field $(: $value)?).into(),)* ..Default::default() };
        message
    }};
    (@value $field:ident) => { $field };
    (@value $field:ident: $value:expr) => { $value };
}
pub(super) use msg;

pub fn below(bound: usize) -> usize {
    fastrand::usize(..bound)
}

pub fn one_in(odds: usize) -> bool {
    below(odds) == 0
}

pub fn pick<T: Clone>(items: &[T]) -> T {
    items[below(items.len())].clone()
}

pub fn sometimes<T: Default>(odds: usize, make: impl FnOnce() -> T) -> T {
    if one_in(odds) { make() } else { T::default() }
}

pub fn rarely<T: Default>(make: impl FnOnce() -> T) -> T {
    sometimes(8, make)
}

pub fn some_of(items: &[&str]) -> Vec<String> {
    rarely(|| vec![pick(items).to_owned()])
}

pub fn span() -> Duration {
    Duration::from_secs(pick(&[1, 1, 2]))
}

/// Chosen by hand, or a UUIDv7 from a client whose clock may be anywhere.
pub fn operation_id() -> String {
    match one_in(4) {
        true => format!("op-{:x}", fastrand::u64(..)),
        false => {
            let bytes = std::array::from_fn(|_| fastrand::u8(..));
            uuid::Builder::from_unix_timestamp_millis(1_800_000_000_000 + fastrand::u64(..50), &bytes)
                .into_uuid()
                .into()
        }
    }
}

pub fn owner() -> Caller {
    Caller::new(Arc::new(msg!(Token { id: "owner", role: Role::Owner })))
}

pub fn caller(state: &State, role: Role, agent: &str) -> Caller {
    let issued_for = Cursor { incarnation: state.goal().incarnation, position: u64::MAX };
    Caller::new(Arc::new(msg!(Token { id: agent, role, agents: [agent.to_owned()], issued_for })))
}

pub fn open<T: Stored>(state: &State) -> Option<Arc<T>> {
    fastrand::choice(state.all::<T>()).map(|(_, record)| record.clone())
}

/// Mostly an unfinished one.
pub fn todo(state: &State) -> String {
    todo_that(state, |_| true)
}

/// Mostly an unfinished one that suits.
pub fn todo_that(state: &State, suits: impl Fn(&Todo) -> bool) -> String {
    let suitable: Vec<_> = state.index.by_age.values().filter(|todo| suits(todo)).collect();
    if suitable.is_empty() || one_in(10) { any_todo(state) } else { pick(&suitable).id.clone() }
}

pub fn any_todo(state: &State) -> String {
    let number = fastrand::u64(..state.head.last_todo_number + 4);
    PLANNED.get(number as usize).map_or_else(|| format!("t{}", number - 3), |id| id.to_string())
}

/// Mostly a finished one.
pub fn done_todo(state: &State) -> String {
    let is_done = |id: &String| matches!(state.find::<Todo>(id), Ok(Some(todo)) if todo.closing.is_some());
    (0..6).map(|_| any_todo(state)).find(is_done).unwrap_or_else(|| any_todo(state))
}

/// Mostly the epoch that holds, and sometimes one just before it.
pub fn epoch(live: u64) -> u64 {
    live.saturating_sub(sometimes(6, || fastrand::u64(1..3)))
}

pub fn check() -> Check {
    msg!(Check { name: "tests", command: "true" })
}

pub fn condition(state: &State) -> ResumeCondition {
    let when = match below(5) {
        0 | 1 => When::Todo(todo(state)),
        2 => When::Monitor(todo_that(state, |todo| todo.monitor.is_some())),
        3 => When::Delay(Duration::from_millis(pick(&[0, 100, 1_500]))),
        _ => When::Signal(pick(&SIGNALS).into()),
    };
    msg!(ResumeCondition { when })
}

pub fn spec(state: &State) -> TodoSpec {
    match below(10) {
        0 => {
            let gate = match below(7) {
                0 => msg!(Gate { agent: pick(&AGENTS) }),
                1 => msg!(Gate { global: true }),
                2..4 => msg!(Gate { todos: [todo(state)] }),
                _ => msg!(Gate { scope: pick(&SCOPES) }),
            };
            msg!(TodoSpec { title: format!("question {}", below(5)), gate })
        }
        1 => TodoSpec { monitor: Some(monitor(state)), ..work(state) },
        _ => work(state),
    }
}

pub fn monitor(state: &State) -> Monitor {
    let (until, on_change) = (rarely(|| Some(condition(state))), rarely(|| vec![msg!(TodoSpec { title: "react" })]));
    msg!(Monitor { cadence: Duration::from_secs(1), expires_after: span() * 2, until, max_unchanged: 2_u32, on_change })
}

pub fn work(state: &State) -> TodoSpec {
    let conditions = &state.goal().acceptance;
    TodoSpec {
        title: format!("work {}", below(30)),
        body: sometimes(20, || "long ".repeat(110)),
        priority: fastrand::i32(0..=5),
        after: sometimes(5, || (0..=below(2)).map(|_| todo(state)).collect()),
        writes: sometimes(4, || vec![pick(&["src", "src/a", "src/*.rs", "docs"]).into()]),
        needs: some_of(&SCOPES[..2]),
        check: sometimes(4, || check().name),
        capabilities: sometimes(20, || vec![CAPABILITY.into()]),
        tier: sometimes(8, || Some(pick(&[1, 2, 2, 2, 3]))),
        exclude: some_of(&AGENTS),
        claim: some_of(&AGENTS).concat(),
        unblocks: rarely(|| todo(state)),
        resume_when: rarely(|| Some(condition(state))),
        covers: rarely(|| fastrand::choice(conditions).map(|condition| condition.id.clone()).into_iter().collect()),
        uses: rarely(|| vec![any_todo(state)]),
        ..TodoSpec::default()
    }
}

/// Mostly one that the todo's status allows.
pub fn change(state: &State, todo: String) -> TodoChange {
    let choices: &[_] = match state.get::<Todo>(&todo).map(|todo| todo.status()) {
        _ if one_in(8) => &[0, 1, 2, 3, 4, 5],
        Some(TodoStatus::Open) => &[0, 1, 2],
        Some(_) => &[2, 3, 3, 4],
        None => &[5],
    };
    let change = match pick(choices) {
        0 => Change::Block("stuck".into()),
        1 => Change::Defer(condition(state)),
        2 => Change::Supersede(Supersede { successors: (0..=below(2)).map(|_| spec(state)).collect() }),
        3 => Change::Reopen(Reopen {}),
        4 => Change::Close("not needed".into()),
        _ => Change::FollowUp(msg!(FollowUp { no_followup: "nothing" })),
    };
    msg!(TodoChange { todo, change })
}

pub fn evidence() -> Vec<Evidence> {
    vec![msg!(Evidence { kind: EvidenceKind::File, r#ref: "file", anchor: below(3).to_string() })]
}

pub fn observation() -> Observation {
    Observation { result_hash: below(3).to_string(), material: one_in(2) }
}

pub fn receipt(passed: bool) -> CheckReceipt {
    msg!(CheckReceipt { check: check(), passed })
}

pub fn attestation(state: &State, todo: &str) -> Attestation {
    let chain = state.get::<Todo>(todo).map(|todo| todo.chain.clone()).unwrap_or_default();
    let is_on_branch = branch::of(state).is_some() && !one_in(4);
    Attestation {
        repository: if is_on_branch { repository().into() } else { String::new() },
        check: (!one_in(8)).then(|| receipt(!one_in(4))),
        checks: vec![receipt(!one_in(4))],
        anchors: if is_on_branch && one_in(2) { vec![Evidence::commit(&commit())] } else { sometimes(2, evidence) },
        sources: chain.into_iter().map(|todo| Source { todo, evidence: evidence() }).collect(),
    }
}

/// Mostly the goal's.
pub fn repository() -> &'static str {
    if one_in(25) { "another clone" } else { REPOSITORY }
}

pub fn checkout(repository: &str) -> Checkout {
    msg!(Checkout { repository, path: "/project", default_branch: "rota/g", current_branch: "main" })
}

pub fn commit() -> String {
    format!("c{:x}", fastrand::u64(..))
}

/// A run may tell of all that it used, of its tokens alone, of nothing used, or not at all.
pub fn usage() -> Option<Usage> {
    let tokens = fastrand::u64(..100);
    match below(8) {
        0 => None,
        1 => Some(Usage::default()),
        2 => Some(Usage { tokens, cost_usd: 0.0 }),
        _ => Some(Usage { tokens, cost_usd: f64::from(fastrand::u32(..1_000)) / 1e3 }),
    }
}

pub fn vision() -> Vision {
    let state = sometimes(4, || pick(&["vision_closed", "retired"]));
    let path = msg!(PathDelta {
        outcome: PathOutcome::Replan,
        prior_assumption: "it was easy",
        observed_reality: "it is not",
        changed: ["the route".to_owned()],
    });
    msg!(Vision {
        summary: format!("route {}", below(3)),
        acceptance: sometimes(2, || Some("it works".to_owned())),
        advancement_policy: fastrand::i32(0..=2),
        dreaming_policy: "freely".to_owned(),
        state,
        closed_by: "enough",
        path,
    })
}

pub fn brief() -> Brief {
    msg!(Brief { to: pick(&AGENTS), text: "please look" })
}

pub fn reply() -> Reply {
    msg!(Reply { stance: fastrand::i32(1..=4) })
}

pub fn review(digest: &str) -> Review {
    msg!(Review { approve: !one_in(4), reason: "read it", digest })
}

pub fn amendment(state: &State, agent: &str) -> Amendment {
    let source = state.all::<PeerRequest>().into_iter().find(|(_, request)| request.receiver == agent && !one_in(4));
    let (request, request_revision) =
        source.map(|(id, request)| (id.to_string(), request.revision)).unwrap_or_default();
    let (basis, changed) = (state.basis().clone(), ["the route".to_owned()]);
    let mut amendment = msg!(Amendment { basis, changed, evidence: evidence(), request, request_revision });
    let leased = || todo_that(state, |todo| state.get::<Lease>(&todo.id).is_some());
    match below(8) {
        0 => amendment.reorder.push(msg!(Reorder { todo: todo(state), priority: Priority::P0 })),
        1 => amendment.template = "retry".into(),
        2 => amendment.todos.push(spec(state)),
        3 => amendment.dependencies.push(Dependency { todo: leased(), after: todo(state) }),
        4 => (amendment.objective, amendment.affected_todos) = (format!("Hold {}.", below(9)), vec![leased()]),
        5 => amendment.acceptance.push(msg!(Condition { id: pick(&["told", "green"]), text: below(9).to_string() })),
        6 => amendment.drop_acceptance.push(pick(&["told", "green"]).into()),
        _ => amendment.add_permissions.push(pick(&["tests", "ci"]).into()),
    }
    amendment
}
