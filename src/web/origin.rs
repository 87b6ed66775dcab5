//! Keeps other sites out. They have no token either, so each of these is a second lock.

use std::net::IpAddr;

use tonic::codegen::http::uri::{Authority, Scheme};
use tonic::codegen::http::{Request, Uri, header};

/// HTTP/2 has it in the URI, and HTTP/1.1 in a header.
fn authority<B>(request: &Request<B>) -> Option<Authority> {
    request.uri().authority().cloned().or_else(|| request.headers().get(header::HOST)?.as_bytes().try_into().ok())
}

/// A site can point a name of its own at this machine, and the browser then takes the daemon for that site. It cannot
/// do so with an address or `localhost`, nor under TLS, where the certificate would not match.
pub fn names_this_host<B>(request: &Request<B>) -> bool {
    let is_fixed =
        |host: &str| host.eq_ignore_ascii_case("localhost") || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    request.uri().scheme() == Some(&Scheme::HTTPS) || authority(request).is_some_and(|named| is_fixed(named.host()))
}

/// Whether a browser says that a page from elsewhere sent this. Another port of this host is elsewhere.
pub fn is_foreign<B>(request: &Request<B>) -> bool {
    request.headers().get(header::ORIGIN).is_some_and(|origin| {
        !Uri::try_from(origin.as_bytes()).is_ok_and(|origin| origin.authority() == authority(request).as_ref())
    })
}
