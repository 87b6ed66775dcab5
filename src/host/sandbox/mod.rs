//! The sandbox in which agents' commands and checks run.
//!
//! A [`Confinement`] says what the commands of one workspace may reach. For each run it makes an [`Enclosure`]: a private
//! home, the variables, and a [`Policy`] that the system enforces. An agent CLI needs its login, so it runs under a wider
//! policy, and the shell that it finds puts each command under the narrower one.

pub mod canary;
mod cli;
mod enclosure;
mod home;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod package_caches;
mod package_settings;
mod policy;
mod refusals;
#[cfg(any(test, target_os = "macos"))]
mod seatbelt;
mod toolchains;
mod variables;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use self::cli::CommandRules;
pub use self::enclosure::Enclosure;
pub use self::home::users_path;
#[cfg(target_os = "linux")]
pub use self::linux::{exec, is_possible, spawn};
#[cfg(target_os = "macos")]
pub use self::macos::{exec, is_possible, spawn};
pub use self::policy::{Policies, Policy, real_path};
pub use self::refusals::Refusals;

pub type Variables = BTreeMap<OsString, OsString>;

/// What the plan allows beyond the defaults. Each path is absolute, or starts with `~`.
#[derive(Clone, Debug, PartialEq)]
pub struct Grants {
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Names of variables.
    pub env: Vec<String>,
    pub network: bool,
}

impl Default for Grants {
    fn default() -> Self {
        Self { readable: Vec::new(), writable: Vec::new(), env: Vec::new(), network: true }
    }
}

impl Grants {
    /// A sentence for each that grants nothing on this machine.
    pub fn without_effect(&self) -> Vec<String> {
        let paths = self.readable.iter().chain(&self.writable).filter(|path| !expanded(path).exists());
        let mut problems: Vec<_> =
            paths.map(|path| format!("the plan grants {path:?}, which does not exist")).collect();
        let users = std::env::vars_os().collect();
        let unset = self.env.iter().filter(|name| variables::named(&users, std::slice::from_ref(name)).is_empty());
        problems.extend(unset.map(|name| format!("the plan grants the variable {name}, which is not set")));
        problems
    }
}

/// What an agent CLI itself needs, and its commands do not get.
#[derive(Clone, Debug, Default)]
pub struct CliNeeds {
    /// Its own programs, which commands may run too.
    pub programs: Vec<PathBuf>,
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// Files in the home directory of which it gets a copy, from the home directory.
    pub copied: Vec<PathBuf>,
    /// Names of variables. One that ends with `*` stands for all that start with the rest.
    pub variables: Vec<String>,
}

/// What the commands of one workspace may reach.
#[derive(Clone, Debug, Default)]
pub struct Confinement {
    /// With `None`, commands may do all that the user may, except open what is hidden.
    pub sandbox: Option<Sandbox>,
    /// Besides the working directory.
    pub write: Vec<PathBuf>,
    pub read: Vec<PathBuf>,
    /// No file beneath these can be opened, unless it is beneath a deeper path that is allowed.
    pub hide: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Sandbox {
    pub grants: Grants,
    /// Takes the place of the user's package caches.
    pub caches: PathBuf,
}

/// With the home directory in place of a leading `~`.
pub fn expanded(path: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| home::users_home().join(rest))
}
