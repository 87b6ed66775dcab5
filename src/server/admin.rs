//! Calls on the daemon itself.

use super::auth::Bearer;
use super::{Answer, Api};
use crate::kernel::{Access, token};
use crate::proto::*;

impl Api {
    pub async fn get_daemon(&self, Bearer { caller, .. }: Bearer, _: GetDaemonRequest) -> Answer<GetDaemonResponse> {
        let (version, token) = (env!("CARGO_PKG_VERSION").to_owned(), Some(token::public(caller.token())));
        if !caller.is_owner() {
            return Ok(GetDaemonResponse { version, token, ..GetDaemonResponse::default() });
        }
        Ok(GetDaemonResponse {
            version,
            token,
            pid: std::process::id(),
            idle_exit: self.idle_exit.map(Duration::from),
            replayed_frames: self.recovery.frames_replayed,
            rebuilt: self.recovery.rebuilt.is_some(),
        })
    }

    pub async fn stop_daemon(&self, Bearer { caller, .. }: Bearer, _: StopDaemonRequest) -> Answer<StopDaemonResponse> {
        caller.check(Access::Own, "")?;
        self.stopping.cancel();
        Ok(StopDaemonResponse {})
    }
}
