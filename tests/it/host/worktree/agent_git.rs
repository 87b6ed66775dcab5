//! Whatever an agent does with git, what lands is the change that it meant, or it is sent back with the reason.

use super::*;

const FILES: [(&str, &str); 2] = [("kept", "1\n"), (".gitignore", "*.key\n")];

fn project() -> Daemon {
    repository(&landing_plan("", "true", &todos(&["a", "b"])), &FILES)
}

/// One turn, which runs `first`, and `repair` if it is sent back. Gives what it was then told.
fn attempt(daemon: &Daemon, first: &str, repair: &str) -> String {
    let script =
        format!(r#"if test -z "$ROTA_REPAIR"; then {first}; else echo "$ROTA_REPAIR" >~/repair; {repair}; fi"#);
    once(daemon, "alice", &script);
    note(daemon, "repair")
}

/// Every file in any commit that the repository keeps.
fn ever_committed(daemon: &Daemon) -> String {
    git(daemon, "log --all --format= --name-only")
}

#[test]
fn the_owners_stash_branches_tags_and_settings_are_out_of_reach() {
    let daemon = project();
    daemon.write("kept", "the owner's");
    for line in ["-c user.name=O -c user.email=o@localhost stash -q", "branch topic", "tag v1"] {
        git(&daemon, line);
    }
    let owners = || git(&daemon, "for-each-ref refs/stash refs/tags refs/heads/[mt]*") + &daemon.read(".git/config");
    let before = owners();
    let script = "git stash pop; git stash clear; git branch -D topic main; git tag -d v1; git config core.bare true";
    attempt(&daemon, &format!("{script}; git config core.bare false; touch a"), "false");
    assert_eq!(owners(), before);
    assert_eq!(changed(&daemon), ["a"]);
}

#[test]
fn commits_branches_and_the_index_make_no_difference_to_what_lands() {
    for script in [
        "touch a; git add a; git commit -qm One; git commit -q --allow-empty -m Two",
        "git switch -qc topic; touch a; git add a; git commit -qm One",
        "touch a; git add a; git commit -q --amend -m Rewritten",
        "git switch -q --orphan fresh; git checkout -q rota/g -- .; touch a",
        "touch a; git rm -qr --cached .",
        "touch a; rm -rf .git",
    ] {
        let daemon = project();
        assert_eq!(attempt(&daemon, script, "false"), "", "{script}");
        assert_eq!(changed(&daemon), ["a"], "{script}");
    }
}

#[test]
fn going_back_to_an_older_commit_does_not_undo_landed_work() {
    for script in ["git checkout -q HEAD~", "git reset -q --soft HEAD~"] {
        let daemon = project();
        once(&daemon, "alice", "touch a");
        attempt(&daemon, &format!("{script}; touch b"), "false");
        assert_eq!(changed(&daemon), ["a", "b"], "{script}");
    }
}

#[test]
fn an_agent_that_rewrote_landed_work_is_asked_what_it_meant() {
    let take_it_back = "git reset -q --soft $(git -C ~/work rev-parse rota/g)";
    let keep_it = "git add -A; git commit -qm Mine; git rebase -q $(git -C ~/work rev-parse rota/g)";
    for (script, repair, expected) in [
        ("git rm -q a; git commit -q --amend --allow-empty -m Mine", take_it_back, &["b"][..]),
        ("git reset -q --hard HEAD~", keep_it, &["a", "b"]),
    ] {
        let daemon = project();
        once(&daemon, "alice", "touch a");
        assert_has(&attempt(&daemon, &format!("{script}; touch b"), repair), &["rewrote", r#""a""#]);
        assert_eq!(changed(&daemon), expected, "{script}");
    }
}

#[test]
fn a_todo_that_its_agent_supersedes_keeps_its_draft() {
    let daemon = project();
    let change = r#"{"todo": "a", "supersede": {"successors": [{"title": "Half of a"}]}}"#;
    let result = format!(r#"{{"kind": "progress", "summary": "Split.", "changes": [{change}]}}"#);
    once(&daemon, "alice", &format!("echo 1 >a; echo '{result}' >$ROTA_RESULT"));
    assert_eq!(todo(&daemon, "a")["closing"]["outcome"], "OUTCOME_SUPERSEDED");
    let kept = daemon.json("report")["branch"]["unlanded"][0].clone();
    assert_eq!(git(&daemon, &format!("show {}:a", text(&kept))), "1");
}

#[test]
fn work_that_is_left_in_a_stash_or_on_another_branch_is_sent_back() {
    for (script, reason, repair) in [
        ("echo 2 >kept; git stash -q", "stash", "git stash pop"),
        ("git switch -qc topic; echo 2 >kept; git commit -qam Two; git switch -q rota/g", "topic", "git merge topic"),
        ("git switch -qd; echo 2 >kept; git commit -qam Two; git switch -q rota/g", "no branch", "git merge HEAD@{1}"),
    ] {
        let daemon = project();
        assert_has(&attempt(&daemon, &format!("{script}; touch a"), repair), &[reason]);
        assert_eq!(changed(&daemon), ["a", "kept"]);
    }
}

#[test]
fn a_file_that_was_ignored_is_never_committed_even_to_a_draft() {
    for script in [": >.gitignore", "echo '!*.key' >>.gitignore", "git add -f made-up.key; git commit -qm Key"] {
        let daemon = project();
        once(&daemon, "alice", &format!("touch a made-up.key; {script}; false"));
        attempt(&daemon, &format!("touch made-up.key; {script}"), "git rm -q --cached made-up.key; rm made-up.key");
        assert!(!landed(&daemon).is_empty(), "{script}");
        assert!(!ever_committed(&daemon).contains("made-up.key"), "{script}");
    }
}

#[test]
fn a_draft_shows_in_status_and_diff_and_restore_undoes_it() {
    let daemon = repository(&landing_plan("", "true", TODO_A), &FILES);
    once(&daemon, "alice", "echo 2 >kept; touch a; false");
    let script = "git status --porcelain >~/status; git diff >~/diff; git restore kept";
    start(&daemon, "--agent alice --until-idle", script).wait().ok();
    assert_eq!(note(&daemon, "status"), " M kept\n?? a\n");
    assert_has(&note(&daemon, "diff"), &["-1\n+2"]);
    assert_eq!(changed(&daemon), ["a"]);
    assert!(!daemon.rota("report").ok().contains("Drafts"));
}

#[test]
fn hooks_that_the_configuration_defines_do_not_run() {
    let daemon = project();
    git(&daemon, "config hook.tidy.command 'touch ~/ran; true'");
    for event in ["reference-transaction", "post-index-change", "post-checkout"] {
        git(&daemon, &format!("config --add hook.tidy.event {event}"));
    }
    once(&daemon, "alice", "touch a");
    assert!(!daemon.home().join("ran").exists());
    assert_eq!(landed(&daemon), ["a"]);
}

#[test]
fn an_edit_in_a_turn_that_lands_nothing_is_kept_and_stays_out_of_the_next_turn() {
    let daemon = project();
    daemon.rota("request send alice 'Why?'").ok();
    let answer = r#"echo stray >kept; echo '{"kind": "answered", "summary": "Because.", "reply": {"text": "Because."}}' >$ROTA_RESULT"#;
    start(&daemon, "--once --plans --agent alice", answer).wait().ok();
    once(&daemon, "alice", "touch a");
    assert_eq!(changed(&daemon), ["a"]);
    let kept = daemon.json("report")["branch"]["unlanded"][0].clone();
    assert_eq!(git(&daemon, &format!("show {}:kept", text(&kept))), "stray");
}
