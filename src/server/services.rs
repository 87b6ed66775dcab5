//! From a gRPC path to the function that serves it.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use bytes::Bytes;
use tonic::Status;
use tonic::body::Body;
use tonic::codegen::{Service, http};
use tonic::service::Routes;

use super::allowance::{Allowance, Resource, Share};
use super::auth::Bearer;
use super::connections::Link;
use super::wire::{self, Inbox, Keeping, Reply, Requests};
use super::{Api, unary};
use crate::kernel::Refusal;
use crate::proto::*;

/// A request of health or reflection holds no more than a name.
pub const STANDARD_REQUEST_BYTES: usize = 4 << 10;

/// Serves an authenticated call. `routes` has health and reflection, and refuses a path that nothing serves.
pub async fn serve(
    api: &Arc<Api>,
    bearer: Bearer,
    request: http::Request<Body>,
    routes: Routes,
) -> Result<http::Response<Body>, Refusal> {
    let allowance = api.allowance_on(Link::of(&request), &bearer)?;
    if let Some(handler) = unary::handler(request.uri().path()) {
        let (uri, began) = (request.uri().clone(), Instant::now());
        let mut inbox = Inbox::new(request, allowance.clone());
        let answer = answer(api, bearer, uri.path(), handler, &allowance, inbox.only()).await;
        let answer = answer.and_then(|(response, call)| wire::counted(response, &allowance, Some(call)));
        api.calls.note(uri.path(), &answer, began);
        return answer.map(|response| wire::response(Body::new(Reply::One(Some(response)))));
    }
    macro_rules! stream {
        ($shape:ident, $method:ident) => {
            Box::pin(async {
                let (call, inbox) = (allowance.take(Resource::Calls, 1)?, Inbox::new(request, allowance.clone()));
                let (request, inbox) = stream!(@$shape inbox);
                let reply = api.$method(bearer, request).await?.into_reply();
                Ok(wire::response(Body::new(Keeping(reply, (call, inbox)))))
            })
            .await
        };
        (@streaming $inbox:ident) => { (Requests($inbox, PhantomData), ()) };
        (@server_streaming $inbox:ident) => {{
            let mut inbox = $inbox;
            (wire::decode(inbox.only().await?)?, inbox.into_shares())
        }};
    }
    match request.uri().path() {
        ServeTurnsRequest::PATH => stream!(streaming, serve_turns),
        ReportPresenceRequest::PATH => stream!(streaming, report_presence),
        WatchLogRequest::PATH => stream!(server_streaming, watch_log),
        WatchHintsRequest::PATH => stream!(server_streaming, watch_hints),
        WatchAttentionRequest::PATH => stream!(server_streaming, watch_attention),
        WatchPeersRequest::PATH => stream!(server_streaming, watch_peers),
        ExportStoreRequest::PATH => stream!(server_streaming, export_store),
        ImportStoreRequest::PATH => {
            let call = allowance.take(Resource::Calls, 1)?;
            let requests = Requests(Inbox::new(request, allowance.clone()), PhantomData);
            let response = wire::encode(&Box::pin(api.import_store(bearer, requests)).await?);
            Ok(wire::response(Body::new(Reply::One(Some(wire::counted(response, &allowance, Some(call))?)))))
        }
        _ => standard(routes, request).await.map_err(|never| match never {}),
    }
}

/// Admits and answers a unary call, whether it came as gRPC or as JSON. It counts as open until the share is dropped.
pub async fn answer(
    api: &Arc<Api>,
    bearer: Bearer,
    path: &str,
    handler: unary::Handler,
    allowance: &Arc<Allowance>,
    request: impl Future<Output = Result<Bytes, Refusal>>,
) -> Result<(Vec<u8>, Share), Refusal> {
    let is_renewal = path == RenewLeaseRequest::PATH;
    let call = allowance.take(if is_renewal { Resource::Renewals } else { Resource::Calls }, 1)?;
    // It is read before any wait, or it would use up its connection's window and hold up the calls beside it.
    let request = request.await?;
    let waits_for_peer = matches!(path, WaitForPeerRequest::PATH | TailPeerRequest::PATH);
    let _running = if is_renewal || waits_for_peer { None } else { allowance.run().await };
    Ok((handler(api.clone(), bearer, request)?.await?, call))
}

/// Serves health, metrics or reflection.
pub async fn standard(mut routes: Routes, request: http::Request<Body>) -> Result<http::Response<Body>, Infallible> {
    Ok(match Link::of(&request).map(|link| link.standard_call()).transpose() {
        Ok(call) => routes.call(request).await?.map(|body| Body::new(Keeping(body, call))),
        Err(refusal) => Status::from(refusal).into_http(),
    })
}

impl Api {
    /// Also counts the connection against the token.
    pub fn allowance_on(&self, link: Option<&Arc<Link>>, bearer: &Bearer) -> Result<Arc<Allowance>, Refusal> {
        let allowance = self.allowances.of(&bearer.caller);
        link.map_or(Ok(()), |link| self.connections.claim(link, &allowance)).map(|()| allowance)
    }
}

/// Adds both versions of reflection.
pub fn with_reflection(routes: Routes) -> Result<Routes> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let v1 = reflection().build_v1()?.max_decoding_message_size(STANDARD_REQUEST_BYTES);
    let v1alpha = reflection().build_v1alpha()?.max_decoding_message_size(STANDARD_REQUEST_BYTES);
    Ok(routes.add_service(v1).add_service(v1alpha).prepare())
}
