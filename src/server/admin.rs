//! Calls on the daemon itself, and on its tokens.

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256, Sha512};

use super::Api;
use super::auth::{Bearer, TOKEN_PREFIX};
use crate::kernel::{Access, Refusal, token};
use crate::proto::*;

type Answer<T> = Result<T, Refusal>;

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

    pub async fn issue_token(&self, bearer: Bearer, request: IssueTokenRequest) -> Answer<IssueTokenResponse> {
        let caller = &bearer.caller;
        token::check_request(caller, &request)?;
        let issued_for = match request.goal.as_str() {
            "" => None,
            goal => {
                Some(self.engine.goal(goal).read(caller, |asking| token::bind(asking.state, caller, &request)).await?)
            }
        };
        let secret = derive_secret(&bearer.secret, &request.operation_id);
        let hash = token::hash(&secret);
        let response = self.engine.tokens().run(caller, |tx| token::issue(tx, &request, &hash, issued_for)).await?;
        Ok(IssueTokenResponse { secret, ..response })
    }

    pub async fn revoke_token(&self, bearer: Bearer, request: RevokeTokenRequest) -> Answer<RevokeTokenResponse> {
        self.engine.tokens().run(&bearer.caller, |tx| token::revoke(tx, &request)).await
    }

    pub async fn list_tokens(&self, bearer: Bearer, request: ListTokensRequest) -> Answer<ListTokensResponse> {
        self.engine.tokens().read(&bearer.caller, |asking| token::list(asking.state, asking.caller, &request)).await
    }
}

/// Derived and not drawn, so that a retry gets the same secret although none is stored.
pub(super) fn derive_secret(issuer_secret: &str, operation_id: &str) -> String {
    // SHA-512 gives a key of exactly one block, and is not the hash that is stored.
    let mac = Hmac::<Sha256>::new(&Sha512::digest(issuer_secret)).chain_update(operation_id);
    format!("{TOKEN_PREFIX}{}", hex::encode(mac.finalize().into_bytes()))
}
