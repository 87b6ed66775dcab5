//! `rota up` and `rota down`.

use std::net::TcpListener;
use std::ops::Deref;
use std::path::Path;

use rota::proto::GetDaemonRequest;
use rustix::process::{Pid, kill_process};

use super::*;
use crate::harness::{Signal, assert_has};

const UP: &str = "up --listen 127.0.0.1:0";

/// A sandbox that stops whatever `up` leaves in the background.
struct Home(Sandbox);

impl Home {
    fn with_plan(goal: &str, command: &str) -> Self {
        let home = Self(Sandbox::new());
        home.write_plan(goal, command);
        home
    }

    fn write_plan(&self, goal: &str, command: &str) {
        let agents = ["alice", "bob"].map(|agent| format!("[[agent]]\nid = '{agent}'\ncommand = '''{command}'''\n"));
        let todos = format!("{TODO_A}[[todo]]\nid = 'b'\ntitle = 'Do b'\nafter = ['a']\n");
        self.write(
            &format!("{goal}.toml"),
            format!("[goal]\nid = '{goal}'\nobjective = 'Test.'\n{}{todos}", agents.concat()),
        );
    }

    fn daemon_pid(&self) -> u32 {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(self.client(None).call(GetDaemonRequest {})).unwrap().pid
    }
}

impl Deref for Home {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        let _ = self.command("down").output();
    }
}

#[test]
fn the_example_runs_from_nothing_to_its_report() {
    let home = Home(Sandbox::new());
    fs::create_dir(home.work().join("team")).unwrap();
    for file in ["plan.toml", "worker.sh", "check.sh"] {
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/team");
        fs::copy(example.join(file), home.work().join("team").join(file)).unwrap();
    }
    let output = home.rota(&format!("{UP} team/plan.toml --until-idle")).ok();
    assert!(output.contains("8 of 8 done") && !output.contains("unverified") && !output.contains('\x1b'), "{output}");
    assert!(home.read("team/out/report.md").contains("2160 pairs of twins"));

    let again = home.rota(&format!("{UP} team/plan.toml --until-idle --json")).json();
    assert_eq!(number(&again["status"]["spend"]["lifetime"]["turns"]), 8);
    let daemon = home.daemon_pid().to_string();
    assert!(home.rota("down").ok().contains("the daemon"));
    wait_until(|| process_state(&daemon).is_none());
}

#[test]
fn two_ups_at_once_share_one_daemon_and_do_each_todo_once() {
    let home = Home::with_plan("g", r#"sleep 0.3; echo "$ROTA_TODO" >>runs"#);
    let ups = [(); 2].map(|()| home.spawn(&format!("{UP} g.toml --until-idle")));
    for mut up in ups {
        assert!(up.wait().ok().contains("2 of 2 done"));
    }
    assert_eq!(home.read("runs"), "a\nb\n");
}

#[test]
fn a_taken_default_port_is_no_obstacle() {
    // If this fails, something else has the port, which serves as well.
    let taken = TcpListener::bind("127.0.0.1:7682");
    let home = Home::with_plan("g", "true");
    home.rota("up g.toml --until-idle").ok();
    assert!(taken.is_err() || home.data().address().unwrap() != "127.0.0.1:7682");
}

#[test]
fn down_stops_a_detached_team_and_the_daemon_only_with_the_last_one() {
    let command = r#"echo $$ >"$ROTA_GOAL.tmp"; mv "$ROTA_GOAL.tmp" "$ROTA_GOAL.pid"; sleep 100"#;
    let home = Home::with_plan("g", command);
    home.write_plan("h", command);
    for goal in ["g", "h"] {
        assert!(home.rota(&format!("{UP} {goal}.toml --detach")).ok().contains("in the background"));
        wait_for_file(&home, &format!("{goal}.pid"));
    }
    assert!(home.rota(&format!("{UP} g.toml --detach")).ok().contains("Another `rota up`"));
    let is_running = |goal| process_state(home.read(&format!("{goal}.pid")).trim()).is_some();

    assert_eq!(home.rota("down --goal g").ok(), "Stopped the agents of g.\n");
    assert!(!is_running("g") && is_running("h") && home.json("lease list --goal g")["leases"].is_null());
    assert_eq!(home.rota("down").ok(), "Stopped the agents of h, and the daemon.\n");
    assert!(!is_running("h"));
    home.rota("status").refused("no daemon");
    assert!(home.rota("down").ok().starts_with("Nothing"));
}

#[test]
fn down_leaves_a_daemon_and_a_runner_that_up_did_not_start() {
    let mut daemon = Daemon::with_plan(&plan("", ""));
    let mut runner = daemon.spawn("run --agent bob -- true");
    daemon.write("other.toml", "[goal]\nid = 'h'\nobjective = 'Test.'\n[[agent]]\nid = 'alice'\ncommand = 'true'");
    wait_until(|| runner.stdout().contains("idle"));
    let mut up = daemon.spawn("up other.toml");
    wait_until(|| up.stdout().contains("idle"));
    daemon.rota("down").ok();
    up.wait().ok();
    assert!(daemon.process.exited().is_none() && runner.exited().is_none());
}

#[test]
fn a_background_daemon_that_crashes_is_started_again() {
    let home = Home::with_plan("g", r#"echo "$ROTA_TODO" >>runs; while ! test -f go; do sleep 0.05; done"#);
    let mut up = home.spawn(&format!("{UP} g.toml --until-idle"));
    wait_for_file(&home, "runs");
    kill_process(Pid::from_raw(home.daemon_pid() as i32).unwrap(), Signal::KILL).unwrap();
    home.write("go", "");
    up.wait().ok();
    assert_eq!(home.read("runs"), "a\nb\n");
}

#[test]
fn until_idle_exits_3_and_prints_an_agents_text_as_text() {
    let home = Home::with_plan("g", r#"cp result "$ROTA_RESULT""#);
    home.write("result", r#"{"kind": "needs_user", "summary": "Which \u001b[2Jone?\nforged line"}"#);
    let output = home.rota(&format!("{UP} g.toml --until-idle")).exits(3).stdout;
    assert!(output.contains(r"Which \u001b[2Jone?") && output.contains("rota gate approve"), "{output}");
    assert!(!output.contains('\x1b') && !output.contains("\nforged"), "{output}");
}

#[test]
fn a_mistake_in_the_plan_is_reported_before_any_work() {
    let home = Home::with_plan("g", "./wroker.sh --fast");
    home.rota(&format!("{UP} g.toml")).refused("cannot run ./wroker.sh");
    home.write("bad.toml", "[goal]\nid = 'g'\nobjective = 'Test.'\n[[todo]]\ntitle = 'A'\nafter = ['nothing']");
    home.rota(&format!("{UP} bad.toml --detach")).refused("bad.toml:6");
}

/// As going idle would.
fn end_daemon(home: &Home) {
    kill_process(Pid::from_raw(home.daemon_pid() as i32).unwrap(), Signal::TERM).unwrap();
    let lock = std::fs::File::open(home.data().path().join("up/daemon.lock")).unwrap();
    lock.lock().unwrap();
}

#[test]
fn the_owners_commands_bring_back_a_background_daemon_that_has_exited() {
    let home = Home::with_plan("g", "true");
    home.rota("status").refused("no daemon");
    home.rota(&format!("{UP} g.toml --until-idle")).ok();
    home.rota("gate open Sure? --id q --global").ok();
    let (reader, address) = (home.token("--role reader"), home.data().address().unwrap());
    for (command, shown) in [("status", "Sure?"), ("report", "2 of 2 done"), ("log", "alice"), ("gate approve q", "q")]
    {
        end_daemon(&home);
        assert_has(&home.rota(command).ok(), &[shown]);
    }

    end_daemon(&home);
    home.rota("admin verify").ok();
    home.rota("run --agent alice --once -- true").refused("no daemon");
    home.rota(&format!("status --addr {address}")).refused("set ROTA_TOKEN");
    home.rota_as(&reader, "status").refused("no daemon");
    home.rota_with(&[("ROTA_TURN", "t1")], "status").refused("set ROTA_TOKEN");
    home.rota_with(&[("ROTA_STORE", "some database")], "status").refused("no daemon");
    home.rota_with(&[("ROTA_CONFIG", "some.toml")], "status").refused("no daemon");
    assert!(home.rota("down").ok().starts_with("Nothing"));
    home.rota("status").refused("no daemon");
}

#[test]
fn no_command_starts_a_daemon_where_serve_ran_last() {
    let home = Home::with_plan("g", "true");
    home.rota(&format!("{UP} g.toml --until-idle")).ok();
    end_daemon(&home);
    let mut serve = home.spawn("serve --listen 127.0.0.1:0");
    wait_until(|| home.data().address().is_ok());
    home.rota(&format!("{UP} g.toml --until-idle")).ok();
    serve.signal(Signal::TERM);
    serve.wait().ok();
    home.rota("status").refused("no daemon");
}

#[test]
fn until_idle_names_a_lease_taken_by_hand_and_waits_for_it_unless_the_goal_is_stopped() {
    let daemon = Daemon::with_plan(&plan("", TODO_A));
    daemon.rota("lease acquire a --agent alice").ok();
    daemon.rota("goal stop").ok();
    assert_has(&daemon.rota("run --agent bob --until-idle -- true").exits(3).stderr, &["the goal is stopped"]);

    daemon.rota("goal resume").ok();
    let mut runner = daemon.spawn("run --agent bob --until-idle -- true");
    wait_until(|| runner.stdout().contains("alice's lease on a, taken by hand; `rota lease revoke a --goal g`"));
    daemon.rota("lease revoke a --goal g").ok();
    assert_eq!(runner.wait().ok().matches("taken by hand").count(), 1);
}

#[test]
fn a_plan_with_no_agents_reports_with_no_gap() {
    let daemon = Daemon::start();
    daemon.write("plan.toml", format!("[goal]\nid = 'g'\nobjective = 'Test.'\n{TODO_A}"));
    assert_has(&daemon.rota("up plan.toml --until-idle").exits(3).stdout, &["none is started.\n\ngoal "]);
}

#[test]
fn the_cheap_agent_takes_easy_work_wherever_it_stands_in_the_plan() {
    let daemon = Daemon::start();
    let agents =
        "[[agent]]\nid = 'dear'\ntier = 2\ncommand = 'touch dear'\n[[agent]]\nid = 'cheap'\ncommand = 'touch cheap'";
    daemon.write("plan.toml", format!("[goal]\nid = 'g'\nobjective = 'Save.'\n{agents}\n{TODO_A}"));
    daemon.rota("up plan.toml --until-idle").ok();
    assert!(daemon.work().join("cheap").exists() && !daemon.work().join("dear").exists());
}
