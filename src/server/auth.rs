//! Bearer tokens. Every call but health is authenticated before its body is read.

use std::sync::Arc;
use std::task::{Context, Poll};

use tonic::Status;
use tonic::body::Body;
use tonic::codegen::{BoxFuture, Service, http};
use tonic::service::Routes;

use super::{Api, browser, services};
use crate::engine::{Goal, Pace};
use crate::kernel::{Caller, Refusal, sign_in, token};
use crate::proto::Reason;
use crate::web;

/// A caller, with what it takes to learn that its token has since been revoked.
#[derive(Clone)]
pub struct Bearer {
    pub caller: Caller,
    pub secret: Arc<str>,
    hash: token::Hash,
    tokens: Arc<Goal>,
    checked_at: u64,
}

impl Bearer {
    pub async fn authenticate(tokens: &Arc<Goal>, secret: &str) -> Result<Self, Refusal> {
        let (hash, checked_at) = (token::hash(secret), tokens.changes());
        let caller = tokens.read(&Caller::daemon(), |asking| token::authenticate(asking.state, &hash)).await?;
        Ok(Self { caller, secret: secret.into(), hash, tokens: tokens.clone(), checked_at })
    }

    /// The sender of a call to `path`.
    pub async fn admit(api: &Api, headers: &http::HeaderMap, path: &str) -> Result<Self, Refusal> {
        let bearer = Self::authenticate(api.engine.tokens(), secret(headers).ok_or_else(no_token)?).await?;
        if bearer.caller.token().is_for_browser() {
            bearer.tokens.read(&bearer.caller, |asking| sign_in::check_call(asking, path)).await?;
        }
        api.activity.note_call();
        Ok(bearer)
    }

    /// A stream asks before each message. Unless some token has changed, it costs only the refresh.
    pub async fn check(&mut self) -> Result<(), Refusal> {
        self.tokens.refresh().await?;
        if self.tokens.changes() != self.checked_at {
            // Boxed, or every open stream would keep room for it.
            *self = Box::pin(Self::authenticate(&self.tokens, &self.secret)).await?;
        }
        Ok(())
    }

    /// Ends a stream that is only waiting.
    pub async fn revoked(mut self) -> Refusal {
        loop {
            let hash = self.hash;
            let woken =
                self.tokens.when(Pace::Lazy, move |tokens, _| token::authenticate(tokens, &hash).is_err()).await;
            if let Err(refusal) = woken.and(self.check().await) {
                return refusal;
            }
        }
    }
}

fn no_token() -> Refusal {
    Refusal::new(Reason::Unauthenticated, "send a token as the metadata `authorization: Bearer TOKEN`")
}

#[derive(Clone)]
pub struct Authenticate {
    pub api: Arc<Api>,
    pub inner: Routes,
}

impl Service<http::Request<Body>> for Authenticate {
    type Response = http::Response<Body>;
    type Error = std::convert::Infallible;
    type Future = BoxFuture<Self::Response, Self::Error>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let Self { api, inner } = self.clone();
        Box::pin(async move {
            if !web::is_grpc(&request) {
                return Ok(Box::pin(browser::serve(&api, request)).await);
            }
            if request.uri().path().starts_with("/grpc.health.v1.Health/") {
                return services::standard(inner, request).await;
            }
            let served = async {
                let bearer = Bearer::admit(&api, request.headers(), request.uri().path()).await?;
                services::serve(&api, bearer, request, inner).await
            };
            Ok(served.await.unwrap_or_else(|refusal| Status::from(refusal).into_http()))
        })
    }
}

fn secret(headers: &http::HeaderMap) -> Option<&str> {
    let (scheme, secret) = headers.get(http::header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}
