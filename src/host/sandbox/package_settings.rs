//! The user's settings for package managers, such as a mirror's address, without the logins that the same files hold.

use std::fs;
use std::path::PathBuf;

use super::home::{users_home, users_path};
use super::variables::has_password;

/// From the home directory. Each has one setting on a line.
const FILES: [&str; 12] = [
    ".npmrc",
    ".yarnrc.yml",
    ".bunfig.toml",
    ".pip/pip.conf",
    ".config/pip/pip.conf",
    ".config/uv/uv.toml",
    ".config/go/env",
    ".config/mise/config.toml",
    ".config/git/config",
    ".gitconfig",
    CARGO,
    MAVEN,
];

pub const CARGO: &str = ".cargo/config.toml";
const MAVEN: &str = ".m2/settings.xml";

/// Letter case is ignored. `@scope:registry` counts as `registry`.
const KEYS: &str = "registry index index-url extra-index-url default-index url default replace-with protocol directory \
    local-registry find-links trusted-host cert cafile cainfo strict-ssl native-tls proxy https-proxy noproxy offline \
    git-fetch-with-cli npmregistryserver goproxy goprivate gonosumdb gosumdb goflags gotoolchain fund audit \
    update-notifier legacy-peer-deps ignore-scripts omit-lockfile-registry-resolved nodedir jobs linker \
    name email defaultbranch node python go ruby java rust";

/// Each file's place from the home directory, and its content.
pub fn all() -> impl Iterator<Item = (&'static str, String)> {
    FILES.into_iter().filter_map(|file| {
        let text = fs::read_to_string(users_path(file)).ok()?;
        Some((file, if file == MAVEN { maven_mirrors(&text) } else { harmless_lines(&text) }))
    })
}

/// Cargo reads the settings in every directory above the workspace, and fails if it cannot. The user's home is often one.
pub fn harmless_cargo_files() -> impl Iterator<Item = PathBuf> {
    let is_suspect =
        |line: &str| has_password(line) || ["token", "[env", "env."].iter().any(|word| line.contains(word));
    let has_no_secret = move |file: &PathBuf| {
        fs::read_to_string(file).is_ok_and(|text| text.parse::<toml::Table>().is_ok() && !text.lines().any(is_suspect))
    };
    [".cargo/config.toml", ".cargo/config"].map(|file| users_home().join(file)).into_iter().filter(has_no_secret)
}

fn harmless_lines(text: &str) -> String {
    let is_harmless = |line: &&str| {
        let is_heading = line.starts_with('[') && line.trim_end().ends_with(']');
        let key = line.split_once('=').or_else(|| line.split_once(": ")).map_or("", |(key, _)| key);
        let key = key.rsplit(':').next().unwrap_or(key).trim().to_lowercase();
        let goes_on = line.matches('[').count() != line.matches(']').count();
        let is_setting = KEYS.split_whitespace().any(|known| known == key) && !goes_on;
        (is_heading || is_setting) && !has_password(line) && !line.contains('{')
    };
    text.trim_start_matches('\u{feff}').lines().filter(is_harmless).flat_map(|line| [line, "\n"]).collect()
}

fn maven_mirrors(text: &str) -> String {
    let mirrors = text.split_once("<mirrors>").and_then(|(_, rest)| rest.split_once("</mirrors>"));
    let mirrors = mirrors.map(|(mirrors, _)| mirrors).filter(|mirrors| !has_password(mirrors));
    format!("<settings><mirrors>{}</mirrors></settings>\n", mirrors.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_kept_and_logins_are_not() {
        let npm =
            "\u{feff}registry=http://mirror/\r\n@me:registry=http://mine/\r\n//mine/:_authToken=made-up\r\nmade-up";
        assert_eq!(harmless_lines(npm), "registry=http://mirror/\n@me:registry=http://mine/\n");
        let pip =
            "[global]\nindex-url = https://me:made-up@mirror/simple\nextra-index-url = http://mirror/?key=made-up";
        assert_eq!(harmless_lines(pip), "[global]\n");
        let cargo = "[registries.mine]\nindex = \"sparse+http://mine/\"\ntoken = \"made-up\"";
        assert_eq!(harmless_lines(cargo), "[registries.mine]\nindex = \"sparse+http://mine/\"\n");
        let maven = "<settings><servers>made-up</servers><mirrors><mirror/></mirrors></settings>";
        assert_eq!(maven_mirrors(maven), "<settings><mirrors><mirror/></mirrors></settings>\n");
    }
}
