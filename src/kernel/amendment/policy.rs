//! An amendment's class, and what the frozen policy makes of it. These checks come first, and no verifier overrides them.

use super::change;
use crate::kernel::budget::GOAL;
use crate::kernel::input::{Path, Problems};
use crate::kernel::limits::OBJECTIVE_CHARS;
use crate::kernel::vision::course;
use crate::kernel::{State, intent, session, write_scope};
use crate::proto::*;

const MOST_EVIDENCE: usize = 8;

/// The lowest class that holds all of its changes.
pub fn class_needed(amendment: &Amendment) -> AmendmentClass {
    let Amendment { acceptance, drop_acceptance, add_non_goals, drop_non_goals, .. } = amendment;
    let any = |lists: &[&Vec<String>]| lists.iter().any(|list| !list.is_empty());
    if any(&[&amendment.add_permissions, &amendment.drop_stop_conditions]) {
        AmendmentClass::Protected
    } else if !amendment.objective.is_empty()
        || !acceptance.is_empty()
        || any(&[drop_acceptance, add_non_goals, drop_non_goals])
    {
        AmendmentClass::Acceptance
    } else if !amendment.template.is_empty() || !amendment.todos.is_empty() || !amendment.dependencies.is_empty() {
        AmendmentClass::WorkGraph
    } else if !amendment.reorder.is_empty() {
        AmendmentClass::LaneRoute
    } else {
        AmendmentClass::Unspecified
    }
}

pub fn validate(state: &State, problems: &mut Problems, at: Path, amendment: &Amendment) {
    problems.known::<AmendmentClass>(at.field("class"), amendment.class);
    match class_needed(amendment) {
        AmendmentClass::Unspecified => problems.add(at, "changes nothing"),
        needed if amendment.class != 0 && amendment.class() < needed => {
            problems
                .add(at.field("class"), format_args!("is too low for its changes, which are {}", needed.short_name()));
        }
        _ => {}
    }
    let beside_template = Amendment { template: String::new(), ..amendment.clone() };
    if !amendment.template.is_empty() && class_needed(&beside_template) != AmendmentClass::Unspecified {
        problems.add(at.field("template"), "stands alone: nothing can be added to it or changed in it");
    }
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
    if evidence.iter().any(|item| session::scope(&item.r#ref).is_some()) {
        problems.add(at, "a link to a session is not evidence; cite what it led to");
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
    let (policy, class) = (of(state), amendment.class());
    if let Some(escape) = intent::escapes_root(state.goal(), &change::amended(state.goal(), amendment)) {
        return Ruling::EscapesRoot(escape);
    }
    let is_delegated = amendment.drop_stop_conditions.is_empty()
        && !policy.delegated_permissions.is_empty()
        && write_scope::within(&amendment.add_permissions, &policy.delegated_permissions);
    let uses = course(state, GOAL).template_uses.get(&amendment.template).copied().unwrap_or(0);
    // A protected change must not smuggle in one of a class that is not allowed.
    let beside = class_needed(&Amendment { add_permissions: Vec::new(), ..amendment.clone() });
    let allows = |class: AmendmentClass| class <= AmendmentClass::LaneRoute || policy.allow.contains(&class.into());
    match template(state, &amendment.template) {
        _ if class == AmendmentClass::LaneRoute => Ruling::Allowed,
        _ if !policy.proposers.is_empty() && !policy.proposers.iter().any(|allowed| allowed == proposer) => {
            Ruling::Outside(format!("{proposer} is not among those who may propose"))
        }
        Some(template) if uses >= template.capacity.max(1) => {
            Ruling::Outside(format!("the template {} is used up", template.id))
        }
        None if !allows(class) || !allows(beside) => {
            let class = if allows(class) { beside } else { class };
            Ruling::Outside(format!("the policy does not allow changes of the class {}", class.short_name()))
        }
        _ if class == AmendmentClass::Protected && !is_delegated => {
            Ruling::Outside("that authority was not delegated".into())
        }
        _ if class >= AmendmentClass::Acceptance || policy.verify_work_graph => Ruling::NeedsVerifier,
        _ => Ruling::Allowed,
    }
}
