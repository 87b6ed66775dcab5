//! What runs on an agent's machine: commands, checks, timers and notices. It reaches the daemon through the client.

pub mod agent;
pub mod check;
pub mod context;
mod evidence;
mod halt;
pub mod identity;
mod log;
pub mod notice;
pub mod process;
pub mod programs;
pub mod runner;
pub mod sandbox;
pub mod sidecar;
pub mod sources;
pub mod team;
pub mod turn;
pub mod workplace;
pub mod worktree;

pub use halt::Halt;
