//! What is wrong with a plan, and on which line.

use std::fmt::Display;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::sections::TODO_SECTIONS;
use super::table::Value;

/// On each side of a syntax error.
const QUOTED_BYTES: usize = 30;

/// One mistake can derail the parser for the rest of the file.
pub const SYNTAX_ERRORS_SHOWN: usize = 25;

#[derive(Debug)]
pub struct Problem {
    /// In bytes from the start of the file.
    pub offset: usize,
    pub message: String,
}

impl Problem {
    pub fn at<T>(place: &toml::Spanned<T>, message: String) -> Self {
        Self { offset: place.span().start, message }
    }

    /// Quotes what stands there, with escapes, since the cause is often invisible.
    pub fn of_syntax(error: &toml::de::Error, text: &str) -> Self {
        let offset = error.span().map_or(0, |span| span.start);
        let (before, after) = text.split_at_checked(offset).unwrap_or_default();
        let (before, after) =
            (before.rsplit('\n').next().unwrap_or_default(), after.split('\n').next().unwrap_or_default());
        let start = before.ceil_char_boundary(before.len().saturating_sub(QUOTED_BYTES));
        let quote = [&before[start..], &after[..after.floor_char_boundary(QUOTED_BYTES)]].concat();
        let mut word = after.chars().take_while(|c| !c.is_ascii_whitespace() && !matches!(c, '"' | '\''));
        let cause = match word.find(|c| c.is_whitespace() && !c.is_ascii()) {
            Some(space) => format!("U+{:04X} only looks like a space; type a plain one", u32::from(space)),
            None => error.message().to_owned(),
        };
        Self { offset, message: format!("{cause}, in {quote:?}") }
    }
}

/// Every problem in a plan, one to a line, as `FILE:LINE: message`.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct PlanError(Vec<String>);

impl PlanError {
    pub(super) fn new(path: &Path, text: &str, mut problems: Vec<Problem>) -> Self {
        problems.sort_by_key(|problem| problem.offset);
        let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let describe = |Problem { offset, message }| {
            format!("{}:{}: {message}", path.display(), line_ends.partition_point(|&end| end < offset) + 1)
        };
        let mut lines: Vec<_> = problems.into_iter().map(describe).collect();
        lines.dedup();
        Self(lines)
    }

    pub(super) fn and_more(mut self, path: &Path, count: usize) -> Self {
        self.0.extend((count > 0).then(|| format!("{}: and {count} more", path.display())));
        self
    }

    pub(super) fn of_file(path: &Path, message: impl Display) -> Self {
        Self(vec![format!("{}: {message}", path.display())])
    }
}

/// Follows a path in the `Plan` message as far as the file goes. A field that the file lacks is blamed on its table.
pub fn locate(document: &DeTable<'_>, field: &str, message: &str) -> Problem {
    let field = field.strip_prefix("plan.").unwrap_or(field);
    let steps: Vec<_> = field.split(['.', '[', ']']).filter(|step| !step.is_empty()).collect();
    let Some((mut name, mut place, steps)) = section(document, &steps) else {
        return Problem { offset: 0, message: format!("{field}: {message}") };
    };
    for (number, &step) in steps.iter().enumerate() {
        if let Ok(index) = step.parse::<usize>() {
            place = place.get_ref().get(index).unwrap_or(place);
            continue;
        }
        let key = if step == "title" && name == "gate" { "question" } else { step };
        match place.get_ref().get(key) {
            Some(value) => place = value,
            // The file flattens these messages into their parents.
            None if matches!(step, "host" | "gate" | "monitor") => continue,
            None if number + 1 < steps.len() => break,
            None => {}
        }
        name = format!("{name}.{key}");
    }
    Problem::at(place, format!("{name}: {message}"))
}

/// The table in which a path starts, its name in the file, and the steps that are left.
fn section<'d, 's>(document: &'d DeTable<'d>, steps: &'s [&'s str]) -> Option<(String, &'d Value<'d>, &'s [&'s str])> {
    let list = |name: &str| document.get(name).and_then(|value| value.get_ref().as_array()).map_or(&[][..], |a| a);
    match steps {
        ["goal", "checks", index, ..] => {
            let DeValue::Table(checks) = document.get("checks")?.get_ref() else { return None };
            let (name, command) = checks.iter().nth(index.parse().ok()?)?;
            Some((format!("checks.{}", name.get_ref()), command, &[]))
        }
        ["goal", name @ ("acceptance" | "reading"), rest @ ..] => Some(((*name).into(), document.get(*name)?, rest)),
        ["agents", index, "preset", rest @ ..] => {
            let agent = list("agent").get(index.parse::<usize>().ok()?)?.get_ref();
            let (own, name) = (agent.get("vision"), agent.get("preset").and_then(|name| name.get_ref().as_str()));
            let is_own = own.zip(rest.first()).is_some_and(|(own, key)| own.get_ref().get(*key).is_some());
            match name.filter(|_| !is_own) {
                Some(name) => Some((format!("preset.{name}"), document.get("preset")?.get_ref().get(name)?, rest)),
                None => Some(("agent.vision".into(), own?, rest)),
            }
        }
        ["goal", rest @ ..] => Some(("goal".into(), document.get("goal")?, rest)),
        ["agents", index, rest @ ..] => Some(("agent".into(), list("agent").get(index.parse::<usize>().ok()?)?, rest)),
        ["todos", index, rest @ ..] => {
            let mut index: usize = index.parse().ok()?;
            for name in TODO_SECTIONS {
                match list(name).get(index) {
                    Some(table) => return Some((name.into(), table, rest)),
                    None => index -= list(name).len(),
                }
            }
            None
        }
        _ => None,
    }
}
