//! A crash at each step of swapping in a compacted edition.

use super::*;
use crate::store::{Sieve, Upkeep};

fn compact(store: &EmbeddedStore) -> Result<u64, StoreError> {
    store.compact(&|_| Ok(Sieve { log_after: 0, keeps_closed: Box::new(|_, _| true) }))
}

#[test]
fn a_crash_after_any_step_of_the_swap_leaves_a_whole_store() {
    let moves = [
        ("journal.scrap", "journal.next"),
        ("journal", "journal.next/old-journal"),
        ("journal.next/journal", "journal"),
        ("heads", "journal.next/old-heads"),
        ("journal.next/heads", "heads"),
        ("journal.next", "journal.scrap"),
    ];
    for done in 0..=moves.len() {
        let dir = tempdir().unwrap();
        for (edition, is_new) in [(dir.path().to_owned(), false), (dir.path().join("journal.scrap"), true)] {
            let store = open(&edition);
            commit_turns(&store, 1..=5);
            if is_new {
                compact(&store).unwrap();
            }
        }
        for (from, to) in &moves[..done] {
            fs::rename(dir.path().join(from), dir.path().join(to)).unwrap();
        }
        let store = open(dir.path());
        assert_eq!(store.recovery().rebuilt, None, "after {done} moves");
        commit_turns(&store, [6]);
        assert_turns(&store, 6);
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 3, "after {done} moves");
    }
}

#[test]
fn a_compacted_journal_rebuilds_sled_and_no_damage_to_it_passes_for_a_torn_write() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, 1..=50);
    assert!(compact(&store).unwrap() > 0);
    drop(store);
    fs::remove_dir_all(dir.path().join("heads")).unwrap();
    assert_turns(&open(dir.path()), 50);

    let segment = dir.path().join("journal/00000000000000000000.log");
    let mut bytes = fs::read(&segment).unwrap();
    bytes[200] ^= 1;
    fs::write(&segment, bytes).unwrap();
    fs::remove_dir_all(dir.path().join("heads")).unwrap();
    assert!(matches!(refusal(dir.path()), OpenError::Damaged { .. }));
}

#[test]
fn a_compaction_that_fails_changes_nothing() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    commit_turns(&store, 1..=5);
    store.compact(&|_| Err(StoreError("no".into()))).unwrap_err();
    commit_turns(&store, [6]);
    assert_turns(&store, 6);
    assert!(!dir.path().join("journal.scrap").exists());
}
