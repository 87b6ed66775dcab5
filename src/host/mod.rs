//! What runs on an agent's machine: commands, checks, timers and notices. It reaches the daemon through the client.

pub mod agent;
pub mod check;
pub mod confine;
pub mod context;
pub mod effects;
pub mod identity;
mod log;
pub mod notice;
pub mod process;
pub mod runner;
pub mod sidecar;
pub mod sources;
pub mod team;
pub mod turn;
pub mod worktree;
