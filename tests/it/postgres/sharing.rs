//! Any daemon answers as if it were the only one.

use rota::proto::*;
use serde_json::Value;
use tokio::task::JoinSet;

use super::*;
use crate::harness::Signal;

fn add(id: &str) -> AddTodosRequest {
    let todo = TodoSpec { id: id.into(), title: format!("Do {id}"), ..TodoSpec::default() };
    AddTodosRequest { goal: GOAL.into(), todos: vec![todo], ..Default::default() }
}

#[tokio::test]
async fn reads_and_refusals_are_never_stale() {
    let (_database, daemons) = team::<3>();
    let clients = daemons.each_ref().map(|daemon| client([daemon]));
    for round in 0..30 {
        let ([first, second, third], todo) = ([0, 1, 2].map(|next| &clients[(round + next) % 3]), format!("n{round}"));
        first.call(add(&todo)).await.unwrap();
        second.call(GetTodoRequest { goal: GOAL.into(), todo: todo.clone() }).await.unwrap();
        let acquire = AcquireLeaseRequest { goal: GOAL.into(), agent: "bob".into(), todo, ..Default::default() };
        let fence = third.call(acquire.clone()).await.unwrap().lease.unwrap().fence;
        assert_eq!(first.call(acquire.clone()).await.unwrap_err().reason, Reason::LeaseHeld);
        second.call(ReleaseLeaseRequest { goal: GOAL.into(), fence, ..Default::default() }).await.unwrap();
        first.call(acquire).await.unwrap();
    }
}

#[tokio::test]
async fn a_goal_is_known_everywhere_once_it_is_created() {
    let (_database, [a, b, c]) = team();
    let (a, b, c) = (client([&a]), client([&b]), client([&c]));
    for number in 1..20 {
        let id = format!("goal-{number}");
        let status = GetStatusRequest { goal: id.clone() };
        assert_eq!(b.call(status.clone()).await.unwrap_err().reason, Reason::NotFound);
        let goal = Some(Goal { id, objective: "Exist.".into(), ..Goal::default() });
        a.call(ApplyPlanRequest { plan: Some(Plan { goal, ..Plan::default() }), ..Default::default() }).await.unwrap();
        let (status, goals) = tokio::join!(b.call(status), c.list(ListGoalsRequest::default()));
        assert!(status.is_ok());
        assert_eq!(goals.unwrap().len(), number + 1);
    }
}

#[tokio::test]
async fn a_token_works_everywhere_until_the_moment_it_is_revoked() {
    let (_database, [a, b]) = team();
    let owner = client([&a]);
    for _ in 0..10 {
        let issued = owner.call(IssueTokenRequest { role: Role::Reader.into(), ..Default::default() }).await.unwrap();
        let reader = b.client(Some(&issued.secret));
        let mut log = reader.watch(WatchLogRequest { goal: GOAL.into(), after: None });
        soon(log.next()).await.unwrap();
        owner.call(RevokeTokenRequest { id: issued.token.unwrap().id, ..Default::default() }).await.unwrap();
        let refusal = reader.call(GetStatusRequest { goal: GOAL.into() }).await.unwrap_err();
        assert_eq!(refusal.reason, Reason::Unauthenticated);
        assert_eq!(soon(log.next()).await.unwrap_err().reason, Reason::Unauthenticated);
    }
    b.rota_as(&a.owner_token(), "token list").ok();
}

#[tokio::test]
async fn an_operation_sent_to_every_daemon_at_once_runs_once() {
    let (_database, daemons) = team::<3>();
    let [a, b, c] = daemons.each_ref().map(|daemon| client([daemon]));
    for round in 0..40 {
        let operation_id = if round % 2 == 0 { uuid::Uuid::now_v7().to_string() } else { format!("op-{round}") };
        let request = AddTodosRequest { operation_id, ..add(&format!("n{round}")) };
        let answers = tokio::try_join!(a.call(request.clone()), b.call(request.clone()), c.call(request)).unwrap();
        assert!(answers.0 == answers.1 && answers.1 == answers.2, "{answers:?}");
    }
}

#[tokio::test]
async fn a_daemon_gets_its_turn_at_a_goal_that_others_write_without_pause() {
    let (_database, daemons) = team::<3>();
    let [a, b, c] = daemons.each_ref().map(|daemon| client([daemon]));
    let acquire =
        AcquireLeaseRequest { goal: GOAL.into(), agent: "bob".into(), todo: "a".into(), ..Default::default() };
    let fence = a.call(acquire).await.unwrap().lease.unwrap().fence;
    let mut busy = JoinSet::new();
    for client in [a, b].into_iter().cycle().take(16) {
        let renew = RenewLeaseRequest { goal: GOAL.into(), fence: fence.clone(), ttl: None };
        busy.spawn(async move { while client.call(renew.clone()).await.is_ok() {} });
    }
    for number in 0..20 {
        soon(c.call(add(&format!("n{number}")))).await.unwrap();
    }
    assert!(busy.try_join_next().is_none(), "a renewal was refused");
}

#[test]
fn the_command_line_fails_over_from_a_dead_daemon_and_a_frozen_one() {
    let (_database, [mut dead, mut frozen, well]) = team();
    let line = format!("--addr {},{},{} todo add Third", dead.address(), frozen.address(), well.address());
    dead.kill();
    frozen.signal(Signal::STOP);
    dead.rota_as(&dead.owner_token(), &line).ok();
    assert_eq!(well.rota("todo list").ok().matches("Third").count(), 1);
    well.rota_as("any", "--addr 127.0.0.1:1,nonsense status").refused("\"nonsense\" is not HOST:PORT");
}

/// Blanks what differs from run to run: times, random ids, and what is derived from them.
fn steady(value: &mut Value) {
    match value {
        Value::String(text) if text.len() >= 20 && text.ends_with('Z') => text.clear(),
        Value::Array(items) => items.iter_mut().for_each(steady),
        Value::Object(fields) => {
            if fields.remove("resetToken").is_some() {
                fields.remove("id");
            }
            fields.retain(|name, _| !["incarnation", "digest", "actor", "operationId"].contains(&name.as_str()));
            fields.values_mut().for_each(steady);
        }
        _ => {}
    }
}

#[test]
fn the_same_commands_give_the_same_projections_on_each_store() {
    const SETTLE: &str = "--kind completed --summary Done --evidence commit:abc --no-followup Last --tokens 100";
    let commands = [
        "todo add Third --id c --after b",
        "turn begin --agent alice --id t1",
        "lease acquire a --agent bob",
        &format!("turn settle t1 --agent alice {SETTLE}"),
        &format!("turn settle t1 --agent alice {SETTLE}"),
        "todo reopen a",
        "turn begin --agent bob --id t2",
        "lease revoke b",
        "todo add Fourth --op once",
        "todo add Fifth --op once",
        "agent add carol",
        "turn begin --agent carol --id t3",
        &format!("turn settle t3 --agent carol {SETTLE}"),
        "goal stop",
        "goal delete",
    ];
    let views = ["status", "todo list", "todo list --status done", "lease list", "agent list", "turn show t1", "log"];
    let (_database, shared) = team::<3>();
    let alone = Daemon::with_flags("--listen 127.0.0.1:0");
    alone.apply(PLAN).ok();
    let (mut turns, token) = (shared.iter().cycle(), shared[0].owner_token());
    let mut compare = |line: &str| {
        let line = format!("--json --goal g {line}");
        let [here, there] = [alone.rota(&line), turns.next().unwrap().rota_as(&token, &line)].map(|run| {
            assert_ne!(run.code, Some(2), "{}", run.stderr);
            let mut values = serde_json::Deserializer::from_str(&run.stdout).into_iter::<Value>().flatten().collect();
            steady(&mut values);
            (run.code, values)
        });
        assert_eq!(here, there, "{line}");
    };
    for command in commands {
        compare(command);
        views.into_iter().for_each(&mut compare);
    }
}
