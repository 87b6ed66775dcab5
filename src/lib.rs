//! Rota keeps a team of AI agents working on a long goal. `docs/architecture.md` is the map of this crate.

pub mod cli;
pub mod client;
pub mod data_dir;
pub mod engine;
#[cfg(test)]
mod fuzz;
mod host;
pub mod kernel;
mod mcp;
pub mod plan;
mod presence;
pub mod proto;
pub mod server;
mod socket;
pub mod store;
mod web;
