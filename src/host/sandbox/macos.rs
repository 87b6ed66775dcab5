//! The sandbox on macOS, where the system's `sandbox-exec` applies a Seatbelt profile.

use std::convert::Infallible;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use anyhow::Result;

use super::seatbelt::{self, SANDBOX_EXEC};
use super::{Policies, Policy};

pub fn is_possible() -> bool {
    Path::new(SANDBOX_EXEC).exists()
}

/// Starts the first process of a run.
pub fn spawn(
    policies: &Policies,
    command: Command,
    start: impl FnOnce(&mut Command) -> io::Result<Child>,
) -> Result<Child> {
    let profile = seatbelt::profile(policies.of_first_process(), policies.cli.is_some());
    Ok(start(&mut under(&profile, &command))?)
}

/// Becomes one of an agent CLI's commands.
pub fn exec(policy: &Policy, command: Command) -> Result<Infallible> {
    let variables = command.get_envs().filter_map(|(name, value)| Some((name, value?)));
    Err(under(&seatbelt::profile(policy, false), &command).env_clear().envs(variables).exec().into())
}

fn under(profile: &str, command: &Command) -> Command {
    let mut confined = Command::new(SANDBOX_EXEC);
    confined.args(["-p", profile, "--"]).arg(command.get_program()).args(command.get_args());
    confined
}
