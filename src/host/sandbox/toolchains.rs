//! Where the system and the user's toolchains are, which every command may read.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::home::{users_home, users_path};
use super::{Policy, Variables, real_path, variables};

const LINUX: &str = "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /proc /sys /nix /gnu /snap /home/linuxbrew \
    /run/current-system /var/lib/dpkg /var/lib/ca-certificates /var/cache/fontconfig /etc/resolv.conf /etc/localtime";

const MACOS: &str = "/usr /bin /sbin /opt /nix /System/Library /System/Cryptexes /System/Volumes/Preboot /Library \
    /Applications /etc /var/select /var/db/timezone /var/db/dyld /var/db/xcode_select_link /var/run/resolv.conf";

/// Only root can read these anyway.
pub const SYSTEM_SECRETS: [&str; 6] =
    ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"];

/// From the home directory, each with the variable by which its tool finds it whatever `HOME` is.
const IN_HOME: [(&str, Option<&str>); 24] = [
    (".rustup", Some("RUSTUP_HOME")),
    (".pyenv", Some("PYENV_ROOT")),
    (".rbenv", Some("RBENV_ROOT")),
    (".nvm", Some("NVM_DIR")),
    (".volta", Some("VOLTA_HOME")),
    (".asdf", Some("ASDF_DATA_DIR")),
    (".sdkman", Some("SDKMAN_DIR")),
    (".local/share/mise", Some("MISE_DATA_DIR")),
    (".local/share/uv/python", Some("UV_PYTHON_INSTALL_DIR")),
    (".local/share/uv/tools", None),
    (".local/share/pipx", None),
    (".local/share/fnm", None),
    (".local/share/pypoetry/venv", None),
    (".local/pipx", None),
    (".local/bin", None),
    (".local/lib", None),
    (".cargo/bin", None),
    (".bun/bin", None),
    (".bun/install/global", None),
    (".deno/bin", None),
    (".ghcup", None),
    (".opam", None),
    ("go/bin", None),
    ("Library/Python", None),
];

/// Tools look for these in every directory above the workspace, and fail if they find one that they cannot read.
const SETTINGS_IN_HOME: &str = ".tool-versions .python-version .node-version .nvmrc .ruby-version .editorconfig \
    .prettierrc .clang-format rustfmt.toml .rustfmt.toml rust-toolchain.toml ruff.toml .ruff.toml";

/// What the programs in a `bin` directory may need from beside it. The directory above may be a project, with secrets.
const BESIDE_BIN: [&str; 5] = ["lib", "lib64", "libexec", "include", "pyvenv.cfg"];

/// By these, the directory above is all one toolchain: a Conda environment, a JDK, Go or Maven.
const MARKS_OF_TOOLCHAIN: [&str; 4] = ["conda-meta", "lib/jrt-fs.jar", "pkg/tool", "bin/m2.conf"];

/// `policy` says what commands can write.
pub fn readable(variables: &Variables, policy: &Policy) -> Vec<PathBuf> {
    let system = if cfg!(target_os = "macos") { MACOS } else { LINUX };
    let search_path = variables.get(OsStr::new("PATH")).cloned().unwrap_or_default();
    let system_roots: Vec<_> = system.split_whitespace().map(Path::new).collect();
    let mut paths: Vec<_> = system_roots.iter().map(PathBuf::from).collect();
    paths.extend(in_home());
    paths.extend(variables::named_paths(variables));
    for dir in env::split_paths(&search_path).filter(|dir| dir.is_absolute() && !policy.could_have_redirected(dir)) {
        paths.extend(installed_with(&dir));
        if !system_roots.iter().any(|root| dir.starts_with(root)) && !policy.may_write(&real_path(&dir)) {
            paths.extend(linked_from(&dir).iter().flat_map(|program| installation_of(program)));
        }
    }
    let home = real_path(&users_home());
    paths.retain(|path| system_roots.contains(&path.as_path()) || !home.starts_with(real_path(path)));
    paths
}

pub fn in_home() -> impl Iterator<Item = PathBuf> {
    let paths = IN_HOME.iter().map(|(path, _)| *path).chain(SETTINGS_IN_HOME.split_whitespace());
    paths.map(users_path).filter(|path| path.exists())
}

/// What is built with a toolchain may record its path, which must therefore not lead through a home that is temporary.
pub fn name_in(variables: &mut Variables) {
    for (path, variable) in IN_HOME {
        let path = users_path(path);
        if let Some(variable) = variable
            && path.is_dir()
        {
            variables.entry(variable.into()).or_insert(path.into());
        }
    }
}

/// The programs that the links in a directory lead to.
fn linked_from(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    let is_program = |file: &PathBuf| file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok();
    let targets = links.filter_map(|link| link.path().canonicalize().ok());
    targets.filter(|target| target.parent() != Some(dir) && is_program(target)).collect()
}

/// A program, and the package or the toolchain that it is part of.
pub fn installation_of(program: &Path) -> Vec<PathBuf> {
    let program = real_path(program);
    let dir = program.parent().unwrap_or(&program);
    let is_installation = dir.ends_with("bin") || dir.ancestors().any(|above| above.ends_with("node_modules"));
    if is_installation { installed_with(dir) } else { vec![program] }
}

/// A directory of programs, and what was installed with them.
fn installed_with(dir: &Path) -> Vec<PathBuf> {
    let dir = real_path(dir);
    if let Some(packages) = dir.ancestors().filter(|above| above.ends_with("node_modules")).last() {
        return vec![packages.to_owned()];
    }
    let mut paths = vec![dir.clone()];
    if let Some(prefix) = dir.parent().filter(|prefix| dir.ends_with("bin") && *prefix != real_path(&users_home())) {
        if MARKS_OF_TOOLCHAIN.iter().any(|mark| prefix.join(mark).exists()) {
            return vec![prefix.to_owned()];
        }
        paths.extend(BESIDE_BIN.map(|name| prefix.join(name)));
        // `~/.local/share` is where programs keep their logins.
        if !prefix.ends_with(".local") {
            paths.push(prefix.join("share"));
        }
    }
    paths
}
