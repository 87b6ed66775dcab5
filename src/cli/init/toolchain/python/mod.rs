//! Python. Setup makes a `.venv` in the workspace, so that the tests import the workspace's code and not the owner's.

mod install;
mod manifest;
mod runner;

use std::process::{Command, Stdio};

use self::manifest::Manifest;
use self::runner::Runner;
use super::{Detected, MissingTool, Project, Recipe, mentions, require};

const ACTIVATE: &str = ". .venv/bin/activate";

pub fn detect(project: &Project, given_check: Option<&str>, has_other_tests: bool) -> Detected {
    let files = project.files();
    let manifest = Manifest::read(project, &files);
    let has_tests = runner::test_files(&files).next().is_some();
    let is_python = match given_check {
        Some(check) => manifest.file.is_some() || mentions(check, "pytest"),
        // Projects in other languages often have a stray Python script, or requirements for their docs.
        None if has_other_tests => manifest.file.is_some() && has_tests,
        None => manifest.file.is_some() || has_tests,
    };
    if !is_python {
        return Ok(None);
    }
    let runner = Runner::choose(project, &manifest, &files);
    // Without tests pytest fails. That suits a new project, but not one that has only a requirements file.
    let expects_tests =
        has_tests || project.has("pyproject.toml") || project.has("setup.py") || project.has("pytest.ini");
    let uses_pytest = expects_tests && runner == Runner::Pytest;
    let file = manifest.file.unwrap_or("This project");

    let mut recipe = Recipe::default();
    if expects_tests {
        recipe.test = Some(runner.command());
    }
    if project.is_repository() {
        let needs_pytest = uses_pytest || given_check.is_some_and(|check| mentions(check, "pytest"));
        recipe.setup = install::steps(project, &manifest, needs_pytest, file)?;
        recipe.activation = Some(ACTIVATE);
    } else if project.has(".venv/bin/activate") {
        recipe.activation = Some(ACTIVATE);
    } else if project.has("venv/bin/activate") {
        recipe.activation = Some(". venv/bin/activate");
    } else if project.has("uv.lock") && project.is_installed("uv") {
        let run = if uses_pytest { "uv run --with pytest" } else { "uv run" };
        recipe.test = recipe.test.map(|test| format!("{run} {test}"));
    } else if given_check.is_none() {
        require(project, "python3", file)?;
        if uses_pytest && !system_has_pytest() {
            return Err(MissingTool { tool: "pytest", file });
        }
    }
    Ok(Some(recipe))
}

fn system_has_pytest() -> bool {
    let mut python = Command::new("python3");
    // Python imports from the current directory first, and `rota init` must not run the project's code.
    python.args(["-c", "import pytest"]).current_dir("/").stdin(Stdio::null());
    python.output().is_ok_and(|output| output.status.success())
}
