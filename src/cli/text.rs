//! Tables, labelled fields and the short forms of values. Every cell and value is made safe for its place.

use std::fmt::{self, Display};
use std::time::SystemTime;

use comfy_table::presets::NOTHING;

use super::output::one_line;
use crate::proto::resume_condition::When;
use crate::proto::{Check, Duration, Evidence, EvidenceKind, ResumeCondition, Sample, ShortName, Tally, Timestamp};

const OUTPUT_LINES: usize = 5;

/// Aligned columns under a header, or `if_empty` when there is no row.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>, if_empty: &str) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(NOTHING).set_header(header).add_rows(rows.into_iter().map(|row| row.map(|cell| one_line(&cell))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    if table.is_empty() { if_empty.to_owned() } else { table.trim_fmt() }
}

/// One record, a field to a line. Empty fields are left out, and further lines of a value are indented under it.
#[derive(Default)]
pub struct Fields(Vec<(&'static str, String)>);

impl Fields {
    pub fn add(&mut self, label: &'static str, value: impl Display) -> &mut Self {
        self.0.push((label, value.to_string()));
        self
    }

    /// An `Option`, or several values with a line each.
    pub fn each<T: Display>(&mut self, label: &'static str, values: impl IntoIterator<Item = T>) -> &mut Self {
        self.add(label, values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join("\n"))
    }

    pub fn list(&mut self, label: &'static str, items: &[String]) -> &mut Self {
        self.add(label, items.join(", "))
    }
}

impl Display for Fields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let filled = || self.0.iter().filter(|(_, value)| !value.is_empty());
        let width = filled().map(|(label, _)| label.len()).max().unwrap_or(0);
        let mut lines = Vec::new();
        for (label, value) in filled() {
            let labels = std::iter::once(*label).chain(std::iter::repeat(""));
            let line = |(label, line)| format!("{label:width$}  {line}").trim_end().to_owned();
            lines.extend(labels.zip(value.lines()).map(line));
        }
        f.write_str(&lines.join("\n"))
    }
}

/// Nothing if the body is empty.
pub fn section(title: &str, body: &str) -> String {
    when(!body.is_empty(), format_args!("{title}\n{}", indent(body)))
}

pub fn indent(text: &str) -> String {
    text.lines().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}

/// The parts that are not empty.
pub fn join<T: AsRef<str>>(separator: &str, parts: impl IntoIterator<Item = T>) -> String {
    let parts: Vec<_> = parts.into_iter().collect();
    parts.iter().map(T::as_ref).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

/// `text` if `condition` holds, and otherwise nothing.
pub fn when(condition: bool, text: impl Display) -> String {
    if condition { text.to_string() } else { String::new() }
}

/// Each of a user's texts on a line of its own.
pub fn lines(items: &[String]) -> String {
    join("\n", items.iter().map(|item| one_line(item)))
}

/// The end of what a command printed.
pub fn last_lines(output: &str) -> impl Iterator<Item = String> {
    output.lines().skip(output.lines().count().saturating_sub(OUTPUT_LINES)).map(one_line)
}

/// As `a, b and 3 more`, for `count` in all.
pub fn some_of(shown: &[String], count: impl Into<u64>) -> String {
    let more = count.into().saturating_sub(shown.len() as u64);
    shown.join(", ") + &when(more > 0, format_args!(" and {} more", grouped(more)))
}

pub fn sample(sample: &Sample) -> String {
    some_of(&sample.ids, sample.count)
}

/// An enum value in plain words; nothing if it is unspecified.
pub fn words(value: impl ShortName) -> String {
    let name = value.short_name();
    when(name != "unspecified", name.replace('_', " "))
}

/// As `1 turn` or `1,440 turns`.
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", grouped(number), when(number != 1, "s"))
}

pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A cost below a cent must not look free.
pub fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.01 { format!("${amount:.4}") } else { format!("${amount:.2}") }
}

/// Runs and delivered turns are told apart only where they differ.
pub fn tally(tally: &Tally) -> String {
    let turns = match tally.attempts {
        0 => count(tally.turns, "turn"),
        run if run == tally.turns => count(run, "turn"),
        run => format!("{} run, {} delivered", count(run, "turn"), grouped(tally.turns)),
    };
    format!("{turns}, {}, {}", count(tally.tokens, "token"), dollars(tally.cost_usd))
}

/// As it is typed: whole hours stay hours, so a window reads `24h` and not `1day`.
pub fn span(span: Duration) -> String {
    let hours = span.seconds / 3600;
    if hours > 0 && span == Duration::from_hours(hours) { format!("{hours}h") } else { span.to_string() }
}

/// As `in 4m 30s` or `2h 5m ago`.
pub fn relative(time: Timestamp) -> String {
    let millis = (time - SystemTime::now().into()).millis();
    let span = Duration::from_secs((millis.abs() + 500) / 1000).to_string();
    let span = span.split(' ').take(2).collect::<Vec<_>>().join(" ");
    if millis < 0 { format!("{span} ago") } else { format!("in {span}") }
}

pub fn moment(time: Timestamp) -> String {
    format!("{time} ({})", relative(time))
}

/// As it is typed.
pub fn condition(condition: &ResumeCondition) -> String {
    match &condition.when {
        Some(When::Todo(id)) => format!("todo:{id}"),
        Some(When::Monitor(id)) => format!("monitor:{id}"),
        Some(When::Signal(name)) => format!("signal:{name}"),
        Some(When::Time(time)) => moment(*time),
        Some(When::Delay(delay)) => delay.to_string(),
        None => String::new(),
    }
}

/// As it is typed, with what a host knows of it.
pub fn evidence(evidence: &Evidence) -> String {
    let kind = when(evidence.kind() != EvidenceKind::Url, words(evidence.kind()));
    let reference = join(":", [&kind, &evidence.r#ref]);
    one_line(&join(" ", [reference, evidence.anchor.clone(), when(evidence.attested, "(attested)")]))
}

pub fn check(check: &Check) -> String {
    join(": ", [&check.name, &check.command])
}
