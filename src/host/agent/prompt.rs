//! What a model reads. Everything that others wrote is inside JSON, where it cannot pass for the prompt's own words.

use serde_json::Value;

use super::{Adapter, CHECK_PROGRAM};
use crate::proto::{Contract, ResultKind, json};

pub fn brief(contract: &Contract, adapter: &Adapter) -> Result<String, json::Error> {
    let mut lines = vec![
        "You are one agent in a team, taking one turn. Follow the `instruction` in your contract:".to_owned(),
        format!("\n{}\n", json::to_json(&for_model(contract.clone()))?),
        "Work in the current directory, and do not commit. Nobody is watching: to ask, report `needs_user`.".to_owned(),
    ];
    if !contract.writes.is_empty() {
        lines.push("Change only the paths in `writes`.".to_owned());
    }
    if contract.check.is_some() {
        let how = if adapter.has_sandbox { "its command".to_owned() } else { format!("exactly `{CHECK_PROGRAM}`") };
        lines.push(format!("To try the `check`, run {how}. It is run again before `completed` is accepted."));
    }
    if !contract.check_already_fails.is_empty() {
        lines.push(
            "It fails already without your work, as `checkAlreadyFails` shows, and must pass with it.".to_owned(),
        );
    }
    if contract.action().result_kinds().contains(&ResultKind::Completed) {
        lines.push(
            "`completed` needs `evidence`, such as files that you changed, and `no_followup` or `successors`.".into(),
        );
    }
    lines.push("End with your result as structured output, with only the fields that apply.\n".to_owned());
    Ok(lines.join("\n"))
}

pub fn repair(note: &str) -> String {
    format!("Your result was not accepted: {}\nPut that right, and give the whole result again.\n", Value::from(note))
}

/// Without what only the host acts on.
pub fn for_model(contract: Contract) -> Contract {
    Contract {
        user: None,
        goal: String::new(),
        turn: String::new(),
        fence: None,
        lease_ttl: None,
        check_timeout: None,
        recorded: None,
        sources: Vec::new(),
        branch: String::new(),
        submitted_commit: String::new(),
        wording: String::new(),
        ..contract
    }
}
