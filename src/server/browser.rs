//! What a browser asks for. Its calls pass the same authentication, and reach the same handlers, as those over gRPC.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use tonic::body::Body;
use tonic::codegen::http;

use super::auth::Bearer;
use super::{Api, unary};
use crate::kernel::Refusal;
use crate::proto::Reason;
use crate::web::{self, Call, Route};

pub async fn serve(api: &Arc<Api>, request: http::Request<Body>) -> http::Response<Body> {
    match web::route(request) {
        Route::Answered(response) => response,
        Route::Call(mut call) => {
            let answer = answer(api, &mut call).await;
            call.reply(answer)
        }
    }
}

async fn answer(api: &Arc<Api>, call: &mut Call) -> Result<Bytes, Refusal> {
    let bearer = Bearer::admit(api, &call.headers, &call.path).await?;
    let handler = unary::handler(&call.path).ok_or_else(|| Refusal::new(Reason::Invalid, "a stream needs gRPC"))?;
    let (request, began) = (call.read().await?, Instant::now());
    let answer = async { handler(api.clone(), bearer, request)?.await }.await;
    api.calls.note(&call.path, answer.as_ref().err().map(|refusal| refusal.reason), began.elapsed());
    answer
}
