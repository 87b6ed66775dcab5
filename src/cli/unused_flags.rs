//! Refuses a typed flag that its command would ignore.
//!
//! A value from the environment is never refused: a runner sets `ROTA_GOAL` and `ROTA_AGENT` for whatever its child runs.

use clap::ArgMatches;
use clap::parser::ValueSource;

use super::Usage;

const COMMON_FLAGS: [&str; 6] = ["json", "data", "addr", "goal", "agent", "op"];

const READS_STORE: &[&str] = &["json", "data", "addr"];
const READS_GOAL: &[&str] = &["json", "data", "addr", "goal"];
const CHANGES_GOAL: &[&str] = &["json", "data", "addr", "goal", "op"];
const READS_AS_AGENT: &[&str] = &["json", "data", "addr", "goal", "agent"];
const CHANGES_AS_AGENT: &[&str] = &COMMON_FLAGS;

/// The common flags that each command makes use of. A row's commands are joined by `|`, under the group that is named
/// first. Where a request has no field for `--agent`, `party.rs` honours it.
const USED_FLAGS: &[(&str, &str, &[&str])] = &[
    ("", "completions|guard|confine|canary|acp", &[]),
    ("", "serve", &["data"]),
    ("", "init", &["json", "goal", "data"]),
    ("", "down", &["json", "data", "goal"]),
    ("", "bench", READS_STORE),
    ("", "status|report|log|peers", READS_GOAL),
    ("", "up|apply|ui|signal", CHANGES_GOAL),
    ("", "run|sidecar|connect", READS_AS_AGENT),
    ("", "mcp", &["data", "addr", "goal", "agent"]),
    ("mcp", "hook", &["data", "addr", "goal", "agent"]),
    ("admin", "export|import|verify|compact", READS_STORE),
    ("peers", "wait|tail|attention", READS_GOAL),
    ("goal", "list", READS_STORE),
    ("goal", "show", READS_GOAL),
    ("goal", "stop|resume|close|dismiss|freeze|delete|automation|budget", CHANGES_GOAL),
    ("agent", "list", READS_GOAL),
    ("agent", "add|remove", CHANGES_GOAL),
    ("token", "list", READS_STORE),
    ("token", "revoke", &["json", "data", "addr", "op"]),
    ("token", "issue", CHANGES_AS_AGENT),
    ("todo", "list|show", READS_GOAL),
    ("todo", "recheck|refute", CHANGES_GOAL),
    ("todo", "add|edit|claim|done|block|defer|reopen|supersede|close|follow-up|rollback", CHANGES_AS_AGENT),
    ("lease", "list", READS_GOAL),
    ("lease", "revoke", CHANGES_GOAL),
    // Renewing twice does no harm, so the request has no operation id.
    ("lease", "renew", &["json", "data", "addr", "goal", "agent"]),
    ("lease", "acquire|release|transfer", CHANGES_AS_AGENT),
    ("turn", "next|show", READS_AS_AGENT),
    ("turn", "begin|record|resume|settle", CHANGES_AS_AGENT),
    ("vision", "show|evidence", READS_AS_AGENT),
    ("vision", "set|dream|approve|reject", CHANGES_AS_AGENT),
    ("gate", "list", READS_GOAL),
    ("gate", "approve|reject|defer", CHANGES_GOAL),
    ("gate", "open", CHANGES_AS_AGENT),
    ("request", "inbox", READS_AS_AGENT),
    ("request", "send|show|answer|revise|cancel", CHANGES_AS_AGENT),
    ("amend", "list", READS_GOAL),
    ("amend", "show", READS_AS_AGENT),
    ("amend", "propose|verify|commit|adopt|abort|reserve", CHANGES_AS_AGENT),
    ("session", "resolve", READS_GOAL),
    ("session", "bind", CHANGES_AS_AGENT),
    ("monitor", "add|observe", CHANGES_AS_AGENT),
    ("effect", "show", READS_GOAL),
    ("effect", "prepare|resolve", CHANGES_AS_AGENT),
    ("hint", "show", READS_AS_AGENT),
    ("hint", "ack|fail", CHANGES_AS_AGENT),
];

/// Arguments that have an effect only in some uses of their command. Clap cannot say this of a common flag, which every
/// command shares. Arguments and groups are named by their ids.
struct Dependency {
    commands: &'static [&'static str],
    arguments: &'static [&'static str],
    effective: Effective,
    message: &'static str,
}

enum Effective {
    OnlyWithOneOf(&'static [&'static str]),
    OnlyWithout(&'static str),
    Never,
}

const DEPENDENCIES: &[Dependency] = &[
    Dependency {
        commands: &["apply"],
        arguments: &["op"],
        effective: Effective::OnlyWithout("dry_run"),
        message: "--op names a change, and --dry-run makes none",
    },
    Dependency {
        commands: &["up"],
        arguments: &["listen"],
        effective: Effective::OnlyWithout("addr"),
        message: "--listen is for a daemon that `up` starts, and with --addr it starts none",
    },
    Dependency {
        commands: &["goal budget"],
        arguments: &["op"],
        effective: Effective::OnlyWithOneOf(&["BudgetFlags"]),
        message: "--op names a change, so it needs a limit to change",
    },
    Dependency {
        commands: &["amend show"],
        arguments: &["agent"],
        effective: Effective::OnlyWithout("id"),
        message: "a proposal is the same for every agent; leave out --agent or the proposal's id",
    },
    Dependency {
        commands: &["todo done"],
        arguments: &["agent"],
        effective: Effective::OnlyWithOneOf(&["epoch"]),
        message: "an agent completes a todo under its lease, so --agent needs --epoch",
    },
    Dependency {
        commands: &["turn settle", "turn record"],
        arguments: &["covers"],
        effective: Effective::OnlyWithOneOf(&["todos", "successors", "file"]),
        message: "--covers is for the todos that a result adds, so it needs --todo, --successor or --file",
    },
    Dependency {
        commands: &["sidecar"],
        arguments: &[
            "host",
            "ttl",
            "plans",
            "capability",
            "worktree",
            "no_worktree",
            "setup",
            "confine",
            "unconfined",
            "command",
        ],
        effective: Effective::OnlyWithOneOf(&["crontab"]),
        message: "a command and the flags of `rota run` say what a crontab line runs, so they need --crontab",
    },
    Dependency {
        commands: &["sidecar"],
        arguments: &["agent", "json"],
        effective: Effective::OnlyWithOneOf(&["crontab", "apply"]),
        message: "--agent and --json are about timers, so they need --crontab or --apply",
    },
    Dependency {
        commands: &["mcp hook"],
        arguments: &["ttl", "answer_within", "readable", "writable", "env", "unconfined"],
        effective: Effective::Never,
        message: "--ttl, --answer-within, --readable, --writable, --env and --unconfined are for the server, and not for its hook",
    },
];

/// What was typed on the command line, as opposed to taken from the environment or a default.
#[derive(Clone, Debug, Default)]
pub struct Typed {
    /// Such as `todo add`.
    pub command: String,
    arguments: Vec<String>,
}

impl Typed {
    pub fn of(root: &ArgMatches) -> Self {
        let mut names = Vec::new();
        let mut arguments = Vec::new();
        let mut matches = root;
        while let Some((name, inner)) = matches.subcommand() {
            names.push(name);
            arguments.extend(inner.ids().map(|id| id.to_string()).filter(|id| is_typed(inner, id)));
            matches = inner;
        }
        Self { command: names.join(" "), arguments }
    }

    pub fn has(&self, argument: &str) -> bool {
        self.arguments.iter().any(|typed| typed == argument)
    }

    pub fn ensure_all_used(&self) -> Result<(), Usage> {
        let used = used_flags(&self.command).expect("a test sees to it that every command has a row");
        if let Some(flag) = COMMON_FLAGS.iter().find(|flag| self.has(flag) && !used.contains(flag)) {
            return Err(Usage(format!("`rota {}` makes no use of --{flag}; leave it out", self.command)));
        }
        match DEPENDENCIES.iter().find(|dependency| self.breaks(dependency)) {
            Some(dependency) => Err(Usage(dependency.message.to_owned())),
            None => Ok(()),
        }
    }

    fn breaks(&self, dependency: &Dependency) -> bool {
        let has_any = |arguments: &[&str]| arguments.iter().any(|argument| self.has(argument));
        let is_effective = match dependency.effective {
            Effective::OnlyWithOneOf(needed) => has_any(needed),
            Effective::OnlyWithout(rival) => !self.has(rival),
            Effective::Never => false,
        };
        dependency.commands.contains(&self.command.as_str()) && has_any(dependency.arguments) && !is_effective
    }
}

/// An empty value counts as not given, as it does in a variable.
fn is_typed(matches: &ArgMatches, id: &str) -> bool {
    let Ok(Some(mut values)) = matches.try_get_raw(id) else { return false };
    values.any(|value| !value.is_empty()) && matches.value_source(id) == Some(ValueSource::CommandLine)
}

fn used_flags(command: &str) -> Option<&'static [&'static str]> {
    let (group, name) = command.split_once(' ').unwrap_or(("", command));
    let row = USED_FLAGS.iter().find(|row| row.0 == group && row.1.split('|').any(|listed| listed == name))?;
    Some(row.2)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Each command that can be run, with the ids of its own and its group's arguments.
    fn commands() -> BTreeMap<String, Vec<String>> {
        let ids = |command: &clap::Command| -> Vec<String> {
            let arguments = command.get_arguments().map(|argument| argument.get_id().to_string());
            arguments.chain(command.get_groups().map(|group| group.get_id().to_string())).collect()
        };
        let mut root = crate::cli::command();
        root.build();
        let mut commands = BTreeMap::new();
        for group in root.get_subcommands().filter(|group| group.get_name() != "help") {
            if !group.is_subcommand_required_set() {
                commands.insert(group.get_name().to_owned(), ids(group));
            }
            for command in group.get_subcommands().filter(|command| command.get_name() != "help") {
                assert!(!command.has_subcommands(), "the table has no place for commands below {command}");
                commands.insert(format!("{group} {command}"), [ids(group), ids(command)].concat());
            }
        }
        commands
    }

    #[test]
    fn every_command_has_exactly_one_row() {
        let mut listed = Vec::new();
        for (group, names, _) in USED_FLAGS {
            listed.extend(names.split('|').map(|name| format!("{group} {name}").trim().to_owned()));
        }
        listed.sort();
        assert_eq!(listed, commands().into_keys().collect::<Vec<_>>());
    }

    #[test]
    fn every_common_flag_is_listed() {
        let root = crate::cli::command();
        let flags: Vec<_> = root.get_arguments().map(|flag| flag.get_id().as_str()).collect();
        assert_eq!(flags, COMMON_FLAGS);
    }

    #[test]
    fn dependencies_name_arguments_that_exist() {
        let commands = commands();
        for dependency in DEPENDENCIES {
            let others = match &dependency.effective {
                Effective::OnlyWithOneOf(needed) => needed,
                Effective::OnlyWithout(rival) => std::slice::from_ref(rival),
                Effective::Never => &[],
            };
            for command in dependency.commands {
                for argument in dependency.arguments.iter().chain(others) {
                    assert!(commands[*command].iter().any(|id| id == argument), "{command} has no {argument}");
                }
            }
        }
    }
}
