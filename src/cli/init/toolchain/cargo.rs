//! Rust.

use super::{Detected, Project, Recipe, require};

const MANIFEST: &str = "Cargo.toml";

pub fn detect(project: &Project) -> Detected {
    if !project.has(MANIFEST) {
        return Ok(None);
    }
    require(project, "cargo", MANIFEST)?;
    let workspace = &project.toml(MANIFEST)["workspace"];
    let mut test = "cargo test".to_owned();
    let mut enclosing = None;
    if !workspace.is_object() {
        enclosing = project.enclosing(|dir| dir.toml(MANIFEST)["workspace"].is_object());
    } else if workspace["default-members"].is_null() {
        // Without the flag, a workspace whose root is a package tests only that package.
        test += " --workspace";
    }
    if enclosing.is_some() {
        // A member builds in its workspace's `target` by default, and a cache cannot be above the plan.
        test += " --target-dir target";
    }
    // Setup downloads the dependencies, so that an agent with no network can build.
    let is_locked = enclosing.as_ref().unwrap_or(project).commits_lock("Cargo.lock", MANIFEST);
    let fetch = if is_locked { "cargo fetch --locked" } else { "cargo fetch" };
    Ok(Some(Recipe { setup: vec![fetch.into()], caches: vec!["target"], test: Some(test), ..Recipe::default() }))
}
