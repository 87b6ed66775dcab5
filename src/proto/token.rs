//! What a token may do, for the rule that enforces it and the hosts that must know beforehand.

use super::{Role, Token};

impl Token {
    /// Whether its word is proof that a check ran. An agent's is not.
    pub fn may_attest(&self) -> bool {
        matches!(self.role(), Role::Owner | Role::Host)
    }
}
