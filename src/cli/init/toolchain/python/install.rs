//! The commands that make a workspace's `.venv`, with uv, Poetry or pip.

use serde_json::Value;

use super::ACTIVATE;
use super::manifest::{Manifest, lists_for_tests};
use crate::cli::init::project::Project;
use crate::cli::init::toolchain::{MissingTool, mentions, quoted, require};

const MAKE_VENV: &str = "python3 -m venv .venv";
const PIP_INSTALL: &str = ".venv/bin/python -m pip install";

pub fn steps(
    project: &Project,
    manifest: &Manifest,
    needs_pytest: bool,
    file: &'static str,
) -> Result<Vec<String>, MissingTool> {
    let has_uv = project.is_installed("uv");
    let uv_can_sync = manifest.pyproject["project"].is_object() || is_uv_workspace(project);
    if has_uv && uv_can_sync {
        let enclosing = project.enclosing(is_uv_workspace);
        if enclosing.is_some() || project.has("uv.lock") || manifest.pyproject["tool"]["uv"].is_object() {
            return Ok(with_uv(project, enclosing.as_ref(), manifest, needs_pytest));
        }
    }
    // pip would ignore these sources, and install whatever has the same name in the public index.
    if !has_uv && manifest.pyproject["tool"]["uv"]["sources"].is_object() {
        return Err(MissingTool { tool: "uv", file });
    }
    require(project, "python3", file)?;
    let poetry = &manifest.pyproject["tool"]["poetry"];
    if poetry.is_object() || project.has("poetry.lock") {
        if project.is_installed("poetry") {
            return Ok(with_poetry(manifest, needs_pytest));
        }
        let only_poetry_has_dependencies = !manifest.is_package && poetry["dependencies"].is_object();
        if only_poetry_has_dependencies || !poetry["source"].is_null() {
            return Err(MissingTool { tool: "poetry", file });
        }
    }
    Ok(with_pip(manifest, needs_pytest))
}

fn is_uv_workspace(dir: &Project) -> bool {
    dir.toml("pyproject.toml")["tool"]["uv"]["workspace"].is_object()
}

fn with_uv(project: &Project, enclosing: Option<&Project>, manifest: &Manifest, needs_pytest: bool) -> Vec<String> {
    let mut sync = "uv sync".to_owned();
    if enclosing.is_some() {
        // A member's environment is at the top of its workspace by default.
        sync.insert_str(0, r#"UV_PROJECT_ENVIRONMENT="$PWD/.venv" "#);
    }
    if enclosing.unwrap_or(project).commits_lock("uv.lock", "pyproject.toml") {
        sync += " --frozen";
    }
    if is_uv_workspace(project) {
        sync += " --all-packages";
    }
    sync += &flags("--extra", &manifest.test_extras);
    sync += &flags("--group", &manifest.test_groups);
    let mut steps = vec![sync];
    if needs_pytest && !declares_pytest(manifest) {
        steps.push("uv pip install --python .venv pytest".to_owned());
    }
    steps
}

fn with_poetry(manifest: &Manifest, needs_pytest: bool) -> Vec<String> {
    let mut install = "poetry install --no-interaction".to_owned();
    install += &flags("--extras", &manifest.test_extras);
    install += &flags("--extras", &lists_for_tests(&manifest.pyproject["tool"]["poetry"]["extras"]));
    install += &flags("--with", &lists_for_tests(&manifest.pyproject["tool"]["poetry"]["group"]));
    // Poetry installs into the active environment, whatever the user's settings say.
    let mut steps = vec![MAKE_VENV.to_owned(), ACTIVATE.to_owned(), install];
    if needs_pytest {
        // This changes nothing if Poetry has installed it.
        steps.push(format!("{PIP_INSTALL} pytest"));
    }
    steps
}

fn with_pip(manifest: &Manifest, needs_pytest: bool) -> Vec<String> {
    let mut steps = vec![MAKE_VENV.to_owned()];
    let mut arguments = String::new();
    if manifest.is_package {
        let extras = manifest.test_extras.join(",");
        let package = if extras.is_empty() { ".".to_owned() } else { format!(".[{extras}]") };
        arguments += &format!(" -e {}", quoted(&package));
    } else if let Some(export) = export_dependencies(manifest) {
        steps.push(export);
        arguments += " -r .venv/requirements.txt";
    }
    if !manifest.test_groups.is_empty() {
        // Older versions of pip have no `--group`.
        steps.push(format!("{PIP_INSTALL} 'pip>=25.1'"));
        arguments += &flags("--group", &manifest.test_groups);
    }
    arguments += &flags("-r", &manifest.requirements_files);
    if arguments.is_empty() {
        // A project that declares no dependencies relies on whatever the system has.
        steps[0] += " --system-site-packages";
    }
    for name in poetry_test_packages(&manifest.pyproject["tool"]["poetry"]) {
        arguments += &format!(" {}", quoted(&name));
    }
    if needs_pytest && !arguments.split(' ').any(|argument| argument == "pytest") {
        arguments += " pytest";
    }
    if !arguments.is_empty() {
        steps.push(format!("{PIP_INSTALL}{arguments}"));
    }
    steps
}

/// pip cannot install the dependencies of a `[project]` without the project. This command lists them each time that
/// setup runs, so that the plan holds no copy to go stale.
fn export_dependencies(manifest: &Manifest) -> Option<String> {
    let mut lists = Vec::new();
    if manifest.pyproject["project"]["dependencies"].is_array() {
        lists.push(r#"*p["dependencies"]"#.to_owned());
    }
    for extra in &manifest.test_extras {
        if manifest.pyproject["project"]["optional-dependencies"][extra].is_array() {
            lists.push(format!(r#"*p["optional-dependencies"][{}]"#, Value::from(extra.as_str())));
        }
    }
    if lists.is_empty() {
        return None;
    }
    let read = r#"import tomllib; p = tomllib.load(open("pyproject.toml", "rb"))["project"]"#;
    let program = format!("{read}; print({}, sep=chr(10))", lists.join(", "));
    Some(format!(".venv/bin/python -c {} >.venv/requirements.txt", quoted(&program)))
}

/// pip does not read Poetry's groups, so their packages are named, without versions. Those that come from a path or a
/// repository are left out.
fn poetry_test_packages(poetry: &Value) -> Vec<String> {
    let mut tables = vec![&poetry["dev-dependencies"]];
    for group in lists_for_tests(&poetry["group"]) {
        tables.push(&poetry["group"][group]["dependencies"]);
    }
    let packages = tables.into_iter().filter_map(Value::as_object).flatten();
    let from_index = packages.filter(|(_, source)| source.is_string() || source["version"].is_string());
    from_index.map(|(name, _)| name.clone()).collect()
}

/// Whether `uv sync` installs pytest, given the manifest's test extras and groups.
fn declares_pytest(manifest: &Manifest) -> bool {
    let pyproject = &manifest.pyproject;
    let lists = [
        &pyproject["project"]["dependencies"],
        &pyproject["project"]["optional-dependencies"],
        &pyproject["dependency-groups"],
        &pyproject["tool"]["uv"]["dev-dependencies"],
    ];
    lists.iter().any(|list| mentions(&list.to_string(), "pytest"))
}

fn flags(flag: &str, values: &[String]) -> String {
    values.iter().map(|value| format!(" {flag} {}", quoted(value))).collect()
}
