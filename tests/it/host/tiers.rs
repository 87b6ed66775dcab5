//! Tiers, from a plan and the command line to the runners.

use super::*;
use crate::harness::{Process, assert_has};

#[test]
fn up_moves_a_todo_that_the_cheap_agent_fails_to_the_dear_one() {
    let daemon = Daemon::start();
    let plan = r#"
        goal = { id = 'g', objective = 'Use tiers.', check = 'proof', policy.retry_delay = '10ms' }
        checks.proof = 'test -e "$ROTA_TODO.done"'
        agent = [{ id = 'cheap', command = 'true' }, { id = 'dear', tier = 2, command = 'touch "$ROTA_TODO.done"' }]
        todo = [{ id = 'a', title = 'Looks easy' }, { id = 'b', title = 'Is hard', tier = 2, after = ['a'] }]"#;
    daemon.apply(plan).ok();
    daemon.rota(&run("--agent cheap --until-idle", "true")).exits(3);
    assert_has(&daemon.rota("log").ok(), &["moved up to tier 2: 3 turns in a row brought no new evidence"]);

    daemon.write("plan.toml", plan);
    daemon.rota("up plan.toml --until-idle").ok();
    assert_eq!(["a", "b"].map(|id| todo(&daemon, id)["closing"]["actor"].clone()), ["dear", "dear"]);
}

#[test]
fn a_waiting_agent_gets_easy_work_when_the_cheaper_one_is_not_there() {
    let daemon = Daemon::with_plan(&plan("", "[[agent]]\nid = 'dear'\nplans = false\ntier = 2"));
    daemon.rota("goal automation off").ok();
    let _runner = daemon.spawn(&run("--agent dear", "touch begun"));
    wait_until(|| daemon.rota("peers").ok().contains("idle"));
    daemon.rota("todo add Easy").ok();
    wait_for_file(&daemon, "begun");
}

#[test]
fn tiers_are_set_and_shown_on_the_command_line() {
    let daemon = Daemon::with_plan(&plan("", ""));
    daemon.rota("todo add Hard --id a --tier 10").refused("from 1 to 9");
    daemon.rota("todo add Hard --id a --tier 3").ok();
    let shown = daemon.rota("todo show a").ok();
    assert!(shown.lines().any(|line| line.starts_with("tier") && line.ends_with(" 3")), "{shown}");
    assert_has(&daemon.rota("status").ok(), &["a needs an agent of tier 3"]);
    assert_has(&daemon.rota("turn next --agent alice --explain").ok(), &["alice has tier 1"]);

    daemon.rota("agent add dear --tier 2").ok();
    let token = daemon.rota("token issue --role agent --agent dear").ok();
    let mut lower = daemon.command("todo edit a --tier 2 --agent dear");
    Process::spawn(lower.env("ROTA_TOKEN", token.trim())).wait().refused("only the owner may weaken");
    daemon.rota("todo edit a --tier 2").ok();
    assert_eq!(daemon.json("turn next --agent dear")["decision"]["agent"]["todo"], "a");
}
