//! Calls that make and end tokens. Their secrets are made here, and the kernel sees only hashes.

use anyhow::Result;
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256, Sha512};
use uuid::Uuid;

use super::auth::Bearer;
use super::{Answer, Api};
use crate::data_dir::DataDir;
use crate::engine::Engine;
use crate::kernel::{Caller, sign_in, token};
use crate::proto::*;
use crate::store::embedded::Lock;

const TOKEN_PREFIX: &str = "rota_";

impl Api {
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

    pub async fn create_sign_in(&self, bearer: Bearer, request: CreateSignInRequest) -> Answer<CreateSignInResponse> {
        let code = derive_secret(&bearer.secret, &request.operation_id);
        let hash = token::hash(&code);
        let response = self.engine.tokens().run(&bearer.caller, |tx| sign_in::create(tx, &request, &hash)).await?;
        Ok(CreateSignInResponse { code, ..response })
    }

    /// The secret is drawn and not derived, so that a code which is found later gives nothing away.
    pub async fn sign_in(&self, bearer: Bearer, _: SignInRequest) -> Answer<SignInResponse> {
        let secret = new_secret();
        let hash = token::hash(&secret);
        let token = self.engine.tokens().run(&bearer.caller, |tx| sign_in::redeem(tx, &hash)).await?;
        Ok(SignInResponse { token: Some(token), secret })
    }

    pub async fn sign_out(&self, bearer: Bearer, _: SignOutRequest) -> Answer<SignOutResponse> {
        self.engine.tokens().run(&bearer.caller, sign_in::sign_out).await
    }
}

/// Derived and not drawn, so that a retry gets the same secret although none is stored.
fn derive_secret(issuer_secret: &str, operation_id: &str) -> String {
    // SHA-512 gives a key of exactly one block, and is not the hash that is stored.
    let mac = Hmac::<Sha256>::new(&Sha512::digest(issuer_secret)).chain_update(operation_id);
    format!("{TOKEN_PREFIX}{}", hex::encode(mac.finalize().into_bytes()))
}

fn new_secret() -> String {
    format!("{TOKEN_PREFIX}{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple())
}

/// Whoever can read the data directory is the owner, so a token that is missing or revoked there is replaced.
pub async fn ensure_owner_token(engine: &Engine, data: &DataDir, lock: &Lock) -> Result<()> {
    if let Ok(secret) = data.owner_token()
        && Bearer::authenticate(engine.tokens(), &secret).await.is_ok_and(|bearer| bearer.caller.is_owner())
    {
        return Ok(());
    }
    let secret = new_secret();
    engine.tokens().run(&Caller::daemon(), |tx| token::issue_first(tx, &token::hash(&secret))).await?;
    lock.ensure_held()?;
    Ok(data.set_owner_token(&secret)?)
}
