mod heads;
mod journal;
mod model;
mod packing;
mod parsers;
mod replaced;
mod rewrite;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::tempdir;

use super::*;
use crate::store::{Value, Write};

/// Nothing reaches sled before the store is closed or told to flush, and no segment is packed.
const UNHURRIED: Limits = Limits { batch_age: Duration::from_secs(3600), plain_segments: usize::MAX, ..LIMITS };

fn open(dir: &Path) -> EmbeddedStore {
    EmbeddedStore::open_with(dir, UNHURRIED).unwrap()
}

fn refusal(dir: &Path) -> OpenError {
    EmbeddedStore::open(dir).err().expect("the store opened")
}

fn key(position: u64) -> Bytes {
    format!("todo/{position:06}").into()
}

fn value(position: u64) -> Bytes {
    format!("value {position}").into()
}

/// Overwrites one open record, adds a closed one, and has a log entry.
fn turn(goal: &str, position: u64) -> Commit {
    let writes = vec![
        Write { key: "head".into(), value: Value::Open(value(position)), fresh: position == 1 },
        Write { key: key(position), value: Value::Closed(value(position)), fresh: true },
    ];
    Commit { goal: goal.into(), position, writes, entry: value(position) }
}

/// One frame for each position.
fn commit_turns(store: &EmbeddedStore, positions: impl IntoIterator<Item = u64>) {
    for position in positions {
        assert!(store.commit(vec![turn("g", position)]).unwrap().is_empty());
    }
}

#[track_caller]
fn assert_turns(store: &EmbeddedStore, count: u64) {
    let keys: Vec<_> = (1..=count + 1).map(key).collect();
    let closed: Vec<_> = (1..=count).map(|position| Some(value(position))).chain([None]).collect();
    assert_eq!(store.closed_records("g", &keys).unwrap(), closed);
    let log: Vec<_> = (1..=count).map(|position| (position, value(position))).collect();
    assert_eq!(store.log("g", 0, usize::MAX).unwrap(), log);
    let records = vec![("head".into(), value(count))];
    assert_eq!(store.open_records("g").unwrap(), Snapshot { position: count, records });
}

type Files = BTreeMap<PathBuf, Vec<u8>>;

fn save(dir: &Path) -> Files {
    let saved = Mutex::new(Files::new());
    let save = |path: &Path| {
        saved.lock().extend(fs::read(path).map(|content| (path.to_owned(), content)));
        Ok(())
    };
    files::walk(dir, &save).unwrap();
    saved.into_inner()
}

fn restore(dir: &Path, saved: &Files) {
    fs::remove_dir_all(dir).unwrap();
    for (path, content) in saved {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

#[test]
fn a_clean_start_replays_nothing() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    assert_eq!(store.recovery(), &Recovery::default());
    commit_turns(&store, 1..=5);
    store.close().unwrap();
    assert_eq!(store.goals().unwrap_err().0, "the store is closed");

    let store = open(dir.path());
    assert_eq!(store.recovery(), &Recovery::default());
    assert_turns(&store, 5);
}

#[test]
fn an_unclean_start_replays_only_the_tail() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, 1..=5);
    store.edition().unwrap().state.flush().unwrap();
    // That may have woken the flusher, which would take the next commits too.
    drop(store);
    let store = open(dir.path());
    assert_eq!(store.recovery(), &Recovery::default());
    commit_turns(&store, 6..=7);
    drop(store);

    let store = open(dir.path());
    assert_eq!(store.recovery(), &Recovery { frames_replayed: 2, ..Recovery::default() });
    assert_turns(&store, 7);
}

#[test]
fn a_second_open_is_refused() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    let error = refusal(dir.path());
    assert!(matches!(error, OpenError::Locked(_)));
    assert!(error.to_string().starts_with("another daemon is using"));
    commit_turns(&store, [1]);
    assert_turns(&store, 1);
}

#[test]
fn a_conflict_drops_all_commits_of_its_goal_and_no_others() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    let group = vec![turn("gap", 1), turn("g", 1), turn("gap", 3), turn("g", 2), turn("zero", 0), turn("late", 2)];
    let mut conflicts = store.commit(group).unwrap();
    conflicts.sort();
    assert_eq!(conflicts, ["gap", "late", "zero"]);
    assert_eq!(store.commit(vec![turn("g", 2)]).unwrap(), ["g"]);
    drop(store);

    let store = open(dir.path());
    assert_eq!(store.goals().unwrap(), ["g"]);
    assert_eq!(store.open_records("gap").unwrap(), Snapshot::default());
    assert_turns(&store, 2);
}

#[test]
fn files_are_private() {
    let parent = tempdir().unwrap();
    let dir = parent.path().join("data");
    let store = open(&dir);
    commit_turns(&store, [1]);
    store.close().unwrap();
    let check = |path: &Path| {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        Ok(())
    };
    files::walk(&dir, &check).unwrap();
}
