//! JavaScript and TypeScript, with npm, pnpm, Yarn or Bun.

use serde_json::Value;

use super::{Detected, MissingTool, Project, Recipe, mentions};

const MANIFEST: &str = "package.json";

/// Part of what `npm init` writes as the test script.
const NO_TESTS: &str = "no test specified";

const USE_COREPACK: &str = r#"export PATH="$PWD/.corepack:$PATH""#;

#[derive(Clone, Copy, PartialEq)]
enum Manager {
    Pnpm,
    Yarn,
    Bun,
    Npm,
}

impl Manager {
    const ALL: [Self; 4] = [Self::Pnpm, Self::Yarn, Self::Bun, Self::Npm];

    fn program(self) -> &'static str {
        match self {
            Self::Pnpm => "pnpm",
            Self::Yarn => "yarn",
            Self::Bun => "bun",
            Self::Npm => "npm",
        }
    }

    fn lock_files(self) -> &'static [&'static str] {
        match self {
            Self::Pnpm => &["pnpm-lock.yaml"],
            Self::Yarn => &["yarn.lock"],
            Self::Bun => &["bun.lock", "bun.lockb"],
            Self::Npm => &["package-lock.json", "npm-shrinkwrap.json"],
        }
    }

    fn has_committed_lock(self, root: &Project) -> bool {
        self.lock_files().iter().any(|lock| root.commits_lock(lock, MANIFEST))
    }

    fn install_command(self, root: &Project) -> &'static str {
        let is_locked = self.has_committed_lock(root);
        match self {
            Self::Npm if is_locked => "npm ci",
            // If a todo commits a lock file later, `--no-save` keeps setup from rewriting it.
            Self::Npm => "npm install --no-save",
            Self::Pnpm if is_locked => "pnpm install --frozen-lockfile",
            Self::Pnpm => "pnpm install",
            // Only the lock files of Yarn 2 and later have this key.
            Self::Yarn if is_locked && root.text("yarn.lock").contains("__metadata:") => "yarn install --immutable",
            Self::Yarn if is_locked => "yarn install --frozen-lockfile",
            Self::Yarn => "yarn install",
            Self::Bun if is_locked => "bun install --frozen-lockfile",
            Self::Bun => "bun install",
        }
    }
}

pub fn detect(project: &Project) -> Detected {
    if !project.has(MANIFEST) {
        return Ok(None);
    }
    let package = project.json(MANIFEST);
    let has_own_lock = Manager::ALL.iter().any(|manager| manager.has_committed_lock(project));
    let enclosing = if has_own_lock { None } else { project.enclosing(is_workspace) };
    let root = enclosing.as_ref().unwrap_or(project);

    let pinned = pinned_manager(root);
    let mut manager = pinned.unwrap_or_else(|| manager_by_files(root));
    let mut recipe = Recipe::default();
    if !project.is_installed(manager.program()) {
        let corepack_provides_it = matches!(pinned, Some(Manager::Pnpm | Manager::Yarn));
        if corepack_provides_it && project.is_repository() && project.is_installed("corepack") {
            // Scripts often call the manager again, so it must be on PATH, which `corepack pnpm` would not arrange.
            let enable = format!("corepack enable --install-directory .corepack {}", manager.program());
            recipe.setup = vec!["mkdir -p .corepack".into(), enable, USE_COREPACK.into()];
            recipe.activation = Some(USE_COREPACK);
        } else if project.is_installed("npm") && npm_can_replace(manager, root, &package) {
            manager = Manager::Npm;
        } else {
            return Err(MissingTool { tool: manager.program(), file: MANIFEST });
        }
    }
    recipe.setup.push(manager.install_command(root).into());
    recipe.test = test_command(manager, project, &package);
    Ok(Some(recipe))
}

fn is_workspace(dir: &Project) -> bool {
    dir.has("pnpm-workspace.yaml") || !dir.json(MANIFEST)["workspaces"].is_null()
}

/// The one named by `"packageManager": "pnpm@10.0.0"`.
fn pinned_manager(root: &Project) -> Option<Manager> {
    let package = root.json(MANIFEST);
    let (name, _version) = package["packageManager"].as_str()?.split_once('@')?;
    Manager::ALL.into_iter().find(|manager| manager.program() == name)
}

fn manager_by_files(root: &Project) -> Manager {
    let mut candidates: Vec<_> = Manager::ALL.into_iter().filter(|manager| manager.has_committed_lock(root)).collect();
    if candidates.is_empty() {
        candidates.extend(Manager::ALL.iter().filter(|manager| manager.lock_files().iter().any(|lock| root.has(lock))));
    }
    if root.has("pnpm-workspace.yaml") {
        candidates.push(Manager::Pnpm);
    }
    let installed = candidates.iter().find(|manager| root.is_installed(manager.program()));
    installed.or(candidates.first()).copied().unwrap_or(Manager::Npm)
}

/// npm cannot stand in where Bun is the runtime, in another manager's workspace, or if a script calls that manager.
fn npm_can_replace(manager: Manager, root: &Project, package: &Value) -> bool {
    let mut scripts = package["scripts"].as_object().into_iter().flatten().filter_map(|(_, script)| script.as_str());
    manager != Manager::Bun && !is_workspace(root) && !scripts.any(|script| mentions(script, manager.program()))
}

fn test_script(package: &Value) -> Option<&str> {
    package["scripts"]["test"].as_str().filter(|script| !script.trim().is_empty() && !script.contains(NO_TESTS))
}

fn test_command(manager: Manager, project: &Project, package: &Value) -> Option<String> {
    let Some(script) = test_script(package) else {
        return test_command_without_script(manager, project).map(str::to_owned);
    };
    let command = match manager {
        // `bun test` is Bun's own runner, and ignores the script.
        Manager::Bun => "bun run test".to_owned(),
        Manager::Npm | Manager::Pnpm | Manager::Yarn => format!("{} test", manager.program()),
    };
    let watches_unless_in_ci = script.contains("react-scripts") || script.contains("craco");
    Some(if watches_unless_in_ci { format!("CI=true {command}") } else { command })
}

fn test_command_without_script(manager: Manager, project: &Project) -> Option<&'static str> {
    let members_have_tests = || {
        let is_tested_member =
            |file: &String| file.ends_with("/package.json") && test_script(&project.json(file)).is_some();
        is_workspace(project) && project.files().iter().any(is_tested_member)
    };
    match manager {
        Manager::Bun => Some("bun test"),
        Manager::Npm if members_have_tests() => Some("npm test --workspaces --if-present"),
        Manager::Pnpm if members_have_tests() => Some("pnpm --recursive test"),
        Manager::Npm | Manager::Pnpm | Manager::Yarn => None,
    }
}
