//! Why a host cannot go on with a turn.

use super::process::Leash;
use super::worktree::Fenced;
use crate::client::{self, Proof};
use crate::proto::Reason;

pub enum Halt {
    /// The lease has ended.
    Lost(client::Error),
    /// The host was told to stop.
    Stopped,
    /// Release the lease, and go on to the next turn.
    GiveUp(client::Error),
    /// Release the lease, and stop: the next turn would fare no better.
    Fatal(anyhow::Error),
}

impl Halt {
    pub fn give_up(reason: Reason, why: impl Into<String>) -> Self {
        Self::GiveUp(client::Error::new(reason, why))
    }

    /// Why the leash cut a step short.
    pub fn of(leash: &Leash) -> Self {
        if let Some(Proof::Lost(refusal)) = leash.proof.as_ref().map(|proof| proof.borrow().clone()) {
            return refusal.into();
        }
        if leash.lost.is_cancelled() { Self::lost() } else { Self::Stopped }
    }

    pub fn lost() -> Self {
        Self::Lost(client::Error::new(Reason::StaleEpoch, "the turn's lease has ended. Stop work on it"))
    }
}

impl From<client::Error> for Halt {
    fn from(error: client::Error) -> Self {
        match error.reason {
            Reason::StaleEpoch | Reason::TurnSettled => Self::Lost(error),
            Reason::Unauthenticated | Reason::Forbidden | Reason::WrongRepository => Self::Fatal(error.into()),
            _ => Self::GiveUp(error),
        }
    }
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        if error.is::<Fenced>() {
            Self::lost()
        } else {
            error.downcast::<client::Error>().map_or_else(Self::Fatal, Self::from)
        }
    }
}

impl From<Halt> for anyhow::Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Lost(refusal) | Halt::GiveUp(refusal) => refusal.into(),
            Halt::Stopped => anyhow::anyhow!("it was stopped"),
            Halt::Fatal(error) => error,
        }
    }
}
