//! Every rule of Rota, with no I/O, clock or randomness. Time and ids arrive as arguments.
//!
//! A [`Command`] runs in a [`Tx`], which ends in a [`Change`] for the store or leaves the [`State`] as it was.
//! A [`Query`] only reads. Either may answer [`Stop::Load`] to ask for closed records and be run again.

mod access;
mod amendment;
mod breaker;
mod budget;
mod closed;
mod closure;
mod commands;
mod completion;
mod effect;
mod gate;
mod hint;
mod index;
mod input;
mod intent;
mod landing;
mod lease;
pub mod limits;
mod monitor;
mod obligation;
mod operation;
mod provider_fault;
mod quota;
mod ranking;
mod read_ahead;
mod record;
mod refusal;
mod replan;
mod replay;
mod request;
mod requirement;
pub mod restore;
mod resume;
pub mod retention;
mod selection;
mod session;
pub mod sign_in;
// It drives the engine, so it lies outside. It is declared here to see the state, which stays hidden from the engine.
#[cfg(test)]
#[path = "../simulator/mod.rs"]
mod simulator;
mod source;
mod state;
mod terms;
#[cfg(test)]
mod tests;
mod tier;
pub mod timers;
mod todo;
pub mod token;
mod turn;
mod tx;
mod views;
mod vision;
pub mod write_scope;

pub use access::{Access, Caller};
pub use commands::{ApplyPlan, Command, serve};
pub use input::{page, page_number, page_of};
pub use record::{Id, Key, Record, Slot, Stored};
pub use refusal::{Decided, Refusal, Stop, Violation};
pub use state::State;
pub use tx::{Change, Tx};
pub use views::{Asking, Query, attention, dashboard, goal_for, hints, log, peers, todos};
