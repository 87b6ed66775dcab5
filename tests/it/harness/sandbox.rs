use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use rota::client::{Client, Target};
use rota::data_dir::DataDir;
use serde_json::Value;
use tempfile::TempDir;

use super::{Process, Run};

/// `ROTA_BIN` names another `rota` to test, such as a release build.
static BINARY: LazyLock<String> = LazyLock::new(|| env::var("ROTA_BIN").unwrap_or(env!("CARGO_BIN_EXE_rota").into()));

/// A temporary home, with a data directory and a working directory. Commands are written as in a shell, without `rota`.
pub struct Sandbox {
    home: TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self { home: TempDir::new().unwrap() };
        fs::create_dir(sandbox.work()).unwrap();
        sandbox
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn data(&self) -> DataDir {
        DataDir::new(self.home().join("data"))
    }

    /// Where commands run.
    pub fn work(&self) -> PathBuf {
        self.home().join("work")
    }

    /// Writes a file in the working directory.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.work().join(name);
        fs::write(&path, content).unwrap();
        path
    }

    /// A file in the working directory; empty if it is missing.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.work().join(name)).unwrap_or_default()
    }

    /// It inherits no setting of the person who runs the tests, and finds this build as `rota` on its PATH.
    pub fn command(&self, line: &str) -> Command {
        self.command_under("", line)
    }

    /// `wrapper` is a command that runs the one after it, such as `prlimit --nofile=64`.
    pub fn command_under(&self, wrapper: &str, line: &str) -> Command {
        let path = format!("{}:{}", Path::new(&*BINARY).parent().unwrap().display(), env::var("PATH").unwrap());
        let words = [shlex::split(wrapper).unwrap(), vec![BINARY.clone()], shlex::split(line).unwrap()].concat();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.work()).stdin(Stdio::null());
        command.env_clear().env("PATH", path).env("HOME", self.home()).env("ROTA_DATA", self.data().path());
        command
    }

    /// If the tests run as root, gives the home to `nobody`, and a wrapper that runs a command as that user.
    pub fn give_to_ordinary_user(&self) -> &'static str {
        const AS_NOBODY: &str = "setpriv --reuid=65534 --regid=65534 --clear-groups";
        if !rustix::process::geteuid().is_root() {
            return "";
        }
        if !self.command_under(AS_NOBODY, "--version").current_dir("/").output().unwrap().status.success() {
            eprintln!("this stays root's, since no other user can reach the checkout");
            return "";
        }
        assert!(Command::new("chown").args(["-R", "65534:65534"]).arg(self.home()).status().unwrap().success());
        AS_NOBODY
    }

    pub fn spawn(&self, line: &str) -> Process {
        Process::spawn(&mut self.command(line))
    }

    /// Runs a command as the owner.
    #[track_caller]
    pub fn rota(&self, line: &str) -> Run {
        self.spawn(line).wait()
    }

    #[track_caller]
    pub fn rota_as(&self, token: &str, line: &str) -> Run {
        self.rota_with(&[("ROTA_TOKEN", token)], line)
    }

    #[track_caller]
    pub fn rota_with(&self, variables: &[(&str, &str)], line: &str) -> Run {
        Process::spawn(self.command(line).envs(variables.iter().copied())).wait()
    }

    /// Runs a command as the owner with `--json`, and asserts success.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.rota(&format!("--json {line}")).json()
    }

    /// Writes `plan.toml` and applies it.
    #[track_caller]
    pub fn apply(&self, plan: &str) -> Run {
        self.write("plan.toml", plan);
        self.rota("apply plan.toml")
    }

    /// The secret of a new token, from flags such as `--role agent --agent alice`.
    #[track_caller]
    pub fn token(&self, flags: &str) -> String {
        self.json(&format!("token issue {flags}"))["secret"].as_str().unwrap().to_owned()
    }

    /// A client of this directory's daemon, also after a restart. With no token, as its owner.
    pub fn client(&self, token: Option<&str>) -> Client {
        Client::new(Target::Local { dir: self.data(), token: token.map(str::to_owned) })
    }
}
