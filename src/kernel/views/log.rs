//! Which part of a goal's log a reader may ask the store for.

use super::Asking;
use crate::kernel::refusal::refuse;
use crate::kernel::retention::Retention;
use crate::kernel::{Decided, Refusal, input};
use crate::proto::{Cursor, Reason};

/// The entries above `after.position`, up to and including `end`.
#[derive(Clone, Copy)]
pub struct Span {
    pub after: Cursor,
    pub end: u64,
    pub limit: usize,
}

/// The position above which the log begins, and its end.
pub fn extent(Asking { state, .. }: Asking) -> (u64, Cursor) {
    (Retention::of(state).log_floor(), state.cursor())
}

pub fn span(
    asking @ Asking { state, caller, .. }: Asking,
    goal: &str,
    after: Option<Cursor>,
    limit: u32,
) -> Decided<Span> {
    let (start, end) = extent(asking);
    if let Some(after) = after
        && (!state.exists() || after.incarnation != end.incarnation || after.position > end.position)
    {
        refuse!(
            CursorInvalid,
            "this cursor belongs to a deleted or restored goal, or another store; start again without it"
        );
    }
    caller.check_current(state, goal)?;
    if after.is_some_and(|after| after.position < state.head.log_floor) {
        let message =
            format!("entries after this cursor were compacted away, up to position {start}; start again without it");
        return Err(Refusal::new(Reason::CursorInvalid, message).with("compacted_to", start).into());
    }
    let position = after.map_or(start, |after| after.position.max(start));
    Ok(Span { after: Cursor { position, ..end }, end: end.position, limit: input::page_size("limit", limit)? })
}
