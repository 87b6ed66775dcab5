use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::wait_for;

/// A child with its output in files, so that it can be read while it runs. Dropping it kills it.
pub struct Process {
    child: Child,
    line: String,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        let child = command.stdout(stdout.as_file().try_clone().unwrap());
        let child = child.stderr(stderr.as_file().try_clone().unwrap()).spawn().unwrap();
        Self { child, line: format!("{:?}", command.get_args().collect::<Vec<_>>()), stdout, stderr }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Does nothing once it has been reaped, when its pid may be another's.
    pub fn signal(&mut self, signal: Signal) {
        if self.exited().is_none() {
            kill_process(Pid::from_child(&self.child), signal).unwrap();
        }
    }

    pub fn exited(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stdout).unwrap()).into_owned()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stderr).unwrap()).into_owned()
    }

    #[track_caller]
    pub fn wait(&mut self) -> Run {
        let code = wait_for(|| self.exited()).code();
        Run { line: self.line.clone(), code, stdout: self.stdout(), stderr: self.stderr() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        if self.child.wait().is_ok_and(|status| status.code().is_none()) && std::thread::panicking() {
            eprintln!("--- {} was still running, and had said:\n{}", self.line, self.stderr());
        }
    }
}

/// A finished command.
#[derive(Debug)]
pub struct Run {
    pub line: String,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}{}", self.line, self.stdout, self.stderr);
        self
    }

    /// Asserts success, and gives standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        self.exits(0).stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Asserts exit code 1 with `reason` on standard error, and gives all that is there.
    #[track_caller]
    pub fn refused(self, reason: &str) -> String {
        let run = self.exits(1);
        assert!(run.stderr.contains(reason), "{} did not say {reason}:\n{}", run.line, run.stderr);
        run.stderr
    }
}

/// The state letter that `ps` would show, or `None` once it has died.
pub fn process_state(pid: &str) -> Option<char> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    stat.rsplit(") ").next()?.chars().next().filter(|state| !"ZX".contains(*state))
}

/// Written by another process, since a file that this one has had open cannot be run while a fork of it lingers.
pub fn write_script(path: &Path, content: &str) {
    let mut write = Command::new("sh");
    assert!(write.args(["-c", r#"printf %s "$1" >"$0""#]).arg(path).arg(content).status().unwrap().success());
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}
