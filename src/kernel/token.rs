//! Tokens. They live in a partition of their own, and only their hashes are kept.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::input::{self, Path, Problems};
use super::limits::{RUNNER_TOKENS_PER_AGENT, TITLE_CHARS};
use super::operation::{self, Ran};
use super::refusal::refuse;
use super::{Access, Caller, Decided, Refusal, State, Tx};
use crate::proto::{
    Cursor, IssueTokenRequest, IssueTokenResponse, ListTokensRequest, ListTokensResponse, Reason, RevokeTokenRequest,
    RevokeTokenResponse, Role, Token,
};

/// No goal can have this name.
pub const PARTITION: &str = "";

/// How much of a hash serves as its token's public id.
const ID_BYTES: usize = 6;

pub type Hash = [u8; 32];

pub fn hash(secret: &str) -> Hash {
    Sha256::digest(secret).into()
}

fn id_of(hash: &Hash) -> String {
    hex::encode(&hash[..ID_BYTES])
}

pub fn authenticate(tokens: &State, hash: &Hash) -> Decided<Caller> {
    match tokens.get::<Token>(&id_of(hash)) {
        Some(token) if token.hash == hash => Ok(Caller::new(token.clone())),
        _ => refuse!(Unauthenticated, "this token is unknown here, or has been revoked"),
    }
}

/// Stores a token for whoever can read the data directory.
pub fn issue_first(tx: &mut Tx, hash: &Hash) -> Decided<()> {
    store(tx, hash, Token { role: Role::Owner.into(), label: "local".into(), ..Token::default() });
    Ok(())
}

/// A commit that means nothing, to learn whether the store takes one.
pub fn touch(tx: &mut Tx) -> Decided<()> {
    tx.next_sequence();
    Ok(())
}

/// Checks all that needs no state.
pub fn check_request(caller: &Caller, request: &IssueTokenRequest) -> Result<(), Refusal> {
    let by_host = caller.token().role() == Role::Host && request.for_runner;
    caller.check(if by_host { Access::Act } else { Access::Own }, &request.goal)?;
    let mut problems = Problems::default();
    problems.choice::<Role>("role", request.role);
    problems.text("label", &request.label, TITLE_CHARS);
    let (role, agents) = (request.role(), request.agents.len());
    match role {
        Role::Owner if !request.goal.is_empty() => problems.add("goal", "an owner token covers every goal"),
        Role::Owner | Role::Reader if agents > 0 => problems.add("agents", "this role acts as no agent"),
        Role::Agent if agents != 1 => problems.add("agents", "an agent token names exactly one agent"),
        Role::Host if agents == 0 => problems.add("agents", "a host token names the agents that it runs"),
        _ if agents > 0 && request.goal.is_empty() => problems.add("goal", "is required with agents"),
        _ => problems.each(Path::Root("agents"), &request.agents, |problems, at, agent| problems.id(at, agent)),
    }
    if request.for_runner && role != Role::Agent {
        problems.add("for_runner", "is only for agent tokens");
    }
    problems.into_result()
}

/// Runs on the goal that the token is for. The token will cover that goal and those agents, and no later namesakes.
pub fn bind(goal: &State, caller: &Caller, request: &IssueTokenRequest) -> Decided<Cursor> {
    caller.check_current(goal, &request.goal)?;
    request.agents.iter().try_for_each(|agent| caller.agent(goal, agent).map(drop))?;
    Ok(goal.cursor())
}

/// The response has no secret, since it is stored as the receipt.
pub fn issue(
    tx: &mut Tx,
    request: &IssueTokenRequest,
    hash: &Hash,
    issued_for: Option<Cursor>,
) -> Decided<IssueTokenResponse> {
    operation::once::<IssueTokenRequest>(tx, &request.operation_id, digest(request, hash), |tx| {
        let token = Token {
            role: request.role,
            goal: request.goal.clone(),
            agents: request.agents.clone(),
            label: request.label.clone(),
            issued_for,
            issuer: tx.caller.token().id.clone(),
            for_runner: request.for_runner,
            ..Token::default()
        };
        if token.for_runner {
            drop_oldest_runner_tokens(tx, &token);
        }
        let token = store(tx, hash, token);
        Ok(Ran::Once(IssueTokenResponse { token: Some(public(&token)), ..IssueTokenResponse::default() }))
    })
}

/// A retry under another owner's token would derive another secret, so it is another request.
pub(super) fn digest(request: &impl prost::Name, secret: &Hash) -> u64 {
    operation::digest(request) ^ xxhash_rust::xxh3::xxh3_64(secret)
}

/// A runner that is killed cannot revoke its child's token.
fn drop_oldest_runner_tokens(tx: &mut Tx, new: &Token) {
    let mut earlier =
        matching(tx, |token| token.for_runner && (&token.goal, &token.agents) == (&new.goal, &new.agents));
    earlier.sort_by_key(|token| std::cmp::Reverse(token.issued_at));
    earlier.iter().skip(RUNNER_TOKENS_PER_AGENT - 1).for_each(|token| tx.remove::<Token>(&token.id));
}

pub(super) fn store(tx: &mut Tx, hash: &Hash, token: Token) -> Token {
    let token = Token { id: id_of(hash), hash: hash.to_vec(), issued_at: Some(tx.now), ..token };
    tx.put::<Token>(&token.id, token.clone());
    token
}

pub fn revoke(tx: &mut Tx, request: &RevokeTokenRequest) -> Decided<RevokeTokenResponse> {
    operation::once::<RevokeTokenRequest>(tx, &request.operation_id, operation::digest(request), |tx| {
        let token = tx.get::<Token>(&request.id).cloned();
        if token.as_ref().is_none_or(|token| token.issuer != tx.caller.token().id) {
            tx.caller.check(Access::Own, "")?;
        }
        let Some(token) = token else { refuse!(NotFound, "there is no token {:?}; see `rota token list`", request.id) };
        let is_owners = |token: &Token| token.role() == Role::Owner && !token.is_for_browser();
        if is_owners(&token) && matching(tx, is_owners).len() == 1 {
            let message = "this is the only owner token; issue another with `rota token issue --role owner` first";
            return Err(Refusal::new(Reason::IllegalTransition, message).into());
        }
        let depends = |other: &Token| (other.for_runner || other.is_for_browser()) && other.issuer == token.id;
        for revoked in matching(tx, |other| other.id == token.id || depends(other)) {
            tx.remove::<Token>(&revoked.id);
        }
        Ok(Ran::Once(RevokeTokenResponse::default()))
    })
}

pub fn list(tokens: &State, caller: &Caller, request: &ListTokensRequest) -> Decided<ListTokensResponse> {
    caller.check(Access::Own, "")?;
    let (page, next_page_token) = input::page_of(tokens.all::<Token>(), &request.page)?;
    Ok(ListTokensResponse { tokens: page.into_iter().map(|token| public(token)).collect(), next_page_token })
}

pub fn public(token: &Token) -> Token {
    Token { hash: Vec::new(), ..token.clone() }
}

pub(super) fn matching(tokens: &State, test: impl Fn(&Token) -> bool) -> Vec<Arc<Token>> {
    tokens.all::<Token>().into_iter().map(|(_, token)| token).filter(|token| test(token)).cloned().collect()
}
