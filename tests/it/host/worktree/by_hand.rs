//! Work that is done in the owner's own checkout reaches the branch, or is refused.

use super::*;

const SETTLE: &str = "turn settle mine --agent alice --kind completed --summary Done.";

fn begun(check: &str, todo_keys: &str) -> Daemon {
    let daemon = repository(&landing_plan("", check, &format!("{TODO_A}{todo_keys}")), &[("old", "1")]);
    daemon.write("scratch", "The owner's, from before the turn.");
    daemon.rota("turn begin --agent alice --id mine").ok();
    daemon
}

#[test]
fn the_turns_change_lands_whether_or_not_it_was_committed() {
    for commits in [false, true] {
        let daemon = begun("true", "");
        daemon.write("a", "1");
        if commits {
            git(&daemon, "add a");
            git(&daemon, "-c user.name=O -c user.email=o@localhost commit -qm Mine");
        }
        let before = git(&daemon, "status --porcelain --branch");
        daemon.rota(SETTLE).ok();
        assert_eq!(git(&daemon, "show --format= --name-only rota/g"), "a");
        assert_eq!(todo(&daemon, "a")["closing"]["evidence"][0]["ref"], git(&daemon, "rev-parse rota/g"));
        assert_eq!(git(&daemon, "status --porcelain --branch"), before);
    }
}

#[test]
fn the_check_sees_the_change_and_not_the_rest_of_the_checkout() {
    let daemon = begun("test ! -e a || test -e scratch", "");
    daemon.write("a", "1");
    daemon.rota(SETTLE).exits(1);
    assert!(landed(&daemon).is_empty() && !is_done(&daemon, "a"));
}

#[test]
fn a_change_outside_the_write_scopes_is_refused_and_the_turn_stays_open() {
    let daemon = begun("true", "writes = ['a']");
    daemon.write("a", "1");
    daemon.write("old", "2");
    daemon.rota(SETTLE).refused("old");
    daemon.write("old", "1");
    daemon.rota(SETTLE).ok();
    assert_eq!(changed(&daemon), ["a"]);
}

#[test]
fn a_todo_is_done_outside_a_turn_only_with_a_commit_on_the_branch_or_no_change() {
    let daemon = repository(&landing_plan("", "true", &todos(&["a", "b"])), &[]);
    git(&daemon, "switch -qc mine");
    daemon.write("a", "1");
    daemon.rota("todo done a --summary Done. --evidence commit:HEAD --evidence file:a").refused("not on rota/g");
    commit(&daemon, "Mine");
    daemon.rota("todo done a --summary Done. --evidence file:a").refused("rota/g");
    daemon.rota("todo done a --summary Done. --evidence commit:HEAD").refused("rota/g");
    git(&daemon, "branch -f rota/g HEAD");
    daemon.rota("todo done a --summary Done. --evidence commit:HEAD").ok();
    daemon.rota("todo done b --summary Looked. --no-change 'It was right already.'").ok();
    assert!(is_done(&daemon, "a") && is_done(&daemon, "b"));
}

#[test]
fn what_is_mended_between_two_turns_lands_with_the_first_turns_work() {
    let daemon = begun("! grep -s bug lib", "");
    daemon.write("lib", "bug");
    daemon.write("doc", "1");
    daemon.rota(SETTLE).exits(1);
    daemon.write("lib", "good");
    daemon.write("notes", "The owner's, from between the turns.");
    begin_again(&daemon);
    daemon.rota(&SETTLE.replace("mine", "again")).ok();
    assert_eq!(changed(&daemon), ["doc", "lib"]);
    assert_eq!(git(&daemon, "show rota/g:lib"), "good");
}

fn begin_again(daemon: &Daemon) {
    wait_until(|| !daemon.json("turn begin --agent alice --id again")["contract"].is_null());
}

#[test]
fn after_a_turn_that_was_cut_short_the_agent_is_asked_whose_the_files_are() {
    let daemon = begun("true", "");
    daemon.write("a", "1");
    daemon.rota("lease revoke a").ok();
    daemon.write("notes", "The owner's.");
    begin_again(&daemon);
    let settle = SETTLE.replace("mine", "again");
    daemon.rota(&settle).refused(r#""a", "notes""#);
    fs::remove_file(daemon.work().join("notes")).unwrap();
    daemon.rota(&settle).ok();
    assert_eq!(changed(&daemon), ["a"]);
}

#[test]
fn one_turn_at_a_time_works_in_a_checkout() {
    let daemon = begun("true", TODO_B);
    daemon.rota("turn begin --agent bob").refused("turn mine is working in this checkout");
    daemon.write("a", "1");
    daemon.rota(SETTLE).ok();
    daemon.rota("turn begin --agent bob --id bobs").ok();
    daemon.write("b", "1");
    daemon.rota("turn settle bobs --kind completed --summary Done.").ok();
    assert_eq!(git(&daemon, "show --format= --name-only rota/g"), "b");
}

#[test]
fn neither_the_plan_nor_a_file_that_was_ignored_in_any_way_lands() {
    let daemon = repository(&landing_plan("", "true", TODO_A), &[]);
    daemon.write(".git/info/exclude", "made-up.key");
    daemon.write("made-up.key", "1");
    daemon.rota("turn begin --agent alice --id mine").ok();
    daemon.apply(&(daemon.read("plan.toml") + TODO_B)).ok();
    daemon.write(".git/info/exclude", "");
    daemon.write("a", "1");
    daemon.rota(SETTLE).ok();
    assert_eq!(changed(&daemon), ["a"]);
}

#[test]
fn an_agents_own_token_cannot_complete_what_has_not_landed() {
    let daemon = begun("true", "");
    daemon.write("a", "1");
    let token = daemon.token("--role agent --agent alice");
    daemon.rota_as(&token, &format!("{SETTLE} --evidence file:a")).exits(1);
    assert!(landed(&daemon).is_empty() && !is_done(&daemon, "a"));
}
