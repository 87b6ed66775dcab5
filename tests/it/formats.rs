//! Every format that was ever released opens, whole. `tests/formats/fill` says how the fixtures are made.

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::{Daemon, Postgres, Sandbox};

const FIRST_SEGMENT: &str = "journal/00000000000000000000.log";

fn fixtures(kind: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats")).unwrap();
    let mut found: Vec<_> = all.map(|entry| entry.unwrap().path()).collect();
    found.retain(|path| path.file_name().unwrap().to_str().unwrap().starts_with(kind));
    assert!(!found.is_empty());
    found
}

fn with_journal(segment: &[u8]) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.data().path().join("journal")).unwrap();
    fs::write(sandbox.data().path().join(FIRST_SEGMENT), segment).unwrap();
    sandbox
}

fn assert_whole(daemon: &Daemon) {
    for (line, shown) in [
        ("goal show", "Open in every later build."),
        ("todo show parser", "abc123"),
        ("todo show publish", "production:action:publish"),
        ("turn show first", "Parsed ü界"),
        ("gate list", "Publish version 2?"),
        ("vision show --agent alice", "Keep the parser small."),
        ("request show req-1", "Please read the grammar."),
        ("status", "$0.50"),
        ("log", "lease acquired docs"),
        ("admin verify", "matches its history"),
    ] {
        let output = daemon.rota(line).ok();
        assert!(output.contains(shown), "{line}:\n{output}");
    }
    assert_eq!(daemon.json("todo add 'Added by hand' --op added-once")["receipt"]["position"], "4");
    daemon.rota("todo add Another --op added-once").refused("OPERATION_CONFLICT");
    let lease = daemon.json("lease acquire t1 --agent alice");
    assert!(lease["lease"]["fence"]["epoch"].as_str().unwrap().parse::<u64>().unwrap() > 2);
    daemon.rota("admin compact").ok();
    daemon.rota("admin verify").ok();
}

#[test]
fn every_journal_opens() {
    for fixture in fixtures("journal-") {
        let daemon = Daemon::within(with_journal(&fs::read(fixture).unwrap()), "--listen 127.0.0.1:0");
        assert!(daemon.rota("token list").ok().contains("auditor"));
        assert_whole(&daemon);
    }
}

#[test]
fn every_database_opens() {
    for fixture in fixtures("postgres-") {
        let database = Postgres::start();
        database.sql(&fs::read_to_string(fixture).unwrap());
        let daemon = Daemon::on(&database);
        assert!(daemon.rota("token list").ok().contains("auditor"));
        assert_whole(&daemon);
    }
}

#[test]
fn every_backup_imports() {
    for fixture in fixtures("backup-") {
        let daemon = Daemon::start();
        daemon.rota(&format!("admin import {}", fixture.display())).ok();
        assert_whole(&daemon);
    }
}

#[test]
fn a_newer_journal_is_refused_untouched() {
    let mut segment = fs::read(&fixtures("journal-")[0]).unwrap();
    segment[12] = 200;
    let sandbox = with_journal(&segment);
    sandbox.rota("serve --listen 127.0.0.1:0").refused("upgrade rota");
    sandbox.rota("admin compact").refused("upgrade rota");
    assert!(fs::read(sandbox.data().path().join(FIRST_SEGMENT)).unwrap() == segment);
    assert!(!sandbox.data().path().join("heads").exists());
}
