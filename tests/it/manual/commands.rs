//! Every `rota` command that the manual shows or names is one that the program takes.

use clap::Command;

use super::{pages, read, script};

/// A placeholder, and the first bytes of files.
const NOT_COMMANDS: &[&str] = &["rota COMMAND --help", "rota journal", "rota backup"];

fn program() -> Command {
    let mut program = rota::cli::command();
    program.build();
    program
}

/// The arguments of each `rota` on a line of shell.
fn invocations(line: &str) -> Vec<Vec<String>> {
    let words = shlex::split(&line.replace("cargo run --", "rota")).unwrap_or_default();
    let commands =
        words.split(|word| ["&", "&&", "|", "||", ";"].contains(&word.as_str()) || word.starts_with(['>', '<']));
    let bare = commands.map(|words| words.iter().skip_while(|word| word.contains('=')).cloned().collect::<Vec<_>>());
    bare.filter(|words| words.first().is_some_and(|program| program == "rota")).collect()
}

#[test]
fn every_command_in_an_example_parses() {
    let mut count = 0;
    for page in pages() {
        for words in script(&read(&page)).replace("\\\n", "").lines().flat_map(invocations) {
            rota::cli::command()
                .try_get_matches_from(&words)
                .unwrap_or_else(|error| panic!("{page}: {words:?}: {error}"));
            count += 1;
        }
    }
    assert!(count > 40, "only {count} commands were found");
}

/// Prose leaves arguments out or puts names in their place, so only commands and long flags are checked.
fn check_mention(mut commands: Vec<&Command>, mention: &str) -> Result<(), String> {
    let words = mention.split([' ', '\n']).map(|word| word.trim_matches(['[', ']', '(', ')', '…']));
    for word in words.take_while(|word| *word != "--") {
        let is_name = word.starts_with(|first: char| first.is_ascii_lowercase());
        if let Some(flag) = word.strip_prefix("--").and_then(|flag| flag.split('=').next()) {
            let has_flag = |command: &&Command| command.get_arguments().any(|arg| arg.get_long() == Some(flag));
            commands.iter().any(has_flag).then_some(()).ok_or(word)?;
        } else if let Some(group) = commands.first().filter(|command| is_name && command.has_subcommands()) {
            let names = word.split('|').map(|name| name.trim_end_matches('\\'));
            commands = names.map(|name| group.find_subcommand(name).ok_or(name)).collect::<Result<_, _>>()?;
        }
    }
    Ok(())
}

#[test]
fn every_command_and_flag_in_the_prose_exists() {
    let program = program();
    for page in pages() {
        let text = read(&page);
        let spans = text.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2));
        for span in spans.filter(|span| !NOT_COMMANDS.contains(span)) {
            // The page on the command line leaves `rota` out.
            let is_bare = page == "docs/cli.md"
                && span.split_once(' ').is_some_and(|(first, _)| program.find_subcommand(first).is_some());
            if let Some(mention) = span.strip_prefix("rota ").or(is_bare.then_some(span)) {
                check_mention(vec![&program], mention)
                    .unwrap_or_else(|word| panic!("{page}: `{span}`: there is no {word}"));
            }
        }
    }
}

#[test]
fn the_manual_names_every_command() {
    let manual: String = pages().iter().map(|page| read(page)).collect();
    let spans = manual.split('`').map(|span| span.trim_start_matches("rota ").split(' ').collect::<Vec<_>>());
    let spans: Vec<_> = spans.collect();
    let offers =
        |word: Option<&&str>, name: &str| word.is_some_and(|word| word.split(['|', '\\']).any(|one| one == name));
    let shown = |group: &'_ Command| -> Vec<Command> {
        group.get_subcommands().filter(|one| !one.is_hide_set() && one.get_name() != "help").cloned().collect()
    };
    for group in shown(&program()) {
        let named: Vec<_> = spans.iter().filter(|words| offers(words.first(), group.get_name())).collect();
        assert!(!named.is_empty(), "rota {group}");
        for command in shown(&group) {
            assert!(named.iter().any(|words| offers(words.get(1), command.get_name())), "rota {group} {command}");
        }
    }
}
