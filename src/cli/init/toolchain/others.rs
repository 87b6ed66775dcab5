//! Elixir, Ruby and make.

use super::{Detected, MissingTool, Project, Recipe, require};

pub fn mix(project: &Project) -> Detected {
    if !project.has("mix.exs") {
        return Ok(None);
    }
    require(project, "mix", "mix.exs")?;
    Ok(Some(Recipe { setup: vec!["mix deps.get".into()], test: Some("mix test".into()), ..Recipe::default() }))
}

pub fn rspec(project: &Project) -> Detected {
    if !project.has(".rspec") {
        return Ok(None);
    }
    if !project.has("Gemfile") {
        require(project, "rspec", ".rspec")?;
        return Ok(Some(Recipe { test: Some("rspec".into()), ..Recipe::default() }));
    }
    require(project, "bundle", "Gemfile")?;
    // A confined setup cannot write the system's gems, so any that are missing go in the workspace.
    let setup = "(bundle check || (bundle config set --local path vendor/bundle && bundle install))";
    Ok(Some(Recipe { setup: vec![setup.into()], test: Some("bundle exec rspec".into()), ..Recipe::default() }))
}

pub fn make_test(project: &Project) -> Result<Option<String>, MissingTool> {
    let Some(file) = ["GNUmakefile", "makefile", "Makefile"].into_iter().find(|name| project.has(name)) else {
        return Ok(None);
    };
    let makefile = project.text(file);
    let has_rule = |target: &&str| makefile.lines().any(|line| is_rule_for(line, target));
    let Some(target) = ["test", "check"].into_iter().find(has_rule) else { return Ok(None) };
    require(project, "make", file)?;
    Ok(Some(format!("make {target}")))
}

fn is_rule_for(line: &str, target: &str) -> bool {
    let Some((targets, rest)) = line.split_once(':') else { return false };
    let is_assignment = targets.contains('=') || rest.trim_start_matches(':').starts_with('=');
    let is_command_or_comment = line.starts_with('\t') || targets.contains('#');
    !is_assignment && !is_command_or_comment && targets.split_whitespace().any(|name| name == target)
}
