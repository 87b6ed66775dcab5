//! What the owner does to a running todo counts before its work lands.

use super::*;

/// Notes each run with its contract, and then waits for the owner.
const WAITS: &str =
    "echo run >>~/runs; cat >~/contract; touch ~/begun; until test -e ~/go; do sleep 0.01; done; echo 1 >$ROTA_TODO";

/// Alice does `a` in one turn, and the owner acts while she does.
fn interfered(owner: impl FnOnce(&Daemon)) -> Daemon {
    let later = "[[todo]]\nid = 'b'\ntitle = 'Do b'\nclaim = 'bob'\n";
    let daemon = repository(&landing_plan("", "true", &format!("{TODO_A}{later}")), &[]);
    let mut runner = start(&daemon, "--once --agent alice", WAITS);
    wait_for_note(&daemon, "begun");
    owner(&daemon);
    fs::write(daemon.home().join("go"), "").unwrap();
    runner.wait();
    assert!(landed(&daemon).is_empty() && !is_done(&daemon, "a"));
    daemon
}

fn runs(daemon: &Daemon) -> usize {
    note(daemon, "runs").lines().count()
}

#[test]
fn work_to_the_old_wording_goes_back_with_the_difference() {
    let daemon = interfered(|daemon| drop(daemon.rota("todo edit a --title 'Do a in Welsh'").ok()));
    once(&daemon, "alice", "cat >~/contract; test -e a && echo un >a");
    assert_has(&note(&daemon, "contract"), &["Do a in Welsh", r#"\"Do a\""#]);
    assert_eq!(git(&daemon, "show rota/g:a"), "un");
}

#[test]
fn a_check_that_was_tightened_is_the_one_that_judges() {
    let daemon = interfered(|daemon| {
        let tighter = daemon.read("plan.toml").replace("'''true'''", "'''! grep -s 1 a'''");
        daemon.apply(&tighter).ok();
    });
    once(&daemon, "alice", "echo 2 >a");
    assert_eq!(git(&daemon, "show rota/g:a"), "2");
}

#[test]
fn work_that_a_gate_holds_lands_on_approval_with_no_second_run() {
    let daemon = interfered(|daemon| drop(daemon.rota("gate open 'Is this wise?' --id wise --todo a").ok()));
    daemon.rota("gate approve wise").ok();
    once(&daemon, "alice", WAITS);
    assert_eq!(landed(&daemon), ["a"]);
    assert_eq!(runs(&daemon), 1);
}

#[test]
fn work_waits_for_a_predecessor_that_was_added() {
    let daemon = interfered(|daemon| drop(daemon.rota("todo edit a --after b").ok()));
    once(&daemon, "bob", "touch b");
    once(&daemon, "alice", WAITS);
    assert_eq!(landed(&daemon), ["b", "a"]);
    assert_eq!(runs(&daemon), 1);
}

#[test]
fn a_new_need_a_block_or_a_revoked_lease_lands_nothing() {
    for line in ["todo edit a --needs write_scope:action:deploy", "todo block a --reason No.", "lease revoke a"] {
        interfered(|daemon| drop(daemon.rota(line).ok()));
    }
}

#[test]
fn a_gate_that_opens_while_the_check_runs_still_holds_the_work() {
    let check = "test ! -e a || { touch ~/checking; until test -e ~/go; do sleep 0.01; done; }";
    let daemon = repository(&landing_plan("", check, TODO_A), &[]);
    let mut runner = start(&daemon, "--once --agent alice", "touch a");
    wait_for_note(&daemon, "checking");
    daemon.rota("gate open 'Is this wise?' --todo a").ok();
    fs::write(daemon.home().join("go"), "").unwrap();
    runner.wait();
    assert!(landed(&daemon).is_empty() && !is_done(&daemon, "a"));
}
