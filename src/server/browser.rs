//! What a browser asks for. Its calls pass the same authentication, and reach the same handlers, as those over gRPC.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use tonic::body::Body;
use tonic::codegen::http;

use super::auth::Bearer;
use super::connections::Link;
use super::{Api, services, unary, weight, wire};
use crate::kernel::Refusal;
use crate::proto::Reason;
use crate::web::{self, Call, Route};

pub async fn serve(api: &Arc<Api>, request: http::Request<Body>) -> http::Response<Body> {
    let link = Link::of(&request).cloned();
    match web::route(request) {
        Route::Answered(response) => response,
        Route::Call(mut call) => Call::reply(answer(api, &mut call, link).await),
    }
}

async fn answer(api: &Arc<Api>, call: &mut Call, link: Option<Arc<Link>>) -> Result<Bytes, Refusal> {
    let bearer = Bearer::admit(api, &call.headers, &call.path).await?;
    let handler = unary::handler(&call.path).ok_or_else(|| Refusal::new(Reason::Invalid, "a stream needs gRPC"))?;
    let allowance = api.allowance_on(link.as_ref(), &bearer)?;
    let (path, began, mut shares) = (call.path.clone(), Instant::now(), Vec::new());
    let request = async {
        shares.extend(allowance.take_bytes(call.most_bytes())?);
        let request = call.read().await?;
        shares.extend(allowance.take_bytes(weight::of_request(&path, &request)?)?);
        Ok(request)
    };
    let answer = services::answer(api, bearer, &path, handler, &allowance, request).await;
    api.calls.note(&path, &answer, began);
    let (response, open) = answer?;
    wire::counted(call.to_json(&response[wire::PREFIX_BYTES..])?, &allowance, Some(open))
}
