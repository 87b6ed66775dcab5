//! A check proves the commit: what it sees, when `setup` runs, the base's check, and flakes.

use super::*;

fn until_idle(daemon: &Daemon, script: &str) -> Run {
    start(daemon, "--agent alice --until-idle", script).wait()
}

#[test]
fn a_check_sees_the_caches_and_nothing_else_that_an_earlier_run_left() {
    let check = "test ! -e litter && touch litter && mkdir -p cache && echo . >>cache/runs && cp cache/runs ~/runs";
    let plan = landing_plan("caches = ['cache']", check, &todos(&["a", "b"]));
    let daemon = repository(&plan, &[(".gitignore", "litter")]);
    until_idle(&daemon, "mkdir -p cache; touch $ROTA_TODO cache/mine").ok();
    assert_eq!(changed(&daemon), ["a", "b"]);
    assert_eq!(note(&daemon, "runs").lines().count(), 3, "the base and each todo, with no rerun");
}

#[test]
fn what_a_check_changed_of_the_setups_files_is_made_again() {
    let check = "test $(cat tool) = new && echo worn >tool";
    let daemon = repository(&landing_plan("setup = 'echo new >tool'", check, &todos(&["a", "b"])), &[]);
    until_idle(&daemon, "touch $ROTA_TODO").ok();
    assert_eq!(changed(&daemon), ["a", "b"]);
    assert!(todo(&daemon, "b")["closing"]["flaky"].is_null());
}

#[test]
fn a_check_cannot_pass_by_reading_the_owners_checkout() {
    let daemon = repository(&landing_plan("", "test ! -e a || sh ~/work/lib.sh", TODO_A), &[("lib.sh", "true")]);
    once(&daemon, "alice", "touch a; echo 'if' >lib.sh");
    assert!(landed(&daemon).is_empty());
}

#[test]
fn where_the_checkout_cannot_be_hidden_a_check_runs_only_if_the_owner_accepts_that() {
    let daemon = repository(&landing_plan("", "true", TODO_A), &[]);
    let without_landlock = [("ROTA_LANDLOCK_ABI", "1")];
    daemon
        .rota_with(&without_landlock, &run("--once --agent alice", "touch ~/paid a"))
        .refused("reading your checkout");
    assert!(!daemon.home().join("paid").exists());
    daemon.rota_with(&without_landlock, &run("--once --unconfined --agent alice", "touch a")).ok();
    assert_eq!(landed(&daemon), ["a"]);
}

#[test]
fn a_check_cannot_pass_by_reading_an_agents_worktree() {
    let check = "test ! -e a || sh $(cat ~/installed)/lib.sh";
    let daemon = repository(&landing_plan("", check, TODO_A), &[("lib.sh", "true")]);
    let failed = once(&daemon, "alice", "touch a; pwd >~/installed");
    assert!(landed(&daemon).is_empty());
    assert_has(&(failed.stdout + &failed.stderr), &["another worktree"]);
}

#[test]
fn a_file_in_a_directory_that_setup_left_empty_lands() {
    let daemon = repository(&landing_plan("setup = 'mkdir -p data tools; touch tools/made'", "true", TODO_A), &[]);
    once(&daemon, "alice", "touch data/pears.csv tools/litter");
    assert_eq!(changed(&daemon), ["data/pears.csv"]);
}

#[test]
fn an_environment_that_the_owner_activated_in_the_checkout_is_not_inherited() {
    let setup = r#"setup = 'echo "$VIRTUAL_ENV$CARGO_TARGET_DIR$PYTHONPATH" >>~/inherited'"#;
    let daemon = repository(&landing_plan(setup, "true", TODO_A), &[]);
    let mut runner = daemon.command(&run("--once --agent alice", "touch a"));
    runner.env("VIRTUAL_ENV", daemon.work().join(".venv")).env("CARGO_TARGET_DIR", "/builds");
    Process::spawn(runner.env("PYTHONPATH", format!("{}/src:/lib", daemon.work().display()))).wait().ok();
    assert_eq!(note(&daemon, "inherited"), "/lib\n/lib\n");
}

#[test]
fn setup_runs_again_when_what_it_read_changes_and_not_otherwise() {
    let setup = "setup = 'cp wanted installed; echo . >>~/setups'";
    let plan = landing_plan(setup, "cmp wanted installed", &todos(&["a", "b"]));
    let daemon = repository(&plan, &[("wanted", "1")]);
    once(&daemon, "alice", "touch a");
    let before = note(&daemon, "setups").lines().count();
    assert_eq!(before, 2, "once for the agent's worktree, and once for the checks'");
    once(&daemon, "alice", "echo 2 >wanted");
    assert_eq!(changed(&daemon), ["a", "wanted"]);
    assert_eq!(note(&daemon, "setups").lines().count(), before + 1);
}

#[test]
fn a_new_file_runs_setup_again_only_where_it_read_all_others_of_that_kind() {
    let setup = "setup = 'cat built/*.py loose/first.py; echo . >>~/setups'";
    let files = [("built/first.py", "1"), ("loose/first.py", "1"), ("loose/second.py", "1")];
    let daemon = repository(&landing_plan(setup, "true", &todos(&["a", "b"])), &files);
    once(&daemon, "alice", "touch loose/new.py");
    assert_eq!(note(&daemon, "setups").lines().count(), 2);
    once(&daemon, "alice", "touch built/new.py");
    assert_eq!(note(&daemon, "setups").lines().count(), 3);
}

#[test]
fn a_change_that_breaks_the_setup_goes_back_to_the_agent() {
    let daemon = repository(&landing_plan("setup = 'sh install.sh'", "true", TODO_A), &[("install.sh", "true")]);
    let script = r#"touch a; if test -z "$ROTA_REPAIR"; then echo 'echo no such package; seq 1000; false' >install.sh
        else echo "$ROTA_REPAIR" >~/repair; git restore install.sh; fi"#;
    once(&daemon, "alice", script);
    assert_has(&note(&daemon, "repair"), &["no such package"]);
    assert_eq!(changed(&daemon), ["a"]);
}

#[test]
fn included_files_reach_agents_and_checks_and_never_land() {
    let files = [(".gitignore", "*.env"), (".worktreeinclude", "\u{feff}# Settings\r\nconf/*.env\r\n")];
    let daemon = repository(&landing_plan("", "test -e conf/test.env -a ! -e other.env", TODO_A), &files);
    fs::create_dir(daemon.work().join("conf")).unwrap();
    daemon.write("conf/test.env", "KEY=made-up");
    daemon.write("other.env", "");
    once(&daemon, "alice", "test -e conf/test.env && touch a && : >.gitignore");
    assert_eq!(changed(&daemon), [".gitignore", "a"]);
}

#[test]
fn a_check_that_needs_a_missing_program_costs_no_run() {
    let daemon = repository(&landing_plan("", "no-such-tester --all", TODO_A), &[]);
    until_idle(&daemon, "touch ~/paid a").refused("`no-such-tester`, which is not installed");
    assert!(!daemon.home().join("paid").exists());
    assert_has(&daemon.rota("status").ok(), &["Needs you", "no-such-tester"]);
}

#[test]
fn on_a_red_base_two_failures_make_the_rest_wait_for_one_repair() {
    let daemon = repository(&landing_plan("", "test -e mended", &todos(&["a", "b", "c", "d"])), &[]);
    let script = r#"echo $ROTA_TODO >>~/runs; cat >>~/contract.$ROTA_TODO
        case $ROTA_TODO in [abcd]) touch $ROTA_TODO;; *) touch mended;; esac"#;
    assert_has(&until_idle(&daemon, script).ok(), &["the check proof fails on the branch already"]);
    assert_has(&note(&daemon, "contract.a").to_lowercase().replace('_', ""), &["checkalreadyfails"]);
    let runs = note(&daemon, "runs");
    let mut before_repair: Vec<_> = runs.lines().take_while(|id| id.len() == 1).collect();
    before_repair.sort();
    before_repair.dedup();
    assert_eq!(before_repair.len(), 2, "{runs}");
    assert_eq!(changed(&daemon), ["a", "b", "c", "d", "mended"]);
}

#[test]
fn a_check_that_fails_once_is_a_flake_and_costs_no_second_run() {
    let check = "test ! -e a || ! mkdir ~/failed-once";
    let daemon = repository(&landing_plan("", check, TODO_A), &[]);
    until_idle(&daemon, "echo . >>~/runs; touch a").ok();
    assert_eq!(note(&daemon, "runs"), ".\n");
    assert_eq!(todo(&daemon, "a")["closing"]["flaky"], true);
}
