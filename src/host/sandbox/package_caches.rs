//! Package caches for commands in the sandbox, which may not touch the user's own.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use rustix::fs::{Mode, OFlags, open, openat, renameat};

use super::Variables;
use super::home::users_home;

/// Each cache's variable, and where it usually is, from the home directory.
const CACHES: [(&str, &str); 13] = [
    ("XDG_CACHE_HOME", ".cache"),
    ("npm_config_cache", ".npm"),
    ("PNPM_HOME", ".local/share/pnpm"),
    ("BUN_INSTALL_CACHE_DIR", ".bun/install/cache"),
    ("CARGO_HOME", ".cargo"),
    ("GOMODCACHE", "go/pkg/mod"),
    ("YARN_GLOBAL_FOLDER", ".yarn/berry"),
    ("GRADLE_USER_HOME", ".gradle"),
    ("MAVEN_USER_HOME", ".m2"),
    (MAVEN_REPOSITORY, ".m2/repository"),
    ("WORKON_HOME", ".local/share/virtualenvs"),
    ("NUGET_PACKAGES", ".nuget/packages"),
    ("BUNDLE_PATH", ".bundle/gems"),
];

/// Maven has no variable for this, so it is given as a property in `MAVEN_OPTS`.
const MAVEN_REPOSITORY: &str = "maven.repo.local";

/// These installers link files to their cache by default, so an edit in one workspace would show in all of them.
const INSTALL_BY_COPY: [(&str, &str); 2] =
    [("UV_LINK_MODE", "copy"), ("pnpm_config_package_import_method", "clone-or-copy")];

/// The same for pnpm before version 11, as a file in the home directory.
pub const PNPM_SETTINGS: (&str, &str) = (".config/pnpm/rc", "package-import-method=clone-or-copy\n");

/// Puts each cache under `dir`. One that the owner has made `writable` stays where it is.
pub fn name_in(variables: &mut Variables, dir: &Path, writable: &[PathBuf]) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    variables.extend(INSTALL_BY_COPY.map(|(name, value)| (name.into(), value.into())));
    let is_granted = |users: &Path| writable.iter().any(|path| users.starts_with(path) || path.starts_with(users));
    for (variable, usual) in CACHES {
        let users = env::var_os(variable).map_or_else(|| users_home().join(usual), PathBuf::from);
        let cache = if is_granted(&users) { users } else { dir.join(variable.to_lowercase()) };
        if variable == MAVEN_REPOSITORY {
            add_java_property(variables, "MAVEN_OPTS", MAVEN_REPOSITORY, &cache);
        } else {
            variables.insert(variable.into(), cache.into());
        }
    }
    Ok(())
}

pub fn add_java_property(variables: &mut Variables, variable: &str, property: &str, path: &Path) {
    let options: &mut OsString = variables.entry(variable.into()).or_default();
    options.push(format!(" -D{property}="));
    options.push(path);
}

/// Cargo looks for its settings in its cache. Other turns are writing there, so no link is followed.
pub fn write_cargo_settings(caches: &Path, settings: &str) -> io::Result<()> {
    let cargo_home = caches.join("cargo_home");
    fs::create_dir_all(&cargo_home)?;
    let dir = open(&cargo_home, OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?;
    let next = uuid::Uuid::new_v4().to_string();
    let file =
        openat(&dir, &next, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC, Mode::RUSR | Mode::WUSR)?;
    fs::File::from(file).write_all(settings.as_bytes())?;
    Ok(renameat(&dir, &next, &dir, "config.toml")?)
}
