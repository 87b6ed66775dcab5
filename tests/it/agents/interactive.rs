//! Each CLI reads what `rota connect` wrote, and takes a turn through `rota mcp`.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;

use super::{Model, completed, for_each_host, plan};
use crate::harness::{Daemon, Process, Sandbox};

for_each_host!(takes_a_turn_through_the_tools);

fn takes_a_turn_through_the_tools(host: &str) {
    let daemon = Daemon::with_plan(&plan(host, "", "true"));
    daemon.rota(&format!("connect {host} --write --agent alice")).ok();
    // Codex runs a project's hooks only once a person has reviewed them.
    let runs_hooks = host != "codex";
    let mut steps = vec![json!({"tool": "next_turn", "with": {}})];
    steps.extend(runs_hooks.then(|| json!({"say": "I stop early."})));
    steps.extend([json!({"tool": "settle", "with": completed()["result"]}), json!({"say": "Done."})]);
    let model = Model::start(&daemon, steps.into());

    let mut cli = Command::new(host);
    cli.args(consent(host, &daemon)).current_dir(daemon.work()).stdin(Stdio::null()).env_clear();
    cli.envs(model.command("").get_envs().map(|(name, value)| (name, value.unwrap())));
    let run = Process::spawn(&mut cli).wait();

    let requests = model.requests();
    println!("{}\n{}\n{}", run.stdout, run.stderr, requests.last().map_or("", |last| last));
    assert_eq!(daemon.json("todo show a")["todo"]["closing"]["verified"], true);
    assert_eq!(requests[0].contains("In Rota you are the agent alice"), runs_hooks);
    assert_eq!(requests.last().unwrap().contains("Your Rota turn is still open"), runs_hooks);
}

/// Gives what a person would when asked, and the arguments for one prompt.
fn consent(host: &str, sandbox: &Sandbox) -> Vec<&'static str> {
    let (home, project) = (sandbox.home(), sandbox.work().display().to_string());
    match host {
        "claude" => vec!["--allowedTools=mcp__rota", "-p", "Go."],
        "codex" => {
            let file = home.join(".codex/config.toml");
            let trust = format!("\n[projects.'{project}']\ntrust_level = 'trusted'\n");
            fs::write(&file, fs::read_to_string(&file).unwrap() + &trust).unwrap();
            vec!["exec", "--skip-git-repo-check", "-c", "mcp_servers.rota.default_tools_approval_mode=approve", "Go."]
        }
        _ => {
            fs::write(home.join(".gemini/trustedFolders.json"), json!({project: "TRUST_FOLDER"}).to_string()).unwrap();
            vec!["--allowed-tools=mcp_rota_next_turn,mcp_rota_settle", "-p", "Go."]
        }
    }
}
