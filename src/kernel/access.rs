//! Who may do what.

use std::sync::Arc;

use super::refusal::refuse;
use super::{Decided, Id, Refusal, State, intent};
use crate::proto::{Agent, Reason, Role, ShortName, Token};

/// The name of every caller with an owner's token.
pub(super) const OWNER: &str = "owner";

/// What a call asks of its caller's role.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Own,
    /// Work as an agent.
    Act,
    Read,
    /// Read hints.
    ReadHints,
    /// Acknowledge hints and announce notices.
    Schedule,
}

impl Access {
    fn roles(self) -> &'static [Role] {
        match self {
            Self::Own => &[Role::Owner],
            Self::Act => &[Role::Owner, Role::Host, Role::Agent],
            Self::Read => &[Role::Owner, Role::Host, Role::Agent, Role::Reader],
            Self::ReadHints => &[Role::Owner, Role::Host, Role::Agent, Role::Reader, Role::Scheduler],
            Self::Schedule => &[Role::Owner, Role::Host, Role::Scheduler],
        }
    }
}

/// The bearer of a valid token.
#[derive(Clone, Debug)]
pub struct Caller {
    token: Arc<Token>,
    name: Id,
}

/// Whose authority a change to the work graph has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Actor<'a> {
    /// Empty when the owner acts for nobody.
    pub agent: &'a str,
    pub is_owner: bool,
}

impl<'a> Actor<'a> {
    pub const OWNER: Self = Self { agent: "", is_owner: true };

    pub fn agent(agent: &'a str) -> Self {
        Self { agent, is_owner: false }
    }

    pub fn name(self) -> &'a str {
        if self.agent.is_empty() { OWNER } else { self.agent }
    }
}

impl Caller {
    pub fn new(token: Arc<Token>) -> Self {
        let name = match (token.role(), token.agents.as_slice()) {
            (Role::Owner, _) => OWNER.into(),
            (role, [agent]) => format!("{}:{agent}", role.short_name()).into(),
            (role, _) => format!("{}:{}", role.short_name(), token.id).into(),
        };
        Self { token, name }
    }

    /// The daemon itself, when a deadline fires or it issues the first token.
    pub fn daemon() -> Self {
        Self { token: Arc::new(Token { role: Role::Owner.into(), ..Token::default() }), name: "rota".into() }
    }

    /// Shown in the log. It scopes operation ids, so a retry is known under a new token for the same agent too.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn token(&self) -> &Token {
        &self.token
    }

    pub fn is_owner(&self) -> bool {
        self.token.role() == Role::Owner
    }

    /// Needs no state, so a caller learns nothing of a goal that is not theirs, not even that it exists.
    pub fn check(&self, access: Access, goal: &str) -> Result<(), Refusal> {
        let role = self.token.role();
        if !access.roles().contains(&role) {
            let roles: Vec<_> = access.roles().iter().map(|role| role.short_name()).collect();
            let message = format!("this needs the role {}; the token has {}", roles.join(" or "), role.short_name());
            return Err(Refusal::new(Reason::Forbidden, message));
        }
        if !self.token.goal.is_empty() && self.token.goal != goal {
            return Err(Refusal::new(Reason::Forbidden, format!("this token is only for goal {}", self.token.goal)));
        }
        Ok(())
    }

    /// Refuses a missing goal, and a token whose goal or agents have been replaced since it was issued.
    pub fn check_current(&self, state: &State, goal: &str) -> Decided<()> {
        if !state.exists() {
            refuse!(NotFound, "there is no goal {goal:?}; see `rota goal list`");
        }
        if self.token.issued_for.is_some_and(|issued| issued.incarnation != state.goal().incarnation) {
            refuse!(Forbidden, "this token was issued for an earlier goal of the same name, or before a restore");
        }
        if !self.token.agents.is_empty() && !self.token.agents.iter().any(|agent| self.covers(state, agent)) {
            refuse!(Forbidden, "this token's agent has been removed");
        }
        Ok(())
    }

    pub(super) fn covers(&self, state: &State, agent: &str) -> bool {
        let issued_at = self.token.issued_for.unwrap_or_default().position;
        self.token.agents.is_empty()
            || self.token.agents.iter().any(|named| named == agent)
                && state.get::<Agent>(agent).is_some_and(|agent| agent.registered <= issued_at)
    }

    pub(super) fn check_covers(&self, state: &State, agent: &str) -> Decided<()> {
        if !self.covers(state, agent) {
            refuse!(Forbidden, "this token is only for {}", self.token.agents.join(", "));
        }
        Ok(())
    }

    /// The registered agent that a request names, or else the token's only one.
    pub(super) fn agent(&self, state: &State, named: &str) -> Decided<Arc<Agent>> {
        let id = match (named, self.token.agents.as_slice()) {
            ("", [only]) => only,
            ("", _) => refuse!(Invalid, "name an agent, with --agent or ROTA_AGENT"),
            _ => named,
        };
        self.check_covers(state, id)?;
        state.agent(id).cloned()
    }

    /// As [`Self::agent`], except that the owner need not name one.
    pub(super) fn speaking(&self, state: &State, named: &str) -> Decided<Acting> {
        let agent = if self.is_owner() && named.is_empty() { None } else { Some(self.agent(state, named)?) };
        Ok(Acting { agent, is_owner: self.is_owner() })
    }

    /// As [`Self::speaking`], for a write that an agent may not make while it is behind on the goal's intent.
    pub(super) fn acting(&self, state: &State, named: &str) -> Decided<Acting> {
        let acting = self.speaking(state, named)?;
        acting.agent.iter().try_for_each(|agent| intent::check_adopted(state, &agent.id))?;
        Ok(acting)
    }

    pub(super) fn may_attest(&self) -> bool {
        self.token.may_attest()
    }

    /// Check commands, their output and log files may hold credentials or local paths.
    pub(super) fn sees_host_details(&self) -> bool {
        Access::Act.roles().contains(&self.token.role())
    }
}

pub(super) struct Acting {
    agent: Option<Arc<Agent>>,
    is_owner: bool,
}

impl Acting {
    pub fn actor(&self) -> Actor<'_> {
        Actor { agent: self.agent.as_ref().map_or("", |agent| &agent.id), is_owner: self.is_owner }
    }
}
