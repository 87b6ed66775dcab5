//! A command that a message, a contract or the status suggests works as printed.

use std::collections::BTreeSet;

use crate::harness::Daemon;

const PLAN: &str = r#"
goal = { id = "g", objective = "Ship it." }
agent = [{ id = "alice" }, { id = "bob" }]
todo = [{ id = "a", title = "First" }, { id = "b", title = "Second", after = ["a"] }]
"#;

const BEGIN: &str = "turn begin --agent alice --id t1";
const REORDER: &str = "amend propose --agent alice --reorder a=p0 --changed C --evidence E";

/// Each is a series of commands, of which the last suggests something.
const SITUATIONS: &[&[&str]] = &[
    &["goal show nothing"],
    &["todo show nothing"],
    &["turn next --agent nobody"],
    &["gate approve nothing"],
    &["token revoke nothing"],
    &["goal delete"],
    &["goal stop", "status"],
    &["goal stop", "lease acquire a --agent alice"],
    &["goal stop", "turn next --agent alice"],
    &["gate open Sure? --todo a", "turn begin --agent alice"],
    &["turn show nothing"],
    &["lease revoke a"],
    &["lease acquire a --agent alice", "goal stop", "goal delete"],
    &[BEGIN, "todo done a --epoch 1 --evidence ok"],
    &["goal budget --lifetime-turns 1", BEGIN, "turn settle t1 --agent alice --kind progress --summary S", "status"],
    &[BEGIN, "turn begin --agent alice"],
    &["amend show nothing"],
    &["amend propose --agent alice --add-todo More --changed C --evidence E"],
    &["goal freeze", "amend adopt --agent alice --basis 1:old"],
    &["goal freeze", "todo claim a --agent alice", REORDER, "status"],
    &["agent add bob --worker", "request send bob Hello", "status"],
    &["todo done a --evidence ok", "todo refute a --reason Wrong --evidence E", "status"],
    &["todo block a --reason Stuck", "status"],
    &["todo block a --reason Stuck", "todo close a --reason Unwanted", "status"],
    &["todo edit a --exclude alice,bob", "status"],
    &["gate open Sure? --id q --todo a", "status"],
    &["todo edit a --needs production:action:publish", "status"],
    &["todo edit a --needs production:lane:*", "status"],
    &[
        "lease acquire a --agent alice",
        "effect prepare e:1 --todo a --epoch 1",
        "effect prepare e:1 --todo a --epoch 1",
    ],
    &["lease acquire a --agent alice", "effect prepare e:1 --todo a --epoch 1", "lease revoke a", "status"],
];

/// With a second goal, so that a suggestion must name its own, and the text of the situation's last command.
fn reach(situation: &[&str]) -> (Daemon, String) {
    let daemon = Daemon::with_plan(&PLAN.replace("\"g\"", "\"other\""));
    daemon.apply(PLAN).ok();
    let (last, steps) = situation.split_last().unwrap();
    steps.iter().for_each(|step| _ = daemon.rota(&format!("{step} --goal g")).ok());
    let run = daemon.rota_with(&[("ROTA_GOAL", "g")], last);
    (daemon, run.stdout + &run.stderr)
}

/// In backticks, or alone on a line.
fn suggestions(text: &str) -> BTreeSet<&str> {
    let candidates = text.lines().flat_map(|line| line.trim().split('`'));
    candidates.filter_map(|candidate| candidate.strip_prefix("rota ")).collect()
}

#[test]
fn a_contract_says_how_to_fetch_what_it_leaves_out() {
    let daemon = Daemon::with_plan(PLAN);
    for id in 1..=6 {
        daemon.rota(&format!("todo add Earlier --id e{id}")).ok();
        daemon.rota(&format!("todo done e{id} --evidence ok")).ok();
    }
    daemon.rota("todo edit a --after e1,e2,e3,e4,e5,e6").ok();
    let agent = daemon.token("--role agent --agent alice");
    let contract = daemon.rota_as(&agent, "turn begin").ok();
    let command = contract.lines().find_map(|line| line.split_once("1 more: rota ")).unwrap().1;
    assert!(daemon.rota_as(&agent, command).ok().contains("e1, e2, e3, e4, e5, e6"));
}

#[test]
fn what_only_the_owner_may_run_works_for_the_owner() {
    let (daemon, _) = reach(&["gate open Sure? --id q --todo a", "gate reject q"]);
    let agent = daemon.token("--role agent --agent alice --goal g");
    let refusal = daemon.rota_as(&agent, "todo reopen a").refused("FORBIDDEN");
    assert_eq!(daemon.rota(suggestions(&refusal).first().unwrap()).ok(), "Todo a is ready.\n");
}

#[test]
fn every_suggested_command_works_as_printed() {
    for situation in SITUATIONS {
        let (first, text) = reach(situation);
        let suggested = suggestions(&text);
        assert!(!suggested.is_empty(), "{situation:?} suggests nothing:\n{text}");
        // One suggestion may rule out another, so each gets a daemon of its own.
        let daemons = std::iter::once(first).chain(std::iter::repeat_with(|| reach(situation).0));
        for (command, daemon) in suggested.into_iter().zip(daemons) {
            daemon.rota(command).ok();
        }
    }
}

#[test]
fn the_command_for_a_spent_budget_or_a_missing_planner_deals_with_it() {
    let follow = |daemon: &Daemon, kind: &str| {
        let item = daemon.json("status --goal g")["attention"][0].clone();
        assert_eq!(item["kind"], kind);
        daemon.rota(item["command"].as_str().unwrap().strip_prefix("rota ").unwrap()).ok();
        assert!(daemon.json("status --goal g")["attention"].is_null(), "{item}");
    };
    for limit in ["--lifetime-turns 1", "--lifetime-tokens 10", "--lifetime-cost 0.5"] {
        let settle = "turn settle t1 --agent alice --kind completed --summary S --evidence E --tokens 10 --cost 0.5";
        follow(&reach(&[&format!("goal budget {limit}"), BEGIN, settle]).0, "ATTENTION_KIND_BUDGET_SPENT");
    }
    for limit in ["--tokens 5 --turn-tokens 8", "--cost 1 --turn-cost 2"] {
        follow(&reach(&[&format!("goal budget {limit}")]).0, "ATTENTION_KIND_BUDGET_SPENT");
    }
    let workers_only = "goal = { id = 'g', objective = 'o' }\nagent = [{ id = 'alice', plans = false }]";
    follow(&Daemon::with_plan(workers_only), "ATTENTION_KIND_NO_PLANNER");
}
