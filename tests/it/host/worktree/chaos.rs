//! Four agents and forty todos, with a runner killed or frozen at each moment that matters.

use std::fmt::Write;

use super::*;

const TODOS: usize = 40;
const AGENTS: usize = 4;

/// It drops any draft, so only landing a todo twice would show. The first four wait for each other, so that they are
/// sure to conflict.
const WORKER: &str = r#"git reset -q --hard; git clean -qfd
    for first in $(cat after/$ROTA_TODO); do test -f done/$first || echo $ROTA_TODO >>~/early; done
    touch ~/begun/$ROTA_TODO; until test $(ls ~/begun | wc -l) -ge 4; do sleep 0.01; done
    case $ROTA_REPAIR in *conflicts*) echo $ROTA_TODO >>~/conflicts; esac
    mkdir -p done; echo $ROTA_TODO >>done/$ROTA_TODO; echo $ROTA_TODO >>list"#;

/// Passes only on a tree that is whole, and notes which it passed on. It holds the team back at `~/limit` todos, so that
/// every fault gets its turn however slow the test's own thread is.
const CHECK: &str = r#"test -e list || exit 0
    until test $(wc -l <list) -le $(cat ~/limit) || ! test -d ~/begun; do sleep 0.01; done
    test "$(sort list)" = "$(cat done/* | sort)" && git rev-parse HEAD >>~/passed"#;

/// Each is given once this many todos have landed.
const FAULTS: [(usize, &str); 7] = [
    (4, "kill-before"),
    (8, "kill-after"),
    (12, "freeze"),
    (18, "kill-before-late"),
    (22, "kill-after-late"),
    (26, "kill-locked"),
    (30, "freeze-locked"),
];

fn team() -> Daemon {
    let mut plan = format!(
        "[goal]\nid = 'g'\nobjective = 'Land it all.'\ncheck = 'proof'\n\
        policy = {{ retry_delay = '10ms', stalled_turns = 50, abandoned_turns = 50 }}\n[checks]\nproof = '''{CHECK}'''\n"
    );
    (0..AGENTS).for_each(|agent| writeln!(plan, "[[agent]]\nid = 'a{agent}'\nplans = false").unwrap());
    let mut files = Vec::new();
    for index in 0..TODOS {
        let after: Vec<_> = index.checked_sub(7).map(|first| format!("n{first}")).into_iter().collect();
        writeln!(plan, "[[todo]]\nid = 'n{index}'\ntitle = 'Node {index}'\nafter = {after:?}").unwrap();
        files.push((format!("after/n{index}"), after.concat()));
    }
    let daemon = repository(&plan, &files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    fs::create_dir(daemon.home().join("begun")).unwrap();
    daemon
}

fn events(daemon: &Daemon, kind: &str) -> Vec<Value> {
    let entries = daemon.rota("log --json").ok();
    let entries = entries.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let events = entries.flat_map(|entry| entry["events"].as_array().unwrap().clone());
    events.filter(|event| event["kind"] == format!("EVENT_KIND_{kind}")).collect()
}

/// The todo that an agent holds.
fn held_by(daemon: &Daemon, agent: usize) -> Option<String> {
    let leases = daemon.json("lease list");
    let lease = leases["leases"].as_array()?.iter().find(|lease| lease["agent"] == format!("a{agent}"))?;
    Some(text(&lease["fence"]["todo"]).to_owned())
}

#[test]
fn four_agents_land_40_todos_exactly_once_while_runners_are_killed_and_frozen() {
    let daemon = team();
    let checkout = git(&daemon, "rev-parse HEAD");
    let runner = |agent| start(&daemon, &format!("--agent a{agent} --until-idle --ttl 3s"), WORKER);
    let allow = |todos: usize| fs::write(daemon.home().join("limit"), todos.to_string()).unwrap();
    allow(FAULTS[0].0);
    let mut runners: Vec<Process> = (0..AGENTS).map(runner).collect();
    wait_until(|| daemon.work().join(".git/refs/heads/rota/g").exists());
    for (after, fault) in FAULTS {
        allow(after);
        wait_until(|| landed(&daemon).len() >= after);
        order(&daemon, fault);
        allow(after + 3);
        wait_for_note(&daemon, &format!("taken/{fault}"));
        let pid = note(&daemon, &format!("taken/{fault}"));
        let agent = runners.iter().position(|runner| runner.pid().to_string() == pid.trim()).unwrap();
        if fault.starts_with("freeze") {
            wait_until(|| held_by(&daemon, agent).is_none());
            let prepared = events(&daemon, "EFFECT_PREPARED");
            let its = prepared.iter().rfind(|event| event["agent"] == format!("a{agent}")).unwrap();
            let resolved = format!("{} is absent", text(&its["detail"]));
            wait_until(|| events(&daemon, "EFFECT_RESOLVED").iter().any(|event| event["detail"] == resolved));
            fs::write(daemon.home().join("thaw"), "").unwrap();
            wait_for_note(&daemon, "late");
            assert_ne!(note(&daemon, "late"), "0\n");
            runners[agent].signal(Signal::CONT);
            continue;
        }
        runners[agent].wait();
        // One that comes back at once adopts its own turn. Otherwise the todo passes to whoever is free.
        if fault.ends_with("late") {
            wait_until(|| held_by(&daemon, agent).is_none());
        }
        runners[agent] = runner(agent);
    }
    allow(TODOS);
    runners.iter_mut().for_each(|runner| _ = runner.wait().ok());

    let mut all: Vec<_> = (0..TODOS).map(|index| format!("n{index}")).collect();
    let mut commits = landed(&daemon);
    assert_eq!(git(&daemon, "show rota/g:list").lines().collect::<Vec<_>>(), commits);
    all.sort();
    commits.sort();
    assert_eq!(commits, all);
    let passed = note(&daemon, "passed");
    let heads = git(&daemon, "rev-list main..rota/g");
    assert!(heads.lines().count() == TODOS && heads.lines().all(|head| passed.contains(head)));
    assert_eq!(git(&daemon, "reflog rota/g").lines().count(), 1 + TODOS, "the branch moved once for each");
    for todo in daemon.json("todo list")["todos"].as_array().unwrap() {
        assert!(todo["closing"]["verified"] == true && heads.contains(text(&todo["closing"]["evidence"][0]["ref"])));
    }
    assert!(note(&daemon, "conflicts").lines().count() >= 3);
    assert_eq!(note(&daemon, "early"), "");
    assert_eq!((git(&daemon, "rev-parse HEAD"), git(&daemon, "status --porcelain")), (checkout, String::new()));
    git(&daemon, "fsck --no-dangling");
}
