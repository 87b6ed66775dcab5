//! The vendors' real CLIs, each with a scratch home and a dummy key, against a scripted model on loopback.

mod acp;
mod confinement;
mod faults;
mod init;
mod interactive;
mod real_work;
mod turns;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Daemon, Process, Run, Sandbox, wait_for};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

const KEY: &str = "made-up-key-of-the-provider";

/// Makes a test of each function for each of the hosts.
macro_rules! for_hosts {
    ($hosts:tt: $($test:ident),*) => {$( $crate::agents::for_hosts!($test, $hosts); )*};
    ($test:ident, [$($host:ident),*]) => {
        mod $test {$(
            #[test]
            fn $host() { super::$test(stringify!($host)) }
        )*}
    };
}
use for_hosts;

macro_rules! for_each_host {
    ($($test:ident),*) => { $crate::agents::for_hosts!([claude, codex, gemini]: $($test),*); };
}
use for_each_host;

macro_rules! for_each_acp_agent {
    ($($test:ident),*) => { $crate::agents::for_hosts!([opencode, qwen, copilot]: $($test),*); };
}
use for_each_acp_agent;

struct Model<'a> {
    sandbox: &'a Sandbox,
    url: String,
    _server: Process,
}

impl<'a> Model<'a> {
    /// See `tests/agents/model.py` for the steps.
    fn start(sandbox: &'a Sandbox, steps: Value) -> Self {
        let home = sandbox.home();
        fs::write(home.join("script.json"), steps.to_string()).unwrap();
        let mut python = Command::new("python3");
        python.arg(format!("{ROOT}/tests/agents/model.py")).args(["script.json", "requests.jsonl"]).current_dir(home);
        let server = Process::spawn(&mut python);
        let port = wait_for(|| server.stdout().strip_suffix('\n').map(str::to_owned));
        let model = Self { sandbox, url: format!("http://127.0.0.1:{port}"), _server: server };
        model.configure_clis();
        model
    }

    fn configure_clis(&self) {
        let url = &self.url;
        let codex = format!(
            "model = 'scripted'\nmodel_provider = 'scripted'\ncheck_for_update_on_startup = false\n\
             analytics.enabled = false\n[model_providers.scripted]\nname = 'scripted'\nbase_url = '{url}/v1'\n\
             env_key = 'OPENAI_API_KEY'\nrequest_max_retries = 0\nstream_max_retries = 0"
        );
        let gemini = json!({
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
            "privacy": {"usageStatisticsEnabled": false},
            "telemetry": {"enabled": false},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-flash"},
        });
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": format!("{url}/v1"), "apiKey": "dummy"},
            "models": {"scripted": {}},
        });
        let opencode = json!({"autoupdate": false, "share": "disabled", "model": "local/scripted", "provider": {"local": provider}});
        let qwen = json!({
            "general": {"enableAutoUpdate": false},
            "privacy": {"usageStatisticsEnabled": false},
            "security": {"auth": {"selectedType": "openai"}},
            "model": {"name": "scripted", "generationConfig": {"maxRetries": 0}},
            "memory": {"enableManagedAutoMemory": false},
        });
        let home = self.sandbox.home();
        fs::create_dir_all(home.join("tmp")).unwrap();
        for (file, settings) in [
            (".codex/config.toml", codex),
            (".gemini/settings.json", gemini.to_string()),
            (".config/opencode/opencode.json", opencode.to_string()),
            (".qwen/settings.json", qwen.to_string()),
        ] {
            write_in(home, file, &settings);
        }
    }

    /// `rota`, with the CLIs on its PATH. The server is also their proxy, and so refuses whatever else they ask for.
    fn command(&self, line: &str) -> Command {
        self.command_under("", line)
    }

    fn command_under(&self, wrapper: &str, line: &str) -> Command {
        let clis = format!("{ROOT}/target/agents/node_modules/.bin");
        assert!(Path::new(&clis).exists(), "run tests/setup first");
        let mut command = self.sandbox.command_under(wrapper, line);
        let path = command.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap().display().to_string();
        command.env("PATH", format!("{clis}:{path}")).env("TMPDIR", self.sandbox.home().join("tmp"));
        for (names, value) in [
            ("ANTHROPIC_BASE_URL GOOGLE_GEMINI_BASE_URL HTTPS_PROXY HTTP_PROXY", self.url.as_str()),
            ("OPENAI_BASE_URL COPILOT_PROVIDER_BASE_URL", &format!("{}/v1", self.url)),
            ("COPILOT_MODEL", "scripted"),
            ("COPILOT_OFFLINE OPENCODE_DISABLE_MODELS_FETCH", "true"),
            ("NO_PROXY", "127.0.0.1"),
            ("ANTHROPIC_API_KEY OPENAI_API_KEY GEMINI_API_KEY", KEY),
            ("DISABLE_TELEMETRY DISABLE_AUTOUPDATER CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
            ("TZ", "<+0530>-5:30"),
        ] {
            command.envs(names.split(' ').map(|name| (name, value)));
        }
        command
    }

    #[track_caller]
    fn rota(&self, line: &str) -> Run {
        Process::spawn(&mut self.command(line)).wait()
    }

    /// Takes alice's turn `t`, and gives its record.
    #[track_caller]
    fn take_turn(&self) -> Value {
        self.rota(ONE_TURN).ok();
        turn(self.sandbox)
    }

    /// What the model has been sent, as one line of JSON for each request.
    fn requests(&self) -> Vec<String> {
        let requests = fs::read_to_string(self.sandbox.home().join("requests.jsonl")).unwrap_or_default();
        requests.lines().map(str::to_owned).collect()
    }
}

const ONE_TURN: &str = "run --once --id t --agent alice --from plan.toml";

/// Agent alice on `host`, with more keys in `agent`, and one todo that `check` proves.
fn plan(host: &str, agent: &str, check: &str) -> String {
    format!(
        "[goal]\nid = 'g'\nobjective = 'Greet the world.'\ncheck = 'proof'\n[checks]\nproof = '''{check}'''\n\
         [[agent]]\nid = 'alice'\nhost = '{host}'\n{agent}\n[[todo]]\nid = 'a'\ntitle = 'Write hello.txt'\n"
    )
}

/// A failing test shows the turn's log.
fn turn(sandbox: &Sandbox) -> Value {
    let turn = sandbox.json("turn show t")["turn"].clone();
    println!("{turn}\n{}", fs::read_to_string(turn["log"].as_str().unwrap()).unwrap_or_default());
    turn
}

#[track_caller]
fn git(sandbox: &Sandbox, line: &str) -> String {
    let mut git = Command::new("git");
    git.args(line.split(' ')).current_dir(sandbox.work()).env("HOME", sandbox.home());
    Process::spawn(&mut git).wait().ok()
}

fn write_in(dir: &Path, file: &str, content: &str) {
    fs::create_dir_all(dir.join(file).parent().unwrap()).unwrap();
    fs::write(dir.join(file), content).unwrap();
}

fn completed() -> Value {
    let evidence = json!([{"kind": "file", "ref": "hello.txt"}]);
    json!({"result": {"kind": "completed", "summary": "Greeted.", "evidence": evidence, "no_followup": "All done."}})
}

fn write_hello() -> Value {
    json!({"write": "hello.txt", "text": "hello\n"})
}

fn tokens(turn: &Value) -> u64 {
    turn["settlement"]["charged"]["tokens"].as_str().map_or(0, |digits| digits.parse().unwrap())
}
