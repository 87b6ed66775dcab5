//! What each action may end in, for the rule that enforces it and the schema that offers it.

use super::{Action, ResultKind};

impl Action {
    /// The results that can settle a turn with this action.
    pub fn result_kinds(self) -> &'static [ResultKind] {
        use ResultKind::*;
        match self {
            Self::Poll => &[Observed, Completed, Blocked, NeedsUser, Failed],
            Self::Resume | Self::Rebase | Self::Verify | Self::Answer => &[Answered, NeedsUser, Failed],
            Self::Audit => &[Answered, Failed],
            Self::Replan => &[Replanned, NeedsUser, Failed],
            _ => &[Completed, Progress, Blocked, Deferred, NeedsUser, Failed],
        }
    }
}
