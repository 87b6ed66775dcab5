//! Whatever happens to sled's files, nothing is lost.

use super::*;
use crate::store::embedded::marker::Marker;
use crate::store::embedded::pages::Pages;

const TURNS: u64 = 1500;

/// A closed store whose tree has several pages, written in several checkpoints.
fn fill(dir: &Path) {
    let store = open(dir);
    for first in (1..=TURNS).step_by(500) {
        store.commit((first..first + 500).map(|position| turn("g", position)).collect()).unwrap();
        store.edition().unwrap().state.flush().unwrap();
    }
    store.close().unwrap();
}

#[test]
fn deleted_heads_are_rebuilt() {
    for name in ["heads", "heads/db", "heads/marker"] {
        let dir = tempdir().unwrap();
        fill(dir.path());
        let path = dir.path().join(name);
        fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).unwrap();

        let store = open(dir.path());
        assert!(store.recovery().rebuilt.is_some(), "{name}");
        assert_eq!(store.recovery().frames_replayed, 3);
        assert_turns(&store, TURNS);
    }
}

#[test]
fn any_zeroed_block_loses_nothing() {
    let dir = tempdir().unwrap();
    fill(dir.path());
    // Once sled has been reopened it has a snapshot, and no longer reads its whole log at start.
    for _ in 0..2 {
        let saved = save(dir.path());
        for (path, content) in saved.iter().filter(|(path, _)| path.starts_with(dir.path().join("heads"))) {
            let used = |&start: &usize| content[start..].iter().take(4096).any(|&byte| byte > 0);
            for start in (0..content.len()).step_by(4096).filter(used).take(24) {
                let mut damaged = saved.clone();
                damaged.get_mut(path).unwrap()[start..content.len().min(start + 4096)].fill(0);
                restore(dir.path(), &damaged);
                assert_turns(&open(dir.path()), TURNS);
            }
        }
        restore(dir.path(), &saved);
        open(dir.path()).close().unwrap();
    }
}

#[test]
fn heads_rolled_back_wholly_or_in_part_lose_nothing() {
    for keep_marker in [false, true] {
        let dir = tempdir().unwrap();
        let heads = dir.path().join("heads");
        fill(dir.path());
        let mut old = save(&heads);
        let store = open(dir.path());
        commit_turns(&store, TURNS + 1..=TURNS + 2);
        store.close().unwrap();
        if keep_marker {
            old.insert(Marker::path(&heads), fs::read(Marker::path(&heads)).unwrap());
        }
        restore(&heads, &old);

        let store = open(dir.path());
        assert_eq!(store.recovery().rebuilt.is_some(), keep_marker);
        assert_turns(&store, TURNS + 2);
    }
}

#[test]
fn heads_of_another_store_are_not_used() {
    let (dir, other) = (tempdir().unwrap(), tempdir().unwrap());
    fill(dir.path());
    fill(other.path());
    fs::remove_dir_all(dir.path().join("heads")).unwrap();
    fs::rename(other.path().join("heads"), dir.path().join("heads")).unwrap();
    assert_eq!(open(dir.path()).recovery().rebuilt.as_deref(), Some("it does not match the journal"));
}

#[test]
fn heads_left_open_in_another_boot_are_rebuilt() {
    let dir = tempdir().unwrap();
    let heads = dir.path().join("heads");
    fill(dir.path());
    let closed = Marker::read(&heads).unwrap();
    drop(open(dir.path()));
    let left_open = Marker::read(&heads).unwrap();
    assert_ne!(left_open.boot, closed.boot);
    Marker { boot: left_open.boot ^ 0xff, ..left_open }.write(&Lock::take(dir.path()).unwrap(), &heads).unwrap();

    let store = open(dir.path());
    assert_eq!(store.recovery().rebuilt.as_deref(), Some("the machine restarted while it was open"));
    assert_turns(&store, TURNS);
}

#[test]
fn a_page_that_sled_lost_or_altered_never_reads_as_absent() {
    let dir = tempdir().unwrap();
    let heads = dir.path().join("heads");
    fill(dir.path());
    let saved = save(dir.path());
    let mut mended_while_open = 0;
    for id in 0..Marker::read(&heads).unwrap().tree.next_page_id {
        restore(dir.path(), &saved);
        let pages = Pages::open(&Lock::take(dir.path()).unwrap(), &heads).unwrap();
        if id % 2 == 0 { pages.remove(id) } else { pages.put(id, &[1]).map(drop) }.unwrap();
        drop(pages);

        let store = open(dir.path());
        commit_turns(&store, [TURNS + 1]);
        store.edition().unwrap().state.flush().unwrap();
        assert_turns(&store, TURNS + 1);
        mended_while_open += store.edition().unwrap().state.rebuilds.load(Ordering::Acquire);
    }
    assert!(mended_while_open > 10);
}

#[test]
fn commits_stop_while_the_backlog_cannot_drain_and_then_go_on() {
    let dir = tempdir().unwrap();
    let heads = dir.path().join("heads");
    let store = EmbeddedStore::open_with(dir.path(), Limits { batch_bytes: 1000, ..UNHURRIED }).unwrap();
    fs::remove_dir_all(&heads).unwrap();
    fs::write(&heads, "in the way").unwrap();

    let refused = (1..100).find(|&position| store.commit(vec![turn("g", position)]).is_err()).unwrap();
    fs::remove_file(&heads).unwrap();
    commit_turns(&store, refused..=100);
    assert_turns(&store, 100);
}

#[test]
fn overwriting_a_record_does_not_grow_sled() {
    let dir = tempdir().unwrap();
    let store = open(dir.path());
    for position in 1..=20 {
        let writes = vec![Write { key: "head".into(), value: Value::Open(value(position)), fresh: false }];
        store.commit(vec![Commit { writes, entry: Bytes::new(), ..turn("g", position) }]).unwrap();
        store.edition().unwrap().state.flush().unwrap();
    }
    assert_eq!(Marker::read(&dir.path().join("heads")).unwrap().tree.next_page_id, 2);
}
