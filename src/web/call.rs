//! One unary call in protobuf's standard JSON mapping: `POST /api/rota.v1.GoalService/GetStatus`.

use std::mem;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Limited};
use tonic::body::Body;
use tonic::codegen::http::{HeaderMap, Request, Response, StatusCode};

use super::respond;
use crate::kernel::Refusal;
use crate::proto::{Reason, json};

const JSON: &str = "application/json";
const REQUEST_BYTES: usize = 256 << 10;
const READ_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Call {
    /// As in gRPC.
    pub path: String,
    pub headers: Box<HeaderMap>,
    method: json::Method,
    body: Body,
}

fn invalid(why: impl ToString) -> Refusal {
    Refusal::new(Reason::Invalid, why.to_string())
}

impl Call {
    pub(super) fn new(path: String, request: Request<Body>) -> Option<Self> {
        let (head, body) = request.into_parts();
        Some(Self { method: json::Method::at(&path)?, path, headers: Box::new(head.headers), body })
    }

    /// The request, encoded as gRPC would bring it.
    pub async fn read(&mut self) -> Result<Bytes, Refusal> {
        let body = Limited::new(mem::take(&mut self.body), REQUEST_BYTES).collect();
        let body =
            tokio::time::timeout(READ_TIMEOUT, body).await.map_err(|_| invalid("the request came too slowly"))?;
        let body = body.map_err(|error| invalid(format_args!("cannot read a request of up to 256 KiB: {error}")))?;
        self.method.request_from_json(&body.to_bytes()).map(Bytes::from).map_err(invalid)
    }

    /// How long the request can turn out to be.
    pub fn most_bytes(&self) -> usize {
        http_body::Body::size_hint(&self.body).upper().map_or(REQUEST_BYTES, |bytes| REQUEST_BYTES.min(bytes as usize))
    }

    pub fn to_json(&self, response: &[u8]) -> Result<Vec<u8>, Refusal> {
        self.method.response_to_json(response).map_err(invalid)
    }

    pub fn reply(json: Result<Bytes, Refusal>) -> Response<Body> {
        match json {
            Ok(json) => respond(StatusCode::OK, JSON, json),
            Err(Refusal { reason, message, .. }) => {
                let json = serde_json::json!({ "reason": reason.code(), "message": message });
                respond(status(reason), JSON, json.to_string())
            }
        }
    }
}

fn status(reason: Reason) -> StatusCode {
    match reason {
        Reason::Unauthenticated => StatusCode::UNAUTHORIZED,
        Reason::Forbidden => StatusCode::FORBIDDEN,
        Reason::NotFound => StatusCode::NOT_FOUND,
        Reason::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::BAD_REQUEST,
    }
}
