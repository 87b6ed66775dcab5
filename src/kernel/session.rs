//! Links to a host's session. This is the one place that knows a host's link syntax.

use super::Decided;
use super::input::invalid;
use super::limits::ID_CHARS;

const SCOPE_PREFIX: &str = "host-session:";
const CODEX_PREFIX: &str = "codex://threads/";

/// `host-session:HOST:ID`, for a link that names a session.
pub fn scope(link: &str) -> Option<String> {
    let link = link.trim();
    let (host, id) = match link.strip_prefix(CODEX_PREFIX) {
        Some(thread) => ("codex", thread.split(['?', '#']).next()?.trim_end_matches('/')),
        None => link.strip_prefix(SCOPE_PREFIX)?.split_once(':')?,
    };
    let is_name = |name: &str| {
        name.len() <= ID_CHARS
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    (is_name(host) && is_name(id)).then(|| format!("{SCOPE_PREFIX}{}:{id}", host.to_lowercase()))
}

pub fn parse(link: &str) -> Decided<String> {
    scope(link).map_or_else(|| invalid("link", "must be codex://threads/ID or host-session:HOST:ID"), Ok)
}
