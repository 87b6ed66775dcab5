//! Obligations: planning that is owed. One keeps its id until it is settled.

use std::sync::Arc;

use compact_str::format_compact;

use super::quota::Applicant;
use super::{Id, State, Tx, amendment, intent};
use crate::proto::{Agent, EventKind, History, Lease, Obligation, ObligationKind, Proposal, ShortName, Todo, Trigger};

impl Obligation {
    /// What the index files it under. No todo's id holds a space.
    pub(super) fn topic(&self) -> Id {
        if self.todo.is_empty() { subject_topic(&self.subject) } else { Id::from(&self.todo) }
    }
}

fn subject_topic(subject: &str) -> Id {
    format_compact!(" {subject}")
}

pub fn open_replan(tx: &mut Tx, agent: &str, todo: &str, trigger: Trigger, reason: String) {
    let (kind, trigger) = (ObligationKind::Replan.into(), trigger.into());
    open(
        tx,
        Obligation { kind, trigger, agent: agent.to_owned(), todo: todo.to_owned(), reason, ..Obligation::default() },
    );
}

/// Does nothing while one on the same subject is unsettled.
pub fn open_replan_once(tx: &mut Tx, agent: &str, subject: &str, trigger: Trigger, reason: String) {
    if !tx.index.owed_on.has(&subject_topic(subject)) {
        let (kind, trigger, subject) = (ObligationKind::Replan.into(), trigger.into(), subject.to_owned());
        open(tx, Obligation { kind, trigger, agent: agent.to_owned(), subject, reason, ..Obligation::default() });
    }
}

pub fn open_resume(tx: &mut Tx, todo: &Todo, reason: String) {
    let (kind, agent) = (ObligationKind::Resume.into(), todo.claimant().to_owned());
    open(tx, Obligation { kind, agent, todo: todo.id.clone(), reason, ..Obligation::default() });
}

pub fn open(tx: &mut Tx, mut owed: Obligation) {
    owed.sequence = tx.next_sequence();
    // No todo's id holds a colon, so leases on both can share one table.
    owed.id = format!("{}:{}", owed.kind().short_name(), owed.sequence);
    if tx.get::<Agent>(&owed.agent).is_none() {
        owed.agent.clear();
    }
    store(tx, Arc::new(owed));
}

fn store(tx: &mut Tx, owed: Arc<Obligation>) {
    tx.log(EventKind::ObligationOpened, &owed.id).by(&owed.agent).saying(&owed.reason);
    tx.put::<Obligation>(&owed.id, owed.clone());
}

/// An obligation that follows from the goal as it stands, with its attempts if a turn has been bound to it. It takes
/// over the question, the answers and the attempts of one that lapsed unsettled, but not its count of failures.
pub fn derive(state: &State, id: String, describe: impl FnOnce() -> Obligation) -> Arc<Obligation> {
    let fresh = Obligation { id, derived: true, ..describe() };
    Arc::new(match last_derived(state, &fresh) {
        Some(same) if same.id == fresh.id => {
            Obligation { reason: fresh.reason, trigger: fresh.trigger, ..Obligation::clone(same) }
        }
        Some(lapsed) => {
            let History { attempts, answers, .. } = lapsed.history.clone().unwrap_or_default();
            let history = Some(History { attempts, answers, ..History::default() });
            Obligation { history, gate: lapsed.gate.clone(), ..fresh }
        }
        None => fresh,
    })
}

fn last_derived<'a>(state: &'a State, owed: &Obligation) -> Option<&'a Arc<Obligation>> {
    state.index.owed_on.of(&owed.topic()).filter_map(|id| state.get::<Obligation>(id)).find(|stored| stored.derived)
}

/// Stores a derived obligation for a turn, in place of any that earlier facts left behind.
pub fn bind(tx: &mut Tx, owed: &Arc<Obligation>) {
    if !owed.derived {
        return;
    }
    match last_derived(tx, owed).map(|stored| stored.id.clone()) {
        Some(same) if same == owed.id => tx.put::<Obligation>(&same, owed.clone()),
        lapsed => {
            lapsed.iter().for_each(|id| tx.remove::<Obligation>(id));
            store(tx, owed.clone());
        }
    }
}

/// Only its claimant may change a claimed todo, so nobody else could resume or replan it.
pub fn follow_claim(tx: &mut Tx, todo: &Todo) {
    let owed = tx.index.owed_on.of(&todo.id).filter_map(|id| tx.get::<Obligation>(id));
    let owed = owed.filter(|owed| owed.kind() == ObligationKind::Resume || owed.trigger() == Trigger::BlockedTodo);
    for owed in owed.filter(|owed| owed.agent != todo.claimant()).cloned().collect::<Vec<_>>() {
        tx.update::<Obligation>(&owed.id, |owed| owed.agent = todo.claimant().to_owned());
    }
}

/// A turn that is bound to it stays open, and finds it settled.
pub fn settle(tx: &mut Tx, id: &str) {
    if tx.get::<Obligation>(id).is_some() {
        tx.remove::<Obligation>(id);
        tx.log(EventKind::ObligationSettled, id);
    }
}

pub fn settle_about(tx: &mut Tx, todo: &str) {
    for id in tx.index.owed_on.of(todo).cloned().collect::<Vec<Id>>() {
        settle(tx, &id);
    }
}

pub fn settle_subject(tx: &mut Tx, subject: &str) {
    settle_about(tx, &subject_topic(subject));
}

/// Whether a turn is open on an obligation with this subject.
pub fn is_leased(state: &State, subject: &str) -> bool {
    state.index.owed_on.of(&subject_topic(subject)).any(|id| state.get::<Lease>(id).is_some())
}

/// An agent is at it, or will be after a retry delay. An earlier derivation of it counts, so only one plans at a time.
pub fn is_under_way(state: &State, owed: &Obligation) -> bool {
    let is_leased = |id: &str| state.get::<Lease>(id).is_some();
    owed.not_before.is_some()
        || is_leased(&owed.id)
        || owed.derived && state.index.owed_on.of(&owed.topic()).any(|id| is_leased(id))
}

pub fn is_available(state: &State, owed: &Obligation) -> bool {
    let waits = state.get::<Todo>(&owed.gate).is_some() || state.get::<Proposal>(&owed.gate).is_some();
    !owed.escalated && !waits && !is_under_way(state, owed)
}

/// The stored obligations of one agent, or under the empty id of the goal, in order of precedence.
pub fn of<'a>(state: &'a State, owner: &str) -> impl Iterator<Item = &'a Arc<Obligation>> + use<'a> {
    let range = (Id::from(owner), i32::MIN, 0)..=(Id::from(owner), i32::MAX, u64::MAX);
    state.index.obligations.range(range).map(|(_, obligation)| obligation)
}

/// The first that the agent must take before any todo.
pub fn next(state: &State, applicant: Applicant) -> Option<Arc<Obligation>> {
    let agent = applicant.agent.id.as_str();
    if applicant.host.worker {
        return None;
    }
    if let Some(rebase) = intent::rebase_owed(state, agent) {
        return Some(rebase).filter(|rebase| is_available(state, rebase));
    }
    if state.index.obligations.is_empty() {
        return None;
    }
    let suits = |owed: &&Arc<Obligation>| {
        is_available(state, owed)
            && (owed.kind() != ObligationKind::Verify || amendment::may_verify(state, &owed.subject, agent))
    };
    [agent, ""].into_iter().filter_map(|owner| of(state, owner).find(suits)).min_by_key(|owed| owed.kind).cloned()
}
