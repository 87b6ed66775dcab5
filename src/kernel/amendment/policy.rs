//! An amendment's class, and what the frozen policy makes of it. These checks come first, and no verifier overrides them.

use prost::Message;

use super::change;
use crate::kernel::budget::GOAL;
use crate::kernel::input::{Path, Problems};
use crate::kernel::limits::{AMENDMENT_BYTES, OBJECTIVE_CHARS};
use crate::kernel::vision::course;
use crate::kernel::{State, intent, write_scope};
use crate::proto::*;

const MOST_EVIDENCE: usize = 8;

/// The class of each kind of change in it, lowest first. The policy must allow every one.
fn classes(amendment: &Amendment) -> impl Iterator<Item = AmendmentClass> + use<> {
    let Amendment { objective, acceptance, drop_acceptance, add_non_goals, drop_non_goals, .. } = amendment;
    let any = |lists: &[&Vec<String>]| lists.iter().any(|list| !list.is_empty());
    let redirects =
        !objective.is_empty() || !acceptance.is_empty() || any(&[drop_acceptance, add_non_goals, drop_non_goals]);
    let present = [
        (AmendmentClass::LaneRoute, !amendment.reorder.is_empty()),
        (AmendmentClass::WorkGraph, !amendment.todos.is_empty() || !amendment.dependencies.is_empty()),
        (AmendmentClass::Acceptance, redirects),
        (AmendmentClass::Protected, any(&[&amendment.add_permissions, &amendment.drop_stop_conditions])),
    ];
    present.into_iter().filter_map(|(class, is_present)| is_present.then_some(class))
}

/// The lowest class that holds all of its changes.
fn class_needed(amendment: &Amendment) -> Option<AmendmentClass> {
    classes(amendment).chain((!amendment.template.is_empty()).then_some(AmendmentClass::WorkGraph)).max()
}

pub fn class_of(amendment: &Amendment) -> AmendmentClass {
    amendment.class().max(class_needed(amendment).unwrap_or_default())
}

fn validate_class(problems: &mut Problems, at: Path, amendment: &Amendment) {
    problems.known::<AmendmentClass>(at.field("class"), amendment.class);
    let Some(needed) = class_needed(amendment) else { return problems.add(at, "changes nothing") };
    if amendment.class != 0 && amendment.class() < needed {
        problems.add(at.field("class"), format_args!("is too low for its changes, which are {}", needed.short_name()));
    }
    let is_template = !amendment.template.is_empty();
    if is_template && (classes(amendment).next().is_some() || amendment.class() > needed) {
        problems.add(at.field("template"), "stands alone: nothing can be added to it or changed in it");
    }
    // Naming a todo can hold it or end its lease, and these two commit with no review.
    if (is_template || class_of(amendment) == AmendmentClass::LaneRoute) && !amendment.affected_todos.is_empty() {
        problems.add(at.field("affected_todos"), "must be empty: a template or a lane route leaves other work alone");
    }
}

pub fn validate(state: &State, problems: &mut Problems, at: Path, amendment: &Amendment) {
    if amendment.encoded_len() > AMENDMENT_BYTES {
        return problems.add(at, format_args!("has {} bytes; the limit is {AMENDMENT_BYTES}", amendment.encoded_len()));
    }
    validate_class(problems, at, amendment);
    if amendment.changed.is_empty() && amendment.stopped.is_empty() {
        problems.add(at.field("changed"), "must say in words what changes, unless `stopped` does");
    }
    for (name, statements) in [
        ("retained", &amendment.retained),
        ("changed", &amendment.changed),
        ("stopped", &amendment.stopped),
        ("affected_todos", &amendment.affected_todos),
        ("drop_acceptance", &amendment.drop_acceptance),
        ("add_non_goals", &amendment.add_non_goals),
        ("drop_non_goals", &amendment.drop_non_goals),
        ("drop_stop_conditions", &amendment.drop_stop_conditions),
    ] {
        intent::validate_statements(problems, at.field(name), statements);
    }
    validate_evidence(problems, at.field("evidence"), &amendment.evidence);
    if amendment.evidence.is_empty() {
        problems.add(at.field("evidence"), "is required");
    }
    problems.text(at.field("objective"), &amendment.objective, OBJECTIVE_CHARS);
    intent::validate_conditions(state, problems, at.field("acceptance"), &amendment.acceptance);
    intent::validate_permissions(problems, at.field("add_permissions"), &amendment.add_permissions);
    problems.each(at.field("todos"), &amendment.todos, |_, _, _| {});
    problems.each(at.field("dependencies"), &amendment.dependencies, |_, _, _| {});
    problems.each(at.field("reorder"), &amendment.reorder, |problems, at, step| {
        problems.choice::<Priority>(at.field("priority"), step.priority);
    });
}

pub fn validate_evidence(problems: &mut Problems, at: Path, evidence: &[Evidence]) {
    problems.evidence(at, evidence);
    if evidence.len() > MOST_EVIDENCE {
        problems.add(at, format_args!("has {} items; the limit is {MOST_EVIDENCE}", evidence.len()));
    }
}

pub fn of(state: &State) -> &AmendmentPolicy {
    static NONE: std::sync::LazyLock<AmendmentPolicy> = std::sync::LazyLock::new(AmendmentPolicy::default);
    state.frozen().and_then(|intent| intent.policy.as_ref()).unwrap_or(&NONE)
}

pub fn template<'a>(state: &'a State, id: &str) -> Option<&'a Template> {
    of(state).templates.iter().find(|template| template.id == id)
}

pub enum Ruling {
    Allowed,
    NeedsVerifier,
    Outside(String),
    /// Not even the owner can allow it.
    EscapesRoot(String),
}

pub fn rule(state: &State, proposer: &str, amendment: &Amendment) -> Ruling {
    let class = amendment.class();
    if let Some(escape) = intent::escapes_root(state.goal(), &change::amended(state.goal(), amendment)) {
        return Ruling::EscapesRoot(escape.problem);
    }
    if class == AmendmentClass::LaneRoute {
        return Ruling::Allowed;
    }
    match objection(state, proposer, amendment) {
        Some(why) => Ruling::Outside(why),
        None if class >= AmendmentClass::Acceptance || of(state).verify_work_graph => Ruling::NeedsVerifier,
        None => Ruling::Allowed,
    }
}

fn objection(state: &State, proposer: &str, amendment: &Amendment) -> Option<String> {
    let policy = of(state);
    if !policy.proposers.is_empty() && !policy.proposers.iter().any(|allowed| allowed == proposer) {
        return Some(format!("{proposer} is not among those who may propose"));
    }
    if let Some(Template { id, capacity, .. }) = template(state, &amendment.template) {
        let uses = course(state, GOAL).template_uses.get(id).copied().unwrap_or(0);
        return (uses >= (*capacity).max(1)).then(|| format!("the template {id} is used up"));
    }
    let is_allowed =
        |class: &AmendmentClass| *class == AmendmentClass::LaneRoute || policy.allow().any(|own| own == *class);
    if let Some(class) = [amendment.class()].into_iter().chain(classes(amendment)).find(|class| !is_allowed(class)) {
        return Some(format!("the policy does not allow changes of the class {}", class.short_name()));
    }
    let is_delegated = amendment.drop_stop_conditions.is_empty()
        && !policy.delegated_permissions.is_empty()
        && write_scope::within(&amendment.add_permissions, &policy.delegated_permissions);
    (amendment.class() == AmendmentClass::Protected && !is_delegated).then(|| "that authority was not delegated".into())
}
