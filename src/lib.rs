//! Rota keeps a team of AI agents working on a long goal. `docs/architecture.md` is the map of this crate.

pub mod cli;
pub mod client;
pub mod data_dir;
pub mod engine;
#[cfg(test)]
mod fuzz;
pub mod host;
pub mod kernel;
pub mod mcp;
pub mod plan;
pub mod presence;
pub mod proto;
pub mod server;
pub mod store;
pub mod web;
