//! The text of the plan.

use toml::Value;

use super::toolchain::Commands;
use crate::cli::text;
use crate::host::sandbox;

pub const DAILY_TURNS: u32 = 50;
pub const DAILY_USD: u32 = 100;

/// Without a limit for one turn, the first turns reserve nothing, so many agents could start at once and overspend.
const TURN_USD: u32 = 10;

/// A blended price: most of a coding agent's tokens are cached input, which is far cheaper than the rest.
const USD_PER_MILLION_TOKENS: u32 = 2;

const TITLE_CHARS: usize = 100;

const EXAMPLE_TODO: &str = r#"# [[todo]]
# title = "Accept trailing commas"
# body = "What to do, in full."
# writes = ["src/parser"]  # all that it may change
# after = ["first"]        # the ids of todos that come before it
"#;

pub struct Template<'a> {
    pub goal: &'a str,
    pub objective: Option<&'a str>,
    /// Set if work lands elsewhere than on `rota/GOAL`.
    pub branch: Option<&'a str>,
    pub commands: &'a Commands,
    pub is_repository: bool,
    pub hosts: Vec<&'static str>,
}

impl Template<'_> {
    pub fn render(&self) -> String {
        let sections = [self.goal(), self.landing(), budget(), self.checks(), self.agents(), self.first_todo()];
        format!("{}\n{EXAMPLE_TODO}", text::join("\n", sections))
    }

    fn goal(&self) -> String {
        let objective = self.objective.unwrap_or("Say here what the team is for.");
        let mut section = format!("[goal]\nid = {}\nobjective = {}\n", Value::from(self.goal), Value::from(objective));
        if self.commands.check.is_none() {
            section += "# ";
        }
        section += "check = \"tests\"  # a todo is done only when this passes\n";
        if self.is_repository {
            section += "# Prepares each new workspace, which has only committed files.\n";
            match &self.commands.setup {
                Some(setup) => section += &format!("setup = {}\n", Value::from(setup.as_str())),
                None => section += "# setup = \"make deps\"\n",
            }
        }
        if !self.commands.caches.is_empty() {
            let caches = Value::from(self.commands.caches.clone());
            section += &format!("caches = {caches}  # kept between runs, so that builds are incremental\n");
        }
        section
    }

    fn landing(&self) -> String {
        match self.branch {
            Some(branch) => format!("[goal.landing]\nbranch = {}\n", Value::from(branch)),
            None => String::new(),
        }
    }

    fn checks(&self) -> String {
        let mut section = "[checks]\n".to_owned();
        for missing in &self.commands.missing {
            section += &format!("# {missing}.\n");
        }
        match &self.commands.check {
            Some(check) => section + &format!("tests = {}\n", Value::from(check.as_str())),
            None => section + "# tests = \"make test\"\n",
        }
    }

    fn agents(&self) -> String {
        if self.hosts.is_empty() {
            return "# [[agent]]\n# id = \"alice\"\n# host = \"claude\"  # or command = \"./worker.sh\"\n".to_owned();
        }
        let consent =
            "# confine = false  # needed on this system, which has no sandbox: the agent gets all your rights\n";
        let consent = text::when(!sandbox::is_possible(), consent);
        let agents = self.hosts.iter().map(|name| format!("[[agent]]\nid = \"{name}\"\nhost = \"{name}\"\n{consent}"));
        let agents = text::join("\n", agents);
        format!("# Agents work side by side. For more of them, repeat one with another id.\n{agents}")
    }

    /// The todo holds the whole objective, so that it cannot be taken for a finished todo of another objective.
    fn first_todo(&self) -> String {
        let Some(objective) = self.objective else { return String::new() };
        let fits_title = objective.chars().count() <= TITLE_CHARS && !objective.contains(char::is_control);
        let objective = Value::from(objective);
        if fits_title {
            format!("[[todo]]\nid = \"first\"\ntitle = {objective}\n")
        } else {
            format!("[[todo]]\nid = \"first\"\ntitle = \"Meet the objective\"\nbody = {objective}\n")
        }
    }
}

fn budget() -> String {
    format!(
        "[goal.budget]  # for each 24 hours\n\
         turns = {DAILY_TURNS}\n\
         cost_usd = {DAILY_USD}\n\
         turn_cost_usd = {TURN_USD}  # reserved for each running turn; Claude Code stops there\n\
         usd_per_million_tokens = {USD_PER_MILLION_TOKENS}  # an estimate, for agents that report tokens but no cost\n"
    )
}
