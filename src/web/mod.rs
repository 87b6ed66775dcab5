//! The dashboard's side of HTTP: the page's files, and the API's unary calls as JSON. It knows no rule and no call.
//!
//! The page sends its token in a header, never in a cookie. Cookies go to every port of a host, and go with requests
//! that other sites cause; a token that only this origin can read does neither.

mod call;
mod origin;

use bytes::Bytes;
use http_body_util::Full;
use tonic::body::Body;
use tonic::codegen::http::{HeaderValue, Method, Request, Response, StatusCode, Version, header};

pub use self::call::Call;

const CALLS: &str = "/api";
const TEXT: &str = "text/plain; charset=utf-8";

/// Each with its path and type. `dashboard/build` makes them.
const FILES: [(&str, &str, &[u8]); 6] = [
    ("/", "text/html; charset=utf-8", include_bytes!("assets/index.html")),
    ("/app.js", "text/javascript; charset=utf-8", include_bytes!("assets/app.js")),
    ("/app.css", "text/css; charset=utf-8", include_bytes!("assets/app.css")),
    ("/icon.svg", "image/svg+xml", include_bytes!("assets/icon.svg")),
    ("/inter.woff2", "font/woff2", include_bytes!("assets/inter.woff2")),
    ("/licenses.txt", TEXT, include_bytes!("assets/licenses.txt")),
];

/// On every response. The page loads nothing from outside, turns no text into markup, and is in no other site's frame.
const SAFEGUARDS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

pub enum Route {
    Answered(Response<Body>),
    Call(Call),
}

/// Any other request is for [`route`].
pub fn is_grpc(request: &Request<Body>) -> bool {
    request.version() == Version::HTTP_2 && request.method() == Method::POST && !request.uri().path().starts_with(CALLS)
}

pub fn route(request: Request<Body>) -> Route {
    let refuse = |status, why: &'static str| Route::Answered(respond(status, TEXT, why));
    if !origin::names_this_host(&request) {
        return refuse(StatusCode::FORBIDDEN, "Without TLS, the dashboard is only at localhost or an IP address.\n");
    }
    match (request.method(), request.uri().path().strip_prefix(CALLS)) {
        (_, Some(_)) if origin::is_foreign(&request) => refuse(StatusCode::FORBIDDEN, "Other sites may not call.\n"),
        (&Method::POST, Some(path)) => match Call::new(path.to_owned(), request) {
            Some(call) => Route::Call(call),
            None => refuse(StatusCode::NOT_FOUND, "There is no such call.\n"),
        },
        (&Method::GET | &Method::HEAD, None) => match FILES.iter().find(|(path, ..)| *path == request.uri().path()) {
            Some(&(_, kind, bytes)) => Route::Answered(respond(StatusCode::OK, kind, bytes)),
            None => refuse(StatusCode::NOT_FOUND, "There is no such page. The dashboard is at /.\n"),
        },
        _ => refuse(
            StatusCode::METHOD_NOT_ALLOWED,
            "Pages take GET, calls under /api take POST, and gRPC needs HTTP/2.\n",
        ),
    }
}

fn respond(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response<Body> {
    let mut response = Response::new(Body::new(Full::new(body.into())));
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    for (name, value) in SAFEGUARDS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}
