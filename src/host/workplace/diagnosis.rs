//! Tells a check that fails because of the code from one that could not judge the code at all.

use std::path::PathBuf;

use crate::host::check::CheckRun;

pub const READ_ANOTHER_COPY: &str = "it tried to read the owner's own checkout or another worktree, which would prove \
    nothing about this commit. The plan's `setup` must install the project inside its own worktree, and the check must use that";

/// A shell's exit code for a program that it cannot find.
const NOT_FOUND: i32 = 127;

/// With any other exit code, a missing program counts only if the check ended with it.
const LAST_LINES: usize = 4;

/// What `python -m` runs tests with. Any other module that is missing may be the one that the goal is to write.
const PYTHON_TOOLS: [&str; 9] = ["pytest", "nose2", "tox", "nox", "coverage", "mypy", "ruff", "flake8", "build"];

/// Whether the output says that a file was refused which is below one of `hidden`, and below none of `own`.
pub fn was_denied(output: &str, hidden: &[PathBuf], own: &[PathBuf]) -> bool {
    let is_denial = |line: &&str| line.contains("EACCES") || line.to_lowercase().contains("permission denied");
    let names_any = |line: &str, dirs: &[PathBuf]| dirs.iter().any(|dir| line.contains(&format!("{}/", dir.display())));
    output.lines().filter(is_denial).any(|line| names_any(line, hidden) && !names_any(line, own))
}

/// Says which program the check lacks, with what to do about it.
pub fn needs_missing_program(run: &CheckRun) -> Option<String> {
    let output = &run.receipt.output;
    let searched = if run.code == Some(NOT_FOUND) { usize::MAX } else { LAST_LINES };
    let program =
        output.lines().rev().filter(|line| !line.trim().is_empty()).take(searched).find_map(missing_program)?;
    Some(format!(
        "it needs `{program:.100}`, which is not installed. Install it, or have the plan's `setup` do so, and start again. \
         If a todo is to add it, give that todo a check of its own"
    ))
}

/// A relative path is not a program to install: it is a file of the project's, which the goal may be to write.
fn missing_program(line: &str) -> Option<&str> {
    let parts: Vec<_> = line.trim().split(": ").collect();
    let name = match parts[..] {
        [.., line_number, name, "not found"] if line_number.parse::<u32>().is_ok() => name,
        [shell, name, "not found"] if shell.ends_with("sh") => name,
        [.., name, "command not found"] => name,
        [caller, name, "No such file or directory"] if caller.starts_with("make") || caller.ends_with("env") => name,
        [_, complaint] => complaint.strip_prefix("No module named ").filter(|module| PYTHON_TOOLS.contains(module))?,
        ["error", "no such command", name] => name,
        _ => return None,
    };
    let name = name.trim_matches(['\'', '`', '‘', '’']);
    (name.starts_with('/') || !name.contains('/')).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_program_is_told_from_missing_work() {
        for (line, program) in [
            ("/bin/sh: 1: jest: not found", Some("jest")),
            ("sh: jest: not found", Some("jest")),
            ("./test.sh: line 3: shellcheck: command not found", Some("shellcheck")),
            ("make: pytest: No such file or directory", Some("pytest")),
            ("/usr/bin/env: ‘node’: No such file or directory", Some("node")),
            ("/usr/bin/python3: No module named pytest", Some("pytest")),
            ("error: no such command: `nextest`", Some("nextest")),
            ("/bin/sh: 1: ./hello.sh: not found", None),
            ("/usr/bin/python3: No module named hello", None),
            ("Error: user: not found", None),
            ("cat: notes.txt: No such file or directory", None),
        ] {
            assert_eq!(missing_program(line), program, "{line}");
        }
    }
}
