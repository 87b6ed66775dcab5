//! The one data model: the generated messages, and the few helpers that every layer needs on them.

mod action;
mod contract;
mod descriptor;
pub mod json;
mod landing;
mod names;
mod output;
mod rpc;
pub mod schema;
mod time;
mod token;

pub use descriptor::{descriptor, descriptor_named};
pub use generated::*;
pub use landing::some_of;
pub use names::ShortName;
pub use rpc::{Mutation, RawCodec, Rpc, SERVICES, Unary};
pub use time::{BadDuration, Duration, Timestamp, parse_duration};

#[allow(clippy::large_enum_variant)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/rota.v1.rs"));
}

/// The API's descriptors with their comments, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/documented.bin"));

/// The `domain` of every `google.rpc.ErrorInfo` that Rota sends.
pub const ERROR_DOMAIN: &str = "rota";

/// The largest request, in bytes.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

/// The shortest and the longest lease.
pub const MIN_TTL: Duration = Duration::from_secs(1);
pub const MAX_TTL: Duration = Duration::from_hours(24);

/// A backup travels in messages of at most this size.
pub const BACKUP_CHUNK_BYTES: usize = 256 << 10;
