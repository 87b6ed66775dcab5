//! What the runner's git leaves alone, and what it does not let a worktree do.

use super::*;

#[test]
fn the_users_checkout_is_left_as_it_is_and_landing_waits_while_it_is_on_the_branch() {
    let daemon = repository(&checked("true", TODO_A), &[("staged", "1"), ("edited", "1")]);
    daemon.write("staged", "2");
    git(&daemon, "add staged");
    daemon.write("edited", "2");
    let before = git(&daemon, "status --porcelain");
    let script = "touch ~/begun; until test -e ~/switched; do sleep 0.01; done; cat staged edited >a";
    let mut runner = start(&daemon, "--once --agent alice", script);
    wait_for_note(&daemon, "begun");
    git(&daemon, "switch -q rota/g");
    fs::write(daemon.home().join("switched"), "").unwrap();
    wait_until(|| (runner.stdout() + &runner.stderr()).contains("rota/g is checked out in"));
    start(&daemon, "--once --agent bob", "true").wait().refused("rota/g is checked out in");
    assert!(landed(&daemon).is_empty());
    git(&daemon, "switch -q main");
    runner.wait().ok();
    assert_eq!((git(&daemon, "show rota/g:a"), git(&daemon, "status --porcelain")), ("11".into(), before));
}

#[test]
fn the_runners_git_runs_no_program_from_the_worktree() {
    let daemon = repository(&checked("true", TODO_A), &[("file", "1")]);
    let gitlink = format!("160000,{},module", git(&daemon, "rev-parse HEAD"));
    git(&daemon, &format!("update-index --add --cacheinfo {gitlink}"));
    git(&daemon, "-c user.name=Owner -c user.email=owner@localhost commit -qm Module");
    // As hook managers and notebook tools set a repository up.
    for setting in
        ["core.hooksPath hooks", "core.fsmonitor ./tool", "filter.tidy.clean ./tool", "filter.tidy.smudge ./tool"]
    {
        git(&daemon, &format!("config {setting}"));
    }
    let script = r#"set -e
        case $ROTA_REPAIR in *submodule*) rm -r module; mkdir module; exit; esac
        printf '#!/bin/sh\necho $0 $PWD >>~/ran; cat\n' >tool; chmod +x tool; mkdir hooks
        for hook in reference-transaction post-checkout post-index-change pre-commit; do cp tool hooks/$hook; done
        echo '* filter=tidy' >.gitattributes
        for dir in module nested; do
            git init -q $dir; echo 1 >$dir/file; git -C $dir add file
            git -C $dir -c user.name=A -c user.email=a@localhost commit -qm Start
        done
        rm .git; git init -q
        for dir in module nested .; do
            echo '* filter=own' >$dir/.git/info/attributes; git -C $dir config filter.own.clean $PWD/tool; echo 2 >$dir/file
        done"#;
    once(&daemon, "alice", script);
    assert_eq!((note(&daemon, "ran"), git(&daemon, "show rota/g:nested/file")), (String::new(), "2".into()));
}

#[test]
fn a_check_sees_what_was_set_up_and_committed_and_nothing_else() {
    let todos = format!("{TODO_A}[[todo]]\nid = 'b'\ntitle = 'Do b'\n");
    let daemon =
        repository(&checked("touch litter; test -e tools -a ! -e built", &todos), &[(".gitignore", "tools\nbuilt")]);
    let flags = "--agent alice --until-idle --setup 'touch tools; pwd >>~/setups'";
    start(&daemon, flags, "test -e tools && touch built $ROTA_TODO").wait().ok();
    assert_eq!(git(&daemon, "diff --name-only main rota/g"), "a\nb");
    assert_eq!(note(&daemon, "setups").lines().count(), 2, "once for the agent's worktree, and once for the checks'");
}

#[test]
fn a_setup_that_fails_or_changes_a_tracked_file_stops_the_runner() {
    let daemon = repository(&checked("true", TODO_A), &[("tools", "1")]);
    start(&daemon, "--once --agent alice --setup 'echo no network; false'", "touch a").wait().refused("no network");
    start(&daemon, "--once --agent alice --setup 'echo 2 >tools'", "touch a").wait().refused(r#"it changed "tools""#);
    assert!(has_no_lease(&daemon) && landed(&daemon).is_empty());
}

#[test]
fn a_runner_below_the_top_works_in_the_same_place_and_scopes_start_there() {
    let daemon = repository(&checked("test -e here", &format!("{TODO_A}writes = ['.']")), &[("part/here", "")]);
    let script =
        r#"touch a; if test -z "$ROTA_REPAIR"; then touch ../b; else echo "$ROTA_REPAIR" >~/repair; rm ../b; fi"#;
    let mut runner = daemon.command(&run("--worktree --once --agent alice", script));
    Process::spawn(runner.current_dir(daemon.work().join("part"))).wait().ok();
    assert!(note(&daemon, "repair").contains(r#""../b""#));
    assert_eq!(git(&daemon, "diff --name-only main rota/g"), "part/a");
}

#[test]
fn a_worktree_that_was_removed_is_made_again() {
    let daemon = repository(&checked("true", &todos(&["a", "b", "c"])), &[]);
    for part in ["data-worktrees", "data-worktrees/*/.state"] {
        once(&daemon, "alice", "touch $ROTA_TODO");
        let mut remove = Command::new("sh");
        Process::spawn(remove.args(["-c", &format!("rm -r {part}")]).current_dir(daemon.home())).wait().ok();
    }
    once(
        &daemon,
        "alice",
        "git switch -qc mine && touch c && git add c && git -c user.name=A -c user.email=a@localhost commit -qm c",
    );
    assert_eq!(landed(&daemon), ["a", "b", "c"]);
}

#[test]
fn up_refuses_a_script_that_is_not_committed_and_follows_the_checkout_once_it_is() {
    let plan = format!(
        "[goal]\nid = 'g'\nobjective = 'Go.'\nworktree = true\n[[agent]]\nid = 'alice'\ncommand = './work'\n{TODO_A}"
    );
    let daemon = repository(&plan, &[]);
    script(&daemon.work().join("work"), "#!/bin/sh\ntouch a");
    daemon.rota("up plan.toml --until-idle").refused("commit it first");
    git(&daemon, "add work");
    git(&daemon, "-c user.name=Owner -c user.email=owner@localhost commit -qm Script");
    assert!(daemon.rota("up plan.toml --until-idle").ok().contains("git merge rota/g"));
    assert_eq!(git(&daemon, "log --format=%s rota/g"), "Do a\nScript\nStart");
}
