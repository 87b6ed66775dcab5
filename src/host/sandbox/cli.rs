//! Gives an agent CLI its login, and the shells by which its commands lose that again.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use super::enclosure::write_profiles;
use super::home::{PrivateHome, users_path};
use super::policy::Network;
use super::{CliNeeds, Enclosure, Policy, Variables, real_path, toolchains, variables};
use crate::host::programs;

/// Agent CLIs run commands with one of these shells. They also run git, which runs what its configuration names.
const WRAPPED_PROGRAMS: [&str; 4] = ["bash", "sh", "zsh", "git"];

/// Bash runs this file first, which catches a CLI that starts it by its full path.
const BASH_HOOK: &str = "bash-hook";

/// What `rota confine` needs to put one of an agent CLI's commands in the sandbox.
#[derive(Serialize, Deserialize)]
pub struct CommandRules {
    pub policy: Policy,
    variables: Vec<(OsString, OsString)>,
}

impl CommandRules {
    /// The CLI may have added its login to its own variables, so only harmless ones are taken from those.
    pub fn variables(&self) -> Variables {
        let mut variables = variables::harmless(&env::vars_os().collect());
        variables.extend(self.variables.iter().cloned());
        variables
    }

    /// The CLI itself may be started through a script of a version manager, which must not lose the CLI's login.
    pub fn is_installed_script(&self, path: &Path) -> bool {
        let file = real_path(path);
        path.is_absolute() && file.is_file() && self.policy.may_read(&file) && !self.policy.may_write(&file)
    }
}

impl Enclosure {
    /// Makes the first process an agent CLI, with what it needs. Its commands keep what they had.
    pub fn admit_cli(&mut self, needs: &CliNeeds, users: &Variables) -> io::Result<()> {
        let installed = needs.programs.iter().flat_map(|program| toolchains::installation_of(program));
        self.policies.commands.read.extend(installed.map(|path| real_path(&path)));
        let wrappers = self.write_wrappers()?;

        let home = PrivateHome(self.dir.join("cli-home"));
        fs::create_dir(&home.0)?;
        home.link(toolchains::in_home().chain(needs.read.clone()).chain(needs.write.clone()))?;
        for usual in &needs.copied {
            if let Ok(content) = fs::read(users_path(usual)) {
                home.write(usual, content)?;
            }
        }

        let mut policy = self.policies.commands.clone();
        policy.read.extend([wrappers.clone(), self.rules_file()]);
        policy.read.extend_from_slice(&needs.read);
        policy.write.push(home.0.clone());
        policy.write.extend_from_slice(&needs.write);
        policy.network = Network::Any;
        let mut policy = policy.with_real_paths();
        let own: Vec<_> = needs.read.iter().chain(&needs.write).map(|path| real_path(path)).collect();
        policy.hide.retain(|path| !own.contains(path));
        self.policies.cli = Some(policy);

        // Commands can write the caches, and the CLI must load nothing from there.
        self.variables.remove(OsStr::new("XDG_CACHE_HOME"));
        self.variables.remove(OsStr::new("BUN_INSTALL_CACHE_DIR"));
        self.variables.remove(OsStr::new("npm_config_cache"));
        for (name, list) in programs::absolute_search_paths(&self.variables) {
            self.variables.insert(name.into(), list);
        }
        let login = variables::named(users, &needs.variables);
        self.secrets.extend(login.iter().filter(|(name, _)| names_a_secret(name)).map(|(_, value)| value.clone()));
        self.variables.extend(login);
        self.variables.insert("HOME".into(), home.0.into());
        self.variables.insert("SHELL".into(), self.shell().into());
        self.variables.insert("BASH_ENV".into(), wrappers.join(BASH_HOOK).into());
        programs::put_first_on_path(&mut self.variables, &wrappers)
    }

    /// Runs its command line under the commands' policy.
    pub fn shell(&self) -> PathBuf {
        let bash = self.dir.join("wrappers/bash");
        if bash.exists() { bash } else { self.dir.join("wrappers/sh") }
    }

    /// What the CLI may open and its commands may not.
    pub fn only_for_cli(&self) -> Vec<PathBuf> {
        let paths = self.policies.cli.iter().flat_map(|cli| cli.read.iter().chain(&cli.write));
        paths.filter(|path| !self.policies.commands.may_read(path)).cloned().collect()
    }

    fn rules_file(&self) -> PathBuf {
        self.dir.join("commands.json")
    }

    /// Gives the directory that holds them.
    fn write_wrappers(&mut self) -> io::Result<PathBuf> {
        let mut variables = self.variables.clone();
        // Otherwise `pytest` is not found, and `pip install` aims at the user's own Python.
        let venv = self.workspace.join(".venv");
        if venv.join("pyvenv.cfg").exists() {
            programs::put_first_on_path(&mut variables, &venv.join("bin"))?;
            variables.insert("VIRTUAL_ENV".into(), venv.into());
        }
        self.commands_path = self.variables.get(OsStr::new("PATH")).cloned().unwrap_or_default();
        write_profiles(&self.home(), &variables)?;
        let variables = variables.into_iter().collect();
        let commands = &self.policies.commands;
        // From inside the CLI's sandbox, a directory that holds something hidden cannot be listed.
        let read = commands.around_hidden(&commands.read);
        let write = commands.around_hidden(&commands.write);
        let rules = CommandRules { policy: Policy { read, write, ..commands.clone() }, variables };
        fs::write(self.rules_file(), serde_json::to_vec(&rules)?)?;

        let wrappers = self.dir.join("wrappers");
        fs::create_dir(&wrappers)?;
        let rota = programs::quoted(programs::own()?.as_os_str())?;
        let rules_file = programs::quoted(self.rules_file().as_os_str())?;
        for name in WRAPPED_PROGRAMS {
            let Some(program) = programs::find(name.as_ref(), &self.commands_path) else { continue };
            let program = programs::quoted(program.as_os_str())?;
            let script = [b"#!/bin/sh\nexec ", &rota[..], b" confine ", &rules_file, b" -- ", &program, b" \"$@\"\n"];
            fs::write(wrappers.join(name), script.concat())?;
            fs::set_permissions(wrappers.join(name), fs::Permissions::from_mode(0o700))?;
        }
        let hook = [
            b"if [ -n \"$BASH_EXECUTION_STRING\" ]; then exec ",
            &rota[..],
            b" confine ",
            &rules_file,
            b" -- \"$BASH\" -c \"$BASH_EXECUTION_STRING\" \"$0\" \"$@\"; fi\n",
        ];
        fs::write(wrappers.join(BASH_HOOK), hook.concat())?;
        Ok(wrappers)
    }
}

/// A login's other variables, such as a model's name, must stay readable in logs.
fn names_a_secret(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD", "_HEADERS"].iter().any(|end| name.ends_with(end))
}
