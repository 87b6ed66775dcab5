//! What hosts and clients read off a contract.

use super::Contract;

impl Contract {
    /// Of its lease.
    pub fn epoch(&self) -> u64 {
        self.fence.as_ref().map_or(0, |fence| fence.epoch)
    }
}
