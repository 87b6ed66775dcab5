//! Package caches for confined commands, which may not write to the user's own.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

struct Cache {
    variable: &'static str,
    /// Where it usually is, from the home directory.
    usual: &'static str,
    /// The user's settings in it, such as a mirror's address, which the private one links to.
    settings: &'static [&'static str],
}

const CACHES: [Cache; 10] = [
    Cache { variable: "XDG_CACHE_HOME", usual: ".cache", settings: &[] },
    Cache { variable: "npm_config_cache", usual: ".npm", settings: &[] },
    Cache { variable: "npm_config_store_dir", usual: ".local/share/pnpm/store", settings: &[] },
    Cache { variable: "BUN_INSTALL_CACHE_DIR", usual: ".bun/install/cache", settings: &[] },
    Cache { variable: "CARGO_HOME", usual: ".cargo", settings: &["config.toml", "config", "credentials.toml", "bin"] },
    Cache { variable: "GOMODCACHE", usual: "go/pkg/mod", settings: &[] },
    Cache { variable: "YARN_GLOBAL_FOLDER", usual: ".yarn/berry", settings: &[] },
    Cache { variable: "GRADLE_USER_HOME", usual: ".gradle", settings: &GRADLE_SETTINGS },
    Cache { variable: "MAVEN_USER_HOME", usual: ".m2", settings: &[] },
    Cache { variable: MAVEN_REPOSITORY, usual: ".m2/repository", settings: &[] },
];

const GRADLE_SETTINGS: [&str; 4] = ["gradle.properties", "init.gradle", "init.gradle.kts", "init.d"];

/// Maven has no variable for this, so it is given as a property in `MAVEN_OPTS`.
const MAVEN_REPOSITORY: &str = "maven.repo.local";

/// These installers link files to their cache by default, so an edit in one workspace would show in all of them.
const INSTALL_BY_COPY: [(&str, &str); 2] =
    [("UV_LINK_MODE", "copy"), ("npm_config_package_import_method", "clone-or-copy")];

/// The variables that put each cache under `dir`. One that the owner has made `writable` stays where it is.
pub fn variables(dir: &Path, writable: &[PathBuf]) -> io::Result<Vec<(&'static str, OsString)>> {
    let home = env::home_dir().unwrap_or_default();
    let is_granted = |users: &Path| writable.iter().any(|path| path.starts_with(users) || users.starts_with(path));
    let mut variables = Vec::from(INSTALL_BY_COPY.map(|(name, value)| (name, value.into())));
    for cache in CACHES {
        let users = env::var_os(cache.variable).map_or_else(|| home.join(cache.usual), PathBuf::from);
        if is_granted(&users) {
            continue;
        }
        let private = dir.join(cache.variable.to_lowercase());
        fs::create_dir_all(&private)?;
        for name in cache.settings.iter().filter(|name| users.join(name).exists()) {
            match symlink(users.join(name), private.join(name)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                linked => linked?,
            }
        }
        variables.push(match cache.variable {
            MAVEN_REPOSITORY => ("MAVEN_OPTS", with_java_property("MAVEN_OPTS", MAVEN_REPOSITORY, &private)),
            variable => (variable, private.into()),
        });
    }
    Ok(variables)
}

/// The user's Java options in `variable`, and one more that sets `property`.
pub fn with_java_property(variable: &str, property: &str, path: &Path) -> OsString {
    let mut options = env::var_os(variable).unwrap_or_default();
    options.push(format!(" -D{property}="));
    options.push(path);
    options
}
