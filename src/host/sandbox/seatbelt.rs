//! Writes a policy as a Seatbelt profile, in which the last rule that matches decides.

use std::path::{Path, PathBuf};

use super::Policy;

pub const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

/// What any program needs. The keychain, the clipboard and the services that start programs are not among it.
const BASE: &str = r#"(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata pseudo-tty ipc-posix-sem ipc-posix-shm system-socket)
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (literal "/dev") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper")
  (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center") (global-name "com.apple.system.logger")
  (global-name "com.apple.logd") (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.FSEvents")
  (global-name "com.apple.trustd") (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
"#;

const NETWORK: &str = r#"(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
"#;

/// A CLI keeps its login in the keychain.
const KEYCHAIN: &str = r#"(allow mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))
(allow file-read* (subpath "/private/var/db/mds"))
(allow signal)
"#;

pub fn profile(policy: &Policy, is_cli: bool) -> String {
    let mut profile = "(version 1)\n".to_owned();
    profile += if policy.only_hides { "(allow default)\n" } else { BASE };
    if !policy.only_hides && policy.has_network() {
        profile += NETWORK;
    }
    if is_cli {
        profile += KEYCHAIN;
        // Profiles do not nest, so the program that applies the commands' profile must first leave this one.
        profile += &format!("(allow process-exec (with no-sandbox) (literal \"{SANDBOX_EXEC}\"))\n");
    }
    let with_rule = |paths: &[PathBuf], rule| paths.iter().map(|path| (path.clone(), rule)).collect::<Vec<_>>();
    let mut rules = [
        with_rule(&policy.read, "allow file-read*"),
        with_rule(&policy.write, "allow file-read* file-write* network-bind network-inbound network-outbound"),
        with_rule(&policy.hide, "deny file-read-data file-write*"),
    ]
    .concat();
    // The sort is stable, so hiding comes last among the rules for one path.
    rules.sort_by_key(|(path, _)| path.components().count());
    for (path, rule) in rules {
        profile += &format!("({rule} (subpath {}))\n", quoted(&path));
    }
    profile
}

fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deeper_rules_come_later_and_a_path_stays_text() {
        let policy = Policy {
            read: vec!["/opt".into()],
            write: vec![r#"/opt/me/a") (allow default"#.into()],
            hide: vec!["/opt/me".into()],
            ..Policy::default()
        };
        let profile = profile(&policy, false);
        let last: Vec<_> = profile.lines().rev().take(3).collect();
        assert!(last[0].ends_with(r#"(subpath "/opt/me/a\") (allow default"))"#), "{profile}");
        assert_eq!(last[1], r#"(deny file-read-data file-write* (subpath "/opt/me"))"#);
        assert_eq!(last[2], r#"(allow file-read* (subpath "/opt"))"#);
        assert!(!profile.contains("no-sandbox") && !profile.contains(r#"(remote ip "*:*")"#));
    }
}
