//! A goal's route, its requirements and an agent's vision as text.

use super::output::one_line;
use super::text::{self, Fields, section};
use crate::proto::*;

/// For `status` and `report`. A finite plan's route is its todos, which they show already.
pub fn of_goal(status: &GetStatusResponse) -> String {
    let route = status.route.clone().unwrap_or_default();
    let goal = status.goal.as_ref().map_or("", |goal| &goal.id);
    let audit = status.obligations.iter().find(|owed| owed.kind() == ObligationKind::Audit);
    let advice = text::when(
        audit.is_some() && status.outlook() == Outlook::Idle,
        format_args!("A runner tests the acceptance, or you can with `rota goal close --goal {goal}`."),
    );
    text::join(
        "\n\n",
        [
            section("Acceptance", &requirements(&status.requirements)),
            section("Route", &text::when(route.open_ended || !route.gaps.is_empty(), describe(&route))),
            section("Keeps the goal open", &text::join("\n", [text::lines(&route.keeps_open), advice])),
        ],
    )
}

pub fn describe(route: &Route) -> String {
    Fields::default()
        .add("proved", text::when(route.required > 0, format_args!("{} of {}", route.passed, route.required)))
        .each("frontier", route.frontier.as_ref().map(text::sample))
        .each("only watching", route.monitor_only_lanes.as_ref().map(text::sample))
        .each("waiting", route.deferred.as_ref().map(text::sample))
        .each("blocked", route.blockers.as_ref().map(text::sample))
        .each("resumes", route.wait.as_ref().map(|wait| one_line(&format!("{} waits until {}", wait.todo, wait.until))))
        .add("gaps", text::lines(&route.gaps))
        .each("vision", route.vision_budget.as_ref().map(budget))
        .to_string()
}

pub fn requirements(requirements: &[Requirement]) -> String {
    text::join("\n", requirements.iter().map(requirement))
}

fn requirement(requirement: &Requirement) -> String {
    let condition = requirement.condition.clone().unwrap_or_default();
    let finding = requirement.finding.clone().unwrap_or_default();
    let named = |label: &str, ids: &[String]| text::when(!ids.is_empty(), format_args!("{label} {}", ids.join(", ")));
    let facts = [
        text::words(requirement.status()),
        text::when(requirement.status() == RequirementStatus::Passed && !finding.verified, "unverified"),
        text::when(condition.optional, "optional"),
        if condition.check.is_empty() { "no check".into() } else { format!("check {}", condition.check) },
        named("planned", &requirement.planned),
        named("done", &requirement.completed),
    ];
    let headline = one_line(&format!("{}: {} ({})", condition.id, condition.text, text::join("; ", facts)));
    text::join("\n  ", [headline].into_iter().chain(text::last_lines(&finding.output)))
}

pub fn budget(budget: &VisionBudget) -> String {
    format!("{} of {}", text::grouped(budget.used.into()), text::count(budget.limit, "character"))
}

pub fn vision(vision: &Vision) -> String {
    Fields::default()
        .add("summary", vision.summary())
        .add("scope", vision.scope())
        .add("acceptance", vision.acceptance())
        .add("policy", text::words(vision.advancement_policy()))
        .add("replan trigger", vision.replan_trigger())
        .add("dreaming", vision.dreaming_policy())
        .add("last patch", vision.last_patch())
        .add("state", &vision.state)
        .add("closed by", &vision.closed_by)
        .each("path", vision.path.as_ref().map(path))
        .to_string()
}

fn path(path: &PathDelta) -> String {
    Fields::default()
        .add("outcome", text::words(path.outcome()))
        .add("assumed", &path.prior_assumption)
        .add("observed", &path.observed_reality)
        .each("retained", &path.retained)
        .each("changed", &path.changed)
        .each("stopped", &path.stopped)
        .each("unresolved", &path.unresolved_questions)
        .add("re-entry", &path.reentry_condition)
        .each("evidence", &path.evidence)
        .to_string()
}

pub fn dream(dream: &Dream) -> String {
    let approved = text::when(dream.approved, ", approved");
    let headline = one_line(&format!("{} (from {}{approved}): {}", dream.id, dream.author, dream.summary));
    text::join("\n", [headline, dream.patch.iter().map(vision).collect()])
}

pub fn reading(reading: &[Reading]) -> String {
    text::join("\n", reading.iter().map(|item| one_line(&text::join(": ", [&item.r#ref, &item.note]))))
}

pub fn guidance(guidance: &Guidance) -> String {
    Fields::default()
        .add("audit", &guidance.audit)
        .each("vision", guidance.vision.as_ref().map(vision))
        .add("requirements", requirements(&guidance.requirements))
        .each("route", guidance.route.as_ref().map(describe))
        .each("keeps it open", guidance.route.as_ref().map(|route| text::lines(&route.keeps_open)))
        .each("dream", guidance.dream.as_ref().map(dream))
        .add("reading", reading(&guidance.reading))
        .add("evidence log", &guidance.evidence_log)
        .to_string()
}
