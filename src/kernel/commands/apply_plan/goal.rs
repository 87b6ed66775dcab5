//! A plan's goal, compared with that of the last plan applied.

use foldhash::HashSet;

use super::merge_list;
use crate::kernel::input::{Path, Problems};
use crate::kernel::landing::branch;
use crate::kernel::limits::{CHECKS, OBJECTIVE_CHARS, OUTPUT_CHARS, REF_CHARS, TITLE_CHARS, VISION_CHARS};
use crate::kernel::todo::spec::known_check;
use crate::kernel::{Decided, State, Tx, budget, intent};
use crate::proto::*;

/// Returns whether the goal changed.
pub fn apply(tx: &mut Tx, problems: &mut Problems, previous: &Plan, plan: &Plan) -> Decided<bool> {
    let (current, before, after) =
        (tx.goal().clone(), previous.goal.clone().unwrap_or_default(), plan.goal.clone().unwrap_or_default());
    let [budget, budget_before, budget_after] =
        [current.budget, before.budget, after.budget].map(Option::unwrap_or_default);
    let goal = Goal {
        objective: pick(&current.objective, &before.objective, &after.objective),
        acceptance: merge_conditions(&current.acceptance, &before.acceptance, &after.acceptance),
        intent: merge_intent([&current, &before, &after].map(|goal| goal.intent.clone().unwrap_or_default())),
        budget: Some(budget::merge(budget, budget_before, budget_after)),
        state: current.state,
        automation_off: current.automation_off,
        incarnation: current.incarnation,
        created_at: current.created_at,
        basis: current.basis.clone(),
        ..after.clone()
    };
    intent::set_by_owner(tx, goal)?;
    validate(tx, problems, Path::Root("goal"), &after);
    if after.state != 0 && after.state != current.state {
        problems.add("goal.state", "is not set by a plan; use UpdateGoal");
    }
    if after.automation_off && !current.automation_off {
        problems.add("goal.automation_off", "is not set by a plan; use UpdateGoal");
    }
    Ok(current != *tx.goal())
}

/// The plan's value if the plan changed it, and otherwise the goal's, which may have been amended since.
fn pick<T: Clone + PartialEq>(current: &T, before: &T, after: &T) -> T {
    if before == after { current } else { after }.clone()
}

fn merge_conditions(current: &[Condition], before: &[Condition], after: &[Condition]) -> Vec<Condition> {
    let find = |list: &[Condition], id: &str| list.iter().find(|condition| condition.id == id).cloned();
    let new = after.iter().filter(|condition| find(current, &condition.id).is_none());
    let ids = current.iter().chain(new).map(|condition| condition.id.as_str());
    ids.filter_map(|id| pick(&find(current, id), &find(before, id), &find(after, id))).collect()
}

fn merge_intent([mut intent, before, after]: [Intent; 3]) -> Option<Intent> {
    merge_list(&mut intent.non_goals, &before.non_goals, &after.non_goals);
    merge_list(&mut intent.permissions, &before.permissions, &after.permissions);
    merge_list(&mut intent.stop_conditions, &before.stop_conditions, &after.stop_conditions);
    intent.root = pick(&intent.root, &before.root, &after.root);
    intent.policy = pick(&intent.policy, &before.policy, &after.policy);
    intent.frozen = pick(&intent.frozen, &before.frozen, &after.frozen);
    (intent != Intent::default()).then_some(intent)
}

/// Checks the plan's own values, so that a bad one is named by its place in the plan.
fn validate(state: &State, problems: &mut Problems, at: Path, goal: &Goal) {
    problems.id(at.field("id"), &goal.id);
    problems.required(at.field("objective"), &goal.objective, OBJECTIVE_CHARS);
    known_check(state, problems, at.field("check"), &goal.check);
    budget::validate(problems, at.field("budget"), &goal.budget.unwrap_or_default());

    known_check(state, problems, at.field("context_provider"), &goal.context_provider);
    intent::validate_conditions(state, problems, at.field("acceptance"), &goal.acceptance);
    goal.intent.iter().for_each(|own| intent::validate(state, problems, at.field("intent"), own));
    problems.each(at.field("reading"), &goal.reading, |problems, at, reading| {
        problems.required(at.field("ref"), &reading.r#ref, REF_CHARS);
        problems.text(at.field("note"), &reading.note, TITLE_CHARS);
    });
    branch::validate_settings(problems, at, goal);
    validate_checks(problems, at.field("checks"), goal);
    validate_policy(problems, at.field("policy"), goal.policy.unwrap_or_default());
}

fn validate_checks(problems: &mut Problems, checks: Path, goal: &Goal) {
    let mut names = HashSet::default();
    if goal.checks.len() > CHECKS {
        problems.add(checks, format_args!("has {} items; the limit is {CHECKS}", goal.checks.len()));
    }
    for (index, check) in goal.checks.iter().enumerate() {
        let at = checks.item(index);
        problems.id(at.field("name"), &check.name);
        problems.required(at.field("command"), &check.command, OUTPUT_CHARS);
        if !names.insert(&check.name) {
            problems.add(at.field("name"), "is given twice");
        }
    }
}

fn validate_policy(problems: &mut Problems, at: Path, policy: Policy) {
    if policy.vision_chars.is_some_and(|chars| chars < VISION_CHARS) {
        problems.add(at.field("vision_chars"), format_args!("must be at least {VISION_CHARS}"));
    }
    for (name, span) in [
        ("turn_timeout", policy.turn_timeout),
        ("check_timeout", policy.check_timeout),
        ("retry_delay", policy.retry_delay),
        ("claim_timeout", policy.claim_timeout),
        ("hint_retry_delay", policy.hint_retry_delay),
    ] {
        problems.span(at.field(name), span, Duration::from_millis(1));
    }
    let counts = [policy.stalled_turns, policy.todo_turns, policy.abandoned_turns, policy.replan_turns];
    for (name, count) in ["stalled_turns", "todo_turns", "abandoned_turns", "replan_turns"].into_iter().zip(counts) {
        if count == Some(0) {
            problems.add(at.field(name), "must be at least 1");
        }
    }
}
