//! The owner's command runs once for each cause, and is given text only as data.

use super::*;
use crate::harness::Signal;

const NOTIFY: &str = r#"--notify 'cat >>json; printf "%s|%s\n" "$ROTA_NOTICE_SUBJECT" "$ROTA_NOTICE_TEXT" >>notices'"#;

#[test]
fn two_sidecars_and_a_restart_announce_each_cause_once() {
    let mut daemon = Daemon::with_plan(&plan("", TODO_A));
    let line = format!("sidecar --goal g {NOTIFY}");
    let sidecars = [(); 2].map(|()| daemon.spawn(&line));
    daemon.rota("gate open '$(touch injected); `touch injected`' --id first --todo a").ok();
    wait_for_file(&daemon, "notices");
    daemon.restart();
    daemon.rota("gate open Second? --id second --global").ok();
    wait_until(|| daemon.read("notices").contains("second|"));
    for mut sidecar in sidecars {
        sidecar.signal(Signal::TERM);
        assert_eq!(sidecar.wait().stderr, "");
    }
    daemon.rota(&format!("{line} --once")).ok();
    let notices = daemon.read("notices");
    assert!(notices.lines().count() == 2 && notices.contains("$(touch injected); `touch injected`"), "{notices}");
    assert!(daemon.read("json").contains(r#""subject":"first""#) && !daemon.work().join("injected").exists());
}

#[test]
fn a_notice_that_failed_is_tried_again() {
    let daemon = Daemon::with_plan(&plan("", "[[gate]]\nquestion = 'Go?'\nglobal = true"));
    let sidecar =
        daemon.spawn("sidecar --notify 'test -f tried || { touch tried; echo no network; exit 1; }; touch sent'");
    wait_for_file(&daemon, "sent");
    assert!(sidecar.stderr().contains("exited with 1: no network"));
}

#[test]
fn up_announces_what_it_stops_for_before_it_exits() {
    let daemon = Daemon::start();
    let agent = r#"[[agent]]
        id = "carol"
        command = """echo '{"kind": "needs_user", "question": "Which one?"}' >"$ROTA_RESULT" """"#;
    daemon.write("plan.toml", plan("", &format!("{agent}\n{TODO_A}[notify]\ncommand = 'cat >>notices'")));
    for _ in 0..2 {
        daemon.rota("up plan.toml --until-idle").exits(3);
        assert_eq!(daemon.read("notices").matches("Which one?").count(), 1);
    }
}
