//! All the processes of one command: its process group and, on Linux, the groups that programs such as `timeout` make
//! for themselves. Only a process that starts a session of its own, as a daemon does, is left alone.

use std::collections::HashSet;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use rustix::process::{self, Pid, Signal, WaitOptions};

/// Kills the group when its input closes, which covers a guard that is itself killed.
const SENTINEL: &str = "trap '' HUP INT TERM; read _; kill -s KILL 0";

/// A process that is stuck in the kernel dies when it comes out, and runs no more of its own code.
const LONGEST_WAIT_FOR_DEATH: Duration = Duration::from_secs(2);

/// Dropping it kills every process in it but this one.
pub(super) struct Session {
    id: Pid,
    /// Leads the command's group, so that the group's id is not reused while it may be signalled.
    sentinel: Child,
}

impl Session {
    /// Leaves the runner's terminal and group, so that signals meant for the runner do not reach the guard.
    pub fn begin() -> io::Result<Self> {
        let id = process::setsid()?;
        #[cfg(target_os = "linux")]
        process::set_child_subreaper(Some(id))?;
        let mut sentinel = Command::new("/bin/sh");
        sentinel.args(["-c", SENTINEL]).env_clear().process_group(0);
        Ok(Self { id, sentinel: sentinel.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()? })
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.group().as_raw_pid()).spawn()
    }

    pub fn signal(&self, signal: Signal) {
        let mut groups = self.groups();
        groups.insert(self.group());
        signal_all(&groups, signal);
    }

    fn group(&self) -> Pid {
        Pid::from_child(&self.sentinel)
    }

    fn groups(&self) -> HashSet<Pid> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let groups = entries.filter_map(|entry| {
            let (group, session) = group_and_session(&fs::read(entry.path().join("stat")).ok()?)?;
            (session == self.id && group != self.id).then_some(group)
        });
        groups.collect()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        signal_all(&HashSet::from([self.group()]), Signal::KILL);
        let _ = self.sentinel.wait();
        let start = Instant::now();
        // The guard adopts every orphan, so with no children it has no descendants, and need not look for any.
        while process::wait(WaitOptions::NOHANG).is_ok() && start.elapsed() < LONGEST_WAIT_FOR_DEATH {
            let groups = self.groups();
            if groups.is_empty() {
                break;
            }
            signal_all(&groups, Signal::KILL);
            thread::sleep(Duration::from_millis(1));
        }
    }
}

fn signal_all(groups: &HashSet<Pid>, signal: Signal) {
    for &group in groups {
        // It fails for a group that has just ended.
        let _ = process::kill_process_group(group, signal);
    }
}

/// From `pid (name) state parent group session ...`, where the name may hold anything.
fn group_and_session(stat: &[u8]) -> Option<(Pid, Pid)> {
    let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
    let mut ids = after_name.split_whitespace().skip(2).map(|id| Pid::from_raw(id.parse::<i32>().ok()?.max(0)));
    Some((ids.next()??, ids.next()??))
}
