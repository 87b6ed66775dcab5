//! `rota init`: a first plan for the current directory.

use std::env;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use toml::Value;

use super::{Common, output, text};
use crate::host::agent::{ADAPTERS, Adapter};
use crate::host::confine;
use crate::host::worktree::in_repository;
use crate::plan::id_from_title;

/// A file, something that it must hold, and the test command that follows. The first that fits is taken.
const TEST_COMMANDS: [(&str, &str, &str); 16] = [
    ("Cargo.toml", "", "cargo test"),
    // A confined check cannot write Go's own cache.
    ("go.mod", "", r#"GOCACHE="${TMPDIR:-/tmp}/go-build" go test ./..."#),
    ("pnpm-lock.yaml", "", "pnpm test"),
    ("yarn.lock", "", "yarn test"),
    ("bun.lock", "", "bun test"),
    ("package.json", "\"test\"", "npm test"),
    ("uv.lock", "", "uv run --no-cache pytest"),
    ("pyproject.toml", "", "python3 -m pytest"),
    ("pytest.ini", "", "python3 -m pytest"),
    ("setup.py", "", "python3 -m pytest"),
    ("gradlew", "", "./gradlew test"),
    ("pom.xml", "", "mvn test"),
    ("mix.exs", "", "mix test"),
    (".rspec", "", "bundle exec rspec"),
    ("Makefile", "\ntest:", "make test"),
    ("Makefile", "\ncheck:", "make check"),
];

/// What `npm init` writes as the test script.
const NO_TESTS: &str = "no test specified";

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
    pub fn run(self, common: &Common) -> Result<()> {
        let dir = env::current_dir()?;
        let from_directory = || id_from_title(&dir.file_name().unwrap_or_default().to_string_lossy());
        let goal = common.named_goal().map_or_else(from_directory, str::to_owned);
        let check = self.check.as_deref().or_else(|| test_command(&dir));
        let hosts: Vec<_> = ADAPTERS.into_iter().filter(|adapter| adapter.is_on_path()).collect();
        let objective = self.objective.as_deref().filter(|objective| !objective.trim().is_empty());
        let plan = text::join("\n", [goal_section(&goal, objective, check, &dir), agents(&hosts), todo(objective)]);

        let path = self.output.display().to_string();
        match File::create_new(&self.output).and_then(|mut file| file.write_all(plan.as_bytes())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                bail!("{path} exists; edit it, or pass --output FILE")
            }
            written => written.with_context(|| format!("cannot write {path}"))?,
        }
        let names: Vec<_> = hosts.iter().map(|adapter| adapter.name).collect();
        if common.json {
            return output::print(serde_json::json!({"plan": path, "goal": goal, "check": check, "hosts": names}));
        }
        let none = format!("none; install {}, or give one a command", ADAPTERS.map(|it| it.name).join(" or "));
        output::print(format_args!(
            "Wrote {path}.\n  Check:  {}\n  Agents: {}\n{}, then run `rota up {} --until-idle`.",
            output::one_line(check.unwrap_or("none found, so work would be accepted unverified")),
            if names.is_empty() { none } else { names.join(", ") },
            if objective.is_some() { "Read it" } else { "Write its objective and todos" },
            shlex::try_quote(&path)?,
        ))
    }
}

fn test_command(dir: &Path) -> Option<&'static str> {
    let fits = |file: &str, needle: &str| {
        let content = fs::read(dir.join(file)).map(|bytes| format!("\n{}", String::from_utf8_lossy(&bytes)));
        content.is_ok_and(|content| content.contains(needle) && !content.contains(NO_TESTS))
    };
    TEST_COMMANDS.into_iter().find(|(file, needle, _)| fits(file, needle)).map(|(_, _, command)| command)
}

fn goal_section(id: &str, objective: Option<&str>, check: Option<&str>, dir: &Path) -> String {
    let setup = match (in_repository(dir), dir.join("package-lock.json").exists()) {
        (false, _) => "",
        // It is confined like a check, and cannot write npm's own cache.
        (true, true) => "setup = 'npm ci --cache \"${TMPDIR:-/tmp}/npm\"'  # prepares each new worktree\n",
        (true, false) => "# setup = \"make deps\"  # prepares each new worktree, which has only committed files\n",
    };
    let off = if check.is_some() { "" } else { "# " };
    format!(
        r#"[goal]
id = {}
objective = {}
{off}check = "tests"  # a todo is done only when this passes
{setup}
[goal.budget]  # for each 24 hours
turns = 50

[checks]
{off}tests = {}
"#,
        Value::from(id),
        Value::from(objective.unwrap_or("Say here what the team is for.")),
        Value::from(check.unwrap_or("make test")),
    )
}

fn agents(hosts: &[&Adapter]) -> String {
    if hosts.is_empty() {
        return "# [[agent]]\n# id = \"alice\"\n# host = \"claude\"  # or command = \"./worker.sh\"\n".to_owned();
    }
    let consent = "# confine = false  # needed on this system, which cannot confine checks: they get all your rights\n";
    let consent = text::when(!confine::is_possible(), consent);
    let agent = |Adapter { name, .. }: &Adapter| format!("[[agent]]\nid = \"{name}\"\nhost = \"{name}\"\n{consent}");
    let agents = text::join("\n", hosts.iter().map(|adapter| agent(adapter)));
    format!("# Agents work side by side. For more of them, repeat one with another id.\n{agents}")
}

/// A title is one short line, so any other objective is left to the contract, which carries it whole.
fn todo(objective: Option<&str>) -> String {
    let is_title = |text: &&str| text.chars().count() <= 100 && !text.contains(char::is_control);
    let title = objective.map(|objective| Some(objective).filter(is_title).unwrap_or("Meet the objective"));
    let first = title.map(|title| format!("[[todo]]\nid = \"first\"\ntitle = {}\n\n", Value::from(title)));
    format!(
        r#"{}# [[todo]]
# title = "Accept trailing commas"
# body = "What to do, in full."
# writes = ["src/parser"]  # all that it may change
# after = ["first"]        # the ids of todos that come before it
"#,
        first.unwrap_or_default()
    )
}
