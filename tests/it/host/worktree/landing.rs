//! What lands, what goes back to the agent, and what a fenced runner cannot do.

use super::*;

#[test]
fn up_lands_a_plan_from_an_empty_repository_and_says_how_to_take_it() {
    let daemon = Daemon::start();
    git(&daemon, "init -q -b main");
    let plan = "[goal]\nid = 'v1..2'\nobjective = 'Start.'\nworktree = true\n\
        [[agent]]\nid = 'Ann'\ncommand = 'ls >../seen; mv ../seen \"$ROTA_TODO\"'\n\
        [[todo]]\nid = 'a.lock'\ntitle = '--first $(touch ~/ran)'\n[[todo]]\nid = 'b'\ntitle = 'Second'\nafter = ['a.lock']";
    daemon.write("plan.toml", plan);
    let report = daemon.rota("up plan.toml --until-idle").ok();
    assert!(report.contains("has 3 commits that your checkout lacks") && !report.contains("Drafts"), "{report}");
    assert_eq!(daemon.json("report")["branch"]["newCommits"], 3);
    git(&daemon, report.lines().find_map(|line| line.split_once("Take:   git ")).unwrap().1);
    assert_eq!(daemon.read("b"), "a.lock\n");
    assert_eq!(git(&daemon, "log -2 --format=%s/%an"), "Second/Rota\n--first $(touch ~/ran)/Rota");
    assert_eq!(git(&daemon, "for-each-ref --format=%(refname:lstrip=-1) refs/rota"), "landed");
    assert!(daemon.rota("report").ok().contains("Your checkout has all"));
}

#[test]
fn a_directory_that_is_no_repository_is_refused_before_any_turn() {
    let daemon = with_check("true");
    daemon.rota(&run("--worktree --once --agent alice", "true")).refused("worktrees need a git repository");
    assert!(todo(&daemon, "a")["spent"].is_null());
}

#[test]
fn work_in_progress_carries_over_to_another_agent_after_a_failure_and_after_a_kill() {
    let daemon = repository(&checked("test $(wc -l <a) = 3", TODO_A), &[]);
    once(&daemon, "alice", "echo failed >>a");
    assert!(landed(&daemon).is_empty() && daemon.rota("report").ok().contains("/work/a"));
    let mut killed = start(&daemon, "--agent bob --ttl 2s", "echo killed >>a; touch ~/written; sleep 100");
    wait_for_note(&daemon, "written");
    killed.signal(Signal::KILL);
    start(&daemon, "--agent alice --until-idle", "echo done >>a").wait().ok();
    assert_eq!(git(&daemon, "show rota/g:a"), "failed\nkilled\ndone");
}

#[test]
fn an_edit_outside_the_write_scopes_goes_back_with_both_names_of_a_rename() {
    let files = [("src/keep", "1"), ("docs/moved", "2")];
    let daemon = repository(&checked("true", &format!("{TODO_A}writes = ['src']")), &files);
    let script = r#"if test -z "$ROTA_REPAIR"; then git mv docs/moved src/; touch -- '-x
y' src/"$(printf '\377')"; else printenv ROTA_REPAIR >~/repair; rm -- -x*; git checkout HEAD docs; fi"#;
    once(&daemon, "alice", script);
    assert!(note(&daemon, "repair").contains(r#"Undo your changes to "-x\ny", "docs/moved"."#));
    assert_eq!(git(&daemon, "diff --name-only main rota/g"), "src/moved\n\"src/\\377\"");
}

#[test]
fn a_completion_needs_a_change_or_a_reason() {
    let daemon = repository(&checked("true", TODO_A), &[(".gitignore", "built")]);
    let run = once(&daemon, "alice", "touch built; echo run >>~/runs");
    assert!(format!("{run:?}").contains("No file differs") && !is_done(&daemon, "a"), "{run:?}");
    assert_eq!(note(&daemon, "runs").lines().count(), 4);
    let reason = r#"echo '{"no_change": "It was so already."}' >$ROTA_RESULT"#;
    start(&daemon, "--agent alice --until-idle", reason).wait().ok();
    assert!(landed(&daemon).is_empty() && todo(&daemon, "a")["closing"]["verified"] == true);
}

/// Has bob land `b` while alice, who plans, is at work on `a`.
fn overtaken(daemon: &Daemon, alice: &str, bob: &str) {
    let script = format!("touch ~/begun; until test -e ~/overtaken; do sleep 0.01; done; {alice}");
    let mut alice = start(daemon, "--once --plans --agent alice", &script);
    wait_for_note(daemon, "begun");
    once(daemon, "bob", bob);
    fs::write(daemon.home().join("overtaken"), "").unwrap();
    alice.wait().ok();
}

#[test]
fn a_conflict_goes_back_with_markers_until_they_are_resolved() {
    let daemon = repository(&checked("true", &format!("{TODO_A}{TODO_B}")), &[("list", "start\n")]);
    let alice = r#"echo "$ROTA_REPAIR" >>~/repairs
        case $ROTA_REPAIR in "") echo a >>list;; Resolve*) grep -v '^[<=>]' list >new; mv new list;; esac"#;
    overtaken(&daemon, alice, "echo b >>list");
    assert!(note(&daemon, "repairs").contains(r#"conflicts with what has landed since, in "list""#));
    assert_eq!((git(&daemon, "show rota/g:list"), landed(&daemon).concat()), ("start\nb\na".into(), "ba".into()));
}

#[test]
fn a_file_that_merges_as_a_union_keeps_both_sides() {
    let files = [("docs/.gitattributes", "NEWS* merge=union\n"), ("docs/NEWS [1]", "start\n")];
    let daemon = repository(&checked("true", &format!("{TODO_A}{TODO_B}")), &files);
    let script = r#"echo "$ROTA_TODO" | tee -a ~/runs >>'docs/NEWS [1]'"#;
    overtaken(&daemon, script, script);
    assert_eq!(git(&daemon, "show 'rota/g:docs/NEWS [1]'"), "start\nb\na");
    assert_eq!(note(&daemon, "runs"), "b\na\n");
}

#[test]
fn a_union_leaves_the_other_conflicts_to_the_agent() {
    let files = [(".gitattributes", "news merge=union\ngone merge=union\n"), ("news", ""), ("list", ""), ("gone", "")];
    let daemon = repository(&checked("true", &format!("{TODO_A}{TODO_B}")), &files);
    let alice = r#"if test -z "$ROTA_REPAIR"; then echo a | tee -a news list gone
        else printenv ROTA_REPAIR >~/repair; echo both >list; fi"#;
    overtaken(&daemon, alice, "echo b | tee -a news list; rm gone");
    assert!(note(&daemon, "repair").contains(r#"in "gone", "list"."#), "{}", note(&daemon, "repair"));
    assert_eq!(git(&daemon, "show rota/g:news rota/g:list"), "b\na\nboth");
}

#[test]
fn a_branch_named_rota_is_refused_with_what_to_do() {
    let plan = format!("{}[[agent]]\nid = 'carol'\ncommand = 'touch a'\n", landing_plan("", "true", TODO_A));
    let daemon = repository(&plan, &[]);
    git(&daemon, "branch rota");
    daemon.write("team.toml", &plan);
    for line in ["up team.toml --until-idle", "run --agent alice --once -- touch a", "turn begin --agent alice"] {
        daemon.rota(line).refused("rename it with `git branch -m rota NAME`");
    }
    assert!(number(&todo(&daemon, "a")["spent"]["attempts"]) == 0 && has_no_lease(&daemon));
    git(&daemon, "branch -m rota mine");
    daemon.rota("up team.toml --until-idle").ok();
}

#[test]
fn conflict_markers_do_not_land_whatever_the_files_attributes() {
    for attributes in ["list -diff", "list merge=own"] {
        let daemon = repository(&checked("true", &format!("{TODO_A}{TODO_B}")), &[("list", "start\n")]);
        git(&daemon, "config merge.own.driver false");
        fs::create_dir_all(daemon.work().join(".git/info")).unwrap();
        fs::write(daemon.work().join(".git/info/attributes"), attributes).unwrap();
        // The system's git may be older than the first on the PATH.
        script(&daemon.home().join("bin/git"), "#!/bin/sh\nexec /usr/bin/git \"$@\"");
        overtaken(&daemon, r#"test -n "$ROTA_REPAIR" || echo a >>list"#, "echo b >>list");
        assert_eq!(git(&daemon, "show rota/g:list"), "start\nb", "{attributes}");
    }
}

#[test]
fn a_lock_left_on_a_reftable_is_broken() {
    let daemon = repository(&checked("true", TODO_A), &[]);
    // An older git has no such format.
    if !git(&daemon, "help --all").contains(" refs ") {
        return;
    }
    fs::remove_dir_all(daemon.work().join(".git/logs")).unwrap();
    git(&daemon, "refs migrate --ref-format=reftable");
    let lock = fs::File::create(daemon.work().join(".git/reftable/tables.list.lock")).unwrap();
    lock.set_modified(std::time::UNIX_EPOCH).unwrap();
    once(&daemon, "alice", "touch a");
    assert_eq!(landed(&daemon), ["a"]);
}

#[test]
fn changes_that_pass_apart_and_fail_together_do_not_both_land() {
    let daemon = repository(&checked("! test -e a -a -e b", &format!("{TODO_A}{TODO_B}")), &[]);
    overtaken(&daemon, "touch a", "touch b");
    assert!(landed(&daemon) == ["b"] && !is_done(&daemon, "a"));
}

#[test]
fn a_result_that_the_daemon_refuses_lands_nothing() {
    let daemon = repository(&checked("true", TODO_A), &[]);
    once(&daemon, "alice", &format!(r#"touch a; echo '{{"next_step": "{}"}}' >$ROTA_RESULT"#, "x".repeat(3000)));
    assert!(landed(&daemon).is_empty() && !is_done(&daemon, "a"));
}

/// The branch has not moved when the frozen runner's git goes on, so only the fence stops it.
fn thaw_while_bob_checks(daemon: &Daemon, mut frozen: Process) {
    fs::write(daemon.home().join("hold"), "").unwrap();
    let mut bob = start(daemon, "--agent bob --until-idle", "echo bob >>a");
    wait_for_note(daemon, "holding");
    fs::write(daemon.home().join("thaw"), "").unwrap();
    wait_for_note(daemon, "late");
    assert!(note(daemon, "late.error").contains("/fence/a"), "{}", note(daemon, "late.error"));
    frozen.signal(Signal::CONT);
    frozen.wait();
    assert!(landed(daemon).is_empty());
    fs::remove_file(daemon.home().join("hold")).unwrap();
    bob.wait().ok();
    assert_eq!(landed(daemon), ["a"]);
}

fn with_frozen_runner() -> (Daemon, Process) {
    let daemon = repository(&checked("while test -e ~/hold; do touch ~/holding; sleep 0.01; done", TODO_A), &[]);
    order(&daemon, "freeze");
    let frozen = start(&daemon, "--once --agent alice --ttl 3s", "echo alice >>a");
    wait_for_note(&daemon, "taken/freeze");
    wait_until(|| has_no_lease(&daemon));
    (daemon, frozen)
}

#[test]
fn a_fenced_runner_lands_nothing_and_its_work_is_landed_without_being_done_again() {
    let (daemon, frozen) = with_frozen_runner();
    thaw_while_bob_checks(&daemon, frozen);
    assert_eq!(git(&daemon, "show rota/g:a"), "alice");
}

#[test]
fn a_runner_of_a_deleted_goal_lands_nothing_in_its_namesake() {
    let (daemon, frozen) = with_frozen_runner();
    for line in ["goal stop", "goal delete g", "apply plan.toml"] {
        daemon.rota(line).ok();
    }
    thaw_while_bob_checks(&daemon, frozen);
    assert_eq!(git(&daemon, "show rota/g:a"), "bob");
    assert_eq!(git(&daemon, &format!("show {}:a", text(&daemon.json("report")["branch"]["unlanded"][0]))), "alice");
}

#[test]
fn a_monitor_watches_the_branch_and_lands_nothing() {
    let monitor =
        "[[monitor]]\nid = 'm'\ntitle = 'Watch'\ncheck = 'look'\ncadence = '1h'\nmax_unchanged = 5\nafter = ['a']";
    let daemon = repository(&checked("true", &format!("look = 'cat a >~/seen; touch litter'\n{TODO_A}{monitor}")), &[]);
    once(&daemon, "alice", "echo landed >a");
    once(&daemon, "alice", "false");
    assert!(note(&daemon, "seen") == "landed\n" && landed(&daemon) == ["a"]);
    assert_eq!(git(&daemon, "status --porcelain"), "");
}

#[test]
fn an_audit_judges_the_branch_and_not_the_users_checkout() {
    let acceptance = "[[acceptance]]\nid = 'there'\ntext = 'It is there.'\ncheck = 'audit'\n";
    let daemon =
        repository(&checked("true", &format!("audit = 'test -e a && touch litter'\n{TODO_A}{acceptance}")), &[]);
    start(&daemon, "--agent alice --until-idle", "touch a").wait().ok();
    assert_eq!(daemon.json("status")["outlook"], "OUTLOOK_COMPLETE");
    assert_eq!(
        (git(&daemon, "diff --name-only main rota/g"), git(&daemon, "status --porcelain")),
        ("a".into(), "".into())
    );
}

#[test]
fn work_whose_result_is_refused_waits_as_a_draft_for_a_better_result() {
    let daemon = repository(&checked("true", TODO_A), &[]);
    let script = r#"test -e a || echo '{"changes": [{"todo": "missing", "reopen": {}}]}' >$ROTA_RESULT; touch a"#;
    once(&daemon, "alice", script);
    assert!(landed(&daemon).is_empty() && !is_done(&daemon, "a"));
    start(&daemon, "--agent alice --until-idle", script).wait().ok();
    assert_eq!(todo(&daemon, "a")["closing"]["evidence"][0]["ref"], git(&daemon, "rev-parse rota/g"));
}
