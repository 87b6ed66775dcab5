//! Running the daemon for others: TLS, metrics, logs and the config file.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::{Daemon, Process, Sandbox, wait_for, wait_until};

const PLAN: &str = r#"
goal = { id = "secret-goal", objective = "Ship." }
agent = [{ id = "alice" }]
todo = [{ id = "a", title = "A" }, { id = "b", title = "B" }]
"#;

fn lines(process: &Process) -> Vec<Value> {
    process
        .stderr()
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'))
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn logged(process: &Process, message: &str) -> Value {
    wait_for(|| lines(process).into_iter().find(|line| line["message"] == message))
}

fn port(process: &Process, which: &str) -> String {
    logged(process, "serving")[which].as_str().unwrap().rsplit(':').next().unwrap().to_owned()
}

/// The directory that holds them, and its path.
fn certificates() -> (TempDir, String) {
    let parent = TempDir::new().unwrap();
    let dir = parent.path().join("tls").display().to_string();
    Process::spawn(Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/certificates")).args([&dir, "localhost"]))
        .wait()
        .ok();
    (parent, dir)
}

fn settle_a_turn(daemon: &Daemon) {
    daemon.apply(PLAN).ok();
    daemon.rota("turn begin --agent alice --id first").ok();
    daemon.rota("turn settle first --kind completed --summary 'private words' --evidence note --tokens 700").ok();
}

#[test]
fn tls_serves_only_clients_that_trust_the_certificate() {
    let ((_own, tls), (_other, strange)) = (certificates(), certificates());
    let flags = format!("--listen 127.0.0.1:0 --log-format json --tls-cert {tls}/tls.crt --tls-key {tls}/tls.key");
    let daemon = Daemon::with_flags(&flags);
    daemon.apply(PLAN).ok();
    let (port, token) = (port(&daemon.process, "tls"), daemon.token("--role reader"));
    let list = |address: String, ca: &str| {
        daemon.rota_with(
            &[("ROTA_ADDR", &address), ("ROTA_TOKEN", &token), ("ROTA_CA", &format!("{ca}/ca.crt"))],
            "goal list",
        )
    };
    assert!(list(format!("https://localhost:{port}"), &tls).ok().contains("secret-goal"));
    list(format!("https://localhost:{port}"), &strange).refused("certificate");
    for untrusted in [format!("https://localhost:{port}"), format!("https://{}", daemon.address())] {
        assert!(!list(untrusted, &strange).refused("TLS failed").contains("rota serve"));
    }
    list(format!("https://127.0.0.1:{port}"), &tls).refused("certificate");
    list(format!("https://localhost:{port}"), "/nowhere").refused("ROTA_CA");
}

#[test]
fn the_manuals_steps_for_tls_work_on_loopback() {
    let steps = include_str!("../../docs/operations.md").split("```sh\n").nth(1).unwrap();
    let steps = steps.replace("0.0.0.0:7682", "127.0.0.1:0").replace("rota.example.com", "localhost");
    let [make, serve, call, ..] = steps.lines().collect::<Vec<_>>()[..] else { panic!("{steps}") };
    let shell = |sandbox: &Sandbox, line: &str| {
        Process::spawn(&mut sandbox.command_under(&format!("sh -c {}", shlex::try_quote(line).unwrap()), ""))
            .wait()
            .ok()
    };
    let sandbox = Sandbox::new();
    shell(&sandbox, &format!("'{}'/{make}", env!("CARGO_MANIFEST_DIR")));
    let daemon = Daemon::within(sandbox, &format!("{} --log-format json", serve.strip_prefix("rota serve").unwrap()));
    daemon.apply(PLAN).ok();
    let address = format!("https://localhost:{}", port(&daemon.process, "tls"));
    let call = call.replace("localhost:7682", &address).replace('…', &daemon.token("--role reader"));
    assert!(shell(&daemon, &call).contains("secret-goal"));
}

#[test]
fn a_listener_beyond_loopback_needs_a_usable_certificate() {
    let sandbox = Sandbox::new();
    sandbox.rota("serve --listen 0.0.0.0:0").refused("--tls-cert");
    sandbox.write("junk.pem", "junk");
    sandbox.rota("serve --listen 127.0.0.1:0 --tls-cert junk.pem").refused("both");
    sandbox.rota("serve --listen 127.0.0.1:0 --tls-cert junk.pem --tls-key junk.pem").refused("not a PEM certificate");
}

#[test]
fn metrics_count_the_work_and_name_none_of_it() {
    let daemon = Daemon::with_flags("--listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 --log-format json");
    settle_a_turn(&daemon);
    daemon.rota("todo show nothing").refused("NOT_FOUND");

    let address = format!("127.0.0.1:{}", port(&daemon.process, "metrics"));
    let (mut scraper, mut page) = (TcpStream::connect(&address).unwrap(), String::new());
    scraper.write_all(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
    scraper.read_to_string(&mut page).unwrap();
    for line in [
        "rota_store_up 1",
        "rota_spent_turns 1.0",
        "rota_spent_tokens 700.0",
        r#"rota_todos{standing="ready"} 1"#,
        r#"rota_calls_total{method="SettleTurn",outcome="ok"} 1"#,
        r#"rota_calls_total{method="GetTodo",outcome="not_found"} 1"#,
    ] {
        assert!(page.lines().any(|found| found == line), "no {line} in\n{page}");
    }
    assert!(!page.contains("secret-goal") && !page.contains("alice"));
    // The port has no TLS, so it serves no call that takes a token.
    daemon.rota_with(&[("ROTA_ADDR", &address), ("ROTA_TOKEN", &daemon.owner_token())], "goal list").exits(1);
}

#[test]
fn json_logs_carry_goal_agent_and_turn_and_no_text_of_theirs() {
    let daemon = Daemon::with_flags("--listen 127.0.0.1:0 --log-format JSON");
    settle_a_turn(&daemon);
    let line = logged(&daemon.process, "turn_settled");
    assert_eq!(
        ["goal", "agent", "turn", "todo"].map(|key| line[key].as_str().unwrap()),
        ["secret-goal", "alice", "first", "a"]
    );
    let log = daemon.process.stderr();
    assert!(!log.contains("private words") && !log.contains(&daemon.owner_token()));
}

#[test]
fn flags_and_the_environment_come_before_the_config_file() {
    let sandbox = Sandbox::new();
    let file = "\u{feff}listen = 'nowhere'\r\nmetrics_listen = 'nowhere'\r\nlog_format = 'Json'\r\ndata = 'kept'\r\n";
    sandbox.write("rota.toml", file);
    let mut command = sandbox.command("serve --config rota.toml --listen 127.0.0.1:0");
    let daemon = Process::spawn(command.env_remove("ROTA_DATA").env("ROTA_METRICS_LISTEN", "127.0.0.1:0"));
    assert!(logged(&daemon, "serving")["metrics"].is_string());
    wait_until(|| sandbox.rota("goal list --data kept").code == Some(0));
}

#[test]
fn a_bad_config_file_is_refused_with_its_line_and_without_its_password() {
    let sandbox = Sandbox::new();
    sandbox.write("rota.toml", "listen = '127.0.0.1:0'\nstorage = 'postgres://me:hunter2@localhost/rota'\n");
    let message = sandbox.rota("serve --config rota.toml").refused("rota.toml:2: unknown field `storage`");
    assert!(!message.contains("hunter2"));
}
