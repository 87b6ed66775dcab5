//! Calls in a goal with a branch: single steps at random, and a host's whole way from a change to the branch.

use prost::Message;

use super::calls::{Call, call};
use super::commands::{self, Scene};
use super::dice::{self, AGENTS, REPOSITORY, below, msg, one_in, owner, pick, rarely, sometimes};
use super::landed::OUTDATED_COMMIT;
use super::nature::sleep_ms;
use super::results;
use super::world::World;
use crate::kernel::landing::branch;
use crate::kernel::{Caller, State, terms};
use crate::proto::serve_turns_request::Settle;
use crate::proto::todo_change;
use crate::proto::*;

/// How often a host tries again when the branch has moved under it.
const LANDING_TRIES: usize = 4;

fn head(state: &State) -> String {
    branch::of(state).map(|branch| branch.head.clone()).unwrap_or_default()
}

/// The one that the goal is tied to.
fn repository(state: &State) -> &str {
    branch::of(state).map_or(REPOSITORY, |branch| &branch.repository)
}

/// A new commit on the branch's head, within the todo's write scopes.
fn change(state: &State, todo: &str) -> Change {
    let scope = state.get::<Todo>(todo).and_then(|todo| todo.writes.first());
    let path = scope.map_or("file".to_owned(), |scope| scope.replace('*', "a"));
    msg!(Change { repository: repository(state), commit: dice::commit(), parent: head(state), paths: [path] })
}

fn first_look(state: &State, host: &Caller) -> Call {
    let comparison = msg!(Comparison { head: dice::commit() });
    call!(host, ReportBranchRequest { checkout: dice::checkout(repository(state)), comparison })
}

/// The next step of some change, mostly.
pub fn changes(scene @ &Scene { state, .. }: &Scene) -> Call {
    if head(state).is_empty() {
        return first_look(state, &scene.host(pick(&AGENTS)));
    }
    let submitted = dice::open::<Submission>(state).filter(|_| !one_in(4));
    if let Some(moving) = submitted.as_ref().filter(|submission| submission.is_moving()) {
        return read_back(scene, moving);
    }
    let submitter = submitted.as_ref().and_then(|submission| state.get::<Turn>(&submission.turn)).cloned();
    let Some(turn) = submitter.clone().or_else(|| dice::open::<Turn>(state)) else { return commands::turns(scene) };
    let who = if one_in(8) { scene.acting(&turn.agent) } else { scene.host(&turn.agent) };
    let epoch = dice::epoch(turn.epoch);
    if let (Some(submission), Some(_)) = (submitted, submitter) {
        let attestation = dice::attestation(state, &turn.todo);
        let commit = &submission.commit;
        let call =
            call!(&who, PrepareLandingRequest { turn: &turn.id, epoch, commit, attestation: attestation.clone() });
        return call.holding(turn.work(), epoch).attesting(&attestation);
    }
    let mut change = Change { repository: dice::repository().into(), ..change(state, &turn.todo) };
    match below(12) {
        0 => change.paths.clear(),
        1 => change.paths.push("elsewhere".into()),
        2 => change.parent = dice::commit(),
        3 => change.is_on_branch = true,
        _ => {}
    }
    let result = turn.result.clone().unwrap_or_else(|| results::wild_of_kind(state, &turn, ResultKind::Completed));
    call!(&who, SubmitChangeRequest { turn: &turn.id, epoch, result, change }).holding(turn.work(), epoch)
}

fn read_back(scene: &Scene, moving: &Submission) -> Call {
    let lease = scene.state.get::<Lease>(&moving.todo);
    let who = lease.map_or_else(|| scene.acting(pick(&AGENTS)), |lease| scene.acting(&lease.agent));
    let epoch = lease.map_or(0, |lease| dice::epoch(lease.epoch()));
    let state = pick(&[EffectState::Committed, EffectState::Committed, EffectState::Absent, EffectState::Unknown]);
    call!(&who, ResolveEffectRequest { r#ref: Effect::landing_ref(&moving.commit), state, epoch })
}

/// What the owner does to a todo that is being worked on or landed.
pub fn steering(scene @ &Scene { state, .. }: &Scene) -> Call {
    let submitted = dice::open::<Submission>(state).map(|submission| submission.todo.clone());
    let Some(todo) = submitted.or_else(|| dice::open::<Turn>(state).map(|turn| turn.todo.clone())) else {
        return commands::turns(scene);
    };
    let holder = state.get::<Lease>(&todo);
    let spec = TodoSpec { id: todo.clone(), ..dice::work(state) };
    match (below(10), holder) {
        (0, _) => call!(&owner(), RevokeLeaseRequest { todo }),
        (1, _) => {
            let change = todo_change::Change::Block("wait".into());
            call!(&owner(), ChangeTodoRequest { change: msg!(TodoChange { todo, change }) })
        }
        (2, _) => {
            let gate = msg!(TodoSpec { title: "is it wanted?", gate: msg!(Gate { todos: [todo] }) });
            call!(&owner(), AddTodosRequest { todos: [gate] })
        }
        (3, Some(lease)) => {
            let fields = ["title".to_owned()];
            call!(&scene.host(&lease.agent), EditTodoRequest { todo: spec, fields, epoch: lease.epoch() })
        }
        _ => {
            let field = pick(&["title", "title", "title", "body", "check", "after", "needs", "writes"]);
            call!(&owner(), EditTodoRequest { todo: spec, fields: [field.to_owned()] })
        }
    }
}

/// What a host finds on the branch, and the owner's answer about what is missing there.
pub fn branches(scene @ &Scene { state, .. }: &Scene) -> Call {
    let known = branch::of(state).cloned().unwrap_or_default();
    if !known.question.is_empty() && one_in(3) {
        let verdict = pick(&[Verdict::Approve, Verdict::Reject]);
        return call!(&owner(), AnswerGateRequest { gate: known.question, verdict });
    }
    if state.head.verified + state.head.unverified == 0 && one_in(2) {
        return done_by_hand(state);
    }
    let who = if one_in(8) { scene.acting(pick(&AGENTS)) } else { scene.host(pick(&AGENTS)) };
    let checkout = dice::checkout(dice::repository());
    if one_in(4) {
        let receipt = dice::receipt(one_in(4));
        let base_check = msg!(BaseCheck { commit: known.head, receipt, cannot_run: rarely(|| "it needs make") });
        return call!(&who, ReportBranchRequest { checkout, base_check });
    }
    let back = if one_in(3) { None } else { fastrand::choice(known.lost) };
    let elsewhere = sometimes(3, || Some(dice::any_todo(state)));
    let moving = sometimes(2, || dice::open::<Submission>(state)).map(|submission| submission.todo.clone());
    let found: Vec<_> = [back, elsewhere, moving].into_iter().flatten().map(|todo| found(state, todo)).collect();
    let any_done = (0..3).map(|_| dice::done_todo(state)).filter(|id| state.todo(id).is_ok());
    let missing: Vec<_> = any_done.filter(|id| found.iter().all(|work| work.todo != *id)).collect();
    let known_head = if one_in(12) { dice::commit() } else { known.head };
    let comparison = Comparison { known_head, head: dice::commit(), found, missing };
    call!(&who, ReportBranchRequest { checkout, comparison })
}

/// The owner's own commit on the branch, which gives a short run some work to lose.
fn done_by_hand(state: &State) -> Call {
    let todo = dice::todo_that(state, |todo| state.index.standings.of(&todo.id) == Standing::Ready);
    let anchors = vec![Evidence::commit(&dice::commit())];
    let attestation = Attestation { repository: repository(state).into(), anchors, ..dice::attestation(state, &todo) };
    call!(&owner(), CompleteTodoRequest { fence: msg!(Fence { todo }), attestation: attestation.clone() })
        .attesting(&attestation)
}

fn found(state: &State, todo: String) -> FoundWork {
    let wording = match state.get::<Todo>(&todo) {
        Some(open) if !one_in(4) => terms::wording(&open.title, &state.body(open).unwrap()),
        _ => return FoundWork { todo, commit: OUTDATED_COMMIT.into(), wording: "another".into() },
    };
    let commit = state.get::<Submission>(&todo).map_or_else(dice::commit, |submission| submission.commit.clone());
    FoundWork { todo, commit, wording }
}

/// Lands a completion as a host does, and returns what to settle with. While faults strike, it may outlast its lease.
pub async fn land(world: &World, contract: &Contract, mut settle: Settle) -> Settle {
    let host = world.look(|state| dice::caller(state, Role::Host, &contract.agent));
    let turn = &contract.turn;
    let epoch = settle.epoch;
    if !contract.submitted_commit.is_empty() {
        settle.result = contract.recorded.clone();
    }
    let attestation = settle.attestation.clone().unwrap_or_default();
    for _ in 0..LANDING_TRIES {
        if world.look(head).is_empty() {
            world.deliver(&world.look(|state| first_look(state, &host))).await.ok();
        }
        let change = world.look(|state| change(state, &contract.todo));
        let commit = change.commit.clone();
        let submit = call!(&host, SubmitChangeRequest { turn, epoch, result: settle.result.clone(), change });
        if world.deliver(&submit.holding(&contract.todo, epoch)).await.is_err() {
            break;
        }
        dawdle(world).await;
        let prepare =
            call!(&host, PrepareLandingRequest { turn, epoch, commit: &commit, attestation: attestation.clone() });
        match world.deliver(&prepare.holding(&contract.todo, epoch).attesting(&attestation)).await {
            Err(refusal) if refusal.reason == Reason::NeedsRebase => continue,
            Ok(answer) if PrepareLandingResponse::decode(&*answer).unwrap().effect.is_some() => dawdle(world).await,
            Ok(_) | Err(_) => break,
        }
        let r#ref = Effect::landing_ref(&commit);
        world.deliver(&call!(&host, ResolveEffectRequest { r#ref, state: EffectState::Committed, epoch })).await.ok();
        break;
    }
    settle
}

async fn dawdle(world: &World) {
    if world.nature.is_rough() {
        sleep_ms(pick(&[0, 0, 10, 10, 100, 1_200])).await;
    }
}
