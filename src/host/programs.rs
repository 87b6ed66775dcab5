//! Finding programs, and putting them where a command finds them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, io};

use super::sandbox::Variables;

/// This program's file, also after an upgrade has replaced it, when Linux marks the old one as deleted.
pub fn own() -> io::Result<PathBuf> {
    let path = env::current_exe()?;
    let bytes = path.as_os_str().as_bytes();
    Ok(OsStr::from_bytes(bytes.strip_suffix(b" (deleted)").unwrap_or(bytes)).into())
}

pub fn search_path() -> OsString {
    env::var_os("PATH").unwrap_or_default()
}

/// Only absolute directories are searched, since a relative one may lead into a workspace.
pub fn find(name: &OsStr, search_path: &OsStr) -> Option<PathBuf> {
    let is_runnable = |file: &PathBuf| file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok();
    env::split_paths(search_path).filter(|dir| dir.is_absolute()).map(|dir| dir.join(name)).find(is_runnable)
}

pub fn put_first_on_path(variables: &mut Variables, dir: &Path) -> io::Result<()> {
    let rest = variables.get(OsStr::new("PATH")).cloned().unwrap_or_else(|| "/usr/bin:/bin".into());
    let dirs = [dir.to_owned()].into_iter().chain(env::split_paths(&rest));
    variables.insert("PATH".into(), env::join_paths(dirs).map_err(io::Error::other)?);
    Ok(())
}

/// As one word of a shell script.
pub fn quoted(word: &OsStr) -> io::Result<Vec<u8>> {
    Ok(shlex::bytes::try_quote(word.as_encoded_bytes()).map_err(io::Error::other)?.into_owned())
}

/// Each of these search paths without its relative entries. An empty entry is one, and leads into the workspace.
pub fn absolute_search_paths(variables: &Variables) -> Vec<(&'static str, OsString)> {
    let absolute = |name: &'static str| {
        let dirs = env::split_paths(variables.get(OsStr::new(name))?).filter(|dir| dir.is_absolute());
        Some((name, env::join_paths(dirs).ok()?))
    };
    ["PATH", "LD_LIBRARY_PATH", "NODE_PATH", "PYTHONPATH"].into_iter().filter_map(absolute).collect()
}

/// Git with the user's rights, to be run in a directory that an agent can write.
pub fn git() -> tokio::process::Command {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| find("git".as_ref(), &search_path()).unwrap_or("git".into()));
    static SEARCH_PATHS: LazyLock<Vec<(&str, OsString)>> =
        LazyLock::new(|| absolute_search_paths(&env::vars_os().collect()));
    let mut git = tokio::process::Command::new(&*PROGRAM);
    git.envs(SEARCH_PATHS.iter().map(|(name, list)| (name, list)));
    git
}
