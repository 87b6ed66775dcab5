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
    daemon.write("a", "1");
    commit(&daemon, "Mine");
    git(&daemon, "branch rota/g HEAD~");
    daemon.rota("todo done a --summary Done. --evidence file:a").refused("rota/g");
    daemon.rota("todo done a --summary Done. --evidence commit:HEAD").refused("rota/g");
    git(&daemon, "branch -f rota/g HEAD");
    daemon.rota("todo done a --summary Done. --evidence commit:HEAD").ok();
    daemon.rota("todo done b --summary Looked. --no-change 'It was right already.'").ok();
    assert!(is_done(&daemon, "a") && is_done(&daemon, "b"));
}

#[test]
fn an_agents_own_token_cannot_complete_what_has_not_landed() {
    let daemon = begun("true", "");
    daemon.write("a", "1");
    let token = daemon.token("--role agent --agent alice");
    daemon.rota_as(&token, &format!("{SETTLE} --evidence file:a")).exits(1);
    assert!(landed(&daemon).is_empty() && !is_done(&daemon, "a"));
}
