//! Random work, compared with the oracle.

use std::thread;

use fastrand::Rng;

use super::*;
use crate::store::oracle::Oracle;

/// Small enough that segments roll and are packed, batches flush and the writer is held back all the time.
const CRAMPED: Limits =
    Limits { segment_bytes: 100_000, plain_segments: 1, batch_bytes: 60_000, batch_age: Duration::from_millis(20) };

#[test]
fn the_store_matches_the_oracle_across_closes_crashes_and_rebuilds() {
    let long_name = "界".repeat(128);
    let goals = ["", "a", "a\0", "ab", &long_name];
    for seed in 0..3 {
        println!("seed {seed}");
        let (dir, mut rng) = (tempdir().unwrap(), Rng::with_seed(seed));
        let mut oracles = vec![Oracle::default(); goals.len()];
        for _ in 0..10 {
            let had_heads = dir.path().join("heads").exists();
            let store = EmbeddedStore::open_with(dir.path(), CRAMPED).unwrap();
            assert!(!had_heads || store.recovery().rebuilt.is_none(), "{:?}", store.recovery());
            for _ in 0..15 {
                let picks: Vec<_> = (0..rng.usize(..6)).map(|_| rng.usize(..goals.len())).collect();
                let group = picks.into_iter().map(|pick| oracles[pick].advance(goals[pick], &mut rng)).collect();
                assert!(store.commit(group).unwrap().is_empty());
                let pick = rng.usize(..goals.len());
                oracles[pick].check(&store, goals[pick], &mut rng);
            }
            let written = goals.iter().zip(&oracles).filter(|(_, oracle)| oracle.position > 0);
            assert_eq!(store.goals().unwrap(), written.map(|(goal, _)| *goal).collect::<Vec<_>>());
            assert_eq!(store.edition().unwrap().state.rebuilds.load(Ordering::Acquire), 0);
            if rng.bool() {
                store.close().unwrap();
            }
            drop(store);
            if rng.u8(..5) == 0 {
                fs::remove_dir_all(dir.path().join("heads")).unwrap();
            }
        }
    }
}

#[test]
fn concurrent_reads_are_never_stale_or_torn() {
    let (dir, mut rng) = (tempdir().unwrap(), Rng::with_seed(7));
    let mut history = vec![Oracle::default()];
    let mut commits = Vec::new();
    for _ in 0..300 {
        let mut oracle = history.last().unwrap().clone();
        commits.push(oracle.advance("random", &mut rng));
        history.push(oracle);
    }
    let store = EmbeddedStore::open_with(dir.path(), CRAMPED).unwrap();
    let acknowledged = std::sync::atomic::AtomicU64::new(0);
    let read = || {
        let floor = acknowledged.load(Ordering::Acquire);
        let snapshot = store.open_records("random").unwrap();
        assert!(snapshot.position >= floor);
        history[snapshot.position as usize].check_snapshot(snapshot);
        let log = store.log("g", 0, usize::MAX).unwrap();
        assert!(log.len() as u64 >= floor && log.iter().zip(1..).all(|(entry, at)| *entry == (at, value(at))));
        let closed = store.scan_closed("g", b"todo/", b"", usize::MAX).unwrap();
        assert!(closed.len() >= log.len() && closed.iter().zip(1..).all(|(it, at)| *it == (key(at), value(at))));
        assert_eq!(store.closed_records("g", &[key(floor)]).unwrap(), [(floor > 0).then(|| value(floor))]);
    };
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for commit in commits {
                let position = commit.position;
                assert!(store.commit(vec![commit, turn("g", position)]).unwrap().is_empty());
                acknowledged.store(position, Ordering::Release);
            }
        });
        while !writer.is_finished() {
            read();
        }
    });
    read();
    assert_eq!(store.edition().unwrap().state.rebuilds.load(Ordering::Acquire), 0);
}
