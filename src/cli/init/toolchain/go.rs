//! Go. Its build cache is outside the workspace and keyed by content, so the plan names none.

use super::{Detected, Project, Recipe, require};

pub fn detect(project: &Project) -> Detected {
    let Some(manifest) = ["go.work", "go.mod"].into_iter().find(|name| project.has(name)) else { return Ok(None) };
    require(project, "go", manifest)?;
    // In a workspace `./...` covers one module at most.
    let test = if manifest == "go.work" { "go test $(go list -m -f '{{.Path}}/...')" } else { "go test ./..." };
    let mut recipe = Recipe { test: Some(test.into()), ..Recipe::default() };
    if !project.has("vendor/modules.txt") {
        recipe.setup.push("go mod download".into());
    }
    Ok(Some(recipe))
}
