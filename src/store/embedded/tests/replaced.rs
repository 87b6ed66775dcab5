//! A store whose directory is removed or replaced while it is open.

use std::collections::BTreeMap;

use super::*;
use crate::store::{Sieve, Upkeep};

/// Each frame begins a segment, so that commits and the packer have files to create.
const ONE_FRAME_SEGMENTS: Limits = Limits { segment_bytes: 1, ..UNHURRIED };

fn keep_all() -> Result<Sieve, StoreError> {
    Ok(Sieve { log_after: 0, keeps_closed: Box::new(|_, _| true) })
}

fn remove(dir: &Path) {
    fs::remove_dir_all(dir).unwrap();
}

fn move_aside(dir: &Path) {
    fs::rename(dir, dir.with_extension("old")).unwrap();
}

fn empty(dir: &Path) {
    for entry in fs::read_dir(dir).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }
}

/// Leaves a closed store of two turns at `dir`, with the scrap of a compaction, and returns its files.
fn new_store(dir: &Path) -> Files {
    let store = EmbeddedStore::open_with(dir, ONE_FRAME_SEGMENTS).unwrap();
    commit_turns(&store, 1..=2);
    store.close().unwrap();
    fs::create_dir(dir.join("journal.scrap")).unwrap();
    fs::write(dir.join("journal.scrap/part"), "of a compaction").unwrap();
    save(dir)
}

fn old_store(dir: &Path) -> EmbeddedStore {
    let store = EmbeddedStore::open_with(dir, ONE_FRAME_SEGMENTS).unwrap();
    commit_turns(&store, 1..=5);
    store
}

fn assert_every_write_fails(store: &EmbeddedStore) {
    assert!(store.commit(vec![turn("g", 6)]).unwrap_err().0.contains("removed or replaced"));
    let edition = store.edition().unwrap();
    assert!(edition.state.flush().is_err());
    assert!(packer::pack_old(&edition.state.journal, 1, || true).is_err());
    assert!(edition.state.heads.write().rebuild(&edition.state.journal, 1).is_err());
    drop(edition);
    assert!(store.compact(&|_| keep_all()).is_err());
    assert!(store.restore(&BTreeMap::new(), &mut std::iter::empty()).is_err());
    assert!(store.close().unwrap_err().0.contains("removed or replaced"));
}

#[test]
fn nothing_touches_a_new_store_at_the_same_path() {
    for reset in [remove, move_aside, empty] {
        let parent = tempdir().unwrap();
        let dir = parent.path().join("data");
        let old = old_store(&dir);
        reset(&dir);
        let before = new_store(&dir);
        assert_every_write_fails(&old);
        drop(old);
        assert!(save(&dir) == before);
        assert_turns(&open(&dir), 2);
    }
}

#[test]
fn a_removed_directory_is_not_made_again() {
    let parent = tempdir().unwrap();
    let dir = parent.path().join("data");
    let old = old_store(&dir);
    remove(&dir);
    assert_every_write_fails(&old);
    assert!(!dir.exists());
}

#[test]
fn a_compaction_under_way_does_not_take_the_new_stores_place() {
    let parent = tempdir().unwrap();
    let dir = parent.path().join("data");
    let old = old_store(&dir);
    let before = Mutex::new(Files::new());
    let compacted = old.compact(&|_| {
        move_aside(&dir);
        *before.lock() = new_store(&dir);
        keep_all()
    });
    assert!(compacted.is_err());
    drop(old);
    assert!(save(&dir) == before.into_inner());
}
