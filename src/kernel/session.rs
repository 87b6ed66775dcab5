//! Links to a host's session. This is the one place that knows a host's link syntax.

use super::input::invalid;
use super::limits::ID_CHARS;
use super::{Decided, State};
use crate::proto::{Agent, Text};

const SCOPE_PREFIX: &str = "host-session:";
const CODEX_PREFIX: &str = "codex://threads/";

fn after<'a>(prefix: &str, link: &'a str) -> Option<&'a str> {
    link.trim()
        .split_at_checked(prefix.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))
        .map(|(_, rest)| rest)
}

/// Whether it is meant as a link, well formed or not.
pub fn is_link(text: &str) -> bool {
    after(CODEX_PREFIX, text).or(after(SCOPE_PREFIX, text)).is_some()
}

/// `host-session:HOST:ID`, for a link that names a session.
pub fn parse(link: &str) -> Decided<String> {
    let named = match after(CODEX_PREFIX, link) {
        Some(thread) => thread.split(['?', '#']).next().map(|id| ("codex", id.trim_end_matches('/'))),
        None => after(SCOPE_PREFIX, link).and_then(|rest| rest.split_once(':')),
    };
    match named.filter(|(host, id)| is_name(host) && is_name(id)) {
        Some((host, id)) => Ok(format!("{SCOPE_PREFIX}{}:{id}", host.to_lowercase())),
        None => invalid("link", "must be codex://threads/ID or host-session:HOST:ID"),
    }
}

fn is_name(name: &str) -> bool {
    name.len() <= ID_CHARS
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

impl State {
    /// The registered agent that a scope is bound to. No todo's id holds a colon, so this never names a todo's body.
    pub(super) fn bound_to(&self, scope: &str) -> Decided<Option<&str>> {
        let bound = self.find::<Text>(scope)?.map(|agent| agent.text.as_str());
        Ok(bound.filter(|agent| self.get::<Agent>(agent).is_some()))
    }
}
