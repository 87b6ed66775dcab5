//! `rota init`: a first plan for the current directory. `docs/init.md` says what it writes for each kind of project.

mod goal_id;
mod project;
mod template;
mod toolchain;

use std::env;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use self::project::Project;
use self::template::Template;
use self::toolchain::Commands;
use super::{Common, output, text};
use crate::host::agent::ADAPTERS;
use crate::plan::id_from_title;

#[derive(clap::Args)]
pub struct Args {
    /// What the team is for. It also becomes the first todo
    objective: Option<String>,
    /// The command that proves a todo [default: this project's test command]
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// Where to write the plan. A file that exists is left alone
    #[arg(long, value_name = "FILE", default_value = "plan.toml")]
    output: PathBuf,
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<()> {
        let path = self.output.display().to_string();
        // This comes first, so that a refused command reserves no id.
        if self.output.symlink_metadata().is_ok() {
            bail!("{path} exists; edit it, or pass --output FILE");
        }
        let dir = env::current_dir()?;
        let project = Project::open(&dir)?;
        let given_check = self.check.as_deref().filter(|check| !check.trim().is_empty());
        let commands = toolchain::commands(&project, given_check);

        let directory_name = id_from_title(&dir.file_name().unwrap_or_default().to_string_lossy());
        let earlier_goals = project.goals_with_work();
        let goal = match common.named_goal() {
            Some(named) if earlier_goals.iter().any(|earlier| earlier == named) => {
                bail!("this repository has work of an earlier goal {named}; choose another id with --goal")
            }
            Some(named) => goal_id::reserve_exactly(common, named, &dir).await?,
            None => goal_id::reserve_next_free(common, &directory_name, &dir, earlier_goals).await?,
        };
        // A suffix tells goals apart in the data directory. The repository has no need of it while the plain name is free.
        let has_suffix = common.named_goal().is_none() && goal != directory_name;
        let plain_branch = format!("rota/{directory_name}");
        let uses_plain_branch = has_suffix && project.is_repository() && !project.has_branch(&plain_branch);

        let template = Template {
            goal: &goal,
            objective: self.objective.as_deref().filter(|objective| !objective.trim().is_empty()),
            branch: uses_plain_branch.then_some(&plain_branch),
            commands: &commands,
            is_repository: project.is_repository(),
            hosts: ADAPTERS.into_iter().filter(|adapter| adapter.is_installed()).map(|adapter| adapter.name).collect(),
        };
        let mut file = File::create_new(&self.output).with_context(|| format!("cannot write {path}"))?;
        file.write_all(template.render().as_bytes()).with_context(|| format!("cannot write {path}"))?;
        if common.json { output::print(as_json(&path, &template)) } else { output::print(summary(&path, &template)?) }
    }
}

fn as_json(path: &str, template: &Template) -> serde_json::Value {
    serde_json::json!({
        "plan": path,
        "goal": template.goal,
        "check": template.commands.check,
        "setup": template.commands.setup,
        "caches": template.commands.caches,
        "missing": template.commands.missing.iter().map(|missing| missing.tool).collect::<Vec<_>>(),
        "hosts": template.hosts,
    })
}

fn summary(path: &str, template: &Template) -> Result<String> {
    let Commands { setup, check, missing, .. } = template.commands;
    let mut lines = vec![format!("Wrote {path}."), format!("  Goal:   {}", output::one_line(template.goal))];
    if let Some(setup) = setup {
        lines.push(format!("  Setup:  {}", output::one_line(setup)));
    }
    let check = check.as_deref().unwrap_or("none found, so work would be accepted unverified");
    lines.push(format!("  Check:  {}", output::one_line(check)));
    if template.hosts.is_empty() {
        let names = ADAPTERS.iter().filter_map(|adapter| adapter.program_name()).collect::<Vec<_>>().join(", ");
        lines.push(format!("  Agents: none; install one of {names}, or give an agent a command"));
    } else {
        lines.push(format!("  Agents: {}", template.hosts.join(", ")));
    }
    lines.push(format!("  Budget: {} turns and ${} a day", template::DAILY_TURNS, template::DAILY_USD));
    for missing in missing {
        lines.push(format!("{missing}. Install it, delete {path}, and run `rota init` again."));
    }
    let next = if template.objective.is_some() { "Read it" } else { "Write its objective and todos" };
    lines.push(format!("{next}, then run `rota up {} --until-idle`.", shlex::try_quote(path)?));
    Ok(text::join("\n", lines))
}
