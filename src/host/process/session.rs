//! All the processes of one command, also those that detach themselves as a server does.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use rustix::process::{self, Pid, Signal};

use super::{RUN_VARIABLE, table};

/// Acts when its input closes, which covers a guard that is itself killed. It kills each process whose variables hold
/// its argument, and then its own group.
const SENTINEL: &str = r#"trap '' HUP INT TERM; read _
    for file in $(test -n "$1" && grep -lsxzF -e "$1" /proc/[0-9]*/environ); do file=${file#/proc/}; kill -s KILL ${file%/*}; done
    kill -s KILL 0"#;

/// A process that is stuck in the kernel dies when it comes out, and runs no more of its own code.
const LONGEST_WAIT_FOR_DEATH: Duration = Duration::from_secs(2);

/// Dropping it kills every process in it but this one.
pub(super) struct Session {
    id: Pid,
    spares_daemons: bool,
    /// Leads the command's group, so that the group's id is not reused while it may be signalled.
    sentinel: Child,
}

/// Leaves the runner's terminal and group, so that signals meant for the runner do not reach the guard.
pub(super) fn leave_terminal() -> io::Result<Pid> {
    Ok(process::setsid()?)
}

impl Session {
    /// With `spares_daemons`, a process that starts a session of its own is left alone.
    pub fn begin(id: Pid, spares_daemons: bool) -> io::Result<Self> {
        table::adopt_orphans()?;
        let mut marker = std::ffi::OsString::new();
        if let Some(run) = env::var_os(RUN_VARIABLE)
            && !spares_daemons
        {
            marker.push(format!("{RUN_VARIABLE}="));
            marker.push(run);
        }
        let mut sentinel = Command::new("/bin/sh");
        sentinel.args(["-c", SENTINEL, "sentinel"]).arg(marker).env_clear().process_group(0);
        let sentinel = sentinel.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { id, spares_daemons, sentinel })
    }

    /// The group that the command is to join.
    pub fn group(&self) -> Pid {
        Pid::from_child(&self.sentinel)
    }

    pub fn signal(&self, signal: Signal) {
        self.signal_members(&self.members(), signal);
    }

    fn members(&self) -> Vec<Pid> {
        let mut members = table::descendants();
        if self.spares_daemons {
            members.retain(|pid| process::getsid(Some(*pid)) == Ok(self.id));
        }
        members
    }

    /// By whole groups, which also reaches a child that was started after the list was made.
    fn signal_members(&self, members: &[Pid], signal: Signal) {
        let mut groups: Vec<_> = members.iter().filter_map(|pid| process::getpgid(Some(*pid)).ok()).collect();
        groups.sort_by_key(|group| group.as_raw_pid());
        groups.dedup();
        // Each of these fails for what has just ended.
        for group in groups.into_iter().filter(|group| *group != self.id) {
            let _ = process::kill_process_group(group, signal);
        }
        for pid in members.iter().filter(|pid| process::getpgid(Some(**pid)) == Ok(self.id)) {
            let _ = process::kill_process(*pid, signal);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = process::kill_process_group(self.group(), Signal::KILL);
        let _ = self.sentinel.wait();
        let start = Instant::now();
        while table::may_have_descendants() && start.elapsed() < LONGEST_WAIT_FOR_DEATH {
            let members = self.members();
            // On Linux, a list can miss a process that keeps forking, and only having no child is proof.
            if members.is_empty() && (self.spares_daemons || !cfg!(target_os = "linux")) {
                break;
            }
            self.signal_members(&members, Signal::KILL);
            thread::sleep(Duration::from_millis(1));
        }
    }
}
