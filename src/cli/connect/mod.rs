//! `rota connect`: the configuration with which an interactive host starts `rota mcp` and its hooks.

mod file;
mod json;
mod toml;

use anyhow::{Context, Result};

use self::file::File;
use super::mcp::CheckFlags;
use super::{Common, output, text};

/// By this a later run knows the hooks of an earlier one.
const HOOK_COMMAND: &str = "rota mcp hook";

#[derive(clap::Args)]
pub struct Args {
    /// The host. Its name is also the agent's, unless --agent gives one
    #[arg(ignore_case = true)]
    host: Host,
    /// Merge it into the files of the project in the current directory, keeping what is there
    #[arg(long)]
    write: bool,
    #[command(flatten)]
    checks: CheckFlags,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Host {
    Claude,
    Codex,
    Gemini,
}

/// What the host is to run.
struct Commands {
    /// The arguments of `rota`.
    server: Vec<String>,
    /// For a shell.
    hook: String,
    /// The server needs `ROTA_TOKEN` from the host's environment.
    needs_token: bool,
}

/// Gives a file's text with Rota's part in it.
type Merge = fn(&str, &Commands) -> Result<String>;

impl Host {
    fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    fn files(self) -> Vec<(&'static str, Merge)> {
        match self {
            Self::Claude => vec![(".mcp.json", json::server), (".claude/settings.json", json::hooks)],
            Self::Codex => vec![(".codex/config.toml", toml::server), (".codex/hooks.json", json::hooks)],
            Self::Gemini => vec![(".gemini/settings.json", json::gemini)],
        }
    }

    fn consent(self) -> &'static str {
        match self {
            Self::Claude => "approve the project's server",
            Self::Codex => "trust the project, and its hooks under /hooks",
            Self::Gemini => "trust the folder",
        }
    }
}

impl Args {
    pub fn run(self, common: &Common) -> Result<()> {
        let agent = Some(common.agent()?).filter(|agent| !agent.is_empty()).unwrap_or(self.host.name().to_owned());
        let commands = self.commands(common, &agent)?;
        // Every file is merged before any is written, so that a refusal changes nothing.
        let merge = |(path, merge): (&'static str, Merge)| {
            let file = if self.write { File::read(path) } else { Ok(File::empty(path)) };
            let merged = file.and_then(|file| file.edit(|text| merge(text, &commands)));
            merged.with_context(|| format!("cannot merge into {path}, so nothing was written"))
        };
        let files = self.host.files().into_iter().map(merge).collect::<Result<Vec<_>>>()?;
        for file in files.iter().filter(|file| self.write && file.is_changed()) {
            file.write().with_context(|| format!("cannot write {}", file.path))?;
        }
        output::print(if common.json { self.as_json(&files) } else { self.as_text(&files, &agent) })
    }

    /// The files are shared with the project, so they name `rota` without a path, and never a token.
    fn commands(&self, common: &Common, agent: &str) -> Result<Commands> {
        let mut seat = vec![format!("--agent={agent}")];
        seat.extend(common.named_goal().map(|goal| format!("--goal={goal}")));
        seat.extend(common.named_address().map(|address| format!("--addr={address}")));
        if common.names_data_dir() {
            let dir = common.data_dir()?;
            seat.push(format!("--data={}", dir.path().to_str().context("the data directory's path is not UTF-8")?));
        }
        // Hosts take exit code 2 for a veto, which a `rota` that cannot read these flags would give for ever.
        let hook = format!("{HOOK_COMMAND} {} || true", shlex::try_join(seat.iter().map(String::as_str))?);
        let mut server = [vec!["mcp".to_owned()], seat].concat();
        server.extend(self.checks.readable.iter().map(|path| format!("--readable={path}")));
        server.extend(self.checks.env.iter().map(|name| format!("--env={name}")));
        server.extend(self.checks.writable.iter().map(|dir| format!("--writable={dir}")));
        server.extend(self.checks.unconfined.then(|| "--unconfined".to_owned()));
        Ok(Commands { server, hook, needs_token: common.named_address().is_some() })
    }

    fn as_json(&self, files: &[File]) -> String {
        let describe = |file: &File| match self.write {
            true => serde_json::json!({"path": file.path, "changed": file.is_changed()}),
            false => serde_json::json!({"path": file.path, "text": file.text}),
        };
        serde_json::json!({"files": files.iter().map(describe).collect::<Vec<_>>()}).to_string()
    }

    fn as_text(&self, files: &[File], agent: &str) -> String {
        if !self.write {
            let shown = files.iter().map(|file| format!("# {}\n{}", file.path, file.text));
            return format!("{}\nPass --write to merge this into the project's files.", text::join("\n", shown));
        }
        let outcome = |file: &File| format!("{} {}.", if file.is_changed() { "Wrote" } else { "Kept" }, file.path);
        format!(
            "{}\nStart `{}` here, {}, and ask it to take its next Rota turn.\nThe goal needs an agent named {}.",
            text::join("\n", files.iter().map(outcome)),
            self.host.name(),
            self.host.consent(),
            output::one_line(agent),
        )
    }
}
