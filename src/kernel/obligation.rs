//! Obligations: planning that is owed. One lasts until the facts that gave rise to it change.

use std::sync::Arc;

use super::{Id, State, Tx};
use crate::proto::{Agent, EventKind, Lease, Obligation, ObligationKind, ShortName, Todo};

pub fn open_replan(tx: &mut Tx, agent: &str, todo: &str, reason: String) {
    open(tx, ObligationKind::Replan, agent, todo, reason);
}

pub fn open_resume(tx: &mut Tx, todo: &Todo, reason: String) {
    open(tx, ObligationKind::Resume, todo.claimant(), &todo.id, reason);
}

fn open(tx: &mut Tx, kind: ObligationKind, agent: &str, todo: &str, reason: String) {
    let sequence = tx.next_sequence();
    // No todo's id holds a colon, so leases on both can share one table.
    let id = format!("{}:{sequence}", kind.short_name());
    let agent = if tx.get::<Agent>(agent).is_some() { agent } else { "" };
    tx.log(EventKind::ObligationOpened, &id).by(agent).saying(&reason);
    let (agent, todo) = (agent.to_owned(), todo.to_owned());
    let obligation =
        Obligation { id: id.clone(), kind: kind.into(), agent, todo, reason, sequence, ..Obligation::default() };
    tx.put::<Obligation>(&id, obligation);
}

/// A turn that is bound to one of them stays open, and finds it settled.
pub fn settle_about(tx: &mut Tx, todo: &str) {
    for id in tx.index.owed_on.of(todo).cloned().collect::<Vec<Id>>() {
        tx.remove::<Obligation>(&id);
        tx.log(EventKind::ObligationSettled, &id);
    }
}

/// The agent's own obligations and the goal's, each in order of precedence.
fn lists<'a>(state: &'a State, agent: &str) -> [impl Iterator<Item = &'a Arc<Obligation>> + use<'a>; 2] {
    [agent, ""].map(|owner| {
        let range = (Id::from(owner), i32::MIN, 0)..=(Id::from(owner), i32::MAX, u64::MAX);
        state.index.obligations.range(range).map(|(_, obligation)| obligation)
    })
}

/// The first that the agent can take now.
pub fn next<'a>(state: &'a State, agent: &str) -> Option<&'a Arc<Obligation>> {
    if state.index.obligations.is_empty() {
        return None;
    }
    let available = |owed: &&Arc<Obligation>| {
        !owed.escalated
            && owed.not_before.is_none()
            && state.get::<Lease>(&owed.id).is_none()
            && state.get::<Todo>(&owed.gate).is_none()
    };
    lists(state, agent).into_iter().filter_map(|mut list| list.find(available)).min_by_key(|owed| owed.kind)
}
