//! Every test that needs the real binary. They share one executable, which keeps the build short.

mod course;
mod harness;

mod agents;
mod amend;
mod cli_commands;
mod cli_plans;
mod cli_suggestions;
mod cli_turns;
mod cli_unused_flags;
mod cli_usage;
mod conformance;
mod connect;
mod faults;
mod formats;
mod host;
mod manual;
mod operations;
mod peers;
mod postgres;
mod rules;
