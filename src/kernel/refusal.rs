//! The two ways in which the kernel can stop short of an answer.

use super::Key;
use crate::proto::Reason;

pub type Decided<T> = Result<T, Stop>;

#[derive(Debug)]
pub enum Stop {
    Refused(Box<Refusal>),
    /// These closed records are not in memory. Load them and ask again.
    Load(Vec<Key>),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub reason: Reason,
    /// Names the cause, and what to do next.
    pub message: String,
    pub metadata: Vec<(&'static str, String)>,
    pub violations: Vec<Violation>,
}

/// One bad field, named by its path in the request.
#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    pub field: String,
    pub problem: String,
}

impl Refusal {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), metadata: Vec::new(), violations: Vec::new() }
    }

    pub fn with(mut self, key: &'static str, value: impl ToString) -> Self {
        self.metadata.push((key, value.to_string()));
        self
    }
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

impl Stop {
    /// Goes on if there are no keys.
    pub(super) fn load(mut keys: Vec<Key>) -> Decided<()> {
        keys.sort_unstable();
        keys.dedup();
        if keys.is_empty() { Ok(()) } else { Err(Self::Load(keys)) }
    }

    /// Gives a refusal another reason, keeping its message. One that says more exactly what to repair stays.
    pub(super) fn because(mut self, reason: Reason) -> Self {
        if let Self::Refused(refusal) = &mut self
            && !matches!(refusal.reason, Reason::VisionBudgetExceeded | Reason::NeedsRebase)
        {
            refusal.reason = reason;
        }
        self
    }
}

/// Returns a refusal from the enclosing function.
macro_rules! refuse {
    ($reason:ident, $($message:tt)+) => {
        return Err($crate::kernel::Refusal::new($crate::proto::Reason::$reason, format!($($message)+)).into())
    };
}
pub(super) use refuse;
