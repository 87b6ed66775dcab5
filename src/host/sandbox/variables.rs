//! Which of the user's variables are known to hold no secret.

use std::ffi::OsStr;
use std::path::PathBuf;

use super::Variables;

/// Letter case is ignored, and a `*` at the end stands for anything.
const HARMLESS: &str = "PATH LANG LANGUAGE LC_* TZ TZDIR TERM COLORTERM NO_COLOR FORCE_COLOR USER LOGNAME SHELL CI \
    PAGER GIT_PAGER GIT_EDITOR GIT_TERMINAL_PROMPT SOURCE_DATE_EPOCH CLAUDECODE GEMINI_CLI ROTA_LANDLOCK_ABI \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY \
    CC CXX AR CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH \
    CMAKE_PREFIX_PATH SDKROOT MACOSX_DEPLOYMENT_TARGET NIX_CFLAGS_COMPILE NIX_LDFLAGS NIX_CC* NIX_BINTOOLS* \
    RUSTFLAGS RUSTDOCFLAGS RUST_BACKTRACE RUSTUP_TOOLCHAIN RUSTUP_AUTO_INSTALL CARGO_BUILD_JOBS CARGO_INCREMENTAL \
    CARGO_NET_* CARGO_PROFILE_* CARGO_TERM_* \
    PYTHONPATH PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONUTF8 PYENV_VERSION CONDA_DEFAULT_ENV \
    PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_FIND_LINKS PIP_NO_INDEX PIP_DEFAULT_TIMEOUT \
    PIP_DISABLE_PIP_VERSION_CHECK UV_DEFAULT_INDEX UV_INDEX UV_INDEX_URL UV_NATIVE_TLS UV_OFFLINE UV_PYTHON \
    NODE_ENV NODE_PATH NPM_CONFIG_REGISTRY YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY COREPACK_ENABLE_* \
    COREPACK_INTEGRITY_KEYS \
    GOPROXY GOPRIVATE GONOSUMDB GOSUMDB GOFLAGS GOTOOLCHAIN CGO_ENABLED RBENV_VERSION";

/// Each names a file or a directory that commands must be able to read.
const NAME_A_PATH: &str = "SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS PIP_CERT \
    GIT_SSL_CAINFO CARGO_HTTP_CAINFO NIX_SSL_CERT_FILE ROTA_CA \
    RUSTUP_HOME PYENV_ROOT RBENV_ROOT NVM_DIR FNM_DIR VOLTA_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR SDKMAN_DIR \
    UV_PYTHON_INSTALL_DIR VIRTUAL_ENV CONDA_PREFIX GOROOT JAVA_HOME M2_HOME GRADLE_HOME ANDROID_HOME DOTNET_ROOT \
    DEVELOPER_DIR";

pub fn harmless(users: &Variables) -> Variables {
    let is_known = |name: &OsStr| {
        let name = name.to_ascii_uppercase();
        HARMLESS.split_whitespace().chain(NAME_A_PATH.split_whitespace()).any(|pattern| matches(pattern, &name))
    };
    let mut variables = users.clone();
    variables.retain(|name, value| is_known(name) && !has_password(&value.to_string_lossy()));
    variables
}

/// The variables whose names match one of the patterns.
pub fn named(users: &Variables, patterns: &[String]) -> Variables {
    let mut variables = users.clone();
    variables.retain(|name, _| patterns.iter().any(|pattern| matches(pattern, name)));
    variables
}

pub fn named_paths(variables: &Variables) -> impl Iterator<Item = PathBuf> {
    NAME_A_PATH.split_whitespace().filter_map(|name| variables.get(OsStr::new(name))).map(PathBuf::from)
}

fn matches(pattern: &str, name: &OsStr) -> bool {
    match pattern.strip_suffix('*') {
        Some(start) => name.as_encoded_bytes().starts_with(start.as_bytes()),
        None => name == pattern,
    }
}

/// Whether it holds an address such as `https://me:secret@host`, `https://host?key=secret` or `me:secret@proxy`.
pub fn has_password(text: &str) -> bool {
    let has_user = |address: &str| address.split(['/', ' ']).next().is_some_and(|authority| authority.contains('@'));
    text.split("://").skip(1).any(|address| has_user(address) || address.contains('?'))
        || !text.contains('/') && text.contains(':') && text.contains('@')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_pass_and_none_with_a_password() {
        let users = [
            ("PATH", "/opt/node@20/bin:/bin"),
            ("LC_ALL", "de_DE@euro"),
            ("https_proxy", "http://proxy:3128"),
            ("HTTP_PROXY", "me:made-up@proxy:3128"),
            ("PIP_INDEX_URL", "https://me:made-up@mirror/simple"),
            ("UV_INDEX_URL", "https://mirror/simple?key=made-up"),
            ("GITHUB_TOKEN", "made-up"),
        ];
        let kept = harmless(&users.into_iter().map(|(name, value)| (name.into(), value.into())).collect());
        assert_eq!(Vec::from_iter(kept.keys()), ["LC_ALL", "PATH", "https_proxy"]);
    }
}
