//! Keeps the shell in which a host was started from leading a worktree's commands to the user's own installs and builds.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Each names one directory that a tool would share between all worktrees, and with the user.
const SHARED_OUTPUTS: [&str; 3] = ["UV_PROJECT_ENVIRONMENT", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"];

/// Lists of directories. Those inside a checkout are left out.
const SEARCH_PATHS: [&str; 4] = ["PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV"];

/// The variables to change, with `None` for one to remove.
pub fn apart_from(checkouts: &[PathBuf]) -> Vec<(&'static str, Option<OsString>)> {
    let is_in_checkout = |dir: &Path| {
        let real = dir.canonicalize().unwrap_or_else(|_| dir.to_owned());
        dir.is_absolute() && checkouts.iter().any(|top| real.starts_with(top))
    };
    let mut overrides = Vec::from(SHARED_OUTPUTS.map(|name| (name, None)));
    for name in SEARCH_PATHS {
        let Some(list) = env::var_os(name) else { continue };
        let outside = env::split_paths(&list).filter(|dir| !is_in_checkout(dir));
        let kept = env::join_paths(outside).expect("no part of a list holds its separator");
        overrides.push((name, Some(kept).filter(|kept| !kept.is_empty())));
    }
    overrides
}
