//! Every test that needs the real binary. They share one executable, which keeps the build short.

mod harness;

mod cli_usage;
mod host;
