//! The sandbox on Linux. It needs no privilege and no user namespace, which Ubuntu denies to ordinary programs.
//!
//! Landlock limits which files are opened. It does not cover a file's mode, owner or times, and older kernels leave out
//! truncation, signals and Unix sockets too. A seccomp filter hands those calls to a supervisor in the guard.

mod caller;
mod connections;
mod files;
mod filter;
mod landlock;
mod signals;
mod supervisor;
mod syscalls;

use std::convert::Infallible;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::{io, thread};

use anyhow::{Context, Result, anyhow};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};
use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};

use self::supervisor::Supervisor;
use super::{Policies, Policy};

pub fn is_possible() -> bool {
    landlock::version().is_some()
}

/// Starts the first process of a run. The calling process then supervises it and all that it starts.
pub fn spawn(
    policies: &Policies,
    mut command: Command,
    start: impl FnOnce(&mut Command) -> io::Result<Child> + Send,
) -> Result<Child> {
    let policy = policies.of_first_process();
    // The thread below shares this process's memory, and the command could otherwise trace it.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    let (listeners, listener) = std::sync::mpsc::channel();
    // Landlock and seccomp bind only the thread that asks, and what it starts.
    let enter_and_spawn = move || {
        landlock::enter(policy)?;
        if !policy.only_hides {
            drop_capabilities()?;
            filter::refuse_what_cannot_be_judged(policy)?;
            let listener = filter::listen().context("cannot install a seccomp supervisor")?;
            listeners.send((listener, caller::own_filter_count()?))?;
        }
        Ok::<_, anyhow::Error>(start(&mut command)?)
    };
    let child = thread::scope(|scope| scope.spawn(enter_and_spawn).join()).map_err(|_| anyhow!("it panicked"))??;
    if let Ok((listener, first_filter_count)) = listener.try_recv() {
        let supervisor = Supervisor { listener, policies: policies.clone(), first_filter_count };
        thread::spawn(move || supervisor.serve());
    }
    Ok(child)
}

/// Becomes one of an agent CLI's commands. The supervisor tells those from the CLI by the filter that this adds.
pub fn exec(policy: &Policy, mut command: Command) -> Result<Infallible> {
    landlock::enter(policy)?;
    filter::refuse_what_cannot_be_judged(policy)?;
    Err(command.exec().into())
}

/// With its other capabilities, root reads any process's variables in spite of Landlock.
fn drop_capabilities() -> rustix::io::Result<()> {
    let for_files = CapabilitySet::CHOWN | CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER;
    let kept = capabilities(None)?.permitted & for_files;
    set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() })
}
