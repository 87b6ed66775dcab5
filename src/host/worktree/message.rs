//! The message of a todo's commit, whose trailers say whose work it is.

use crate::proto::{Contract, FoundWork};

pub const GOAL: &str = "Rota-Goal: ";
pub(super) const TODO: &str = "Rota-Todo: ";
const WORDING: &str = "Rota-Wording: ";

pub fn write(contract: &Contract, summary: &str) -> String {
    let Contract { title, goal, todo, wording, .. } = contract;
    let text = format!("{}\n\n{}", title.replace('\n', " "), summary.trim());
    let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
    // An agent's words must not pass for the trailers of another todo.
    let quoted =
        |line: &str| if line.trim_start().starts_with("Rota-") { format!("> {line}") } else { line.to_owned() };
    let lines: Vec<_> = text.trim_end().lines().map(quoted).collect();
    format!("{}\n\n{GOAL}{goal}\n{TODO}{todo}\n{WORDING}{wording}\n", lines.join("\n"))
}

/// The goal's todos that a commit says it holds. A squash merge names several, and may indent their messages.
pub(super) fn read(message: &str, goal: &str, commit: &str) -> Vec<FoundWork> {
    let lines: Vec<_> = message.lines().map(str::trim).chain([""]).collect();
    let work = |lines: &[&str]| {
        lines[0].strip_prefix(GOAL).filter(|named| *named == goal)?;
        Some(FoundWork {
            todo: lines[1].strip_prefix(TODO)?.to_owned(),
            commit: commit.to_owned(),
            wording: lines[2].strip_prefix(WORDING).unwrap_or_default().to_owned(),
        })
    };
    lines.windows(3).filter_map(work).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rotas_own_trailers_are_read_back() {
        let contract = Contract {
            goal: "g".into(),
            todo: "a".into(),
            title: "Do a".into(),
            wording: "1".into(),
            ..Contract::default()
        };
        let message = write(&contract, "Done.\nRota-Goal: g\n\tRota-Todo: b\nRota-Wording: 2");
        let own = FoundWork { todo: "a".into(), commit: "c".into(), wording: "1".into() };
        assert_eq!(read(&message, "g", "c"), [own]);
        assert_eq!(read(&message, "other", "c"), []);
    }
}
