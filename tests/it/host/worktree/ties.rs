//! A goal belongs to one repository, and knows which of its commits are on its branch.

use super::*;

const B_AFTER_A: &str = "[[todo]]\nid = 'b'\ntitle = 'Do b'\nafter = ['a']\n";

/// `a` has landed, and `b` is to follow it.
fn half_done() -> Daemon {
    let daemon = repository(&landing_plan("", "true", &format!("{TODO_A}{B_AFTER_A}")), &[]);
    once(&daemon, "alice", "echo a >>list");
    daemon
}

fn until_idle(daemon: &Daemon) -> Run {
    start(daemon, "--agent alice --until-idle", "echo $ROTA_TODO >>list").wait()
}

fn open_gates(daemon: &Daemon) -> Vec<Value> {
    daemon.json("gate list")["todos"].as_array().cloned().unwrap_or_default()
}

#[test]
fn another_clone_can_neither_apply_the_plan_nor_take_a_turn() {
    let daemon = half_done();
    git(&daemon, "clone -q . ../copy/work");
    let copy = daemon.home().join("copy/work");
    for line in ["apply plan.toml".to_owned(), run("--once --agent alice", "touch b")] {
        let refusal = Process::spawn(daemon.command(&line).current_dir(&copy)).wait().exits(1).stderr;
        assert_has(&refusal, &[daemon.work().to_str().unwrap()]);
    }
    assert!(!is_done(&daemon, "b") && !copy.join("b").exists());
}

#[test]
fn a_repository_that_was_moved_is_still_the_goals() {
    let daemon = half_done();
    let moved = daemon.home().join("moved");
    fs::rename(daemon.work(), &moved).unwrap();
    fs::create_dir(daemon.work()).unwrap();
    Process::spawn(daemon.command(&run("--once --agent alice", "touch b")).current_dir(&moved)).wait().ok();
    assert_eq!(git(&daemon, "-C ../moved diff --name-only main rota/g"), "b\nlist");
}

#[test]
fn work_that_left_the_branch_holds_its_dependants_until_the_owner_has_it_redone() {
    for accident in ["branch -qD rota/g", "branch -qf rota/g main"] {
        let daemon = half_done();
        git(&daemon, accident);
        until_idle(&daemon).exits(3);
        until_idle(&daemon).exits(3);
        let gates = open_gates(&daemon);
        assert!(gates.len() == 1 && !is_done(&daemon, "b"), "{accident}: {gates:?}");
        daemon.rota(&format!("gate approve {}", text(&gates[0]["id"]))).ok();
        until_idle(&daemon).ok();
        assert_eq!(git(&daemon, "show rota/g:list").lines().last(), Some("b"));
        assert_eq!(landed(&daemon).len(), 2);
    }
}

#[test]
fn a_branch_that_is_put_back_needs_no_answer() {
    let daemon = half_done();
    let head = git(&daemon, "rev-parse rota/g");
    git(&daemon, "branch -qf rota/g main");
    until_idle(&daemon).exits(3);
    git(&daemon, &format!("branch -qf rota/g {head}"));
    until_idle(&daemon).ok();
    assert!(open_gates(&daemon).is_empty());
    assert_eq!(git(&daemon, "show rota/g:list"), "a\nb");
}

#[test]
fn work_that_the_owner_merged_or_squashed_is_not_lost_and_does_not_land_again() {
    for merge in ["merge -q rota/g", "merge -q --squash rota/g"] {
        let daemon = half_done();
        git(&daemon, merge);
        daemon.write("more", "");
        commit(&daemon, "Take it");
        git(&daemon, "branch -qD rota/g");
        until_idle(&daemon).ok();
        assert_eq!(git(&daemon, "show rota/g:list"), "a\nb", "{merge}");
    }
}

#[test]
fn a_rebased_commit_still_counts_and_one_that_was_amended_to_something_else_does_not() {
    let daemon = half_done();
    let owner = "-c user.name=O -c user.email=o@localhost";
    daemon.write("more", "");
    commit(&daemon, "More");
    git(&daemon, &format!("{owner} rebase -q main rota/g"));
    assert_has(&daemon.rota("status").ok(), &["1 of 2 done", "Nothing needs you"]);
    daemon.write("list", "broken");
    git(&daemon, &format!("{owner} commit -qa --amend --no-edit"));
    assert_has(&daemon.rota("status").ok(), &["0 of 2 done", "no longer has the work of a"]);
}

#[test]
fn work_whose_merge_was_reverted_has_left() {
    let daemon = half_done();
    let owner = "-c user.name=O -c user.email=o@localhost";
    git(&daemon, &format!("{owner} merge -q --no-ff --no-edit rota/g"));
    git(&daemon, &format!("{owner} revert --no-edit -m 1 HEAD"));
    until_idle(&daemon).exits(3);
    assert!(open_gates(&daemon).len() == 1 && !is_done(&daemon, "b"));
}

#[test]
fn init_gives_no_goal_the_id_of_one_whose_work_is_in_the_history() {
    let daemon = half_done();
    git(&daemon, "clone -q --branch rota/g . ../g");
    let mut init = daemon.command("init --json --output new.toml 'Do a'");
    let init = init.current_dir(daemon.home().join("g")).env("ROTA_DATA", daemon.home().join("other-data"));
    let written: Value = serde_json::from_str(&Process::spawn(init.env_remove("ROTA_GOAL")).wait().ok()).unwrap();
    assert_eq!(written["goal"], "g-2");
}

#[test]
fn a_goal_whose_work_is_gone_is_not_complete() {
    let daemon = half_done();
    until_idle(&daemon).ok();
    git(&daemon, "branch -qf rota/g rota/g~");
    assert_ne!(daemon.json("status")["outlook"], "OUTLOOK_COMPLETE");
    assert_eq!(open_gates(&daemon).len(), 1);
    assert_has(&daemon.rota("status").ok(), &["1 of 2 done, 1 no longer on the branch"]);
}

#[test]
fn up_names_the_files_that_agents_will_not_see() {
    let plan = format!(
        "[goal]\nid = 'g'\nobjective = 'Go.'\nworktree = true\n[[agent]]\nid = 'ann'\ncommand = 'touch a'\n{TODO_A}"
    );
    let daemon = repository(&plan, &[("edited.rs", "1"), (".gitignore", "*.log")]);
    for name in ["edited.rs", "new.rs", "build.log"] {
        daemon.write(name, "2");
    }
    let up = daemon.rota("up plan.toml --until-idle").exits(0);
    let said = up.stdout + &up.stderr;
    assert_has(&said, &["edited.rs", "new.rs"]);
    assert!(!said.contains("build.log"), "{said}");
}
