//! Three daemons and 64 agents work one goal while daemons are killed and frozen and the database crashes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;
use rota::proto::{AddTodosRequest, EventKind, GetStatusRequest, LogEntry, TodoSpec, TurnState, WatchLogRequest};
use tokio::task::{JoinSet, block_in_place};
use tokio::time::sleep;

use super::*;
use crate::harness::Signal;
use crate::harness::client::whole_log;

const AGENTS: usize = 64;
/// Keeps the test from taking the whole machine.
const THINK: Duration = Duration::from_millis(100);

/// All that clients were told.
#[derive(Default)]
struct Told {
    /// By agent: each settled turn's todo and position.
    settled: BTreeMap<usize, Vec<(String, u64)>>,
    /// Each added todo and its position.
    added: Vec<(String, u64)>,
    logs: [Vec<LogEntry>; 3],
    stopping: bool,
}

type Shared = Arc<Mutex<Told>>;

async fn work(client: Client, agent: usize, told: Shared) {
    let mut stream = serve(&client, &format!("agent-{agent}"));
    let mut held = contract(&mut stream).await;
    loop {
        sleep(THINK).await;
        let successors = vec![TodoSpec { title: format!("After {}", held.todo), ..TodoSpec::default() }];
        let last = told.lock().stopping;
        stream.settle(Settle { last, ..settlement(&held, TurnResult { successors, ..completed() }) });
        let answer = stream.next().await.unwrap();
        let settled = answer.settlement.unwrap_or_else(|| panic!("{:?}", answer.refusal));
        assert_eq!(settled.state(), TurnState::Settled);
        told.lock().settled.entry(agent).or_default().push((held.todo, settled.position));
        held = match answer.contract {
            _ if last => return,
            Some(next) => next,
            None => contract(&mut stream).await,
        };
    }
}

/// A todo that is added twice is refused, so this also shows that a retry runs once.
async fn add(client: Client, name: usize, told: Shared) {
    for number in (0..).take_while(|_| !told.lock().stopping) {
        let id = format!("added-{name}-{number}");
        let todos = vec![TodoSpec { id: id.clone(), title: id.clone(), ..TodoSpec::default() }];
        let added = client.call(AddTodosRequest { goal: GOAL.into(), todos, ..Default::default() }).await.unwrap();
        told.lock().added.push((id, added.receipt.unwrap().position));
        sleep(THINK).await;
    }
}

async fn watch(client: Client, watcher: usize, told: Shared) {
    let mut log = client.watch(WatchLogRequest { goal: GOAL.into(), after: None });
    loop {
        let entries = log.next().await.unwrap().entries;
        told.lock().logs[watcher].extend(entries);
    }
}

/// Waits until every agent has settled a turn that it began after this call.
async fn all_work(told: &Shared, workers: &mut JoinSet<()>, when: &str) {
    let counts = || (0..AGENTS).map(|agent| told.lock().settled.get(&agent).map_or(0, Vec::len)).collect::<Vec<_>>();
    let (began, before) = (Instant::now(), counts());
    until(async || {
        assert!(workers.try_join_next().is_none(), "a client failed {when}");
        counts().iter().zip(&before).all(|(now, before)| *now >= before + 2)
    })
    .await;
    println!("every agent was working {:.1?} {when}", began.elapsed());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn nothing_is_lost_or_repeated_whatever_fails() {
    let (mut database, mut daemons) = block_in_place(team::<3>);
    let each = |line: fn(usize) -> String| (0..AGENTS).map(line).collect::<String>();
    let agents = each(|number| format!("[[agent]]\nid = 'agent-{number}'\n"));
    let todos = each(|number| format!("[[todo]]\nid = 'first-{number}'\ntitle = 'Start {number}'\n"));
    daemons[0].apply(&format!("{}\n{agents}{todos}", PLAN.trim().lines().next().unwrap())).ok();

    let (told, mut workers, mut watchers) = (Shared::default(), JoinSet::new(), JoinSet::new());
    let from = |first: usize| client(daemons.iter().cycle().skip(first).take(3));
    for first in 0..3 {
        workers.spawn(add(from(first), first, told.clone()));
        watchers.spawn(watch(from(first), first, told.clone()));
    }
    for agent in 0..AGENTS {
        workers.spawn(work(from(agent), agent, told.clone()));
    }
    all_work(&told, &mut workers, "after the start").await;

    // Clients move on to the next daemon, so in this order each fault meets some.
    block_in_place(|| daemons[0].kill());
    all_work(&told, &mut workers, "after a daemon was killed").await;
    block_in_place(|| daemons[0].restart());
    daemons[1].signal(Signal::STOP);
    all_work(&told, &mut workers, "after a daemon froze").await;
    daemons[1].signal(Signal::CONT);
    all_work(&told, &mut workers, "after it thawed").await;
    block_in_place(|| database.restart());
    all_work(&told, &mut workers, "after the database had crashed and restarted").await;
    daemons.iter_mut().for_each(|daemon| daemon.signal(Signal::KILL));
    block_in_place(|| daemons.iter_mut().for_each(Daemon::restart));
    all_work(&told, &mut workers, "after every daemon had been killed and restarted").await;

    told.lock().stopping = true;
    soon(workers.join_all()).await;
    let log = whole_log(&client([&daemons[0]]), GOAL).await;
    until(async || told.lock().logs.iter().all(|seen| seen.last() == log.last())).await;
    let turns = check(&told.lock(), &log);
    for daemon in &daemons {
        let status = client([daemon]).call(GetStatusRequest { goal: GOAL.into() }).await.unwrap();
        assert_eq!(status.spend.unwrap().lifetime.unwrap().turns, turns as u64);
    }
}

/// Returns the number of turns.
fn check(told: &Told, log: &[LogEntry]) -> usize {
    assert!(told.logs.iter().all(|seen| seen == log), "a stream had a gap");
    let logged = |kind: EventKind| {
        let events = log.iter().flat_map(|entry| entry.events.iter().map(|event| (event, entry.position)));
        events.filter(|(event, _)| event.kind() == kind).map(|(event, at)| (event.todo.clone(), at)).collect::<Vec<_>>()
    };
    let (mut completed, mut settled) =
        (logged(EventKind::TodoCompleted), told.settled.values().flatten().cloned().collect::<Vec<_>>());
    completed.sort();
    settled.sort();
    assert!(completed.windows(2).all(|pair| pair[0].0 != pair[1].0), "a todo was completed twice");
    assert!(completed == settled, "{} were completed, and {} acknowledged", completed.len(), settled.len());
    let added = BTreeSet::from_iter(logged(EventKind::TodoAdded));
    assert!(told.added.iter().all(|todo| added.contains(todo)), "an added todo was lost");
    settled.len()
}
