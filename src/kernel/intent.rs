//! The intent envelope: its revision and digest, what freezing fixes, and which agents have adopted it.

use std::sync::Arc;

use foldhash::HashSet;
use prost::Message;
use sha2::{Digest, Sha256};

use super::budget::GOAL;
use super::input::{Path, Problems};
use super::limits::{OBJECTIVE_CHARS, TITLE_CHARS};
use super::refusal::refuse;
use super::todo::add::references;
use super::todo::spec::{self, known_agent, known_check};
use super::vision::{course, update_course};
use super::{Decided, Refusal, State, Tx, Violation, amendment, obligation, replan, requirement, write_scope};
use crate::proto::*;

impl State {
    pub(super) fn basis(&self) -> &Basis {
        static NONE: Basis = Basis { revision: 0, digest: String::new() };
        self.goal().basis.as_ref().unwrap_or(&NONE)
    }

    /// The intent, once it is frozen.
    pub(super) fn frozen(&self) -> Option<&Intent> {
        self.goal().intent.as_ref().filter(|intent| intent.frozen)
    }
}

pub fn sha256(parts: &[&[u8]]) -> String {
    let hash = parts
        .iter()
        .fold(Sha256::new(), |hash, part| hash.chain_update((part.len() as u64).to_be_bytes()).chain_update(part));
    format!("sha256:{}", hex::encode(hash.finalize()))
}

/// The part of a goal that is its intent.
fn envelope(goal: &Goal) -> Goal {
    let (objective, acceptance, intent) = (goal.objective.clone(), goal.acceptance.clone(), goal.intent.clone());
    Goal { objective, acceptance, intent, incarnation: goal.incarnation, ..Goal::default() }
}

pub fn validate_conditions(state: &State, problems: &mut Problems, at: Path, conditions: &[Condition]) {
    let mut ids = HashSet::default();
    problems.each(at, conditions, |problems, at, condition| {
        problems.id(at.field("id"), &condition.id);
        problems.required(at.field("text"), &condition.text, TITLE_CHARS);
        known_check(state, problems, at.field("check"), &condition.check);
        if !ids.insert(condition.id.clone()) {
            problems.add(at.field("id"), "is given twice");
        }
    });
}

pub fn validate_statements(problems: &mut Problems, at: Path, statements: &[String]) {
    problems.each(at, statements, |problems, at, text| problems.required(at, text, TITLE_CHARS));
}

pub fn validate_permissions(problems: &mut Problems, at: Path, scopes: &[String]) {
    problems.each(at, scopes, |problems, at, scope| write_scope::validate(problems, at, scope));
}

pub fn validate(state: &State, problems: &mut Problems, at: Path, intent: &Intent) {
    validate_statements(problems, at.field("non_goals"), &intent.non_goals);
    validate_statements(problems, at.field("stop_conditions"), &intent.stop_conditions);
    validate_permissions(problems, at.field("permissions"), &intent.permissions);
    problems.text(at.field("root"), &intent.root, OBJECTIVE_CHARS);
    let (at, Some(policy)) = (at.field("policy"), &intent.policy) else { return };
    problems
        .each(at.field("allow"), &policy.allow, |problems, at, class| problems.choice::<AmendmentClass>(at, *class));
    for (name, agents) in [("proposers", &policy.proposers), ("verifiers", &policy.verifiers)] {
        problems.each(at.field(name), agents, |problems, at, agent| known_agent(state, problems, at, agent));
    }
    problems.known::<OutOfPolicy>(at.field("out_of_policy"), policy.out_of_policy);
    if !matches!(policy.in_flight(), LeaseImpact::Finish | LeaseImpact::Cancel | LeaseImpact::Block)
        && policy.in_flight != 0
    {
        problems.add(at.field("in_flight"), "must be finish, cancel or block");
    }
    validate_permissions(problems, at.field("delegated_permissions"), &policy.delegated_permissions);
    let mut ids = HashSet::default();
    problems.each(at.field("templates"), &policy.templates, |problems, at, template| {
        let todo = template.todo.clone().unwrap_or_default();
        problems.id(at.field("id"), &template.id);
        spec::validate(state, problems, at.field("todo"), &todo);
        if !ids.insert(template.id.clone()) {
            problems.add(at.field("id"), "is given twice");
        }
        if !todo.id.is_empty() || !todo.claim.is_empty() || references(&todo).next().is_some() {
            problems.add(at.field("todo"), "is added unclaimed, so it has no id or claim and names no other todo");
        }
    });
}

/// What `wanted` would change of a frozen root intent, if anything.
pub fn escapes_root(goal: &Goal, wanted: &Goal) -> Option<Violation> {
    let frozen = goal.intent.as_ref().filter(|intent| intent.frozen)?;
    let next = wanted.intent.clone().unwrap_or_default();
    let fixed = [("frozen", next.frozen), ("root", next.root == frozen.root), ("policy", next.policy == frozen.policy)];
    let (field, what) = match fixed.iter().find(|(_, same)| !same) {
        Some((name, _)) => (format!("goal.intent.{name}"), format!("`{name}`")),
        None => {
            let lost = goal.acceptance.iter().find(|root| !root.amendable && !wanted.acceptance.contains(root))?;
            let index = wanted.acceptance.iter().position(|condition| condition.id == lost.id);
            let field = index.map_or("goal".to_owned(), |index| format!("goal.acceptance[{index}]"));
            (field, format!("the condition {}", lost.id))
        }
    };
    Some(Violation { field, problem: format!("{what} is frozen as root intent, and cannot change") })
}

/// Stores a goal that the owner has changed, under a new basis if its intent differs.
pub fn set_by_owner(tx: &mut Tx, mut goal: Goal) -> Decided<()> {
    let before = tx.goal().clone();
    if let Some(intent) = goal.intent.as_mut().filter(|intent| intent.frozen && intent.root.is_empty()) {
        intent.root = tx.frozen().map_or(&goal.objective, |frozen| &frozen.root).clone();
    }
    if let Some(escape) = escapes_root(&before, &goal) {
        let refusal = Refusal::new(Reason::RootIntent, format!("{}; a different goal needs a new id", escape.problem));
        return Err(Refusal { violations: vec![escape], ..refusal }.into());
    }
    if envelope(&goal) == envelope(&before) {
        if goal.checks != before.checks {
            requirement::work_changed(tx);
        }
        if goal != before {
            tx.put::<Goal>("", goal);
        }
        return Ok(());
    }
    let (was_frozen, redirects) =
        (tx.frozen().is_some(), (&goal.objective, &goal.acceptance) != (&before.objective, &before.acceptance));
    raise(tx, goal)?;
    if !was_frozen && tx.frozen().is_some() {
        let revision = tx.basis().revision;
        update_course(tx, GOAL, |course| course.frozen_revision = revision);
    }
    if before.basis.is_some() {
        let revision = tx.basis().revision;
        tx.log(EventKind::IntentChanged, "").saying(format!("revision {revision}"));
        if redirects {
            replan::intent_changed(tx);
        }
    }
    Ok(())
}

/// The one way in which the basis moves. Whatever was proposed or proved under the old one no longer stands.
pub fn raise(tx: &mut Tx, mut goal: Goal) -> Decided<()> {
    let revision = tx.basis().revision + 1;
    goal.basis = Some(Basis { revision, digest: sha256(&[&envelope(&goal).encode_to_vec(), &revision.to_be_bytes()]) });
    let reworded = tx
        .goal()
        .acceptance
        .iter()
        .filter(|old| !goal.acceptance.iter().any(|new| (&new.id, &new.text) == (&old.id, &old.text)));
    for id in reworded.map(|condition| condition.id.clone()).collect::<Vec<_>>() {
        tx.remove::<Coverage>(&id);
    }
    tx.put::<Goal>("", goal);
    requirement::work_changed(tx);
    amendment::basis_moved(tx)
}

pub fn check_basis(state: &State, basis: Option<&Basis>) -> Decided<()> {
    if basis != Some(state.basis()) {
        let (revision, show) = (state.basis().revision, state.suggest("amend show"));
        refuse!(NeedsRebase, "that is not the present basis, which is at revision {revision}; read `{show}`");
    }
    Ok(())
}

/// Agents are taken to know the intent as it was frozen, or as they found it when they were registered.
pub fn adopted_revision(state: &State, agent: &str) -> u64 {
    match state.frozen() {
        Some(_) => state.lane(agent).map_or(0, |lane| lane.adopted_revision).max(course(state, GOAL).frozen_revision),
        None => state.basis().revision,
    }
}

pub fn is_stale(state: &State, agent: &str) -> bool {
    adopted_revision(state, agent) < state.basis().revision
}

pub fn check_adopted(state: &State, agent: &str) -> Decided<()> {
    if is_stale(state, agent) {
        let adopt = state.suggest(format_args!("amend adopt --agent {agent}"));
        refuse!(NeedsRebase, "the goal's intent has changed since {agent} adopted it; read it, then run `{adopt}`");
    }
    Ok(())
}

/// A turn that an amendment overtook may close out its own work. To change anything else, it must adopt first.
pub fn check_result(state: &State, turn: &Turn, result: &TurnResult) -> Decided<()> {
    let is_present_rebase =
        |owed: &Arc<Obligation>| owed.kind() == ObligationKind::Rebase && owed.sequence == state.basis().revision;
    let adopts = || result.kind() == ResultKind::Answered && state.get(&turn.obligation).is_some_and(is_present_rebase);
    let reaches_further = result.kind() == ResultKind::Replanned
        || !result.todos.is_empty()
        || !result.changes.is_empty()
        || !result.citations.is_empty();
    if reaches_further && !adopts() { check_adopted(state, &turn.agent) } else { Ok(()) }
}

pub fn adopt(tx: &mut Tx, agent: &str, revision: u64) {
    if revision > adopted_revision(tx, agent) {
        tx.update::<Lane>(agent, |lane| lane.adopted_revision = revision);
        tx.log(EventKind::IntentAdopted, "").by(agent).saying(format!("revision {revision}"));
    }
    obligation::settle_subject(tx, &rebase_subject(agent));
}

fn rebase_subject(agent: &str) -> String {
    format!("rebase:{agent}")
}

/// Derived, so that a commit need not write to every agent.
pub fn rebase_owed(state: &State, agent: &str) -> Option<Arc<Obligation>> {
    let revision = state.basis().revision;
    is_stale(state, agent).then(|| {
        obligation::derive(state, format!("rebase:{agent}:{revision}"), || Obligation {
            kind: ObligationKind::Rebase.into(),
            agent: agent.to_owned(),
            subject: rebase_subject(agent),
            sequence: revision,
            reason: format!("the intent is at revision {revision}; it adopted {}", adopted_revision(state, agent)),
            ..Obligation::default()
        })
    })
}

/// The write scopes of a todo that an agent adds on its own. With none of its own, it would be restricted by nothing.
pub fn permitted_writes(state: &State, writes: Vec<String>) -> Decided<Vec<String>> {
    match state.frozen().map(|intent| &intent.permissions) {
        Some(permissions) if writes.is_empty() => Ok(permissions.clone()),
        Some(permissions) if !write_scope::within(&writes, permissions) => {
            refuse!(Forbidden, "agents may write only within {}; more needs an amendment", permissions.join(", "))
        }
        _ => Ok(writes),
    }
}
