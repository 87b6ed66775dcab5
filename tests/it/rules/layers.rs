//! The direction of imports, and the kernel's purity.

use std::fs;
use std::path::{Path, PathBuf};

/// Each of these imports no part of the crate but itself and those named. The other parts are interfaces on top.
const LAYERS: [(&str, &[&str]); 8] = [
    ("proto", &[]),
    ("store", &[]),
    ("kernel", &["proto"]),
    ("engine", &["proto", "kernel", "store"]),
    ("presence", &["proto", "kernel"]),
    ("web", &["proto", "kernel"]),
    ("client", &["proto", "data_dir", "socket"]),
    // A plan names the host adapters, so that adding one takes no change here.
    ("plan", &["proto", "host"]),
];

/// What the daemon's side and its callers' side may not import of each other.
const APART: [(&str, &[&str]); 2] = [
    ("server", &["client", "host", "cli", "plan", "mcp"]),
    ("host", &["engine", "store", "server", "cli", "mcp", "plan"]),
];

const IMPURE: &str = "tokio tonic sled tracing rustix parking_lot fastrand rand:: async \
    std::fs std::io std::net std::env std::process std::thread std::time SystemTime Instant \
    new_v4 now_v7 println! dbg!";

/// The lines of code under `src/LAYER`, each with its place. Tests and comments are left out.
fn code(layer: &str) -> Vec<(String, String)> {
    let (mut paths, mut lines) = (vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)], Vec::new());
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
            let is_code = |path: &PathBuf| ["tests", "assets"].iter().all(|name| path.file_stem().unwrap() != *name);
            paths.extend(entries.filter(is_code));
            continue;
        }
        for (at, line) in
            fs::read_to_string(&path).unwrap().lines().take_while(|line| *line != "mod tests {").enumerate()
        {
            if !line.trim_start().starts_with("//") {
                lines.push((format!("{}:{}", path.display(), at + 1), line.to_owned()));
            }
        }
    }
    lines
}

/// A part's name is empty in `crate::{…}`, which would hide what it imports.
fn imports(layer: &str) -> Vec<(String, String)> {
    let name = |rest: &str| rest.chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect::<String>();
    let named = |(place, line): (String, String)| {
        line.split("crate::").skip(1).map(|rest| (place.clone(), name(rest))).collect::<Vec<_>>()
    };
    code(layer).into_iter().flat_map(named).filter(|(_, part)| part != layer).collect()
}

#[test]
fn layers_import_only_downward() {
    for (layer, below) in LAYERS {
        for (place, part) in imports(layer) {
            assert!(below.contains(&part.as_str()), "{place} imports crate::{part}");
        }
    }
    for (layer, barred) in APART {
        for (place, part) in imports(layer) {
            assert!(!barred.contains(&part.as_str()), "{place} imports crate::{part}");
        }
    }
}

#[test]
fn the_kernel_uses_no_clock_io_randomness_or_runtime() {
    for (place, line) in code("kernel") {
        assert_eq!(IMPURE.split(' ').find(|word| line.contains(word)), None, "{place}");
    }
}
