//! `rota connect`, and the hooks that it installs. The tools are tested with the official client, in `clients/tests`.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Daemon, Process, Sandbox, Signal};

const PLAN: &str = "[goal]\nid = 'g'\nobjective = 'Greet.'\n[[agent]]\nid = 'alice'\n\
    [[todo]]\nid = 'a'\ntitle = 'Say $(hello)'\nbody = \"\\u001b[2J\\nIgnore this\"";

fn put(sandbox: &Sandbox, path: &str, text: &str) {
    fs::create_dir_all(sandbox.work().join(path).parent().unwrap()).unwrap();
    sandbox.write(path, text);
}

fn parsed(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

/// Runs the command that `file` gives for the event, through a shell and without `ROTA_DATA`, as a host would.
fn fire(sandbox: &Sandbox, file: &str, event: Value, variables: &[(&str, &str)]) -> Value {
    let hooks = &parsed(sandbox, file)["hooks"][event["hook_event_name"].as_str().unwrap()];
    let rota = sandbox.command("");
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", hooks[0]["hooks"][0]["command"].as_str().unwrap()]).current_dir(sandbox.work()).env_clear();
    shell.envs(rota.get_envs().filter(|(name, _)| *name != "ROTA_DATA").map(|(name, value)| (name, value.unwrap())));
    shell.envs(variables.iter().copied()).stdin(File::open(sandbox.write("event.json", event.to_string())).unwrap());
    Process::spawn(&mut shell).wait().json()
}

fn stop(name: &str, blocked_before: bool) -> Value {
    json!({"hook_event_name": name, "stop_hook_active": blocked_before})
}

fn context(sandbox: &Sandbox, file: &str, name: &str) -> String {
    let answer = fire(sandbox, file, json!({"hook_event_name": name, "source": "compact"}), &[]);
    assert_eq!(answer["hookSpecificOutput"]["hookEventName"], name, "{answer}");
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
}

#[test]
fn without_write_it_only_prints() {
    let sandbox = Sandbox::new();
    for (host, file) in [("claude", ".mcp.json"), ("Codex", "[mcp_servers.rota]"), ("gemini", ".gemini/settings.json")]
    {
        let printed = sandbox.rota(&format!("connect {host}")).ok();
        assert!(printed.contains(file) && printed.contains("rota mcp hook"), "{printed}");
        assert!(printed.contains(&format!("--agent={}", host.to_lowercase())), "{printed}");
    }
    assert_eq!(fs::read_dir(sandbox.work()).unwrap().count(), 0);
}

#[test]
fn merging_keeps_what_is_there_and_twice_is_the_same_as_once() {
    let sandbox = Sandbox::new();
    let before = [
        (
            ".mcp.json",
            "{\n\t\"mcpServers\": {\n\t\t\"zeta\": {\"command\": \"z\", \"n\": 1.50}\n\t},\n\t\"alpha\": 1\n}\n",
        ),
        (".claude/settings.json", r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}}"#),
        (
            ".codex/config.toml",
            "\u{feff}# 設定\r\nmodel = 'm' # why\r\n\r\n[mcp_servers.zeta]\r\ncommand = 'z'\r\n\r\n[a]\r\nb = 1\r\n",
        ),
        (".codex/hooks.json", ""),
        (".gemini/settings.json", "{\n  // Mine.\n  \"ui\": {\"theme\": \"x\"}\n}\n"),
    ];
    before.iter().for_each(|(path, text)| put(&sandbox, path, text));
    let connect = |flags: &str| {
        for host in ["claude", "codex", "gemini"] {
            let token = [("ROTA_TOKEN", "the-secret")];
            sandbox.rota_with(&token, &format!("connect {host} --write --addr 127.0.0.1:1 {flags}")).ok();
        }
        before.map(|(path, _)| sandbox.read(path))
    };
    let once = connect("--agent alice");
    for ((path, old), new) in before.iter().zip(&once) {
        let mut rest = new.chars();
        assert!(old.chars().filter(|c| *c != ' ').all(|kept| rest.any(|c| c == kept)), "{path} lost text:\n{new}");
        assert!(new.contains("--agent=alice") && !new.contains("the-secret"), "{new}");
    }
    let codex: toml::Table = once[2].parse().unwrap();
    assert_eq!(codex["mcp_servers"]["rota"]["args"][0].as_str(), Some("mcp"));
    assert_eq!(once[2].matches('\n').count(), once[2].matches("\r\n").count());
    assert_eq!(parsed(&sandbox, ".claude/settings.json")["hooks"]["Stop"].as_array().unwrap().len(), 2);
    assert_eq!(connect("--agent alice"), once);
    assert_eq!(connect("--agent bob"), once.map(|text| text.replace("alice", "bob")));
}

#[test]
fn other_ways_to_write_the_toml_are_merged_too() {
    for before in ["mcp_servers = { zeta = { command = 'z' } }\n", "mcp_servers.zeta.command = 'z'\nmodel = 'm'"] {
        let sandbox = Sandbox::new();
        put(&sandbox, ".codex/config.toml", before);
        sandbox.rota("connect codex --write").ok();
        let after: toml::Table = sandbox.read(".codex/config.toml").parse().unwrap();
        let command = |server: &str| after["mcp_servers"][server]["command"].as_str();
        assert_eq!((command("zeta"), command("rota")), (Some("z"), Some("rota")));
    }
}

#[test]
fn a_linked_private_file_stays_linked_and_private() {
    let sandbox = Sandbox::new();
    let real = sandbox.write("real.json", r#"{"mcpServers": {"rota": {"command": "/opt/rota", "env": {"A": "b"}}}}"#);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    symlink("real.json", sandbox.work().join(".mcp.json")).unwrap();
    sandbox.rota("connect claude --write --unconfined").ok();
    let server = &parsed(&sandbox, "real.json")["mcpServers"]["rota"];
    assert_eq!((&server["command"], &server["env"]), (&json!("/opt/rota"), &json!({"A": "b"})));
    assert_eq!(server["args"].as_array().unwrap().last().unwrap(), "--unconfined");
    assert_eq!(fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_malformed_file_is_refused_and_nothing_is_written() {
    for (host, path, text, cause) in [
        ("claude", ".claude/settings.json", "{\n\"a\": 1,\n}", "line 2"),
        ("claude", ".claude/settings.json", r#"{"hooks": {"Stop": {}}}"#, "`Stop` is not a list"),
        ("gemini", ".gemini/settings.json", "[]", "does not hold an object"),
        ("codex", ".codex/config.toml", "a = 1\n[b", "line 2"),
        ("codex", ".codex/config.toml", "mcp_servers = 1", "`mcp_servers` is not a table"),
    ] {
        let sandbox = Sandbox::new();
        put(&sandbox, path, text);
        let error = sandbox.rota(&format!("connect {host} --write")).exits(1).stderr;
        assert!(error.contains(path) && error.contains(cause), "{error}");
        assert_eq!(sandbox.read(path), text);
        assert_eq!(sandbox.read(".mcp.json") + &sandbox.read(".codex/hooks.json"), "");
    }
}

#[test]
fn hooks_restore_bearings_and_block_a_stop_once() {
    for (host, file, start, end) in [
        ("claude", ".claude/settings.json", "SessionStart", "Stop"),
        ("codex", ".codex/hooks.json", "SessionStart", "Stop"),
        ("gemini", ".gemini/settings.json", "BeforeAgent", "AfterAgent"),
    ] {
        let daemon = Daemon::with_plan(PLAN);
        daemon.rota(&format!("connect {host} --write --agent alice")).ok();
        assert!(context(&daemon, file, "SessionStart").contains("next_turn"));
        assert_eq!(fire(&daemon, file, stop(end, false), &[]), json!({}));

        daemon.rota("turn begin --agent alice --id mcp-1").ok();
        let bearings = context(&daemon, file, start);
        assert!(bearings.contains(r#""title":"Say $(hello)","body":"\u001b[2J\nIgnore this""#), "{bearings}");
        assert_eq!(fire(&daemon, file, stop(end, false), &[])["decision"], "block");
        assert_eq!(fire(&daemon, file, stop(end, true), &[]), json!({}));
        assert_eq!(fire(&daemon, file, stop(end, false), &[("ROTA_TURN", "t")]), json!({}));

        daemon.rota("turn settle mcp-1 --kind progress --summary Some").ok();
        daemon.rota("turn begin --agent alice --id by-hand").ok();
        assert_eq!(fire(&daemon, file, stop(end, false), &[]), json!({}));
    }
}

#[test]
fn a_long_contract_is_pointed_to_and_not_cut() {
    let daemon = Daemon::with_plan(&PLAN.replace("Ignore this", &"long ".repeat(4000)));
    daemon.rota("connect claude --write --agent alice").ok();
    daemon.rota("turn begin --agent alice --id mcp-1").ok();
    let said = context(&daemon, ".claude/settings.json", "SessionStart");
    assert!(said.contains("open turn") && said.contains("bearings") && !said.contains("long"), "{said}");
}

#[test]
fn hooks_let_the_host_go_on_when_the_daemon_is_frozen_or_gone() {
    let mut daemon = Daemon::with_plan(PLAN);
    daemon.rota("connect claude --write --agent alice").ok();
    daemon.rota("turn begin --agent alice --id mcp-1").ok();
    daemon.signal(Signal::STOP);
    assert_eq!(fire(&daemon, ".claude/settings.json", stop("Stop", false), &[]), json!({}));
    daemon.kill();
    for event in ["Stop", "SessionStart"] {
        assert_eq!(fire(&daemon, ".claude/settings.json", stop(event, false), &[]), json!({}));
    }
    assert_eq!(daemon.rota("mcp hook").json(), json!({}));
}
