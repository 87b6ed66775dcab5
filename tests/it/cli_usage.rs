//! What the command line does before it reaches a daemon.

use std::io;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::harness::Sandbox;

#[test]
fn bad_usage_exits_2() {
    let run = Sandbox::new().rota("completion bash").exits(2);
    assert!(run.stderr.contains("completions"), "{run:?}");
}

#[test]
fn completions_are_printed_for_a_shell() {
    assert!(Sandbox::new().rota("completions bash").ok().contains("--goal"));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::new().command("completions bash").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn flags_that_cannot_work_exit_2_before_any_call() {
    let sandbox = Sandbox::new();
    for (line, complaint) in [
        ("turn settle t --kind done --summary s", "completed"),
        ("turn settle t --kind completed", "--summary"),
        ("turn settle t --evidence commit:abc", "--kind"),
        ("turn settle t --kind progress --summary s --cost NaN", "dollars"),
        ("turn record t", "--kind"),
        ("turn next --goal g --agent a --agent b", "one --agent"),
        ("lease acquire t --ttl 90", "90s"),
        ("lease renew t", "--epoch"),
        ("todo edit t --goal g", "--title"),
        ("todo defer t --until tomorrow", "signal:NAME"),
        ("gate open Why?", "--global"),
        ("monitor add CI --cadence 5m", "--max-unchanged"),
    ] {
        let run = sandbox.rota(line).exits(2);
        assert!(run.stderr.contains(complaint), "{run:?}");
    }
}

#[test]
fn the_default_data_directory_is_under_the_users_data_home() {
    let sandbox = Sandbox::new();
    let home = sandbox.home().display();
    sandbox.rota_with(&[("ROTA_DATA", "")], "status").refused(&format!("{home}/.local/share/rota"));
    let variables = [("ROTA_DATA", ""), ("XDG_DATA_HOME", &format!("{home}/xdg"))];
    let message = sandbox.rota_with(&variables, "status").refused(&format!("{home}/xdg/rota"));
    assert!(message.contains("UNAVAILABLE") && message.contains("rota serve"), "{message}");
}

#[test]
fn the_owners_token_goes_neither_to_another_address_nor_into_a_turn() {
    let sandbox = Sandbox::new();
    let [own, other] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    sandbox.data().create().unwrap();
    let _address = sandbox.data().set_address(&own.local_addr().unwrap().to_string()).unwrap();
    sandbox.data().set_owner_token("secret").unwrap();

    sandbox.rota(&format!("status --addr {}", other.local_addr().unwrap())).refused("set ROTA_TOKEN");
    sandbox.rota_with(&[("ROTA_TURN", "t1")], "status").refused("set ROTA_TOKEN");
    sandbox.rota_with(&[("ROTA_TURN", "t1"), ("ROTA_TOKEN", "")], "status").refused("set ROTA_TOKEN");
    for listener in [own, other] {
        listener.set_nonblocking(true).unwrap();
        assert_eq!(listener.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
    }
}

#[test]
fn inside_a_runners_turn_settling_writes_the_result_file_and_needs_no_daemon() {
    let sandbox = Sandbox::new();
    let turn = [("ROTA_TURN", "t1"), ("ROTA_RESULT", "result.json")];
    sandbox
        .write("draft.json", "\u{feff}{\"kind\": \"Completed\",\r\n\"summary\": \"done\", \"usage\": {\"tokens\": 7}}");
    sandbox.rota_with(&turn, "turn settle t1 --file draft.json --evidence commit:abc --cost 0.5").ok();
    assert_eq!(
        serde_json::from_str::<Value>(&sandbox.read("result.json")).unwrap(),
        json!({
            "kind": "RESULT_KIND_COMPLETED",
            "summary": "done",
            "evidence": [{"kind": "EVIDENCE_KIND_COMMIT", "ref": "abc"}],
            "usage": {"tokens": "7", "costUsd": 0.5},
        })
    );
    sandbox.rota_with(&turn, "turn settle another --kind progress --summary s").refused("ROTA_TOKEN");
}

#[test]
fn no_token_goes_to_a_program_that_took_a_killed_daemons_port() {
    let mut daemon = crate::harness::Daemon::start();
    daemon.kill();
    let squatter = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    std::fs::write(daemon.data().path().join("address"), squatter.local_addr().unwrap().to_string()).unwrap();
    daemon.rota("goal list").refused("no daemon is running");
    squatter.set_nonblocking(true).unwrap();
    assert!(squatter.accept().is_err());
}
