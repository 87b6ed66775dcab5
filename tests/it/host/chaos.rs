//! A whole plan, with everything killed at random.

use std::collections::HashMap;
use std::fmt::Write;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::*;
use crate::harness::{Process, Signal};

const TODOS: usize = 500;
const RUNNERS: usize = 8;

/// Kills come by progress and not by the clock, so that a slow machine gets as many as a fast one.
const TODOS_BETWEEN_KILLS: usize = 8;
const STALL: Duration = Duration::from_secs(120);

/// Notes any todo that starts before its predecessors are done, and leaves a grandchild behind.
const WORKER: &str = r#"sleep 100 &
    for first in $(cat "after/$ROTA_TODO"); do test -f "done/$first" || echo "$ROTA_TODO" >>early; done
    touch "done/$ROTA_TODO"; echo '{"usage": {"tokens": 1}}' >"$ROTA_RESULT""#;

fn graph(daemon: &Daemon, random: &mut fastrand::Rng) -> Vec<Vec<String>> {
    let mut plan = "[goal]\nid = 'g'\nobjective = 'Survive.'\ncheck = 'proof'\n\
        policy = { abandoned_turns = 100, todo_turns = 100 }\n[checks]\nproof = 'test -f done/$ROTA_TODO'\n"
        .to_owned();
    (0..RUNNERS).for_each(|agent| writeln!(plan, "[[agent]]\nid = 'a{agent}'\nplans = false").unwrap());
    ["after", "done"].iter().for_each(|dir| fs::create_dir(daemon.work().join(dir)).unwrap());
    let mut graph = Vec::new();
    for index in 0..TODOS {
        let count = random.usize(..4);
        let after: Vec<_> = random.choose_multiple(0..index, count).iter().map(|first| format!("n{first}")).collect();
        writeln!(plan, "[[todo]]\nid = 'n{index}'\ntitle = 'Node {index}'\nafter = {after:?}").unwrap();
        daemon.write(&format!("after/n{index}"), after.join(" "));
        graph.push(after);
    }
    daemon.apply(&plan).ok();
    graph
}

/// Gives how often a runner and the daemon were killed.
fn run_under_fire(daemon: &mut Daemon, random: &mut fastrand::Rng) -> (usize, usize) {
    let start = |daemon: &Daemon, agent| {
        let mut runner = daemon.command(&run(&format!("--goal g --agent a{agent} --until-idle --ttl 1s"), WORKER));
        // A runner that is killed between two steps may leave its scratch directory.
        Process::spawn(runner.env("TMPDIR", daemon.home()))
    };
    let mut runners: Vec<Process> = (0..RUNNERS).map(|agent| start(daemon, agent)).collect();
    let (mut runner_kills, mut daemon_kills) = (0, 0);
    let (mut done_at_last_kill, mut last_kill) = (0, Instant::now());
    while done_at_last_kill + TODOS_BETWEEN_KILLS <= TODOS {
        sleep(Duration::from_millis(random.u64(1..20)));
        assert!(last_kill.elapsed() < STALL, "the team stalled:\n{}", daemon.rota("status").ok());
        // One that was starting up when the daemon died has exited, and a supervisor would start it again.
        for (agent, runner) in runners.iter_mut().enumerate() {
            if runner.exited().is_some_and(|status| !status.success()) {
                assert!(runner.stderr().contains("UNAVAILABLE"), "{}", runner.stderr());
                *runner = start(daemon, agent);
            }
        }
        if fs::read_dir(daemon.work().join("done")).unwrap().count() < done_at_last_kill + TODOS_BETWEEN_KILLS {
            continue;
        }
        (done_at_last_kill, last_kill) = (done_at_last_kill + TODOS_BETWEEN_KILLS, Instant::now());
        if (runner_kills + daemon_kills) % 5 == 4 {
            daemon.restart();
            daemon_kills += 1;
        } else {
            let agent = random.usize(..RUNNERS);
            runners[agent].signal(Signal::KILL);
            runners[agent] = start(daemon, agent);
            runner_kills += 1;
        }
    }
    for runner in &mut runners {
        let run = runner.wait();
        assert!(run.code == Some(0) || run.stderr.contains("UNAVAILABLE"), "{run:?}");
    }
    (runner_kills, daemon_kills)
}

#[test]
fn eight_runners_finish_500_todos_exactly_once_while_they_and_the_daemon_are_killed() {
    let seed = fastrand::u64(..);
    println!("seed {seed}");
    let (mut daemon, mut random) = (Daemon::start(), fastrand::Rng::with_seed(seed));
    let graph = graph(&daemon, &mut random);
    let (runner_kills, daemon_kills) = run_under_fire(&mut daemon, &mut random);

    let (mut completed, mut first_begun, mut abandoned) = (HashMap::new(), HashMap::new(), 0);
    for line in daemon.rota("log --json").ok().lines() {
        let entry: Value = serde_json::from_str(line).unwrap();
        for event in entry["events"].as_array().unwrap() {
            // One commit may complete a todo and begin its dependant, so the order is that of the events.
            let (todo, order) = (text(&event["todo"]).to_owned(), completed.len());
            match text(&event["kind"]) {
                "EVENT_KIND_TODO_COMPLETED" => assert!(completed.insert(todo, order).is_none(), "twice: {event}"),
                "EVENT_KIND_TURN_BEGUN" => _ = first_begun.entry(todo).or_insert(order),
                "EVENT_KIND_TURN_ABANDONED" => abandoned += 1,
                _ => {}
            }
        }
    }
    println!("{runner_kills} runners and {daemon_kills} daemons were killed, and {abandoned} turns abandoned");
    assert!(completed.len() == TODOS && abandoned > 0);
    for (index, after) in graph.iter().enumerate() {
        assert!(after.iter().all(|first| completed[first] < first_begun[&format!("n{index}")]), "n{index} began early");
    }
    assert_eq!(daemon.read("early"), "");

    for todo in daemon.json("todo list")["todos"].as_array().unwrap() {
        assert!(number(&todo["spent"]["turns"]) == 1 && todo["closing"]["verified"] == true, "{todo}");
    }
    let spend = &daemon.json("status")["spend"];
    assert_eq!((number(&spend["lifetime"]["turns"]), number(&spend["reserved"]["turns"])), (TODOS as u64, 0));
    assert!(has_no_lease(&daemon));
    wait_until(|| processes_in(&daemon) == [daemon.process.pid().to_string()]);
}
