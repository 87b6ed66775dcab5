//! Limits which files a thread, and all that it starts, may open.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};

use crate::host::sandbox::Policy;

/// Lowers the version that is used, so that tests can run the sandbox as older kernels have it. The rules stay the same.
const VERSION_VARIABLE: &str = "ROTA_LANDLOCK_ABI";

/// Linux 5.19, the first that lets a file be moved to another directory.
const OLDEST: ABI = ABI::V2;
pub const WITH_TRUNCATION: ABI = ABI::V3;
pub const WITH_SIGNALS: ABI = ABI::V6;
pub const WITH_UNIX_SOCKETS: ABI = ABI::V9;

const DEVICES: &str = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/ptmx /dev/pts";

static VERSION: LazyLock<Option<ABI>> = LazyLock::new(|| {
    let newest = env::var(VERSION_VARIABLE).ok().and_then(|number| number.parse::<i32>().ok()).map(ABI::from);
    let is_supported = |version: &ABI| {
        let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let files = strict.handle_access(AccessFs::from_all(*version));
        let all = if *version >= WITH_SIGNALS { files.and_then(|files| files.scope(Scope::Signal)) } else { files };
        all.and_then(Ruleset::create).is_ok()
    };
    let versions = [WITH_UNIX_SOCKETS, WITH_SIGNALS, WITH_TRUNCATION, OLDEST].into_iter();
    versions.filter(|version| newest.is_none_or(|newest| *version <= newest)).find(is_supported)
});

pub fn version() -> Option<ABI> {
    *VERSION
}

pub fn enter(policy: &Policy) -> Result<()> {
    let version = version().context("this system has no Landlock, or it is older than Linux 5.19")?;
    if policy.only_hides {
        let readable = policy.around_hidden(&[&["/".into()], &policy.read[..], &policy.write[..]].concat());
        Ruleset::default()
            .handle_access(AccessFs::ReadFile | AccessFs::Refer)?
            .create()?
            // Landlock otherwise forbids moving a file to another directory.
            .add_rules(path_beneath_rules(["/"], AccessFs::Refer))?
            .add_rules(path_beneath_rules(readable, AccessFs::ReadFile))?
            .restrict_self()?;
        return Ok(());
    }
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(version))?;
    if version >= WITH_SIGNALS {
        ruleset = ruleset.scope(Scope::from_all(version))?;
    }
    let writable = policy.around_hidden(&policy.write).into_iter().chain(DEVICES.split(' ').map(PathBuf::from));
    ruleset
        .create()?
        .add_rules(path_beneath_rules(policy.around_hidden(&policy.read), AccessFs::from_read(version)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(version)))?
        .restrict_self()?;
    Ok(())
}
