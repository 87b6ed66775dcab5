//! From a gRPC path to the function that serves it.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use tonic::body::Body;
use tonic::codec::Codec;
use tonic::codegen::{Service, http};
use tonic::server::Grpc;
use tonic::service::Routes;
use tonic::{Request, Response, Status};
use tower::service_fn;

use super::auth::Bearer;
use super::codec::StreamCodec;
use super::{Api, unary};
use crate::proto::*;

fn grpc<C: Codec + Default>() -> Grpc<C> {
    Grpc::new(C::default()).max_decoding_message_size(MAX_REQUEST_BYTES)
}

/// Serves an authenticated call. `standard` has health and reflection, and refuses a path that nothing serves.
pub async fn serve(
    api: &Arc<Api>,
    bearer: &Bearer,
    request: http::Request<Body>,
    standard: &mut Routes,
) -> http::Response<Body> {
    macro_rules! stream {
        ($shape:ident, $method:ident) => {{
            let open = service_fn(|request: Request<_>| async {
                Ok::<_, Status>(Response::new(api.$method(bearer.clone(), request.into_inner()).await?))
            });
            Box::pin(async { grpc::<StreamCodec<_, _>>().$shape(open, request).await }).await
        }};
    }
    if let Some(handler) = unary::handler(request.uri().path()) {
        let uri = request.uri().clone();
        let answer = service_fn(|request: Request<_>| async {
            let began = Instant::now();
            let answer = async { handler(api.clone(), bearer.clone(), request.into_inner())?.await }.await;
            api.calls.note(uri.path(), answer.as_ref().err().map(|refusal| refusal.reason), began.elapsed());
            Ok::<_, Status>(Response::new(answer?))
        });
        return grpc::<RawCodec>().unary(answer, request).await;
    }
    match request.uri().path() {
        ServeTurnsRequest::PATH => stream!(streaming, serve_turns),
        ReportPresenceRequest::PATH => stream!(streaming, report_presence),
        WatchLogRequest::PATH => stream!(server_streaming, watch_log),
        WatchHintsRequest::PATH => stream!(server_streaming, watch_hints),
        WatchAttentionRequest::PATH => stream!(server_streaming, watch_attention),
        WatchPeersRequest::PATH => stream!(server_streaming, watch_peers),
        ExportStoreRequest::PATH => stream!(server_streaming, export_store),
        ImportStoreRequest::PATH => stream!(client_streaming, import_store),
        _ => standard.call(request).await.unwrap_or_else(|never| match never {}),
    }
}

/// Adds both versions of reflection.
pub fn with_reflection(routes: Routes) -> Result<Routes> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    Ok(routes.add_service(reflection().build_v1()?).add_service(reflection().build_v1alpha()?).prepare())
}
