//! Confines checks with Landlock. A check runs code that an agent wrote, and must not be its way out of a sandbox.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::agent::ADAPTERS;

/// As arguments, since a check is confined by being started through `rota confine`.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Confinement {
    /// All that it may change.
    #[arg(long)]
    pub write: Vec<PathBuf>,
    /// Directories in which it may open no file, unless that is beneath a deeper path in `write`.
    #[arg(long)]
    pub hide: Vec<PathBuf>,
    /// Variables that it does not inherit.
    #[arg(long)]
    pub unset: Vec<String>,
    /// Its `TMPDIR`, which it may also change.
    #[arg(long)]
    pub tmp: PathBuf,
}

impl Confinement {
    /// Hides Rota's `private` directories and the user's logins. A path in `writable` may begin with `~`.
    pub fn for_checks(writable: &[PathBuf], private: &[PathBuf], tmp: PathBuf) -> Self {
        let home = std::env::home_dir().unwrap_or_default();
        let expand = |path: &PathBuf| path.strip_prefix("~").map_or(path.clone(), |rest| home.join(rest));
        let logins =
            ADAPTERS.iter().map(|adapter| adapter.name).chain(["ssh"]).map(|name| home.join(format!(".{name}")));
        let logins = logins.chain(ADAPTERS.iter().filter_map(|adapter| (adapter.moved_login)()));
        let secrets = ADAPTERS.iter().flat_map(|adapter| adapter.secrets).chain(&["ROTA_TOKEN", "ROTA_ADDR"]);
        Self {
            write: writable.iter().map(expand).collect(),
            hide: private.iter().cloned().chain(logins).collect(),
            unset: secrets.map(|name| name.to_string()).collect(),
            tmp,
        }
    }

    /// Arguments with which this program runs `argv` confined, and lets it change its working directory too.
    pub fn wrap(&self, argv: &[OsString]) -> Vec<OsString> {
        let mut wrapped = vec!["confine".into(), "--write=.".into(), "--tmp".into(), self.tmp.clone().into()];
        wrapped.extend(self.write.iter().flat_map(|path| ["--write".into(), path.into()]));
        wrapped.extend(self.hide.iter().flat_map(|path| ["--hide".into(), path.into()]));
        wrapped.extend(self.unset.iter().map(|name| format!("--unset={name}").into()));
        wrapped.push("--".into());
        wrapped.extend_from_slice(argv);
        wrapped
    }

    /// Confines this thread and all that it starts, for good.
    pub fn enter(&self) -> Result<()> {
        system::enter(self)
    }
}

pub fn is_possible() -> bool {
    system::is_possible()
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs;
    use std::path::{Path, PathBuf};

    use anyhow::Result;
    use landlock::{
        ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
        RulesetError, Scope, path_beneath_rules,
    };
    use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};

    use super::Confinement;

    /// Linux 6.2, the first that can forbid truncating a file.
    const OLDEST: ABI = ABI::V3;
    const NEWEST: ABI = ABI::V9;

    const DEVICES: [&str; 6] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/shm", "/dev/ptmx", "/dev/pts"];

    fn ruleset() -> Result<RulesetCreated, RulesetError> {
        Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_all(OLDEST))?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::from_all(NEWEST))?
            .scope(Scope::from_all(NEWEST))?
            .create()
    }

    pub fn is_possible() -> bool {
        ruleset().is_ok()
    }

    pub fn enter(confinement: &Confinement) -> Result<()> {
        let hidden: Vec<_> = confinement.hide.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let writable = confinement.write.iter().chain([&confinement.tmp]).filter_map(|path| path.canonicalize().ok());
        let writable = writable.flat_map(|path| around(&path, &hidden)).chain(DEVICES.map(PathBuf::from));
        ruleset()?
            // Build tools list the directories above their own.
            .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
            .add_rules(path_beneath_rules(around(Path::new("/"), &hidden), AccessFs::from_read(NEWEST)))?
            .add_rules(path_beneath_rules(writable, AccessFs::from_all(NEWEST)))?
            .restrict_self()?;
        Ok(drop_capabilities()?)
    }

    /// With its other capabilities, root reads any process's variables in spite of Landlock.
    fn drop_capabilities() -> rustix::io::Result<()> {
        let for_files = CapabilitySet::CHOWN | CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER;
        let kept = capabilities(None)?.permitted & for_files;
        set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() })
    }

    /// Landlock can only allow, so this gives the largest trees under `root` that hold nothing hidden.
    fn around(root: &Path, hidden: &[PathBuf]) -> Vec<PathBuf> {
        if hidden.iter().any(|path| path == root) {
            return Vec::new();
        }
        if !hidden.iter().any(|path| path.starts_with(root)) {
            return vec![root.to_owned()];
        }
        // A rule for a link would apply to its target, which may be hidden.
        let entries = fs::read_dir(root).into_iter().flatten().flatten();
        let entries = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
        entries.flat_map(|entry| around(&entry.path(), hidden)).collect()
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn is_possible() -> bool {
        false
    }

    pub fn enter(_: &super::Confinement) -> anyhow::Result<()> {
        anyhow::bail!("only Linux can confine a check")
    }
}
