//! How a browser gets a token: a code that works once, for a token that expires and covers only the dashboard's calls.

use std::cmp::Reverse;

use super::limits::{BROWSER_TOKENS_PER_ISSUER, BROWSER_TTL, SIGN_IN_TTL};
use super::operation::{self, Ran};
use super::refusal::refuse;
use super::token::{self, Hash};
use super::{Asking, Decided, Tx};
use crate::proto::*;

/// None of them defines a check or issues a token, so a stolen browser token names no command and ends when it expires.
const BROWSER_CALLS: &[&str] = &[
    GetDaemonRequest::PATH,
    SignOutRequest::PATH,
    GetPulseRequest::PATH,
    ListGoalSummariesRequest::PATH,
    GetStatusRequest::PATH,
    ListAttentionRequest::PATH,
    GetBoardRequest::PATH,
    GetGraphRequest::PATH,
    ListTodosRequest::PATH,
    GetTodoRequest::PATH,
    ExplainTodoRequest::PATH,
    ListTeamRequest::PATH,
    ListTurnsRequest::PATH,
    GetTurnRequest::PATH,
    GetSpendingRequest::PATH,
    GetAmendmentRequest::PATH,
    ListAmendmentsRequest::PATH,
    AnswerGateRequest::PATH,
    ChangeTodoRequest::PATH,
    ClaimTodoRequest::PATH,
    RevokeLeaseRequest::PATH,
    ResolveEffectRequest::PATH,
    DismissObligationRequest::PATH,
    VerifyAmendmentRequest::PATH,
    CommitAmendmentRequest::PATH,
    UpdateGoalRequest::PATH,
    FreezeIntentRequest::PATH,
];

impl Token {
    pub fn is_for_browser(&self) -> bool {
        self.purpose() != Purpose::Unspecified
    }

    fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }
}

/// Refuses a call that the token's purpose or age rules out. Its role is checked afterwards, as for any token.
pub fn check_call(Asking { caller, now, .. }: Asking, path: &str) -> Decided<()> {
    match caller.token().purpose() {
        _ if caller.token().has_expired(now) => refuse!(Unauthenticated, "this sign-in has expired; run `rota ui`"),
        Purpose::SignIn if path != SignInRequest::PATH => refuse!(Forbidden, "a sign-in code is only for SignIn"),
        Purpose::Browser if !BROWSER_CALLS.contains(&path) => {
            refuse!(Forbidden, "a browser's token covers only the calls that the dashboard makes")
        }
        _ => Ok(()),
    }
}

/// The response has no code, since it is stored as the receipt.
pub fn create(tx: &mut Tx, request: &CreateSignInRequest, code: &Hash) -> Decided<CreateSignInResponse> {
    let issuer = tx.caller.token();
    if !matches!(issuer.role(), Role::Owner | Role::Reader) {
        refuse!(Forbidden, "this needs the role owner or reader; the token has {}", issuer.role().short_name());
    }
    operation::once::<CreateSignInRequest>(tx, &request.operation_id, token::digest(request, code), |tx| {
        let expires_at = Some(tx.now + SIGN_IN_TTL);
        let token = Token {
            role: if request.read_only { Role::Reader.into() } else { issuer.role },
            purpose: Purpose::SignIn.into(),
            label: "sign-in link".into(),
            issuer: issuer.id.clone(),
            expires_at,
            ..issuer.clone()
        };
        store(tx, code, token);
        Ok(Ran::Once(CreateSignInResponse { expires_at, ..CreateSignInResponse::default() }))
    })
}

/// Trades the caller's code for a browser's token, in one commit.
pub fn redeem(tx: &mut Tx, secret: &Hash) -> Decided<Token> {
    let code = use_up(tx, Purpose::SignIn)?;
    let expires_at = Some(tx.now + BROWSER_TTL);
    let token = Token { purpose: Purpose::Browser.into(), label: "browser".into(), expires_at, ..code };
    Ok(token::public(&store(tx, secret, token)))
}

pub fn sign_out(tx: &mut Tx) -> Decided<SignOutResponse> {
    use_up(tx, Purpose::Browser).map(|_| SignOutResponse {})
}

fn use_up(tx: &mut Tx, purpose: Purpose) -> Decided<Token> {
    let own = tx.caller.token();
    if own.purpose() != purpose {
        refuse!(Forbidden, "this call is for a browser; `rota ui` signs one in");
    }
    // Two calls with one code may both have been authenticated.
    if tx.get::<Token>(&own.id).is_none() {
        refuse!(Unauthenticated, "this token has been used or revoked");
    }
    tx.remove::<Token>(&own.id);
    Ok(own.clone())
}

/// Drops the tokens that have expired, and the issuer's oldest of the same purpose beyond the limit.
fn store(tx: &mut Tx, hash: &Hash, new: Token) -> Token {
    let mut alike = token::matching(tx, |token| (&token.issuer, token.purpose) == (&new.issuer, new.purpose));
    alike.sort_by_key(|token| Reverse(token.issued_at));
    let expired = token::matching(tx, |token| token.has_expired(tx.now));
    alike.iter().skip(BROWSER_TOKENS_PER_ISSUER - 1).chain(&expired).for_each(|token| tx.remove::<Token>(&token.id));
    token::store(tx, hash, new)
}
