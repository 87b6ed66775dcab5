//! Which part of a goal's log a reader may ask the store for.

use super::Asking;
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, input};
use crate::proto::Cursor;

/// The entries above `after.position`, up to and including `end`.
pub struct Span {
    pub after: Cursor,
    pub end: u64,
    pub limit: usize,
}

/// The position above which the log begins, and its end.
pub fn extent(Asking { state, .. }: Asking) -> (u64, Cursor) {
    (state.head.created_position.saturating_sub(1), state.cursor())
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
        refuse!(CursorInvalid, "this cursor belongs to a deleted goal or another store; start again without it");
    }
    caller.check_current(state, goal)?;
    let position = after.map_or(start, |after| after.position.max(start));
    Ok(Span { after: Cursor { position, ..end }, end: end.position, limit: input::page_size("limit", limit)? })
}
