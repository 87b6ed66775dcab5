//! Where a CLI keeps its login and its settings. The CLI itself gets those, and its commands do not.

use std::ffi::OsString;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, io};

use super::{ADAPTERS, AgentCli};
use crate::host::programs;
use crate::host::sandbox::{CliNeeds, expanded, users_path};

/// For a CLI that can use any provider.
pub const PROVIDERS_VARIABLES: &str = "ANTHROPIC_* OPENAI_* AZURE_OPENAI_* GEMINI_API_KEY GOOGLE_API_KEY \
    GOOGLE_GENERATIVE_AI_API_KEY OPENROUTER_* GROQ_* MISTRAL_* DEEPSEEK_* XAI_* DASHSCOPE_* MOONSHOT_* OLLAMA_* \
    TOGETHER_API_KEY FIREWORKS_API_KEY CEREBRAS_API_KEY";

/// A proxy's address may hold a password, which the CLI needs to reach its provider.
const PROXY_VARIABLES: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy";

pub struct Login {
    /// From the home directory.
    pub dirs: &'static [&'static str],
    /// The variable that moves the first of those, and the rest of the path after its value.
    pub moved_by: Option<(&'static str, &'static str)>,
    /// Lists of names, where a `*` at the end stands for anything.
    pub variables: &'static [&'static str],
    /// Adds what only some of its set-ups need.
    pub add_needs: fn(&mut CliNeeds),
}

impl Login {
    pub const NONE: Self = Self { dirs: &[], moved_by: None, variables: &[], add_needs: |_| {} };

    /// The first is where its settings are.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        let moved = self.moved_by.and_then(|(variable, rest)| Some(PathBuf::from(env::var_os(variable)?).join(rest)));
        let usual = self.dirs.iter().skip(usize::from(moved.is_some())).map(users_path);
        moved.into_iter().chain(usual)
    }

    pub fn settings_dir(&self) -> PathBuf {
        self.paths().next().unwrap_or_default()
    }

    /// Fills `dir` with links to the user's own files, apart from those that `is_left_out` names.
    pub fn mirror(&self, dir: &Path, is_left_out: impl Fn(&str) -> bool) -> io::Result<()> {
        fs::create_dir_all(dir)?;
        for entry in fs::read_dir(self.settings_dir()).into_iter().flatten().flatten() {
            let link = dir.join(entry.file_name());
            if !is_left_out(&entry.file_name().to_string_lossy()) && link.symlink_metadata().is_err() {
                symlink(entry.path(), link)?;
            }
        }
        Ok(())
    }
}

/// These stay hidden even if the workspace or a granted path is above them.
pub fn all_logins() -> impl Iterator<Item = PathBuf> {
    let usual = ADAPTERS.iter().flat_map(|adapter| adapter.login.dirs).chain(&[".claude.json", ".ssh"]).map(users_path);
    usual.chain(ADAPTERS.iter().flat_map(|adapter| adapter.login.paths()))
}

impl AgentCli {
    /// What it needs to run `command`, whose first word is a full path.
    pub fn needs(&self, command: &[OsString], scratch: &Path) -> io::Result<CliNeeds> {
        let login = &self.adapter.login;
        let names = login.variables.iter().chain(&[PROXY_VARIABLES]).flat_map(|list| list.split_whitespace());
        let mut needs = CliNeeds {
            programs: Vec::new(),
            read: Vec::new(),
            write: login.paths().chain(self.host_paths.iter().map(|path| expanded(path))).collect(),
            copied: Vec::new(),
            variables: names.map(str::to_owned).chain(self.host_env.clone()).collect(),
        };
        // Only what exists can be granted.
        for dir in login.paths() {
            DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
        }
        needs.write.push(scratch.to_owned());
        let words = words_of(command);
        needs.programs.extend(command.iter().take(1).map(PathBuf::from));
        needs.programs.extend(words.first().and_then(|name| programs::find(name.as_ref(), &programs::search_path())));
        // The owner's arguments may name a script, a policy or a list of MCP servers.
        let values = words.iter().map(|word| Path::new(word.split_once('=').map_or(word.as_str(), |(_, value)| value)));
        needs.read.extend(values.filter(|path| path.is_absolute() && path.is_file()).map(Path::to_owned));
        (login.add_needs)(&mut needs);
        Ok(needs)
    }
}

/// For `sh -c SCRIPT`, the script's words.
fn words_of(command: &[OsString]) -> Vec<String> {
    let words: Vec<_> = command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    match &words[..] {
        [shell, flag, .., script] if shell.ends_with("sh") && flag == "-c" => shlex::split(script).unwrap_or_default(),
        _ => words,
    }
}

/// The login to Google Cloud, for a CLI that uses Vertex AI.
pub fn add_google_cloud(needs: &mut CliNeeds) {
    needs.variables.extend(["GOOGLE_*", "GCLOUD_*", "CLOUD_ML_REGION", "VERTEX_*"].map(str::to_owned));
    needs.read.push(users_path(".config/gcloud"));
    needs.read.extend(env::var_os("GOOGLE_APPLICATION_CREDENTIALS").map(PathBuf::from));
}
