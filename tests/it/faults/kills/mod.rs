//! Clients race while real daemons are killed and frozen. What they were told must be linearizable, must match the log
//! and every stream of it, and must be told again to a retry.

mod clients;
mod cluster;
mod model;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use parking_lot::Mutex;
use tokio::task::JoinSet;

use self::clients::{Caller, RACING, SLOTS, Sent, TOKENS_PER_TURN, Told, contested};
use self::cluster::Cluster;
use self::model::{Operation, Step};
use super::*;
use crate::harness::client::whole_log;

const RACERS: usize = 6;
const HOSTS: usize = 3;
/// Each round has a goal of its own, so that a long run is checked as it goes.
const KILLS_PER_ROUND: usize = 25;
const ANSWERS_BETWEEN_FAULTS: usize = 20;
/// The checker's cost is quadratic, and a history stays valid without some of its reads.
const LOOKS_PER_TODO: usize = 150;

fn plan(goal: &str) -> ApplyPlanRequest {
    let agent =
        |id: String, capabilities: Vec<String>| msg!(Agent { id, host: msg!(Host { worker: true, capabilities }) });
    let racers = (0..RACERS).map(|number| agent(format!("racer-{number}"), vec![RACING.into()]));
    let hosts = (0..HOSTS).map(|number| agent(format!("host-{number}"), Vec::new()));
    let first = (0..HOSTS).map(|number| msg!(TodoSpec { id: format!("first-{number}"), title: "Start" }));
    let todos: Vec<_> = (0..SLOTS).map(|slot| contested(slot, 0)).chain(first).collect();
    let (budget, policy) = (msg!(Budget { turns: 1_000_000_u64 }), msg!(Policy { abandoned_turns: 1_000_u32 }));
    let goal = msg!(Goal { id: goal, objective: "Survive.", budget, policy });
    msg!(ApplyPlanRequest { plan: msg!(Plan { goal, agents: Vec::from_iter(racers.chain(hosts)), todos }) })
}

/// Gives the goal's log, and how many answers were checked.
fn round(cluster: &mut Cluster, goal: &str, kills: usize, rng: &mut Rng) -> (Vec<LogEntry>, usize) {
    let (told, _runtime) = (Arc::<Mutex<Told>>::default(), RUNTIME.enter());
    // A daemon knows a shared store's time only to within the round trip of a beat.
    let skew = Duration::from_millis(if cluster.is_shared() { 1_000 } else { 5 });
    let caller = |kind: &str, number: usize| {
        let (client, agent) = (cluster.client(number), format!("{kind}-{number}"));
        Caller { client, goal: goal.to_owned(), agent, skew, told: told.clone() }
    };
    let owner = caller("owner", 0);
    block_on(owner.client.call(plan(goal))).unwrap();
    let racers = (0..RACERS).map(|number| caller("racer", number).race(rng.fork()));
    let mut workers: JoinSet<()> = racers.collect();
    (0..HOSTS).for_each(|number| drop(workers.spawn(caller("host", number).serve_turns())));
    let _readers: JoinSet<()> = (0..2).map(|number| caller("reader", number).watch(number)).collect();

    while cluster.kills < kills {
        let answers = told.lock().answers;
        wait_until(|| {
            assert!(workers.try_join_next().is_none(), "a client failed");
            told.lock().answers >= answers + ANSWERS_BETWEEN_FAULTS
        });
        // Now and then, for long enough that a checkpoint begins.
        std::thread::sleep(Duration::from_millis(if rng.u8(..12) == 0 { rng.u64(900..1_100) } else { rng.u64(..150) }));
        cluster.strike(rng);
    }
    told.lock().is_stopping = true;
    block_on(workers.join_all());
    block_on(std::mem::take(&mut cluster.compactions).join_all());
    close(&owner);
    let log = block_on(whole_log(&owner.client, goal));
    wait_until(|| told.lock().logs.iter().all(|seen| seen.last() == log.last()));

    let mut told = std::mem::take(&mut *told.lock());
    assert!(told.logs.iter().all(|seen| *seen == log), "a stream has a gap, a repeat or another order");
    send_again(&mut told);
    assert!(block_on(whole_log(&owner.client, goal)) == log, "a retry ran again");
    check_todos(&told, rng);
    check_log(&told, &log, block_on(owner.client.call(msg!(GetStatusRequest { goal }))).unwrap());
    (log, told.answers)
}

/// Reads every todo for the last time. Then it stops the goal and ends its leases, so that no refused call would now succeed.
fn close(owner: &Caller) {
    let (goal, todos) = (&owner.goal, Vec::from_iter(owner.told.lock().by_todo.keys().cloned()));
    for todo in todos {
        block_on(owner.look(&msg!(Fence { todo })));
    }
    block_on(owner.client.call(msg!(UpdateGoalRequest { goal, state: GoalState::Stopped }))).unwrap();
    for lease in block_on(owner.client.list(msg!(ListLeasesRequest { goal }))).unwrap() {
        // It may have run out just now.
        block_on(owner.client.call(msg!(RevokeLeaseRequest { goal, todo: lease.fence.unwrap().todo }))).ok();
    }
}

fn send_again(told: &mut Told) {
    for Sent { todo, called, response, again } in std::mem::take(&mut told.sent) {
        match (response, block_on(again)) {
            // A refusal leaves no receipt, so a copy that a frozen daemon held can still run after its retry was refused.
            (None, Some((_, step))) => {
                println!("{step:?} on {todo} ran after a retry of it had been refused");
                told.by_todo.entry(todo).or_default().push(Operation { called, returned: Instant::now(), step });
            }
            (first, again) => assert_eq!(first, again.map(|again| again.0), "a retry on {todo} had another answer"),
        }
    }
}

fn check_todos(told: &Told, rng: &mut Rng) {
    for (todo, operations) in &told.by_todo {
        let (mut looks, mut kept): (Vec<Operation>, Vec<_>) = operations.iter().partition(|it| it.step.only_looks());
        kept.extend(looks.pop());
        kept.extend(rng.choose_multiple(looks, LOOKS_PER_TODO));
        kept.sort_by_key(|operation| operation.called);
        assert!(model::is_linearizable(&kept), "the history of {todo} is not linearizable: {kept:#?}");
    }
}

/// The log and the spend hold all that was acknowledged, once, and nothing else.
fn check_log(told: &Told, log: &[LogEntry], status: GetStatusResponse) {
    assert!(log.is_sorted_by(|a, b| a.position < b.position));
    let logged = |kinds: &[EventKind]| {
        let events = log.iter().flat_map(|entry| entry.events.iter().map(|event| (event, entry.position)));
        Vec::from_iter(events.filter(|(event, _)| kinds.contains(&event.kind())))
    };
    let steps = || told.by_todo.iter().flat_map(|(todo, all)| all.iter().map(move |operation| (todo, operation.step)));
    let granted = steps().filter_map(|(todo, step)| match step {
        Step::Took { epoch, .. } | Step::Transferred { epoch, .. } => Some((epoch, todo)),
        _ => None,
    });
    let grants = logged(&[EventKind::LeaseAcquired, EventKind::TurnBegun]);
    assert_eq!(Vec::from_iter(grants.iter().map(|(event, _)| (event.epoch, &event.todo))), sorted(granted));

    let finished = steps().filter_map(|(todo, step)| matches!(step, Step::Finished(_)).then_some(todo));
    assert_eq!(sorted(logged(&[EventKind::TodoCompleted]).iter().map(|(event, _)| &event.todo)), sorted(finished));
    let settled = logged(&[EventKind::TurnSettled]);
    assert_eq!(Vec::from_iter(settled.iter().map(|(_, position)| *position)), sorted(told.settled.iter().copied()));
    assert_eq!(BTreeSet::from_iter(settled.iter().map(|(event, _)| &event.turn)).len(), settled.len());
    let spent = status.spend.unwrap().lifetime.unwrap();
    assert_eq!(spent.turns, settled.len() as u64);
    assert!(spent.tokens >= spent.turns * TOKENS_PER_TURN);
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items
}

fn survive(mut cluster: Cluster) {
    let (kills, seed) = (setting("ROTA_KILLS").unwrap_or(12) as usize, seeds(1).next().unwrap());
    println!("ROTA_SEED={seed}");
    let (mut rng, mut logs, mut answers) = (Rng::with_seed(seed), Vec::new(), 0);
    while cluster.kills < kills {
        let (goal, until) = (format!("round-{}", logs.len()), kills.min(cluster.kills + KILLS_PER_ROUND));
        let (log, checked) = round(&mut cluster, &goal, until, &mut rng);
        logs.push((goal, log));
        answers += checked;
        println!("{} kills, {} freezes, {answers} answers checked", cluster.kills, cluster.freezes);
    }
    assert_eq!(block_on(cluster.client(0).call(VerifyStoreRequest {})).unwrap().faults, [""; 0]);
    for (goal, log) in logs {
        assert!(block_on(whole_log(&cluster.client(0), &goal)) == log, "later faults changed the log of {goal}");
    }
}

#[test]
fn nothing_is_lost_or_doubled_on_the_embedded_store() {
    survive(Cluster::embedded());
}

#[test]
fn nothing_is_lost_or_doubled_on_postgres() {
    survive(Cluster::on_postgres());
}
