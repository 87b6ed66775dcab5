//! Confines checks with Landlock. A check runs code that an agent wrote, and must not be its way out of a sandbox.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::agent::ADAPTERS;
use super::package_caches;

/// As arguments, since a check is confined by being started through `rota confine`.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Confinement {
    /// All that it may change.
    #[arg(long)]
    pub write: Vec<PathBuf>,
    /// It may change all that the user may, and only `hide` applies.
    #[arg(long)]
    pub write_anywhere: bool,
    /// Directories in which it may open no file, unless that is beneath a deeper path in `write` or `read`.
    #[arg(long)]
    pub hide: Vec<PathBuf>,
    #[arg(long)]
    pub read: Vec<PathBuf>,
    /// Variables that it does not inherit.
    #[arg(long)]
    pub unset: Vec<String>,
    /// Variables that it gets, each as its name and then its value.
    #[arg(long, num_args = 2, allow_hyphen_values = true)]
    pub set: Vec<OsString>,
    /// Where its package caches are, and the variables that say so. They are in `write` and `set` too.
    #[arg(skip)]
    pub package_caches: Option<PathBuf>,
    #[arg(skip)]
    pub package_variables: Vec<(&'static str, OsString)>,
}

impl Confinement {
    /// Hides Rota's `private` directories and the user's logins, and puts package caches under `caches`. A path in
    /// `writable` may begin with `~`.
    pub fn for_checks(writable: &[PathBuf], private: &[PathBuf], caches: &Path) -> io::Result<Self> {
        let home = std::env::home_dir().unwrap_or_default();
        let logins =
            ADAPTERS.iter().map(|adapter| adapter.name).chain(["ssh"]).map(|name| home.join(format!(".{name}")));
        let logins = logins.chain(ADAPTERS.iter().filter_map(|adapter| (adapter.moved_login)()));
        let secrets = ADAPTERS.iter().flat_map(|adapter| adapter.secrets).chain(&["ROTA_TOKEN", "ROTA_ADDR"]);
        let mut write = expanded(writable);
        let variables = package_caches::variables(caches, &write)?;
        write.push(caches.to_owned());
        Ok(Self {
            write,
            hide: private.iter().cloned().chain(logins).collect(),
            unset: secrets.map(|name| name.to_string()).collect(),
            set: variables.iter().flat_map(|(name, value)| [name.into(), value.clone()]).collect(),
            package_caches: Some(caches.to_owned()),
            package_variables: variables,
            ..Self::default()
        })
    }

    /// One that forbids nothing until something is hidden.
    pub fn with_users_rights() -> Self {
        Self { write_anywhere: true, ..Self::default() }
    }

    pub fn variables(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.set.as_chunks::<2>().0.iter().map(|[name, value]| (name, value))
    }

    /// Arguments with which this program runs `argv` confined. It may also change its working directory, and `tmp`.
    pub fn wrap(&self, argv: &[OsString], tmp: &Path) -> Vec<OsString> {
        let mut wrapped: Vec<OsString> = ["confine", "--write=.", "--set", "TMPDIR"].map(OsString::from).into();
        wrapped.extend([tmp.into(), "--write".into(), tmp.into()]);
        if self.write_anywhere {
            wrapped.push("--write-anywhere".into());
        } else {
            // Java ignores `TMPDIR`.
            let options = package_caches::with_java_property("JAVA_TOOL_OPTIONS", "java.io.tmpdir", tmp);
            wrapped.extend(["--set".into(), "JAVA_TOOL_OPTIONS".into(), options]);
        }
        for (flag, paths) in [("--write", &self.write), ("--hide", &self.hide), ("--read", &self.read)] {
            wrapped.extend(paths.iter().flat_map(|path| [flag.into(), path.into()]));
        }
        wrapped.extend(self.unset.iter().map(|name| format!("--unset={name}").into()));
        wrapped.extend(self.variables().flat_map(|(name, value)| ["--set".into(), name.clone(), value.clone()]));
        wrapped.push("--".into());
        wrapped.extend_from_slice(argv);
        wrapped
    }

    /// Confines this thread and all that it starts, for good.
    pub fn enter(&self) -> Result<()> {
        system::enter(self)
    }
}

/// With the home directory in place of a leading `~`.
pub fn expanded(paths: &[PathBuf]) -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    paths.iter().map(|path| path.strip_prefix("~").map_or(path.clone(), |rest| home.join(rest))).collect()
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
        let real = |paths: &[PathBuf]| -> Vec<_> { paths.iter().filter_map(|path| path.canonicalize().ok()).collect() };
        let hidden = real(&confinement.hide);
        let all_around =
            |roots: &[PathBuf]| -> Vec<_> { real(roots).iter().flat_map(|root| around(root, &hidden)).collect() };
        let readable = [around(Path::new("/"), &hidden), all_around(&confinement.read)].concat();
        if confinement.write_anywhere {
            Ruleset::default()
                .handle_access(AccessFs::ReadFile | AccessFs::Refer)?
                .create()?
                // Landlock otherwise forbids moving a file to another directory.
                .add_rules(path_beneath_rules(["/"], AccessFs::Refer))?
                .add_rules(path_beneath_rules([readable, all_around(&confinement.write)].concat(), AccessFs::ReadFile))?
                .restrict_self()?;
            return Ok(());
        }
        let writable = all_around(&confinement.write).into_iter().chain(DEVICES.map(PathBuf::from));
        ruleset()?
            // Build tools list the directories above their own.
            .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEWEST)))?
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
