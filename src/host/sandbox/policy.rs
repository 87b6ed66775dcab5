//! What a process may reach, in terms that each system can enforce.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Every path is real: absolute, and with no link in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    /// All is allowed, except opening what is hidden.
    pub only_hides: bool,
    #[serde(with = "any_encoding")]
    pub read: Vec<PathBuf>,
    #[serde(with = "any_encoding")]
    pub write: Vec<PathBuf>,
    /// Each outranks an allowed path above it, and yields to one beneath it.
    #[serde(with = "any_encoding")]
    pub hide: Vec<PathBuf>,
    pub network: Network,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Network {
    #[default]
    Loopback,
    /// All but the addresses at which a cloud machine hands out its credentials.
    Internet,
    Any,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policies {
    pub commands: Policy,
    /// Set if the first process is an agent CLI. It allows all that `commands` does.
    pub cli: Option<Policy>,
}

impl Policies {
    pub fn of_first_process(&self) -> &Policy {
        self.cli.as_ref().unwrap_or(&self.commands)
    }
}

impl Policy {
    pub fn may_read(&self, path: &Path) -> bool {
        self.may_write(path) || self.is_beneath(&self.read, path)
    }

    pub fn may_write(&self, path: &Path) -> bool {
        self.is_beneath(&self.write, path)
    }

    fn is_beneath(&self, allowed: &[PathBuf], path: &Path) -> bool {
        let deepest = |dirs: &[PathBuf]| {
            let above = dirs.iter().filter(|dir| path.starts_with(dir));
            above.map(|dir| dir.components().count()).max()
        };
        deepest(allowed) > deepest(&self.hide)
    }

    /// Leaves out what does not exist, and any path that a command could have redirected.
    pub(super) fn with_real_paths(self) -> Self {
        let resolve = |paths: &[PathBuf], is_kept: &dyn Fn(&Path) -> bool| {
            let kept = paths.iter().filter(|path| is_kept(path));
            Vec::from_iter(BTreeSet::from_iter(kept.filter_map(|path| path.canonicalize().ok())))
        };
        let hide = resolve(&self.hide, &|_| true);
        let writer = Self { write: resolve(&self.write, &|_| true), hide: hide.clone(), ..Self::default() };
        let is_owners = |path: &Path| !writer.could_have_redirected(path);
        Self { read: resolve(&self.read, &is_owners), write: resolve(&self.write, &is_owners), hide, ..self }
    }

    /// Whether the path leads through a link that lies where commands can write.
    pub(super) fn could_have_redirected(&self, path: &Path) -> bool {
        let mut links = path.ancestors().filter(|above| above.is_symlink());
        links.any(|link| link.parent().is_some_and(|dir| self.may_write(&real_path(dir))))
    }

    /// The largest trees under `roots` that hold nothing hidden. Landlock needs those, since it can only allow.
    pub(super) fn around_hidden(&self, roots: &[PathBuf]) -> Vec<PathBuf> {
        let mut trees = Vec::new();
        let mut pending = roots.to_vec();
        while let Some(path) = pending.pop() {
            if !self.hide.iter().any(|hidden| hidden.starts_with(&path)) {
                trees.push(path);
            } else if !self.hide.contains(&path) {
                // A rule for a link would apply to its target, which may be hidden.
                let entries = fs::read_dir(&path).into_iter().flatten().flatten();
                let entries = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
                pending.extend(entries.map(|entry| entry.path()));
            }
        }
        trees
    }

    pub fn has_network(&self) -> bool {
        self.network != Network::Loopback
    }

    pub fn may_connect(&self, address: IpAddr) -> bool {
        let address = address.to_canonical();
        match self.network {
            Network::Loopback => address.is_loopback() || address.is_unspecified(),
            Network::Internet => !is_cloud_metadata(address),
            Network::Any => true,
        }
    }
}

/// Of AWS, Azure and Google Cloud, and of their container services. Resolvers nearby stay reachable.
fn is_cloud_metadata(address: IpAddr) -> bool {
    let known = ["169.254.169.254", "169.254.170.2", "169.254.170.23", "fd00:ec2::254", "fd00:ec2::23", "fd20:ce::254"];
    known.contains(&address.to_string().as_str())
}

/// The path with its links followed, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let existing = path.ancestors().find_map(|above| Some((above, above.canonicalize().ok()?)));
    match existing {
        Some((above, real)) => real.join(path.strip_prefix(above).unwrap_or(path)).components().collect(),
        None => path.to_owned(),
    }
}

/// Serde writes a path only if it is UTF-8.
mod any_encoding {
    use super::*;

    pub fn serialize<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(paths.iter().map(|path| path.as_os_str()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PathBuf>, D::Error> {
        Ok(Vec::<OsString>::deserialize(deserializer)?.into_iter().map(PathBuf::from).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deepest_rule_decides_and_hiding_wins_a_tie() {
        let policy = Policy {
            read: vec!["/opt".into(), "/opt/me/tools".into(), "/data".into()],
            write: vec!["/opt/me/work".into()],
            hide: vec!["/opt/me".into(), "/opt/me/work/data".into(), "/data".into()],
            ..Policy::default()
        };
        for (path, may_read, may_write) in [
            ("/opt/x", true, false),
            ("/opt/me/key", false, false),
            ("/opt/me/tools/cc", true, false),
            ("/opt/me/work/a", true, true),
            ("/opt/me/worker", false, false),
            ("/opt/me/work/data/token", false, false),
            ("/data/token", false, false),
        ] {
            assert_eq!(policy.may_read(path.as_ref()), may_read, "{path}");
            assert_eq!(policy.may_write(path.as_ref()), may_write, "{path}");
        }
    }

    #[test]
    fn commands_reach_no_clouds_credentials_and_only_loopback_with_the_network_off() {
        for (address, with_network, without) in [
            ("127.0.0.1", true, true),
            ("::1", true, true),
            ("192.0.2.1", true, false),
            ("169.254.169.254", false, false),
            ("::ffff:169.254.169.254", false, false),
        ] {
            let may_connect = |network| Policy { network, ..Policy::default() }.may_connect(address.parse().unwrap());
            assert_eq!(may_connect(Network::Internet), with_network, "{address}");
            assert_eq!(may_connect(Network::Loopback), without, "{address}");
        }
    }
}
