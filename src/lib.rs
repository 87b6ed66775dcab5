//! Rota keeps a team of AI agents working on a long goal. `docs/architecture.md` is the map of this crate.

pub mod store;
