//! Gradle and Maven. Both find some of their dependencies only while they test, so there is no setup.

use std::env;

use super::{Detected, MissingTool, Project, Recipe, require};

const GRADLE_FILES: [&str; 5] =
    ["settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle", "gradlew"];

pub fn detect(project: &Project) -> Detected {
    let gradle = gradle(project);
    if matches!(gradle, Ok(Some(_))) || !project.has("pom.xml") { gradle } else { maven(project) }
}

fn gradle(project: &Project) -> Detected {
    let Some(file) = GRADLE_FILES.into_iter().find(|name| project.has(name)) else { return Ok(None) };
    let gradle = launcher(project, "gradlew", "gradle", file)?;
    // A daemon would outlive its check. The build cache is keyed by content and covers every subproject, so builds stay
    // incremental with no `build` folder kept.
    Ok(Some(Recipe { test: Some(format!("{gradle} --no-daemon --build-cache test")), ..Recipe::default() }))
}

/// `target` is no cache: Maven leaves a deleted resource there, and the tests still find it.
fn maven(project: &Project) -> Detected {
    let maven = launcher(project, "mvnw", "mvn", "pom.xml")?;
    Ok(Some(Recipe { test: Some(format!("{maven} --batch-mode test")), ..Recipe::default() }))
}

/// The project's wrapper script if it has one, and otherwise the installed tool.
fn launcher(project: &Project, wrapper: &str, tool: &'static str, file: &'static str) -> Result<String, MissingTool> {
    if !project.has(wrapper) {
        require(project, tool, file)?;
        return Ok(tool.to_owned());
    }
    if env::var_os("JAVA_HOME").is_none_or(|home| home.is_empty()) {
        require(project, "java", file)?;
    }
    // A wrapper that was committed on Windows is not executable.
    Ok(if project.is_executable(wrapper) { format!("./{wrapper}") } else { format!("sh {wrapper}") })
}
