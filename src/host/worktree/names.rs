//! From ids to names that git and any file system accept.

use xxhash_rust::xxh3::xxh3_64;

/// Leaves room in a file name for a hash and `.lock`.
const NAME_BYTES: usize = 200;

/// The goal's branch, without `refs/heads/`.
pub fn branch(goal: &str) -> String {
    format!("rota/{}", valid(goal, goal))
}

/// Keeps ids apart that differ only in letter case.
pub fn private(id: &str) -> String {
    valid(&id.to_lowercase(), id)
}

/// A name that is not exactly the id gets a hash of the id, after a `+`, which no id has.
fn valid(name: &str, id: &str) -> String {
    let name = &name[..name.floor_char_boundary(NAME_BYTES)];
    let invalid = name.contains("..") || name.ends_with('.') || name.ends_with(".lock");
    let name = if invalid { name.replace('.', "-") } else { name.to_owned() };
    // An obligation's id has colons.
    let name = name.replace(':', "-");
    if name == id { name } else { format!("{name}+{}", hash(id.as_bytes())) }
}

pub fn hash(bytes: &[u8]) -> String {
    format!("{:012x}", xxh3_64(bytes) >> 16)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::process::Command;

    use super::*;

    #[test]
    fn every_id_gets_a_valid_name_of_its_own() {
        let long = "語".repeat(127);
        let ids = [
            "a",
            "A",
            "a..b",
            "a--b",
            "a.",
            "a.lock",
            "a.LOCK",
            "v1.2",
            "a:1",
            "a-1",
            &format!("{long}a"),
            &format!("{long}b"),
        ];
        for name in ids.iter().flat_map(|id| [branch(id), private(id)]) {
            let valid = Command::new("git").args(["check-ref-format", &format!("refs/{name}")]).status().unwrap();
            assert!(valid.success() && name.len() < 250, "{name}");
        }
        assert_eq!(ids.iter().map(|id| private(id).to_lowercase()).collect::<HashSet<_>>().len(), ids.len());
        assert_eq!((branch("Release-1.2"), private("v1.2")), ("rota/Release-1.2".into(), "v1.2".into()));
    }
}
