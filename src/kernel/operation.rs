//! Exactly once: a mutation's first response is stored in its own commit, and every retry is given that.

use prost::{Message, Name};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use super::input::Problems;
use super::limits::ID_CHARS;
use super::refusal::refuse;
use super::{Decided, Tx, retention};
use crate::proto::{Mutation, Operation, Receipt};

const USUAL_REQUEST_BYTES: usize = 1_024;

/// Tells a retry from another request. It guards against mistakes, not forgery: ids are scoped to their caller.
pub fn digest<M: Message + Name>(message: &M) -> u64 {
    let mut bytes = Vec::with_capacity(USUAL_REQUEST_BYTES);
    bytes.extend_from_slice(M::NAME.as_bytes());
    message.encode_raw(&mut bytes);
    xxh3_64(&bytes)
}

pub enum Ran<Response> {
    Once(Response),
    /// It wrote nothing, and a retry may fare differently.
    WithoutReceipt(Response),
}

/// Runs `command` unless this operation has run before.
pub fn once<M: Mutation>(
    tx: &mut Tx,
    id: &str,
    digest: u64,
    command: impl FnOnce(&mut Tx) -> Decided<Ran<M::Response>>,
) -> Decided<M::Response> {
    let mut problems = Problems::default();
    problems.required("operation_id", id, ID_CHARS);
    problems.finish()?;

    let key = format!("{} {id}", tx.caller.name());
    let generated_ms = generated_ms(id);
    let surely_new = generated_ms.is_some_and(|ms| ms > tx.closed.forgotten.newest_operation_ms);
    let first = match tx.find::<Operation>(&key) {
        Err(_) if surely_new => None,
        found => found?,
    };
    if let Some(first) = first {
        return match M::Response::decode(first.response.as_slice()) {
            Ok(response) if first.digest == digest => Ok(response),
            _ => refuse!(OperationConflict, "operation {id:?} was used for another request; choose a new id"),
        };
    }
    retention::check_not_forgotten(tx, id)?;

    let mut response = match command(tx)? {
        Ran::Once(response) => response,
        Ran::WithoutReceipt(response) => return Ok(response),
    };
    let receipt = Receipt { operation_id: id.to_owned(), position: tx.next_position(), time: Some(tx.now) };
    M::set_receipt(&mut response, receipt);
    tx.close::<Operation>(&key, Operation { digest, response: response.encode_to_vec() });
    let head = tx.head_mut();
    head.newest_operation_ms = head.newest_operation_ms.max(generated_ms.unwrap_or(0));
    Ok(response)
}

/// The time in a UUIDv7.
pub(super) fn generated_ms(id: &str) -> Option<u64> {
    let uuid = Uuid::try_parse(id).ok().filter(|uuid| uuid.get_version_num() == 7)?;
    Some((uuid.as_u128() >> 80) as u64)
}
