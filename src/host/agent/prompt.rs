//! What a model reads. Everything that others wrote is inside JSON, where it cannot pass for the prompt's own words.

use std::path::Path;

use serde_json::Value;

use super::CHECK_PROGRAM;
use crate::host::sandbox::Enclosure;
use crate::proto::{Contract, ResultKind, json};

pub fn brief(contract: &Contract, workspace: &Path, sandbox: Option<&Enclosure>) -> Result<String, json::Error> {
    let mut lines = vec![
        "You are one agent in a team, taking one turn. Follow the `instruction` in your contract:".to_owned(),
        format!("\n{}\n", json::to_json(&for_model(contract.clone()))?),
        format!("Your workspace is {}. Leave your work in its files, and do not commit.", shown(workspace)),
        "Run any command that you need: tests, formatters, package installs, git or a local server.".to_owned(),
        "Ten ports from $ROTA_PORT are yours. Every process that you start ends with your turn.".to_owned(),
    ];
    lines.extend(sandbox.map(describe_sandbox));
    lines.push("Nobody is watching: to ask, report `needs_user`.".to_owned());
    if !contract.writes.is_empty() {
        lines.push("Change only the paths in `writes`.".to_owned());
    }
    if contract.check.is_some() {
        lines.push(format!(
            "To try the `check`, run `{CHECK_PROGRAM}`. It is run again on a clean copy before `completed` is accepted, so \
             add a dependency with the project's own tool, which also installs it and updates the lock file."
        ));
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

fn describe_sandbox(sandbox: &Enclosure) -> String {
    let network = if sandbox.policies.commands.has_network() { "" } else { " It has no network beyond this machine." };
    format!(
        "A sandbox lets you change only the workspace and $TMPDIR, not /tmp, and hides the owner's other files and \
         variables.{network} If the work needs more, ask the owner to add the path to `readable` or `writable` in the plan, \
         or the variable to `env`."
    )
}

/// Some CLIs would take an `@` for the start of a file to attach, unless it is in a JSON string.
fn shown(path: &Path) -> Value {
    path.to_string_lossy().into()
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
