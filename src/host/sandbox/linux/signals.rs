//! Keeps signals among the run's own processes, on kernels whose Landlock cannot.

use std::io;

use libc::c_long;
use rustix::io::Errno;
use rustix::process::{Pid, getpgid};

use super::caller::Caller;
use super::supervisor::Answer;
use crate::host::process::{descendants, is_descendant};

/// The first argument of each names the receiver.
pub const CALLS: &[c_long] =
    &[libc::SYS_kill, libc::SYS_tkill, libc::SYS_tgkill, libc::SYS_rt_sigqueueinfo, libc::SYS_rt_tgsigqueueinfo];

/// Also judges `fcntl` with `F_SETOWN`, which names the receiver of a file's signals.
pub fn judge(caller: &Caller, call: c_long) -> io::Result<Answer> {
    let receiver = if call == libc::SYS_fcntl { caller.int(2) } else { caller.int(0) };
    let can_name_group = call == libc::SYS_kill || call == libc::SYS_fcntl;
    let is_own = match receiver {
        own if own == caller.process => true,
        // No group spans two sessions, and the run has a session of its own.
        0 if can_name_group => true,
        group @ ..-1 if can_name_group => {
            let has_group = |pid: &Pid| getpgid(Some(*pid)).is_ok_and(|id| id.as_raw_pid() == group.wrapping_neg());
            return descendants().iter().find(|pid| has_group(pid)).map(|_| Answer::Proceed).ok_or(Errno::SRCH.into());
        }
        ..=0 => false,
        pid => is_descendant(Pid::from_raw(pid).ok_or(Errno::SRCH)?).ok_or(Errno::SRCH)?,
    };
    if is_own { Ok(Answer::Proceed) } else { Err(Errno::PERM.into()) }
}
