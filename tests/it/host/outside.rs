//! Monitors and effects, which the runner deals with by itself.

use super::*;

#[test]
fn a_monitor_with_a_check_is_polled_with_no_command_and_only_a_change_brings_work() {
    let monitor = "[checks]\nlook = 'cat watched; date +%N >&2'\n[[monitor]]\nid = 'm'\ntitle = 'Watch'\ncheck = 'look'\n\
        cadence = '1s'\nexpires_after = '1h'\non_change = [{ title = 'React' }]";
    let daemon = Daemon::with_plan(&plan("", monitor));
    daemon.write("watched", "green");
    let _runner = daemon.spawn(&run("--agent alice", "cat >>contracts"));
    wait_until(|| number(&todo(&daemon, "m")["watch"]["unchangedPolls"]) >= 2);
    assert_eq!((number(&todo(&daemon, "m")["watch"]["generation"]), daemon.read("contracts")), (0, String::new()));
    assert_eq!(number(&daemon.json("status")["spend"]["lifetime"]["turns"]), 0);

    std::fs::rename(daemon.write("next", "red"), daemon.work().join("watched")).unwrap();
    wait_until(|| daemon.read("contracts").contains("React"));
    assert_eq!((number(&todo(&daemon, "m")["watch"]["generation"]), daemon.read("contracts").lines().count()), (1, 1));
}

#[test]
fn a_monitor_with_no_check_is_polled_by_the_command() {
    let daemon =
        Daemon::with_plan(&plan("", "[[monitor]]\nid = 'm'\ntitle = 'Watch'\ncadence = '1h'\nmax_unchanged = 9"));
    daemon.rota(&run("--agent alice --once", "echo green")).ok();
    let monitor = todo(&daemon, "m");
    assert!(monitor["status"] == "TODO_STATUS_OPEN" && monitor["watch"]["lastHash"].is_string(), "{monitor}");
}

/// The first turn prepares an effect and fails. A later one keeps its contract.
fn interrupted_effect(readback: &str) -> (Daemon, String) {
    let rest = format!("[checks]\nlook = '''{readback}'''\n{TODO_A}");
    let prepare = r#"rota effect prepare v2 --todo a --epoch "$ROTA_EPOCH" --readback look && touch prepared; exit 1"#;
    let script = format!("if test -f prepared; then cat >contract; else {prepare}; fi");
    (Daemon::with_plan(&plan("policy.retry_delay = '10ms'", &rest)), run("--agent alice --until-idle", &script))
}

#[test]
fn an_interrupted_effect_is_read_back_before_the_command_runs() {
    for (readback, state, payload) in
        [(r#"echo "found $ROTA_EFFECT""#, "COMMITTED", "found v2"), ("exit 1", "ABSENT", "")]
    {
        let (daemon, line) = interrupted_effect(readback);
        daemon.rota(&line).ok();
        let contract: Value = serde_json::from_str(&daemon.read("contract")).unwrap();
        for effect in [&contract["effects"][0], &daemon.json("effect show v2")["effect"]] {
            assert_eq!(
                (text(&effect["state"]), text(&effect["payload"])),
                (&*format!("EFFECT_STATE_{state}"), payload)
            );
        }
    }
}

#[test]
fn an_effect_that_stays_unknown_holds_its_todo_and_the_command_is_not_run() {
    let (daemon, line) = interrupted_effect("exit 2");
    assert!(daemon.rota(&line).exits(3).stderr.contains("v2"));
    assert!(has_no_lease(&daemon) && daemon.read("contract").is_empty());
    assert_eq!(todo(&daemon, "a")["standing"], "STANDING_HELD");
}
