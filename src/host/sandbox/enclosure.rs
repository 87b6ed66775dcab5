//! All that one run in the sandbox is given: its private directories, its variables and its policies.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::home::{PrivateHome, users_home};
use super::policy::Network;
use super::{
    Confinement, Policies, Policy, Sandbox, Variables, expanded, package_caches, package_settings, real_path,
    toolchains, variables,
};
use crate::host::programs;

/// Python's `multiprocessing` and every browser need it.
const SHARED_MEMORY: &str = "/dev/shm";

pub struct Enclosure {
    pub policies: Policies,
    /// Of the first process.
    pub variables: Variables,
    /// The values of the variables that were granted, or that hold the CLI's login.
    pub secrets: Vec<OsString>,
    /// The run's directory, with its `home` and its `tmp`.
    pub(super) dir: PathBuf,
    pub(super) workspace: PathBuf,
    /// The PATH that a check has, once an agent CLI has been given another.
    pub commands_path: OsString,
}

impl Confinement {
    /// `dir` is the run's own, with a `bin` and a `tmp`. `users` are the inherited variables, and `own` are those that Rota adds.
    pub fn enclose(&self, workspace: &Path, dir: &Path, users: &Variables, own: Variables) -> io::Result<Enclosure> {
        // A workspace below the top of a worktree could have been replaced with a link.
        if self.write.iter().any(|top| workspace.starts_with(top)) && real_path(workspace) != workspace {
            return Err(io::Error::other(format!("{} is reached through a symbolic link", workspace.display())));
        }
        let mut policy = Policy {
            only_hides: self.sandbox.is_none(),
            read: self.read.clone(),
            write: [self.write.as_slice(), &[workspace.to_owned()]].concat(),
            hide: self.hide.clone(),
            network: Network::Any,
        };
        let mut variables = users.clone();
        let mut secrets = Vec::new();
        if let Some(sandbox) = &self.sandbox {
            let granted = variables::named(users, &sandbox.grants.env);
            secrets.extend(granted.values().cloned());
            variables = variables::harmless(users);
            variables.extend(granted);
            sandbox.furnish(dir, &mut policy, &mut variables)?;
        }
        variables.extend(own);
        let policies = Policies { commands: policy.with_real_paths(), cli: None };
        Ok(Enclosure {
            policies,
            variables,
            secrets,
            dir: dir.to_owned(),
            workspace: workspace.to_owned(),
            commands_path: OsString::new(),
        })
    }
}

impl Sandbox {
    fn furnish(&self, dir: &Path, policy: &mut Policy, variables: &mut Variables) -> io::Result<()> {
        let readable: Vec<_> = self.grants.readable.iter().map(|path| expanded(path)).collect();
        let writable: Vec<_> = self.grants.writable.iter().map(|path| expanded(path)).collect();
        let home = PrivateHome(dir.join("home"));
        let tmp = dir.join("tmp");
        fs::create_dir(&home.0)?;
        home.link(toolchains::in_home().chain(readable.clone()).chain(writable.clone()))?;

        toolchains::name_in(variables);
        package_caches::name_in(variables, &self.caches, &writable)?;
        for (file, settings) in package_settings::all() {
            if file == package_settings::CARGO {
                // An agent may have put anything in its way, and then only its own Cargo goes without.
                let _ = package_caches::write_cargo_settings(&self.caches, &settings);
            }
            home.write(file, settings)?;
        }
        home.write(package_caches::PNPM_SETTINGS.0, package_caches::PNPM_SETTINGS.1)?;
        variables.insert("HOME".into(), home.0.clone().into());
        variables.insert("TMPDIR".into(), tmp.clone().into());
        // Java reads neither variable.
        package_caches::add_java_property(variables, "JAVA_TOOL_OPTIONS", "user.home", &home.0);
        package_caches::add_java_property(variables, "JAVA_TOOL_OPTIONS", "java.io.tmpdir", &tmp);
        write_profiles(&home.0, variables)?;

        policy.write.extend([home.0, tmp, self.caches.clone(), SHARED_MEMORY.into()]);
        policy.write.extend(writable);
        let so_far = policy.clone().with_real_paths();
        let hidden: Vec<_> = policy.hide.iter().map(|path| real_path(path)).collect();
        let is_hidden = |path: &PathBuf| hidden.iter().any(|dir| real_path(path).starts_with(dir));
        policy.read.extend(toolchains::readable(variables, &so_far).into_iter().filter(|path| !is_hidden(path)));
        policy.read.extend([programs::own()?, dir.join("bin")]);
        policy.read.extend(package_settings::harmless_cargo_files());
        policy.read.extend(readable);
        // The home directory may lie in one of the system's.
        if !policy.read.iter().chain(&policy.write).any(|path| real_path(path) == real_path(&users_home())) {
            policy.hide.push(users_home());
        }
        if rustix::process::geteuid().is_root() {
            policy.hide.extend(toolchains::SYSTEM_SECRETS.map(PathBuf::from));
        }
        policy.network = if self.grants.network { Network::Internet } else { Network::Loopback };
        if !self.grants.network {
            variables.retain(|name, _| !name.to_ascii_lowercase().as_encoded_bytes().ends_with(b"_proxy"));
        }
        Ok(())
    }
}

impl Enclosure {
    pub fn tmp(&self) -> PathBuf {
        self.dir.join("tmp")
    }

    pub(super) fn home(&self) -> PathBuf {
        self.dir.join("home")
    }
}

/// A login shell would otherwise be left with the system's PATH.
pub(super) fn write_profiles(home: &Path, variables: &Variables) -> io::Result<()> {
    let search_path = variables.get(OsStr::new("PATH")).cloned().unwrap_or_default();
    let profile = [b"export PATH=", &programs::quoted(&search_path)?[..], b"\n"].concat();
    // One that the owner has granted is a link to their own.
    let mut files = [".profile", ".zprofile"].map(|name| home.join(name)).into_iter().filter(|file| !file.is_symlink());
    files.try_for_each(|file| fs::write(file, &profile))
}
