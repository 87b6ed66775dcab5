//! What runs on an agent's machine: commands, checks, timers and notices. It reaches the daemon through the client.

pub mod check;
pub mod log;
pub mod process;
