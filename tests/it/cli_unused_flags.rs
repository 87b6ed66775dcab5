//! A typed flag is honoured or refused, and never ignored.

use crate::harness::{Daemon, Sandbox};

const PLAN: &str = "agent = [{ id = 'alice' }, { id = 'bob' }]\ntodo = [{ title = 'a' }, { title = 'b' }]
    [goal]\nid = 'g'\nobjective = 'Test.'\nintent = { frozen = true, policy.allow = ['work_graph'] }";

#[test]
fn a_flag_that_would_have_no_effect_exits_2_before_any_call() {
    let sandbox = Sandbox::new();
    for (line, complaint) in [
        ("down --agent alice", "`rota down` makes no use of --agent"),
        ("--agent alice goal stop", "`rota goal stop` makes no use of --agent"),
        ("admin --goal g export backup.rota", "--goal"),
        ("serve --listen 127.0.0.1:0 --json", "--json"),
        ("status --op once", "--op"),
        ("init --agent alice", "--agent"),
        ("completions bash --addr 127.0.0.1:1", "--addr"),
        ("goal delete one --goal another", "--goal names another, but the argument names one"),
        ("apply plan.toml --dry-run --op once", "--dry-run"),
        ("up plan.toml --listen 127.0.0.1:0 --addr 127.0.0.1:1", "--listen"),
        ("goal budget --op once", "a limit to change"),
        ("amend show amendment-1 --agent alice", "--agent"),
        ("todo done a --agent alice", "--epoch"),
        ("effect resolve mail --state absent --goal g --agent alice", "--epoch"),
        ("turn settle t --kind progress --summary s --covers fast", "--covers"),
        ("sidecar --notify true --ttl 1m", "--crontab"),
        ("sidecar --notify true -- ./worker.sh", "--crontab"),
        ("sidecar --notify true --agent alice", "--apply"),
        ("mcp --unconfined hook", "--unconfined"),
        ("admin export - --json", "--json"),
        ("todo edit a --title b --version 0", "--version"),
    ] {
        let run = sandbox.rota(line).exits(2);
        assert!(run.stderr.contains(complaint), "{run:?}");
    }
    let run = sandbox.rota_as("made-up", "admin verify --store postgres://127.0.0.1:1/none").exits(2);
    assert!(run.stderr.contains("--store"), "{run:?}");
}

#[test]
fn variables_and_empty_values_are_never_refused() {
    let daemon = Daemon::with_plan(PLAN);
    let variables = [("ROTA_AGENT", "alice"), ("ROTA_GOAL", "other")];
    for line in ["goal list", "goal show g", "completions bash", "admin verify", "token list --goal ''"] {
        daemon.rota_with(&variables, line).ok();
    }
    daemon.rota("goal budget g --goal g --turns 5 --op once").ok();
    daemon.rota("lease acquire a --agent bob").ok();
    daemon.rota_with(&[("ROTA_AGENT", "alice")], "lease release a --epoch 1").ok();
}

#[test]
fn a_typed_agent_must_be_the_one_whose_lease_request_or_proposal_it_is() {
    let daemon = Daemon::with_plan(PLAN);
    let only_for_alice = |line: &str| {
        daemon.rota(&format!("{line} --agent bob")).refused("--agent names bob, but");
        daemon.rota(&format!("{line} --agent alice")).ok();
    };
    daemon.rota("lease acquire a --agent alice").ok();
    only_for_alice("lease renew a --epoch 1");
    only_for_alice("effect prepare mail --todo a --epoch 1");
    only_for_alice("effect resolve mail --state committed --epoch 1");
    only_for_alice("lease transfer a --epoch 1 --to bob");
    daemon.rota("lease release a --epoch 2 --agent alice").refused("the holder of a is bob");
    daemon.rota("lease transfer a --epoch 2 --to alice").ok();
    let done = "todo done a --epoch 3 --evidence works --op once";
    only_for_alice(done);
    daemon.rota(&format!("{done} --agent alice")).ok();

    daemon.rota("request send bob Look --agent alice").ok();
    only_for_alice("request revise req-1 Again");
    only_for_alice("request cancel req-1");
    daemon.rota("request send alice Look --agent bob").ok();
    only_for_alice("request answer req-2 no_change --revision 1");

    for verb in ["abort", "commit"] {
        let proposed = daemon.json("amend propose --agent alice --changed More --evidence needed --add-todo c");
        only_for_alice(&format!("amend {verb} {}", proposed["proposal"]["id"].as_str().unwrap()));
    }
    daemon.rota("amend adopt --agent alice").ok();
    daemon.rota("turn begin --agent alice --id t").ok();
    only_for_alice("turn show t");
}
