//! Answers the calls that the filter hands over.
//!
//! A caller could change a path or an address after it was judged. So the supervisor reads each once, and makes the call
//! itself on what it read.

use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::{io, thread};

use libc::{c_long, seccomp_notif, seccomp_notif_resp};
use rustix::event::{PollFd, PollFlags, poll};

use super::caller::Caller;
use super::{connections, files, signals, syscalls};
use crate::host::sandbox::{Policies, Policy};

pub struct Supervisor {
    pub listener: OwnedFd,
    pub policies: Policies,
    /// How many seccomp filters the first process has. An agent CLI's commands have more.
    pub first_filter_count: u32,
}

pub enum Answer {
    /// The call has been carried out.
    Done,
    /// The kernel is to carry it out.
    Proceed,
}

impl Supervisor {
    /// Returns when no process is left under the filter.
    pub fn serve(self) {
        let supervisor = Arc::new(self);
        while supervisor.wait_for_call() {
            // This fails for a caller that has died meanwhile.
            let Ok(call) = syscalls::receive(&supervisor.listener) else { continue };
            if c_long::from(call.data.nr) == libc::SYS_connect {
                // Connecting can take minutes, and other calls must not wait for that.
                let supervisor = supervisor.clone();
                thread::spawn(move || supervisor.answer(&call));
            } else {
                supervisor.answer(&call);
            }
        }
    }

    fn wait_for_call(&self) -> bool {
        let mut listener = [PollFd::new(&self.listener, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut listener, None)).is_ok() && listener[0].revents().contains(PollFlags::IN)
    }

    fn answer(&self, call: &seccomp_notif) {
        let mut response = seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
        match self.judge(call) {
            Ok(Answer::Done) => {}
            Ok(Answer::Proceed) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Err(error) => response.error = -error.raw_os_error().unwrap_or(libc::EPERM),
        }
        // The caller may have been killed.
        let _ = syscalls::respond(&self.listener, response);
    }

    fn judge(&self, call: &seccomp_notif) -> io::Result<Answer> {
        let caller = Caller::new(call)?;
        match c_long::from(call.data.nr) {
            libc::SYS_connect => connections::connect(&caller, self.policy_of(&caller)),
            // The supervisor could not read the calls of a process that is not dumpable, so it stays dumpable.
            libc::SYS_prctl => Ok(Answer::Done),
            number if number == libc::SYS_fcntl || signals::CALLS.contains(&number) => signals::judge(&caller, number),
            number if files::ATTRIBUTE_CALLS.contains(&number) => Err(io::Error::from_raw_os_error(libc::EOPNOTSUPP)),
            number => files::change(&caller, number, self.policy_of(&caller)).map(|()| Answer::Done),
        }
    }

    fn policy_of(&self, caller: &Caller) -> &Policy {
        if caller.filter_count > self.first_filter_count {
            &self.policies.commands
        } else {
            self.policies.of_first_process()
        }
    }
}
