//! The sidecar with the real `crontab` program, and with a command.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::*;
use crate::harness::{Process, Run, Signal};

/// Stands first on PATH as `crontab`, and runs the real one where its spool is a directory of the test's. If that
/// cannot be arranged it runs nothing, so no user's crontab is ever touched. While the file `hold` exists, it does not
/// return from an install.
const PRIVATE_CRONTAB: &str = r#"#!/bin/sh
unshare -Urm sh -c 'mount --bind "$0" /var/spool/cron && exec /usr/bin/crontab "$@"' "$HOME/spool" "$@" || exit
while test "$1" = - && test -f "$HOME/work/hold"; do touch "$HOME/work/held"; sleep 0.05; done
"#;

const USERS_LINES: &str = "MAILTO=\"\"\n# Caf\u{e9}\n\n5 4 * * * backup # rota: not a mark\n";
const FOR_ALICE: &str = "sidecar --crontab --agent alice";

struct Cron {
    daemon: Daemon,
}

impl Cron {
    fn new(plan: &str) -> Self {
        let cron = Self { daemon: Daemon::with_plan(plan) };
        let program = cron.daemon.home().join("crontab");
        fs::create_dir_all(cron.daemon.home().join("spool/crontabs")).unwrap();
        // Written by a child, since a file that any fork of this process holds open for writing cannot be run.
        let mut copy = Command::new("cp");
        Process::spawn(copy.arg(cron.daemon.write("script", PRIVATE_CRONTAB)).arg(&program)).wait().ok();
        fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
        let empty = cron.crontab("-l");
        assert!(empty.stderr.contains("no crontab"), "these tests need `crontab` and `unshare -Urm`: {}", empty.stderr);
        cron
    }

    fn crontab(&self, argument: &str) -> Run {
        let mut command = Command::new(self.daemon.home().join("crontab"));
        command.arg(argument).env("HOME", self.daemon.home()).env("LC_ALL", "C").current_dir(self.daemon.work());
        Process::spawn(&mut command).wait()
    }

    fn install_users_lines(&self) {
        self.daemon.write("table", USERS_LINES);
        self.crontab("table").ok();
    }

    fn table(&self) -> String {
        self.crontab("-l").stdout
    }

    fn lines_of(&self, agent: &str) -> Vec<String> {
        self.table().lines().filter(|line| line.ends_with(&format!(":g:{agent}"))).map(str::to_owned).collect()
    }

    fn spawn(&self, line: &str) -> Process {
        let path = format!("{}:{}", self.daemon.home().display(), env::var("PATH").unwrap());
        Process::spawn(self.daemon.command(line).env("PATH", path))
    }

    /// Does with a line what cron does: cuts it at a bare `%`, and gives it to a shell with next to no environment.
    fn fire(&self, line: &str) {
        let command = line.splitn(6, ' ').last().unwrap().replace(r"\%", "\0");
        let command = command.split('%').next().unwrap().replace('\0', "%");
        let mut shell = Command::new("/bin/sh");
        // A crontab's own `SHELL` may be one that can start a program and do little else that `sh` does.
        let command = format!("exec {command}");
        shell.args(["-c", &command]).env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.daemon.home());
        Process::spawn(shell.current_dir(self.daemon.home())).wait().ok();
    }
}

fn hint(daemon: &Daemon) -> Value {
    daemon.json("hint show --agent alice")["hint"].clone()
}

#[track_caller]
fn wait_for_delivery(daemon: &Daemon, delivery: &str) {
    wait_until(|| hint(daemon)["delivery"] == format!("HINT_DELIVERY_{delivery}"));
}

#[test]
fn a_crontab_line_follows_the_hints_runs_a_turn_and_leaves_other_lines_alone() {
    let cron = Cron::new(&plan("", &format!("{TODO_A}[[todo]]\nid = 'b'\ntitle = 'Do b'\nresume_when.signal = 'go'")));
    let daemon = &cron.daemon;
    cron.install_users_lines();
    let token = daemon.token("--role host --agent alice");
    let mut command = daemon.command(&format!(r#"{FOR_ALICE} -- sh -c 'printf %s "$0" >word' "100% it's a\\\\b #""#));
    let path = format!("{}:{}", daemon.home().display(), env::var("PATH").unwrap());
    let _sidecar = Process::spawn(command.env("PATH", path).env("ROTA_TOKEN", &token));
    wait_for_delivery(daemon, "ACKNOWLEDGED");
    let table = cron.table();
    let line = table.strip_prefix(USERS_LINES).unwrap().trim_end();
    assert!(line.starts_with("*/3 * * * * ") && line.contains(" run --once ") && !line.contains('\n'), "{table}");
    assert!(!table.contains(&token));

    cron.fire(line);
    assert_eq!(daemon.read("word"), r"100% it's a\\b #");
    wait_for_delivery(daemon, "ACKNOWLEDGED");
    assert!(cron.lines_of("alice")[0].starts_with("*/15 * * * * "));
    let phases = turn(daemon, text(&todo(daemon, "a")["closing"]["turn"]))["phases"].clone();
    assert_eq!(phases.as_array().unwrap().last().unwrap()["phase"], "PHASE_SCHEDULER_ACK");

    daemon.rota("goal automation off").ok();
    wait_for_delivery(daemon, "ACKNOWLEDGED");
    assert_eq!(cron.table(), USERS_LINES);
}

#[test]
fn a_plans_agents_get_a_line_each_and_one_for_a_deadline_until_they_are_removed() {
    let agent = "[[agent]]\nid = 'carol'\ncommand = '''\ntouch one\ntouch two'''";
    let cron = Cron::new(&plan("", &format!("{agent}\n{TODO_A}[[todo]]\ntitle = 'Later'\nresume_when.delay = '10m'")));
    let _sidecar = cron.spawn("sidecar --crontab --from plan.toml");
    wait_until(|| cron.lines_of("carol").len() == 1);
    cron.fire(&cron.lines_of("carol")[0]);
    assert!(cron.daemon.work().join("two").exists());

    wait_until(|| cron.lines_of("carol").len() == 2);
    let deadline = cron.daemon.json("hint show --agent carol")["hint"]["deadline"].clone();
    let mut date = Command::new("date");
    date.env_remove("TZ").args(["-d", &format!("{} + 59.999 seconds", text(&deadline)), "+%-M %-H %-d %-m * "]);
    let expected = Process::spawn(&mut date).wait().ok();
    assert!(cron.lines_of("carol")[1].starts_with(expected.trim_end_matches('\n')), "{expected}{}", cron.table());
    cron.daemon.rota("agent remove carol").ok();
    wait_until(|| cron.table().is_empty());
}

#[test]
fn a_failed_apply_is_reported_retried_and_raised_once() {
    let cron = Cron::new(&plan("policy.hint_retry_delay = '10ms'", TODO_A));
    let spool = cron.daemon.home().join("spool/crontabs");
    // `crontab` cannot rename its new table over a directory, nor read one.
    fs::create_dir(spool.join("root")).unwrap();
    let sidecar = cron.spawn(&format!("{FOR_ALICE} -- true"));
    wait_for_delivery(&cron.daemon, "FAILED");
    assert_eq!(hint(&cron.daemon)["failures"], 4);
    let attention = cron.daemon.json("status")["attention"].as_array().unwrap().clone();
    assert!(attention.len() == 1 && text(&attention[0]["text"]).contains("crontab"), "{attention:?}");
    drop(sidecar);

    fs::remove_dir(spool.join("root")).unwrap();
    cron.spawn(&format!("{FOR_ALICE} --once -- true")).wait().ok();
    assert!(cron.lines_of("alice").len() == 1 && cron.daemon.json("status")["attention"].is_null());
}

#[test]
fn a_restart_between_apply_and_acknowledgement_leaves_one_line_and_one_acknowledgement() {
    let cron = Cron::new(&plan("", TODO_A));
    let hold = cron.daemon.write("hold", "");
    let mut first = cron.spawn(&format!("{FOR_ALICE} -- true"));
    wait_for_file(&cron.daemon, "held");
    first.signal(Signal::KILL);
    first.wait();
    fs::remove_file(hold).unwrap();
    assert!(cron.lines_of("alice").len() == 1 && hint(&cron.daemon)["delivery"] == "HINT_DELIVERY_PENDING");

    cron.spawn(&format!("{FOR_ALICE} --once -- true")).wait().ok();
    assert!(cron.lines_of("alice").len() == 1 && hint(&cron.daemon)["delivery"] == "HINT_DELIVERY_ACKNOWLEDGED");
    assert_eq!(cron.daemon.rota("log --json").ok().matches("HINT_ACKNOWLEDGED").count(), 1);
}

#[test]
fn a_line_that_was_lost_is_put_back_at_the_next_start() {
    let cron = Cron::new(&plan("", TODO_A));
    for _ in 0..2 {
        cron.install_users_lines();
        cron.spawn(&format!("{FOR_ALICE} --once -- true")).wait().ok();
        assert_eq!(cron.lines_of("alice").len(), 1);
    }
}

#[test]
fn an_agent_that_is_not_registered_is_refused_and_its_line_removed() {
    let cron = Cron::new(&plan("", TODO_A));
    cron.spawn(&format!("{FOR_ALICE} --once -- true")).wait().ok();
    cron.daemon.rota("agent remove alice").ok();
    cron.spawn(&format!("{FOR_ALICE} -- true")).wait().refused("no agent alice");
    assert_eq!(cron.table(), "");
}

#[test]
fn sidecars_at_once_lose_none_of_each_others_lines() {
    let cron = Cron::new(&plan("", TODO_A));
    cron.install_users_lines();
    let agents = ["alice", "bob", "alice", "bob"];
    for mut sidecar in agents.map(|agent| cron.spawn(&format!("sidecar --crontab --agent {agent} --once -- true"))) {
        sidecar.wait().ok();
    }
    assert!(cron.table().starts_with(USERS_LINES));
    assert_eq!((cron.lines_of("alice").len(), cron.lines_of("bob").len()), (1, 1));
}

#[test]
fn a_command_that_no_crontab_can_hold_is_refused_at_the_start() {
    let cron = Cron::new(&plan("", TODO_A));
    cron.spawn(&format!("{FOR_ALICE} -- echo 'two\nlines'")).wait().refused("line break");
    cron.spawn(&format!("{FOR_ALICE} -- echo {}", "x".repeat(1000))).wait().refused("too long");
    assert_eq!(cron.table(), "");
}

#[test]
fn a_commands_timer_is_acknowledged_only_if_it_reads_back_right() {
    let daemon = Daemon::with_plan(&plan("policy.hint_retry_delay = '10ms'", TODO_A));
    let token = daemon.token("--role scheduler");
    let line = |apply| format!("sidecar --once --agent alice --apply '{apply}' --read-back 'cat timer'");
    daemon.write("timer", "FREQ=MINUTELY;INTERVAL=60\n");
    daemon.rota_as(&token, &line("true")).refused("reads back as");
    assert_eq!(hint(&daemon)["failures"], 1);

    wait_for_delivery(&daemon, "PENDING");
    daemon.rota_as(&token, &line(r#"cat >hint; echo "$ROTA_HINT_RRULE" >timer"#)).ok();
    assert_eq!(hint(&daemon)["delivery"], "HINT_DELIVERY_ACKNOWLEDGED");
    assert!(daemon.read("hint").contains("HINT_ACTION_RUN_NOW"));
}
