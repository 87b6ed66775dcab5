//! How long a vision may be. One that is too long is refused whole, with every field that is over named.

use std::fmt::Display;

use crate::kernel::{Decided, Refusal, Violation};
use crate::proto::{AdvancementPolicy, PathDelta, Reason, ShortName, Vision};

pub const NOTE_CHARS: usize = 240;
const SUGGESTION_CHARS: usize = 120;

struct Field<'a> {
    name: String,
    text: &'a str,
    limit: usize,
}

fn fields(vision: &Vision) -> Vec<Field<'_>> {
    let own = [
        ("summary", vision.summary(), 420),
        ("scope", vision.scope(), 280),
        ("acceptance", vision.acceptance(), 420),
        ("replan_trigger", vision.replan_trigger(), NOTE_CHARS),
        ("dreaming_policy", vision.dreaming_policy(), NOTE_CHARS),
        ("last_patch", vision.last_patch(), NOTE_CHARS),
        ("closed_by", &vision.closed_by, NOTE_CHARS),
    ];
    let of_path = vision.path.iter().flat_map(|path| {
        [
            ("path.prior_assumption", path.prior_assumption.as_str(), 220),
            ("path.observed_reality", &path.observed_reality, 220),
            ("path.reentry_condition", &path.reentry_condition, 180),
        ]
    });
    let scalars =
        own.into_iter().chain(of_path).map(|(name, text, limit)| Field { name: name.to_owned(), text, limit });
    let items = vision.path.iter().flat_map(lists).flat_map(|(name, items, most, limit)| {
        let items = items.iter().take(most).enumerate();
        items.map(move |(index, text)| Field { name: format!("{name}[{index}]"), text, limit })
    });
    scalars.chain(items).collect()
}

/// Each list, with how many items it may have and how long each may be.
fn lists(path: &PathDelta) -> [(&'static str, &[String], usize, usize); 5] {
    [
        ("path.retained", &path.retained, 3, 120),
        ("path.changed", &path.changed, 3, 120),
        ("path.stopped", &path.stopped, 3, 120),
        ("path.unresolved_questions", &path.unresolved_questions, 2, 140),
        ("path.evidence", &path.evidence, 4, 140),
    ]
}

/// In Unicode scalar values.
pub fn used(vision: &Vision) -> usize {
    let policy = Some(vision.advancement_policy()).filter(|policy| *policy != AdvancementPolicy::Unspecified);
    let text: usize = fields(vision).iter().map(|field| field.text.chars().count()).sum();
    text + policy.map_or(0, |policy| policy.short_name().len())
}

pub fn check(at: impl Display, vision: &Vision, total_limit: usize) -> Decided<()> {
    let (mut counts, mut violations) = (Vec::new(), Vec::new());
    let mut over = |name: &str, count: usize, unit: &str, limit: usize, advice: String| {
        counts.push(format!("{name} has {count} {unit} (limit {limit})"));
        let problem = format!("has {count} {unit}; the limit is {limit}. {advice}");
        violations.push(Violation { field: format!("{at}.{name}"), problem });
    };
    for Field { name, text, limit } in fields(vision) {
        if text.chars().count() > limit {
            over(&name, text.chars().count(), "characters", limit, format!("Consider: {}", shorter(text, limit)));
        }
    }
    for (name, items, most, _) in vision.path.iter().flat_map(lists).filter(|list| list.1.len() > list.2) {
        over(name, items.len(), "items", most, "Keep those that matter most".into());
    }
    if used(vision) > total_limit {
        over("total", used(vision), "characters", total_limit, "Put the reasoning in evidence, and cite it".into());
    }
    if violations.is_empty() {
        return Ok(());
    }
    let message = format!("the vision is over budget, and nothing was written: {}", counts.join("; "));
    Err(Refusal { violations, ..Refusal::new(Reason::VisionBudgetExceeded, message) }.into())
}

/// The first sentence, or else as many of the first words as fit.
fn shorter(text: &str, limit: usize) -> &str {
    let text = text.trim_start();
    let end = text.char_indices().nth(limit.min(SUGGESTION_CHARS)).map_or(text.len(), |(at, _)| at);
    let start = &text[..end];
    let sentence = start.find(". ").map(|at| at + 1);
    &start[..sentence.or_else(|| start.rfind(char::is_whitespace)).unwrap_or(end)]
}
